"""Cuts a scenario in two, so that what comes before its first roll, draw or question is played only once.

Those lines do the same in every run, and values are never changed in place. So a run may start from what they
left, once it has its own copy of each column that it changes.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile
from typing import Any

from rondel.compiler import ir
from rondel.compiler.link import Linked
from rondel.compiler.optimise.partial_eval import PartialEvaluator
from rondel.compiler.optimise.scalarise import split_columns
from rondel.compiler.optimise.tidy import drop_unread, inline_lone_calls
from rondel.compiler.shortcuts import Shortcut


class SetUp:
    def __init__(self, linked: Linked, shortcuts: Shortcut) -> None:
        span, lines = linked.entry.span, linked.entry.body
        self._span, self._shortcuts = span, shortcuts
        opening = tuple(takewhile(_is_certain, lines[:-1])) if Shortcut.SET_UP in shortcuts else ()
        self._rest = lines[len(opening) :]
        self._locals = [var for var in ir.Survey(opening).sets if var.reach == "local"]
        clearing = (ir.Assign(span, var, ir.NO_VALUE) for var in self._locals)
        ending = ir.Return(span, ir.Op("tuple", tuple(self._locals)))
        self.routine = ir.Routine(span).fill((*linked.start.body, *clearing, *opening, ending))
        """Plays the set-up, and gives the values of its locals."""

    def rest(self, local_values: tuple[Any, ...], value_of: Callable[[ir.Var], Any]) -> ir.Routine:
        """A routine that puts back what the set-up left, and plays on from there."""
        span, later = self._span, ir.walk_with_calls(self._rest)
        start = {var: ir.Const(value_of(var), var.type) for var in _shared(later)}
        setting = (
            ir.Assign(span, var, ir.Const(v, var.type))
            for var, v in zip(self._locals, local_values, strict=True)
        )
        run = ir.Routine(span).fill((*setting, *self._rest))
        if Shortcut.PARTIAL_EVAL in self._shortcuts:
            evaluator = PartialEvaluator(self._shortcuts, tabulates=Shortcut.TABULATING in self._shortcuts)
            run = evaluator.entry(run, start, changing=set(_changed(later)))
        if Shortcut.SCALARISING in self._shortcuts:
            for var, (column, key) in split_columns(run).items():
                start[var] = ir.Const(start[column].value.get(key, ()))
        if Shortcut.UNREAD in self._shortcuts:
            drop_unread(run)
        if Shortcut.INLINING in self._shortcuts:
            inline_lone_calls(run)
        left = ir.walk_with_calls(run.body)
        copied = {var: ir.op("copied", start[var]) for var in _changed(left) if var.reach == "column"}
        return run.fill(
            (*(ir.Assign(span, var, copied.get(var, start[var])) for var in _shared(left)), *run.body)
        )


def _is_certain(statement: ir.Statement) -> bool:
    return not any(isinstance(part, ir.Throw | ir.Draw | ir.Choose) for part in ir.walk_with_calls(statement))


def _changed(parts: list[Any]) -> list[ir.Var]:
    return list(dict.fromkeys(filter(None, map(ir.target_of, parts))))


def _shared(parts: list[Any]) -> list[ir.Var]:
    return list(dict.fromkeys(part for part in parts if isinstance(part, ir.Var) and part.reach != "local"))
