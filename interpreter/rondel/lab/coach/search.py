"""Races ideas for one side, and keeps those that clearly help.

Each idea plays a few fights, on the same seeds as the side's present lines. More go to whichever could still
prove best. The leader then has to win again on seeds that it has not met, since the best of many is always
partly lucky. Its lines are kept, and the search starts over from them.

All the work is counted in steps, and handed out in a fixed order, so timing never changes a result.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, sqrt
from statistics import fmean

from rondel.lab.coach.bench import Bench
from rondel.lab.coach.ideas import Idea, ideas
from rondel.lab.coach.lines import Lines, Side
from rondel.lab.coach.trials import Fight, Goal
from rondel.lab.sampling import Progress

TRIALS = 2_200
"""The fights that a search may take, unless asked otherwise."""

_LEAST_STEPS_A_TRIAL = 1_500
"""Where fights are shorter than this, more of them are played."""
_LEAST_GAIN = 0.04
_MOST_LINES = 6
_FIRST_FIGHTS = 4
_AT_ONCE = 10
_PRIOR, _PRIOR_SPREAD = -0.05, 0.2
"""What an idea gains, before it is tried."""
_SURE = 2.4
"""Standard errors by which a gain must stand out, on new seeds."""


@dataclass
class _Entrant:
    lines: Lines
    """All the side's, with the idea's."""
    rank: float
    fights: list[Fight] = field(default_factory=list)
    gain: float = 0.0
    doubt: float = 1.0
    is_out: bool = False

    @property
    def hope(self) -> float:
        return self.gain + 1.5 * self.doubt


class Search:
    """`side`, `before` and `after` hold the best so far, also after Ctrl-C."""

    def __init__(
        self, bench: Bench, goal: Goal, sides: Sequence[Side], trials: int, progress: Progress
    ) -> None:
        """It is for the first of the `sides`."""
        self._bench, self._goal, self._progress = bench, goal, progress
        self._allowed = trials * max(1.0, _LEAST_STEPS_A_TRIAL / bench.steps_a_fight)
        self._start = bench.steps
        self.side, *self._others = sides
        self.before: list[Fight] = []
        self.after: list[Fight] = []
        self._usual: list[Fight] = []
        """With the side's present lines."""
        self._seed = 0
        self._tried: dict[str, float] = {}

    def _left(self) -> float:
        """In usual fights."""
        return self._allowed - (self._bench.steps - self._start) / self._bench.steps_a_fight

    def run(self, tags: Sequence[str] = ()) -> Side:
        """With `tags`, it tries only the ideas that those bear on."""
        bench, fights = self._bench, self._allowed
        waiting: list[Idea] | None = None
        # A line from an earlier turn may answer what the others no longer do.
        kept = () if tags else self.side.lines
        dropping = [_Entrant(tuple(each for each in kept if each is not line), 0) for line in kept]
        while self._left() > fights / 8 and len(self.side.lines) < _MOST_LINES and waiting != []:
            if waiting is None:
                self._seed, self._usual = bench.new_seed(), []
                watched = min(60, max(12, round(fights / 200)))
                sides = self.side, *self._others
                waiting = bench.work(ideas, sides, bench.new_seed(), watched, bench.cap, tags)
                waiting.sort(
                    key=lambda idea: idea.rank - 6 * min(0.05, self._tried.get(_gist(idea.lines), 0))
                )
            share = min(self._left() * 0.7, fights * 0.45)
            entering, waiting = waiting[: ceil(share / 14)], waiting[ceil(share / 14) :]
            entrants = [_Entrant((*self.side.lines, *idea.lines), idea.rank) for idea in entering]
            leaders = self._race([*dropping, *entrants], self._left() - share)
            dropping = []
            self._tried |= {
                _gist(idea.lines): each.gain for idea, each in zip(entering, entrants, strict=True)
            }
            for leader in leaders:
                if self._left() > 0 and self._confirm(leader, min(1_500, ceil(fights / 10))):
                    self.side = self.side._replace(lines=leader.lines)
                    self._prune()
                    waiting = None
                    break
        return self.side

    def _play(self, wanted: Sequence[tuple[Lines, range]]) -> list[list[Fight]]:
        """The side's usual fights are played as far as any of these."""
        more = range(len(self._usual), max(48, *(numbers.stop for _, numbers in wanted)))
        requests = [(self.side.lines, more), *wanted]
        usual, *played = self._bench.trials(
            [((self.side._replace(lines=lines), *self._others), numbers) for lines, numbers in requests],
            self._seed,
        )
        self._usual += usual
        self.before = self.before or self._usual
        self._progress(min(1, 1 - self._left() / self._allowed))
        return played

    def _gain(self, fights: list[Fight], first: int = 0) -> tuple[float, float]:
        """Over the usual fights, and its standard error.

        Fights that a line leaves alone are best set against their twins, and the rest against the average.
        """
        worth, twins, count = self._goal.worth, self._usual[first : first + len(fights)], len(fights)
        alike = sum(a.trace == b.trace for a, b in zip(fights, twins, strict=True))
        pairing = 0.2 + 0.8 * alike / (count + 1)
        usual = [worth(fight) for fight in self._usual]
        own = [worth(a) - pairing * worth(b) for a, b in zip(fights, twins, strict=True)]
        gain = fmean(own) - (1 - pairing) * fmean(usual)
        shared = (1 - pairing) * (1 + pairing if count == len(usual) else 1) * (1 - pairing)
        return gain, sqrt(_variance(own) / count + shared * _variance(usual) / len(usual))

    def _race(self, entrants: list[_Entrant], until: float) -> list[_Entrant]:
        """Those that are worth confirming, best first."""
        playing = entrants
        while playing:
            wanted = [(each, len(each.fights), max(_FIRST_FIGHTS, len(each.fights) // 2)) for each in playing]
            played = self._play([(each.lines, range(done, done + more)) for each, done, more in wanted])
            for entrant, fights in zip(playing, played, strict=True):
                entrant.fights += fights
                gain, error = self._gain(entrant.fights)
                trust = _PRIOR_SPREAD**2 / (_PRIOR_SPREAD**2 + error**2)
                entrant.gain, entrant.doubt = _PRIOR + trust * (gain - _PRIOR), error * sqrt(trust)
                entrant.is_out = self._does_harm(entrant.fights)
            left = [each for each in entrants if not each.is_out]
            best = max((each.gain - each.doubt for each in left), default=0)
            hopeful = sorted((e for e in left if e.hope > max(_LEAST_GAIN, best)), key=lambda e: -e.hope)
            is_won = best > 2 * _LEAST_GAIN and all(each.hope < best + 0.12 for each in hopeful)
            playing = [] if is_won or self._left() < until else hopeful[:_AT_ONCE]
            if len(playing) == 1 and best > _LEAST_GAIN:
                break
        likely = [each for each in entrants if not each.is_out and each.gain - each.doubt > _LEAST_GAIN / 2]
        # Of two that do about as well, the shorter and likelier is the harder to exploit.
        return sorted(likely, key=lambda e: e.doubt - e.gain + 0.015 * _size(e.lines) + 0.03 * e.rank)[:2]

    def _does_harm(self, fights: list[Fight]) -> bool:
        """Does it make the rules fail? Or stall them, where a stall is worth nothing?"""

        def share(of: list[Fight]) -> float:
            return fmean(each.failed or not (each.row or self._goal.undecided) for each in of)

        fails = any(each.failed for each in fights) and not any(each.failed for each in self._usual)
        return fails or share(fights) > share(self._usual) + 0.25

    def _confirm(self, leader: _Entrant, most: int) -> bool:
        first, fights = len(leader.fights), list[Fight]()
        while len(fights) < most:
            done = first + len(fights)
            fights += self._play([(leader.lines, range(done, done + max(32, len(fights) // 2)))])[0]
            gain, error = self._gain(fights, first)
            if self._does_harm(fights) or gain + error < _LEAST_GAIN:
                return False
            if gain > max(_LEAST_GAIN, _SURE * error):
                if self._gain_without_tags(leader.lines, len(fights)) > gain / 2:
                    return False
                self.after = fights
                return True
        return False

    def _gain_without_tags(self, lines: Lines, fights: int) -> float:
        """What helps with or without a tag must not go into its price."""
        if not (plain := self._bench.like):
            return 0
        sides = self.side, self.side._replace(lines=lines)
        played = plain.trials([((side, *self._others), range(2 * fights)) for side in sides], self._seed)
        usual, led = (fmean(map(self._goal.worth, each)) for each in played)
        return led - usual

    def _prune(self) -> None:
        """Drop each line that the later ones have left with nothing to change."""
        numbers = range(24)
        for line in self.side.lines if self.side.lines[1:] else ():
            rest = self.side._replace(lines=tuple(each for each in self.side.lines if each is not line))
            requests = [((side, *self._others), numbers) for side in (self.side, rest)]
            now, without = ([f.trace for f in each] for each in self._bench.trials(requests, self._seed))
            self.side = rest if now == without else self.side


def _variance(values: list[float]) -> float:
    """As if a win and a loss more had been seen, so that a few equal results do not pass for certainty."""
    mean = fmean(values)
    return (sum((value - mean) ** 2 for value in values) + 0.5) / (len(values) + 1)


def _gist(lines: Lines) -> str:
    return "; ".join(map(str, lines))


def _size(lines: Lines) -> int:
    return sum(1 + len(line.tests) for line in lines)
