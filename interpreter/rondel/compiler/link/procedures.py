"""The routines for a procedure: doing it, asking whether it would be refused, and reading its values."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.link import firing, hooks, tags
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import NUMBER

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder
    from rondel.compiler.link.linker import Linker


def entry(linker: Linker, scenario: sym.Scenario) -> ir.Routine:
    def shown(var: ir.Var) -> ir.Expr:
        if var.type.present.form != "thing":
            return var
        return ir.op("if", ir.op("is_none", var), ir.NO_VALUE, ir.text_of((var,)))

    results = (*map(shown, scenario.reports.values()), *(measure.sample for measure in scenario.measures))
    body = (*scenario.body, ir.Return(scenario.span, ir.Op("tuple", results)))
    return linker.routine(scenario, scenario.span, (), lambda _: body, pure=False)


def claims(linker: Linker, test: sym.Scenario) -> ir.Routine:
    answers = tuple(measure.answer for measure in test.measures)
    return linker.routine(("claims", test), test.span, answers, lambda _: test.claims, pure=True)


def _routine(
    linker: Linker,
    procedure: sym.Procedure,
    purpose: Hashable,
    build: Callable[[Builder], ir.Block],
    *,
    pure: bool,
    params: tuple[ir.Var, ...] | None = None,
) -> ir.Routine:
    def inside(w: Builder) -> ir.Block:
        w.procedure = procedure
        return build(w)

    params = tuple(param.var for param in procedure.params) if params is None else params
    return linker.routine((procedure, purpose), procedure.span, params, inside, pure=pure)


def _call_of(procedure: sym.Procedure) -> ir.Expr:
    arguments = ir.Op("tuple", tuple(param.var for param in procedure.params))
    return ir.text_of((ir.op("tuple", ir.Const(procedure.qualified), arguments, type=procedure.plan_type),))


def _opening(w: Builder, procedure: sym.Procedure) -> ir.Block:
    """What is settled before anything else: what is ignored, the parameters, and the kind's values."""
    lines: list[ir.Statement] = []
    for hook in firing.on_whole(w, "ignores"):
        flag, span = firing.ignoring(w, hook), hook.span
        note = ir.Note(
            span, "fire", ir.Const(f"ignores {hook.ignored and hook.ignored.name}"), firing.label(hook)
        )
        lines.append(ir.Assign(span, flag, ir.FALSE))
        lines += firing.whenever(w, hook, firing.fired(hook), note, ir.Assign(span, flag, ir.TRUE))
    for site in procedure.sites.values():
        if site.sort == "parameter":
            lines += hooks.modify(w, site, ir.Const(site.name))
    return *lines, *(procedure.family.values if procedure.family else ())


def _head(w: Builder, procedure: sym.Procedure) -> ir.Block:
    lines = [*_opening(w, procedure), *procedure.head, *(procedure.family.head if procedure.family else ())]
    for hook in firing.on_whole(w, "requires"):
        refusing = firing.fired(hook), refuse(w, hook.span, hook.message)
        lines += firing.whenever(
            w, hook, ir.If(hook.span, hook.value, (firing.skipped(hook, "its requirement is met"),), refusing)
        )
    return tuple(lines)


def refuse(w: Builder, span: Span, reason: ir.Expr) -> ir.Statement:
    if w.only_asking:
        return ir.Return(span, reason)
    assert w.procedure
    message = ir.text_of((_call_of(w.procedure), " is refused: ", reason))
    return ir.Fail(span, "refused", message, f"To ask first, write `if can {w.procedure.name}(...)`.")


def refusal(linker: Linker, procedure: sym.Procedure) -> ir.Routine:
    def build(w: Builder) -> ir.Block:
        w.only_asking = True
        return *_head(w, procedure), ir.Return(procedure.span, ir.NO_VALUE)

    routine = _routine(linker, procedure, "refusal", build, pure=True)
    routine.quiet = True
    return routine


def value_of(linker: Linker, action: sym.Procedure, site: sym.Site) -> ir.Routine:
    def build(w: Builder) -> ir.Block:
        opening = _opening(w, action)
        end = next(
            at for at, line in enumerate(opening) if isinstance(line, ir.SetValue) and line.site is site
        )
        return *opening[: end + 1], ir.Return(site.span, site.var)

    routine = _routine(linker, action, site, build, pure=True)
    routine.quiet = True
    return routine


