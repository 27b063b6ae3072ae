"""Follows a run: keeps its events, counts the rules that fire, and passes choices on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.base.source import Span
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, Type
from rondel.runtime.events import Ask, Event, Exporter, Question, Thing, Values
from rondel.runtime.meter import Meter
from rondel.runtime.printer import Printer

Typed: TypeAlias = Mapping[str, tuple[Any, Type]]
NO_VALUES: Typed = {}


class Context(NamedTuple):
    depth: int = 0
    who: int | None = None
    why: str | None = None


class Offer(NamedTuple):
    """A choice as it comes up."""

    line: ir.Choose
    frame: dict[Any, Any]
    chooser: int
    options: Any
    most: int | None
    default: Any
    """What the tactics pick."""

    @property
    def choice(self) -> sym.Choice:
        return self.line.choice

    @property
    def of(self) -> Type:
        return FLAG if self.choice.form == "yes/no" else self.choice.option.type

    @property
    def listed(self) -> Sequence[Any]:
        """The options, even of a yes or no."""
        return (True, False) if self.choice.form == "yes/no" else self.options

    @property
    def takes_several(self) -> bool:
        return self.choice.form in ("some", "order")

    @property
    def bounds(self) -> tuple[int, int]:
        """The fewest and the most that can be picked."""
        count = len(self.listed)
        most = (count if self.most is None else max(0, self.most)) if self.takes_several else 1
        return {"maybe": 0, "some": 0, "order": count}.get(self.choice.form, 1), min(count, most)

    @property
    def is_foregone(self) -> bool:
        fewest, most = self.bounds
        return not most or fewest == len(self.listed) == 1

    def positions_of(self, answer: Any) -> tuple[int, ...] | None:
        declines = answer is None and self.choice.form == "maybe"
        return positions(answer if self.takes_several else () if declines else (answer,), self.listed)

    def allows(self, picked: Sequence[int]) -> bool:
        fewest, most = self.bounds
        return fewest <= len(set(picked) & set(range(len(self.listed)))) == len(picked) <= most

    def answer_at(self, picked: Sequence[int]) -> Any:
        values = tuple(self.listed[at] for at in (picked if self.choice.form == "order" else sorted(picked)))
        return values if self.takes_several else next(iter(values), None)


class Tracer:
    def __init__(
        self, ask: Ask | None = None, on_event: Callable[[Event], None] | None = None, muted: int = 0
    ) -> None:
        self.events: list[Event] = []
        self.reached: set[sym.Point] = set()
        self.fired: Counter[sym.Point] = Counter()
        self.context = Context()
        self.muted = muted
        self._ask = ask
        self._on_event = on_event

    def start(self, printer: Printer, exporter: Exporter, names: Mapping[int, str], meter: Meter) -> None:
        self._printer, self._exporter, self._names, self._meter = printer, exporter, names, meter

    def enter(self, who: int | None = None, why: str | None = None, deeper: int = 1) -> Context:
        """Gives the context to go back to."""
        outer = self.context
        self.context = Context(outer.depth + deeper, outer.who if who is None else who, why or outer.why)
        return outer

    def show(self, value: object, of: Type) -> str:
        return self._printer.told(value, of, self._names)

    def _who(self) -> Thing | None:
        return None if (who := self.context.who) is None else Thing(who, self._names[who])

    def tell(
        self, span: Span, kind: str, text: str, values: Typed = NO_VALUES, rule: str | None = None
    ) -> None:
        """The values `before` and `value` are also put in words, as the event's `before` and `after`."""
        if self.muted:
            return
        self._meter.pay(8 + len(text) // 16)
        before = self.show(*values["before"]) if "before" in values else None
        after = self.show(*values["value"]) if "value" in values else None
        line = (self.context.depth, span, kind, text, rule, before, after)
        # A function asked twice in a row need not explain itself twice.
        if rule and self.events and self.events[-1][:7] == line and kind != "try":
            return
        if len(self.events) >= limits.TRACE:
            raise limits.exceeded("lines in a trace", limits.TRACE, "Look for a loop that never ends.")
        self.events.append(Event(*line, self._who(), self.context.why, Values(self._exporter, values)))
        if self._on_event:
            self._on_event(self.events[-1])

    def script(self, line: ir.Script, value: object) -> None:
        """Only a test has such lines, and its tracer keeps them."""

    def say(self, span: Span, parts: Sequence[tuple[Any, Type]]) -> None:
        self.tell(span, "say", "".join([self.show(value, of) for value, of in parts]))

    def before_choice(self) -> None:
        """Its options have yet to be worked out. Only a match takes notice of this, and of the next."""

    def before_chance(self, what: Any, of: Type) -> None:
        """These dice are about to be thrown, or so many cards of this type drawn."""

    def choose(self, offer: Offer) -> Any:
        if not self._ask or offer.is_foregone:
            return offer.default
        choice, options, of, who = offer.choice, offer.listed, offer.of, self._who()
        assert who
        shown = ("yes", "no") if choice.form == "yes/no" else tuple(self.show(each, of) for each in options)
        usual, data = (
            offer.positions_of(offer.default) or (),
            tuple(self._exporter.data(o, of) for o in options),
        )
        is_ordered, why = choice.form == "order", self.context.why
        answer = list(
            self._ask(
                Question(choice.title, who.name, shown, *offer.bounds, is_ordered, usual, who, why, data)
            )
        )
        if not offer.allows(answer):
            raise Fault("script", f"{answer} is no answer to the choice `{choice.title}`.")
        return offer.answer_at(answer)


def positions(picked: Sequence[Any], options: Sequence[Any]) -> tuple[int, ...] | None:
    """Where each picked value is among the options, using none twice; None if one is missing."""
    free: dict[Any, list[int]] = {}
    for at in reversed(range(len(options))):
        free.setdefault(options[at], []).append(at)
    found = tuple(free[value].pop() for value in picked if free.get(value))
    return found if len(found) == len(picked) else None
