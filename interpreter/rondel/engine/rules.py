"""Rules at their places: which copies of a tag fire, and what they do to a value, a step or a whole call."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from rondel.base.diagnostics import Fault
from rondel.base.source import Span
from rondel.engine import firing, procedures, statements
from rondel.engine.firing import label, whenever
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import PLAN

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter

_BOUNDS = {"at least": "max", "at most": "min"}
_CLAIMS = "claims"
"""A frame holds here the rules that want to set a value or replace a step, until that is settled."""


def in_turn(codes: Sequence[Code]) -> Code | None:
    def play(f: Frame) -> Any:
        for code in codes:
            if (leaving := code(f)) is not None:
                return leaving
        return None

    return play if len(codes) > 1 else next(iter(codes), None)


def statement(run: Interpreter, s: ir.Statement, procedure: sym.Procedure) -> Code | None:
    match s:
        case ir.Require():
            return _required(run, s)
        case ir.RunRules(_, "before" | "after" as form):
            return in_turn(_around(run, procedure, procedure.whole, form))
        case ir.RunRules(_, form):
            act = _ignoring if form == "ignores" else _requiring
            hooks = procedure.rules_in_play(procedure.whole, form)
            return in_turn([whenever(run, procedure, hook, act(run, hook)) for hook in hooks])
        case ir.SetValue(_, site):
            return modifiers(run, procedure, site) if site.sort == "parameter" else _value(run, procedure, s)
        case ir.RunStep():
            return _step(run, procedure, s)
    raise AssertionError(s)


def _required(run: Interpreter, s: ir.Require) -> Code:
    holds, refusal = run.expression(s.condition), statements.Refusal(s.span, run.located(s.span, s.message))

    def require(f: Frame) -> Any:
        if not holds(f):
            run.tracer.reached.add(s.point)
            return refusal

    return require


def _ignoring(run: Interpreter, hook: sym.Hook) -> Code:
    def ignore(f: Frame) -> None:
        firing.fire(run, hook, f, f"ignores {hook.ignored and hook.ignored.name}")
        f[hook] = True  # For the rest of this call.

    return ignore


def _requiring(run: Interpreter, hook: sym.Hook) -> Code:
    holds = run.located(hook.span, hook.value)
    refusal = statements.Refusal(hook.span, run.located(hook.span, hook.message))

    def require(f: Frame) -> Any:
        if holds(f):
            return firing.skip(run, hook, f, "its requirement is met")
        run.fire(hook.point)
        return refusal

    return require


def _claims(rules: Sequence[Code], f: Frame) -> list[Any]:
    f[_CLAIMS] = claims = list[Any]()
    for rule in rules:
        rule(f)
    return claims


def _settled(run: Interpreter, span: Span, claims: list[Any], deed: str) -> Any:
    try:
        return run.operations["settle"](claims, deed)
    except Fault:
        run.failed_at(span)
        raise


# ---------------------------------------------------------------- values


def _value(run: Interpreter, procedure: sym.Procedure, s: ir.SetValue) -> Code:
    site, var, why = s.site, s.site.var, f"{procedure.name}.{s.site.name}"
    base = next(each.base for each in reversed(procedure.sites_for(site)) if each.base is not None)
    start, modify = run.located(s.span, base), modifiers(run, procedure, site) or (lambda f: None)

    def settle(f: Frame) -> None:
        tracer = run.tracer
        if tracer.muted:
            f[var] = start(f)
            modify(f)
            return
        outer = tracer.enter(why=why, deeper=0)
        f[var] = start(f)
        tracer.tell(s.span, "value", site.name, {"value": (f[var], var.type)})
        tracer.enter()
        modify(f)
        tracer.context = outer

    return settle


def modifiers(run: Interpreter, procedure: sym.Procedure, site: sym.Site) -> Code | None:
    """Take a variable that holds its starting value through every phase. None if nothing modifies it."""
    return in_turn([code for phase in sym.PHASES for code in _phase(run, procedure, site, phase)])


def _phase(run: Interpreter, procedure: sym.Procedure, site: sym.Site, phase: str) -> Iterator[Code]:
    """Its rules, and then the value's own bounds."""
    var, is_a_set = site.var, phase in ("set", "always")

    def becoming(span: Span, operand: ir.Expr, hook: sym.Hook | None) -> Code:
        how = (hook and hook.operation) or _BOUNDS.get(phase, "become")
        new_value = run.located(span, ir.op(how, var, operand, type=var.type))

        def become(f: Frame) -> None:
            tracer, old = run.tracer, f[var]
            f[var] = new = new_value(f)
            if hook:
                run.fire(hook.point)
                if is_a_set:
                    f[_CLAIMS].append((hook, new))
            if not tracer.muted and (hook or new != old):
                call = site is procedure.whole and tracer.show(procedures.plan_in(procedure, f), PLAN)
                kind, rule = ("modify", label(run, hook, f)) if hook else ("bound", None)
                tracer.tell(
                    span, kind, call or site.name, {"before": (old, var.type), "value": (new, var.type)}, rule
                )

        return become

    hooks = procedure.rules_in_play(site, phase)
    rules = [whenever(run, procedure, hook, becoming(hook.span, hook.value, hook)) for hook in hooks]

    def agree(f: Frame) -> None:
        """Rules that set one value must agree, unless one of them follows the others."""
        if claims := _claims(rules, f):
            f[var] = _settled(run, site.span, claims, f"set `{site.name}` differently")[1]

    yield from [agree] if rules and is_a_set else rules
    for each in procedure.sites_for(site):
        yield from (becoming(each.span, bound, None) for word, bound in each.bounds if word == phase)


