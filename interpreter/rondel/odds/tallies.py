"""Finds the numbers that a loop only adds to, so that a turn is worked out once whatever they stand at.

The turn is played with them at 0, and what it leaves in them is then added on. That is sound when the turn
mentions them nowhere else and cannot leave the loop, and they are too far from the limit on numbers to meet
it.
"""

from __future__ import annotations

from collections import Counter

from rondel.compiler import ir
from rondel.model.types import NUMBER
from rondel.odds.slicing import Live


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
