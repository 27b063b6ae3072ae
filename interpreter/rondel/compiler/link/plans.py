"""Actions held as values: menus of them, and doing or asking about one later."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rondel.compiler.ir import Routine
from rondel.compiler.link import forms, procedures, things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE
from rondel.model.types import FLAG, UNKNOWN, Type, list_of

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

_ACTIONS_IN_A_PART, _MOST_PARTS = 4, 8


class Sieve(NamedTuple):
    """Which plans of a menu are wanted. The others are still tried, for their faults."""

    reading: tuple[ir.Expr, ...] = ()
    """The family and site of a yes/no value, which must be `answer`."""
    answer: bool = True
    needs_a_tactic: bool = False


def sifted(options: ir.Expr, needs_a_tactic: bool) -> ir.Expr:
    """A menu that leaves out, action by action, what a choice would only throw away.

    It is sound for a choice that nobody overrules, and `needs_a_tactic` where a score of 0 is never picked.
    Of two faults in one menu, it may meet the later first.
    """
    menu, sieve = options, Sieve(needs_a_tactic=needs_a_tactic)
    if isinstance(options, ir.Each) and options.result is options.var and options.order is None:
        test, answer = options.where, True
        if isinstance(test, ir.Op) and test.name == "not":
            test, answer = test.args[0], False
        if isinstance(test, ir.Op) and test.name == "plan_value" and test.args[0] is options.var:
            menu, sieve = options.source, Sieve(test.args[1:], answer, needs_a_tactic)
    if isinstance(menu, ir.Op) and menu.name == "menu":
        return menu._replace(args=(*menu.args, ir.Const(sieve)))
    return options


def expression(w: Builder, value: ir.Op) -> ir.Expr:
    linker = w.linker
    match value:
        case ir.Op("do" | "can" | "refusal" as verb, (plan,), type_):
            routine_for = {"do": procedures.run, "can": procedures.can, "refusal": procedures.refusal}[verb]
            if written := _written_out(plan):
                return forms.call(routine_for(linker, written[0]), written[1], type_)
            return _dispatch(
                w, verb, plan, type_, lambda w, action: routine_for(w.linker, action), verb != "do"
            )
        case ir.Op("plan", (ir.Const(action), *arguments), type_):
            linker.learn("actions planned", action)
            return ir.op("tuple", ir.Const(action.qualified), ir.op("tuple", *arguments), type=type_)
        case ir.Op("is_plan", (plan, ir.Const(action))):
            names = frozenset(each.qualified for each in (action, *action.members))
            return ir.op("plan_among", plan, ir.Const(names), type=FLAG)
        case ir.Op("plan_value", (plan, ir.Const(family), ir.Const(site)), type_):
            if written := _written_out(plan):
                linker.learn("actions planned", written[0])
                return forms.call(procedures.value_of(linker, written[0], site), written[1], type_)

            def reader(w: Builder, action: sym.Procedure) -> Routine | None:
                return procedures.value_of(w.linker, action, site) if action.family is family else None

            return _dispatch(w, site, plan, type_, reader, pure=True)
        case ir.Op("menu", (actor, ir.Const(actions))):
            return expression(w, value._replace(args=(*value.args, ir.Const(Sieve()))))
        case ir.Op("menu", (actor, ir.Const(actions), ir.Const(sieve)), type_):
            who = ir.Var("who", actor.type)
            menu = linker.routine(
                ("menu", actions, sieve),
                w.span,
                (who,),
                lambda w: _menu(w, who, actions, sieve),
                pure=True,
                counter=actions,
            )
            return forms.call(menu, (actor,), type_)
    raise AssertionError(value)


def _written_out(plan: ir.Expr) -> tuple[sym.Procedure, tuple[ir.Expr, ...]] | None:
    """The action and arguments of a plan that is made on the spot, and so needs no dispatch."""
    if isinstance(plan, ir.Op) and plan.name == "plan" and isinstance(plan.args[0], ir.Const):
        return plan.args[0].value, plan.args[1:]
    return None


def score(w: Builder, plan: ir.Expr) -> ir.Expr:
    def scorer(w: Builder, action: sym.Procedure) -> Routine | None:
        return procedures.score(w.linker, action) if procedures.preferences(w, action) else None

    return _dispatch(w, "score", plan, UNKNOWN, scorer, pure=True)


def _dispatch(
    w: Builder,
    purpose: Hashable,
    plan: ir.Expr,
    result: Type,
    routine_for: Callable[[Builder, sym.Procedure], Routine | None],
    pure: bool,
) -> ir.Expr:
    """Call the routine that belongs to the plan's action. An action without one gives 0."""
    held, name = ir.Var("plan", UNKNOWN), ir.Var("name", UNKNOWN)
    symbol = plan.type.symbol
    family = getattr(symbol, "family", None) or symbol

    def build(w: Builder) -> ir.Block:
        lines: list[ir.Statement] = [ir.Assign(NOWHERE, name, ir.item(held, 0))]
        for action in w.linker.known("actions planned"):
            if family in (None, action, action.family) and (routine := routine_for(w, action)):
                arguments = tuple(ir.item(ir.item(held, 1), at) for at in range(len(action.params)))
                calling = ir.Return(NOWHERE, forms.call(routine, arguments, result))
                lines.append(ir.If(NOWHERE, ir.op("==", name, ir.Const(action.qualified)), (calling,)))
        return *lines, ir.Return(NOWHERE, ir.ZERO)

    return forms.call(
        w.linker.routine(("dispatch", purpose, family), NOWHERE, (held,), build, pure=pure), (plan,), result
    )


