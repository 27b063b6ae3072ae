"""Conditions that can never hold: a `when` that contradicts itself, or a d6 that must show 7."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from math import inf

from rondel.base import limits
from rondel.base.diagnostics import Label
from rondel.check.checker import Checker
from rondel.check.statements.lvalues import root_of
from rondel.check.usage import Comparison
from rondel.check.warnings.constraints import Range, can_hold, conditions_of, contradict
from rondel.dice.terms import Dice, Term, bounds
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import UNKNOWN

_ANY = (-inf, inf)
_Sources = dict[ir.Var, list[ir.Expr]]
"""Every value that each variable is ever given; `NO_VALUE` for a change that is not followed."""


def warn(checker: Checker) -> None:
    for owner in checker.program.every(sym.Owner):
        for hook in owner.hooks:
            if checker.is_own(hook.span) and contradict(conditions_of(hook)):
                span = hook.written_tests[0].span.through(hook.written_tests[-1].span)
                hint = "Perhaps an `and` should be `or`." if len(hook.written_tests) > 1 else None
                checker.warn("never-fires", span, "This condition can never hold.", hint)
    sources = cache(_sources)
    for comparison in checker.usage.comparisons:
        # A test may well expect that something is impossible.
        if comparison.owner.sort != "test":
            _dice(checker, comparison, sources)


def _dice(checker: Checker, comparison: Comparison, sources: Callable[[sym.Symbol], _Sources]) -> None:
    span, value, owner, procedure = comparison
    uses = checker.usage.tag_uses.get(owner, [])
    uses = [use for use in uses if checker.is_own(use.span) and use.owner.sort != "test"]
    if not (uses or checker.is_own(span)):
        return
    known = sources(procedure or owner)
    if reason := _Ranges(known, ()).impossible(value):
        checker.warn("impossible-roll", span, "This can never come up.", reason)
        return
    for use in uses:
        if reason := _Ranges(known, use.arguments).impossible(value):
            message = f"`{use.span.text}` asks for a roll that can never come up."
            checker.warn("impossible-roll", use.span, message, reason, Label(span, "the roll is tested here"))


def _sources(place: sym.Symbol) -> _Sources:
    found: _Sources = {}
    for part in ir.walk(tuple(_code_of(place))):
        match part:
            case ir.Assign(_, var, value):
                found.setdefault(var, []).append(value)
            case ir.SetValue(_, site):
                found.setdefault(site.var, []).append(_unmodified(site, place))
            case ir.Update(_, target, operation, value) if isinstance(root := root_of(target), ir.Var):
                if not part.is_reroll:
                    found.setdefault(root, []).append(
                        value if target is root and not operation else ir.NO_VALUE
                    )
    return found


def _unmodified(site: sym.Site, place: sym.Symbol) -> ir.Expr:
    """A value's start, if it stays so. A plain number is there for other packs to modify, so it may not."""
    restated = (each.sites.get(site.name, site) for each in getattr(place, "members", ()))
    if site.hooks or site.bounds or any(each.hooks or each.base for each in restated) or site.base is None:
        return ir.NO_VALUE
    return ir.NO_VALUE if isinstance(site.base, ir.Const) and site.var.type.form != "dice" else site.base


def _code_of(place: sym.Symbol) -> Iterator[ir.Block]:
    """An action's own lines and rules."""
    if isinstance(place, sym.Scenario):
        yield place.body
        yield _anything(place.inputs.values())
    elif isinstance(place, sym.Procedure):
        for each in (place, *place.members):
            yield from (each.values, each.head, each.body, each.cleanup)
            yield from (hook.body for hook in each.all_hooks())
        if place.family:
            for site in place.family.sites.values():
                yield _anything(site.outputs)


def _anything(names: Iterable[sym.Local]) -> ir.Block:
    """Stands for whatever these may be given elsewhere."""
    return tuple(ir.Assign(n.span, n.value, ir.NO_VALUE) for n in names if isinstance(n.value, ir.Var))


