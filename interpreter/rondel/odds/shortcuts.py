"""Finds how little of a roll or a draw the rules look at, so that the rest need not be enumerated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import NUMBER, Type
from rondel.odds.slicing import Live, Slice, Slicer

# Each of these can be worked out one entry at a time, from its own answer so far.
_FOLDS = frozenset({"count", "sum", "any", "all", "max_of", "min_of"})
_FOLDS_WITH_NUMBER = frozenset({"highest", "lowest", "keep_highest", "keep_lowest"})
_JOINS = frozenset({"concat", "join"})

_COMPARING = frozenset(
    {"==", "!=", "<", "<=", ">", ">=", "in", "not in", "remove", "distinct", "position", "show", "settle"}
)
_SORTING = frozenset({"sorted", "merge", "max_of", "min_of", "highest", "lowest", "max", "min"})


def _children(node: Any) -> Iterator[Any]:
    for part in node:
        if type(part) is tuple:
            yield from part
        elif isinstance(part, ir.Var | ir.Op | ir.Each | ir.Call):
            yield part


def _paths(node: Any, wanted: ir.Var, above: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    """For each place where a variable is read, the nodes around it from the inside out."""
    if node is wanted:
        yield above
    elif not isinstance(node, ir.Var | ir.Const):
        children = list(_children(node))
        if ir.target_of(node) is wanted:
            children.remove(wanted)
        for child in children:
            yield from _paths(child, wanted, (node, *above))


Folds: TypeAlias = tuple[tuple[ir.Var, ir.Op], ...] | None
"""Every use of a pool or hand, each with the name it goes by there; None unless all are folds."""


def folds_of(var: ir.Var, within: Slice, of_answer: Folds, known: Live, slicer: Slicer) -> Folds:
    """`of_answer` holds the caller's uses of what the routine gives.

    A fold may also read what is `known` at the roll and cannot change afterwards.
    """
    body = within.routine.body
    names: list[ir.Var] = [var]
    folds: list[tuple[ir.Var, ir.Op]] = []
    for name in names:
        for path in (path for statement in body for path in _paths(statement, name)):
            # A fold of two lots together follows from the folds of each.
            outer = next(node for node in path if not (isinstance(node, ir.Op) and node.name in _JOINS))
            if isinstance(outer, ir.Assign) and outer.var.reach == "local":
                names += [outer.var] * (outer.var not in names)
            elif isinstance(outer, ir.Return) and of_answer is not None:
                folds += of_answer
            elif fold := _fold(name, path):
                folds.append((name, fold))
            else:
                return None
    others = extra_reads(tuple(folds), slicer)
    return tuple(folds) if others <= known and all(_is_settled(other, body) for other in others) else None


def extra_reads(folds: Folds, slicer: Slicer) -> set[ir.Var]:
    return {other for name, fold in folds or () for other in slicer.uses(fold) - {name}}


def plainly(folds: Folds) -> set[str]:
    """The operations in some folds; "" for one that looks at more than the entries as they are ordered."""

    def operation(name: ir.Var, fold: ir.Op) -> str:
        match fold.args[0]:
            case ir.Each(var, source, None, ir.Op("item", (card, ir.Const(0)))) if (
                source is name and card is var
            ):
                return fold.name
        return fold.name if fold.args[0] is name else ""

    return {operation(*each) for each in folds or ()}


def _fold(name: ir.Var, path: tuple[Any, ...]) -> ir.Op | None:
    entries: ir.Expr = name
    for node in path:
        match node:
            case ir.Op("total"):
                return node
            case ir.Op("faces"):
                entries = node
            case ir.Each(_, source, _, _, None) if source is entries and _reads_once(node, name):
                entries = node
            case ir.Op(op) if op in _FOLDS:
                return node
            case ir.Op(op, (first, _)) if (
                op in _FOLDS_WITH_NUMBER and first is entries and _reads_once(node, name)
            ):
                return node
            case ir.Op("in" | "not in", (_, among)) if among is entries and _reads_once(node, name):
                return node
            case _:
                break
    return None


def _reads_once(node: ir.Expr, name: ir.Var) -> bool:
    return sum(part is name for part in ir.walk(node)) == 1


def _is_settled(var: ir.Var, body: ir.Block) -> bool:
    """Is it set at most once, and not in a loop?"""
    parts = list(ir.walk(body))
    looped = [inner for part in parts if isinstance(part, ir.For | ir.Loop) for inner in ir.walk(part)]
    setters = sum(ir.target_of(part) is var for part in parts)
    return var.reach == "local" and setters <= 1 and not any(ir.target_of(part) is var for part in looped)


def fields_seen(program: Program, entry: ir.Routine, record: sym.Record) -> int:
    """How many of a card's leading fields the rules can observe. Cards that agree on those are alike."""
    everything = len(record.fields)
    if any(_holds(of, record) for tag in program.every(sym.Tag) for _, of in tag.params):
        return everything
    seen = 0
    for part in ir.walk_with_calls(entry.body):
        compared: Iterable[Type] = ()
        match part:
            case ir.Op("item", (card, ir.Const(position))) if card.type.present == record.type:
                seen = max(seen, position + 1)
            case ir.Op(name, args) if name in _COMPARING:
                compared = (arg.type for arg in args)
            case ir.Op(name, args) if name in _SORTING:
                compared = (arg.type for arg in args if record.type not in (arg.type, arg.type.inner))
            case ir.Draw(_, hand) if hand.type.item != record.type:
                compared = (hand.type,)
            case ir.Each() if part.order is not None:
                compared = (part.order.type,)
        if any(_holds(of, record) for of in compared):
            return everything
    return seen


def _holds(of: Type, record: sym.Record) -> bool:
    if of.form == "record":
        return of.record is record or any(_holds(field.type, record) for field in of.record.fields.values())
    if of.form == "plan":
        action = of.symbol
        if not isinstance(action, sym.Procedure):
            return True
        params = [param.var.type for each in (action, *action.members) for param in each.params]
        return any(each.form == "plan" or _holds(each, record) for each in params)
    return bool(of.inner and _holds(of.inner, record))


def tallies(turn: ir.Block, among: Live) -> list[ir.Var]:
    """The numbers that one turn of a loop at most adds to, so that their values cannot affect it."""
    if _can_leave(turn, in_inner_loop=False):
        return []
    mentions: Counter[ir.Var] = Counter()
    for part in ir.walk_with_calls(turn):
        match part:
            case ir.Var():
                mentions[part] += 1
            case ir.Assign(_, var, ir.Op("add" | "subtract", (first, _))) if first is var:
                mentions[var] -= 2
    return [var for var in among if var.type == NUMBER and var.reach != "column" and not mentions[var]]


def _can_leave(block: ir.Block, in_inner_loop: bool) -> bool:
    return any(
        isinstance(s, ir.Return)
        or (isinstance(s, ir.Break) and not in_inner_loop)
        or (isinstance(s, ir.If) and _can_leave(s.then + s.otherwise, in_inner_loop))
        or (isinstance(s, ir.For | ir.Loop) and _can_leave(s.body, True))
        for s in block
    )
