"""Plays scenarios many times.

Run `i` follows from the seed and `i` alone, whoever plays it. Runs are handed out in batches, sized to take a
moment each, and added up in order. To reach a precision, the goal is raised each time that it is met with too
wide a margin. Timing only sizes the batches, so it never changes a result.
"""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from hashlib import blake2s
from math import ceil, inf
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.lab import intervals, work
from rondel.lab.conditions import Condition, must_be_whole, read_condition, refuse, result_type
from rondel.lab.executors import Executor, open_executor
from rondel.lab.intervals import Estimate
from rondel.lab.jobs import Job
from rondel.lab.results import Result
from rondel.lab.usage import Use
from rondel.lab.variants import Variant

if TYPE_CHECKING:
    from rondel.lab.coach.replies import Coaching

RUNS = 10_000
"""When neither a number of runs nor a precision is asked for."""

MOST_RUNS = 100_000_000
"""Where the search for a precision ends, unless a number of runs is given too."""

MOST_JOBS = 1_024

SHARE_OF_COACHING = 0.6
"""Of the progress bar."""

_FIRST_LOOK = 1_000
_BATCH_SECONDS = 0.1
_MOST_IN_BATCH = 20_000
_SECONDS_BETWEEN_PARTIALS = 0.25

Progress: TypeAlias = Callable[[float], None]
"""Told the share of the work that is done, from 0 to 1."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one part of some work."""
    return lambda share: progress(start + (end - start) * share)


@dataclass(frozen=True)
class Effort:
    """How much to sample, and where. Raises UsageError."""

    seed: int
    runs: int | None
    precision: float | None
    jobs: int | None
    scheduler: str | None
    progress: Progress | None
    on_partial: Callable[[Any], None] | None = None

    def __post_init__(self) -> None:
        must_be_whole("seed", self.seed)
        must_be_whole("runs", self.runs, least=1)
        must_be_whole("jobs", self.jobs, least=1, most=MOST_JOBS)
        margin = self.precision
        if margin is not None and not (isinstance(margin, int | float | Fraction) and 0 < margin < inf):
            refuse(f"`precision` is a margin above 0, such as 0.05, and {margin!r} is not.")

    def report(self, share: float) -> None:
        if self.progress:
            self.progress(share)

    def streaming(self, so_far: Callable[[], object]) -> Effort:
        """The same, but its reports now and then hand `on_partial` what a Ctrl-C would give."""
        due = 0.0

        def report(share: float) -> None:
            nonlocal due
            self.report(share)
            if self.on_partial and time.perf_counter() >= due:
                with suppress(FailedRun):  # It is raised again at the end.
                    self.on_partial(so_far())
                due = time.perf_counter() + _SECONDS_BETWEEN_PARTIALS

        return replace(self, progress=report)


class FailedRun(RondelError):
    """Run `number` of this `seed` is the first of a simulation to fail. `Scenario.run` replays it."""

    def __init__(self, *diagnostics: Diagnostic, seed: int = 0, number: int = 0) -> None:
        super().__init__(*diagnostics)
        self.seed = seed
        self.number = number
        self.tactics = ""
        """What the coach had added to the rules."""


class Found(NamedTuple):
    """The runs that met some conditions."""

    conditions: tuple[Condition, ...]
    runs: int
    chance: Estimate
    first: int | None


class Simulation(NamedTuple):
    """Runs 0 to `runs - 1` of a seed, added up."""

    name: str
    values: dict[str, str]
    """The inputs and settings that were changed."""
    seed: int
    runs: int
    results: dict[str, Result]
    found: Found | None
    precise: bool | None
    """Whether the precision asked for was reached."""
    interrupted: bool
    usage: tuple[Use, ...] = ()
    coaching: Coaching | None = None


