"""What a worker does for the coach: play some fights, each under a cap on its steps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random
from typing import Any, NamedTuple

from rondel.base.diagnostics import RondelError
from rondel.compiler.machine import Machine
from rondel.lab.coach.lines import Side
from rondel.lab.coach.player import Decision, Player
from rondel.lab.conditions import Condition
from rondel.lab.jobs import ONE_AT_A_TIME, Job
from rondel.lab.usage import Counted, Usage
from rondel.lab.work import trace_of
from rondel.runtime.chance import Seeded
from rondel.runtime.faults import with_room
from rondel.runtime.meter import is_out_of_steps

_MOST_CUT = 3
"""A task gives up once so many of its fights are cut short, if that is most of them."""
_STEPS_PER_FIGHT = 30


class Fight(NamedTuple):
    row: tuple[Any, ...] | None
    """The raw results; None if it was cut short."""
    steps: float
    trace: int = 0
    failed: bool = False
    """It was cut short by an error in the rules, not by the cap."""
    number: int = 0


class Goal(NamedTuple):
    condition: Condition
    at: int
    """Which of the results it is about."""
    names: tuple[str, ...] = ()
    """Its members, if that result is of an enum."""
    undecided: float = 0.0
    """What a fight is worth that is cut short, or whose result is none."""

    def outcome(self, fight: Fight) -> Any:
        raw = None if fight.row is None else fight.row[self.at]
        return self.names[raw] if self.names and raw is not None else raw

    def is_met(self, fight: Fight) -> bool:
        return fight.row is not None and self.condition.holds(self.outcome(fight))

    def worth(self, fight: Fight) -> float:
        return 1.0 if self.is_met(fight) else self.undecided * (self.outcome(fight) is None)


def fights_of(machine: Machine, seed: int, numbers: Iterable[int], cap: int) -> Iterable[Fight]:
    cut = 0
    for played, number in enumerate(numbers, 1):
        try:
            row = machine.play(chance := Seeded(seed, number), cap)
            yield Fight(row, cap - machine.steps_left + _STEPS_PER_FIGHT, trace_of(row, chance))
        except RondelError as error:
            steps = cap - max(0, machine.steps_left) + _STEPS_PER_FIGHT
            yield Fight(None, steps, failed=not is_out_of_steps(error.diagnostics[0]), number=number)
            if (cut := cut + 1) >= _MOST_CUT and 2 * cut > played:
                return


@with_room
def trial(job: Job, sides: Sequence[Side], seed: int, numbers: range, cap: int) -> list[Fight]:
    fights = []
    with ONE_AT_A_TIME:
        player = job.made(Player)
        player.prepare(sides)
        player.work = 0
        for fight in fights_of(player.machine, seed, numbers, cap):
            fights.append(fight._replace(steps=fight.steps + player.work))
            player.work = 0
    return fights


@with_room
def measure(job: Job, seed: int, numbers: range, cap: int, is_counted: bool) -> tuple[list[Fight], Usage]:
    """Fights as `sim` plays them. Without usage, the search's machine serves, and nothing is linked anew."""
    if not is_counted:
        return trial(job, (), seed, numbers, cap), Usage()
    with ONE_AT_A_TIME:
        counted = job.made(Counted)
        counted.take_usage(0)
        fights = list(fights_of(counted.machine, seed, numbers, cap))
        usage = counted.take_usage(len(fights))
    return fights, usage


class Survey(NamedTuple):
    fights: list[Fight]
    things: list[str]
    choosers: dict[str, int]
    """Each name, and the most things that made choices under it in one fight."""
    idle: list[frozenset[str]]
    """For each fight, who did nothing in it."""


@with_room
def survey(job: Job, seed: int, numbers: range, cap: int, may_idle: Sequence[str] = ()) -> Survey:
    """Who takes part. Each of `may_idle` does as little as they can in half the fights."""
    choosers: dict[str, int] = {}
    namesakes: dict[tuple[int, str], set[int]] = {}
    things: dict[str, None] = {}
    idle = [frozenset(n for n in may_idle if Random(f"{seed} {at} {n}").random() < 0.5) for at in numbers]
    fights: list[Fight] = []

    def watch(name: str, decision: Decision, answer: Any) -> Any:
        namesakes.setdefault((len(fights), name), set()).add(decision.chooser)
        choosers[name] = max(choosers.get(name, 0), len(namesakes[len(fights), name]))
        if name not in idle[len(fights)]:
            return answer
        return decision._replace(scores=[-score - 10**20 for score in decision.scores]).pick()

    with ONE_AT_A_TIME:
        player = job.made(Player)
        player.prepare((), watch)
        for fight in fights_of(player.machine, seed, numbers, cap):
            fights.append(fight)
            things |= dict.fromkeys(player.things())
    return Survey(fights, list(things | dict.fromkeys(choosers)), choosers, idle[: len(fights)])
