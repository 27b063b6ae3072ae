"""What the tests did not reach."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rondel.base.diagnostics import place_json
from rondel.engine.coverage import measure_coverage
from rondel.engine.testing import TestResult
from rondel.model import symbols as sym
from rondel.model.program import Program

_SORTS = {"rule": "rules", "requirement": "requirements", "procedure": "procedures", "branch": "branches"}


class Reach(NamedTuple):
    """How far the tests reach into one pack."""

    pack: str
    counts: dict[str, tuple[int, int]]
    """How many of each sort were reached, out of how many."""
    missed: list[sym.Point]

    @property
    def summary(self) -> str:
        counts = [f"{hit} of {total} {noun}" for noun, (hit, total) in self.counts.items() if total]
        return f"the tests reach {', '.join(counts)}" if counts else "nothing to reach"


def reach(programs: Iterable[Program], results: Sequence[TestResult]) -> list[Reach]:
    packs = []
    for coverage in measure_coverage(programs, results):
        counts = {}
        for sort, plural in _SORTS.items():
            total = sum(point.sort == sort for point in coverage.points)
            counts[plural] = total - sum(point.sort == sort for point in coverage.missed), total
        packs.append(Reach(coverage.pack, counts, coverage.missed))
    return packs


def coverage_json(packs: Sequence[Reach]) -> dict[str, object]:
    return {
        "coverage": [
            {
                "pack": pack,
                **{noun: {"reached": hit, "total": total} for noun, (hit, total) in counts.items()},
                "missed": [
                    {"sort": sort, "name": owner.name, **place_json(span)} for span, sort, owner in missed
                ],
            }
            for pack, counts, missed in packs
        ]
    }
