"""Adds up runs in bounded memory. Sums are exact, so it never matters how the runs were shared out."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from rondel.base.words import Value
from rondel.lab import intervals
from rondel.lab.intervals import Estimate
from rondel.model.types import Type

MOST_OUTCOMES = 20_000
"""Different values of one result that are counted apart. Past this, only the mean is kept."""

Sort: TypeAlias = Literal["number", "yes/no", "name"]


def sort_of(of: Type) -> Sort:
    form = of.present.form
    return "number" if form in ("number", "fraction") else "yes/no" if form == "flag" else "name"


class Result(NamedTuple):
    """What is known of one of a scenario's results."""

    sort: Sort
    mean: Estimate | None
    """None for names, and for a result that is sometimes none."""
    outcomes: dict[Value, Estimate]
    """The chance of each value, in order. Empty when there were too many to count apart."""

    @property
    def margin(self) -> float:
        """The margin of its mean, or else the widest among its chances."""
        estimates = [self.mean] if self.mean else self.outcomes.values()
        return max((estimate.margin for estimate in estimates), default=0.0)


class Moments(NamedTuple):
    total: Fraction
    squares: Fraction
    least: float
    most: float


class Tally(NamedTuple):
    """The raw values of one result over some runs."""

    counts: Counter[Any] | None
    moments: Moments | None

    def merged(self, other: Tally) -> Tally:
        counts = None if self.counts is None or other.counts is None else _capped(self.counts + other.counts)
        a, b = self.moments, other.moments
        if a is None or b is None:
            return Tally(counts, None)
        sums = a.total + b.total, a.squares + b.squares
        return Tally(counts, Moments(*sums, min(a.least, b.least), max(a.most, b.most)))

    def result(self, runs: int, of: Type) -> Result:
        sort, mean = sort_of(of), None
        if self.moments:
            total, squares, least, most = self.moments
            is_chance = sort == "yes/no"
            mean = (
                intervals.chance(int(total), runs)
                if is_chance
                else intervals.mean(runs, total, squares, most - least)
            )
        counts = sorted((self.counts or {}).items(), key=lambda pair: (pair[0] is None, pair[0]))
        return Result(sort, mean, {of.result(raw): intervals.chance(n, runs) for raw, n in counts})


def tally(counts: Counter[Any], of: Type) -> Tally:
    if sort_of(of) == "name" or None in counts:
        return Tally(_capped(counts), None)
    # Fractions are first rounded to floats, or the denominator of their sum would grow with every run.
    values = [(v.numerator if v.denominator == 1 else Fraction(float(v)), n) for v, n in counts.items()]
    total = Fraction(sum(value * n for value, n in values))
    squares = Fraction(sum(value * value * n for value, n in values))
    return Tally(_capped(counts), Moments(total, squares, float(min(counts)), float(max(counts))))


def _capped(counts: Counter[Any]) -> Counter[Any] | None:
    return counts if len(counts) <= MOST_OUTCOMES else None
