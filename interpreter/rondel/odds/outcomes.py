"""The outcomes of one roll or draw, told apart no further than the rules can."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from itertools import groupby
from math import ceil, log
from typing import Any, TypeAlias

from rondel.base import limits
from rondel.dice.cards import draw_odds, highest_odds, lowest_odds
from rondel.dice.odds import pool_odds, total_odds
from rondel.dice.terms import Dice, among
from rondel.dice.weights import Budget
from rondel.odds.states import States
from rondel.runtime.chance import check_draw
from rondel.runtime.numbers import whole

Key: TypeAlias = Callable[[Any], Hashable] | None

_RARE = 1e-6
_MOST_EXPLOSIONS = 30


def _explosions(dice: Dice, depth: int | None) -> int:
    """Unless told, follow a die until going further is a one-in-a-million chance."""
    exploding = [term for term in dice.terms if term.explode]
    chances = [sum(among(face, term.explode) for face in term.faces) / term.sides for term in exploding]
    likeliest = max(chances, default=0)
    if depth is not None or not likeliest:
        return depth or 0
    return min(ceil(log(_RARE) / log(likeliest)), _MOST_EXPLOSIONS)


def totals(dice: Dice, depth: int | None, as_pool: bool, budget: Budget) -> States:
    weights, denominator = total_odds(dice, _explosions(dice, depth), budget)
    for extreme in (min(weights), max(weights)) if weights else ():
        whole(extreme)
    return States({((total, (), ()) if as_pool else total,): w for total, w in weights.items()}, denominator)


def pools(dice: Dice, depth: int | None, key: Key, budget: Budget) -> States:
    if abs(dice.flat) > limits.NUMBER // 2:
        totals(dice, depth, False, budget)  # For the check of their range.
    weights, denominator = pool_odds(dice, _explosions(dice, depth), key, budget)
    return States({(pool,): weight for pool, weight in weights.items()}, denominator)


def extremes(
    cards: tuple[Any, ...], number: int, highest: bool, fields: int | None, budget: Budget
) -> States:
    """Hands that hold only copies of their highest or lowest card."""
    check_draw(len(cards), number)
    if not number:
        return States({((),): 1}, 1)
    budget.spend(len(cards) * (10 + number))
    deck = sorted(cards)
    if fields is not None:
        deck = [group[0] for group in _alike(deck, fields) for _ in group]
    weights, denominator = (highest_odds if highest else lowest_odds)(tuple(deck), number)
    return States({((card,) * number,): weight for card, weight in weights.items()}, denominator)


def _alike(deck: Sequence[Any], fields: int) -> list[tuple[Any, ...]]:
    return [tuple(group) for _, group in groupby(deck, lambda card: card[:fields])]


def hands(cards: tuple[Any, ...], number: int, key: Key, fields: int | None, budget: Budget) -> States:
    """With `fields`, cards that agree on so many fields are alike, and the first of them are drawn first."""
    check_draw(len(cards), number)
    deck = tuple(sorted(cards))
    if fields is None:
        weights, denominator = draw_odds(deck, number, key, budget)
        return States({(hand,): weight for hand, weight in weights.items()}, denominator)
    groups = _alike(deck, fields)

    def dealt(hand: tuple[int, ...]) -> tuple[Any, ...]:
        return tuple([groups[group][at - hand.index(group)] for at, group in enumerate(hand)])

    numbered = tuple(at for at, group in enumerate(groups) for _ in group)
    weights, denominator = draw_odds(numbered, number, key and (lambda hand: key(dealt(hand))), budget)
    return States({(dealt(hand),): weight for hand, weight in weights.items()}, denominator)