def _menu(w: Builder, who: ir.Var, actions: tuple[sym.Procedure, ...], sieve: Sieve) -> ir.Block:
    """It comes in parts, so that one which changes often does not keep the others from being remembered."""
    size = max(_ACTIONS_IN_A_PART, len(actions) // _MOST_PARTS + 1)
    found: ir.Expr = ir.EMPTY
    for part in (actions[at : at + size] for at in range(0, len(actions), size)):
        build = partial(_part_of_menu, who, part, sieve)
        plans = forms.call(w.linker.routine((who, part), w.span, (who,), build, pure=True), (who,))
        found = plans if found is ir.EMPTY else ir.op("followed_by", found, plans)
    return (ir.Return(w.span, found),)


def _part_of_menu(who: ir.Var, actions: tuple[sym.Procedure, ...], sieve: Sieve, w: Builder) -> ir.Block:
    found = ir.Var("menu", UNKNOWN)
    lines: list[ir.Statement] = [ir.Assign(w.span, found, ir.EMPTY)]
    for action in actions:
        span, variables = action.span, [param.var for param in action.params]
        plan = ir.op("plan", ir.Const(action), *variables)
        w.linker.learn("actions planned", action)
        is_idle = sieve.needs_a_tactic and not procedures.preferences(w, action)
        listing: ir.Block = () if is_idle else (forms.append(span, found, plan),)
        if sieve.reading:
            is_so = ir.op("plan_value", plan, *sieve.reading, type=FLAG)
            listing = (ir.If(span, is_so if sieve.answer else ir.op("not", is_so), listing),)
        inner: ir.Statement = ir.If(span, ir.op("can", plan), listing)
        for param in reversed(action.menu_params):
            user = variables[variables.index(param.var) - 1]
            inner = ir.For(span, param.var, _options(w, param, user), (inner,))
        lines += ir.Assign(span, variables[0], who), inner
    return *lines, ir.Return(w.span, found)


def _options(w: Builder, param: sym.Param, user: ir.Var) -> ir.Expr:
    """The values that a menu offers for one parameter."""
    wanted = param.var.type.present
    if param.options is not None:
        return ir.op("distinct", param.options, type=param.options.type)
    if param.default is not None:
        return ir.op("tuple", param.default)
    if param.used:
        item = ir.Var("item", wanted)
        carried = things.carriers(w, user, user.type.kind, wanted.kind)
        options: ir.Expr = ir.Each(item, carried, things.is_a(item, wanted.kind), item, None, list_of(wanted))
    elif wanted.form == "thing":
        options = ir.op("every", ir.Const(wanted.kind))
    else:
        options = ir.Const((False, True) if wanted == FLAG else tuple(range(len(wanted.enum.members))))
    return ir.op("followed_by", ir.Const((None,)), options) if param.var.type.form == "optional" else options
