"""Plays linked scenarios, one run at a time."""

from __future__ import annotations

from typing import Any

from rondel import limits
from rondel.diagnostics import Fault, RondelError
from rondel.engine import chance as chances
from rondel.engine.emit import Module, too_deep
from rondel.engine.link import Linked
from rondel.engine.watcher import Watcher
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE
from rondel.model.types import Type


class Machine:
    """It holds the state of the run in progress, so each thread needs its own."""

    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.module = Module(linked)
        self.module.globals["draw"] = self._draw
        self._start = self.module.define(starting_routine(linked))

    def play(
        self, scenario: sym.Scenario, chance: chances.Chance, watcher: Watcher | None = None
    ) -> tuple[Any, ...]:
        """The raw values of the scenario's reports. A traced program needs a watcher. Raises RondelError."""
        results: tuple[Any, ...] = self.call(self.linked.entries[scenario], (), chance, watcher)
        return results

    def call(
        self, routine: ir.Routine, args: tuple[Any, ...], chance: chances.Chance, watcher: Watcher | None
    ) -> Any:
        module, state = self.module, self.module.globals
        function = module.define(routine)
        self._chance = chance
        state.update(steps=limits.STEPS, depth=0, die=chance.die, watcher=watcher)
        state.update({module.name(column): {} for column in module.columns})
        if watcher:
            watcher.show = self.show
        try:
            self._start()
            return function(*args)
        except (Fault, RecursionError) as error:
            fault = error if isinstance(error, Fault) else too_deep()
            raise RondelError(module.locate(fault, error.__traceback__)) from None

    def show(self, value: object, of: Type) -> str:
        names = self.module.globals.get(self.module.name(self.linked.program.name_field.column), {})
        return self.module.shower.value(value, of, names)

    def _draw(self, cards: tuple[Any, ...], number: int, card: Type) -> tuple[Any, ...]:
        return chances.draw(self._chance, cards, number, lambda value: self.show(value, card))


def starting_routine(linked: Linked) -> ir.Routine:
    """Gives every shared variable its first value."""
    routine = ir.Routine(NOWHERE, (), pure=False)
    routine.body = tuple(ir.Assign(NOWHERE, var, value) for var, value in linked.initial.items())
    return routine
