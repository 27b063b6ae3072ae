"""What a worker does: play a batch of runs, or solve one cell.

A job carries the text of its rules, so a worker needs no shared disk. It checks that text once, and keeps the
machines of its latest jobs. Spans do not travel, so a failure is only noted, and met again by whoever asked.
"""

from __future__ import annotations

import json
import threading
import time
import zlib
from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Source
from rondel.check import check_pack, requests
from rondel.compiler.machine import Machine
from rondel.lab.conditions import Condition
from rondel.lab.intervals import known
from rondel.lab.results import Result, Tally, sort_of, tally
from rondel.lab.variants import Variant
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.runtime.chance import Seeded
from rondel.runtime.faults import with_room
from rondel.runtime.meter import is_out_of_steps

NEGLIGIBLE = 1e-9
"""Odds that leave out more probability than this, by cutting a depth, are sampled instead."""

NOT_REPEATED = Diagnostic("worker", "This failed on a worker, but not when it was tried again here.")

# The parser, the checker and a machine all hold state, and a Dask worker has threads.
_ONE_AT_A_TIME = threading.Lock()
# The scenario that this process last checked. A forked worker inherits it.
_checked: dict[bytes, Variant] = {}
# The run that last failed here. It may have taken all the time that a run is allowed.
_failed: dict[tuple[Job, int, int], tuple[Diagnostic, ...]] = {}


class Job(NamedTuple):
    """A scenario in a form that can travel."""

    texts: bytes
    """The files of its packs, which of them declares it, and its name. Dice are their own name."""
    values: tuple[tuple[str, str], ...]


class Batch(NamedTuple):
    """Consecutive runs, added up."""

    runs: int = 0
    tallies: tuple[Tally, ...] = ()
    matches: int = 0
    first_match: int | None = None
    failed: bool = False
    """The run after these failed."""

    def then(self, later: Batch) -> Batch:
        both = self.runs and later.runs
        return Batch(
            self.runs + later.runs,
            tuple(map(Tally.merged, self.tallies, later.tallies)) if both else self.tallies or later.tallies,
            self.matches + later.matches,
            later.first_match if self.first_match is None else self.first_match,
            later.failed,
        )


class Solution(NamedTuple):
    """`method` is exact or truncated, with results; or unaffordable or failed, without."""

    method: str
    results: dict[str, Result]


def job_for(scenario: Variant) -> Job:
    texts = _texts(scenario.checker.program.pack, scenario.declared)
    _keep(texts, scenario)
    return Job(texts, tuple(scenario.values.items()))


@with_room
def play(job: Job, seed: int, numbers: range, wanted: tuple[Condition, ...]) -> tuple[Batch, float]:
    """Play the numbered runs, up to the first that fails. Also gives the seconds that they took."""
    rows: list[tuple[Any, ...]] = []
    with _ONE_AT_A_TIME:
        symbol = _scenario(job).symbol
        started = time.perf_counter()
        try:
            play_one = _machine(job).play
            started = time.perf_counter()
            for number in numbers:
                rows.append(play_one(Seeded(seed, number)))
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
    batch = Batch(len(rows), tallies, matches, first_match, failed=len(rows) < len(numbers))
    return batch, time.perf_counter() - started


def solve(job: Job, max_states: int) -> Solution:
    """Work out the odds, if that takes no more than `max_states` situations at once."""
    from rondel.odds.results import exact_odds

    with _ONE_AT_A_TIME:
        scenario = _scenario(job)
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


@lru_cache(maxsize=1)
def _texts(pack: Pack, declared: sym.Scenario) -> bytes:
    packs = pack.with_dependencies()
    plain = [
        [p.name, p.edition, [(s.path, s.text) for s in p.sources], [packs.index(used) for used in p.uses]]
        for p in packs
    ]
    is_dice = declared.sort == "dice expression"
    home = None if is_dice else pack.sources.index(declared.span.source)
    return zlib.compress(json.dumps([plain, home, declared.name]).encode())


def _check(texts: bytes) -> Variant:
    plain, home, name = json.loads(zlib.decompress(texts))
    packs: list[Pack] = []
    for pack_name, edition, files, uses in plain:
        sources = tuple(Source(path, text) for path, text in files)
        packs.append(Pack(pack_name, sources, tuple(packs[at] for at in uses), edition=edition))
    checker = check_pack(packs[-1])
    if home is None:
        return Variant.of(checker, requests.dice_scenario(checker, name), {})
    wanted = ("scenario", name, packs[-1].sources[home])
    scenarios = checker.program.every(sym.Scenario)
    return Variant.of(checker, next(s for s in scenarios if (s.sort, s.name, s.span.source) == wanted), {})


def _keep(texts: bytes, scenario: Variant) -> None:
    _checked.clear()
    _checked[texts] = scenario


@lru_cache(maxsize=64)
def _prepared(job: Job) -> tuple[Variant, list[Machine]]:
    """The scenario, and a place for its machine, so that the two are forgotten together."""
    if job.texts not in _checked:
        _keep(job.texts, _check(job.texts))
    known = _checked[job.texts]
    values = dict(job.values)
    return known if values == known.values else Variant.of(known.checker, known.declared, values), []


def _scenario(job: Job) -> Variant:
    return _prepared(job)[0]


def _machine(job: Job) -> Machine:
    scenario, machines = _prepared(job)
    if not machines:
        machines.append(Machine(scenario.checker.program, scenario.symbol))
    return machines[0]


def failure_of(job: Job, seed: int, number: int) -> tuple[Diagnostic, ...]:
    """Why a run fails. The compiler may have moved the line, so the interpreter says where it is."""
    from rondel.engine.interpreter import Interpreter
    from rondel.engine.tracer import Tracer

    if (job, seed, number) not in _failed:
        play(job, seed, range(number, number + 1), ())
    found = _failed.get((job, seed, number), (NOT_REPEATED,))
    if found[0] is not NOT_REPEATED and not is_out_of_steps(found[0]):
        scenario = _scenario(job)
        try:
            Interpreter(scenario.checker.program).play(scenario.symbol, Seeded(seed, number), Tracer(muted=1))
        except RondelError as error:
            return found if is_out_of_steps(error.diagnostics[0]) else error.diagnostics
    return found