# ---------------------------------------------------------------- steps


def _body(run: Interpreter, procedure: sym.Procedure, hook: sym.Hook, place: str) -> Code:
    lines = run.block(hook.body, procedure)
    where = f"{'grants' if hook.grants else 'instead of' if hook.form == 'instead' else hook.form} {place}"

    def play(f: Frame) -> None:
        firing.fire(run, hook, f, where)
        outer = run.tracer.enter()
        run.busy.add(hook)
        try:
            lines(f)
        finally:
            run.busy.remove(hook)
        run.tracer.context = outer

    return play


def _around(run: Interpreter, procedure: sym.Procedure, site: sym.Site, form: str) -> list[Code]:
    hooks = procedure.rules_in_play(site, form)
    return [whenever(run, procedure, hook, _body(run, procedure, hook, site.name)) for hook in hooks]


def _step(run: Interpreter, procedure: sym.Procedure, step: ir.RunStep) -> Code:
    span, site, why = step.span, step.site, f"{procedure.name}.{step.site.name}"
    is_due, itself = run.expression(step.when), _or_instead(run, procedure, step)
    before, after = _around(run, procedure, site, "before"), _around(run, procedure, site, "after")

    def play(f: Frame) -> Any:
        if not is_due(f):
            return None
        tracer = run.tracer
        tracer.tell(span, "step", site.name)
        outer = tracer.enter(why=why)
        for code in before:
            code(f)
        if returned := itself(f):
            return returned
        for output in site.outputs:
            tracer.tell(span, "output", output.name, {"value": (f[output.value], output.value.type)})
        for code in after:
            code(f)
        tracer.context = outer
        return None

    return play


def _or_instead(run: Interpreter, procedure: sym.Procedure, step: ir.RunStep) -> Code:
    """Every `instead` is tested first. Then the one with the last word runs, or else the step's own lines."""
    own, name = run.block(step.body, procedure), step.site.name
    hooks = procedure.rules_in_play(step.site, "instead")
    bodies = {hook: _body(run, procedure, hook, name) for hook in hooks}

    def claiming(hook: sym.Hook) -> Callable[[Frame], None]:
        def claim(f: Frame) -> None:
            held = {var: f[var] for var in (hook.copy, hook.this, hook.bearer) if var in f}
            # Two copies of one rule agree if their arguments do.
            f[_CLAIMS].append((hook, (hook, held and held[hook.copy][0]), held, run.tracer.context))

        return claim

    rules = [whenever(run, procedure, hook, claiming(hook)) for hook in hooks]

    def play(f: Frame) -> Any:
        if not (claims := _claims(rules, f)):
            return own(f)
        hook, _, held, context = _settled(run, step.span, claims, f"replace the step `{name}`")
        f.update(held)
        outer = run.tracer.enter(context.who, context.why, deeper=0)
        bodies[hook](f)
        run.tracer.context = outer

    return play if rules else own
