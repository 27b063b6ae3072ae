"""Fills a sweep's cells: exactly where that is affordable, and by sampling elsewhere."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from fractions import Fraction
from hashlib import blake2s
from typing import NamedTuple

from rondel.api import Scenario, fresh_seed
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.lab import intervals, work
from rondel.lab.conditions import Condition, read_condition, refuse, result_type, unknown
from rondel.lab.executors import Executor, hire
from rondel.lab.intervals import Estimate
from rondel.lab.results import Result, sort_of
from rondel.lab.sampling import Progress, Sampling, carry_out
from rondel.lab.sweeps import Axis, Sweep

AFFORDABLE_STATES = 5_000
"""A cell whose exact odds need more situations than this at once is sampled."""

RUNS = 2_000
"""For each sampled cell, unless asked otherwise. It gives a chance to within about two points."""

_SHARE_OF_TRYING = 0.1
"""How much of a sampled cell's work the progress bar puts down to trying for its exact odds."""


class Cell(NamedTuple):
    labels: tuple[str, ...]
    """Its option on each axis."""
    scenario: Scenario
    method: str
    """exact, truncated, sampled, failed, or skipped after Ctrl-C."""
    results: dict[str, Result]
    seed: int | None = None
    runs: int | None = None
    failure: tuple[Diagnostic, ...] = ()
    precise: bool | None = None


class Measure(NamedTuple):
    """The figure that is compared: the mean of a result, or the chance that a condition on it holds."""

    result: str
    condition: Condition | None
    is_chance: bool

    def __str__(self) -> str:
        return f"chance of {self.condition or self.result}" if self.is_chance else f"mean {self.result}"

    def of(self, cell: Cell) -> Estimate | None:
        result = cell.results.get(self.result)
        if result is None or self.condition is None:
            return result and result.mean
        if not result.outcomes:
            return None
        chances = [p.value for value, p in result.outcomes.items() if self.condition.holds(value)]
        if cell.runs is None:
            return intervals.known(Fraction(sum(chances)))
        return intervals.chance(round(sum(chances) * cell.runs), cell.runs)


class Entry(NamedTuple):
    cell: Cell
    figure: Estimate | None
    change: Estimate | None
    """From the baseline in its row; None for the baseline itself."""


class Outclassed(NamedTuple):
    """An option that is nowhere better than another, and somewhere worse."""

    option: str
    by: str
    certain: bool
    """False if in some row the intervals leave room for it to be better."""


class Comparison(NamedTuple):
    name: str
    seed: int
    measure: Measure
    better: int
    """1 if higher is better, -1 if lower is, and 0 if nobody said which outcome is wanted."""
    options: Axis
    """What is compared: the first axis that is not numbers, or else the first."""
    baseline: str
    others: tuple[Axis, ...]
    rows: dict[tuple[str, ...], dict[str, Entry]]
    """For each combination on the other axes, the entry of each option."""
    interrupted: bool

    @property
    def entries(self) -> list[Entry]:
        return [entry for row in self.rows.values() for entry in row.values()]

    def outclassed(self) -> list[Outclassed]:
        """For each option that has a better, the best of those."""
        way = self.better
        if self.options.is_numeric or not way:
            return []
        columns = {
            option: [figure for row in self.rows.values() if (figure := row[option].figure)]
            for option in self.options.options
        }
        whole = {option: column for option, column in columns.items() if len(column) == len(self.rows)}
        best_first = sorted(whole, key=lambda option: -way * sum(each.value for each in whole[option]))
        found = []
        for option, column in whole.items():
            betters = []
            for other in best_first:
                pairs = (column, whole[other]) if way > 0 else (whole[other], column)
                leads = [] if other == option else list(map(intervals.difference, *pairs))
                if min((lead.sign for lead in leads), default=0) < 0 and all(e.sign <= 0 for e in leads):
                    betters.append(Outclassed(option, other, all(lead.high <= 0 for lead in leads)))
            found += sorted(betters, key=lambda each: not each.certain)[:1]
        return found


