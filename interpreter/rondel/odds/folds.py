"""Finds how little of a roll or a draw the rules look at, so that the rest need not be enumerated.

A fold is a count, sum, highest and so on, whose answer for some entries follows from its answer for all but
one of them. If every use of a pool or hand is a fold, then those that agree on all the folds are one outcome.
The folds are worked out at the roll, which is sound when:

- all else that they read is a local variable that has its last value by then;
- one that fails there is only noted as failing, since a guard may keep play from ever reaching it.

Where the only folds of a hand are its count and its highest, or its lowest, that one card stands for the
hand.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

from rondel.compiler import ir
from rondel.odds.slicing import Live, Slice, Slicer

# Each of these can be worked out one entry at a time, from its own answer so far.
_FOLDS = frozenset({"count", "sum", "sum fractions", "any", "all", "max_of", "min_of"})
_FOLDS_WITH_NUMBER = frozenset(
    {"highest", "lowest", "keep_highest", "keep_lowest", "add_up_members", "add_up_records"}
)
_JOINS = frozenset({"concat", "join"})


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


def folds_of(
    giving: ir.Throw | ir.Draw | ir.Invoke, within: Slice, of_answer: Folds, known: Live, slicer: Slicer
) -> Folds:
    """`of_answer` holds the caller's uses of what the routine gives, and `known` what has a value by now."""
    assert giving.var
    body = within.routine.body
    names: list[ir.Var] = [giving.var]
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
    return (
        tuple(folds)
        if others <= known
        and others.isdisjoint(_changed_later(giving, body))
        and all(other.reach == "local" for other in others)
        else None
    )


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
            case ir.Op("faces" | "weighed"):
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


def _changed_later(statement: ir.Statement, body: ir.Block) -> set[ir.Var | None]:
    """The variables that may be set once a statement has run: further down, or in a loop around it."""
    parts = ir.walk(body)
    first = next(
        at
        for at, part in enumerate(parts)
        if part is statement
        or (isinstance(part, ir.For | ir.Loop) and any(p is statement for p in ir.walk(part)))
    )
    return {part.var if isinstance(part, ir.Each) else ir.target_of(part) for part in parts[first:]}
