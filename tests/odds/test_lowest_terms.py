from fractions import Fraction
from math import prod
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from rondel.odds import lowest_terms

NUMBERS = st.lists(st.sampled_from([2, 3, 6, 20, 52, 9973, 10_007, 2**61 - 1]), max_size=40).map(prod)


@settings(derandomize=True, deadline=None)
@given(st.lists(NUMBERS | st.integers(0)), NUMBERS)
def test_the_short_cut_reduces_as_euclid_does(weights, denominator):
    with patch.object(lowest_terms, "_WORTH_IT", 0):
        found = [each.as_integer_ratio() for each in lowest_terms.chances(weights, denominator)]
    assert found == [Fraction(weight, denominator).as_integer_ratio() for weight in weights]
