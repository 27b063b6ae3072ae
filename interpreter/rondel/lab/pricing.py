"""Says what tags are worth: how many more fights their bearer wins, and how much yardstick does as much.

Each tag is tried in the first proving ground where it often makes a difference. Both sides of that ground are
coached once, and again for whatever the tag changes. Every figure of a ground is from the same seeds, so a
tag that does just what some amount of yardstick does comes out at just that amount.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import ceil, inf
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.check.checker import Checker
from rondel.lab import intervals, work
from rondel.lab.coach.replies import Coaching, Replies
from rondel.lab.executors import Executor, open_executor
from rondel.lab.grounds import YARDSTICK, Item, grounds, items
from rondel.lab.intervals import Estimate
from rondel.lab.jobs import Job
from rondel.lab.sampling import MOST_RUNS, Effort, Progress, within
from rondel.lab.usage import Usage, Use
from rondel.lab.variants import Variant

RUNS = 2_000
"""For each figure, unless asked otherwise. It gives a change in wins to within about three points."""

_AMOUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 32, 64)
"""Of the yardstick, each way, as far as they are needed."""
_OFTEN = 0.1
"""A tag suits a ground if it changes this share of the fights there."""


class Price(NamedTuple):
    tag: str
    method: str
    """sampled; unplaced, if no ground has a place for it; failed; or skipped after Ctrl-C."""
    ground: str | None = None
    values: Mapping[str, str] = {}
    """The ground's inputs and settings that were changed."""
    wins: Estimate | None = None
    change: Estimate | None = None
    worth: Estimate | None = None
    """In the yardstick. Whatever lies off its scale is infinite."""
    usage: tuple[Use, ...] = ()
    """Of the tag, and of the actions that it grants."""
    changed_nothing: bool = False
    """Every fight went as it does without it."""
    coaching: Coaching | None = None
    runs: int = 0
    cut_short: int = 0
    """Of the `runs`, which count them as lost."""
    failure: tuple[Diagnostic, ...] = ()
    is_thing: bool = False
    """Then `tag` names a thing, such as a piece of gear, and `usage` is that of its tags."""


class Ground(NamedTuple):
    unit: str
    wins: dict[int, Estimate]
    """The bearer's, for each amount of the yardstick that was tried."""
    coaching: Coaching


class Pricing(NamedTuple):
    name: str
    """The pack's."""
    values: dict[str, str]
    seed: int
    prices: tuple[Price, ...]
    grounds: dict[str, Ground]
    """Those that were used, by name."""
    interrupted: bool


def price(checker: Checker, vary: Sequence[str], values: dict[str, str], effort: Effort) -> Pricing:
    """After Ctrl-C, it gives the prices found by then. Raises RondelError."""
    plain = grounds(checker, values)
    wanted = {item: [item.placed(ground) for ground in plain] for item in items(checker, vary)}
    prices = {item: Price(item.label, "skipped" if any(wanted[item]) else "unplaced") for item in wanted}
    waiting = [item for item in wanted if any(wanted[item])]
    scales: list[_Scale] = []
    interrupted = True

    def so_far() -> Pricing:
        used = {each.ground for each in prices.values()}
        found = {each.plain.symbol.name: each.ground() for each in scales if each.plain.symbol.name in used}
        name = checker.program.pack.name
        return Pricing(name, values, effort.seed, tuple(prices.values()), found, interrupted)

    effort = effort.streaming(so_far)
    with suppress(KeyboardInterrupt), open_executor(effort.jobs, effort.scheduler) as executor:
        scales += (_Scale(ground, effort, executor) for ground in plain)
        for done, item in enumerate(waiting):
            scale, tagged = _suited([(s, v) for s, v in zip(scales, wanted[item], strict=True) if v])
            progress = within(effort.report, done / len(waiting), (done + 1) / len(waiting))
            prices[item] = scale.weigh(item, tagged, progress)
        interrupted = False
    return so_far()


def _suited(places: list[tuple[_Scale, Variant]]) -> tuple[_Scale, Variant]:
    changed = []
    for scale, tagged in places if places[1:] else ():
        pairs = list(zip(scale.glance(tagged).traces, scale.usual.traces, strict=False))
        changed.append(sum(one != other for one, other in pairs) / max(1, len(pairs)))
        if changed[-1] >= _OFTEN:
            break
    return places[changed.index(max(changed)) if changed else 0]


class _Played(NamedTuple):
    wins: Estimate
    runs: int
    cut_short: int
    traces: int
    """A hash of them all."""
    usage: Usage
    first_failed: int | None


