"""`foreseen(strike(a, axe, b).damage, 7)`: what the rules on a value would make of a start.

It is a call of a function that nobody wrote. That has the procedure's parameters and roles, and copies of
those of its values and rules that can be worked out beforehand. So neither engine needs to know of it.
"""

from __future__ import annotations

from collections.abc import Iterator
from copy import copy
from typing import Any

from rondel.check import expressions
from rondel.check.checker import Checker, Mistake, fail
from rondel.check.expressions import calls
from rondel.check.scope import Known, Scope, identity
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.ranking import reachable
from rondel.model.types import UNKNOWN
from rondel.syntax import ast

_UNKNOWABLE = frozenset({"roll", "draw", "pick", "do", "can", "refusal", "menu", "plan_value"})
_RISKY = frozenset({"nth", "root", "copy_of", "dice"})


def foreseen(asked: ast.Expr, start: ast.Expr, scope: Scope) -> ir.Expr:
    checker = scope.checker
    if not (isinstance(asked, ast.Member) and isinstance(asked.owner, ast.Call)):
        hint = "Write `foreseen(ACTION(...).VALUE, START)`."
        fail("wrong-arguments", asked.span, "`foreseen` needs a call, and one of its values.", hint)
    match calls.plan(asked.owner, scope):
        case ir.Op("plan", (ir.Const(procedure), *args)):
            checker.need(procedure, asked.span)
        case _:
            fail("wrong-sort", asked.owner.span, "Name the action or procedure itself.")
    values = {name: site for name, site in procedure.sites.items() if site.sort == "value"}
    if not (site := values.get(asked.name.text)):
        if procedure.broken or not procedure.body or "after" not in procedure.whole.views:
            checker.unfinished(procedure, asked.span)
        checker.unknown(f"value of `{procedure.name}` called", asked.name.text, asked.name.span, values)
    if site.var.type == UNKNOWN:
        raise Mistake
    checker.usage.read.add(checker.refer(asked.name.span, site.outputs[0]).span)
    if not site.forecast:
        site.forecast = _forecast(checker, procedure, site)
    return ir.Call(site.forecast, (*args, expressions.typed(start, scope, site.var.type)), site.var.type)


def _forecast(checker: Checker, procedure: sym.Procedure, site: sym.Site) -> sym.Procedure:
    forecast = sym.Procedure(f"{procedure.name}.{site.name}", site.span, procedure.pack)
    forecast.sort, forecast.result, forecast.is_forecast = "function", site.var.type, True
    start = sym.Param(sym.Local("start", site.span, procedure.pack), ir.Var("start", site.var.type), False)
    forecast.params = [*procedure.params, start]
    forecast.roles, forecast.tags = procedure.roles, procedure.tags
    # The rules are not all attached yet.
    checker.deferred.append(lambda: _Foresight(checker, procedure, forecast).write(site, start.var))
    return forecast


