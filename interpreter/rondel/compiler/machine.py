"""Plays a compiled scenario, one run at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from typing import Any, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.compiler import ir
from rondel.compiler.emit import Module
from rondel.compiler.link import link
from rondel.compiler.optimise.set_up import SetUp
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import Type
from rondel.runtime import chance as chances
from rondel.runtime.faults import with_room

Overrule: TypeAlias = Callable[[sym.Choice, int, tuple[Any, ...] | None, int | None, Any], Any]
"""Given a choice, its chooser, options and most, and what the tactics pick: the answer. It is not checked."""

_NOTHING: frozenset[object] = frozenset()


class Machine:
    """It holds the state of the run in progress, so each thread needs its own.

    Making one plays the set-up, which may raise RondelError. The `overruled` choices are put to `overrule`.
    With `counting`, `counts` adds up over all runs the rules that fire and the procedures that begin. No code
    is written for either unless it is asked for.
    """

    @with_room
    def __init__(
        self,
        program: Program,
        scenario: sym.Scenario,
        *,
        overruled: Collection[sym.Choice] = (),
        overrule: Overrule | None = None,
        counting: bool = False,
        shortcuts: Shortcut = ALL,
    ) -> None:
        self.counts: Counter[sym.Point] = Counter()
        self._module = module = Module(program)
        self._meter, self._state = module.meter, module.globals
        self._state.update(draw=self._draw, overrule=overrule, counts=self.counts)
        linked = link(program, scenario, shortcuts, overruled, counting)
        set_up = SetUp(linked, shortcuts)
        starting = module.define(set_up.routine)
        self._state.update({module.name(column): {} for column in module.columns})
        try:
            values = starting()
        except (Fault, RecursionError) as error:
            raise self._failure(error) from None
        self._run = module.define(set_up.rest(values, self._value_of))
        self._counted_in_set_up = self.counts.copy()
        self.counts.clear()

    def play(self, chance: chances.Chance) -> tuple[Any, ...]:
        """The raw values of the scenario's reports. Raises RondelError.

        A run that goes deeper than Python usually allows needs a caller that is `with_room`.
        """
        meter, self._chance, self._state["die"] = self._meter, chance, chance.die
        meter.left, meter.paid_for = limits.STEPS, _NOTHING
        if self._counted_in_set_up:
            self.counts.update(self._counted_in_set_up)
        try:
            results: tuple[Any, ...] = self._run()
        except (Fault, RecursionError) as error:
            raise self._failure(error) from None
        return results

    def _failure(self, error: Fault | RecursionError) -> RondelError:
        for column in self._module.columns:
            self._state[self._module.name(column)] = {}  # They may hold most of the memory allowed.
        return RondelError(self._module.locate(error))

    def _value_of(self, var: ir.Var) -> Any:
        return self._state.get(self._module.name(var), {})

    def _draw(self, cards: tuple[Any, ...], number: int, card: Type) -> tuple[Any, ...]:
        printer, names = self._module.printer, self._module.program.name_field.column
        return chances.draw(
            self._meter,
            self._chance,
            cards,
            number,
            lambda value: printer.told(value, card, self._value_of(names)),
        )
