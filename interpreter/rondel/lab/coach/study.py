"""What could be said at one action or choice: the moves that would change a decision, and the conditions.

The moments that were seen at a place are the bits of an integer. So a move or a condition is also the set of
moments that it bears on, and two that bear on the same are quickly found to be one. Each has a rank, which is
lower the likelier and simpler it is.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import floor, log10
from typing import Any, NamedTuple

from rondel.lab.coach.lines import AVOIDED, RELATIONS, Line, Test
from rondel.lab.coach.player import Place
from rondel.lab.coach.relevance import Reach, home_of, lines_of
from rondel.lab.coach.signs import Sign
from rondel.lab.coach.watching import Moment, Watch
from rondel.model import ir
from rondel.model.types import FLAG

FAR = 9
"""Calls away, for what a place's rules do not reach."""

_MOST_MOMENTS = 48
"""Of one place, from the plain fights and again from the others."""
_MOST_VALUES = 6
_MOST_AMOUNT = 10**15
_NUMERIC = ("number", "fraction")


class Move(NamedTuple):
    line: Line
    changed: int
    rank: float


class Condition(NamedTuple):
    test: Test
    opposite: Test
    holding: int
    rank: float
    var: ir.Var


class Study:
    def __init__(self, place: Place, watch: Watch) -> None:
        self.place = place
        self.reach = Reach(lines_of(home_of(place.symbol)))
        plain = [moment for moment in watch.moments[place] if moment.fight is not None]
        after_whims = [moment for moment in watch.moments[place] if moment.fight is None]
        self.share = len({moment.fight for moment in plain}) / watch.fights
        """Of the plain fights, those in which it came up."""
        self._moments = _spread(plain) + _spread(after_whims)
        self.plain = _bits(moment.fight is not None for moment in self._moments)

        everything = [moment.positions for moment in self._moments]
        is_forced = bool(place.choices) and place.choices[0].form in ("one", "order")
        self.preferring = [] if is_forced else self._preferring((), everything)
        self.avoiding = [] if is_forced else self._avoiding((), everything)
        signs = place.signs.by_key.values()
        self.narrow = [move for sign in signs if not sign.var for move in self._narrowed(sign)]
        """Moves for only some of the options."""
        conditions = (each for sign in signs if sign.var in watch.changing for each in self._conditions(sign))
        self.conditions = sorted(conditions, key=lambda each: each.rank)

    @property
    def is_unwanted(self) -> bool:
        """Most of the time, no tactic would take it even if there were nothing else."""
        unwanted = sum(decision.scores[positions[0]] <= 0 for decision, positions, *_ in self._moments)
        return 2 * unwanted > len(self._moments)

    def _line(self, amount: int, tests: tuple[Test, ...]) -> Line:
        return Line(self.place.name, self.place.signs.who, amount, tests)

    def _avoiding(self, tests: tuple[Test, ...], meeting: Sequence[list[int]]) -> list[Move]:
        """`meeting` has, for each moment, the positions of the options that meet the tests, best first."""
        pairs = zip(self._moments, meeting, strict=True)
        changed = _bits(not moment.taken.isdisjoint(about) for moment, about in pairs)
        return [Move(self._line(AVOIDED, tests), changed, 0)] if changed else []

    def _preferring(self, tests: tuple[Test, ...], meeting: Sequence[list[int]]) -> list[Move]:
        """By enough to win every time, half the time, and only over nothing."""
        needs = [_need(moment, about) for moment, about in zip(self._moments, meeting, strict=True)]
        known = [
            (need, moment) for need, moment in zip(needs, self._moments, strict=True) if need is not None
        ]
        # Another way to do what is done already need only beat that, and not every other action.
        within = [need for need, moment in known if not moment.taken.isdisjoint(moment.positions)]
        wanted = sorted(within or (need for need, _ in known))
        amounts = [_enough(wanted[-1]), _enough(wanted[len(wanted) // 2]), 1] if wanted else []
        by_change = {_bits(need is not None and need < n for need in needs): n for n in amounts}
        return [
            Move(self._line(amount, tests), changed, 0.8 if at else 0)
            for at, (changed, amount) in enumerate(by_change.items())
            if changed
        ]

    def _narrowed(self, sign: Sign) -> Iterator[Move]:
        readings = [
            [(at, sign.read(state, decision.chooser, decision.options[at])) for at in positions]
            for decision, positions, _, state, _ in self._moments
        ]
        values = [value for row in readings for value in {v: None for _, found in row for v in found}]
        preferred, avoided = (0.2, 0.6) if self.place.choices else (0.7, 0.9)
        for test, _ in self._tests(sign, values, both_ways=sign.type.form in _NUMERIC):
            compare = RELATIONS[test.relation]
            meeting = [
                [at for at, found in row if found and compare(found[0], test.value)] for row in readings
            ]
            yield from (move._replace(rank=preferred) for move in self._preferring((test,), meeting)[:1])
            yield from (move._replace(rank=avoided) for move in self._avoiding((test,), meeting))

    def _conditions(self, sign: Sign) -> Iterator[Condition]:
        """What the place's own rules change ranks first, and then what they read."""
        assert sign.var
        readings = [
            sign.read(state, decision.chooser, decision.options[positions[0]])
            for decision, positions, _, state, _ in self._moments
        ]
        changes, mentions = self.reach.changed.get(sign.var, FAR), self.reach.mentioned.get(sign.var, FAR)
        rank = min(0.9 + 0.5 * changes, 1.3 + 0.4 * mentions, 2.6) + 0.3 * sign.distance
        values = [value for found in readings for value in found]
        for at, (test, opposite) in enumerate(self._tests(sign, values, both_ways=True)):
            compare = RELATIONS[test.relation]
            holding = _bits(any(compare(value, test.value) for value in found) for found in readings)
            yield Condition(test, opposite, holding, rank + 0.1 * (at // 2), sign.var)

    def _tests(self, sign: Sign, values: list[Any], both_ways: bool) -> Iterator[tuple[Test, Test]]:
        """Ways to part the values seen, each with its opposite."""
        relations = ("<=", ">") if sign.type.form in _NUMERIC else ("==", "!=")
        for cut in _cuts(sign, values, both_ways):
            one, other = (
                Test(sign.key, each, cut, self.place.signs.spell(sign, each, cut)) for each in relations
            )
            yield one, other
            if both_ways:
                yield other, one


def _need(moment: Moment, about: list[int]) -> Any:
    """What the best of these options lacks to be picked. None if preferring them could change nothing."""
    decision, taken = moment.decision, moment.taken
    left = [at for at in about if at not in taken]
    is_single = decision.choice.form not in ("some", "yes/no")
    if not left or (is_single and len(left) < len(about)):
        return None
    rivals = [decision.scores[at] for at in taken if is_single or decision.most]
    need = max(rivals, default=0) - decision.scores[left[0]]
    return need if abs(need) < _MOST_AMOUNT else None


def _cuts(sign: Sign, values: list[Any], both_ways: bool) -> list[Any]:
    counts = Counter(values)
    if len(counts) < 2:
        return []
    if sign.type.form in _NUMERIC:
        ordered, cuts = sorted(values), sorted(counts)[:-1]
        spread = {cuts[0], *(ordered[len(ordered) * fifths // 5] for fifths in range(1, 5))}
        return [cut for cut in cuts if cut in spread] if len(cuts) > _MOST_VALUES - 2 else cuts
    if sign.type == FLAG:
        return [True] if both_ways else [True, False]
    if sign.type.present.form not in ("flag", "enum", "text", "plan"):
        return [None]
    commonest = (value for value, _ in counts.most_common(_MOST_VALUES))
    return [value for value in commonest if not isinstance(value, str) or value.isprintable()]


def _bits(flags: Iterable[bool]) -> int:
    return sum(flag << at for at, flag in enumerate(flags))


def _spread(moments: list[Moment]) -> list[Moment]:
    step = max(1, len(moments) / _MOST_MOMENTS)
    return [moments[floor(at * step)] for at in range(min(len(moments), _MOST_MOMENTS))]


def _enough(need: Any) -> int:
    """A round number above it."""
    unit = 10 ** floor(log10(max(1, need)))
    return max(1, int((need // unit + 1) * unit))
