"""Incunabuli: the exchange against plain enumeration, and whole fights against invariants."""

import os
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest

from rondel import api
from rondel.base.diagnostics import RondelError
from rondel.compiler.machine import Machine
from rondel.runtime.chance import Seeded

EXAMPLES = Path(__file__).parents[2] / "examples" / "incunabuli"
FIGHTS = int(os.environ.get("RONDEL_FIGHTS", "200"))

INVARIANTS = """
rule Invariants:
    before deed.pay: expect alive(who) and who.in_turn and who.actions >= cost
    before reaction.pay: expect alive(who) and not who.in_turn and who.reactions >= cost
    before land.test_armor: expect hardness >= 0 and reduction >= 0 and harm >= 0 and harm <= damage
    after injure: expect who.stress == sum(wound_stress[each.severity] for each in who.wounds)
    after travel:
        expect count(other in survivors() where other.at == who.at) == 1
        expect all(each.at != who.at for each in every obstacle)
    before end_of_scene: expect decided()
"""


def enumerated(skill, edge, die, defence, agility, hardness, reduction):
    """The odds of each damage, and the chance of piercing."""
    damage, pierced = Counter(), 0
    guard = {"dodge": agility, "block": skill}.get(defence)
    throws = list(product(range(1, 13), range(1, die + 1), range(1, 13), range(1, 7)))
    for attack, rolled, answer, warded in throws:
        force = rolled + edge if attack + skill + 2 * edge >= 10 else 0
        if guard is not None and answer + guard >= 10:
            force -= warded
        damage[max(0, force - reduction)] += 1
        pierced += force > hardness
    return {n: Fraction(ways, len(throws)) for n, ways in damage.items()}, Fraction(pierced, len(throws))


@pytest.fixture(scope="module")
def exchange():
    return api.load(EXAMPLES / "exchange.rules")


@pytest.mark.parametrize("defence", [None, "dodge", "block", "counter"])
@pytest.mark.parametrize(
    ("skill", "edge", "die", "agility", "hardness", "reduction"),
    [(0, True, 4, 9, 0, 0), (12, False, 6, 0, 2, 5), (5, True, 10, 3, 7, 1)],
)
def test_exchange_matches_enumeration(exchange, defence, skill, edge, die, agility, hardness, reduction):
    inputs = {
        "skill": skill,
        "edge": edge,
        "die": die,
        "defence": defence,
        "agility": agility,
        "hardness": hardness,
        "reduction": reduction,
    }
    damage, pierced = enumerated(**inputs)
    results = exchange.scenario(values=inputs).odds().results
    assert results["damage"].outcomes == damage
    assert results["pierced"].mean == pierced


def test_combat_throws_change_no_odds(exchange):
    inputs = {
        "skill": 3,
        "edge": False,
        "die": 4,
        "defence": "dodge",
        "agility": 4,
        "hardness": 1,
        "reduction": 1,
    }
    results = exchange.scenario(values={**inputs, "combat_throws": True}).odds().results
    assert (results["damage"].outcomes, results["pierced"].mean) == enumerated(**inputs)


def play(name, fights, values=None):
    rules = api.loads((EXAMPLES / f"{name}.rules").read_text(encoding="utf-8") + INVARIANTS)
    scenario = rules.scenario(values=values).symbol
    machine = Machine(rules.program, scenario)
    return [machine.play(Seeded(1, number)) for number in range(fights)]


@pytest.mark.parametrize("name", ["duel", "skirmish"])
def test_fights_end_with_invariants_held_and_either_side_can_win(name):
    assert len({winner for winner, _ in play(name, FIGHTS)} - {None}) == 2


@pytest.mark.parametrize(
    "weapon", ["Dagger", "Mace", "Spear", "Greatsword", "Halberd", "Pistol", "Crossbow", "Musket"]
)
def test_a_duel_with_any_weapon_is_decided(weapon):
    assert len(play("duel", 10, {"challenger_weapon": weapon, "rival": "Halberdier"})) == 10


def test_a_duel_out_of_reach_is_a_draw():
    duel = api.load(EXAMPLES / "duel.rules").scenario(values={"metres": 1_000_000})
    assert duel.run(1).results == {"winner": None, "rounds": 100}


def test_the_invariants_notice_an_undecided_fight():
    with pytest.raises(RondelError, match="decided"):
        play("duel", 1, {"round_limit": 1})
