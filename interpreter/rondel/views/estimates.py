"""A figure with its margin: in words, and as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from math import floor, isfinite, isinf, log10
from typing import TYPE_CHECKING

from rondel.views.documents import value_json

if TYPE_CHECKING:
    from rondel.lab.intervals import Estimate
    from rondel.lab.results import Result

_MOST_PLACES = 6


def figure(estimate: Estimate, is_chance: bool, signed: bool = False) -> str:
    """`7.25`, or `7.31 ±0.05` with the digits that the margin justifies."""
    scale, unit = (100, "%") if is_chance else (1, "")
    value, margin = float(estimate.value) * scale, estimate.margin * scale
    places = 1 if is_chance else 2
    if estimate.is_sampled and not isinf(margin):
        places = min(max(0, -floor(log10(margin / 3 or 1))), _MOST_PLACES)
    elif value:
        # What is only close to nothing, or to certain, must not be rounded to it.
        nearest = min(abs(value), (100 - abs(value) if is_chance else 0) or 100)
        places = min(max(places, -floor(log10(nearest))), _MOST_PLACES)
    text = f"{value:{'+' if signed and value else ''},.{places}f}{unit}"
    if not estimate.is_sampled:
        return text
    return f"{text} ±?" if isinf(margin) else f"{text} ±{margin:,.{places}f}"


def interval(estimate: Estimate | None) -> list[float | None]:
    """Its ends. An exact figure has none, and neither has the mean of a single run."""
    if estimate and estimate.is_sampled and isfinite(estimate.low):
        return [estimate.low, estimate.high]
    return [None, None]


def estimate_json(key: str, estimate: Estimate | None, sampled: bool) -> dict[str, object]:
    ends = interval(estimate)
    return {key: estimate and estimate.value} | ({"ci95": None if None in ends else ends} if sampled else {})


def results_json(results: Mapping[str, Result], sampled: bool) -> dict[str, object]:
    return {
        name: {
            **estimate_json("mean", result.mean, sampled),
            "outcomes": [
                {"value": value_json(value), **estimate_json("p", chance, sampled)}
                for value, chance in result.outcomes.items()
            ],
        }
        for name, result in results.items()
    }
