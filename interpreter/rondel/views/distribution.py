"""A distribution as the rows of a chart that fits one screen.

Chances are turned into whole weights over one denominator, which add up and divide far faster than fractions
of thousands of digits do.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, count, groupby
from math import ceil, lcm, sqrt
from typing import Any, NamedTuple

from rondel.base.words import in_words

MOST_ROWS = 40
_TAIL = 2000
"""In a long chart, each end that comes up less than once in this many times is one row."""
_PERCENTILES = (5, 25, 50, 75, 95)


class Row(NamedTuple):
    label: str
    weight: int
    exactly: str
    at_least: str = ""
    at_most: str = ""
    """Only numbers have these two."""


class Weighed(NamedTuple):
    weights: dict[Any, int]
    whole: int

    @staticmethod
    def of(outcomes: Mapping[Any, Fraction | float]) -> Weighed:
        exact = [
            p if isinstance(p, Fraction) else Fraction(p).limit_denominator(10**9) for p in outcomes.values()
        ]
        denominators = {p.denominator for p in exact}
        whole = lcm(*denominators)
        scales = {each: whole // each for each in denominators}
        weights = (p.numerator * scales[p.denominator] for p in exact)
        return Weighed(dict(zip(outcomes, weights, strict=True)), whole)

    @property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.weights))

    def deviation(self) -> float:
        """The standard deviation of the outcomes that were reached."""
        total, first, second = (
            sum(value**power * w for value, w in self.weights.items()) for power in (0, 1, 2)
        )
        return sqrt((second * total - first**2) / total**2)

    def percentiles(self) -> dict[int, object]:
        """For each rank, the least value that so many in a hundred results do not pass."""
        values, running = list(self.weights), list(accumulate(self.weights.values()))
        places = {rank: bisect_left(running, Fraction(rank * self.whole, 100)) for rank in _PERCENTILES}
        return {rank: values[at] for rank, at in places.items() if at < len(values)}

    def rows(self, *, every_row: bool = False) -> list[Row]:
        """Numbers go in order, with their running chances. Many outcomes are grouped, unless `every_row`."""
        weights, whole = self
        most = len(weights) if every_row else MOST_ROWS
        numbers = _ranges(sorted(item for item in weights.items() if is_number(item[0])), whole, most)
        names = _commonest([(in_words(v), weight) for v, weight in weights.items() if not is_number(v)], most)
        rows = []
        below, total = 0, sum(weight for _, weight in numbers)
        for label, weight in numbers:
            shares = (percent(part, whole) for part in (weight, total - below, below + weight))
            rows.append(Row(label, weight, *shares))
            below += weight
        return rows + [Row(label, weight, percent(weight, whole)) for label, weight in names]


def is_number(value: object) -> bool:
    return isinstance(value, int | Fraction) and not isinstance(value, bool)


def percent(part: Fraction | int, whole: int = 1) -> str:
    """Only what is impossible is 0%, and only what is certain is 100%."""
    if part in (0, whole):
        return "100%" if part else "0%"
    rounded = f"{float(part / whole):.2%}"
    return {"0.00%": "<0.01%", "100.00%": ">99.99%"}.get(rounded, rounded)


def _ranges(numbers: Sequence[tuple[Any, int]], whole: int, most: int) -> list[tuple[str, int]]:
    """At most about `most` rows: the two rare ends, and between them ranges of one round width."""
    if len(numbers) <= most:
        return [(str(value), weight) for value, weight in numbers]
    weights = [weight for _, weight in numbers]
    start = sum(running * _TAIL < whole for running in accumulate(weights))
    end = len(numbers) - sum(running * _TAIL < whole for running in accumulate(reversed(weights)))
    start, end = (start, end) if start < end else (0, len(numbers))
    middle = [[each] for each in numbers[start:end]]
    if len(middle) > most:
        spread = numbers[end - 1][0] - numbers[start][0]
        sizes = (Fraction(10) ** power * digit for power in count(-3) for digit in (1, 2, 5))
        size = next(size for size in sizes if spread < size * most)
        # Rounding up makes ranges of whole numbers read 1 to 5, 6 to 10.
        ranks = [ceil(value / size) for value, _ in numbers]
        start, end = bisect_left(ranks, ranks[start]), bisect_right(ranks, ranks[end - 1])
        middle = [list(group) for _, group in groupby(numbers[start:end], lambda item: ceil(item[0] / size))]
    return [
        (f"{group[0][0]} to {group[-1][0]}" if group[1:] else str(group[0][0]), sum(w for _, w in group))
        for group in (numbers[:start], *middle, numbers[end:])
        if group
    ]


def _commonest(names: list[tuple[str, int]], most: int) -> list[tuple[str, int]]:
    if len(names) <= most:
        return names
    names = sorted(names, key=lambda item: -item[1])
    rest = names[most - 1 :]
    return [*names[: most - 1], (f"({len(rest):,} others)", sum(weight for _, weight in rest))]
