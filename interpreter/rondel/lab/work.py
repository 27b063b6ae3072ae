"""What a worker does: play a batch of runs, or solve one cell.

Spans do not travel, so a failure is only noted, and met again by whoever asked.
"""

from __future__ import annotations

import time
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple
from zlib import crc32

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.gc import gc_paused
from rondel.lab.conditions import Condition
from rondel.lab.intervals import known
from rondel.lab.jobs import ONE_AT_A_TIME, Job
from rondel.lab.results import Result, Tally, sort_of, tally
from rondel.lab.usage import Counted, Usage
from rondel.runtime.chance import Seeded
from rondel.runtime.faults import with_room
from rondel.runtime.meter import is_out_of_steps

NEGLIGIBLE = 1e-9
"""Odds that leave out more probability than this, by cutting a depth, are sampled instead."""

_GLANCE_RUNS = 200
_GLANCE_STEPS = 1_000_000

NOT_REPEATED = Diagnostic("worker", "This failed on a worker, but not when it was tried again here.")

# The run that last failed here. It may have taken all the time that a run is allowed.
_failed: dict[tuple[Job, int, int], tuple[Diagnostic, ...]] = {}


class Batch(NamedTuple):
    """Consecutive runs, added up."""

    runs: int = 0
    tallies: tuple[Tally, ...] = ()
    matches: int = 0
    first_match: int | None = None
    failed: bool = False
    """The run after these failed."""
    usage: Usage = Usage()

    def then(self, later: Batch) -> Batch:
        both = self.runs and later.runs
        return Batch(
            self.runs + later.runs,
            tuple(map(Tally.merged, self.tallies, later.tallies)) if both else self.tallies or later.tallies,
            self.matches + later.matches,
            later.first_match if self.first_match is None else self.first_match,
            later.failed,
            self.usage.merged(later.usage),
        )


class Glance(NamedTuple):
    usage: Usage
    traces: tuple[int, ...]


class Solution(NamedTuple):
    """`method` is exact or truncated, with results; or unaffordable or failed, without."""

    method: str
    results: dict[str, Result]


@with_room
def play(job: Job, seed: int, numbers: range, wanted: tuple[Condition, ...]) -> tuple[Batch, float]:
    """Play the numbered runs, up to the first that fails. Also gives the seconds that they took."""
    rows: list[tuple[Any, ...]] = []
    usage = Usage()
    with ONE_AT_A_TIME:
        symbol = job.scenario.symbol
        started = time.perf_counter()
        try:
            counted = job.made(Counted)
            counted.take_usage(0)  # Ctrl-C or a failure may have left some.
            started = time.perf_counter()
            with gc_paused():  # A run's values hold no cycles.
                counted.machine.play_seeded(seed, numbers, rows)
            usage = counted.take_usage(len(rows))
        except RondelError as error:
            _failed.clear()
            _failed[job, seed, numbers[len(rows)]] = error.diagnostics
    types = {name: var.type for name, var in symbol.reports.items()}
    counts = [Counter[Any]() for _ in types]
    matches, first_match = 0, None
    for row, times in Counter(rows).items():
        for count, raw in zip(counts, row, strict=True):
            count[raw] += times
        if wanted:
            raws = dict(zip(types, row, strict=True))
            if all(each.holds(types[each.result].result(raws[each.result])) for each in wanted):
                matches += times
                first_match = numbers[rows.index(row)] if first_match is None else first_match
    tallies = tuple(map(tally, counts, types.values())) if rows else ()
    batch = Batch(len(rows), tallies, matches, first_match, len(rows) < len(numbers), usage)
    return batch, time.perf_counter() - started


@with_room
def glance(job: Job, seed: int) -> Glance:
    """Play a few runs: as many as fit in a moment."""
    traces: list[int] = []
    with ONE_AT_A_TIME, suppress(RondelError):
        counted, steps = job.made(Counted), float(_GLANCE_STEPS)
        counted.take_usage(0)
        usage = Usage()
        with suppress(RondelError):
            while len(traces) < _GLANCE_RUNS and steps > 0:
                row = counted.machine.play(chance := Seeded(seed, len(traces)), _GLANCE_STEPS)
                traces.append(trace_of(row, chance))
                steps -= _GLANCE_STEPS - counted.machine.steps_left
            usage = counted.take_usage(len(traces))
        return Glance(usage, tuple(traces))
    return Glance(Usage(), ())


def trace_of(row: tuple[Any, ...], chance: Seeded) -> int:
    """The same for two runs of one seed if they threw the same dice, and came to the same results."""
    return crc32(ascii((row, chance.die(1 << 32))).encode())


def solve(job: Job, max_states: int) -> Solution:
    """Work out the odds, if that takes no more than `max_states` situations at once."""
    from rondel.odds.results import exact_odds

    with ONE_AT_A_TIME:
        scenario = job.scenario
        try:
            odds = exact_odds(scenario.checker.program, scenario.symbol, max_states=max_states)
        except RondelError as error:
            too_much = error.diagnostics[0].code in ("too-many-states", "limit")
            return Solution("unaffordable" if too_much else "failed", {})
    if odds.lost > NEGLIGIBLE:
        return Solution("unaffordable", {})
    results = {
        name: Result(
            sort_of(scenario.symbol.reports[name].type),
            None if found.mean is None else known(found.mean),
            {value: known(p) for value, p in found.outcomes.items()},
        )
        for name, found in odds.results.items()
    }
    return Solution(odds.method, results)


def failure_of(job: Job, seed: int, number: int) -> tuple[Diagnostic, ...]:
    """Why a run fails. The compiler may have moved the line, so the interpreter says where it is."""
    from rondel.engine.interpreter import Interpreter
    from rondel.engine.tracer import Tracer

    if (job, seed, number) not in _failed:
        play(job, seed, range(number, number + 1), ())
    found = _failed.get((job, seed, number), (NOT_REPEATED,))
    if found[0] is not NOT_REPEATED and not is_out_of_steps(found[0]):
        scenario = job.scenario
        try:
            Interpreter(scenario.checker.program).play(scenario.symbol, Seeded(seed, number), Tracer(muted=1))
        except RondelError as error:
            return found if is_out_of_steps(error.diagnostics[0]) else error.diagnostics
    return found
