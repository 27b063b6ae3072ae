"""The routines for a procedure: doing it, asking whether it would be refused, and reading its values."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.ir import Routine
from rondel.compiler.link import firing, forms, giving, hooks, tags
from rondel.compiler.link.returns import Returns
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FRACTION, NOTHING

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder
    from rondel.compiler.link.linker import Linker


def entry(linker: Linker, scenario: sym.Scenario) -> Routine:
    def shown(var: ir.Var) -> ir.Expr:
        if var.type.present.form != "thing":
            return var
        return ir.op("if", ir.op("is_none", var), ir.NO_VALUE, ir.text_of((var,)))

    results = (*map(shown, scenario.reports.values()), *(measure.sample for measure in scenario.measures))
    body = (*scenario.body, ir.Return(scenario.span, ir.Op("tuple", results)))
    return linker.routine(scenario, scenario.span, (), lambda _: body, pure=False)


def _routine(
    linker: Linker,
    procedure: sym.Procedure,
    purpose: Hashable,
    build: Callable[[Builder], ir.Block],
    *,
    pure: bool,
    params: tuple[ir.Var, ...] | None = None,
    is_helper: bool = False,
    counted: bool = False,
) -> Routine:
    def inside(w: Builder) -> ir.Block:
        w.procedure = procedure
        w.in_play |= counted
        return build(w)

    params = tuple(param.var for param in procedure.params) if params is None else params
    key = procedure, purpose
    counter = None if is_helper else key
    return linker.routine((*key, counted), procedure.span, params, inside, pure=pure, counter=counter)


def _call_of(procedure: sym.Procedure) -> ir.Expr:
    arguments = ir.Op("tuple", tuple(param.var for param in procedure.params))
    return ir.op("tuple", ir.Const(procedure.qualified), arguments)


def _asking(
    linker: Linker, procedure: sym.Procedure, purpose: str, refused: ir.Expr | None, allowed: ir.Expr
) -> Routine:
    def build(w: Builder) -> ir.Block:
        w.refuse = lambda span, reason: ir.Return(span, refused or reason)
        return *procedure.running_order.head, ir.Return(procedure.span, allowed)

    return _routine(linker, procedure, purpose, build, pure=True)


def can(linker: Linker, procedure: sym.Procedure) -> Routine:
    return _asking(linker, procedure, "can", ir.FALSE, ir.TRUE)


def refusal(linker: Linker, procedure: sym.Procedure) -> Routine:
    return _asking(linker, procedure, "refusal", None, ir.NO_VALUE)


def value_of(linker: Linker, action: sym.Procedure, site: sym.Site) -> Routine:
    body = *action.running_order.up_to(site), ir.Return(site.span, site.var)
    return _routine(linker, action, site, lambda _: body, pure=True)


def preferences(w: Builder, action: sym.Procedure) -> list[sym.Hook]:
    outer, w.procedure = w.procedure, action
    found = firing.on_whole(w, "prefer")
    w.procedure = outer
    return found


def score(linker: Linker, action: sym.Procedure) -> Routine:
    """How much the tactics in play want one use of an action."""

    def build(w: Builder) -> ir.Block:
        span, total, wishes = action.span, ir.Var("score", FRACTION), firing.on_whole(w, "prefer")
        scoring = *action.running_order.opening, *add_preferences(w, wishes, total)
        if all(hook.role for hook in wishes):
            scoring = (ir.If(span, tags.is_carried(w, *(hook.owner for hook in wishes)), scoring),)
        return ir.Assign(span, total, ir.ZERO), *scoring, ir.Return(span, total)

    return _routine(linker, action, "score", build, pure=True)


def add_preferences(w: Builder, wishes: list[sym.Hook], total: ir.Var) -> ir.Block:
    lines: list[ir.Statement] = []
    for hook in wishes:
        adding = ir.Assign(hook.span, total, ir.op("add_score", total, hook.value))
        lines += firing.whenever(w, hook, forms.fired(hook.point), adding)
    return tuple(lines)


def run(linker: Linker, procedure: sym.Procedure, counted: bool = False) -> Routine:
    """`counted` asks for a function's routine for play."""
    if procedure.sort == "action":
        linker.learn("actions done", procedure)
    is_function = procedure.sort == "function"
    build = _function if is_function else _procedure
    return _routine(
        linker, procedure, "run", lambda w: build(w, procedure), pure=is_function, counted=counted
    )


