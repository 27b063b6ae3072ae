"""Lists the lines that would have changed one of a side's decisions, likeliest first.

An idea is one of a `study`'s moves, perhaps under one condition, and perhaps with a second line.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rondel.lab.coach.lines import AVOIDED, Line, Lines, Side, Test
from rondel.lab.coach.player import Player
from rondel.lab.coach.relevance import Novelty, home_of
from rondel.lab.coach.study import FAR, Condition, Study
from rondel.lab.coach.trials import Fight
from rondel.lab.coach.watching import Watch
from rondel.lab.jobs import ONE_AT_A_TIME, Job
from rondel.runtime.faults import with_room

_MOST_IDEAS = 600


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
        novelty = Novelty(player.scenario.checker.program, tags) if tags else None
        studies = [Study(place, watch) for place in watch.moments]
        found = [
            idea
            for study in studies
            for idea in _ideas_at(study, sides[0].lines, studies)
            if not novelty or _is_new(idea.lines[0], study, novelty)
        ]
    return sorted(found, key=lambda idea: idea.rank)[:_MOST_IDEAS], watch.played


def _ideas_at(study: Study, kept: Lines, studies: list[Study]) -> Iterator[Idea]:
    seen: set[tuple[bool, int, tuple[Test, ...]]] = set()
    # A line that is kept may well do better with an exception.
    in_use = any(line.place == study.place.name for line in kept)
    for move in sorted([*study.preferring, *study.avoiding, *study.narrow], key=lambda move: move.rank):
        is_wide = not move.line.tests and not move.rank
        for condition in [None, *(study.conditions if is_wide or study.place.choices else ())]:
            line, changed, rank = move
            if condition:
                line = line._replace(tests=(*line.tests, condition.test))
                changed, rank = changed & condition.holding, rank + (condition.rank - 0.3 * in_use)
            effect = line.amount == AVOIDED, changed, move.line.tests
            if not changed & study.plain or effect in seen:
                continue
            seen.add(effect)
            share = study.share * ((changed & study.plain).bit_count() / study.plain.bit_count()) ** 0.25
            rank += 1.5 * (1 - share)
            yield Idea(rank, (line,))
            for other in studies if is_wide and not study.place.choices else ():
                if other is not study and (sequel := _sequel(study, line, condition, other)):
                    yield Idea(rank + (1.0 if line.amount == AVOIDED else 0.5), (line, sequel))


def _sequel(study: Study, line: Line, condition: Condition | None, other: Study) -> Line | None:
    """A line for another action: to do instead of this one, or once this one has set something up."""
    if other.place.choices or not other.preferring:
        return None
    keenest = other.preferring[0].line
    if line.amount == AVOIDED:
        return keenest._replace(amount=1) if not condition and other.is_unwanted else None
    if not condition:
        is_opened = not other.share and study.reach.changed.keys() & other.reach.mentioned
        return keenest._replace(amount=max(keenest.amount, 2 * line.amount)) if is_opened else None
    if max(study.reach.changed.get(condition.var, FAR), other.reach.mentioned.get(condition.var, FAR)) >= 2:
        return None
    # The same state goes by another name there, so the test is found by what it parts.
    wanted = condition.var, condition.opposite.relation, condition.opposite.value
    tests = (
        each.test for each in other.conditions if (each.var, each.test.relation, each.test.value) == wanted
    )
    return next((keenest._replace(tests=(test,)) for test in tests), None)


def _is_new(line: Line, study: Study, novelty: Novelty) -> bool:
    place = study.place
    params = {param.local.name: param.var for param in getattr(place.symbol, "params", ())}
    signs = (place.signs.by_key[test.sign] for test in line.tests)
    asked = [sign.var or params.get(sign.term) for sign in signs]
    return novelty.bears_on(home_of(place.symbol), study.reach, asked)
