"""Reports what the tests did not reach."""

from __future__ import annotations

from collections.abc import Sequence

from rondel.base.diagnostics import place_json
from rondel.cli.terminal import Styled, echo, shorten
from rondel.odds.coverage import Coverage

_SORTS = {"rule": "rules", "requirement": "requirements", "procedure": "procedures", "branch": "branches"}
_QUOTED = 70


def _counts(coverage: Coverage) -> dict[str, tuple[int, int]]:
    """How many of each sort were reached, out of how many."""
    counts = {}
    for sort, plural in _SORTS.items():
        total = sum(point.sort == sort for point in coverage.points)
        counts[plural] = total - sum(point.sort == sort for point in coverage.missed), total
    return counts


def show_coverage(packs: Sequence[Coverage]) -> None:
    for coverage in packs:
        counts = [f"{hit} of {total} {noun}" for noun, (hit, total) in _counts(coverage).items() if total]
        summary = f"the tests reach {', '.join(counts)}" if counts else "nothing to reach"
        echo(Styled(coverage.pack, "bold yellow" if coverage.missed else "bold green"), f": {summary}")
        for span, sort, owner in coverage.missed:
            quoted = Styled(shorten(span.first_line.text, _QUOTED), "dim")
            echo(f"  {span}: {sort} in {owner.name}: ", quoted)


def coverage_json(packs: Sequence[Coverage]) -> dict[str, object]:
    return {
        "coverage": [
            {
                "pack": coverage.pack,
                **{
                    noun: {"reached": hit, "total": total} for noun, (hit, total) in _counts(coverage).items()
                },
                "missed": [
                    {"sort": sort, "name": owner.name, **place_json(span)}
                    for span, sort, owner in coverage.missed
                ],
            }
            for coverage in packs
        ]
    }
