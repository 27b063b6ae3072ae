"""Fills a sweep's cells: exactly where that is affordable, and by sampling elsewhere.

Every cell is first tried for its exact odds, under a small limit on states. The rest are sampled together,
each from a seed of its own that follows from its values, so no cell depends on which others there are. The
cells are then set out in rows, where each option is measured against the baseline.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
from rondel.lab import dominance, intervals, work
from rondel.lab.conditions import Condition, must_be_whole, read_condition, refuse, result_type, unknown
from rondel.lab.executors import Executor, in_order, open_executor
from rondel.lab.intervals import Estimate
from rondel.lab.jobs import Job
from rondel.lab.results import Result, sort_of
from rondel.lab.sampling import (
    SHARE_OF_COACHING,
    Effort,
    FailedRun,
    Progress,
    Sampling,
    carry_out,
    coach_each_side,
    seed_of,
    within,
)
from rondel.lab.sweeps import Axis, Labels, Sweep
from rondel.lab.usage import Use
from rondel.lab.variants import Variant
from rondel.odds.results import exact_odds

if TYPE_CHECKING:
    from rondel.lab.coach.replies import Coaching

AFFORDABLE_STATES = 5_000
"""A cell whose exact odds need more situations than this at once is sampled."""

RUNS = 2_000
"""For each sampled cell, unless asked otherwise. It gives a chance to within about two points."""

MOST_GLANCED = 250
"""In a sweep of no more cells, each also plays a few runs on the same dice as the others."""

_SHARE_OF_TRYING = 0.1
"""How much of a sampled cell's work the progress bar puts down to trying for its exact odds."""


class Cell(NamedTuple):
    labels: Labels
    values: dict[str, str]
    """Every input and setting that was changed for it."""
    method: str
    """exact, truncated, sampled, failed, or skipped after Ctrl-C."""
    results: dict[str, Result]
    seed: int | None = None
    runs: int | None = None
    failure: tuple[Diagnostic, ...] = ()
    precise: bool | None = None
    usage: tuple[Use, ...] | None = None
    """For a cell that is not sampled it is from a few runs, and in a large sweep unknown."""
    usage_runs: int = 0
    traces: tuple[int, ...] = ()
    """Of a few runs on the same dice in every cell, to tell whether two cells differ at all."""
    coaching: Coaching | None = None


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
        return self.condition.chance(result, cell.runs)


class Measured(NamedTuple):
    """A cell, and the figure that it is compared by."""

    cell: Cell
    figure: Estimate | None
    change: Estimate | None
    """From the baseline in its row; None for the baseline itself."""


class Comparison(NamedTuple):
    name: str
    values: dict[str, str]
    """The inputs and settings that were changed for all cells."""
    seed: int
    measure: Measure
    better: int
    """1 if higher is better, -1 if lower is, and 0 if nobody said which outcome is wanted."""
    options: Axis
    """What is compared: the first axis that is not numbers, or else the first."""
    baseline: str
    others: tuple[Axis, ...]
    rows: dict[Labels, dict[str, Measured]]
    """For each combination on the other axes, the entry of each option."""
    interrupted: bool
    also: tuple[Comparison, ...] = ()
    """The same cells, compared by each further result that was asked for."""

    @property
    def entries(self) -> list[Measured]:
        return [entry for row in self.rows.values() for entry in row.values()]

    def outclassed(self) -> list[dominance.Outclassed]:
        """For each option that has a better, the best of those."""
        if self.options.is_numeric or not self.better:
            return []
        columns = {}
        for option in self.options.options:
            figures = [figure for row in self.rows.values() if (figure := row[option].figure)]
            if len(figures) == len(self.rows):
                columns[option] = [each if self.better > 0 else -each for each in figures]
        return dominance.outclassed(columns)


