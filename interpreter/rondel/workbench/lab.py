"""The long work, which streams what it has so far: sim, compare, coach and price.

A partial result is marked as interrupted, but only the page knows whether it was, and so it does the telling.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from math import isfinite
from typing import Any, TypeVar

from rondel import Advice, Comparison, Estimate, Pricing, Simulation
from rondel.base.words import counted
from rondel.views import advice, comparison, pricing, usage
from rondel.views.series import sampled_series
from rondel.workbench.requests import Request

T = TypeVar("T")


def _effort(request: Request, shape: Callable[[T], dict[str, object]]) -> dict[str, Any]:
    done = 0.0

    def note(share: float) -> None:
        nonlocal done
        done = share

    return {
        "runs": request["runs"],
        "seed": request["seed"],
        "jobs": 1 if sys.platform == "emscripten" else None,
        "progress": note,
        "on_partial": lambda found: request.answer("partial", shape(found) | {"share": done}),
    }


def _ends(estimate: Estimate | None) -> list[float] | None:
    """Its value and its interval. A single run has no interval."""
    if not estimate:
        return None
    value, low, high = map(float, estimate)
    return [value, low, high] if isfinite(high - low) else [value] * 3


def sim(request: Request) -> dict[str, object]:
    def shape(played: Simulation) -> dict[str, object]:
        used = [[use.name, use.kind, usage.rate(use.per_run)] for use in played.usage if use.per_run]
        return {"series": sampled_series(played), "usage": used, "lines": usage.unused(played.usage)}

    return shape(request.scenario.sim(**_effort(request, shape)))


def compare(request: Request) -> dict[str, object]:
    def shape(found: Comparison) -> dict[str, object]:
        cells = {
            ", ".join(labels): [
                {
                    "ends": _ends(entry.figure),
                    "figure": comparison.entry_figure(found, entry) if entry.cell.method != "skipped" else "",
                    "change": comparison.entry_change(found, entry),
                }
                for entry in row.values()
            ]
            for labels, row in found.rows.items()
        }
        verdicts = [] if found.interrupted else comparison.findings(found) + usage.never_in_play(found)
        return {
            "measure": str(found.measure),
            "isChance": found.measure.is_chance,
            "axis": found.options.name,
            "options": list(found.options.options),
            "others": ", ".join(axis.name for axis in found.others),
            "rows": list(cells.items()),
            "lines": verdicts
            + comparison.failures(found)
            + comparison.methods(found._replace(interrupted=False)),
        }

    return shape(
        request.scenario.compare(request["vary"], result=request["result"], **_effort(request, shape))
    )


def coach(request: Request) -> dict[str, object]:
    def shape(found: Advice) -> dict[str, object]:
        searching = f"Played {found.fights:,} fights. These figures are from the search, and may flatter it."
        lines = [advice.verdict(found), searching if found.interrupted else advice.method(found)]
        return {"tactic": found.tactic, "lines": lines}

    return shape(request.scenario.coach(request["who"], request["goal"] or None, **_effort(request, shape)))


def price(request: Request) -> dict[str, object]:
    def shape(found: Pricing) -> dict[str, object]:
        grounds = [
            {
                "name": name,
                "lines": pricing.ground_lines(ground),
                "prices": [
                    {
                        "tag": each.tag,
                        "ends": _ends(each.change),
                        "text": " ".join(
                            [
                                pricing.sentence(each, ground),
                                *pricing.remarks(each, ground),
                                *map(str, each.failure),
                            ]
                        ),
                    }
                    for each in pricing.ranked(found, name)
                ],
            }
            for name, ground in found.grounds.items()
        ]
        left = counted(sum(each.method == "skipped" for each in found.prices), "tag")
        waiting = [f"{left} still to price. Each takes a while, as both sides are coached for it first."]
        methods = pricing.methods(found._replace(interrupted=False))
        return {"grounds": grounds, "lines": methods + waiting * found.interrupted}

    return shape(request.rules.price(request["vary"], **_effort(request, shape)))


OPS = {each.__name__: each for each in (sim, compare, coach, price)}
