"""Follows a traced run: keeps its events, counts the rules that fire, and passes choices on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.base.source import Span
from rondel.model import symbols as sym
from rondel.model.types import UNKNOWN, Type


class Event(NamedTuple):
    """One line of a trace.

    By `kind`, `text` is: do, the call; step, cancel, its name; value, output, its name, with `after`;
    modify, bound, change, what changed, with `before` and `after`; roll, the dice, with `after`; draw, the
    cards; choice, who chooses what, with `after`; fire, where `rule` fires; try, the condition that `rule`
    rolls for; skip, why `rule` did not fire; answer, what a procedure gives; say, give, take, a sentence.
    """

    depth: int
    span: Span
    kind: str
    text: str
    rule: str | None = None
    before: str | None = None
    after: str | None = None


class Question(NamedTuple):
    """A choice put to a person or a bot. The answer is the positions picked in `options`, from 0."""

    name: str
    chooser: str
    options: tuple[str, ...]
    fewest: int
    most: int
    ordered: bool
    default: tuple[int, ...]
    """What the tactics would pick."""


Ask = Callable[[Question], Sequence[int]]


class Tracer:
    def __init__(self, ask: Ask | None = None, on_event: Callable[[Event], None] | None = None) -> None:
        self.events: list[Event] = []
        self.reached: set[sym.Point] = set()
        self.fired: Counter[sym.Symbol] = Counter()
        self.depth = 0
        self.muted = 0
        self.show: Callable[[Any, Type], str] = lambda value, _: str(value)
        self._ask = ask
        self._on_event = on_event

    def note(self, event: Event) -> None:
        # A function asked twice in a row need not explain itself twice.
        if event.rule and self.events and self.events[-1] == event and event.kind != "try":
            return
        if len(self.events) >= limits.TRACE:
            raise limits.exceeded("lines in a trace", limits.TRACE, "Look for a loop that never ends.")
        self.events.append(event)
        if self._on_event:
            self._on_event(event)

    def reach(self, point: sym.Point) -> None:
        self.reached.add(point)

    def fire(self, point: sym.Point) -> None:
        self.reached.add(point)
        self.fired[point.owner] += 1

    def mute(self) -> None:
        self.muted += 1

    def unmute(self) -> None:
        self.muted -= 1

    def choose(self, choice: sym.Choice, chooser: int, options: Any, most: int | None, default: Any) -> Any:
        if not self._ask:
            return default
        form, of = choice.form, choice.option.type
        if form == "yes/no":
            options, of = ("yes", "no"), UNKNOWN
            default = options[not default]
        several = form in ("some", "order")
        fewest = {"maybe": 0, "some": 0, "order": len(options)}.get(form, 1)
        most = min(len(options), max(0, most if most is not None else len(options)) if several else 1)
        if not most or (fewest == len(options) == 1):
            return default
        picked = default if several else () if default is None and form == "maybe" else (default,)
        shown = tuple(self.show(option, of) for option in options)
        who = self.show(chooser, Type("thing"))
        asked = Question(
            choice.title, who, shown, fewest, most, form == "order", positions(picked, options) or ()
        )
        answer = list(self._ask(asked))
        if not (
            fewest <= len(set(answer)) == len(answer) <= most and set(answer) <= set(range(len(options)))
        ):
            raise Fault("script", f"{answer} is no answer to the choice `{choice.title}`.")
        values = tuple(options[at] for at in (answer if form == "order" else sorted(answer)))
        return values == ("yes",) if form == "yes/no" else values if several else next(iter(values), None)


def positions(picked: Sequence[Any], options: Sequence[Any]) -> tuple[int, ...] | None:
    """Where each picked value is among the options, using none twice; None if one is missing."""
    found: list[int] = []
    for value in picked:
        at = next((at for at, option in enumerate(options) if option == value and at not in found), None)
        if at is None:
            return None
        found.append(at)
    return tuple(found)
