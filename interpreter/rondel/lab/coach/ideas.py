"""Lists the lines that would have changed one of a side's decisions, likeliest first.

An idea is a move (prefer or avoid an action, or some of a choice's options), perhaps under one condition, and
perhaps with a second line. The moments that were seen at a place are the bits of an integer, so two ideas
that change the same moments are quickly found to be one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from math import floor, log10
from typing import Any, NamedTuple

from rondel.lab.coach.lines import AVOIDED, RELATIONS, Line, Lines, Side, Test
from rondel.lab.coach.player import Place, Player
from rondel.lab.coach.relevance import Novelty, Reach, home_of, lines_of
from rondel.lab.coach.signs import Sign
from rondel.lab.coach.trials import Fight
from rondel.lab.coach.watching import Moment, Watch
from rondel.lab.jobs import ONE_AT_A_TIME, Job
from rondel.model import ir
from rondel.model.types import FLAG
from rondel.runtime.faults import with_room

_MOST_MOMENTS = 48
"""Of one place, from the plain fights and again from the others."""
_MOST_VALUES = 6
_MOST_IDEAS = 600
_MOST_AMOUNT = 10**15


class Idea(NamedTuple):
    rank: float
    """Lower is likelier, and simpler."""
    lines: Lines


@with_room
def ideas(
    job: Job, sides: Sequence[Side], seed: int, fights: int, cap: int, tags: Sequence[str]
) -> tuple[list[Idea], list[Fight]]:
    """For the first side, and with `tags`, only those that they bear on. Also gives the fights watched."""
    with ONE_AT_A_TIME:
        player = job.made(Player)
        watch = Watch(player, sides, seed, fights, cap)
        program = player.scenario.checker.program
        novelty = Novelty(program, tags) if tags else None
        studies = [_Study(place, watch, novelty) for place in watch.moments]
        found = [idea for study in studies for idea in study.ideas(sides[0].lines, studies)]
    return sorted(found, key=lambda idea: idea.rank)[:_MOST_IDEAS], watch.played


class _Move(NamedTuple):
    """A line, and the moments that it changes."""

    line: Line
    changed: int
    rank: float


class _Condition(NamedTuple):
    test: Test
    opposite: Test
    holding: int
    rank: float
    var: ir.Var


class _Study:
    """The ideas for one place."""

    def __init__(self, place: Place, watch: Watch, novelty: Novelty | None) -> None:
        self.place, self._novelty, self._signs = place, novelty, place.signs
        seen = watch.moments[place]
        plain = [moment for moment in seen if moment.fight is not None]
        self._share = len({moment.fight for moment in plain}) / watch.fights
        """Of the plain fights in which it came up."""
        plain = _spread(plain)
        self._moments = plain + _spread([moment for moment in seen if moment.fight is None])
        self._plain = (1 << len(plain)) - 1
        self.reach = Reach(lines_of(home_of(place.symbol)))
        signs = self._signs.by_key.values()
        self.preferring, self.avoiding = self._moves(())
        self._narrow = [move for sign in signs if not sign.var for move in self._by(sign)]
        changing = (sign for sign in signs if sign.var in watch.changing)
        self.conditions = sorted(
            (c for sign in changing for c in self._conditions(sign)), key=lambda c: c.rank
        )

    # ------------------------------------------------------------ moves

    def _moves(
        self, tests: tuple[Test, ...], meeting: Sequence[Sequence[int]] = ()
    ) -> tuple[list[_Move], list[_Move]]:
        """The ways to prefer, and to avoid, the options that meet some tests."""
        needs: dict[int, Any] = {}
        within, avoided = [], 0
        for bit, (decision, positions, taken, *_) in enumerate(self._moments):
            about, scores = meeting[bit] if tests else positions, decision.scores
            avoided |= (not taken.isdisjoint(about)) << bit
            left = [at for at in about if at not in taken]
            is_single = decision.choice.form not in ("some", "yes/no")
            if left and not (is_single and len(left) < len(about)):
                need = (
                    max([scores[at] for at in taken if is_single or decision.most] or [0]) - scores[left[0]]
                )
                if abs(need) < _MOST_AMOUNT:
                    needs[bit] = need
                    within += [need] * (not taken.isdisjoint(positions))
        # Another way to do what is done already need only beat that, and not every other action.
        wanted = sorted(within or needs.values())
        amounts = [_enough(wanted[-1]), _enough(wanted[len(wanted) // 2]), 1] if wanted else []
        line = Line(self.place.name, self._signs.who, AVOIDED, tests)
        masks = {sum(1 << bit for bit, need in needs.items() if need < n): n for n in amounts}
        preferring = [
            _Move(line._replace(amount=amount), mask, min(at, 1) * 0.8)
            for at, (mask, amount) in enumerate(masks.items())
            if mask
        ]
        is_forced = not tests and self.place.choices and self.place.choices[0].form in ("one", "order")
        return (preferring, [_Move(line, avoided, 0)] * bool(avoided)) if not is_forced else ([], [])

    def _by(self, sign: Sign) -> Iterator[_Move]:
        """Moves for the options that differ by this sign."""
        readings = [
            [(at, sign.read(state, decision.chooser, decision.options[at])) for at in positions]
            for decision, positions, _, state, _ in self._moments
        ]
        values = [value for row in readings for value in {v: None for _, found in row for v in found}]
        for test, _ in self._tests(sign, values, both_ways=sign.type.form in ("number", "fraction")):
            compare = RELATIONS[test.relation]
            meeting = [
                [at for at, found in row if found and compare(found[0], test.value)] for row in readings
            ]
            preferring, avoiding = self._moves((test,), meeting)
            is_named = bool(self.place.choices)
            yield from (move._replace(rank=0.2 if is_named else 0.7) for move in preferring[:1])
            yield from (move._replace(rank=0.6 if is_named else 0.9) for move in avoiding)

    def _tests(self, sign: Sign, values: list[Any], both_ways: bool = True) -> Iterator[tuple[Test, Test]]:
        """Ways to part the values seen, each with its opposite."""
        counts = Counter(values)
        if len(counts) < 2:
            return
        if sign.type.form in ("number", "fraction"):
            ordered, cuts = sorted(values), sorted(counts)[:-1]
            if len(cuts) > _MOST_VALUES - 2:
                spread = {cuts[0], *(ordered[len(ordered) * n // 5] for n in range(1, 5))}
                cuts = [cut for cut in cuts if cut in spread]
            relations = "<=", ">"
        else:
            is_plain = sign.type.present.form in ("flag", "enum", "text", "plan")
            cuts = [value for value, _ in counts.most_common(_MOST_VALUES)] if is_plain else [None]
            cuts, relations = [True, False][: 2 - both_ways] if sign.type == FLAG else cuts, ("==", "!=")
        for cut in cuts:
            if not isinstance(cut, str) or cut.isprintable():
                one, other = (
                    Test(sign.key, each, cut, self._signs.spell(sign, each, cut)) for each in relations
                )
                yield from ((one, other), (other, one))[: 1 + both_ways]

    # ------------------------------------------------------------ conditions

    def _conditions(self, sign: Sign) -> Iterator[_Condition]:
        assert sign.var
        readings = [
            sign.read(state, decision.chooser, decision.options[positions[0]])
            for decision, positions, _, state, _ in self._moments
        ]
        changes, mentions = self.reach.changed.get(sign.var, 9), self.reach.mentioned.get(sign.var, 9)
        rank = min(0.9 + 0.5 * changes, 1.3 + 0.4 * mentions, 2.6) + 0.3 * sign.distance
        cuts = list(self._tests(sign, [value for found in readings for value in found]))
        for at, (test, opposite) in enumerate(cuts):
            compare = RELATIONS[test.relation]
            holding = sum(
                any(compare(value, test.value) for value in found) << bit
                for bit, found in enumerate(readings)
            )
            yield _Condition(test, opposite, holding, rank + 0.1 * (at // 2), sign.var)

    # ------------------------------------------------------------ ideas

    def ideas(self, kept: Lines, studies: list[_Study]) -> Iterator[Idea]:
        seen: set[tuple[bool, int, tuple[Test, ...]]] = set()
        moves = sorted([*self.preferring, *self.avoiding, *self._narrow], key=lambda move: move.rank)
        in_use = any(line.place == self.place.name for line in kept)
        for move in moves:
            is_wide = not move.line.tests and not move.rank
            for condition in [None, *(self.conditions if is_wide or self.place.choices else ())]:
                changed = move.changed & (condition.holding if condition else -1)
                key = move.line.amount == AVOIDED, changed, move.line.tests
                if not changed & self._plain or key in seen:
                    continue
                seen.add(key)
                line = move.line._replace(tests=(*move.line.tests, *([condition.test] if condition else ())))
                share = self._share * ((changed & self._plain).bit_count() / self._plain.bit_count()) ** 0.25
                rank = move.rank + (condition.rank - 0.3 * in_use if condition else 0) + 1.5 * (1 - share)
                if self._is_wanted(line):
                    yield Idea(rank, (line,))
                    if is_wide:
                        yield from (
                            Idea(rank + more, (line, then))
                            for more, then in self._sequels(line, condition, studies)
                        )

    def _sequels(
        self, line: Line, condition: _Condition | None, studies: list[_Study]
    ) -> Iterator[tuple[float, Line]]:
        """Second lines: what to do instead of this action, or once it has set something up."""
        for other in studies if not self.place.choices else ():
            if other is self or other.place.choices or not other.preferring:
                continue
            first, last = other.preferring[0].line, other.preferring[-1].line
            if line.amount == AVOIDED:
                yield from [(1.0, last._replace(amount=1))] * (not condition and other._is_unwanted)
            elif condition and self.reach.changed.get(condition.var, 9) < 2:
                # The same state goes by another name there, so the test is found by what it parts.
                for then in other.conditions:
                    is_opposite = then.var is condition.var and then.test[1:3] == condition.opposite[1:3]
                    if is_opposite and other.reach.mentioned.get(then.var, 9) < 2:
                        yield 0.5, first._replace(tests=(then.test,))
                        break
            elif not condition and not other._share and self.reach.changed.keys() & other.reach.mentioned:
                yield 0.5, first._replace(amount=max(first.amount, 2 * line.amount))

    @property
    def _is_unwanted(self) -> bool:
        """No tactic would take it even if there were nothing else."""
        unwanted = sum(decision.scores[positions[0]] <= 0 for decision, positions, *_ in self._moments)
        return 2 * unwanted > len(self._moments)

    def _is_wanted(self, line: Line) -> bool:
        if not self._novelty:
            return True
        symbol, signs = self.place.symbol, (self._signs.by_key[test.sign] for test in line.tests)
        params = {param.local.name: param.var for param in getattr(symbol, "params", ())}
        asked = [sign.var or params.get(sign.term) for sign in signs]
        return self._novelty.bears_on(home_of(symbol), self.reach, asked)


def _spread(moments: list[Moment]) -> list[Moment]:
    step = max(1, len(moments) / _MOST_MOMENTS)
    return [moments[floor(at * step)] for at in range(min(len(moments), _MOST_MOMENTS))]


def _enough(need: Any) -> int:
    """A round number above it."""
    unit = 10 ** floor(log10(max(1, need)))
    return max(1, int((need // unit + 1) * unit))
