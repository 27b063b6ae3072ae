"""Arithmetic. Every result is exact, and within the limit on numbers."""

from __future__ import annotations

import math
from fractions import Fraction

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.runtime.meter import Meter
from rondel.runtime.ratios import Exact as Exact
from rondel.runtime.ratios import ratio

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


def exact(meter: Meter, above: int, below: int) -> Exact:
    number = ratio(above, below)
    if below >= _HIGH:
        above, below = number.as_integer_ratio()
        meter.pay(below.bit_length() ** 2 >> 17)
    if below < meter.finest and abs(above) < _HIGH * below:
        return number
    raise too_large()


def add_fractions(meter: Meter, a: Exact, b: Exact) -> Exact:
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    return exact(meter, p * s + r * q, q * s)


def subtract_fractions(meter: Meter, a: Exact, b: Exact) -> Exact:
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    return exact(meter, p * s - r * q, q * s)


def multiply_fractions(meter: Meter, a: Exact, b: Exact) -> Exact:
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    return exact(meter, p * r, q * s)


def divide(meter: Meter, a: Exact, b: Exact) -> Exact:
    (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
    return exact(meter, p * s, q * r) if r > 0 else exact(meter, -p * s, -q * int(divisor(r)))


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
