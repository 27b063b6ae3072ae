"""Exact odds of drawing without replacement. Decks and hands are ascending tuples, with repeats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from math import comb
from typing import TypeVar

from rondel.base.diagnostics import Fault
from rondel.dice.weights import Budget, Weights, check_outcomes

Card = TypeVar("Card", bound=Hashable)

_HAND_STEPS = 15


def _check_draw(deck: Sequence[object], number: int, fewest: int) -> None:
    if number < fewest:
        raise Fault("bad-dice", f"This cannot draw {number} cards.", f"Draw at least {fewest}.")
    if number > len(deck):
        raise Fault("bad-dice", f"This draws {number} from a deck of only {len(deck)}.")


def draw_odds(
    deck: tuple[Card, ...],
    number: int,
    key: Callable[[tuple[Card, ...]], Hashable] | None = None,
    budget: Budget | None = None,
) -> Weights[tuple[Card, ...]]:
    """The weight of each hand; with `key`, of one hand that stands for all with its key.

    `key` must be a fold: hands with equal keys still have equal keys once the same card joins both.
    It is never given an empty hand.
    """
    _check_draw(deck, number, 0)
    budget = budget or Budget()
    denominator = comb(len(deck), number)
    steps = _HAND_STEPS + number + denominator.bit_length() / 64
    by_size: dict[int, dict[Hashable, tuple[tuple[Card, ...], int]]] = {0: {(): ((), 1)}}
    left = len(deck)
    for card, copies in Counter(deck).items():
        left -= copies
        # Fullest first, so that no hand is given this card twice.
        for size in sorted(by_size, reverse=True):
            hands = by_size[size]
            needed = number - size - left
            for count in range(max(1, needed), min(copies, number - size) + 1):
                budget.spend((len(hands) + 1) * steps)
                run, ways = (card,) * count, comb(copies, count)
                into = by_size.setdefault(size + count, {})
                for hand, weight in hands.values():
                    longer = hand + run
                    name = key(longer) if key else longer
                    known = into.get(name)
                    into[name] = (known[0], known[1] + weight * ways) if known else (longer, weight * ways)
                check_outcomes(len(into))
            if needed > 0:
                del by_size[size]  # Too few cards remain to fill these hands.
    return dict(by_size[number].values()), denominator


def highest_odds(deck: tuple[Card, ...], number: int) -> Weights[Card]:
    """The highest of `number` cards drawn."""
    _check_draw(deck, number, 1)
    weights: dict[Card, int] = {}
    ways = 1  # Of choosing the rest of the hand from the cards before this one.
    for position, card in enumerate(deck[number - 1 :], number):
        weights[card] = weights.get(card, 0) + ways
        ways = ways * position // (position - number + 1)
    return weights, comb(len(deck), number)


def lowest_odds(deck: tuple[Card, ...], number: int) -> Weights[Card]:
    """The lowest of `number` cards drawn."""
    weights, denominator = highest_odds(deck[::-1], number)
    return dict(reversed(weights.items())), denominator
