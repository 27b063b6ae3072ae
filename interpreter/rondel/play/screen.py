"""Works out a game's displays on the state of play, and puts values in a player's words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.phrase import capitalised
from rondel.base.phrase import words as spaced
from rondel.base.suggest import listing
from rondel.check.prose import Prose
from rondel.engine.interpreter import Frame, Interpreter
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.displays import Displays, Line
from rondel.model.ranking import reachable
from rondel.model.types import UNKNOWN, Type
from rondel.runtime.events import Thing
from rondel.runtime.meter import is_out_of_steps
from rondel.runtime.printer import Printer
from rondel.runtime.things import PER_TEMPLATE

Subjects = Sequence[sym.Symbol | None]
"""The nearest first: a kind and its parents, or an action and its kind."""

_MOST_LISTED = 60


class Shown(NamedTuple):
    value: Any = None
    of: Type = UNKNOWN


class Deed(NamedTuple):
    """A plan in words."""

    name: str
    target: int | None
    details: str
    text: str


def with_kind(procedure: sym.Procedure) -> Subjects:
    return (procedure, procedure.family) if procedure.family else (procedure,)


class Screen(Printer):
    """Its work is counted apart from the fight's. A line that fails is reported, and gives way."""

    def __init__(self, run: Interpreter, displays: Displays, callers: Mapping[Any, Iterable[Any]]) -> None:
        super().__init__(run.program, run.meter)
        self.run, self.displays = run, displays
        self.plain, self.prose = run.printer, Prose(run.program)
        self.problems: dict[int, Diagnostic] = {}
        self._too_slow: set[int] = set()
        self.has_sheets = any(subject and display.rows for subject, display in displays.items())
        offering = [subject for subject, display in displays.items() if "spaces" in display.aspects]
        self.moves = {*offering, *reachable(offering, lambda callee: callers.get(callee, ()))}
        """Whatever can lead to a question about a space."""
        self.aspects_in_use = {
            aspect
            for subject, display in displays.items()
            if not subject or subject.sort != "procedure" or subject in callers
            for aspect in display.aspects
        }
        self._templates = {each.number: each for each in run.program.every(sym.Template)}
        self.lines = cache(self._lines)
        self.renew()

    def renew(self) -> None:
        self._steps_left: float = limits.STEPS
        self._names: dict[int, tuple[str, str]] = {}

    @contextmanager
    def aside(self) -> Iterator[None]:
        """For what only looks: it is not told, costs the fight nothing, and words its texts for a player."""
        run, meter = self.run, self.run.meter
        outer = run.printer, run.answers, run.tracer.muted
        left = meter.left, meter.paid_for
        if run.printer is not self:
            run.printer, run.answers, meter.left = self, {}, self._steps_left
        run.tracer.muted += 1
        try:
            yield
        finally:
            run.printer, run.answers, run.tracer.muted = outer
            if run.printer is not self:
                self._steps_left, (meter.left, meter.paid_for) = meter.left, left

    # ------------------------------------------------------------ displays

    def _lines(self, subjects: Subjects, aspect: str) -> list[Line]:
        found = (self.displays[each].aspects for each in subjects if each in self.displays)
        return [line for aspects in found for line in aspects.get(aspect, ())]

    def get(self, subjects: Subjects, aspect: str, frame: Frame, **given: Any) -> Any:
        """None if the game does not say."""
        lines = self.lines(subjects, aspect)
        return self.first_of(lines, frame, given).value if lines else None

    def first_of(self, lines: Iterable[Line], frame: Frame, given: Mapping[str, Any]) -> Shown:
        run = self.run
        for line in (each for each in lines if id(each) not in self._too_slow and self._steps_left >= 0):
            inner = frame | {var: given[name] for name, var in line.given.items() if name in given}
            try:
                with self.aside():
                    if run.apart(run.evaluator((id(line), "when"), line.span, line.when), inner):
                        value = run.apart(run.evaluator((id(line), "value"), line.span, line.value), inner)
                        return Shown(value, line.value.type.present)
            except RondelError as error:
                self.problems.setdefault(id(line), error.diagnostics[0]._replace(severity="warning"))
                if is_out_of_steps(error.diagnostics[0]):
                    self._too_slow.add(id(line))
        return Shown()

    # ------------------------------------------------------------ things

    def template(self, thing: int) -> sym.Template:
        return self._templates[thing // PER_TEMPLATE]

    def kinds(self, thing: int) -> Subjects:
        return tuple(self.template(thing).kind.lineage())

    def of_thing(self, thing: int, aspect: str) -> Shown:
        return self.first_of(self.lines(self.kinds(thing), aspect), {}, {"this": thing})

    def has_sheet(self, thing: int) -> bool:
        """In a game with no sheets, everything that is not an item has a plain one."""
        if self.template(thing).kind.is_item:
            return False
        shown = (self.displays[kind] for kind in self.kinds(thing) if kind in self.displays)
        return not self.has_sheets or any(display.rows for display in shown)

    def side(self, thing: int) -> str | None:
        side = self.of_thing(thing, "side")
        return None if side.value is None else "side " * (side.of.form == "number") + self.words(*side)

    def name(self, thing: int) -> str:
        """Those with sheets are numbered if they share a name."""
        names = self.run.names
        if len(self._names) != len(names) or self._names.get(thing, (None,))[0] != names[thing]:
            counted = {each for each in names if self.has_sheet(each)}
            sharing, seen = Counter(names[each] for each in counted), Counter[str]()
            self._names = {each: (name, name) for each, name in names.items()}
            for each, name in names.items():
                if each in counted and sharing[name] > 1:
                    seen[name] += 1
                    self._names[each] = name, f"{name} {seen[name]}"
        return self._names[thing][1]

    def thing(self, thing: int) -> Thing:
        return Thing(thing, self.name(thing))

    # ------------------------------------------------------------ values

    def words(self, value: Any, of: Type) -> str:
        return self._told(self, value, of)

    def spelt(self, value: Any, of: Type) -> str:
        """As rules would have it, whatever the displays say."""
        return self._told(self.plain, value, of)

    def _told(self, printer: Printer, value: Any, of: Type) -> str:
        with self.aside():
            return printer.told(value, of, self.run.names)

    def value(self, value: Any, of: Type, names: Mapping[int, str]) -> str:
        of = of.present
        if value is None:
            return "none"
        if of.form in ("record", "enum", "face") and (text := self.get((of.symbol,), "text", {}, this=value)):
            return str(text)
        match of.form:
            case "thing":
                return self.name(value)
            case "flag":
                return "yes" if value else "no"
            case "enum":
                return spaced(of.enum.names[value])
            case "record" if of.is_space:
                return f"({value[0]}, {value[1]})"
            case "list" | "deck" if of.depth == 1:
                shown = [self.value(entry, of.item, names) for entry in value[:_MOST_LISTED]]
                shown += [f"{len(value) - _MOST_LISTED} more"] * (len(value) > _MOST_LISTED)
                joined = self._joined(", ", shown)
                return (listing(shown, most=len(shown)) if of.item.form == "thing" else joined) or "nothing"
            case "per":
                entries = [(spaced(k), v) for k, v in zip(of.enum.members, value, strict=True)]
                kept = [
                    f"{k} {self.value(v, of.item, names)}" for k, v in entries if not is_blank(v, of.item)
                ]
                return self._joined(", ", kept) or "none"
            case "plan":
                return self.deed(value).text
        return super().value(value, of, names)

    # ------------------------------------------------------------ plans

    def action(self, plan: Any) -> tuple[sym.Procedure, Frame]:
        action = self.declared[plan[0]]
        assert isinstance(action, sym.Procedure)
        return action, dict(zip((param.var for param in action.params), plan[1], strict=True))

    def of_plan(self, plan: Any, aspect: str) -> Any:
        action, frame = self.action(plan)
        return self.get(with_kind(action), aspect, frame, plan=plan)

    def deed(self, plan: Any) -> Deed:
        action, frame = self.action(plan)
        name = self.of_plan(plan, "name") or capitalised(spaced(action.name))
        others = action.declared_params[1:]
        if self.lines(with_kind(action), "target"):
            target = self.of_plan(plan, "target")
        else:
            things = (p for p in others if p.var.type.present.form == "thing" and not p.used)
            target = next((frame[param.var] for param in things), None)
        if (details := self.of_plan(plan, "details")) is None:
            said = (
                p for p in others if p.var.type.present.form != "thing" or p.used or frame[p.var] != target
            )
            details = ", ".join(filter(None, (self._argument(param, frame[param.var]) for param in said)))
        parts = name, "" if target is None else self.name(target), details
        return Deed(name, target, details, " ".join(filter(None, parts)).replace(" ,", ","))

    def _argument(self, param: sym.Param, value: Any) -> str | None:
        of, name = param.var.type.present, spaced(param.local.name)
        if (
            value is None
            or value is False
            or (isinstance(param.default, ir.Const) and param.default.value == value)
        ):
            return None
        if of.form == "flag":
            return name
        return f"with {self.words(value, of)}" if param.used else f"{name} {self.words(value, of)}"


def is_blank(value: Any, of: Type) -> bool:
    """Would a sheet do better to leave it out?"""
    if of.present.form == "per" and value:
        return all(is_blank(entry, of.present.item) for entry in value)
    return value is None or (of.present.form not in ("enum", "thing") and not value)
