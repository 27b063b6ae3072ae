"""Builds routines on demand, and builds one again when something it assumed turns out to be false.

It starts by assuming that no tag is ever carried or taken, no field read, no kind made or listed and no
setting changed, and leaves out the code for those cases. Linking a line that does one of them overturns the
assumption. That is sound because every line that can run is linked, and no assumption is left standing
against one.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from typing import Any

from rondel.base.source import Span
from rondel.compiler.ir import Assign, Routine, callees_first
from rondel.compiler.link.builder import Builder
from rondel.compiler.link.counting import Counting, modifiers
from rondel.compiler.optimise.folding import Folder
from rondel.compiler.shortcuts import Shortcut
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE, Program
from rondel.model.ranking import reachable
from rondel.model.types import Type


class Linker:
    def __init__(
        self,
        program: Program,
        settings: dict[sym.Global, ir.Expr],
        shortcuts: Shortcut,
        overruled: Collection[sym.Choice],
        counting: Counting,
    ) -> None:
        self.program = program
        self.shortcuts = shortcuts
        self.overruled = overruled
        self.counting = counting
        self.modifiers = modifiers(program) if counting == "usage" else {}
        self.folder = Folder(Shortcut.FOLDING in shortcuts)
        self.starting = {each.var: settings.get(each, each.initial) for each in program.globals}
        self._is_pruning = Shortcut.PRUNING in shortcuts
        self._initial: dict[ir.Var, ir.Const] = {}
        self.choices: dict[sym.Choice, tuple[ir.Var, list[sym.Owner]]] = {}
        self._variables: dict[Hashable, ir.Var] = {}
        self._routines: dict[Hashable, Routine] = {}
        self._builders: dict[Routine, Callable[[Builder], ir.Block]] = {}
        self._unbuilt: dict[Routine, None] = {}
        self._stale: dict[Routine, None] = {}
        self._facts: dict[Hashable, dict[Any, None]] = {}
        self._askers: dict[Hashable, dict[Routine, None]] = {}
        self._building: Routine | None = None
        self._starts = self.routine("start", NOWHERE, (), self._set_globals, pure=False)

    def routine(
        self,
        key: Hashable,
        span: Span,
        params: tuple[ir.Var, ...],
        build: Callable[[Builder], ir.Block],
        *,
        pure: bool,
        counter: Hashable = None,
    ) -> Routine:
        if key not in self._routines:
            routine = self._routines[key] = Routine(span, params, pure, counter)
            self._builders[routine] = build
            self._unbuilt[routine] = None
        return self._routines[key]

    def variable(self, key: Hashable, type_: Type, initial: ir.Const | None = None) -> ir.Var:
        """One of the engine's own variables. It is shared by the whole run if it has an `initial`."""
        if key not in self._variables:
            self._variables[key] = ir.Var("", type_, "local" if initial is None else "shared")
            if initial is not None:
                self._initial[self._variables[key]] = initial
        return self._variables[key]

    def known(self, fact: Hashable) -> list[Any]:
        """What has been learnt so far under this heading. The asker is built again if that grows."""
        entries = self._asked(fact)
        return sorted(entries, key=lambda entry: getattr(entry, "qualified", "")) if entries else []

    def may(self, fact: Hashable) -> bool:
        return not self._is_pruning or bool(self._asked(fact))

    def _asked(self, fact: Hashable) -> dict[Any, None] | None:
        if self._building:
            self._askers.setdefault(fact, {})[self._building] = None
        return self._facts.get(fact)

    def learn(self, fact: Hashable, entry: object = True) -> None:
        entries = self._facts.setdefault(fact, {})
        if entry not in entries:
            entries[entry] = None
            self._stale |= self._askers.pop(fact, {})

    def _set_globals(self, w: Builder) -> ir.Block:
        """One that is a constant and never changes is written out wherever it is read."""
        for each in self.program.globals:
            w.span = each.span
            start = w.keep(self.starting[each.var])
            if not isinstance(start, ir.Const) or self.may(("changed", each.var)):
                w.write(ir.Assign(each.span, each.var, start))
        return ()

    def finish(self) -> None:
        # New routines go first, so that one is built again for many lessons at once.
        while waiting := self._unbuilt or self._stale:
            routine = self._building = next(iter(waiting))
            del waiting[routine]
            builder = Builder(self, routine)
            builder.write(*self._builders[routine](builder))
            routine.fill(builder.finished())
        _mark_recursion(list(self._routines.values()))
        self._builders.clear()  # They lead back here, and a circle would wait for the garbage collector.

    def start(self) -> Routine:
        own = (Assign(NOWHERE, var, value) for var, value in self._initial.items())
        return self._starts.fill((*own, *self._starts.body))


def _mark_recursion(routines: list[Routine]) -> None:
    # Peel off what calls nothing that is left; only the rest can be on a circle.
    left = set(routines)
    for routine in callees_first(routines):
        if left.isdisjoint(routine.calls):
            left.remove(routine)
    for routine in left:
        routine.recursive = routine in reachable([routine], lambda each: left.intersection(each.calls))
