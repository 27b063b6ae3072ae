"""Cuts a scenario in two, so that what comes before its first roll or draw is played only once."""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from rondel.compiler.optimise.env import Env
from rondel.compiler.optimise.partial_eval import PartialEvaluator
from rondel.compiler.optimise.scalarise import split_columns
from rondel.model import ir


class SetUp:
    def __init__(self, entry: ir.Routine) -> None:
        span = self._span = entry.span
        opening = tuple(takewhile(_is_certain, entry.body[:-1]))
        self._rest = entry.body[len(opening) :]
        self._locals = [var for var in _changed(ir.walk(opening)) if var.reach == "local"]
        self.routine = ir.Routine(span, (), pure=False)
        """Plays the set-up, and gives the values of its locals."""
        clearing = (ir.Assign(span, var, ir.NO_VALUE) for var in self._locals)
        self.routine.fill((*clearing, *opening, ir.Return(span, ir.Op("tuple", tuple(self._locals)))))

    def rest(self, local_values: tuple[Any, ...], value_of: Callable[[ir.Var], Any]) -> ir.Routine:
        """A routine that puts back what the set-up left, and plays on from there."""
        later = list(ir.walk_with_calls(self._rest))
        start = {var: ir.Const(value_of(var), var.type) for var in _shared(later)}
        changing = [var for var in _changed(later) if var in start]
        pairs = zip(self._locals, local_values, strict=True)
        known = Env({var: ir.Const(value, var.type) for var, value in pairs}, {})
        known.values |= {var: start[var] for var in changing if var.reach == "shared"}
        known.columns = {var: start[var].value for var in changing if var.reach == "column"}
        fixed: dict[ir.Var, ir.Expr] = {var: value for var, value in start.items() if var not in changing}

        run = ir.Routine(self._span, (), pure=False)
        PartialEvaluator(fixed).body(run, self._rest, known)
        for var, cell in split_columns(run).items():
            start[var] = ir.Const(start[cell.column].value.get(cell.key, ()))
        left = list(ir.walk_with_calls(run.body))
        copied = {var: ir.op("copied", start[var]) for var in _changed(left) if var.reach == "column"}
        restoring = (ir.Assign(self._span, var, copied.get(var, start[var])) for var in _shared(left))
        run.fill((*restoring, *run.body))
        return run


def _is_certain(statement: ir.Statement) -> bool:
    return not any(isinstance(part, ir.Throw | ir.Draw) for part in ir.walk_with_calls(statement))


def _changed(parts: list[Any]) -> list[ir.Var]:
    return list(dict.fromkeys(filter(None, map(ir.target_of, parts))))


def _shared(parts: list[Any]) -> list[ir.Var]:
    return list(dict.fromkeys(part for part in parts if isinstance(part, ir.Var) and part.reach != "local"))
