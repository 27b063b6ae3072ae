"""Plays a compiled scenario, one run at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import Any, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.compiler import ir
from rondel.compiler.emit import Module
from rondel.compiler.link import link
from rondel.compiler.link.counting import Counting
from rondel.compiler.optimise.set_up import SetUp
from rondel.compiler.remember.decisions import set_decisions_apart
from rondel.compiler.remember.memory import Memory
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import Type
from rondel.runtime import chance as chances
from rondel.runtime.faults import with_room

Overrule: TypeAlias = Callable[[sym.Choice, int, Any, int | None, Any, Any], Any]
"""Given a choice, its chooser, options and most, what the tactics pick, and their scores: the answer.

A yes/no has no options and one score. The answer is not checked.
"""

_NOTHING: frozenset[object] = frozenset()


class Machine:
    """It holds the state of the run in progress, so each thread needs its own.

    Making one plays the set-up, which may raise RondelError. The `overruled` choices are put to `overrule`,
    which may look at the state of play with `value_of`. No code is written for that, or for `counting`,
    unless it is asked for.
    """

    @with_room
    def __init__(
        self,
        program: Program,
        scenario: sym.Scenario,
        *,
        overruled: Collection[sym.Choice] = (),
        overrule: Overrule | None = None,
        counting: Counting = "nothing",
        shortcuts: Shortcut = ALL,
    ) -> None:
        self._module = module = Module(program, shortcuts)
        self._meter, self._state = module.meter, module.globals
        self._state.update(draw=self._draw, overrule=overrule)
        shortcuts &= ~(Shortcut.SCALARISING | Shortcut.UNREAD) if overruled else ALL
        linked = link(program, scenario, shortcuts, overruled, counting)
        self.cast = linked.cast
        set_up = SetUp(linked, shortcuts)
        starting = module.define(set_up.routine)
        self._columns_at_start: dict[str, Any] = {module.name(column): {} for column in module.columns}
        self._state.update(self._columns_at_start)
        self._state["counts"] = self._counted_in_set_up = [0] * len(module.counted)
        try:
            values = starting()
        except (Fault, RecursionError) as error:
            raise self._failure(error) from None
        rest = set_up.rest(values, self.value_of)
        if Shortcut.REMEMBERING in shortcuts:
            set_decisions_apart(rest)
        self._run = module.define(rest)
        if Shortcut.REMEMBERING in shortcuts:
            Memory(module).watch(rest)
        self._state["counts"], self._runs = [0] * len(module.counted), 0

    def take_counts(self) -> Counter[sym.Point]:
        """What has been counted over all the runs since this was last asked."""
        counts, self._state["counts"] = self._state["counts"], [0] * len(self._module.counted)
        for at, times in enumerate(self._counted_in_set_up):
            counts[at] += times * self._runs
        self._runs = 0
        return +Counter(dict(zip(self._module.counted, counts, strict=True)))

    @property
    def steps_left(self) -> float:
        """Of those that the last run was given."""
        return self._meter.left

    def play(self, chance: chances.Chance, steps: int | None = None) -> tuple[Any, ...]:
        """The raw values of the scenario's reports. Raises RondelError, also once it has used the `steps`.

        A run that goes deeper than Python usually allows needs a caller that is `with_room`.
        """
        meter = self._meter
        self._take(chance)
        meter.left, meter.paid_for = float(steps or limits.STEPS), _NOTHING
        self._runs += 1
        try:
            results: tuple[Any, ...] = self._run()
        except (Fault, RecursionError) as error:
            raise self._failure(error) from None
        return results

    def play_seeded(self, seed: int, numbers: Iterable[int], results: list[tuple[Any, ...]]) -> None:
        """As `play` with `Seeded(seed, number)` for each in turn. Those before a failure are in `results`."""
        meter, run, steps, before = self._meter, self._run, float(limits.STEPS), len(results)
        self._take(chance := chances.Seeded(seed))
        try:
            for _ in chance.runs(seed, numbers):
                meter.left, meter.paid_for = steps, _NOTHING
                results.append(run())
        except (Fault, RecursionError) as error:
            raise self._failure(error) from None
        finally:
            self._runs += len(results) - before

    def _take(self, chance: chances.Chance) -> None:
        self._chance, self._state["die"] = chance, chance.die
        self._state["handful"] = (
            chance.handful if type(chance) is chances.Seeded else partial(chances.handful, chance.die)
        )

    def _failure(self, error: Fault | RecursionError) -> RondelError:
        self._state.update(self._columns_at_start)  # The run's own may hold most of the memory allowed.
        return RondelError(self._module.locate(error))

    def value_of(self, var: ir.Var) -> Any:
        """A shared variable, or a column as a mapping from things. It is empty if no rule reads it."""
        return self._state.get(self._module.name(var), {})

    def _draw(self, cards: tuple[Any, ...], number: int, card: Type) -> tuple[Any, ...]:
        printer, names = self._module.printer, self._module.program.name_field.column
        return chances.draw(
            self._meter,
            self._chance,
            cards,
            number,
            lambda value: printer.told(value, card, self.value_of(names)),
        )
