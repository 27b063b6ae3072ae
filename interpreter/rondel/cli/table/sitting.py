"""The questions, answers and commands of one sitting at the table."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from rondel import Match, RondelError, UsageError
from rondel.base.suggest import closest
from rondel.cli.problems import show_problems
from rondel.cli.table.keeper import Keeper
from rondel.cli.table.keyboard import Keyboard
from rondel.cli.table.viewer import Viewer
from rondel.views.menus import Menu, Misread, refusal_for

HELP = {
    "Enter": "Take the answer in brackets, which is what the tactics would do; or have the dice rolled.",
    "2, or words": "Pick from the menu. Add a target to an action, or a space such as 3,2 to a move.",
    "odds": "The chance to hit and the harm to expect. `odds 1` and `odds brigand` weigh more ways.",
    "why 14": "The rules behind a line of the story. `why 14 all` adds those that did not fire.",
    "map, state, story": "Show the map, everyone's sheets, or the story so far.",
    "undo": "Take back the last answer or overrule.",
    "gm LINE": "Overrule: `gm NAME.field = 3`, `gm give TAG to NAME` or `gm take TAG from NAME`.",
    "change 14": "Overrule the roll on a line of the story, and play on from there.",
    "save FILE": "Keep the fight in that file from now on.",
    "auto": "Leave the rest of the fight to the tactics, and the table too.",
    "quit": "Stop for now.",
}


class _Quit(Exception):
    pass


class Sitting:
    def __init__(self, match: Match, keeper: Keeper, err: bool) -> None:
        self._match, self._keeper, self._err = match, keeper, err
        self._viewer, self._keyboard = Viewer(match, err), Keyboard(err)
        self._board = board = self._viewer.board
        self._menu: Menu | None = None
        self._default, self._default_names_a_space = "", False
        self._ahead: str | None = None
        """The answer to a coming question about a space. It was typed with the one before."""
        self._joined: set[int] = set()
        """The answers, by their number, that were typed with the one before and are undone with it."""
        self._lingers = self._keyboard.is_a_person
        self._commands: dict[str, Callable[[str], None]] = {
            "odds": lambda typed: self._viewer.odds(self._menu, typed),
            "why": self._viewer.why,
            "state": self._viewer.state,
            "gm": lambda line: self._step(partial(match.overrule, line)),
            "change": self._change,
            "save": keeper.save_as,
        }
        self._bare_commands: dict[str, Callable[[], None]] = {
            "undo": self._undo,
            "map": self._viewer.map,
            "story": lambda: board.story(match.story, 0),
            "help": partial(board.pairs, HELP),
            "auto": self._auto,
            "quit": self._quit,
        }

    def play(self, saved_in: str | None) -> None:
        """A person is asked once more at the end, so that they can still look, undo or overrule a roll."""
        match = self._match
        self._viewer.heading()
        if match.question:
            self._board.say(
                "Enter takes the answer in brackets. Try `odds`, `why`, `undo` and `help`.", "dim"
            )
            self._keeper.say_where()
        self._board.show("")
        if saved_in:
            self._viewer.recap(saved_in)
        else:
            self._viewer.news()
        try:
            while match.question or (self._lingers and match.answers):
                self._ask()
        except (_Quit, EOFError):
            pass
        finally:
            self._keeper.finish()

    # ------------------------------------------------------------ asking

    def _ask(self) -> None:
        question = self._match.question
        if question and not self._menu:
            self._show(Menu.of(question))
        options = question.options if question and question.kind == "choice" else ()
        words = [
            *self._commands,
            *self._bare_commands,
            *re.findall(r"\w{3,}", " ".join(o.text for o in options)),
        ]
        self._attempt(self._keyboard.read(f"[{self._default if question else 'leave the table'}] > ", words))

    def _show(self, menu: Menu) -> None:
        prompt, usual = menu.prompt, menu.default()
        text, end = ", ".join(prompt.options[at].text for at in usual) or "none", None
        if prompt.kind in ("roll", "draw"):
            text = f"{prompt.kind} for me"
        elif menu.takes_one and not self._ahead and (end := self._match.destination(usual[0])):
            text = f"{text} to {end.text}" if end.space else f"{text}: {end.text.lower()}"
        self._menu, self._default, self._default_names_a_space = menu, text, end is not None
        self._viewer.question(menu)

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
        except RondelError as error:
            # Piped answers would go on to meet the same failure for ever.
            if not (isinstance(error, UsageError) or self._keyboard.is_a_person or word in self._commands):
                raise
            show_problems(error.diagnostics, err=self._err)
            if not isinstance(error, UsageError) and word not in ("odds", "save"):
                self._board.say("The rules failed there, so that is taken back.", "red")

    def _answer(self, typed: str) -> None:
        match, menu = self._match, self._menu
        if not menu:
            if typed:
                raise Misread("The fight is over. Press Enter to leave, or type `help`.")
            raise _Quit
        if not typed:
            usual = None if menu.is_whole else menu.default()
            self._step(partial(match.answer, usual), "" if self._default_names_a_space else self._ahead)
        elif menu.prompt.kind == "space" or not menu.takes_one:
            self._step(partial(match.answer, self._picks(menu, typed)), self._ahead)
        else:
            narrowed, space = self._narrowed(menu, typed)
            self._ahead = space or self._ahead
            if len(narrowed.among) == 1:
                self._step(partial(match.answer, narrowed.among), self._ahead)
            else:
                self._show(narrowed)

    def _picks(self, menu: Menu, typed: str) -> list[int]:
        is_space = menu.prompt.kind == "space"
        return [menu.space(typed, self._match.state().map)] if is_space else menu.several(typed)

    def _narrowed(self, menu: Menu, typed: str) -> tuple[Menu, str]:
        try:
            return menu.narrowed(typed), ""
        except Misread as error:
            if move := menu.moving(typed, self._match.state().map):
                return move
            if not menu.is_whole and typed[:1].isalpha():  # They have changed their mind about the action.
                found, self._ahead = self._narrowed(Menu.of(menu.prompt), typed), None
                return found
            if refused := refusal_for(typed, self._match.refusals()):
                raise Misread(f"{refused.action}: {refused.reason}") from None
            meant = closest(typed, [*self._commands, *self._bare_commands])
            hint = f"Did you mean `{meant}`?" if meant else "`help` says what to type."
            raise Misread(f"{error} {hint}") from None

    # ------------------------------------------------------------ changing the match

    def _step(self, change: Callable[[], None], ahead: str | None = None) -> None:
        """A space that is typed ahead waits while its mover pays for the move, but not for another action."""
        match, mover = self._match, self._menu and self._menu.prompt.who
        change()
        self._menu, self._ahead, question = None, None, match.question
        try:
            if ahead is None or not question:
                return
            if question.kind == "space":
                before = match.answers
                match.answer(self._picks(Menu.of(question), ahead) if ahead else None)
                self._joined.add(before)
            elif question.who == mover and not any(option.action for option in question.options):
                self._ahead = ahead
            elif ahead:
                self._board.say(f"No space was asked for, so `{ahead}` was not used.", "yellow")
        finally:
            self._keeper.keep()
            self._viewer.news()

    def _undo(self) -> None:
        match, is_narrowed = self._match, self._menu and not self._menu.is_whole
        if not (is_narrowed or match.answers):
            raise Misread("There is nothing to undo.")
        self._menu = self._ahead = None
        if not is_narrowed:
            match.undo()
            if match.answers in self._joined:
                self._joined.remove(match.answers)
                match.undo()
            self._keeper.keep()
            self._board.say("Undone.", "yellow")
            self._viewer.news()

    def _change(self, typed: str) -> None:
        match, (line, faces) = self._match, self._viewer.line(typed)
        if not typed[:1].isdigit() or match.story[line].kind != "roll":
            raise Misread("Type `change` and the number of a line that is a roll or a draw.")

        def change() -> None:
            match.reopen(line)
            try:
                if faces and match.question:
                    match.answer(Menu.of(match.question).several(faces))
            except (Misread, RondelError):
                match.undo()
                raise

        self._step(change)

    def _auto(self) -> None:
        if self._match.question:
            self._step(self._match.auto)
        self._lingers = False

    def _quit(self) -> None:
        raise _Quit