class _Ranges:
    """The totals and faces that expressions can have, given the arguments of the tag they are in."""

    def __init__(self, sources: _Sources, arguments: tuple[ir.Expr, ...]) -> None:
        self.sources = sources
        self.arguments = arguments
        self.saw_dice = False
        self._known: dict[tuple[ir.Var, str], Range] = {}

    def impossible(self, value: ir.Op) -> str | None:
        """Why the comparison can never hold, if dice are the reason."""
        left, right = value.args
        match value.name, right:
            case "rerollable" | "showing", _:
                return self._never(self.entries(right), self.faces(left), "These dice show")
            case "in", ir.Op("faces", (pool,)):
                return self._never(self.total(left), self.faces(pool), "These dice show")
            case "in", _:
                return self._never(self.entries(right), self.total(left), "The roll is always")
        one = self.total(left)
        rolled = one if self.saw_dice else self.total(right)
        if can_hold(value.name, one, self.total(right)) or not self.saw_dice:
            return None
        return f"The roll is always {_in_words(rolled)}."

    def _never(self, wanted: Range, rolled: Range, verb: str) -> str | None:
        return (
            f"{verb} {_in_words(rolled)}." if self.saw_dice and not can_hold("==", wanted, rolled) else None
        )

    def total(self, value: ir.Expr) -> Range:
        match value:
            case ir.Const(Dice() as dice):
                self.saw_dice = True
                low, high = bounds(dice)
                return -inf if low is None else low, inf if high is None else high
            case ir.Const(int(number)):
                return number, number
            case ir.Var():
                return self._of_variable(value, self.total)
            case ir.Op("roll" | "total" | "same", (inner,)):
                return self.total(inner)
            case ir.Op("add" | "join" | "shift_pool" | "add_dice" | "shift_dice", (left, right)):
                (a, b), (c, d) = self.total(left), self.total(right)
                return a + c, b + d
            case ir.Op("subtract", (left, right)):
                (a, b), (c, d) = self.total(left), self.total(right)
                return a - d, b - c
            case ir.Op("item", (ir.Op("item", (ir.Var(name="copy", type=held), ir.Const(0))), ir.Const(at))):
                if held == UNKNOWN and at < len(self.arguments) and isinstance(self.arguments[at], ir.Const):
                    return self.total(self.arguments[at])
        return _ANY

    def faces(self, value: ir.Expr) -> Range:
        match value:
            case ir.Const(Dice(terms)) if terms and all(
                t.sign > 0 and not (t.success or t.symbols) for t in terms
            ):
                self.saw_dice = True
                return _union([_faces(term) for term in terms])
            case ir.Var():
                return self._of_variable(value, self.faces)
            case ir.Op("roll" | "same" | "with_number" | "shift_pool" | "keep_highest" | "keep_lowest", args):
                return self.faces(args[0])
            case ir.Op("join", pools):
                return _union([self.faces(pool) for pool in pools])
        return _ANY

    def entries(self, value: ir.Expr) -> Range:
        if isinstance(value, ir.Op) and value.name in ("tuple", "range") and value.args:
            return _union([self.total(entry) for entry in value.args])
        return _ANY

    def _of_variable(self, var: ir.Var, measure: Callable[[ir.Expr], Range]) -> Range:
        key = var, measure.__name__
        if key not in self._known:
            self._known[key] = _ANY  # For a variable that is worked out from itself.
            if var.reach == "local" and var in self.sources and len(self._known) < 20:
                self._known[key] = _union([measure(value) for value in self.sources[var]])
        return self._known[key]


def _faces(term: Term) -> Range:
    low, high = term.reach
    return -inf if low == -limits.NUMBER else low, inf if high == limits.NUMBER else high


def _union(ranges: list[Range]) -> Range:
    return min(low for low, _ in ranges), max(high for _, high in ranges)


def _in_words(stretch: Range) -> str:
    low, high = stretch
    if low == high:
        return str(low)
    return f"{low} or more" if high == inf else f"{high} or less" if low == -inf else f"from {low} to {high}"
