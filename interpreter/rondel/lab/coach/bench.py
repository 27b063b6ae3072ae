"""One scenario on the workers: how long its fights are, when to cut one short, and what has been spent."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any, TypeVar

from rondel.lab import work
from rondel.lab.coach import trials
from rondel.lab.coach.lines import Side
from rondel.lab.coach.player import Player
from rondel.lab.coach.trials import Fight
from rondel.lab.executors import Executor, in_order
from rondel.lab.jobs import ONE_AT_A_TIME, Job
from rondel.lab.sampling import FailedRun, seed_of
from rondel.lab.usage import Usage
from rondel.lab.variants import Variant

T = TypeVar("T")

_FIRST_CAPS = 100_000, 2_000_000
"""Unless most fights end within the first, the second is tried. Any that are longer count as stalled."""
_FIRST_FIGHTS = 12
_LONGEST = 10
"""A trial is cut short at so many times the steps of a usual fight, and twice those of the longest."""
_ENOUGH_CUT = 20
_STEPS_A_TASK = 150_000


class Bench:
    def __init__(self, scenario: Variant, seed: int, executor: Executor, like: Bench | None = None) -> None:
        """Raises RondelError if the set-up fails; and unless it is `like` another, if every fight does."""
        self.scenario, self._executor, self._seed, self._seeds = scenario, executor, seed, 0
        self.job, self.like = Job.of(scenario), like
        self.steps, self.fights, self.cut_short = 0.0, 0, 0
        with ONE_AT_A_TIME:
            self.job.made(Player)  # Here, so that an error has its place, and new workers inherit it.
        self.survey: trials.Survey = like.survey if like else self._first_look()
        ended = [fight.steps for fight in self.survey.fights if fight.row is not None]
        ended = ended or [_FIRST_CAPS[0] / _LONGEST / 4]
        self.steps_a_fight = fmean(ended)
        self.cap = round(_LONGEST * self.steps_a_fight + 2 * max(ended))
        self._seeds = like._seeds if like else self._seeds

    def _first_look(self) -> trials.Survey:
        for cap in _FIRST_CAPS:
            survey = trials.survey(self.job, seed := self.new_seed(), range(_FIRST_FIGHTS), cap)
            self._spend(survey.fights)
            if all(fight.failed for fight in survey.fights):
                raise FailedRun(*work.failure_of(self.job, seed, 0), seed=seed, number=0)
            if 2 * sum(fight.row is not None for fight in survey.fights) > len(survey.fights):
                break
        return survey

    def new_seed(self) -> int:
        """Never the user's own, which is kept for the figures that are reported."""
        self._seeds += 1
        return seed_of(self._seed, {"coach": str(self._seeds)})

    def _spend(self, fights: list[Fight]) -> None:
        self.steps += sum(fight.steps for fight in fights)
        self.fights += len(fights)
        self.cut_short += sum(fight.row is None for fight in fights)

    def work(self, task: Callable[..., tuple[T, list[Fight]]], *args: Any) -> T:
        found, fights = self._executor.submit(task, self.job, *args).result()
        self._spend(fights)
        return found

    def _pieces(self, numbers: range) -> Iterator[range]:
        size = min(500, max(8, int(_STEPS_A_TASK / self.steps_a_fight)))
        return (numbers[at : at + size] for at in range(0, len(numbers), size))

    def trials(self, requests: Sequence[tuple[Sequence[Side], range]], seed: int) -> list[list[Fight]]:
        """The fights of each request. Those that a task gave up on count as cut short."""
        tasks = [
            (at, sides, piece) for at, (sides, all_) in enumerate(requests) for piece in self._pieces(all_)
        ]
        calls = ((self.job, sides, seed, piece, self.cap) for _, sides, piece in tasks)
        found: list[list[Fight]] = [[] for _ in requests]
        for (at, _, piece), fights in zip(tasks, in_order(self._executor, trials.trial, calls), strict=True):
            self._spend(fights)
            found[at] += fights + [Fight(None, 0)] * (len(piece) - len(fights))
        return found

    def idle(self, names: list[str], fights: int) -> Iterator[tuple[Fight, frozenset[str]]]:
        """Fights in which some of these do as little as they can, each with those who did."""
        seed = self.new_seed()
        calls = ((self.job, seed, piece, self.cap, names) for piece in self._pieces(range(fights)))
        for survey in in_order(self._executor, trials.survey, calls):
            self._spend(survey.fights)
            yield from zip(survey.fights, survey.idle, strict=True)

    def measure(
        self, scenario: Variant, seed: int, runs: int, is_counted: bool = True
    ) -> Iterator[tuple[list[Fight], Usage]]:
        """Fights of a scenario like this one, as `sim` plays them. It gives up if most are cut short."""
        job, played, cut = Job.of(scenario), 0, 0
        calls = ((job, seed, piece, 4 * self.cap, is_counted) for piece in self._pieces(range(runs)))
        for fights, usage in in_order(self._executor, trials.measure, calls):
            self._spend(fights)
            yield fights, usage
            played, cut = played + len(fights), cut + sum(fight.row is None for fight in fights)
            if cut > max(_ENOUGH_CUT, played / 2):
                return