class _Scale:
    """One proving ground, and its wins for each amount of the yardstick."""

    def __init__(self, plain: Variant, effort: Effort, executor: Executor) -> None:
        self.plain, self._seed, self._executor = plain, effort.seed, executor
        # A change has two chances in it, each of a half at worst.
        enough = effort.precision and ceil(intervals.Z**2 / 2 / max(float(effort.precision), 1e-9) ** 2)
        self._runs = min(int(enough), effort.runs or MOST_RUNS) if enough else effort.runs or RUNS
        self._replies: Replies | None = None
        self._played: dict[int, _Played] = {}

    def glance(self, scenario: Variant) -> work.Glance:
        return self._executor.submit(work.glance, Job.of(scenario), self._seed).result()

    @cached_property
    def usual(self) -> work.Glance:
        return self.glance(self.plain)

    def ground(self) -> Ground:
        assert self._replies
        wins = {amount: self._played[amount].wins for amount in sorted(self._played)}
        unit = self.plain.symbol.inputs[YARDSTICK].docs.rstrip(".") or YARDSTICK
        return Ground(unit, wins, self._replies.coaching)

    def weigh(self, item: Item, tagged: Variant, progress: Progress) -> Price:
        start = 0.0 if self._replies else 0.4
        if not self._replies:
            self._replies = Replies(self.plain, self._seed, self._executor)
            self._coached = self.plain.with_rules(self._replies.run(within(progress, 0, start)).tactics)
        found = Price(item.label, "failed", self.plain.symbol.name, tagged.values, is_thing=bool(item.thing))
        try:
            replies = Replies(tagged, self._seed, self._executor, self._replies)
        except RondelError as error:
            return found._replace(failure=error.diagnostics)
        coaching = replies.run(within(progress, start, 0.6), [tag.qualified for tag, _ in item.tags])
        coached = self._coached.with_values(tagged.values)
        if coaching.tactics != self._replies.coaching.tactics:
            coached = tagged.with_rules(coaching.tactics)
        played = self._play(coached, within(progress, 0.6, 0.8))
        own = {each.name for tag, _ in item.tags for each in (tag, *tag.actions)}
        own |= {each.qualified for tag, _ in item.tags for each in (tag, *tag.actions)}
        usage = tuple(use for use in played.usage.uses() if use.name in own)
        found = found._replace(usage=usage, coaching=coaching, runs=played.runs, cut_short=played.cut_short)
        if played.first_failed is not None:
            found = found._replace(failure=work.failure_of(Job.of(coached), self._seed, played.first_failed))
        if 2 * played.cut_short > played.runs:
            return found
        usual = self._at(0)
        change = intervals.difference(played.wins, usual.wins)
        worth = self._amount_for(float(played.wins.value), precisely=True)
        ends = (self._amount_for(float(usual.wins.value) + end) for end in (change.low, change.high))
        return found._replace(
            method="sampled",
            wins=played.wins,
            change=change,
            worth=Estimate(worth, *ends),
            changed_nothing=played.traces == usual.traces,
        )

    def _play(self, scenario: Variant, progress: Progress) -> _Played:
        assert self._replies
        winner, bearer = (list(scenario.symbol.reports).index(name) for name in ("winner", "bearer"))
        wins = runs = cut = traces = 0
        usage, failed = Usage(), None
        for fights, used in self._replies.bench.measure(scenario, self._seed, self._runs):
            rows = [fight.row for fight in fights if fight.row]
            wins += sum(row[winner] is not None and row[winner] == row[bearer] for row in rows)
            runs, cut, usage = runs + len(fights), cut + len(fights) - len(rows), usage.merged(used)
            traces = hash((traces, *(fight.trace for fight in fights)))
            failed = next((f.number for f in fights if f.failed), None) if failed is None else failed
            progress(runs / self._runs)
        return _Played(intervals.chance(wins, runs), runs, cut, traces, usage, failed)

    def _at(self, amount: int) -> _Played:
        if amount not in self._played:
            values = self.plain.values | {YARDSTICK: str(amount)}
            self._played[amount] = self._play(self._coached.with_values(values), lambda share: None)
        return self._played[amount]

    def _amount_for(self, wins: float, precisely: bool = False) -> float:
        """Where the yardstick first gets that far from 0: on a straight line between two amounts."""
        way = 1 if wins > self._at(0).wins.value else -1

        def short_by(amount: int) -> float:
            return way * (wins - float(self._at(way * amount).wins.value))

        near = 0
        for far in _AMOUNTS if short_by(0) and 0 <= wins <= 1 else ():
            if short_by(far) <= 0:
                while precisely and far - near > 1:
                    middle = (near + far) // 2
                    near, far = (middle, far) if short_by(middle) > 0 else (near, middle)
                return way * (near + (far - near) * short_by(near) / (short_by(near) - short_by(far)))
            if far > 2 and short_by(far) == short_by(near):
                break  # More of it does nothing.
            near = far
        return way * inf if short_by(0) else 0.0
