"""Puts a table of answers in front of each routine that is called often, for as long as that pays.

A routine is first watched, to learn what a call costs. With a table, its credit grows by what each answer
found saves, and falls by what each one missed costs. Once the credit is gone, so is the table.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import Any, ClassVar, NamedTuple

from rondel.compiler import ir
from rondel.compiler.emit import Module
from rondel.compiler.emit.function import PARTS_PER_STEP
from rondel.compiler.remember.keys import HELPERS, key_parts, words_in
from rondel.compiler.remember.sight import Sight, Sights


class Prices(NamedTuple):
    """Times, in steps. They decide only what is worth remembering."""

    watched_calls: int = 40
    look_up: float = 2.5
    key_part: float = 0.4
    miss: float = 15
    word: float = 0.25
    credit: float = 200
    """As a number of answers found."""


PRICES = Prices()
MOST_WORDS = 1_500_000
"""In all the tables of a process: about 12 MB."""
_LARGE = 4000
"""Words in one key with its answer."""
_WORDS_PER_ANSWER = 20
_MOST_TABLES = 1000
_SHARE_MEASURED, _random = 0.1, Random(0).random
"""Measuring an answer costs about as much as working it out, so most are taken to be like the last."""

_LOOK_UP = """
def {name}({params}):
 global found_by_{name}, saved
 try: known = {answers}.get(key := ({key}))
 except keyless: key = known = None
 if known is None or (left := meter.left - known[1]) < 0.0: return {missing}(key, ({params}))
 meter.left = left
 found_by_{name} += 1
 saved += {saving}
 {counting}
 return known[0]
"""
_COUNTING = "for at, times in known[2]: counts[at] += times"


class Memory:
    def __init__(self, module: Module) -> None:
        self.module, self.sights = module, Sights()
        module.globals.update(HELPERS, saved=0.0)
        self.tables: list[Table] = []

    def watch(self, entry: ir.Routine) -> None:
        """All that it calls must be defined, and the state must be as the set-up left it."""
        *routines, _ = ir.callees_first([entry])
        self.tables = [Table(self, routine) for routine in routines[:_MOST_TABLES] if not routine.recursive]


class Table:
    _in_use: ClassVar[list[dict[Any, Any]]] = []
    _words = 0

    def __init__(self, memory: Memory, routine: ir.Routine) -> None:
        self._memory, self._routine = memory, routine
        self._state, self._meter = memory.module.globals, memory.module.meter
        self._name = memory.module.name(routine)
        self._work_out: Callable[..., Any] = self._state[self._name]
        self._answers: dict[object, tuple[Any, float, tuple[tuple[int, int], ...]]] = {}
        """Each with its steps, and what it added to which counts."""
        self._counts: list[int] = []
        self._calls = self._words_each = 0
        self._steps = self._look_up = self._saving = self._credit = 0.0
        self._state[self._name] = self._watched

    def _watched(self, *args: Any) -> Any:
        left = self._meter.left
        answer = self._work_out(*args)
        self._steps += left - self._meter.left
        self._calls += 1
        if self._calls == PRICES.watched_calls:
            self._close()
            unpaid = self._memory.module.light.get(self._routine, 0) / PARTS_PER_STEP
            cost = self._steps / self._calls + unpaid
            if cost >= PRICES.look_up and (sight := self._memory.sights.of(self._routine)):
                self._open(sight, cost)
        return answer

    def _open(self, sight: Sight, cost: float) -> None:
        module = self._memory.module
        key = key_parts(module, self._routine, sight)
        self._look_up = PRICES.look_up + PRICES.key_part * len(key)
        self._saving = cost - self._look_up
        if self._saving < 0:
            return
        self._credit = PRICES.credit * self._saving
        self._counts = [module.counted[point] for point in sight.points]
        self._state[f"found_by_{self._name}"] = 0
        source = _LOOK_UP.format(
            name=self._name,
            saving=self._saving,
            params="".join(f"{module.name(param)}, " for param in self._routine.params),
            key="".join(f"{part}, " for part in key),
            answers=module.constant(self._answers),
            missing=module.constant(self._missing),
            counting=_COUNTING if self._counts else "",
        )
        exec(source, self._state)

    def _close(self) -> None:
        self._state[self._name] = self._work_out
        self._answers.clear()

    def _missing(self, key: tuple[Any, ...] | None, args: tuple[Any, ...]) -> Any:
        meter, counts = self._meter, self._state["counts"]
        left, paid_for, before = meter.left, meter.paid_for, [(at, counts[at]) for at in self._counts]
        saved = self._state["saved"]
        answer = self._work_out(*args)
        steps = left - meter.left
        if not 0 < self._words_each < _LARGE or _random() < _SHARE_MEASURED:
            self._words_each = _WORDS_PER_ANSWER + words_in((key, answer), _LARGE)
        words = self._words_each
        if key is not None and words < _LARGE and meter.paid_for is paid_for:
            added = tuple([(at, counts[at] - times) for at, times in before if counts[at] != times])
            self._make_room(words + 10 * len(added))
            self._answers[key] = answer, steps, added
        elif key and words_in(key, _LARGE) > _LARGE:
            for table in self._memory.tables:  # Each would be slow to find that the state is so large.
                table._close()
        found, self._state[f"found_by_{self._name}"] = self._state[f"found_by_{self._name}"], 0
        # Where other tables have made this routine quick, its own saves that much less.
        saving = max(0, self._saving - (self._state["saved"] - saved))
        self._credit += found * saving - self._look_up - PRICES.miss - PRICES.word * words
        if self._credit < 0:
            self._close()
        return answer

    def _make_room(self, words: int) -> None:
        Table._words += words
        if Table._words > MOST_WORDS:
            full, Table._in_use, Table._words = Table._in_use, [], words
            for answers in full:
                answers.clear()
        if not self._answers:
            Table._in_use.append(self._answers)
