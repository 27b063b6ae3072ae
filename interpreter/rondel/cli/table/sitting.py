"""The questions, answers and commands of one sitting at the table."""

from __future__ import annotations

import re
from collections.abc import Callable

from rondel import Match, RondelError, UsageError
from rondel.api.fights import SaveFile
from rondel.base.diagnostics import Fault
from rondel.base.suggest import closest, listing
from rondel.base.words import in_words
from rondel.cli.playing import line_printer
from rondel.cli.problems import show_problems
from rondel.cli.table.board import Board
from rondel.cli.table.keyboard import Keyboard
from rondel.cli.terminal import echo
from rondel.views.commands import command_line
from rondel.views.matches import parting_in_words, preview_in_words
from rondel.views.menus import Menu, Misread, refusal_for, without_space
from rondel.views.trace import Teller

HELP = {
    "Enter": "Take the answer in brackets, which is what the tactics would do; or have the dice rolled.",
    "2, or words": "Pick from the menu. `attack brigand` and `move 3,2` answer several steps at once.",
    "odds": "The chance to hit and the harm to expect, for each attack listed. `odds 2` is for one.",
    "why 14": "The rules behind a line of the story. `why 14 all` adds those that did not fire.",
    "map, state, story": "Show the map, everyone's sheets, or the story so far.",
    "undo": "Take back the last answer or overrule.",
    "gm LINE": "Overrule: `gm NAME.field = 3`, `gm give TAG to NAME` or `gm take TAG from NAME`.",
    "change 14": "Overrule the roll on a line of the story, and play on from there.",
    "save FILE": "Keep the fight in that file from now on.",
    "auto": "Leave the rest of the fight to the tactics.",
    "quit": "Stop for now.",
}
_RECAP = 30
_MOST_PREVIEWS = 12


class _Quit(Exception):
    pass


