"""Tells a run's events for people, as they happen, and leaves out those that say nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.cli.terminal import Piece, Styled, columns, echo, glyph, plain, width
from rondel.engine.tracer import Event
from rondel.runtime.chance import Chance

_NOTHING = ("0", "false", "none", "[]", "")
_HIDES_DICE = re.compile("[kd][hl]|r[or]|cs")
_PLACE_COLUMN = 68
_GIVING = ("roll", "draw", "choice", "output", "answer")
_OF_RULES = ("fire", "modify", "try", "skip")


@dataclass
class _Open:
    """An event that later ones may be inside."""

    event: Event
    told: bool = False


@dataclass
class _Overheard:
    chance: Chance
    thrown: list[int]

    def die(self, sides: int) -> int:
        self.thrown.append(self.chance.die(sides))
        return self.thrown[-1]

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        return self.chance.card(cards, show)


class Teller:
    """A step, a procedure or an empty value is held back until something happens inside it. Use it in `with`.

    `actions` are the places where actions are declared; they are told even when nothing happens in them.
    """

    def __init__(
        self, actions: Collection[Span] = (), *, why: bool = False, brief: bool = False, err: bool = False
    ) -> None:
        self._actions = actions
        self._why = why
        self._brief = brief
        self._err = err
        self._open: list[_Open] = []
        self._last: Event | None = None
        self._changes: dict[tuple[Span, str], Event] = {}
        self._thrown: list[int] = []

    def __enter__(self) -> Teller:
        return self

    def __exit__(self, *error: object) -> None:
        self._tell_changes()

    @property
    def has_spoken(self) -> bool:
        return self._last is not None

    def overhear(self, chance: Chance) -> Chance:
        """The same chance, through which the teller also sees the dice that a roll drops or rerolls."""
        return _Overheard(chance, self._thrown)

    def hear(self, event: Event) -> None:
        if event.kind == "roll":
            if self._thrown and _HIDES_DICE.search(event.text) and "F" not in event.text:
                event = event._replace(
                    after=f"{event.after} (threw {listing(map(str, self._thrown), most=20)})"
                )
            self._thrown.clear()
        latest = next(iter(self._changes.values()), event)
        if event.kind != "change" or event.depth != latest.depth:
            self._tell_changes()
        if event.kind != "change":
            self._take(event)
            return
        # What one line of a loop does to one place, turn after turn, is told as one change.
        key = event.span, event.text
        if key in self._changes and self._changes[key].after != event.before:
            self._tell_changes()
        self._changes[key] = self._changes.get(key, event)._replace(after=event.after)

    def set_scene(self) -> None:
        """Tell what was held back, so that a question makes sense."""
        self._tell_changes()
        self._catch_up(("do", "step"))

    def _tell_changes(self) -> None:
        changes, self._changes = self._changes, {}
        for change in changes.values():
            self._take(change)

    def _take(self, event: Event) -> None:
        while self._open and self._open[-1].event.depth >= event.depth:
            self._open.pop()
        if self._is_wanted(event):
            self._open.append(_Open(event))
            if not self._can_wait(event):
                self._catch_up()

    def _catch_up(self, only: Collection[str] = ()) -> None:
        for level, each in enumerate(self._open):
            if not each.told and (not only or each.event.kind in only):
                each.told = True
                self._tell(each.event, level)

    def _is_action(self, event: Event) -> bool:
        return event.kind == "do" and event.span in self._actions

    def _is_wanted(self, event: Event) -> bool:
        if event.kind == "skip":
            return self._why
        if self._brief:
            return event.kind == "say" or self._is_action(event)
        if event.kind in ("output", "answer"):
            last, shown = self._last, event.after or event.text
            follows = last and last.depth >= event.depth and last.kind in _GIVING
            return not (last and follows and (last.after or last.text) == shown)
        return event.kind != "change" or event.before != event.after

    def _can_wait(self, event: Event) -> bool:
        if event.kind in ("value", "output"):
            return event.after in _NOTHING
        return event.kind in ("step", "do") and not self._is_action(event)

    def _tell(self, event: Event, level: int) -> None:
        if level == 0 and self._is_action(event) and self.has_spoken and not self._brief:
            echo(err=self._err)
        self._last = event
        pieces = ["  " * level, *self._words(event)]
        if event.kind in _OF_RULES:
            place = short_place(event.span)
            column = min(_PLACE_COLUMN, columns(self._err) - width(place))
            gap = max(2, column - sum(width(plain(piece)) for piece in pieces))
            pieces += " " * gap, Styled(place, "dim")
        echo(*pieces, err=self._err)

    def _words(self, event: Event) -> list[Piece]:
        text, after = event.text, Styled(event.after or "", "bold")
        rule = Styled(event.rule or "", "bold magenta")
        change: list[Piece] = [f"{event.before} {glyph('→', '->')} ", after]
        match event.kind:
            case "do":
                return [Styled(text.removesuffix("()"), "bold cyan" if self._is_action(event) else "cyan")]
            case "step":
                return [Styled(f"{text}:", "dim")]
            case "value" | "output":
                return [f"{text} = ", after]
            case "roll":
                return [Styled(f"roll {text}: ", "yellow"), after]
            case "draw":
                return [Styled("draw: ", "yellow"), Styled(text, "bold")]
            case "choice":
                return [f"{text}: ", after]
            case "change":
                return [f"{text}: ", *change]
            case "bound":
                return [f"{text}, kept within its limit: ", *change]
            case "modify" if event.before == event.after:
                return [rule, f": {text} stays ", after]
            case "modify":
                return [rule, f": {text} ", *change]
            case "fire":
                return [rule, f": {text}"]
            case "try":
                return [rule, f" tries `{text}`"]
            case "skip":
                return [Styled(f"{event.rule} does not fire: {text}", "dim")]
            case "cancel":
                return [Styled(f"{text} is cancelled", "red")]
            case "answer":
                return ["result: ", Styled(text, "bold")]
            case "say":
                return [Styled(text, "italic green")]
        return [text]


def short_place(span: Span) -> str:
    """A file by its name and folder alone, and a line."""
    path = PurePath(span.source.path)
    return f"{PurePath(*path.parts[-2:]).as_posix() if len(path.parts) > 2 else path}:{span.line}"
