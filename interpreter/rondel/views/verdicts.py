"""How far to trust a test whose odds were cut short, in words."""

from __future__ import annotations

from decimal import ROUND_UP, Context
from fractions import Fraction
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rondel.engine.testing import TestResult


def how_near(result: TestResult) -> str:
    if not result.close_call:
        return f"Its odds were cut short, so its figures may be off by up to {rounded_up(result.margin)}."
    said = f"odds were cut short, so figures within {rounded_up(result.margin)} counted as equal."
    return f"Not proved: its {said}" if result.passed else f"Its {said}"


def rounded_up(margin: Fraction) -> str:
    """So that it still holds."""
    return f"{Context(prec=2, rounding=ROUND_UP).create_decimal(max(float(margin), 0.999e-12)).normalize():f}"
