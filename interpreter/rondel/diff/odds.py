"""How the results of one scenario moved: exactly if both releases can afford that, and else by sampling."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from statistics import NormalDist
from typing import Literal, NamedTuple

from rondel.base.diagnostics import Diagnostic
from rondel.base.words import in_words
from rondel.lab import intervals, work
from rondel.lab.comparing import AFFORDABLE_STATES
from rondel.lab.intervals import Estimate
from rondel.lab.jobs import Job
from rondel.lab.results import Result
from rondel.lab.sampling import Effort, FailedRun, simulate, within
from rondel.lab.variants import Variant

_FALSE_ALARMS = 0.05
"""The chance that any sampled figure at all is said to have moved, when none has."""
_TRUNCATED = 1e-6


class Figure(NamedTuple):
    label: str
    is_chance: bool
    before: Estimate
    after: Estimate
    has_moved: bool = False

    @property
    def change(self) -> Estimate:
        return intervals.difference(self.after, self.before)

    @property
    def distance(self) -> float:
        return abs(float(self.change.value))


class Shift(NamedTuple):
    scenario: str
    method: Literal["exact", "truncated", "sampled", "failed"]
    figures: tuple[Figure, ...] = ()
    failure: tuple[Diagnostic, ...] = ()


def shifts(pairs: Sequence[tuple[Variant, Variant]], effort: Effort) -> list[Shift]:
    found = [_exact(pair) or _sampled(pair, _share(effort, at, len(pairs))) for at, pair in enumerate(pairs)]
    sampled = sum(len(each.figures) for each in found if each.method == "sampled")
    wider = NormalDist().inv_cdf(1 - _FALSE_ALARMS / 2 / max(1, sampled)) / intervals.Z

    def judged(figure: Figure, method: str) -> Figure:
        doubt = wider * figure.change.margin if method == "sampled" else _TRUNCATED * (method == "truncated")
        return figure._replace(has_moved=figure.distance > doubt)

    return [each._replace(figures=tuple(judged(f, each.method) for f in each.figures)) for each in found]


def _share(effort: Effort, at: int, parts: int) -> Effort:
    return replace(effort, progress=within(effort.report, at / parts, (at + 1) / parts))


def _exact(pair: tuple[Variant, Variant]) -> Shift | None:
    solved = []
    for variant in pair:
        solved.append(work.solve(Job.of(variant), AFFORDABLE_STATES))
        if solved[-1].method not in ("exact", "truncated"):
            return None
    figures = tuple(_figures(solved[0].results, solved[1].results, intervals.known(Fraction(0))))
    is_exact = all(each.method == "exact" for each in solved)
    return Shift(pair[1].symbol.name, "exact" if is_exact else "truncated", figures)


def _sampled(pair: tuple[Variant, Variant], effort: Effort) -> Shift:
    name, played = pair[1].symbol.name, []
    for at, variant in enumerate(pair):
        try:
            played.append(simulate(variant, _share(effort, at, len(pair)), (), (), False))
        except FailedRun as run:
            return Shift(name, "failed", failure=run.diagnostics)
        if played[-1].interrupted:
            raise KeyboardInterrupt
    never = intervals.chance(0, played[0].runs)
    return Shift(name, "sampled", tuple(_figures(played[0].results, played[1].results, never)))


def _figures(before: dict[str, Result], after: dict[str, Result], never: Estimate) -> Iterator[Figure]:
    """Each result's mean. Where it has none, or exactly the same one, the chance of each of its values."""
    for name, now in after.items():
        if not (was := before.get(name)) or was.sort != now.sort:
            continue
        if was.mean and now.mean:
            is_chance = now.sort == "yes/no"
            yield Figure(f"{'chance of' if is_chance else 'mean'} {name}", is_chance, was.mean, now.mean)
            if now.mean.is_sampled or was.mean != now.mean or was.outcomes == now.outcomes:
                continue
        for value in was.outcomes | now.outcomes:
            chances = (each.outcomes.get(value, never) for each in (was, now))
            yield Figure(f"chance of {name} = {in_words(value)}", True, next(chances), next(chances))
