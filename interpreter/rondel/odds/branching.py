"""Steps that turn each state into several: rolls, draws, and whatever holds one."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from math import lcm

from rondel.compiler import ir
from rondel.dice.terms import Dice, all_terms
from rondel.dice.weights import product_steps
from rondel.odds.context import ANSWER, BREAK, ON, RETURN, Context, Leaving, Step
from rondel.odds.foresight import StepForecast
from rondel.odds.negligible import trimmed
from rondel.odds.slicing import Piece
from rondel.odds.states import Layout, State, States, picker, together

_SAMPLE = 100


def branching_step(
    context: Context,
    piece: Piece,
    asked: tuple[ir.Expr, ...],
    written: Layout,
    spread: Callable[[State], States],
    joined: Callable[[State], State] | None = None,
) -> Step:
    """A statement that turns the values of `asked` into weighted values of `written`.

    Those replace a state's own, unless `joined` makes the new state from the two of them, end to end.
    """
    span, before, after = piece.statement.span, context.layout(piece.before), context.layout(piece.after)
    key_of, build = context.values(span, before, *asked), joined or picker(before + written, after)
    names = tuple(each if isinstance(each, ir.Var) else ANSWER for each in asked)
    by_nesting: dict[int, dict[State, States]] = {}
    budget = context.budget
    may_call = piece.callee or (context.turns is None and isinstance(piece.statement, ir.Loop))

    def step(states: States, _: Leaving) -> States:
        known = by_nesting.setdefault(context.nesting if may_call else 0, {})
        merged: dict[State, int] = {}
        common, made, length = 1, 0, states.denominator.bit_length()
        each_costs, forecast = cost(length, 0), StepForecast(budget, known)
        recurring = budget.recurring
        for done, (state, weight) in enumerate(states.weights.items(), 1):
            key = key_of(state)
            if (odds := known.get(key)) is None:
                budget.has_depth |= any(map(_explodes, key))
                odds = known[key] = context.located(spread, key, span)
                context.remember(len(odds.weights), span, names, known)
            weights, denominator = odds
            if common % denominator:
                scale = lcm(common, denominator) // common
                merged, common = {each: w * scale for each, w in merged.items()}, common * scale
                each_costs = cost(length, common.bit_length())
                budget.spend(len(merged) * (each_costs - 1), span, after, merged)
            weight *= common // denominator
            for changed, share in weights.items():
                changed = build(state + changed)
                merged[changed] = merged.get(changed, 0) + weight * share
            made += len(weights)
            if budget.outgrown(len(merged), made, done, len(states.weights)):
                raise budget.exceeded(span, after, merged)
            budget.spend(len(weights) * each_costs, span, after, merged)
            if budget.work > forecast.next_look and forecast.cannot_finish(
                map(key_of, islice(states.weights, done, None)), each_costs
            ):
                raise budget.overworked(span, after, merged)
        budget.recurring = recurring + made * each_costs
        found = States(merged, states.denominator * common)
        return trimmed(found) if may_call and context.trims and found.total < states.total * common else found

    return step


def in_turn(steps: list[Step]) -> Step:
    def step(states: States, left: Leaving) -> States:
        for each in steps:
            if states.weights:
                states = each(states, left)
        return states

    return step


def in_parts(context: Context, piece: Piece, roll: Step, lines: Step) -> Step:
    """A roll and the lines after it. If the states fit only once those have run, some go at a time."""
    budget, span, before = context.budget, piece.statement.span, context.layout(piece.before)
    both = in_turn([roll, lines])

    def step(states: States, left: Leaving) -> States:
        count, waiting = len(states.weights), iter(states.weights.items())
        if count < _SAMPLE * _SAMPLE // 10:
            return both(states, left)
        remembered = budget.remembered
        sample = roll(States(dict(islice(states.weights.items(), _SAMPLE)), 1), left)
        spread = max(1, len(sample.weights) // _SAMPLE)
        if count * spread <= budget.max_states // 2:
            return both(states, left)
        if budget.cannot_afford(count * spread):
            raise budget.overworked(span, before, states.weights)
        read = picker(before, [var for var in before if var in ir.walk(piece.statement)])
        to_remember = (budget.remembered - remembered) * len(set(map(read, states.weights))) // _SAMPLE
        if to_remember > 2 * budget.most_remembered:
            raise budget.exceeded(
                span, before, states.weights, f"{budget.most_remembered:,} remembered states"
            )
        ways: Leaving = {ON: [], BREAK: [], RETURN: []}
        while some := dict(islice(waiting, budget.max_states // 2 // spread + 1)):
            ways[ON].append(both(States(some, states.denominator), ways))
            ways = {how: [together(parts)] for how, parts in ways.items()}
            if sum(len(merged.weights) for (merged,) in ways.values()) > budget.max_states:
                raise budget.exceeded(span, before, states.weights)
        for how in (BREAK, RETURN):
            if ways[how][0].weights:
                left[how] += ways[how]
        return ways[ON][0]

    return step


def _explodes(value: object) -> bool:
    return type(value) is Dice and any(term.explode for term in all_terms(value))


def cost(bits: int, other_bits: int) -> int:
    """The work of multiplying two weights, and adding that to a third."""
    return 1 + int(product_steps(bits, other_bits) / 8 + (bits + other_bits) / 2000)
