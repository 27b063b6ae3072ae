"""Coaches each side in turn against the others, until none has a better reply."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from math import sqrt
from statistics import fmean
from typing import Literal, NamedTuple, TypeAlias

from rondel.base.words import in_words
from rondel.lab.coach.advice import goal_for, must_be_played, must_be_told_apart
from rondel.lab.coach.bench import Bench
from rondel.lab.coach.lines import Side, tactics
from rondel.lab.coach.search import TRIALS, Search
from rondel.lab.coach.trials import Fight, Goal
from rondel.lab.conditions import Condition, refuse
from rondel.lab.executors import Executor
from rondel.lab.results import sort_of
from rondel.lab.sampling import Progress, within
from rondel.lab.variants import Variant

Ending: TypeAlias = Literal["settled", "circle", "stall", "unsettled", "interrupted"]

_TURNS_EACH = 4
_STALLED = 0.25
"""A reply stalls the fight if it leaves this much more of them undecided."""
_IDLE_FIGHTS = 300


class Coaching(NamedTuple):
    """How the sides came to play."""

    tactics: str
    """Rules to add to the scenario's file; empty if nothing clearly helped."""
    changes: dict[str, str]
    """For each side that has a tactic there, that tactic in a phrase."""
    ending: Ending
    left_out: tuple[str, ...]
    """The replies that go round in the circle, or the one that stalls."""
    sides: tuple[str, ...]
    fights: int
    cut_short: int


def winner_of(scenario: Variant) -> str:
    """The result that says who won. Raises UsageError."""
    must_be_played(scenario)
    named = [name for name, var in scenario.symbol.reports.items() if sort_of(var.type) != "number"]
    if not named:
        refuse("To coach each side, a result has to say who won.", "Add a line `report winner = ...`.")
    return "winner" if "winner" in named else named[0]


class Replies:
    """`coaching` holds the best so far, also after Ctrl-C."""

    def __init__(self, scenario: Variant, seed: int, executor: Executor, base: Replies | None = None) -> None:
        """It goes on from a `base`, which is of the same scenario but for a tag."""
        self.bench: Bench = Bench(scenario, seed, executor, base.bench if base else None)
        self._goals: dict[str, Goal] = {}
        self._sides: list[Side] = []
        if base:
            self._goals, self._sides = base._goals, [*base._sides]
        else:
            self._take_sides(winner_of(scenario))
        self._ending: Ending = "interrupted"
        self._left_out: tuple[str, ...] = ()

    @property
    def coaching(self) -> Coaching:
        text = tactics(self._sides, self.bench.scenario.checker.names["titles"])
        changes = {side.name: side.gist for side in self._sides if side.lines}
        spent = self.bench.fights, self.bench.cut_short
        return Coaching(text, changes, self._ending, self._left_out, tuple(self._goals), *spent)

    def run(self, progress: Progress, tags: Sequence[str] = ()) -> Coaching:
        """With `tags`, it tries only the ideas that those bear on."""
        sides, content, undecided, is_stalled = self._sides, 0, None, False
        seen, replies = [[*sides]], list[Side]()
        for turn, at in enumerate(islice(cycle(range(len(sides))), _TURNS_EACH * len(sides))):
            goal, fights = self._goals[sides[at].name], TRIALS // (2 if tags or turn >= len(sides) else 1)
            share = within(progress, 1 - 0.6**turn, 1 - 0.6 ** (turn + 1))
            search = Search(self.bench, goal, [*sides[at:], *sides[:at]], fights, share)
            reply = search.run(tags)
            content, was_stalled = content + 1 if reply == sides[at] else 1, is_stalled
            if reply != sides[at]:
                undecided = _undecided(goal, search.before) if undecided is None else undecided
                is_stalled = _undecided(goal, search.after) > undecided + _STALLED
                hangs = _has_cut(search.after) and not _has_cut(search.before)
                if tags and (hangs or is_stalled):
                    return self._end("stall", [reply], [sides])
                if hangs:
                    return self._end("stall", [*replies, reply], seen[:1])
                sides[at] = reply
                replies.append(reply)
                if (now := _gists(sides)) in (earlier := list(map(_gists, seen))):
                    circle = seen[earlier.index(now) :]
                    return self._end("circle", replies[-len(circle) :], circle)
                seen.append([*sides])
            # The next side has one turn to break a stall.
            if content == len(sides) or (was_stalled and is_stalled):
                break
        if is_stalled:  # Whoever was coached first must not keep a lead that is only theirs for that reason.
            return self._end("stall", replies, seen[:1])
        return self._end("settled" if content == len(sides) else "unsettled", [], [sides])

    def _end(self, ending: Ending, replies: list[Side], states: list[list[Side]]) -> Coaching:
        """Each side keeps the lines that it has in all the `states`."""
        self._ending = ending
        self._left_out = tuple(f"{side.name} by {side.gist or 'playing as at first'}" for side in replies)
        self._sides = [
            side._replace(
                lines=tuple(line for line in side.lines if all(line in each.lines for each in later))
            )
            for side, *later in zip(*states, strict=True)
        ]
        return self.coaching

    def _take_sides(self, result: str) -> None:
        """Of two, each plays for their own name. In a crowd, for the outcome that needs them most."""
        bench, scenario = self.bench, self.bench.scenario
        choosers = [name for name in bench.survey.things if name in bench.survey.choosers]
        is_a_name = scenario.symbol.reports[result].type.present.form == "thing"
        wanted: dict[str, str | bool] = {name: name for name in choosers if is_a_name}
        if choosers and (not is_a_name or len(choosers) > 2):
            wanted |= _backed(bench, goal_for(scenario, Condition(result, "=", None)), choosers)
        for outcome in dict.fromkeys(wanted.values()):
            members = tuple(name for name in choosers if wanted.get(name) == outcome)
            if members == (outcome,):
                must_be_told_apart(bench, members[0])
            name = members[0] if len(members) == 1 or isinstance(outcome, bool) else in_words(outcome)
            self._goals[name] = goal_for(scenario, Condition(result, "=", outcome), undecided=0.5)
            self._sides.append(Side(name, members))


def _backed(bench: Bench, goal: Goal, choosers: list[str]) -> dict[str, str | bool]:
    """For each chooser, the outcome that becomes clearly rarer when they idle."""
    played = [(goal.outcome(fight), idle) for fight, idle in bench.idle(choosers, _IDLE_FIGHTS)]
    backed = {}
    for name in choosers:
        idling, acting = (Counter(o for o, idle in played if (name in idle) == it) for it in (True, False))
        few, many = max(1, idling.total()), max(1, acting.total())
        falls = {}
        for outcome in acting.keys() - {None}:
            share = (acting[outcome] + idling[outcome]) / len(played)
            error = sqrt(share * (1 - share) * (1 / few + 1 / many)) or 1
            falls[outcome] = (acting[outcome] / many - idling[outcome] / few) / error
        if (most := max(sorted(falls), key=falls.__getitem__, default=None)) is not None and falls[most] > 2:
            backed[name] = most
    return backed


def _gists(sides: list[Side]) -> list[str]:
    return [side.gist for side in sides]


def _undecided(goal: Goal, fights: list[Fight]) -> float:
    return fmean(goal.outcome(fight) is None for fight in fights)


def _has_cut(fights: list[Fight]) -> bool:
    return any(fight.row is None for fight in fights)
