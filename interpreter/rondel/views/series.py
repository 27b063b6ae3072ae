"""Odds and simulations in one shape, for a page to chart."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from rondel.base.words import in_words
from rondel.views import odds as exact
from rondel.views import simulation
from rondel.views.distribution import Weighed, is_number
from rondel.views.estimates import figure

if TYPE_CHECKING:
    from rondel.lab.sampling import Simulation
    from rondel.odds.results import Odds

_MOST_POINTS = 2_000


def exact_series(odds: Odds) -> dict[str, object]:
    results = []
    for name, found in odds.results.items():
        weighed = Weighed.of(found.outcomes)
        results.append(
            _result(name, weighed, found.mean, exact.summary(weighed, found.mean, bool(odds.lost)))
        )
    return {
        "method": odds.method,
        "note": exact.cut_short(odds, "") if odds.lost else "Exact: every way that it can go is weighed.",
        "choices": [f"{each.choice}: {exact.how_chosen(each)}" for each in odds.assumptions],
        "results": results,
    }


def sampled_series(played: Simulation) -> dict[str, object]:
    results = []
    for name, found in played.results.items():
        chances: Mapping[Any, Any] = {value: chance.value for value, chance in found.outcomes.items()}
        if found.mean and found.sort == "number":
            summary = f"mean {figure(found.mean, False)}"
        elif len(chances) == 1:
            summary = f"{in_words(next(iter(chances)))} in every run"
        else:
            likeliest = sorted(sorted(chances, key=lambda value: -chances[value])[:3], key=in_words)
            summary = ", ".join(
                f"{in_words(each)} {figure(found.outcomes[each], True)}" for each in likeliest
            )
        results.append(_result(name, Weighed.of(chances), found.mean and found.mean.value, summary))
    note = simulation.method(played._replace(interrupted=False))
    return {"method": "sampled", "note": note, "choices": [], "results": results}


def _result(name: str, weighed: Weighed, mean: Fraction | float | None, summary: str) -> dict[str, object]:
    """A point is a label, its place on a line of numbers if it has one, and its chance."""
    rows, (weights, whole) = weighed.rows(), weighed
    points: list[tuple[str, float | None, float]] = [(row.label, None, row.weight / whole) for row in rows]
    if len(weights) <= _MOST_POINTS and any(map(is_number, weights)):
        points = [(in_words(v), float(v) if is_number(v) else None, w / whole) for v, w in weights.items()]
    return {
        "name": name,
        "summary": summary,
        "mean": None if mean is None else float(mean),
        "points": points,
        "rows": [[row.label, row.exactly, row.at_least, row.at_most] for row in rows],
    }
