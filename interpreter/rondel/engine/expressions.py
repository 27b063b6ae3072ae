"""Expressions. Operands are worked out from left to right."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.base.source import Span
from rondel.dice.pools import OwnSides
from rondel.engine import procedures, statements, tags, things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE
from rondel.model.types import Type, list_of
from rondel.runtime import chance, operations
from rondel.runtime.lists import by_key
from rondel.runtime.meter import weighed

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter

_BLOCK, _LEAF, _QUICK, _OTHER, _FRACTION = 0.2, 0.03, 0.08, 0.3, 3.0
"""The steps that each part of an expression takes."""
_LOOKUPS = {"field", "item", "at", "same", "and", "or", "not", "if", "==", "!=", "<", "<=", ">", ">="}


def cost(nodes: Iterable[ir.Statement | ir.Expr | None]) -> float:
    """The steps that some lines or expressions take, the lines under them and their calls aside."""

    def steps(part: ir.Expr) -> float:
        if not isinstance(part, ir.Op):
            return _LEAF if isinstance(part, ir.Var | ir.Const) else _OTHER
        if any(each.type.form == "fraction" for each in (part, *part.args)):
            return _FRACTION
        return _QUICK if part.name in _LOOKUPS else _OTHER

    return _BLOCK + sum(_LEAF + sum(map(steps, ir.expressions_of(node))) for node in nodes if node)


def located(run: Interpreter, span: Span, value: ir.Expr) -> Code:
    """An expression that is on no statement's line, so it pays for itself and places its own faults."""
    run.line = span
    code, meter, steps = run.expression(value), run.meter, cost([value])

    def evaluate(f: Frame) -> Any:
        meter.left -= steps
        try:
            return code(f)
        except Fault:
            run.failed_at(span)
            raise

    return evaluate


def expression(run: Interpreter, value: ir.Expr) -> Code:
    match value:
        case ir.Const(constant):
            return lambda f: constant
        case ir.Var(reach="local"):
            return itemgetter(value)
        case ir.Var():
            shared = run.shared
            return lambda f: shared[value]
        case ir.Each():
            return _each(run, value)
        case ir.New():
            return things.new(run, value)
        case ir.Call(sym.Table() as table, (key,)):
            find, key_of = run.routine(table, table.span, lambda: _table(run, table)), run.expression(key)
            return lambda f: find({table: key_of(f)})
        case ir.Call(sym.Procedure() as callee, args):
            return procedures.call(run, callee, args)
    assert isinstance(value, ir.Op)
    return _lazy(run, value) or _of_play(run, value) or _operation(run, value)


def several(run: Interpreter, values: Iterable[ir.Expr]) -> Code:
    parts = [run.expression(value) for value in values]
    return lambda f: tuple([part(f) for part in parts])


def operation(run: Interpreter, name: str, operands: Sequence[Type], result: Type) -> Callable[..., Any]:
    """One of the runtime's operations, with what it has to pay for values of these types."""
    apply = run.operations[operations.variant(name, result)]
    paying = [(at, run.operations[how]) for at, how in operations.preparations(name, operands).items()]
    bounded = run.operations["bounded"] if operations.is_bounded(name, result) else None

    def guarded(*values: Any) -> Any:
        for at, pay in paying:
            pay(values[at])
        return bounded(apply(*values)) if bounded else apply(*values)

    return guarded if paying or bounded else apply


def _operation(run: Interpreter, op: ir.Op) -> Code:
    apply = run.operation(op.name, [arg.type for arg in op.args], op.type)
    match op.args, [run.expression(arg) for arg in op.args]:
        case _, [only]:
            return lambda f: apply(only(f))
        case (_, ir.Const(constant)), [left, _]:
            return lambda f: apply(left(f), constant)
        case _, [left, right]:
            return lambda f: apply(left(f), right(f))
        case _, parts:
            return lambda f: apply(*[part(f) for part in parts])
    raise AssertionError(op)


def _lazy(run: Interpreter, op: ir.Op) -> Code | None:
    """Operators that work out only the side that they need."""
    if op.name not in ("same", "and", "or", "if", "otherwise"):
        return None
    first, *others = [run.expression(arg) for arg in op.args]
    match op.name, others:
        case "and", [second]:
            return lambda f: first(f) and second(f)
        case "or", [second]:
            return lambda f: first(f) or second(f)
        case "if", [then, otherwise]:
            return lambda f: then(f) if first(f) else otherwise(f)
        case "otherwise", [stand_in]:
            return lambda f: stand_in(f) if (found := first(f)) is None else found
    return first


