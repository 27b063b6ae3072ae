"""Weaves the rules that a scenario can meet into plain routines.

A rule is written into its procedure at the place it is attached to, in firing order, so nothing is looked up
in play. `linker` builds each routine on demand, and `builder` writes its lines. The other modules say what
each construct becomes, as those of the same names in `engine` say what it means.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from rondel.compiler.ir import Routine
from rondel.compiler.link import procedures
from rondel.compiler.link.counting import Counting, cast
from rondel.compiler.link.linker import Linker
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import Program


class Linked(NamedTuple):
    program: Program
    start: Routine
    """Gives every shared variable its first value. Columns start empty."""
    entry: Routine
    """Gives a tuple: the scenario's reports, and then the samples of its measures."""
    choices: dict[sym.Choice, tuple[ir.Var, list[sym.Owner]]]
    """For each choice: the variable for its answer, and the tactics and tags with a say in it."""
    cast: list[sym.Tag | sym.Procedure]
    """The tags and actions that could come into play, if usage is counted."""


def link(
    program: Program,
    scenario: sym.Scenario,
    shortcuts: Shortcut = ALL,
    overruled: Collection[sym.Choice] = (),
    counting: Counting = "nothing",
) -> Linked:
    """Only the `overruled` choices are put to the caller."""
    linker = Linker(program, scenario.settings, shortcuts, overruled, counting)
    if overruled:
        linker.learn(("read", program.name_field.column))  # The caller tells choosers by their names.
    entry = procedures.entry(linker, scenario)
    linker.finish()
    return Linked(program, linker.start(), entry, linker.choices, cast(linker) if counting == "usage" else [])
