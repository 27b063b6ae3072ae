from collections import Counter
from fractions import Fraction
from math import comb, sqrt

import pytest

from rondel.lab import intervals
from rondel.lab.results import tally
from rondel.model.types import NUMBER
from rondel.views.estimates import figure


def binomial(n, p):
    return [comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


@pytest.mark.parametrize(("hits", "runs"), [(81, 263), (1, 29), (0, 20), (20, 20)])
def test_wilson_ends_solve_the_score_equation(hits, runs):
    estimate = intervals.chance(hits, runs)
    assert 0 <= estimate.low < estimate.high <= 1
    for end in (estimate.low, estimate.high):
        assert abs(hits / runs - end) == pytest.approx(1.959964 * sqrt(end * (1 - end) / runs))


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (4, 2.776), (5, 2.571), (10, 2.228), (120, 1.980)])
def test_student_agrees_with_the_printed_table(freedom, t):
    assert intervals.student(freedom) == pytest.approx(t, abs=0.002)


@pytest.mark.parametrize("p", [0.001, 0.01, 0.05, 0.3, 0.5])
def test_the_mean_of_a_rare_number_is_covered(p):
    covered = 0
    for k, chance in enumerate(binomial(200, p)):
        mean = tally(+Counter({1: k, 0: 200 - k}), NUMBER).result(200, NUMBER).mean
        covered += chance * (mean.low <= p <= mean.high)
    assert covered > 0.94


@pytest.mark.parametrize(("p", "q"), [(0.5, 0.5), (0.9, 0.2), (0.02, 0.1)])
def test_a_difference_is_covered(p, q):
    covered = 0
    for j, one in enumerate(binomial(60, p)):
        for k, other in enumerate(binomial(60, q)):
            gap = intervals.difference(intervals.chance(j, 60), intervals.chance(k, 60))
            covered += one * other * (gap.low <= p - q <= gap.high)
    assert 0.93 < covered < 0.98


@pytest.mark.parametrize(
    ("estimate", "is_chance", "text"),
    [
        (intervals.known(Fraction(29, 4)), False, "7.25"),
        (intervals.known(Fraction(1, 2000)), False, "0.0005"),
        (intervals.known(Fraction(9999, 10000)), True, "99.99%"),
        (intervals.known(Fraction(1)), True, "100.0%"),
        (intervals.Estimate(7.312, 7.262, 7.362), False, "7.31 ±0.05"),
        (intervals.Estimate(0.5, 0.49, 0.51), True, "50.0% ±1.0"),
    ],
)
def test_figures_keep_the_digits_that_matter(estimate, is_chance, text):
    assert figure(estimate, is_chance) == text
