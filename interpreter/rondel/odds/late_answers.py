"""Puts off rolling a call's answer until a line reads it, so that the lines between can merge states first.

Until then its variable holds the answer's odds. That is sound when the call changes nothing else, and the
lines between have no chance in them, cannot leave, and neither read nor set the variable.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import takewhile

from rondel.base.source import Span
from rondel.compiler import ir
from rondel.odds.context import Context
from rondel.odds.lots.code import can_leave, mentions
from rondel.odds.slicing import Piece, Pieces
from rondel.odds.states import State, States, certain

_SIMPLE = frozenset({"number", "flag", "enum", "record", "optional"})
"""Lists and pools have ways of their own to wait and to merge."""


@dataclass(eq=False)
class _Unrolled:
    odds: States


def unrolled(spread: Callable[[State], States], context: Context, span: Span) -> Callable[[State], States]:
    """Equal odds are one object, so that the states which hold them merge."""
    known: dict[Hashable, States] = {}

    def later(values: State) -> States:
        odds = spread(values)
        if len(odds.weights) < 2:
            return odds
        if (key := (frozenset(odds.weights.items()), odds.denominator)) not in known:
            known[key] = certain(_Unrolled(odds))
            context.remember(len(odds.weights), span, (), {})
        return known[key]

    return later


def rolled(answer: object) -> States:
    return answer.odds if isinstance(answer, _Unrolled) else certain(answer)


def with_late_answers(pieces: Pieces) -> Pieces:
    done = list(pieces)
    for at in reversed(range(len(pieces))):
        for var in _answers(pieces[at]):
            between = _lines_without(var, done[at + 1 :])
            # Nothing merges unless something is forgotten.
            if between and between[0].before - between[-1].after:
                span, live = done[at].statement.span, between[-1].after
                rolling = Piece(ir.Throw(span, var, ir.op("answer", var)), live, live, random=True)
                done[at] = _put_off(done[at], var)
                done.insert(at + 1 + len(between), rolling)
                break
    return tuple(done)


def _lines_without(var: ir.Var, pieces: list[Piece]) -> Pieces:
    def can_go_first(piece: Piece) -> bool:
        return not (piece.random or can_leave(piece.statement) or var in mentions(piece.statement))

    return tuple(takewhile(can_go_first, pieces))


def _answers(piece: Piece) -> list[ir.Var]:
    """The variables that a call may set as the last thing that this line does."""
    s, callee = piece.statement, piece.callee
    if isinstance(s, ir.If):
        return [var for arm in piece.arms if arm for var in _answers(arm[-1])]
    if not (isinstance(s, ir.Invoke) and s.var and callee and callee.random):
        return []
    is_simple = s.var.reach == "local" and all(part.form in _SIMPLE for part in s.var.type.all_parts())
    return [s.var] if is_simple and not callee.outputs and not callee.whole.recursive else []


def _put_off(piece: Piece, var: ir.Var) -> Piece:
    if var not in _answers(piece):
        return piece
    if isinstance(piece.statement, ir.Invoke):
        return piece._replace(is_late=True)
    return piece._replace(arms=tuple(arm and (*arm[:-1], _put_off(arm[-1], var)) for arm in piece.arms))
