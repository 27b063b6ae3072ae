from collections import Counter
from itertools import combinations
from math import comb

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rondel.base.diagnostics import Fault
from rondel.dice.cards import draw_odds, highest_odds, lowest_odds


def summary(hand):
    return hand[-1:], sum(card >= 3 for card in hand)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.integers(1, 5), max_size=9), st.integers(0, 9))
def test_odds_equal_a_count_of_every_hand(cards, number):
    deck, number = tuple(sorted(cards)), min(number, len(cards))
    hands = list(combinations(deck, number))
    assert draw_odds(deck, number) == (Counter(hands), len(hands))
    merged, _ = draw_odds(deck, number, summary)
    assert {summary(hand): weight for hand, weight in merged.items()} == Counter(map(summary, hands))
    assert all(Counter(hand) <= Counter(deck) for hand in merged)
    if number:
        assert highest_odds(deck, number) == (Counter(map(max, hands)), len(hands))
        assert lowest_odds(deck, number) == (Counter(map(min, hands)), len(hands))


def test_icepool_agrees_on_the_highest_of_five():
    deck = tuple(sorted([*range(2, 15)] * 4 + [15, 15]))
    theirs = icepool.Deck(deck).deal(5).highest(1).sum()
    assert highest_odds(deck, 5) == (dict(theirs.items()), theirs.denominator())


def test_too_many_hands_are_refused_unless_a_key_merges_them():
    deck = tuple(range(54))
    with pytest.raises(Fault, match="limit"):
        draw_odds(deck, 10)
    assert sum(draw_odds(deck, 10, max)[0].values()) == comb(54, 10)


@pytest.mark.parametrize(
    "make",
    [
        lambda: draw_odds((1, 2), 3),
        lambda: draw_odds((1, 2), -1),
        lambda: highest_odds((1, 2), 0),
    ],
)
def test_impossible_draws(make):
    with pytest.raises(Fault):
        make()
