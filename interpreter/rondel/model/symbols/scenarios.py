"""Things to run."""

from __future__ import annotations

from typing import NamedTuple

from rondel.model import ir
from rondel.model.symbols.base import Local, Symbol
from rondel.model.symbols.data import Global


class Measure(NamedTuple):
    """A `mean(...)` or `chance(...)` in a test: what is sampled, and where the answer goes."""

    sample: ir.Var
    answer: ir.Var


class Scenario(Symbol):
    """A scenario, a test or a dice expression, as `sort` says."""

    def prepare(self) -> None:
        self.inputs: dict[str, Local] = {}
        self.reports: dict[str, ir.Var] = {}
        self.body: ir.Block = ()
        self.settings: dict[Global, ir.Expr] = {}
        """Settings that the person running it has changed."""
        self.measures: list[Measure] = []
        self.claims: ir.Block = ()
        """What a test expects of its measures."""