def _of_play(run: Interpreter, op: ir.Op) -> Code | None:
    """Operations that need more than their operands."""
    match op:
        case ir.Op("field", (ir.Var() as column, owner)):
            cells, owner_of = run.columns[column], run.expression(owner)
            return lambda f: cells[owner_of(f)]
        case ir.Op("default", (ir.Const(declared), ir.Const(at))):
            default = run.evaluator((declared, at), NOWHERE, sym.default_of(declared, at))
            return lambda f: default({})
        case ir.Op("text", parts):
            values, types = run.several(parts), [part.type for part in parts]
            return lambda f: run.printer.text(run.names, types, *values(f))
        case ir.Op("roll", (dice,), of):
            return _roll(run, run.expression(dice), of)
        case ir.Op("draw" | "pick"):
            return _draw(run, op)
        case ir.Op("times_fired", (ir.Const(owner),)):
            return lambda f: sum(n for point, n in run.tracer.fired.items() if point.owner is owner)
        case ir.Op("is_a" | "every"):
            return things.expression(run, op)
        case ir.Op("tag" | "has" | "copy_of" | "state" | "copies"):
            return tags.expression(run, op)
        case ir.Op("plan" | "do" | "can" | "refusal" | "is_plan" | "plan_value" | "menu"):
            return procedures.expression(run, op)
    return None


def _each(run: Interpreter, each: ir.Each) -> Code:
    var, meter, steps = each.var, run.meter, cost((each.where, each.order, each.result))
    steps += 0 if each.result is var else operations.steps_to_keep(each.result.type)
    source, result = run.expression(each.source), run.expression(each.result)
    where, order = (run.expression(part) if part else None for part in (each.where, each.order))
    finish = run.operation("each", (), each.type)
    is_weighed = each.order and operations.preparation("sorted", list_of(each.order.type))

    def build(f: Frame) -> Any:
        entries, found = source(f), []
        meter.pay(steps * len(entries))
        for f[var] in entries:
            if where is None or where(f):
                found.append(result(f) if order is None else (order(f), result(f)))
        if is_weighed:
            weighed(meter, tuple(found))
        return finish(found if order is None else by_key(found))

    return build


def _table(run: Interpreter, table: sym.Table) -> Code:
    rows = [(row, run.located(row.span, row.value)) for row in table.rows]

    def find(f: Frame) -> Any:
        for passed, (row, value) in enumerate(rows):
            if row.matches(f[table]):
                run.meter.left -= passed / 4
                return value(f)
        message = f"The table `{table.name}` has no row for {f[table]}."
        raise Fault("table-gap", message, "End it with a row such as `7 or more:`.")

    return find


def _roll(run: Interpreter, dice_of: Code, of: Type) -> Code:
    """`of` is a pool, or a number for its total alone."""
    span, unrolled, rolled, faces = run.line, of.unrolled, of.rolled, list_of(of.face)

    def roll(f: Frame) -> Any:
        dice, thrown, tracer = dice_of(f), list[Any](), run.tracer

        def die(sides: int) -> int:
            if isinstance(sides, OwnSides):
                sides.show = lambda face: tracer.show(face, of.on_a_die)
            side = run.chance.die(sides)
            if len(thrown) < limits.LIST:
                thrown.append(sides.term.shows[side - 1] if isinstance(sides, OwnSides) else side)
            return side

        tracer.before_chance(dice, of)
        pool = run.operations["throw"](dice, die)
        values = {"dice": (dice, unrolled), "value": (pool, rolled), "thrown": (thrown, faces)}
        tracer.tell(span, "roll", tracer.show(dice, unrolled), values)
        return pool if of.is_pool else pool[0]

    return roll


def _draw(run: Interpreter, op: ir.Op) -> Code:
    """A deck loses the cards drawn. It is found after their number, and a list before."""
    span, (source, number) = run.line, op.args
    remove = run.operation("remove", (source.type, op.type), source.type)

    def pick(cards: Any, number: int) -> Any:
        tracer = run.tracer
        tracer.before_chance(number, op.type.item)
        hand = chance.draw(run.meter, run.chance, cards, number, lambda card: tracer.show(card, op.type.item))
        tracer.tell(span, "draw", tracer.show(hand, op.type), {"cards": (hand, op.type)})
        return hand

    if op.name == "pick":
        operands = run.several(op.args)
        return lambda f: pick(*operands(f))
    number_of, find = run.expression(number), statements.place(run, source)

    def draw(f: Frame) -> Any:
        number, deck = number_of(f), find(f)
        hand = pick(deck.read(), number)
        deck.write(remove(deck.read(), hand))
        return hand

    return draw
