"""Calls of functions and procedures, records, and actions held as plans."""

from __future__ import annotations

from typing import NamedTuple

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check import expressions
from rondel.check.checker import Mistake, an, fail, refuse
from rondel.check.declarations import granting
from rondel.check.expressions import builtins, dice, names, things
from rondel.check.scope import Scope
from rondel.check.typing import is_subtype, noun
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, TEXT, UNKNOWN, Type, list_of, optional
from rondel.syntax import ast

_PICKED = "`this` only says which copy of the tag is meant."


class _Slot(NamedTuple):
    symbol: sym.Symbol
    type: Type
    has_default: bool


def _callee(node: ast.Call, scope: Scope) -> sym.Symbol | None:
    """None for a built-in function, which any pack's own name hides."""
    checker, path = scope.checker, names.as_path(node.callee)
    if not path:
        if len(node.arguments) == 1 and not isinstance(node.arguments[0], ast.Init):
            dice.must_be_unspaced(node.callee, "", node.arguments[0])
        fail("wrong-sort", node.callee.span, f"`{node.callee.span.text}` cannot be called.")
    first, name = path.words[0].text, path.words[-1]
    if isinstance(node.callee, ast.Member) and first in scope.names:
        if name.text in builtins.FUNCTIONS or name.text in checker.names["calls"]:
            arguments = ", ".join(each.span.text for each in (node.callee.owner, *node.arguments))
            refuse("wrong-sort", node.span, "A call does not follow a dot.", f"{name.text}({arguments})")
        fail("wrong-sort", node.callee.span, "A call does not follow a dot.")
    if len(path.words) == 1 and not checker.lookup("calls", name.text, name.span, scope.pack):
        if name.text in builtins.FUNCTIONS:
            return None
        known = [*builtins.FUNCTIONS, *(symbol.name for symbol in checker.visible("calls", scope.pack))]
        hint = None
        if names.declared(name, sym.Table, scope):
            hint = f"A table is read with square brackets: `{name.text}[...]`."
        checker.missing("calls", "function or action called", name, known, hint)
    return checker.find("calls", sym.Symbol, "function or action", path, scope.pack)


def _sides(node: ast.Call, scope: Scope) -> ast.Expr | None:
    """`d(sides)` is a die, unless a pack has a function of that name."""
    if node.callee.span.text != "d" or scope.checker.lookup("calls", "d", node.callee.span, scope.pack):
        return None
    if len(node.arguments) != 1 or isinstance(node.arguments[0], ast.Init):
        written = [each.span.text for each in node.arguments]
        hint = f"For several, write `({written[0]})d({written[1]})`." if len(written) == 2 else None
        fail("bad-dice", node.span, "A die takes one number: its sides.", hint)
    return node.arguments[0]


def call(node: ast.Call, scope: Scope, wanted: Type | None) -> ir.Expr:
    if sides := _sides(node, scope):
        return dice.literal(ast.DiceLiteral(node.span, f"d{ast.hole(sides.span)}", holes=(sides,)), scope)
    callee = _callee(node, scope)
    if callee is None:
        return builtins.call(node, scope, wanted)
    if isinstance(callee, sym.Record):
        slots = [_Slot(f, f.type, f.node.default is not None) for f in callee.fields.values()]
        return ir.Op("tuple", _arguments(node, callee, slots, scope), callee.type)
    assert isinstance(callee, sym.Procedure)
    args = _procedure_arguments(node, callee, scope)
    if callee.sort == "action":
        return ir.op("plan", ir.Const(callee), *args, type=callee.plan_type)
    if callee.sort == "procedure":
        _runs(node, scope)
    elif callee.result == UNKNOWN:
        scope.checker.need(callee, node.span)
        if callee.result == UNKNOWN:
            scope.checker.unfinished(callee, node.span)
    return ir.Call(callee, args, callee.result)