class Sitting:
    def __init__(self, match: Match, rules: str, err: bool) -> None:
        self._match, self._rules, self._err = match, rules, err
        self._board, self._keyboard = Board(err), Keyboard(err)
        self._file: SaveFile | None = None
        self._told: tuple[object, ...] = ()
        self._seen: dict[object, object] = {}
        self._menu: Menu | None = None
        self._odds: dict[int, str] = {}
        self._typed_ahead = ""
        self._lingers = self._keyboard.is_a_person
        self._commands: dict[str, Callable[[str], None]] = {
            "odds": self._show_odds,
            "why": self._explain,
            "gm": lambda line: self._step(lambda: match.overrule(line)),
            "change": self._change,
            "save": self._save_as,
            "state": self._show_state,
        }
        self._bare_commands: dict[str, Callable[[], None]] = {
            "undo": self._undo,
            "map": self._show_map,
            "story": lambda: self._board.story(match.story, 0),
            "help": lambda: self._board.pairs(HELP),
            "auto": self._auto,
            "quit": self._quit,
        }

    def play(self, opened: SaveFile | None, named: SaveFile | None) -> None:
        match = self._match
        if named and opened and named.name == opened.name and not match.parting:
            named = None
        if named:
            named.write(match, self._rules)
        self._file = named or (None if match.parting else opened) or SaveFile.spare(match)
        self._introduce(opened)
        try:
            while match.question or (self._lingers and match.can_undo):
                self._ask()
        except (_Quit, EOFError):
            pass
        finally:
            self._take_leave()

    def _introduce(self, opened: SaveFile | None) -> None:
        match, board, state = self._match, self._board, self._match.state()
        board.say(f"{match.scenario} (seed {match.seed})", "bold")
        sides = dict.fromkeys(sheet.side or sheet.thing.name for sheet in state.sheets if not sheet.is_out)
        if match.players:
            board.say(
                f"You play {listing(s.thing.name for s in state.sheets if s.is_yours) or listing(match.players)}."
            )
        elif len(sides) > 1:
            board.say(
                f"You play everyone. To leave some to the tactics, name {listing(sides, 'or', 6)} with --as."
            )
        assert self._file
        if match.question:
            board.say("Enter takes the answer in brackets, and `help` lists the commands.", "dim")
            echo(f"Each answer is saved in {self._file.name}", err=self._err)
        board.show("")
        if opened:
            self._told = match.story[: max(0, len(match.story) - _RECAP)]
        self._tell()
        if opened and match.parting:
            board.show("")
            board.say(
                " ".join([*parting_in_words(match.parting), f"{opened.name} is left as it was."]), "yellow"
            )

    def _take_leave(self) -> None:
        file = self._file
        if self._match.results is not None:
            if file and file.is_spare:
                file.remove()
        elif file and file.is_written:
            echo(f"To go on: {command_line('play', file.name, {})}", err=self._err)

    # ------------------------------------------------------------ showing

    def _tell(self) -> None:
        """Whatever of the story is new, and at its end the results."""
        match, story = self._match, self._match.story
        alike = (at for at, (old, new) in enumerate(zip(self._told, story, strict=False)) if old != new)
        self._board.story(story, next(alike, min(len(self._told), len(story))))
        self._told = story
        show_problems((each for each in match.problems if self._is_new(each, True)), err=self._err)
        if match.results is not None:
            self._board.map(match.state(), None)
            echo(err=self._err)
            for name, value in match.results.items():
                echo(f"{name}: {in_words(value)}", err=self._err)

    def _is_new(self, key: object, shown: object) -> bool:
        is_new, self._seen[key] = self._seen.get(key) != shown, shown
        return is_new

    def _show_question(self, menu: Menu) -> None:
        """The map and the chooser's sheet come before a move or an action, if they have changed."""
        match, prompt, refusals = self._match, menu.prompt, self._match.refusals()
        if menu.is_whole and (prompt.kind == "space" or any(option.action for option in prompt.options)):
            state = match.state()
            if self._is_new("map", state.map) or prompt.kind == "space":
                self._board.map(state, prompt)
            for sheet in state.sheets if prompt.kind != "space" else ():
                if sheet.thing == prompt.who and self._is_new("sheet", sheet):
                    self._board.summary(sheet)
        actions = {prompt.options[at].action for at in menu.among}
        targets = {prompt.options[at].target for at in menu.among}
        shown = [
            r
            for r in refusals
            if (not r.target and menu.is_whole)
            or (r.target and len(actions) == 1 < len(targets) and r.action in actions)
        ]
        self._board.menu(menu, shown, self._odds)

    def _show_map(self) -> None:
        state = self._match.state()
        if not state.map:
            raise Misread("This game puts nothing on a map. `state` shows the sheets.")
        self._board.map(state, self._match.question)

    def _show_state(self, name: str) -> None:
        state = self._match.state()
        self._board.pairs(state.rows)
        if not (sheets := [each for each in state.sheets if name.casefold() in each.thing.name.casefold()]):
            raise Misread(f"Nobody called `{name}` has a sheet." if name else "Nobody has a sheet.")
        self._board.sheets(sheets)

    def _show_odds(self, typed: str) -> None:
        if not self._menu or not self._menu.takes_one:
            raise Misread("There is no attack to weigh here.")
        menu = self._menu.narrowed(typed) if typed else self._menu
        options = menu.prompt.options
        listed = menu.among
        if len([at for at in listed if options[at].target]) > _MOST_PREVIEWS and not typed:
            listed = tuple(menu.default(item.options)[0] for item in menu.items())
        shown = 0
        for at in listed:
            if preview := self._match.preview(at):
                self._board.pairs({options[at].text: preview_in_words(preview)})
                if (shown := shown + 1) == _MOST_PREVIEWS:
                    break
        if not shown:
            raise Misread("There is no attack to weigh here.")
        self._board.say("As things stand, with every later choice left to the tactics.", "dim")

    def _line(self, typed: str) -> tuple[int, str]:
        """A line of the story from 0, by default the last, and whatever was typed after its number."""
        count, found = len(self._match.story), re.fullmatch(r"(\d{0,9})\s*(.*)", typed, re.DOTALL)
        assert found
        if not 1 <= (number := int(found[1] or count)) <= count:
            raise Misread(f"The story has lines 1 to {count}." if count else "The story has not begun.")
        return number - 1, found[2]

    def _explain(self, typed: str) -> None:
        line, rest = self._line(typed)
        if rest not in ("", "all"):
            raise Misread("Type `why` and the number of a line, such as `why 3`.")
        events = self._match.explain(line)
        with Teller(line_printer(self._err), {events[0].span} if events else (), why=bool(rest)) as teller:
            for event in events:
                teller.hear(event)
        if not teller.has_spoken:
            self._board.say("No rule had a part in that.")

    # ------------------------------------------------------------ asking

    def _ask(self) -> None:
        question = self._match.question
        if question and not self._menu:
            self._menu = Menu.of(question)
            ahead, self._typed_ahead = self._typed_ahead, self._typed_ahead * (question.kind == "choice")
            if ahead and question.kind != "choice":
                self._attempt(ahead)
                if not self._menu:
                    return
            self._show_question(self._menu)
        options = question.options if question and question.kind == "choice" else ()
        words = [
            *self._commands,
            *self._bare_commands,
            *(w for each in options for w in re.findall(r"\w{3,}", each.text)),
        ]
        self._attempt(self._keyboard.read(f"[{self._default_in_words()}] > ", words))

    def _default_in_words(self) -> str:
        if not (menu := self._menu):
            return "leave the table"
        if menu.prompt.kind in ("roll", "draw"):
            return f"{menu.prompt.kind} for me"
        return ", ".join(menu.prompt.options[at].text for at in menu.default()) or "none"

    def _attempt(self, typed: str) -> None:
        word, _, rest = typed.partition(" ")
        word = {"?": "help", "exit": "quit"}.get(word, word.casefold())
        try:
            if word in self._bare_commands and not rest:
                self._bare_commands[word]()
            elif word in self._commands:
                self._commands[word](rest.strip())
            else:
                self._answer(typed)
        except Misread as error:
            self._board.say(str(error), "red")
        except (Fault, UsageError) as error:
            show_problems(
                error.diagnostics if isinstance(error, UsageError) else [error.diagnostic], err=self._err
            )
        except RondelError as error:
            if not self._keyboard.is_a_person:
                raise
            show_problems(error.diagnostics, err=self._err)
            self._board.say("The rules failed, so that is taken back.", "red")

    def _answer(self, typed: str) -> None:
        match, menu = self._match, self._menu
        if not menu:
            if typed:
                raise Misread("The fight is over. Press Enter to leave, or type `help`.")
            raise _Quit
        if not typed:
            self._step(lambda: match.answer(None if menu.is_whole else menu.default()))
        elif menu.prompt.kind == "space":
            self._step(lambda: match.answer(menu.space(typed, match.state().map)))
        elif not menu.takes_one:
            self._step(lambda: match.answer(menu.several(typed)))
        else:
            has_moves = any(option.action for option in menu.prompt.options)
            typed, self._typed_ahead = without_space(typed) if has_moves else (typed, self._typed_ahead)
            narrowed = self._narrowed(menu, typed)
            if len(narrowed.among) == 1:
                self._step(lambda: match.answer(narrowed.among), self._typed_ahead)
            else:
                self._menu = narrowed
                self._show_question(narrowed)

    def _narrowed(self, menu: Menu, typed: str) -> Menu:
        try:
            return menu.narrowed(typed)
        except Misread as error:
            self._typed_ahead = ""
            if refused := refusal_for(typed, self._match.refusals()):
                raise Misread(f"{refused.action}: {refused.reason}") from None
            meant = closest(typed, [*self._commands, *self._bare_commands])
            raise Misread(
                f"{error} Did you mean `{meant}`?" if meant else f"{error} `help` says what to type."
            ) from None

    # ------------------------------------------------------------ changing the match

    def _step(self, change: Callable[[], None], typed_ahead: str = "") -> None:
        change()
        self._menu, self._odds, self._typed_ahead = None, {}, typed_ahead
        self._keep()
        self._tell()

    def _keep(self) -> None:
        """If the file cannot be written, a spare one is tried, and after that nothing is saved."""
        while file := self._file:
            try:
                file.write(self._match, self._rules)
                return
            except (Fault, RondelError) as error:
                show_problems(
                    [error.diagnostic] if isinstance(error, Fault) else error.diagnostics, err=self._err
                )
                self._file = None if file.is_spare else SaveFile.spare(self._match)
                where = (
                    f"saved in {self._file.name}" if self._file else "not saved, until you type `save FILE`"
                )
                echo(f"From now on the fight is {where}", err=self._err)

    def _undo(self) -> None:
        if self._menu and not self._menu.is_whole:
            self._menu, self._typed_ahead = None, ""
            return
        if not self._match.can_undo:
            raise Misread("There is nothing to undo.")
        self._seen.pop("sheet", None)
        self._step(self._match.undo)
        self._board.say(f"Undone, back to line {len(self._match.story)}.", "yellow")

    def _auto(self) -> None:
        if self._match.question:
            self._step(self._match.auto)
        self._lingers = False

    def _quit(self) -> None:
        raise _Quit

    def _change(self, typed: str) -> None:
        rolls = [at for at, line in enumerate(self._match.story, 1) if line.kind == "roll"]
        line, faces = self._line(typed or str(rolls[-1] if rolls else 0))
        if line + 1 not in rolls or (not typed[:1].isdigit() and typed):
            raise Misread("Type `change` and the number of a line that is a roll or a draw.")
        self._step(lambda: self._match.reopen(line), faces)

    def _save_as(self, path: str) -> None:
        old = self._file
        file = SaveFile(path.strip("\"'")) if path else old
        if not file:
            raise Misread("Name a file: `save FILE.json`.")
        file = old if old and old.name == file.name else file
        file.write(self._match, self._rules)
        self._file = file
        if old and old.is_spare and old is not file:
            old.remove()
        file.is_spare = False  # Whoever asks to save wants it kept, even once the fight is over.
        echo(f"Saved in {file.name}", err=self._err)
