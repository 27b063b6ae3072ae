"""The fifth-edition example's exact odds, against the same attacks worked out with icepool."""

from fractions import Fraction
from pathlib import Path

import icepool
import pytest
from icepool import d4, d6, d8, d10, d20

from rondel import api

TURN = Path(__file__).parents[2] / "examples" / "srd5" / "turn.rules"
ADVANTAGE, DISADVANTAGE = d20.highest(2), d20.lowest(2)
GREAT_D6 = d6.reroll([1, 2], depth=1)


def attack(hit, critical, *, natural=d20, bonus=5, ac=15, miss=0):
    def outcome(face, added):
        if face == 20:
            return critical
        return hit if face != 1 and face + added >= ac else miss

    return icepool.map(outcome, natural, bonus)


def longsword(**changes):
    return attack(d8 + 3, 2 @ d8 + 3, **changes)


def two_sneaky_attacks():
    plain = longsword(natural=ADVANTAGE)
    sneaky = (d8 + 2 @ d6 + 3, 2 @ d8 + 4 @ d6 + 3)
    return attack(
        sneaky[0] + plain, sneaky[1] + plain, natural=ADVANTAGE, miss=attack(*sneaky, natural=ADVANTAGE)
    )


CASES = {
    "plain": ({}, longsword),
    "only a 20 hits": ({"ac": 30}, lambda: longsword(ac=30)),
    "only a 1 misses": ({"ac": 2}, lambda: longsword(ac=2)),
    "advantage": ({"defences": "Prone"}, lambda: longsword(natural=ADVANTAGE)),
    "cancelled": ({"features": "Prone, Invisible", "defences": "Prone"}, longsword),
    "prone at range": (
        {"weapon": "Shortbow", "both_hands": True, "spaces": 6, "defences": "Prone"},
        lambda: attack(d6 + 3, 2 @ d6 + 3, natural=DISADVANTAGE),
    ),
    "versatile and blessed": (
        {"both_hands": True, "features": "Blessed"},
        lambda: attack(d10 + 3, 2 @ d10 + 3, bonus=d4 + 5),
    ),
    "great weapon fighting": (
        {"weapon": "Greatsword", "both_hands": True, "features": "Great Weapon Fighting"},
        lambda: attack(2 @ GREAT_D6 + 3, 4 @ GREAT_D6 + 3),
    ),
    "sneak attack once in two attacks": (
        {"weapon": "Rapier", "attacks": 2, "features": "Sneak Attack 2d6", "defences": "Prone"},
        two_sneaky_attacks,
    ),
    "typed damage": (
        {"weapon": "Flame Tongue", "defences": "Resistant slashing, Vulnerable fire"},
        lambda: attack((d8 + 3) // 2 + (2 @ d6) * 2, (2 @ d8 + 3) // 2 + (4 @ d6) * 2),
    ),
    "temporary hit points": (
        {"attacks": 2, "temporary": 6},
        lambda: (2 @ longsword()).map(lambda total: max(0, total - 6)),
    ),
    "shield": ({"attacks": 2, "defences": "Shield Spell 1"}, lambda: 2 @ longsword(ac=20)),
}


@pytest.fixture(scope="module")
def rules():
    return api.load(TURN)


@pytest.mark.parametrize("case", CASES)
def test_odds_match_icepool(rules, case):
    values, build = CASES[case]
    expected = build()
    odds = rules.scenario(values=values).odds()
    assert odds.method == "exact"
    assert odds.results["damage"].outcomes == {
        damage: Fraction(ways, expected.denominator()) for damage, ways in expected.items()
    }
