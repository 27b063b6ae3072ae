"""Builds routines on demand, and builds one again when something it assumed turns out to be false."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from rondel.base.source import Span
from rondel.compiler.link.builder import Builder
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import Type


class Linker:
    def __init__(self, program: Program, tracing: bool, settings: dict[sym.Global, ir.Expr]) -> None:
        self.program = program
        self.tracing = tracing
        self.starting = {each.var: settings.get(each, each.initial) for each in program.every(sym.Global)}
        self.initial: dict[ir.Var, ir.Expr] = {}
        self.choices: dict[sym.Choice, tuple[ir.Var, list[sym.Owner]]] = {}
        self._variables: dict[Hashable, ir.Var] = {}
        self._routines: dict[Hashable, ir.Routine] = {}
        self._builders: dict[ir.Routine, Callable[[Builder], ir.Block]] = {}
        self._stale: dict[ir.Routine, None] = {}
        self._facts: dict[Hashable, dict[Any, None]] = {}
        self._askers: dict[Hashable, dict[ir.Routine, None]] = {}
        self._building: ir.Routine | None = None
        if tracing:
            self.learn(("read", program.name_field.column))

    def routine(
        self,
        key: Hashable,
        span: Span,
        params: tuple[ir.Var, ...],
        build: Callable[[Builder], ir.Block],
        *,
        pure: bool,
    ) -> ir.Routine:
        if key not in self._routines:
            routine = self._routines[key] = ir.Routine(span, params, pure)
            self._builders[routine] = build
            self._stale[routine] = None
        return self._routines[key]

    def variable(self, key: Hashable, type_: Type, initial: ir.Expr | None = None) -> ir.Var:
        """One of the engine's own variables. It is shared by the whole run if it has an `initial`."""
        if key not in self._variables:
            self._variables[key] = ir.Var("", type_, "local" if initial is None else "shared")
            if initial is not None:
                self.initial[self._variables[key]] = initial
        return self._variables[key]

    def known(self, fact: Hashable) -> list[Any]:
        """What has been learnt so far under this heading. The asker is built again if that grows."""
        if self._building:
            self._askers.setdefault(fact, {})[self._building] = None
        return sorted(self._facts.get(fact, ()), key=lambda entry: getattr(entry, "qualified", ""))

    def learn(self, fact: Hashable, entry: object = True) -> None:
        entries = self._facts.setdefault(fact, {})
        if entry not in entries:
            entries[entry] = None
            self._stale |= self._askers.pop(fact, {})

    def finish(self) -> list[ir.Routine]:
        while self._stale:
            routine = self._building = next(iter(self._stale))
            del self._stale[routine]
            writer = Builder(self, routine)
            routine.body = writer.block(self._builders[routine](writer))
            routine.calls = list(writer.calls)
        routines = list(self._routines.values())
        _mark_recursion(routines)
        return routines


def _mark_recursion(routines: list[ir.Routine]) -> None:
    # Peel off what calls nothing that is left; only the rest can be on a circle.
    left = dict.fromkeys(routines)
    while done := [routine for routine in left if not any(callee in left for callee in routine.calls)]:
        for routine in done:
            del left[routine]
    for routine in left:
        reached = dict.fromkeys(routine.calls)
        pending = list(reached)
        while pending:
            fresh = [callee for callee in pending.pop().calls if callee in left and callee not in reached]
            reached |= dict.fromkeys(fresh)
            pending += fresh
        routine.recursive = routine in reached
