"""The search for options that are never better, against a test of every pair."""

import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rondel.lab import dominance
from rondel.lab.intervals import Estimate, chance, difference, known

FIGURES = st.one_of(
    st.integers(0, 4).map(lambda quarters: known(Fraction(quarters, 4))),
    st.integers(0, 40).map(lambda hits: chance(hits, 40)),
    st.just(Estimate(0.5, float("-inf"), float("inf"))),
)
TABLES = st.integers(1, 3).flatmap(lambda rows: st.lists(st.tuples(*[FIGURES] * rows), max_size=8))


def by_every_pair(columns):
    best_first = sorted(columns, key=lambda option: -sum(each.value for each in columns[option]))
    wide = dominance.widened(columns)
    for option, column in columns.items():
        betters = []
        for rival in best_first:
            leads = list(map(difference, column, columns[rival]))
            at_most = [lead.high for lead in map(difference, wide[option], wide[rival])]
            if min(at_most) < 0 and not any(lead.low > 0 for lead in leads):
                betters.append((option, rival, max(at_most) <= 0))
        yield from ([each for each in betters if each[2]] or betters)[:1]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(TABLES)
def test_it_finds_what_testing_every_pair_does(table):
    columns = {str(at): column for at, column in enumerate(table)}
    assert dominance.outclassed(columns) == list(by_every_pair(columns))


@pytest.mark.parametrize(
    ("figures", "beaten"),
    [(lambda n: (n, n), 1999), (lambda n: (1, 1), 0), (lambda n: (n, -2 * n), 0)],
    ids=["a ladder", "all alike", "each a trade"],
)
def test_exact_options_are_tested_once_each_at_most(monkeypatch, figures, beaten):
    tested = []
    monkeypatch.setattr(dominance, "difference", lambda a, b: tested.append(a) or difference(a, b))
    columns = {str(n): [known(Fraction(each)) for each in figures(n)] for n in range(2000)}
    assert len(dominance.outclassed(columns)) == beaten
    assert len(tested) == 2 * beaten


def sampled(dice, p, runs):
    return chance(sum(dice.random() < p for _ in range(runs)), runs)


@pytest.mark.parametrize(
    ("options", "rows", "p", "runs"),
    [(10, 1, 0.5, 200), (10, 1, 0.03, 200), (10, 1, 0.5, 10), (2, 12, 0.5, 100)],
)
def test_identical_options_are_seldom_told_apart(options, rows, p, runs):
    dice, sweeps = random.Random(1), 200
    tables = (
        {str(n): [sampled(dice, p, runs) for _ in range(rows)] for n in range(options)} for _ in range(sweeps)
    )
    assert sum(bool(dominance.outclassed(table)) for table in tables) <= sweeps / 40


def test_a_real_gap_is_still_certain_among_many():
    columns = {str(n): [chance(1000, 2000)] for n in range(9)} | {"weak": [chance(850, 2000)]}
    assert dominance.outclassed(columns) == [("weak", "0", True)]


def test_intervals_widen_by_the_number_of_pairs():
    """For 45 pairs, Bonferroni's 1% is 0.0111% in each tail, which tables put at 3.69 standard errors."""
    columns = {str(n): [Estimate(0.0, -1.96, 1.96)] for n in range(10)}
    assert dominance.widened(columns)["0"][0].high == pytest.approx(3.69, abs=0.01)