def compare(
    scenario: Scenario,
    vary: Sequence[str] = (),
    toggle: Sequence[str] = (),
    *,
    result: str | None = None,
    against: str | None = None,
    lower_is_better: bool = False,
    max_states: int = AFFORDABLE_STATES,
    runs: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda share: None,
) -> Comparison:
    """Sweep inputs such as `armor=0..10`. With `max_states=0`, every cell is sampled. Raises UsageError."""
    sweep = Sweep(scenario, vary, toggle)
    at = next((at for at, axis in enumerate(sweep.axes) if not axis.is_numeric), 0)
    options = sweep.axes[at]
    baseline = next(iter(options.options)) if against is None else against.strip().strip("[]`")
    if baseline not in options.options:
        unknown(f"option of `{options.name}` called", baseline, list(options.options))
    measure = _measure(scenario, result)
    seed = fresh_seed() if seed is None else seed
    runs = RUNS if runs is None and precision is None else runs
    cells = [Cell(labels, each, "skipped", {}) for labels, each in sweep.cells()]
    samplings: dict[int, Sampling] = {}
    interrupted = True
    with suppress(KeyboardInterrupt), hire(jobs, scheduler) as executor:
        done = _solve(cells, executor, max_states, progress) if max_states else 0
        for index, cell in enumerate(cells):
            if cell.method == "skipped":
                own_seed = _seed_of(seed, cell.scenario)
                samplings[index] = Sampling(
                    cell.scenario, own_seed, runs, precision, measure.condition or measure.result
                )
        carry_out(list(samplings.values()), executor, lambda share: progress(done + (1 - done) * share))
        interrupted = False
    for index, sampling in samplings.items():
        cells[index] = _sampled(cells[index], sampling)
    asked, measure = measure, _settled(measure, cells)
    better = 0 if measure != asked else -1 if lower_is_better else 1
    others = (*sweep.axes[:at], *sweep.axes[at + 1 :])
    rows = _rows(cells, at, baseline, measure)
    return Comparison(scenario.name, seed, measure, better, options, baseline, others, rows, interrupted)


def _measure(scenario: Scenario, text: str | None) -> Measure:
    if not scenario.symbol.reports:
        refuse("This scenario has no results to compare.", "Add a line such as `report total = ...`.")
    name = next(iter(scenario.symbol.reports)) if text is None else text.strip()
    if name.isidentifier():
        return Measure(name, None, sort_of(result_type(scenario, name)) != "number")
    condition = read_condition(name, scenario)
    return Measure(condition.result, condition, True)


def _settled(measure: Measure, cells: list[Cell]) -> Measure:
    """A result with no mean is compared by the chance of its first value; one that all cells share if any."""
    results = [cell.results[measure.result] for cell in cells if cell.results]
    if measure.condition or all(result.mean for result in results):
        return measure
    if results[0].sort == "number":
        return Measure(measure.result, Condition(measure.result, "!=", None), True)
    seen = Counter(value for result in results for value in result.outcomes)
    value = max(seen, key=lambda value: (value is not None, seen[value]), default=None)
    return Measure(measure.result, Condition(measure.result, "=", value), True)


def _seed_of(seed: int, scenario: Scenario) -> int:
    """Cells must be independent for their differences to have sound intervals."""
    key = repr((seed, sorted(scenario.values.items()))).encode(errors="backslashreplace")
    return int.from_bytes(blake2s(key, digest_size=5).digest())


def _solve(cells: list[Cell], executor: Executor, max_states: int, progress: Progress) -> float:
    """Fill the cells that are affordable. Gives the share of all the work that is then done."""
    untried = deque(range(len(cells)))
    waiting: deque[tuple[int, Future[work.Solution]]] = deque()
    done = 0.0
    while untried or waiting:
        while untried and len(waiting) < executor.room:
            index = untried.popleft()
            waiting.append(
                (index, executor.submit(work.solve, work.job_for(cells[index].scenario), max_states))
            )
        index, future = waiting.popleft()
        method, results = future.result()
        if method != "unaffordable":
            failure = _why_failed(cells[index].scenario, max_states) if method == "failed" else ()
            cells[index] = cells[index]._replace(method=method, results=results, failure=failure)
        done += _SHARE_OF_TRYING if method == "unaffordable" else 1
        progress(done / len(cells))
    return done / len(cells)


def _why_failed(scenario: Scenario, max_states: int) -> tuple[Diagnostic, ...]:
    try:
        scenario.odds(max_states=max_states)
    except RondelError as error:
        return error.diagnostics
    return (work.NOT_REPEATED,)


def _sampled(cell: Cell, sampling: Sampling) -> Cell:
    played = sampling.simulation()
    if played.failure:
        return cell._replace(method="failed", seed=played.seed, runs=played.runs, failure=played.failure)
    if not played.runs:
        return cell
    return cell._replace(
        method="sampled", results=played.results, seed=played.seed, runs=played.runs, precise=played.precise
    )


def _rows(
    cells: list[Cell], at: int, baseline: str, measure: Measure
) -> dict[tuple[str, ...], dict[str, Entry]]:
    rows: dict[tuple[str, ...], dict[str, Entry]] = {}
    for cell in cells:
        row = rows.setdefault((*cell.labels[:at], *cell.labels[at + 1 :]), {})
        row[cell.labels[at]] = Entry(cell, measure.of(cell), None)
    for row in rows.values():
        base = row[baseline].figure
        for option, entry in row.items():
            if base and entry.figure and option != baseline:
                row[option] = entry._replace(change=intervals.difference(entry.figure, base))
    return rows
