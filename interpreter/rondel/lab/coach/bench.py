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
"""If no fight ends within the first, the second is tried. If none does then, they all count as stalled."""
_FIRST_FIGHTS = 12
_LONGEST = 10
"""A trial is cut short at so many times the steps of a usual fight, and twice those of the longest."""
_STEPS_A_TASK = 150_000


class Bench:
    def __init__(self, scenario: Variant, seed: int, executor: Executor) -> None:
        """Raises RondelError if the rules fail whatever anyone chooses."""
        self.scenario, self._executor, self._seed, self._seeds = scenario, executor, seed, 0
        self.job = Job.of(scenario)
        with ONE_AT_A_TIME:
            self.job.made(Player)  # Here, so that an error in the set-up has its place.
        for cap in _FIRST_CAPS:
            self.survey = trials.survey(self.job, first := self.new_seed(), range(_FIRST_FIGHTS), cap)
            if ended := [fight.steps for fight in self.survey.fights if fight.row is not None]:
                break
            if all(fight.failed for fight in self.survey.fights):
                raise FailedRun(*work.failure_of(self.job, first, 0), seed=first, number=0)
        ended = ended or [_FIRST_CAPS[0] / _LONGEST / 4]
        self.steps_a_fight = fmean(ended)
        self.cap = round(_LONGEST * self.steps_a_fight + 2 * max(ended))
        self.steps, self.fights, self.cut_short = 0.0, 0, 0
        self.spend(self.survey.fights)

    def new_seed(self) -> int:
        """Never the user's own, which is kept for the figures that are reported."""
        self._seeds += 1
        return seed_of(self._seed, {"coach": str(self._seeds)})

    def spend(self, fights: list[Fight]) -> None:
        self.steps += sum(fight.steps for fight in fights)
        self.fights += len(fights)
        self.cut_short += sum(fight.row is None for fight in fights)

    def work(self, task: Callable[..., tuple[T, list[Fight]]], *args: Any) -> T:
        found, fights = self._executor.submit(task, self.job, *args).result()
        self.spend(fights)
        return found

    def pieces(self, numbers: range) -> list[range]:
        size = min(500, max(8, int(_STEPS_A_TASK / self.steps_a_fight)))
        return [numbers[at : at + size] for at in range(0, len(numbers), size)]

    def trials(self, requests: Sequence[tuple[Sequence[Side], range]], seed: int) -> list[list[Fight]]:
        """The fights of each request. Those that a task gave up on count as cut short."""
        tasks = [
            (at, sides, piece) for at, (sides, all_) in enumerate(requests) for piece in self.pieces(all_)
        ]
        calls = ((self.job, sides, seed, piece, self.cap) for _, sides, piece in tasks)
        found: list[list[Fight]] = [[] for _ in requests]
        for (at, _, piece), fights in zip(tasks, in_order(self._executor, trials.trial, calls), strict=True):
            self.spend(fights)
            found[at] += fights + [Fight(None, 0)] * (len(piece) - len(fights))
        return found

    def measure(self, scenario: Variant, seed: int, numbers: range) -> Iterator[tuple[list[Fight], Usage]]:
        """Fights of a scenario like this one, as `sim` plays them, a few at a time."""
        job = Job.of(scenario)
        calls = ((job, seed, piece, 4 * self.cap) for piece in self.pieces(numbers))
        for fights, usage in in_order(self._executor, trials.measure, calls):
            self.spend(fights)
            yield fights, usage
