"""Figures with their 95% confidence intervals."""

from __future__ import annotations

from fractions import Fraction
from math import hypot, sqrt
from typing import NamedTuple

Z = 1.959963984540054
_STUDENT_FOR_FEW = {1: 12.706205, 2: 4.302653, 3: 3.182446, 4: 2.776445}


class Estimate(NamedTuple):
    """A Fraction when it was worked out, a float when it was sampled."""

    value: Fraction | float
    low: float
    high: float

    @property
    def is_sampled(self) -> bool:
        return isinstance(self.value, float)

    @property
    def margin(self) -> float:
        """The farther end of the interval, as a distance."""
        return max(self.high - float(self.value), float(self.value) - self.low)

    @property
    def sign(self) -> int:
        """1 or -1 when it is clearly above or below zero."""
        return (self.low > 0) - (self.high < 0)

    def __neg__(self) -> Estimate:
        return Estimate(-self.value, -self.high, -self.low)


def known(value: Fraction) -> Estimate:
    return Estimate(value, float(value), float(value))


def chance(hits: int, runs: int) -> Estimate:
    """Wilson's score interval, which stays inside 0 to 1 and is never empty."""
    centre = (hits + Z * Z / 2) / (runs + Z * Z)
    half = Z * sqrt(hits * (runs - hits) / runs + Z * Z / 4) / (runs + Z * Z)
    return Estimate(hits / runs, centre - half if hits else 0.0, centre + half if hits < runs else 1.0)


def mean(runs: int, total: Fraction, squares: Fraction, spread: float) -> Estimate:
    """Student's interval, widened for outcomes too rare to have come up.

    One not seen in n runs may still have a chance of 3/n. It is taken to lie as far off as the values seen
    are spread, or 1, so that a run of equal results does not pass for certainty.
    """
    average = float(total / runs)
    if runs == 1:
        return Estimate(average, float("-inf"), float("inf"))
    variance = float((squares - total * total / runs) / (runs - 1))
    half = hypot(student(runs - 1) * sqrt(variance / runs), 3 * (spread or 1) / runs)
    return Estimate(average, average - half, average + half)


def student(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by its series in powers of 1/freedom."""
    terms = (
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return _STUDENT_FOR_FEW.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """`a - b` for independent estimates, by Newcombe's method of adding the margins in quadrature."""
    if isinstance(a.value, Fraction) and isinstance(b.value, Fraction):
        return known(a.value - b.value)
    x, y = float(a.value), float(b.value)
    return Estimate(x - y, x - y - hypot(x - a.low, b.high - y), x - y + hypot(a.high - x, y - b.low))
