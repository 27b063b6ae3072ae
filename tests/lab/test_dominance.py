"""The search for options that are never better, against a test of every pair."""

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
    for option, column in columns.items():
        betters = []
        for rival in best_first:
            leads = list(map(difference, column, columns[rival]))
            if any(lead.high < 0 for lead in leads) and not any(lead.low > 0 for lead in leads):
                betters.append((option, rival, all(lead.high <= 0 for lead in leads)))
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
