"""Puts many chances over one long denominator into lowest terms.

Euclid's method takes the square of the digits, and for a thousand dice that is most of all the work. But a
denominator is made of the sizes of dice and decks, so a short number holds all its primes, and what a weight
shares with that is found in one pass over its digits.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from fractions import Fraction
from math import gcd
from numbers import Rational
from typing import Any, NamedTuple

from rondel.base import limits

_WORTH_IT = 10**9
"""Outcomes times the square of the denominator's bits."""


class _Reduced(NamedTuple):
    """Fraction copies a Rational as it is."""

    numerator: int
    denominator: int


Rational.register(_Reduced)


def chances(weights: Collection[int], denominator: int) -> Iterator[Fraction]:
    if len(weights) * denominator.bit_length() ** 2 < _WORTH_IT:
        return (Fraction(weight, denominator) for weight in weights)
    primes = _multiple_of_each_prime(denominator)
    return (_in_lowest_terms(weight, denominator, primes) for weight in weights)


def _multiple_of_each_prime(number: int) -> int:
    """Sound for any number, and short if its primes are small."""
    found = 1
    for prime in range(2, max(limits.SIDES, limits.LIST) + 1):
        if number % prime == 0:
            found *= prime
            number = _without(number, number, prime)[0]
    return found * number


def _without(top: int, bottom: int, primes: int) -> tuple[int, int]:
    """Cancel all that the two share of these primes, twice as much each turn."""
    while (shared := gcd(primes, top, bottom)) > 1:
        top, bottom, primes = top // shared, bottom // shared, shared * shared
    return top, bottom


def _in_lowest_terms(weight: int, denominator: int, primes: int) -> Fraction:
    reduced: Any = _Reduced(*_without(weight, denominator, primes))
    return Fraction(reduced)
