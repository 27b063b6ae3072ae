"""What a plan would come to if it were done now, with every later choice left to the tactics.

The interpreter plays it from the state of the match: down every path if there are few, and otherwise on dice
of its own, which tell nothing of those to come.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from rondel.base import limits
from rondel.engine.interpreter import Code, Frame
from rondel.lab import intervals
from rondel.lab.intervals import Estimate
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE
from rondel.model.types import PLAN
from rondel.play.calls import Call, Follower
from rondel.play.checkpoints import Snapshot
from rondel.play.screen import Screen
from rondel.runtime.chance import Chance, Seeded

RUNS = 400
"""Enough for a chance to within 5 points, in about a second."""
_BLOW = "hits", "harms", "amount"
_PLAN = ir.Var("plan", PLAN)
_DO = ir.op("do", _PLAN)


class Preview(NamedTuple):
    hit: Estimate | None
    """The chance that the target is hit. Each figure is None if the game does not say what it would count."""
    harm: Estimate | None
    harm_back: Estimate | None
    """The mean harm to the target, and to whoever acts."""
    runs: int | None
    """None if the figures are exact."""


class _Tally(Follower):
    """Notes each blow: who is hit, who is harmed, and by how much."""

    def __init__(self, screen: Screen) -> None:
        super().__init__(muted=1)
        self._screen = screen
        self._calls: list[tuple[Call, int]] = []
        self.blows: list[tuple[Any, ...]] = []

    def say(self, span: Any, parts: Any) -> None:
        """Nobody hears it."""

    def show(self, value: object, of: Any) -> str:
        return ""

    def call(self, procedure: sym.Procedure, do: Code, frame: Frame) -> Any:
        self._calls.append((call := Call(procedure, frame), len(self.blows)))
        self.blows.append(tuple(call.get(self._screen, aspect) for aspect in _BLOW))
        result = do(frame)
        self._calls.pop()
        return result

    def tell(self, span: Any, kind: str, text: str, values: Any = None, rule: str | None = None) -> None:
        if kind == "cancel" and self._calls:
            self.blows[self._calls[-1][1]] = None, None, None
        elif kind == "step":
            call = self._calls[-1][0]
            self.blows.append(tuple(call.of_step(self._screen, text, aspect) for aspect in _BLOW))

    def harm_to(self, thing: int) -> int:
        return sum(1 if amount is None else amount for _, victim, amount in self.blows if victim == thing)


class _EveryPath:
    """Chance that takes each path in turn, like the wheels of a counter."""

    def __init__(self) -> None:
        self._path: list[list[int]] = []
        self._at = 0

    def die(self, sides: int) -> int:
        if self._at == len(self._path):
            self._path.append([1, int(sides)])
        self._at += 1
        # High rolls lead to more rolls, so the longest paths come first.
        return sides + 1 - self._path[self._at - 1][0]

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        return self.die(len(cards)) - 1

    def finish(self) -> Fraction:
        """Gives the chance of the path just taken."""
        path, self._at = self._path, 0
        chance = Fraction(1, prod(sides for _, sides in path))
        while path and path[-1][0] == path[-1][1]:
            path.pop()
        if path:
            path[-1][0] += 1
        return chance


def preview(screen: Screen, plan: Any, target: int, runs: int) -> Preview:
    """It takes the steps of one run at most, and so may sample less than `runs`. Raises RondelError."""
    run, start, outer = screen.run, Snapshot.of(screen.run), screen.run.tracer
    do = run.evaluator(_PLAN, NOWHERE, _DO)

    def play(chance: Chance) -> tuple[int, int, int]:
        start.restore(run)
        run.chance, run.tracer, run.answers = chance, (tally := _Tally(screen)), None
        run.apart(do, {_PLAN: plan})
        return (
            any(blow[0] == target for blow in tally.blows),
            tally.harm_to(target),
            tally.harm_to(plan[1][0]),
        )

    run.meter.left = limits.STEPS
    try:
        figures, sampled = _exact(play, runs, lambda: run.meter.left > limits.STEPS * 3 / 4), None
        if figures is None:
            outcomes = [play(Seeded(0))]
            while len(outcomes) < runs and run.meter.left > limits.STEPS / 4:
                outcomes.append(play(Seeded(0, len(outcomes))))
            (hits, *harms), sampled = zip(*outcomes, strict=True), len(outcomes)
            figures = [intervals.chance(sum(hits), sampled), *map(_mean, harms)]
    finally:
        start.restore(run)
        run.tracer = outer
    hit, harm, back = (
        f if a in screen.aspects_in_use else None
        for f, a in zip(figures, ("hits", "harms", "harms"), strict=True)
    )
    return Preview(hit, harm, back, sampled)


def _exact(
    play: Callable[[Chance], Sequence[int]], most: int, has_time: Callable[[], bool]
) -> list[Estimate] | None:
    """None if there are more paths than twice `most`, or if one is so rare that there must be."""
    paths, covered, means, taken = _EveryPath(), Fraction(0), [Fraction(0)] * 3, 0
    while covered < 1:
        outcome, chance, taken = play(paths), paths.finish(), taken + 1
        if taken > 2 * most or chance * 20 * most < 1 or not has_time():
            return None
        covered += chance
        means = [mean + chance * value for mean, value in zip(means, outcome, strict=True)]
    return list(map(intervals.known, means))


def _mean(values: Sequence[int]) -> Estimate:
    total, squares = Fraction(sum(values)), Fraction(sum(value * value for value in values))
    return intervals.mean(len(values), total, squares, max(values) - min(values))
