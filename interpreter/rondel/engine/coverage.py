"""Which rules and branches the tests reached."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rondel.engine.testing import TestResult
from rondel.model import symbols as sym
from rondel.model.program import Program


class Coverage(NamedTuple):
    pack: str
    points: list[sym.Point]
    missed: list[sym.Point]


def measure_coverage(programs: Iterable[Program], results: Sequence[TestResult]) -> list[Coverage]:
    """For each program, the points in its own pack's files. A test in any pack counts for all of them."""
    reached = {_place(point) for result in results for point in result.reached}
    measured = []
    for program in programs:
        own = set(program.pack.sources)
        by_place = {
            _place(point): point
            for point in program.points
            if point.span.source in own and not isinstance(point.owner, sym.Scenario)
        }
        points = [by_place[place] for place in sorted(by_place)]
        missed = [point for point in points if _place(point) not in reached]
        measured.append(Coverage(program.pack.name, points, missed))
    return measured


def _place(point: sym.Point) -> tuple[str, int, int, str]:
    """Each program has its own symbols, so a point is known by where it is written."""
    return point.span.source.path, point.span.start, point.span.end, point.sort