def _runs(node: ast.Expr, scope: Scope) -> None:
    scope.effect(node.span, f"do `{node.span.text}`")
    if scope.in_query:
        fail("not-pure", node.span, "A list cannot be built by running a procedure.", "Use a `for` loop.")
    scope.forget(shared=True)


def _procedure_arguments(node: ast.Call, callee: sym.Procedure, scope: Scope) -> tuple[ir.Expr, ...]:
    if callee.sort == "action kind":
        fail(
            "wrong-sort",
            node.callee.span,
            f"`{callee.name}` is a kind of action.",
            "Name one of its actions.",
        )
    scope.checker.usage.callers.setdefault(callee, {})[scope.procedure] = None
    written = zip(callee.declared_params, callee.node.params, strict=True)
    slots = [_Slot(param.local, param.var.type, own.default is not None) for param, own in written]
    if not callee.granted_by:
        return _arguments(node, callee, slots, scope)
    named = [
        each for each in node.arguments if isinstance(each, ast.Init) and each.target.span.text == "this"
    ]
    others = tuple(each for each in node.arguments if each not in named[:1])
    args = _arguments(node._replace(arguments=others), callee, slots, scope)
    return *args, _granting_copy(callee, args, named[0].value if named else None, node.span, scope)


def _granting_copy(
    action: sym.Procedure, args: tuple[ir.Expr, ...], this: ast.Expr | None, span: Span, scope: Scope
) -> ir.Expr:
    """The first that could grant the call, or none. `this` picks it by its thing, or by its arguments."""
    tag, at = action.granted_by, granting.holder_of(action)
    if at is None or tag is None:
        raise Mistake
    if ir.is_chance(args[at]) or any(map(_does_something, ir.walk(args[at]))):
        fail(
            "not-pure",
            span,
            f"Whose {tag.name} this is has to be known already.",
            "Name them first, with `let`.",
        )
    grant = ir.Var("grant", action.params[-1].var.type)
    where = None
    if isinstance(this, ast.TagUse) and this.arguments and things.find_tag(this.name, scope) is tag:
        wanted = ir.Op("tuple", things.arguments(tag, this, scope.purely(_PICKED)))
        where = ir.op("==", ir.item(ir.item(grant, 1), 0), wanted, type=FLAG)
    elif this:
        where = ir.op("==", ir.item(grant, 0), expressions.thing(this, scope.purely(_PICKED)), type=FLAG)
    copies = granting.copies(tag, args[at])
    return ir.op("first", ir.Each(grant, copies, where, grant, None, copies.type), type=grant.type)


def _does_something(part: ir.Expr) -> bool:
    return isinstance(part, ir.New) or (isinstance(part, ir.Call) and part.callee.sort == "procedure")


def _arguments(node: ast.Call, callee: sym.Symbol, slots: list[_Slot], scope: Scope) -> tuple[ir.Expr, ...]:
    by_name = {slot.symbol.name: slot for slot in slots}
    declared = Label(callee.span, "declared here")
    usage = f"Write `{callee.name}({', '.join(by_name)})`."
    given: dict[str, ir.Expr] = {}
    named = False
    # With some left out, those that are written may stand in the wrong places, so that is told first.
    if not any(isinstance(argument, ast.Init) for argument in node.arguments):
        _must_have(slots[len(node.arguments) :], callee, node, usage)
    for position, argument in enumerate(node.arguments):
        if isinstance(argument, ast.Init):
            name, named = argument.target.span.text, True
            if name == "this" and name not in by_name and not getattr(callee, "granted_by", None):
                message = f"`this` picks the tag that grants an action, and none grants `{callee.name}`."
                fail("wrong-arguments", argument.span, message, usage, declared)
            if name not in by_name:
                scope.checker.unknown(
                    f"parameter of `{callee.name}` called", name, argument.target.span, by_name
                )
            scope.checker.refer(argument.target.span, by_name[name].symbol)
        elif named or position >= len(slots):
            problem = "needs a name, as the one before it has" if named else "is one too many"
            fail("wrong-arguments", argument.span, f"This argument {problem}.", usage, declared)
        else:
            name = slots[position].symbol.name
        if name in given:
            fail("wrong-arguments", argument.span, f"`{name}` is given twice.", usage, declared)
        if by_name[name].type == UNKNOWN:
            raise Mistake
        value = argument.value if isinstance(argument, ast.Init) else argument
        if isinstance(scope.owner, sym.Scenario) and by_name[name].type.innermost.form == "thing":
            value = things.as_new(value, scope)
        given[name] = expressions.typed(value, scope, by_name[name].type)
    _must_have([slot for name, slot in by_name.items() if name not in given], callee, node, usage)
    return tuple(
        given[name]
        if name in given
        else ir.op("default", ir.Const(callee), ir.Const(position), type=slot.type)
        for position, (name, slot) in enumerate(by_name.items())
    )


