"""What the lab plays: a scenario, with some of its inputs and settings changed."""

from __future__ import annotations

from typing import NamedTuple

from rondel.base.diagnostics import RondelError
from rondel.base.source import Source
from rondel.check import check_pack, requests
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

    @staticmethod
    def named(checker: Checker, name: str, home: Source, values: dict[str, str]) -> Variant:
        wanted, scenarios = ("scenario", name, home), checker.program.every(sym.Scenario)
        declared = next(each for each in scenarios if (each.sort, each.name, each.span.source) == wanted)
        return Variant.of(checker, declared, values)

    def with_values(self, values: dict[str, str]) -> Variant:
        """In place of its own. Raises UsageError."""
        return Variant.of(self.checker, self.declared, values)

    def with_rules(self, text: str) -> Variant:
        """As if the text were added to its pack. Raises RondelError."""
        if not text:
            return self
        checker = check_pack(self.checker.program.pack.with_source(Source("<coached>", text)), warn=False)
        if checker.program.errors:
            raise RondelError(*checker.program.errors)
        return Variant.named(checker, self.declared.name, self.declared.span.source, self.values)