def compare(
    sweep: Sweep,
    effort: Effort,
    results: Sequence[str],
    against: str | None,
    lower_is_better: bool,
    max_states: int | None,
    coach: bool = False,
) -> Comparison:
    """After Ctrl-C, it gives the cells filled by then. Raises UsageError."""
    must_be_whole("max_states", max_states, least=0)
    max_states = AFFORDABLE_STATES if max_states is None else max_states
    scenario = sweep.scenario
    at = next((at for at, axis in enumerate(sweep.axes) if not axis.is_numeric), 0)
    options = sweep.axes[at]
    baseline = next(iter(options.options)) if against is None else against.strip().strip("[]`")
    if baseline not in options.options:
        unknown(f"option of `{options.name}` called", baseline, list(options.options))
    measures = dict.fromkeys([_measure(scenario, text) for text in results] or [_measure(scenario, None)])
    runs = RUNS if effort.runs is None and effort.precision is None else effort.runs
    variants = dict(sweep.cells())
    cells = {labels: Cell(labels, each.values, "skipped", {}) for labels, each in variants.items()}
    samplings: dict[Labels, Sampling] = {}
    interrupted = True

    def compared_by(asked: Measure, filled: list[Cell]) -> Comparison:
        measure = _settled(asked, filled)
        return Comparison(
            name=scenario.symbol.name,
            values=scenario.values,
            seed=effort.seed,
            measure=measure,
            better=0 if measure != asked else -1 if lower_is_better else 1,
            options=options,
            baseline=baseline,
            others=(*sweep.axes[:at], *sweep.axes[at + 1 :]),
            rows=_rows(filled, at, baseline, measure),
            interrupted=interrupted,
        )

    def so_far() -> Comparison:
        filled = [_sampled(cell, samplings[key]) if key in samplings else cell for key, cell in cells.items()]
        first, *also = (compared_by(measure, filled) for measure in measures)
        return first._replace(also=tuple(also))

    effort = effort.streaming(so_far)
    with suppress(KeyboardInterrupt), open_executor(effort.jobs, effort.scheduler) as executor:
        if coach:
            _coach(variants, cells, effort.seed, executor, within(effort.report, 0, SHARE_OF_COACHING))
        progress = within(effort.report, SHARE_OF_COACHING * coach, 1)
        done = _solve(variants, cells, executor, max_states, progress) if max_states else 0
        watched = [measure.condition or measure.result for measure in measures]
        for labels, cell in cells.items():
            if cell.method == "skipped":
                seed = seed_of(effort.seed, cell.values)
                samplings[labels] = Sampling(variants[labels], seed, runs, effort.precision, watched)
        carry_out(list(samplings.values()), executor, within(progress, done, 1))
        calls = ((Job.of(each), effort.seed) for each in variants.values() if len(cells) <= MOST_GLANCED)
        for labels, (usage, traces) in zip(variants, in_order(executor, work.glance, calls), strict=False):
            uses = usage.uses() if usage.runs else None
            cells[labels] = cells[labels]._replace(usage=uses, usage_runs=usage.runs, traces=traces)
        interrupted = False
    return so_far()


def _measure(scenario: Variant, text: str | None) -> Measure:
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


def _coach(
    variants: dict[Labels, Variant],
    cells: dict[Labels, Cell],
    seed: int,
    executor: Executor,
    progress: Progress,
) -> None:
    for at, (labels, variant) in enumerate(variants.items()):

        def note(coaching: Coaching, labels: Labels = labels) -> None:
            cells[labels] = cells[labels]._replace(coaching=coaching)

        share = within(progress, at / len(cells), (at + 1) / len(cells))
        try:
            variants[labels] = coach_each_side(variant, seed_of(seed, variant.values), executor, share, note)
        except RondelError as error:
            if isinstance(error, UsageError) or error.diagnostics[0].span is None:
                raise  # A fault in the rules is met again when the cell is filled.


def _solve(
    variants: dict[Labels, Variant],
    cells: dict[Labels, Cell],
    executor: Executor,
    max_states: int,
    progress: Progress,
) -> float:
    """Fill the cells that are affordable. Gives the share of all the work that is then done."""
    calls = ((Job.of(variant), max_states) for variant in variants.values())
    done = 0.0
    for labels, (method, results) in zip(variants, in_order(executor, work.solve, calls), strict=True):
        if method != "unaffordable":
            failure = _why_failed(variants[labels], max_states) if method == "failed" else ()
            cells[labels] = cells[labels]._replace(method=method, results=results, failure=failure)
        done += _SHARE_OF_TRYING if method == "unaffordable" else 1
        progress(done / len(cells))
    return done / len(cells)


def _why_failed(scenario: Variant, max_states: int) -> tuple[Diagnostic, ...]:
    try:
        exact_odds(scenario.checker.program, scenario.symbol, max_states=max_states)
    except RondelError as error:
        return error.diagnostics
    return (work.NOT_REPEATED,)


def _sampled(cell: Cell, sampling: Sampling) -> Cell:
    try:
        played = sampling.simulation()
    except FailedRun as run:
        return cell._replace(method="failed", seed=run.seed, runs=run.number, failure=run.diagnostics)
    if not played.runs:
        return cell
    return cell._replace(
        method="sampled",
        results=played.results,
        seed=played.seed,
        runs=played.runs,
        precise=played.precise,
        usage=played.usage,
        usage_runs=played.runs,
    )


def _rows(cells: list[Cell], at: int, baseline: str, measure: Measure) -> dict[Labels, dict[str, Measured]]:
    rows: dict[Labels, dict[str, Measured]] = {}
    for cell in cells:
        row = rows.setdefault((*cell.labels[:at], *cell.labels[at + 1 :]), {})
        row[cell.labels[at]] = Measured(cell, measure.of(cell), None)
    for row in rows.values():
        base = row[baseline].figure
        for option, entry in row.items():
            if base and entry.figure and option != baseline:
                row[option] = entry._replace(change=intervals.difference(entry.figure, base))
    return rows
