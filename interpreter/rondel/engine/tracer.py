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
_NONE: Typed = {}


class Context(NamedTuple):
    depth: int = 0
    who: int | None = None
    why: str | None = None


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

    def tell(self, span: Span, kind: str, text: str, values: Typed = _NONE, rule: str | None = None) -> None:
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

    def choose(self, choice: sym.Choice, options: Any, most: int | None, default: Any) -> Any:
        if not self._ask:
            return default
        form, of = choice.form, choice.option.type
        if form == "yes/no":
            options, of = (True, False), FLAG
        several = form in ("some", "order")
        fewest = {"maybe": 0, "some": 0, "order": len(options)}.get(form, 1)
        most = min(len(options), max(0, most if most is not None else len(options)) if several else 1)
        if not most or (fewest == len(options) == 1):
            return default
        picked = default if several else () if default is None and form == "maybe" else (default,)
        shown = ("yes", "no") if form == "yes/no" else tuple(self.show(option, of) for option in options)
        who, data = self._who(), tuple(self._exporter.data(option, of) for option in options)
        assert who
        usual, why = positions(picked, options) or (), self.context.why
        asked = Question(choice.title, who.name, shown, fewest, most, form == "order", usual, who, why, data)
        answer = list(self._ask(asked))
        if not fewest <= len(set(answer) & set(range(len(options)))) == len(answer) <= most:
            raise Fault("script", f"{answer} is no answer to the choice `{choice.title}`.")
        values = tuple(options[at] for at in (answer if form == "order" else sorted(answer)))
        return values if several else next(iter(values), None)


def positions(picked: Sequence[Any], options: Sequence[Any]) -> tuple[int, ...] | None:
    """Where each picked value is among the options, using none twice; None if one is missing."""
    free: dict[Any, list[int]] = {}
    for at in reversed(range(len(options))):
        free.setdefault(options[at], []).append(at)
    found = tuple(free[value].pop() for value in picked if free.get(value))
    return found if len(found) == len(picked) else None