class Sampling:
    """One simulation in progress."""

    def __init__(
        self,
        scenario: Variant,
        seed: int,
        runs: int | None,
        precision: float | None,
        watched: Sequence[str | Condition] = (),
        wanted: tuple[Condition, ...] = (),
    ) -> None:
        """The precision is of the `watched` results and chances of conditions; by default of all results."""
        self._name, self._values = scenario.symbol.name, scenario.values
        self._job = Job.of(scenario)
        self._reports = scenario.symbol.reports
        self._seed, self._precision, self._watched = seed, precision, watched
        self._wanted = wanted
        self._most = runs or (MOST_RUNS if precision else RUNS)
        self._goal = min(_FIRST_LOOK, self._most) if precision else self._most
        self._expected = self._goal
        self._handed_out = 0
        self._batch_size = 2
        self._played = work.Batch()

    @property
    def has_more(self) -> bool:
        return self._handed_out < self._goal and not self._played.failed

    @property
    def has_failed(self) -> bool:
        return self._played.failed

    @property
    def share_done(self) -> float:
        return 1.0 if self._played.failed else self._played.runs / self._expected

    def hand_out(self, executor: Executor) -> Future[tuple[work.Batch, float]]:
        numbers = range(self._handed_out, min(self._handed_out + self._batch_size, self._goal))
        self._handed_out = numbers.stop
        return executor.submit(work.play, self._job, self._seed, numbers, self._wanted)

    def take_in(self, batch: work.Batch, seconds: float) -> None:
        """Batches come in the order they were handed out."""
        self._played = self._played.then(batch)
        fitting = int(batch.runs * min(16, _BATCH_SECONDS / max(seconds, 1e-6)))
        self._batch_size = max(1, min(fitting, _MOST_IN_BATCH))
        # The goals follow from the results alone, never from timing, so neither does the stopping point.
        if (
            self._precision
            and self._played.runs == self._goal
            and (margin := self._margin()) > self._precision
        ):
            growth = max(1.1, min(margin / self._precision, 1e6) ** 2 * 1.05)
            self._expected = min(ceil(self._goal * growth), self._most)
            self._goal = min(self._expected, self._goal * 10)

    def _results(self) -> dict[str, Result]:
        tallies = zip(self._reports.items(), self._played.tallies, strict=False)
        return {name: tally.result(self._played.runs, var.type) for (name, var), tally in tallies}

    def _margin(self) -> float:
        results, runs = self._results(), self._played.runs
        figures = (
            results[each] if isinstance(each, str) else each.chance(results[each.result], runs)
            for each in self._watched or results
        )
        return max((each.margin for each in figures if each), default=0.0)

    def simulation(self) -> Simulation:
        """Raises FailedRun."""
        played, found = self._played, None
        if played.failed:
            raise FailedRun(
                *work.failure_of(self._job, self._seed, played.runs), seed=self._seed, number=played.runs
            )
        if self._wanted and played.runs:
            chance = intervals.chance(played.matches, played.runs)
            found = Found(self._wanted, played.matches, chance, played.first_match)
        precise = played.runs > 0 and self._margin() <= self._precision if self._precision else None
        interrupted = played.runs < self._goal
        return Simulation(
            self._name,
            self._values,
            self._seed,
            played.runs,
            self._results(),
            found,
            precise,
            interrupted,
            played.usage.uses(),
        )


def seed_of(seed: int, values: dict[str, str]) -> int:
    """One of its own for each part of some work: differences have sound intervals only if they are apart."""
    key = repr((seed, sorted(values.items()))).encode(errors="backslashreplace")
    return int.from_bytes(blake2s(key, digest_size=5).digest())


def carry_out(samplings: Sequence[Sampling], executor: Executor, progress: Progress) -> None:
    """Keep the executor busy until every sampling has reached its goal or failed."""
    waiting: deque[tuple[Sampling, Future[tuple[work.Batch, float]]]] = deque()
    ready = deque(samplings)
    done = 0.0
    while True:
        while ready and len(waiting) < executor.room:
            if ready[0].has_more:
                waiting.append((ready[0], ready[0].hand_out(executor)))
            else:
                ready.popleft()
        if not waiting:
            return
        sampling, future = waiting.popleft()
        if not sampling.has_failed:
            before, had_more = sampling.share_done, sampling.has_more
            sampling.take_in(*future.result())
            if sampling.has_more and not had_more:
                ready.appendleft(sampling)
            done += sampling.share_done - before
            progress(round(done / len(samplings), 9))


def coach_each_side(
    scenario: Variant, seed: int, executor: Executor, progress: Progress, note: Callable[[Coaching], object]
) -> Variant:
    """The scenario with the tactics that were found. `note` is told of them, also before a Ctrl-C goes on."""
    from rondel.lab.coach.replies import Replies

    replies = Replies(scenario, seed, executor)
    try:
        return scenario.with_rules(replies.run(progress).tactics)
    finally:
        note(replies.coaching)


def simulate(
    scenario: Variant, effort: Effort, results: Sequence[str], find: Sequence[str], coach: bool
) -> Simulation:
    """After Ctrl-C, it gives the runs played by then. Raises UsageError and FailedRun."""
    for result in results:
        result_type(scenario, result)
    wanted = tuple(read_condition(text, scenario) for text in find)
    sampling = Sampling(scenario, effort.seed, effort.runs, effort.precision, results, wanted)
    coaching: list[Coaching] = []

    def so_far() -> Simulation:
        return sampling.simulation()._replace(coaching=next(iter(coaching), None))

    effort = effort.streaming(so_far)
    with suppress(KeyboardInterrupt), open_executor(effort.jobs, effort.scheduler) as executor:
        if coach:
            searching = within(effort.report, 0, SHARE_OF_COACHING)
            scenario = coach_each_side(scenario, effort.seed, executor, searching, coaching.append)
            sampling = Sampling(scenario, effort.seed, effort.runs, effort.precision, results, wanted)
        carry_out([sampling], executor, within(effort.report, SHARE_OF_COACHING * coach, 1))
    try:
        return so_far()
    except FailedRun as run:
        run.tactics = "".join(each.tactics for each in coaching)
        raise
