"""Arithmetic. Every result is exact, and within the limit on numbers."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.runtime.meter import Meter

Exact: TypeAlias = int | Fraction

_HIGH, _LOW = limits.NUMBER, -limits.NUMBER


def too_large() -> Fault:
    return limits.exceeded("for the size of a number", limits.NUMBER)


def whole(number: int) -> int:
    if _LOW < number < _HIGH:
        return number
    raise too_large()


def add(a: int, b: int) -> int:
    return result if _LOW < (result := a + b) < _HIGH else whole(result)


def subtract(a: int, b: int) -> int:
    return result if _LOW < (result := a - b) < _HIGH else whole(result)


def exact(meter: Meter, number: Exact) -> Exact:
    above, below = number.as_integer_ratio()
    if below >= _HIGH:
        meter.pay(below.bit_length() ** 2 >> 17)
    if below < meter.finest and abs(above) < _HIGH * below:
        return number
    raise too_large()


def divisor(number: Exact) -> Exact:
    if not number:
        raise Fault("arithmetic", "This divides by zero.")
    return number


def nearest(number: Exact) -> int:
    return whole(math.floor(number + Fraction(1, 2)))


def root(number: int) -> int:
    if number < 0:
        raise Fault("arithmetic", f"{number} has no square root.")
    return math.isqrt(number)