def preferences(w: Builder, action: sym.Procedure) -> list[sym.Hook]:
    outer, w.procedure = w.procedure, action
    found = firing.on_whole(w, "prefer")
    w.procedure = outer
    return found


def score(linker: Linker, action: sym.Procedure) -> ir.Routine:
    """How much the tactics in play want one use of an action."""

    def build(w: Builder) -> ir.Block:
        total = ir.Var("score", NUMBER)
        scoring = add_preferences(w, firing.on_whole(w, "prefer"), total)
        start = ir.Assign(action.span, total, ir.ZERO)
        return *_opening(w, action), start, *scoring, ir.Return(action.span, total)

    return _routine(linker, action, "score", build, pure=True)


def add_preferences(w: Builder, wishes: list[sym.Hook], total: ir.Var) -> ir.Block:
    lines: list[ir.Statement] = []
    for hook in wishes:
        adding = ir.Assign(hook.span, total, ir.op("add_score", total, hook.value))
        lines += firing.whenever(w, hook, firing.fired(hook), adding)
    return tuple(lines)


def run(linker: Linker, procedure: sym.Procedure) -> ir.Routine:
    is_function = procedure.sort == "function"
    build = _function if is_function else _procedure
    return _routine(linker, procedure, "run", lambda w: build(w, procedure), pure=is_function)


def _function(w: Builder, function: sym.Procedure) -> ir.Block:
    site = function.whole
    modifiers = hooks.modify(w, site, _call_of(function))
    if not modifiers:
        return function.body
    plain = _routine(w.linker, function, "plain", lambda _: function.body, pure=True)
    answer = ir.Call(plain, tuple(param.var for param in function.params), function.result)
    return ir.Assign(function.span, site.var, answer), *modifiers, ir.Return(function.span, site.var)


def _procedure(w: Builder, procedure: sym.Procedure) -> ir.Block:
    span, family, name = procedure.span, procedure.family, procedure.name
    carried = _seen_by_cleanup(w, procedure)

    def ending(answer: ir.Expr) -> ir.Block:
        steps = (*procedure.cleanup, *(family.cleanup if family else ()))
        cleanup = (
            ir.Do(span, ir.Call(_cleanup(w.linker, procedure, step, carried), carried)) for step in steps
        )
        return *cleanup, *tags.end_grants(w), *tags.expire(w, "after", procedure), ir.Return(span, answer)

    w.leave = lambda: ending(procedure.if_cancelled or ir.NO_VALUE)
    answer = ir.Var("answer", procedure.result)
    giving = ir.Assign(span, answer, procedure.answer or ir.NO_VALUE)
    lines = (
        *_head(w, procedure),
        *tags.start_grants(w),
        *tags.expire(w, "before", procedure),
        *hooks.around(w, firing.on_whole(w, "before"), name),
        *(family.body if family else ()),
        *procedure.body,
        *hooks.around(w, firing.on_whole(w, "after"), name),
        *((giving, ir.Note(span, "answer", ir.text_of((answer,)))) if procedure.answer else ()),
        *ending(answer if procedure.answer else ir.NO_VALUE),
    )
    return ir.Note(span, "do", _call_of(procedure)), ir.Nested(span, lines)


def _seen_by_cleanup(w: Builder, procedure: sym.Procedure) -> tuple[ir.Var, ...]:
    head = (*(procedure.family.values if procedure.family else ()), *procedure.head)
    return (
        *(param.var for param in procedure.params),
        *(line.site.var for line in head if isinstance(line, ir.SetValue)),
        *(line.var for line in head if isinstance(line, ir.Assign)),
        *(firing.ignoring(w, hook) for hook in firing.on_whole(w, "ignores")),
    )


def _cleanup(
    linker: Linker, procedure: sym.Procedure, step: ir.Statement, carried: tuple[ir.Var, ...]
) -> ir.Routine:
    def build(w: Builder) -> ir.Block:
        if carried != _seen_by_cleanup(w, procedure):
            return ()  # The caller has since been linked again, and calls another.
        w.leave = lambda: (*tags.end_grants(w), ir.Return(step.span, ir.NO_VALUE))
        return *tags.start_grants(w), step, *w.leave()

    return _routine(linker, procedure, (step.span, carried), build, pure=False, params=carried)
