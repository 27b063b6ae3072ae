"""Calls of functions, procedures and actions; plans, which are calls not yet made; and menus of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from rondel.base.diagnostics import Fault
from rondel.engine import giving, rules, things
from rondel.engine.statements import Cancelled, Refusal
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, NOTHING, PLAN
from rondel.runtime import operations

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter

Use = Callable[["Interpreter", sym.Procedure], "Code"]
"""Builds one way to use a procedure, as code for a frame that holds its arguments."""

_MOST_ANSWERS = 100_000


def _routine(run: Interpreter, procedure: sym.Procedure, purpose: Hashable, use: Use) -> Code:
    return run.routine((procedure, purpose), procedure.span, lambda: use(run, procedure))


def _called(
    run: Interpreter, callee: sym.Procedure, args: Sequence[ir.Expr], purpose: Hashable, use: Use
) -> Code:
    passed = [(param.var, run.expression(arg)) for param, arg in zip(callee.params, args, strict=True)]
    routine, is_function = _routine(run, callee, purpose, use), callee.sort == "function"

    def calling(f: Frame) -> Any:
        inner = {}
        for var, value in passed:
            inner[var] = value(f)
        return routine(inner)[0] if is_function else routine(inner)

    return calling


def call(run: Interpreter, callee: sym.Procedure, args: Sequence[ir.Expr]) -> Code:
    return _called(run, callee, args, "do", _function if callee.sort == "function" else _doing)


def on_plans(run: Interpreter, purpose: Hashable, use: Use) -> Callable[[Any], Any]:
    """Use whichever action a plan holds."""

    @cache
    def prepared(name: str) -> tuple[Code, list[ir.Var]]:
        action = run.program.declared[name]
        assert isinstance(action, sym.Procedure)
        return _routine(run, action, purpose, use), [param.var for param in action.params]

    def using(plan: Any) -> Any:
        routine, params = prepared(plan[0])
        run.meter.left -= 0.5
        return routine(dict(zip(params, plan[1], strict=False)))

    return using


def expression(run: Interpreter, op: ir.Op) -> Code:
    def on_plan(purpose: Hashable, use: Use) -> Code:
        match op.args[0]:
            case ir.Op("plan", (ir.Const(callee), *args)):
                return _called(run, callee, args, purpose, use)
        using, plan_of = on_plans(run, purpose, use), run.expression(op.args[0])
        return lambda f: using(plan_of(f))

    match op:
        case ir.Op("plan", (ir.Const(action), *args), of):
            return run.expression(ir.op("tuple", ir.Const(action.qualified), ir.op("tuple", *args), type=of))
        case ir.Op("do"):
            return on_plan("do", _doing)
        case ir.Op("can"):
            refusal = on_plan("can", _asking)
            return lambda f: refusal(f) is None
        case ir.Op("refusal"):
            return on_plan("refusal", _explaining)
        case ir.Op("plan_value", (_, _, ir.Const(site))):
            return on_plan(site, lambda run, action: _reading(run, action, site))
        case ir.Op("is_plan", (plan, ir.Const(action))):
            plan_of, names = run.expression(plan), {each.qualified for each in (action, *action.members)}
            return lambda f: (found := plan_of(f)) is not None and found[0] in names
        case ir.Op("menu", (actor, ir.Const(actions))):
            who, menu = run.expression(actor), run.routine(actions, run.line, lambda: _menu(run, actions))
            return lambda f: menu({None: who(f)})
    raise AssertionError(op)


def plan_in(procedure: sym.Procedure, f: Frame) -> tuple[str, tuple[Any, ...]]:
    return procedure.qualified, tuple([f[param.var] for param in procedure.params])


def _function(run: Interpreter, function: sym.Procedure) -> Code:
    body, var = run.block(function.body, function), function.whole.var
    modify = rules.modifiers(run, function, function.whole)
    searches = any(isinstance(line, ir.Loop) and not line.counted for line in ir.walk(function.body))
    if searches or function.is_forecast:
        body = quietly(run, body)  # What it tries does not happen, and would swamp the trace.

    def modified(f: Frame) -> Any:
        (f[var],) = body(f)
        assert modify
        modify(f)
        return (f[var],)

    code = modified if modify else body
    if any(operations.preparation("==", param.var.type) for param in function.params):
        return code  # Its arguments could take longer to look up than it takes to answer.

    def remembering(f: Frame) -> Any:
        """Nothing changes while options are weighed, and a menu asks the same things many times."""
        if (answers := run.answers) is None:
            run.meter.left -= 0.5
            return code(f)
        if (key := (function, *f.values())) in answers:
            return answers[key]
        before, answer = run.unrepeatable, code(f)
        if run.unrepeatable == before and len(answers) < _MOST_ANSWERS:
            answers[key] = answer
        return answer

    return remembering


def _doing(run: Interpreter, procedure: sym.Procedure) -> Code:
    span, name, gives, order = procedure.span, procedure.name, procedure.result, procedure.running_order
    head, body, closing = (run.block(part, procedure) for part in (order.head, order.body, order.closing))
    cleanup = [run.block((step,), procedure) for step in order.cleanup]
    answer = run.located(span, procedure.answer or ir.NO_VALUE)
    if_cancelled = run.expression(procedure.if_cancelled or ir.NO_VALUE)
    actor = next((param.var for param in procedure.params if param.var.type.present.form == "thing"), None)

    def do(f: Frame) -> Any:
        tracer, plan = run.tracer, plan_in(procedure, f)
        outer = tracer.enter(f[actor] if actor else None, name, deeper=0)
        tracer.tell(span, "do", tracer.show(plan, PLAN), {"call": (plan, PLAN)})
        tracer.enter()
        inside, f[giving.GIVEN] = tracer.context, []
        if refusal := head(f):
            message = f"{tracer.show(plan_in(procedure, f), PLAN)} is refused: {refusal.reason(f)}"
            run.failed_at(refusal.span)
            raise Fault("refused", message, f"To ask first, write `if can {name}(...)`.")
        giving.expire(run, "before", procedure, f)
        try:
            returned = body(f)
            tracer.context = inside
            closing(f)
            result = (returned or answer)(f)
            if gives != NOTHING:
                tracer.tell(span, "answer", tracer.show(result, gives), {"answer": (result, gives)})
        except Cancelled:
            tracer.context, result = inside, if_cancelled(f)
        for step in cleanup:
            # Each sees the head as the body left it, and may be cancelled alone.
            own: Frame = f | {giving.GIVEN: []}
            try:
                step(own)
            except Cancelled:
                tracer.context = inside
            giving.end_action(run, span, own)
        giving.end_action(run, span, f)
        giving.expire(run, "after", procedure, f)
        tracer.context = outer
        return result

    return run.around(procedure, do) if run.around else do


def quietly(run: Interpreter, code: Code) -> Code:
    """What only weighs up what might happen is left out of the trace."""

    def quiet(f: Frame) -> Any:
        outer, run.tracer.muted = run.answers, run.tracer.muted + 1
        run.answers = {} if outer is None else outer
        found = code(f)
        run.answers, run.tracer.muted = outer, run.tracer.muted - 1
        return found

    return quiet


def _asking(run: Interpreter, procedure: sym.Procedure) -> Code:
    """Gives a Refusal, or None."""
    return quietly(run, run.block(procedure.running_order.head, procedure))


def _explaining(run: Interpreter, procedure: sym.Procedure) -> Code:
    ask = _asking(run, procedure)
    return quietly(run, lambda f: refusal.reason(f) if isinstance(refusal := ask(f), Refusal) else None)


def _reading(run: Interpreter, action: sym.Procedure, site: sym.Site) -> Code:
    """One of the values of an action's kind. Nothing after it is worked out."""
    opening = run.block(action.running_order.up_to(site), action)
    return quietly(run, lambda f: opening(f) or f[site.var])


