"""Fractions that play makes. They are Python's own, but several times as quick to make, add and compare.

A whole one is always an int, so most scores never leave Python's quickest arithmetic.
"""

from __future__ import annotations

from fractions import Fraction
from math import gcd
from typing import Any, TypeAlias

Exact: TypeAlias = int | Fraction

_new = object.__new__


def ratio(above: int, below: int) -> Exact:
    """`below` is above 0."""
    common = gcd(above, below)
    if common == below:
        return above // below
    made = _new(Ratio)  # Fraction's own constructor takes longer than all the rest.
    made._numerator, made._denominator = above // common, below // common
    return made


class Ratio(Fraction):
    __slots__ = ()
    _numerator: int
    _denominator: int

    def __repr__(self) -> str:
        return f"Fraction({self._numerator}, {self._denominator})"

    def __add__(self, other: Any) -> Any:
        if type(other) is int:
            return ratio(self._numerator + other * self._denominator, self._denominator) if other else self
        if type(other) is Ratio:
            below = self._denominator * other._denominator
            return ratio(self._numerator * other._denominator + other._numerator * self._denominator, below)
        return super().__add__(other)

    __radd__ = __add__

    def __lt__(self, other: Any) -> bool:
        if type(other) is int:
            return self._numerator < other * self._denominator
        if type(other) is Ratio:
            return self._numerator * other._denominator < other._numerator * self._denominator
        return super().__lt__(other)

    def __gt__(self, other: Any) -> bool:
        if type(other) is int:
            return self._numerator > other * self._denominator
        if type(other) is Ratio:
            return self._numerator * other._denominator > other._numerator * self._denominator
        return super().__gt__(other)

    def __le__(self, other: Any) -> bool:
        return not self.__gt__(other)

    def __ge__(self, other: Any) -> bool:
        return not self.__lt__(other)