class _Foresight:
    def __init__(self, checker: Checker, procedure: sym.Procedure, forecast: sym.Procedure) -> None:
        self.procedure, self.forecast = procedure, forecast
        self.own_packs = checker.reach[procedure.home]
        self.known = {param.var for param in forecast.params}
        self.point = sym.Point(forecast.span, "rule", forecast)
        """What the copied rules count as when they fire, in place of their tags."""

    def write(self, wanted: sym.Site, start: ir.Var) -> None:
        procedure, order = self.procedure, self.procedure.running_order
        self.forecast.whole.hooks = self._rules(procedure.whole, "start", ("ignores",))
        lines = [*order.head, *order.body]
        changed = {line.place for line in ir.walk(tuple(lines)) if isinstance(line, ir.Update)}
        earlier: list[tuple[ir.Var, ir.Statement]] = []
        for line in lines:
            if isinstance(line, ir.Assign) and line.var not in changed and self._is_plain(line.value):
                earlier.append((line.var, line))
                self.known.add(line.var)
            elif isinstance(line, ir.SetValue):
                if line.site.var is wanted.var:
                    last = self._value(line, start)
                    break
                bases = [each.base for each in procedure.sites_for(line.site) if each.base is not None]
                if all(map(self._is_plain, bases[-1:])):
                    earlier.append((line.site.var, self._value(line, *bases[-1:])))
        else:
            return  # Its line has an error.
        self.forecast.body = (
            *procedure.admission[1:],
            ir.RunRules(wanted.span, "ignores"),
            *_needed(earlier, last),
            ir.Return(wanted.span, wanted.var),
        )

    def _value(self, line: ir.SetValue, base: ir.Expr | None = None) -> ir.SetValue:
        site, written = copy(line.site), self.procedure.sites_for(line.site)
        self.known.add(site.var)
        site.base, site.hooks = base, self._rules(line.site, "before", sym.PHASES)
        site.bounds = [bound for each in written for bound in each.bounds if self._is_plain(bound[1])]
        return ir.SetValue(line.span, site)

    def _rules(self, site: sym.Site, view: str, forms: tuple[str, ...]) -> list[sym.Hook]:
        rules = []
        for place in self.procedure.sites_for(site):
            for hook in map(copy, place.hooks):
                own = {hook.this, hook.bearer, hook.copy}
                if hook.form in forms and self._can_tell(_parts(hook), own, place.views[view].known):
                    hook.point = self.point
                    rules += [hook] * (not self._is_risky(hook))
        return rules

    def _is_plain(self, value: ir.Expr) -> bool:
        narrowed = {identity(part): None for part in ir.walk(value) if _is_op(part, "same")}
        return self._can_tell(ir.walk(value), set(), narrowed)

    def _can_tell(self, parts: list[Any], own: set[ir.Var], assumed: Known | dict[object, None]) -> bool:
        """`assumed` is what earlier lines have ruled out, which nothing rules out here."""
        known = self.known | own | {part.var for part in parts if isinstance(part, ir.Each | ir.Assign)}
        for part in parts:
            if isinstance(part, ir.Var) and part.reach == "local" and part not in known:
                return False
            if _is_op(part, "same") and identity(part) in assumed:
                return False
        return not any(map(_is_unknowable, (*parts, *(p for each in _called(parts) for p in _inside(each)))))

    def _is_risky(self, hook: sym.Hook) -> bool:
        """Another pack's rule may count on a `requires` to keep it from failing."""
        parts = _parts(hook) if hook.owner.home not in self.own_packs else []
        others = (each for each in _called(parts) if each.home not in self.own_packs)
        return any(map(_may_fail, (*parts, *(part for each in others for part in _inside(each)))))


def _needed(earlier: list[tuple[ir.Var, ir.Statement]], last: ir.Statement) -> list[ir.Statement]:
    lines, read = [last], set(_read_by(last))
    for var, line in reversed(earlier):
        if var in read:
            lines.append(line)
            read.update(_read_by(line))
    return lines[::-1]


def _read_by(line: ir.Statement) -> Iterator[ir.Var]:
    parts = ir.walk(line)
    if isinstance(line, ir.SetValue):
        parts = ir.walk((line.site.base, *line.site.bounds))
        parts += (part for hook in line.site.hooks for part in _parts(hook))
    return (part for part in parts if isinstance(part, ir.Var))


def _parts(hook: sym.Hook) -> list[Any]:
    return ir.walk((hook.role and hook.role.value, hook.tests, hook.value))


def _inside(callee: sym.Symbol) -> list[Any]:
    if isinstance(callee, sym.Table):
        return ir.walk(tuple(row.value for row in callee.rows))
    if isinstance(callee, sym.Procedure) and callee.sort == "function" and not callee.is_forecast:
        return [*ir.walk(callee.body), *(part for hook in callee.whole.hooks for part in _parts(hook))]
    return []


def _called(parts: list[Any]) -> set[sym.Symbol]:
    def among(found: list[Any]) -> list[sym.Symbol]:
        return [part.callee for part in found if isinstance(part, ir.Call)]

    return reachable(among(parts), lambda each: among(_inside(each))).union(among(parts))


def _is_op(part: object, name: str) -> bool:
    return isinstance(part, ir.Op) and part.name == name


def _is_unknowable(part: object) -> bool:
    """Or it could lead back to this very forecast."""
    if isinstance(part, ir.Call) and isinstance(part.callee, sym.Procedure):
        return part.callee.sort != "function" or part.callee.is_forecast
    return isinstance(part, ir.New) or (isinstance(part, ir.Op) and part.name in _UNKNOWABLE)


def _may_fail(part: object) -> bool:
    match part:
        case ir.Op("divide" | "mod", (_, by)):
            return not (isinstance(by, ir.Const) and by.value)
        case ir.Call(sym.Table() as table):
            return table.key.form == "number"
    return isinstance(part, ir.Op) and part.name in _RISKY
