"""Where a field is only ever used on known things, gives each thing's entry a variable of its own.

Play then needs no lookups for it, and exact odds can drop one thing's field while keeping another's. It is
sound because a column is split only if every mention of it reads or sets one entry by a constant key.
"""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

from rondel.compiler import ir


class Cell(NamedTuple):
    column: ir.Var
    key: Any


def _cell(part: object) -> Cell | None:
    """The entry that a read or a store is about, if it is always the same one. An absent entry is ()."""
    match part:
        case ir.Op("field", (ir.Var() as column, ir.Const(key))) | ir.Store(_, column, ir.Const(key)):
            return Cell(column, key)
        case ir.Op("get", (ir.Var() as column, ir.Const(key), ir.Const(()))) if isinstance(key, int):
            return Cell(column, key)
    return None


def split_columns(entry: ir.Routine) -> dict[ir.Var, Cell]:
    """Rewrites a routine and all that it calls. Gives the new variables."""
    parts = list(ir.walk_with_calls(entry.body))
    others = Counter(part for part in parts if type(part) is ir.Var and part.reach == "column")
    cells = [cell for part in parts if type(part) in (ir.Op, ir.Store) and (cell := _cell(part))]
    others.subtract(cell.column for cell in cells)
    variables = {
        cell: ir.Var(cell.column.name, cell.column.type, "shared")
        for cell in cells
        if not others[cell.column]
    }

    def rewritten(node: Any) -> Any:
        if type(node) is tuple:
            return tuple([rewritten(part) for part in node])
        if type(node) not in ir.NODES:
            return node
        if type(node) in (ir.Op, ir.Store) and (cell := _cell(node)) and (var := variables.get(cell)):
            return (
                ir.Assign(node.span, var, rewritten(node.value or ir.EMPTY))
                if isinstance(node, ir.Store)
                else var
            )
        return type(node)(*map(rewritten, node))

    for routine in dict.fromkeys([entry, *filter(None, map(ir.callee_of, parts))]):
        routine.body = rewritten(routine.body) if variables else routine.body
    return {var: cell for cell, var in variables.items()}
