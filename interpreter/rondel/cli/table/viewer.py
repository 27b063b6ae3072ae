"""Shows what is new in a match, and answers the commands that only look."""

from __future__ import annotations

import re
from contextlib import suppress

from rondel import Diagnostic, Match, Sheet, StoryLine, Thing
from rondel.base.suggest import listing
from rondel.base.words import in_words
from rondel.cli.playing import line_printer
from rondel.cli.problems import show_problems
from rondel.cli.table.board import Board
from rondel.cli.terminal import echo
from rondel.views.matches import parting_in_words, preview_in_words
from rondel.views.menus import Menu, Misread
from rondel.views.trace import Teller

_RECAP = 30
_MOST_PREVIEWS = 12


class Viewer:
    def __init__(self, match: Match, err: bool) -> None:
        self._match, self._err = match, err
        self.board = Board(err)
        # What has been shown already.
        self._story: tuple[StoryLine, ...] = ()
        self._map: object = None
        self._sheets: dict[Thing, Sheet] = {}
        self._problems: list[Diagnostic] = []

    def heading(self) -> None:
        match, sheets = self._match, self._match.state().sheets
        self.board.say(f"{match.scenario} (seed {match.seed})", "bold")
        standing = [sheet for sheet in sheets if not sheet.is_out]
        sides = dict.fromkeys(
            [each.side for each in standing if each.side] or [e.thing.name for e in standing]
        )
        if match.players:
            yours = [sheet.thing.name for sheet in sheets if sheet.is_yours]
            self.board.say(f"You play {listing(yours or match.players)}.")
        elif len(sides) > 1 and match.question:
            self.board.say(f"You play everyone. To play only {listing(sides, 'or', 6)}, name them with --as.")

    def recap(self, saved_in: str) -> None:
        self._story = self._match.story[: max(0, len(self._match.story) - _RECAP)]
        self.news()
        if parting := self._match.parting:
            self.board.show("")
            self.board.say(" ".join([*parting_in_words(parting), f"{saved_in} is left as it was."]), "yellow")

    def news(self) -> None:
        """Whatever of the story is new, and at its end the results."""
        match, story = self._match, self._match.story
        differing = (at for at, (old, new) in enumerate(zip(self._story, story, strict=False)) if old != new)
        self.board.story(story, next(differing, min(len(self._story), len(story))))
        self._story = story
        if match.results is not None:
            self.board.map(match.state(), None)
            echo(err=self._err)
            for name, value in match.results.items():
                echo(f"{name}: {in_words(value)}", err=self._err)
        self._new_problems()

    def _new_problems(self) -> None:
        show_problems(self._match.problems[len(self._problems) :], err=self._err)
        self._problems = self._match.problems

    def question(self, menu: Menu) -> None:
        """Before a move or an action come the map and the chooser's sheet, as far as they have changed."""
        match, prompt = self._match, menu.prompt
        is_a_turn = menu.is_whole and any(option.action for option in prompt.options)
        if is_a_turn or prompt.kind == "space":
            state = match.state()
            if state.map != self._map or prompt.kind == "space":
                self.board.map(state, prompt)
                self._map = state.map
            for sheet in (each for each in state.sheets if is_a_turn and each.thing == prompt.who):
                self.board.sheet(sheet, self._sheets.get(sheet.thing))
                self._sheets[sheet.thing] = sheet
        refusals = menu.among_refusals(match.refusals())
        self._new_problems()
        self.board.menu(menu, refusals)

    # ------------------------------------------------------------ commands

    def map(self) -> None:
        state = self._match.state()
        if not state.map:
            raise Misread("This game puts nothing on a map. `state` shows the sheets.")
        self.board.map(state, self._match.question)

    def state(self, name: str) -> None:
        state = self._match.state()
        if not (sheets := [each for each in state.sheets if name.casefold() in each.thing.name.casefold()]):
            raise Misread(f"Nobody called `{name}` has a sheet." if name else "Nobody has a sheet.")
        self.board.pairs(state.rows)
        for sheet in sheets:
            self.board.sheet(sheet)
        self._new_problems()

    def odds(self, menu: Menu | None, typed: str) -> None:
        """From a whole menu, one way to do each main action against each target. Ctrl-C stops only this."""
        listed = menu.to_weigh(typed) if menu and menu.takes_one else ()
        shown = 0
        with suppress(KeyboardInterrupt):
            for at in listed:
                if menu and shown < _MOST_PREVIEWS and (preview := self._match.preview(at)):
                    self.board.say(f"{menu.prompt.options[at].text}: {preview_in_words(preview)}")
                    shown += 1
            if not shown:
                raise Misread("There is no attack to weigh here.")
            more = " Add words to weigh others." * (shown == _MOST_PREVIEWS < len(listed))
            self.board.say(f"As things stand, with every later choice left to the tactics.{more}", "dim")

    def line(self, typed: str) -> tuple[int, str]:
        """A line of the story from 0, by default the last, and whatever was typed after its number."""
        count, (number, rest) = len(self._match.story), re.findall(r"([0-9]{0,9})\s*(.*)", typed)[0]
        if not 1 <= int(number or count) <= count:
            raise Misread(f"The story has lines 1 to {count}." if count else "The story has not begun.")
        return int(number or count) - 1, rest

    def why(self, typed: str) -> None:
        line, rest = self.line(typed)
        if rest not in ("", "all"):
            raise Misread("Type `why` and the number of a line, such as `why 3`.")
        events = self._match.explain(line)
        with Teller(line_printer(self._err), {each.span for each in events[:1]}, why=bool(rest)) as teller:
            for event in events:
                teller.hear(event)
        if not teller.has_spoken:
            self.board.say("No rule had a part in that.")
