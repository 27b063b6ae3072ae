"""Sampling agrees with the exact odds on every reference scenario."""

from functools import cache
from pathlib import Path

import pytest

from rondel import api

EXAMPLES = Path(__file__).parents[2] / "examples"
HEAVY = {"grade": "heavy", "defence": "standard", "armor": 5, "tags": "Aggressive, Sharp 1, Dire, Rend"}
ROWS = [
    ("xorveil/strike", {}),
    ("xorveil/strike", {"armor": 5, "tags": "Rend"}),
    ("xorveil/strike", {"grade": "light", "tags": "Sharp 1, Sharp 2"}),
    ("xorveil/strike", {"armor": 2, "tags": "Natural, Brutal"}),
    ("xorveil/strike", HEAVY),
    ("beyond_the_veil/attack", {}),
    ("beyond_the_veil/attack", {"aim": 1, "tags": "Heavy"}),
    ("beyond_the_veil/attack", {"aim": 2, "armor": 1, "tags": "Brutal"}),
    ("beyond_the_veil/attack", {"aspect": 3, "braced": True, "armor": 1, "tags": "Armor Breaking"}),
    ("incunabuli/exchange", {}),
    ("incunabuli/exchange", {"edge": True, "die": 12, "hardness": 7, "reduction": 5}),
    ("incunabuli/exchange", {"defence": "dodge", "agility": 4, "hardness": 4, "reduction": 3}),
    ("risk/battle", {}),
    ("risk/battle", {"attackers": 5, "defenders": 5}),
]
load = cache(api.load)


@cache
def pairs(row):
    """Each sampled figure beside its exact value."""
    file, values = ROWS[row]
    scenario = load(EXAMPLES / f"{file}.rules").scenario(None, values)
    sampled, found = scenario.sim(4000, seed=row, jobs=1).results, []
    for name, exact in scenario.odds().results.items():
        assert set(sampled[name].outcomes) <= set(exact.outcomes)
        found.append((sampled[name].mean, exact.mean))
        found += [(estimate, exact.outcomes[value]) for value, estimate in sampled[name].outcomes.items()]
    return found


@pytest.mark.parametrize("row", range(len(ROWS)))
def test_no_figure_is_far_outside_its_interval(row):
    # One in twenty should miss a 95% interval; twice the margin is missed by one in ten thousand.
    for estimate, exact in pairs(row):
        assert abs(estimate.value - exact) <= 2 * estimate.margin


def test_about_nineteen_in_twenty_are_inside():
    inside = [each.low <= exact <= each.high for row in range(len(ROWS)) for each, exact in pairs(row)]
    assert len(inside) > 100
    assert sum(inside) / len(inside) > 0.88
