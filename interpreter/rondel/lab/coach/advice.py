"""Coaches one thing, and measures the result on fresh seeds."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from operator import attrgetter
from typing import NamedTuple

from rondel.base.source import normalise
from rondel.lab import intervals
from rondel.lab.coach.bench import Bench
from rondel.lab.coach.lines import Side
from rondel.lab.coach.search import TRIALS, Search
from rondel.lab.coach.trials import Fight, Goal
from rondel.lab.conditions import Condition, must_be_whole, read_condition, refuse, unknown
from rondel.lab.executors import open_executor
from rondel.lab.intervals import Estimate
from rondel.lab.sampling import Effort, within
from rondel.lab.variants import Variant

_RUNS = 500
_MOST_RUNS = 4_000
_LEAST_STEPS = 1_000_000
"""Where the runs come to less than this, more are played."""
_SHARE_OF_SEARCH = 0.8


class Advice(NamedTuple):
    """What the coach found for one thing."""

    name: str
    """The scenario's."""
    values: dict[str, str]
    seed: int
    who: str
    goal: Condition
    aim: str
    """The goal in words."""
    before: Estimate | None
    after: Estimate | None
    """The chance of the goal, without the tactic and with it. None only after Ctrl-C."""
    tactic: str | None
    """None if nothing clearly helped."""
    gist: str
    """The tactic in a phrase."""
    runs: int
    """Behind `after`."""
    fights: int
    cut_short: int
    """Of all the `fights`: those that stalled or failed."""
    has_choices: bool
    interrupted: bool


def goal_for(scenario: Variant, condition: Condition, undecided: float = 0.0) -> Goal:
    reports = scenario.symbol.reports
    of = reports[condition.result].type.present
    names = tuple(of.enum.names) if of.form == "enum" else ()
    return Goal(condition, list(reports).index(condition.result), names, undecided)


def must_be_played(scenario: Variant) -> None:
    if scenario.symbol.sort != "scenario":
        refuse("A dice expression has no one to coach.", "Give a scenario in which someone makes choices.")


def must_be_told_apart(bench: Bench, name: str) -> None:
    if bench.survey.choosers.get(name, 0) > 1:
        hint = f'Give each a `name` of its own in the scenario, such as "Rival {name}".'
        refuse(f"Several things are called `{name}`, so `winner` cannot say which of them won.", hint)


@dataclass
class _Tally:
    goal: Goal
    met: int = 0
    runs: int = 0

    def add(self, fights: list[Fight]) -> _Tally:
        self.met += sum(map(self.goal.is_met, fights))
        self.runs += len(fights)
        return self

    @property
    def chance(self) -> Estimate | None:
        return intervals.chance(self.met, self.runs) if self.runs else None


def advise(scenario: Variant, who: str, goal: str | None, trials: int | None, effort: Effort) -> Advice:
    """After Ctrl-C, it gives what it has by then. Raises UsageError and FailedRun."""
    must_be_whole("trials", trials, least=100)
    must_be_played(scenario)
    who, titles = normalise(who).strip(), scenario.checker.names["titles"]
    condition = read_condition(goal, scenario) if goal else _winning(scenario, who)
    wanted = goal_for(scenario, condition)
    plain, coached = _Tally(wanted), _Tally(wanted)
    bench: Bench | None = None
    search: Search | None = None
    interrupted = True

    def so_far() -> Advice:
        before, after = plain, coached
        if search and interrupted:  # The search's own fights stand in, where there are more of them.
            before = max(before, _Tally(wanted).add(search.before), key=attrgetter("runs"))
            after = max(after, _Tally(wanted).add(search.after), key=attrgetter("runs"))
        was, now = before.chance, after.chance
        tactic, aim = None, str(condition) if goal else f"{who} wins"
        if search and was and now and intervals.difference(now, was).sign > 0:
            description = f"{aim} in {now.value:.0%} of runs with this, and in {was.value:.0%} without."
            tactic = search.side.tactic(titles, description + " The search was stopped early." * interrupted)
        elif bench and not interrupted and not before.met:
            _must_be_a_name(condition, bench)
        return Advice(
            name=scenario.symbol.name,
            values=scenario.values,
            seed=effort.seed,
            who=who,
            goal=condition,
            aim=aim,
            before=was,
            after=now if tactic else was,
            tactic=tactic,
            gist=search.side.gist if search and tactic else "",
            runs=(after if tactic else before).runs,
            fights=bench.fights if bench else 0,
            cut_short=bench.cut_short if bench else 0,
            has_choices=not bench or who in bench.survey.choosers,
            interrupted=interrupted,
        )

    effort = effort.streaming(so_far)
    with suppress(KeyboardInterrupt), open_executor(effort.jobs, effort.scheduler) as executor:
        bench = Bench(scenario, effort.seed, executor)
        who = _as_named(who, bench)
        if not goal:
            must_be_told_apart(bench, who)
        searching = within(effort.report, 0, _SHARE_OF_SEARCH)
        search = Search(bench, wanted, [Side(who, (who,))], trials or TRIALS, searching)
        side = search.run()
        taught = [(scenario.with_rules(side.tactic(titles)), coached)] if side.lines else []
        _measure(bench, [(scenario, plain), *taught], effort)
        interrupted = False
    return so_far()


def _measure(bench: Bench, ways: list[tuple[Variant, _Tally]], effort: Effort) -> None:
    runs = effort.runs or min(_MOST_RUNS, max(_RUNS, ceil(_LEAST_STEPS / bench.steps_a_fight)))
    progress = within(effort.report, _SHARE_OF_SEARCH, 1)
    for at, (scenario, tally) in enumerate(ways):
        for fights, _ in bench.measure(scenario, effort.seed, runs, scenario is not bench.scenario):
            progress((at + tally.add(fights).runs / runs) / len(ways))


def _winning(scenario: Variant, who: str) -> Condition:
    winner = scenario.symbol.reports.get("winner")
    of = winner.type.present if winner else None
    if of and (of.form in ("thing", "text") or (of.form == "enum" and who.lower() in of.enum.members)):
        return Condition("winner", "=", who.strip('"`'))
    example = f"winner={of.enum.names[0]}" if of and of.form == "enum" else "RESULT=VALUE"
    results = ", ".join(scenario.symbol.reports) or "none"
    refuse(
        f"This scenario has no result `winner` that could be `{who}`.",
        f"Say what to play for, as in `--goal {example}`. Its results: {results}.",
    )


def _must_be_a_name(goal: Condition, bench: Bench) -> None:
    is_a_thing = bench.scenario.symbol.reports[goal.result].type.present.form == "thing"
    if is_a_thing and isinstance(goal.value, str) and not any(map(goal.holds, bench.survey.things)):
        unknown("thing in this scenario called", goal.value, bench.survey.things)


def _as_named(who: str, bench: Bench) -> str:
    things, choosers = bench.survey.things, list(bench.survey.choosers)
    for same in (lambda name: name == who, lambda name: name.casefold() == who.strip('"`').casefold()):
        if found := next(filter(same, (*choosers, *things)), None):
            return found
    unknown("thing in this scenario called", who, choosers or things)
