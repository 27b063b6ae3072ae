"""Values with their modifiers, and steps with the rules before, after and instead of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.link import firing
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import UNKNOWN
from rondel.runtime.primitives import Candidate

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

_BOUNDS = {"at least": "max", "at most": "min"}


def _sites(w: Builder, site: sym.Site) -> list[sym.Site]:
    return w.procedure.sites_for(site) if w.procedure else [site]


def _attached(w: Builder, site: sym.Site, *forms: str) -> list[sym.Hook]:
    return firing.in_play(w, (hook for each in _sites(w, site) for hook in each.hooks), *forms)


# ---------------------------------------------------------------- values


def set_value(w: Builder, span: Span, site: sym.Site) -> ir.Block:
    base = next(each.base for each in reversed(_sites(w, site)) if each.base is not None)
    note = ir.Note(span, "value", ir.Const(site.name), after=ir.text_of((site.var,)))
    return ir.Assign(span, site.var, base), note, ir.Nested(span, modify(w, site, ir.Const(site.name)))


def modify(w: Builder, site: sym.Site, name: ir.Expr) -> ir.Block:
    """Apply every modifier to a variable that holds its starting value, phase by phase."""
    var, before = site.var, ir.Var("before", site.var.type)

    def become(span: Span, value: ir.Expr, hook: sym.Hook | None) -> ir.Block:
        change = ir.Assign(span, var, value)
        if not w.tracing:
            return (change,)
        rule = firing.label(hook) if hook else None
        note = ir.Note(
            span, "modify" if hook else "bound", name, rule, ir.text_of((before,)), ir.text_of((var,))
        )
        told = (firing.fired(hook), note) if hook else (ir.If(span, ir.op("!=", before, var), (note,)),)
        return ir.Assign(span, before, var), change, *told

    lines: list[ir.Statement] = []
    for phase in sym.PHASES:
        hooks = _attached(w, site, phase)
        if phase in ("set", "always"):
            lines += _sets(w, site, hooks, become)
        else:
            for hook in hooks:
                changed = ir.op(hook.operation or _BOUNDS[phase], var, hook.value, type=var.type)
                lines += firing.whenever(w, hook, *become(hook.span, changed, hook))
        for each in _sites(w, site):
            for bound in (value for word, value in each.bounds if word == phase):
                limited = ir.op(_BOUNDS[phase], var, bound, type=var.type) if phase in _BOUNDS else bound
                lines += become(each.span, limited, None)
    return tuple(lines)


def _candidates(hooks: list[sym.Hook]) -> ir.Const:
    def outranks(hook: sym.Hook, other: sym.Hook) -> bool:
        return (
            hook.position > other.position
            if hook.owner is other.owner
            else hook.owner.comes_after(other.owner)
        )

    return ir.Const(
        tuple(
            Candidate(
                hook.owner.name,
                hook.span,
                frozenset(at for at, other in enumerate(hooks) if outranks(hook, other)),
            )
            for hook in hooks
        )
    )


def _claim(claims: ir.Var, hook: sym.Hook, number: int, *parts: ir.Expr) -> ir.Assign:
    claim = ir.op("tuple", ir.Const(number), *parts)
    return ir.Assign(hook.span, claims, ir.op("concat", claims, ir.op("tuple", claim)))


def _fires_at_most_once(hook: sym.Hook) -> bool:
    if not isinstance(hook.owner, sym.Tag):
        return True
    several_bearers = hook.role and hook.role.value.type.present.inner
    return hook.owner.stacking in ("once", "highest") and not several_bearers


def _sets(
    w: Builder, site: sym.Site, hooks: list[sym.Hook], become: Callable[[Span, ir.Expr, sym.Hook], ir.Block]
) -> ir.Block:
    """Rules that set one value must agree, unless one of them follows the others."""
    if not hooks:
        return ()
    first = hooks[0]
    if len(hooks) == 1 and (isinstance(first.value, ir.Const) or _fires_at_most_once(first)):
        return firing.whenever(w, first, *become(first.span, first.value, first))
    claims, var = ir.Var("claims", UNKNOWN), site.var
    lines: list[ir.Statement] = [ir.Assign(site.span, claims, ir.EMPTY)]
    for number, hook in enumerate(hooks):
        lines += firing.whenever(
            w, hook, *become(hook.span, hook.value, hook), _claim(claims, hook, number, var)
        )
    winner = ir.op("settle", claims, _candidates(hooks), ir.Const(f"set `{site.name}` differently"))
    return *lines, ir.If(site.span, claims, (ir.Assign(site.span, var, ir.item(winner, 1)),))


# ---------------------------------------------------------------- steps


def _body(w: Builder, hook: sym.Hook, place: str) -> ir.Block:
    span, flag = hook.span, firing.busy(w, hook)
    note = ir.Note(
        span, "fire", ir.Const(f"{hook.form}{' of' * (hook.form == 'instead')} {place}"), firing.label(hook)
    )
    return (
        firing.fired(hook),
        note,
        ir.Nested(span, (ir.Exclusive(span, flag, hook.body),) if flag else hook.body),
    )


def around(w: Builder, hooks: list[sym.Hook], place: str) -> ir.Block:
    return tuple(line for hook in hooks for line in firing.whenever(w, hook, *_body(w, hook, place)))


def run_step(w: Builder, step: ir.RunStep) -> ir.Block:
    span, site = step.span, step.site
    outputs = (
        ir.Note(span, "output", ir.Const(output.name), after=ir.text_of((output.value,)))
        for output in site.outputs
    )
    lines = (
        *around(w, _attached(w, site, "before"), site.name),
        *_or_instead(w, step),
        *outputs,
        *around(w, _attached(w, site, "after"), site.name),
    )
    return (ir.If(span, step.when, (ir.Note(span, "step", ir.Const(site.name)), ir.Nested(span, lines))),)


def _or_instead(w: Builder, step: ir.RunStep) -> ir.Block:
    span, site = step.span, step.site
    hooks = _attached(w, site, "instead")
    if not hooks:
        return step.body
    claims, winner = ir.Var("claims", UNKNOWN), ir.Var("winner", UNKNOWN)
    lines: list[ir.Statement] = [ir.Assign(span, claims, ir.EMPTY)]
    cases: list[ir.Statement] = []
    for number, hook in enumerate(hooks):
        held = [hook.copy] * isinstance(hook.owner, sym.Tag) + [hook.this, hook.bearer] * bool(hook.role)
        # Two copies of one rule agree if their arguments do.
        version = ir.op("tuple", ir.Const(number), *(ir.item(copy, 0) for copy in held[:1]))
        lines += firing.whenever(w, hook, _claim(claims, hook, number, version, *held))
        restore = (ir.Assign(span, var, ir.item(winner, at)) for at, var in enumerate(held, 2))
        chosen = ir.op("==", ir.item(winner, 0), ir.Const(number))
        cases.append(ir.If(span, chosen, (*restore, *_body(w, hook, site.name))))
    settle = ir.op("settle", claims, _candidates(hooks), ir.Const(f"replace the step `{site.name}`"))
    return *lines, ir.If(span, claims, (ir.Assign(span, winner, settle), *cases), step.body)
