"""Plays linked scenarios, one run at a time."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.base.source import Span
from rondel.compiler.emit import Module, too_deep
from rondel.compiler.link import Linked
from rondel.engine.tracer import Tracer
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE
from rondel.model.types import Type
from rondel.runtime import chance as chances


class Machine:
    """It holds the state of the run in progress, so each thread needs its own."""

    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.module = Module(linked)
        self._state = self.module.globals
        self._state["draw"] = self._draw
        self._start = self.module.define(starting_routine(linked))
        self._after_set_up: dict[sym.Scenario, Callable[[], Any]] = {}

    def play(self, scenario: sym.Scenario, chance: chances.Chance, tracer: Tracer | None = None) -> Any:
        """The raw values of the scenario's reports. A traced program needs a tracer. Raises RondelError."""
        if tracer:
            return self.call(self.linked.entries[scenario], (), chance, tracer)
        run = self._after_set_up.get(scenario) or self._set_up(scenario, chance)
        state, self._chance = self._state, chance
        state["steps"], state["depth"], state["die"] = limits.STEPS, 0, chance.die
        try:
            return run()
        except (Fault, RecursionError) as error:
            raise self._located(error) from None

    def call(
        self, routine: ir.Routine, args: tuple[Any, ...], chance: chances.Chance, tracer: Tracer | None
    ) -> Any:
        """Run one routine from the state in which nothing has happened yet."""
        function = self.module.define(routine)
        self._chance = chance
        self._state.update(steps=limits.STEPS, depth=0, die=chance.die, tracer=tracer)
        self._state.update({self.module.name(column): {} for column in self.module.columns})
        if tracer:
            tracer.show = self.show
        try:
            self._start()
            return function(*args)
        except (Fault, RecursionError) as error:
            raise self._located(error) from None

    def _located(self, error: Fault | RecursionError) -> RondelError:
        return RondelError(
            self.module.locate(error if isinstance(error, Fault) else too_deep(), error.__traceback__)
        )

    def _set_up(self, scenario: sym.Scenario, chance: chances.Chance) -> Callable[[], Any]:
        """Play once what comes before the first chance, and give a function that plays on from there."""
        from rondel.compiler.optimise.set_up import SetUp

        set_up = SetUp(self.linked.entries[scenario])
        values = self.call(set_up.routine, (), chance, None)
        with room_to_recurse(scenario.span):
            run = set_up.rest(values, lambda var: self._state.get(self.module.name(var), {}))
        self._after_set_up[scenario] = self.module.define(run)
        return self._after_set_up[scenario]

    def show(self, value: object, of: Type) -> str:
        names = self._state.get(self.module.name(self.linked.program.name_field.column), {})
        return self.module.printer.value(value, of, names)

    def _draw(self, cards: tuple[Any, ...], number: int, card: Type) -> tuple[Any, ...]:
        return chances.draw(self._chance, cards, number, lambda value: self.show(value, card))


@contextmanager
def room_to_recurse(span: Span) -> Iterator[None]:
    """For passes that follow the rules' calls, at several of Python's frames to each."""
    allowed = sys.getrecursionlimit()
    sys.setrecursionlimit(max(allowed, 60 * limits.CALL_DEPTH))
    try:
        yield
    except RecursionError:
        raise RondelError(too_deep().at(span)) from None
    finally:
        sys.setrecursionlimit(allowed)


def starting_routine(linked: Linked) -> ir.Routine:
    """Gives every shared variable its first value."""
    routine = ir.Routine(NOWHERE, (), pure=False)
    routine.body = tuple(ir.Assign(NOWHERE, var, value) for var, value in linked.initial.items())
    return routine
