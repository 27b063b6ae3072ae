"""Steps that turn each state into several: rolls, draws, and whatever holds one."""

from __future__ import annotations

from collections.abc import Callable
from math import lcm

from rondel.model import ir
from rondel.model.types import POOL
from rondel.odds import outcomes, shortcuts
from rondel.odds.context import ANSWER, Context, Leaving, Place, Step
from rondel.odds.slicing import Piece
from rondel.odds.states import Layout, State, States, picker


def branching_step(
    context: Context,
    piece: Piece,
    asked: tuple[ir.Expr, ...],
    written: Layout,
    spread: Callable[[State], States],
) -> Step:
    """A statement that turns the values of `asked` into weighted values of `written`."""
    span, before, after = piece.statement.span, context.layout(piece.before), context.layout(piece.after)
    key_of, build = context.values(span, before, *asked), picker(before + written, after)
    names = tuple(each if isinstance(each, ir.Var) else ANSWER for each in asked)
    by_nesting: dict[int, dict[State, States]] = {}

    def step(states: States, _: Leaving) -> States:
        known = by_nesting.setdefault(context.nesting if piece.callee else 0, {})
        merged: dict[State, int] = {}
        common, made = 1, 0
        for done, (state, weight) in enumerate(states.weights.items(), 1):
            key = key_of(state)
            if (odds := known.get(key)) is None:
                odds = known[key] = context.located(spread, key, span)
                context.remember(len(odds.weights), span, names, known)
            weights, denominator = odds
            if common % denominator:
                scale = lcm(common, denominator) // common
                merged, common = {each: w * scale for each, w in merged.items()}, common * scale
            weight *= common // denominator
            for changed, share in weights.items():
                changed = build(state + changed)
                merged[changed] = merged.get(changed, 0) + weight * share
            made += len(weights)
            if context.budget.outgrown(len(merged), made, done, len(states.weights)):
                raise context.budget.exceeded(span, after, merged)
            context.budget.spend(len(weights), span, after, merged)
        return States(merged, states.denominator * common)

    return step


def chance_step(context: Context, piece: Piece, s: ir.Throw | ir.Draw, place: Place) -> Step:
    asked = (s.dice,) if isinstance(s, ir.Throw) else (s.source, s.number)
    if isinstance(s, ir.Throw) and s.var.type != POOL:
        return branching_step(
            context, piece, asked, (s.var,), lambda key: outcomes.totals(key[0], context.depth, False)
        )
    folds = shortcuts.folds_of(s.var, place.owner, place.of_answer, piece.before, context.slicer)
    direct, others = shortcuts.plainly(folds), context.layout(shortcuts.extra_reads(folds, context.slicer))
    naming = (ir.Assign(s.span, name, s.var) for name in dict(folds or ()))
    folding = ir.Return(s.span, ir.Op("tuple", tuple(fold for _, fold in folds or ())))
    function = context.function(s.span, (s.var, *others), (*naming, folding))

    def spread(values: State) -> States:
        extra = values[len(asked) :]
        key = None if folds is None else lambda entries: function((entries, *extra))
        if isinstance(s, ir.Throw):
            only_total = direct == {"total"}
            return (
                outcomes.totals(values[0], context.depth, True)
                if only_total
                else outcomes.pools(values[0], context.depth, key)
            )
        card = s.var.type.item
        fields = context.fields_seen(card.record) if card.form == "record" else None
        if direct - {"count"} in ({"max_of"}, {"min_of"}):
            return outcomes.extremes(values[0], values[1], "max_of" in direct, fields)
        return outcomes.hands(values[0], values[1], key, fields)

    return branching_step(context, piece, asked + others, (s.var,), spread)
