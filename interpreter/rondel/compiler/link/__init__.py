"""Weaves the rules that some scenarios can meet into plain routines.

A rule is written into its procedure at the place it is attached to, in firing order, so nothing is
looked up in play. Rules of tags that nothing in the scenarios can carry are left out.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rondel.compiler.link import procedures
from rondel.compiler.link.linker import Linker
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import Program


class Linked(NamedTuple):
    program: Program
    tracing: bool
    entries: dict[sym.Scenario, ir.Routine]
    """Each gives a tuple: its reports, and then the samples of its measures."""
    claims: dict[sym.Scenario, ir.Routine]
    routines: list[ir.Routine]
    initial: dict[ir.Var, ir.Expr]
    """The starting value of every shared variable. Columns start empty."""
    choices: dict[sym.Choice, tuple[ir.Var, list[sym.Owner]]]
    """For each choice: the variable for its answer, and the tactics and tags with a say in it."""


def link(program: Program, scenarios: Sequence[sym.Scenario], tracing: bool) -> Linked:
    settings = {setting: value for scenario in scenarios for setting, value in scenario.settings.items()}
    linker = Linker(program, tracing, settings)
    entries = {scenario: procedures.entry(linker, scenario) for scenario in scenarios}
    claims = {test: procedures.claims(linker, test) for test in scenarios if test.measures}
    routines = linker.finish()
    return Linked(program, tracing, entries, claims, routines, linker.initial, linker.choices)