def _menu(run: Interpreter, actions: Sequence[sym.Procedure]) -> Code:
    """Each way to fill each action's parameters after the first, unless it would be refused."""
    ways = [
        (
            each,
            _routine(run, each, "can", _asking),
            [(p.var, options_for(run, each, p)) for p in each.menu_params],
        )
        for each in actions
    ]

    def fill(action: sym.Procedure, ask: Code, left: list[Any], f: Frame, found: list[Any]) -> None:
        (var, options), *later = left or [(None, lambda f: (None,))]
        for option in options(f):
            f[var] = option
            run.meter.pay(1.5)
            if later:
                fill(action, ask, later, f, found)
            elif ask(f.copy()) is None:
                found.append(plan_in(action, f))

    def menu(f: Frame) -> Any:
        found: list[Any] = []
        for action, ask, params in ways:
            fill(action, ask, params, {action.params[0].var: f[None]}, found)
        return tuple(found)

    return quietly(run, menu)


def options_for(run: Interpreter, action: sym.Procedure, param: sym.Param) -> Code:
    wanted = param.var.type.present
    if param.options is not None:
        return run.located(action.span, ir.op("distinct", param.options))
    if param.default is not None:
        return run.located(action.span, ir.op("tuple", param.default))
    none = (None,) * (param.var.type.form == "optional")
    if param.used:
        user, carriers = action.params[action.params.index(param) - 1].var, things.carriers(run, wanted.kind)
        is_wanted = things.is_a(wanted.kind)
        return lambda f: (*none, *filter(is_wanted, carriers(f[user])))
    if wanted.form == "thing":
        return lambda f: (*none, *run.things[wanted.kind])
    return lambda f: (*none, *((False, True) if wanted == FLAG else range(len(wanted.enum.members))))