def _function(w: Builder, function: sym.Procedure) -> ir.Block:
    site = function.whole
    modifiers = hooks.modify(w, site)
    if not modifiers:
        return function.body
    plain = _routine(
        w.linker, function, "plain", lambda _: function.body, pure=True, is_helper=True, counted=w.in_play
    )
    answer = forms.call(plain, tuple(param.var for param in function.params), function.result)
    return ir.Assign(function.span, site.var, answer), *modifiers, ir.Return(function.span, site.var)


def _procedure(w: Builder, procedure: sym.Procedure) -> ir.Block:
    span, order = procedure.span, procedure.running_order
    carried = _seen_by_cleanup(w, procedure) if order.cleanup else ()

    def refuse(span: Span, reason: ir.Expr) -> ir.Statement:
        message = ir.op("refused", w.linker.program.name_field.column, _call_of(procedure), reason)
        return ir.Fail(span, "refused", message, f"To ask first, write `if can {procedure.name}(...)`.")

    def tidying(w: Builder) -> ir.Block:
        steps = (_cleanup(w.linker, procedure, step, carried) for step in order.cleanup)
        return tuple(ir.Do(span, forms.call(step, carried)) for step in steps)

    def ending(answer: ir.Expr) -> ir.Block:
        if len(cleanup := tidying(w)) > 1:  # Every `cancel` has a copy of these lines.
            steps = _routine(
                w.linker, procedure, carried, tidying, pure=False, params=carried, is_helper=True
            )
            cleanup = (ir.Do(span, forms.call(steps, carried)),)
        return *cleanup, *giving.end_action(w), *giving.expire(w, "after", procedure), ir.Return(span, answer)

    w.refuse, w.cancel = refuse, lambda: ending(procedure.if_cancelled or ir.NO_VALUE)
    answer, last = ir.Var("answer", procedure.result), procedure.answer or ir.NO_VALUE
    clearing: ir.Block = ()
    answering: ir.Block = (ir.Assign(span, answer, last),)
    body = order.body
    if procedure.first_return:
        returns = Returns(span, body, last)
        clearing = returns.clearing(answer, {param.var for param in procedure.params})
        body, answering = returns.body, returns.answering(answer)
    return (
        *clearing,
        *order.head,
        *giving.start_action(w),
        *giving.expire(w, "before", procedure),
        *body,
        *order.closing,
        *answering,
        *ending(ir.NO_VALUE if procedure.result == NOTHING else answer),
    )


def _seen_by_cleanup(w: Builder, procedure: sym.Procedure) -> tuple[ir.Var, ...]:
    head = procedure.running_order.head
    return (
        *(param.var for param in procedure.params),
        *(line.site.var for line in head if isinstance(line, ir.SetValue) and line.site.sort == "value"),
        *(line.var for line in head if isinstance(line, ir.Assign)),
        *(firing.ignoring(w, hook) for hook in firing.on_whole(w, "ignores")),
    )


def _cleanup(
    linker: Linker, procedure: sym.Procedure, step: ir.Statement, carried: tuple[ir.Var, ...]
) -> Routine:
    def build(w: Builder) -> ir.Block:
        if carried != _seen_by_cleanup(w, procedure):
            return ()  # The caller has since been linked again, and calls another.
        w.cancel = lambda: (*giving.end_action(w), ir.Return(step.span, ir.NO_VALUE))
        return *giving.start_action(w), step, *w.cancel()

    return _routine(
        linker, procedure, (step.span, carried), build, pure=False, params=carried, is_helper=True
    )
