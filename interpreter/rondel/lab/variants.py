"""What the lab plays: a scenario, with some of its inputs and settings changed."""

from __future__ import annotations

from typing import NamedTuple

from rondel.check import requests
from rondel.check.checker import Checker
from rondel.model import symbols as sym


class Variant(NamedTuple):
    checker: Checker
    declared: sym.Scenario
    values: dict[str, str]
    """The changes, as they are spelt in rules."""
    symbol: sym.Scenario
    """The scenario with those changes made."""

    @staticmethod
    def of(checker: Checker, declared: sym.Scenario, values: dict[str, str]) -> Variant:
        """Raises UsageError."""
        return Variant(checker, declared, values, requests.with_values(checker, declared, values))
