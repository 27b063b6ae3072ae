"""Finds the options that are never the better pick.

One option outclasses another if it is clearly better in some row, and clearly worse in none. Testing every
pair would take the square of their number. So each row is sorted once, which tells for any figure the set of
options that reach past it, as the bits of one integer. Only those that the sets of all rows leave are tested.

The more figures are compared, the likelier that two differ by luck. So before an option is called worse, the
intervals are widened by Bonferroni's rule, for every pair of options in every row.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from math import comb
from operator import or_
from statistics import NormalDist
from typing import NamedTuple

from rondel.lab.intervals import Estimate, Z, difference

_BY_LUCK = 0.01


class Outclassed(NamedTuple):
    """An option that is nowhere better than another, and somewhere worse."""

    option: str
    by: str
    certain: bool
    """False if in some row the intervals leave room for it to be better."""


def outclassed(columns: Mapping[str, Sequence[Estimate]]) -> list[Outclassed]:
    """For each option that has a better, the best of those; a certain one if any is. Higher is better."""
    best_first = sorted(columns, key=lambda option: -sum(each.value for each in columns[option]))
    rows = list(zip(*(columns[option] for option in best_first), strict=True))
    wide = widened(columns)
    wide_rows = zip(*(wide[option] for option in best_first), strict=True)
    lows = [_Ranking([each.low if each.is_sampled else each.value for each in row]) for row in wide_rows]
    highs = [_Ranking([each.high if each.is_sampled else each.value for each in row]) for row in rows]

    def beats(rival: str, option: str, certainly: bool) -> bool:
        leads = list(map(difference, wide[option], wide[rival]))
        if not any(lead.sign < 0 for lead in leads):
            return False
        if certainly:
            return all(lead.high <= 0 for lead in leads)
        return all(lead.sign <= 0 for lead in map(difference, columns[option], columns[rival]))

    found = []
    for option, column in columns.items():
        ahead_somewhere, never_behind, surely_never_behind = 0, -1, -1
        for figure, low, high in zip(column, lows, highs, strict=True):
            ahead_somewhere |= low.above(figure.value)
            never_behind &= high.at_least(figure.low if figure.is_sampled else figure.value)
            surely_never_behind &= low.at_least(figure.value)
        for certain, left in ((True, surely_never_behind), (False, never_behind)):
            rivals = (best_first[at] for at in _members(ahead_somewhere & left))
            by = next((rival for rival in rivals if beats(rival, option, certain)), None)
            if by is not None:
                found.append(Outclassed(option, by, certain))
                break
    return found


def widened(columns: Mapping[str, Sequence[Estimate]]) -> dict[str, list[Estimate]]:
    """So that among all their differences, the chance that any looks clear by luck is about `_BY_LUCK`."""
    sampled = [sum(each.is_sampled for each in row) for row in zip(*columns.values(), strict=True)]
    pairs = sum(comb(len(columns), 2) - comb(len(columns) - count, 2) for count in sampled)
    factor = -NormalDist().inv_cdf(_BY_LUCK / 2 / max(1, pairs)) / Z

    def stretched(figure: Estimate) -> Estimate:
        value = float(figure.value)
        ends = (value + factor * (end - value) for end in (figure.low, figure.high))
        return Estimate(value, *ends) if figure.is_sampled else figure

    return {option: list(map(stretched, column)) for option, column in columns.items()}


class _Ranking:
    """Bit `i` of each set stands for the figure at position `i`."""

    def __init__(self, figures: Sequence[Fraction | float]) -> None:
        order = sorted(range(len(figures)), key=figures.__getitem__)
        self._sorted = [figures[at] for at in order]
        self._from = list(accumulate((1 << at for at in reversed(order)), or_, initial=0))[::-1]

    def above(self, figure: Fraction | float) -> int:
        return self._from[bisect_right(self._sorted, figure)]

    def at_least(self, figure: Fraction | float) -> int:
        return self._from[bisect_left(self._sorted, figure)]


def _members(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