def _must_have(left_out: list[_Slot], callee: sym.Symbol, node: ast.Call, usage: str) -> None:
    if missing := [slot.symbol.name for slot in left_out if not slot.has_default]:
        message = f"`{callee.name}` also needs {listing(missing)}."
        fail("wrong-arguments", node.span, message, usage, Label(callee.span, "declared here"))


def plan(node: ast.Expr, scope: Scope) -> ir.Expr:
    """What `do` and `can` are given: a call of a procedure or action, or a plan made earlier."""
    if isinstance(node, ast.Call):
        callee = _callee(node, scope)
        if isinstance(callee, sym.Procedure) and callee.sort != "function":
            args = _procedure_arguments(node, callee, scope)
            return ir.op("plan", ir.Const(callee), *args, type=callee.plan_type)
    held = expressions.present(node, scope)
    if held.type.form != "plan":
        message = f"`{node.span.text}` is {noun(held.type)}, not an action or procedure."
        fail("wrong-type", node.span, message)
    return held


def do(node: ast.Expr, scope: Scope) -> ir.Expr:
    done = plan(node, scope)
    _runs(node, scope)
    return ir.op("do", done)


def can(node: ast.Expr, scope: Scope) -> ir.Expr:
    return ir.op("can", plan(node, scope), type=FLAG)


def refusal(node: ast.Expr, scope: Scope) -> ir.Expr:
    """The reason why a call would be refused, or none."""
    return ir.op("refusal", plan(node, scope), type=optional(TEXT))


def menu(node: ast.Every, family: sym.Procedure | None, scope: Scope) -> ir.Expr:
    """`every deed of hero`: each way in which the hero could do each action of that kind."""
    if not node.owner:
        fail("wrong-arguments", node.span, "Say whose actions.", f"Write `{node.span.text} of SOMEONE`.")
    checker = scope.checker
    checker.usage.has_menu = True
    actor = expressions.thing(node.owner, scope)
    if family and not (family.params and is_subtype(actor.type, family.params[0].var.type)):
        fail("wrong-type", node.owner.span, f"{an(actor.type).capitalize()} does not do {an(family.name)}.")
    everything = family.members if family else checker.program.every(sym.Procedure)
    actions = tuple(
        action
        for action in everything
        if action.sort == "action" and action.params and is_subtype(actor.type, action.params[0].var.type)
    )
    for action in actions:
        checker.usage.in_menu.add(action)
        with checker.attempt():
            _must_be_listable(action, node)
    return ir.op("menu", actor, ir.Const(actions), type=list_of(Type("plan", None, family)))


def _must_be_listable(action: sym.Procedure, menu: ast.Every) -> None:
    for param, written in list(zip(action.declared_params, action.node.params, strict=True))[1:]:
        listable = param.var.type.present.form in ("thing", "enum", "flag", "unknown")
        if not (listable or written.options or written.default):
            hint = "Add `from LIST` to offer several values, as in `from 1 to 3`, or `= VALUE` for one."
            message = f"The menu cannot tell which `{param.local.name}` to offer."
            fail("no-options", written.span, message, hint, Label(menu.span, "the action is listed here"))
