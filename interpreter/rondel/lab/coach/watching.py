"""Watches a side play, and notes each of its decisions with the state of play.

Some of the fights follow the tactics. In each of the others the side has a whim for one action or choice,
which shows what that leads to.
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from rondel.lab.coach.lines import AVOIDED, Side
from rondel.lab.coach.player import Decision, Place, Player
from rondel.lab.coach.signs import State
from rondel.lab.coach.trials import Fight, fights_of
from rondel.model import ir
from rondel.model import symbols as sym

_MOST_DECISIONS = 150
"""Of one fight."""
_MOST_WHIMS = 40
_IN_A_ROW = 3
"""A whim is always followed so many times at first, which shows a set-up of several turns."""


class Moment(NamedTuple):
    decision: Decision
    positions: list[int]
    """Of the options that the place is about, best first."""
    taken: frozenset[int]
    state: State
    fight: int | None
    """None after a whim."""


class Watch:
    def __init__(self, player: Player, sides: Sequence[Side], seed: int, fights: int, cap: int) -> None:
        self._player, self._members, self._random = player, sides[0].members, Random(seed)
        self.moments: dict[Place, list[Moment]] = {}
        self.changing: set[ir.Var] = set()
        self.played: list[Fight] = []
        self.fights = fights
        program = player.scenario.checker.program
        fields = [field for kind in program.every(sym.Kind) for field in kind.fields.values()]
        fields += [program.name_field, *(f for tag in program.every(sym.Tag) for f in tag.state.values())]
        self._vars = [field.column for field in fields] + [tag.column for tag in program.every(sym.Tag)]
        self._vars += [each.var for each in program.every(sym.Global)]
        self._last: dict[ir.Var, Any] = {}
        self._whim: Place | None = None
        player.prepare(sides, self._see)
        self._play(seed, range(fights), cap)
        tried: list[Place] = []
        while len(tried) < _MOST_WHIMS and (untried := [each for each in self.moments if each not in tried]):
            tried.append(whim := untried[0])
            self._whim, first = whim, fights + len(tried) * fights
            self._play(seed, range(first, first + max(1, fights // 10)), cap)

    def _play(self, seed: int, numbers: range, cap: int) -> None:
        self._fight = self._decisions = self._whims = 0
        for fight in fights_of(self._player.machine, seed, numbers, cap):
            self._fight, self._decisions = self._fight + 1, 0
            self.played.append(fight._replace(steps=3 * fight.steps))  # Watching takes longer than playing.

    def _see(self, name: str, decision: Decision, answer: Any) -> Any:
        if name not in self._members or self._decisions == _MOST_DECISIONS:
            return answer
        self._decisions += 1
        state, scores, whim = self._snapshot(), decision.scores, None
        taken = _taken(decision)
        for place, positions in self._player.places_in(decision):
            positions.sort(key=lambda at: -scores[at])
            moment = Moment(decision, positions, taken, state, None if self._whim else self._fight)
            self.moments.setdefault(place, []).append(moment)
            if place is self._whim and (self._whims < _IN_A_ROW or self._random.random() < 0.6):
                whim, self._whims = self._random.choice(positions), self._whims + 1
        if whim is None:
            return answer
        flipped = [*scores]
        flipped[whim] = 2 * AVOIDED if whim in taken and self._whim and self._whim.choices else -AVOIDED
        return decision._replace(scores=flipped).pick()

    def _snapshot(self) -> State:
        last, now, value_of = self._last, {}, self._player.machine.value_of
        for var in self._vars:
            value = value_of(var)
            if var in last and last[var] == value:
                now[var] = last[var]
            else:
                now[var] = dict(value) if var.reach == "column" else value
                self.changing.update([var] * (var in last))
        self._last = now
        return now.__getitem__


def _taken(decision: Decision) -> frozenset[int]:
    """The positions of the options that are picked; of an order, the first."""
    picked = decision._replace(options=tuple(range(len(decision.options)))).pick()
    match decision.choice.form:
        case "yes/no":
            return frozenset([0] * picked)
        case "some":
            return frozenset(picked)
        case "order":
            return frozenset(picked[:1])
    return frozenset([picked]) - {None}
