"""Incunabuli: the exchange against plain enumeration, and whole fights against invariants."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from games import fights
from games.fights import Player, how_many
from rondel import api
from rondel.base.diagnostics import RondelError

EXAMPLES = fights.EXAMPLES / "incunabuli"
HOOKS = fights.EXAMPLES.parent / "stdlib_rules" / "incunabuli" / "tests" / "hooks.rules"
USUAL = {"duel": 100, "skirmish": 20, "gatehouse": 15, "night_raid": 40}

INVARIANTS = """
extend kind fighter:
    ledger: list of point "Where they stood as the fight began, and each space entered since."
    falls: number = 0

function is_built_on(space: point)
    = any(space in each.spaces for each in every wall) or any(each.at == space for each in every obstacle)

function is_up(who: fighter) = who.stress < lethal_stress and who has no Out Cold

procedure audit():
    for who in every fighter:
        if who.ledger == []: who.ledger = [who.at]
        expect who.at == last(who.ledger)
    expect count(distinct(who.at for who in survivors())) == count(survivors())

rule Invariants:
    before deed.pay: expect is_up(who) and who.in_turn and who.actions >= cost
    before reaction.pay: expect is_up(who) and not who.in_turn and who.reactions >= cost
    before land.test_armor: expect hardness >= 0 and reduction >= 0 and harm >= 0 and harm <= damage
    after attack.square_up: expect clear_line(attacker.at, target.at, wall_spaces())
    after injure: expect who.stress == sum(wound_stress[each.severity] for each in who.wounds)
    after rest: expect who.stress == sum(wound_stress[each.severity] for each in who.wounds)
    after travel: expect covered <= metres
    after enter.step_in when who is fighter:
        expect origin == last(who.ledger) and distance(origin, space) == 1 and not is_built_on(space)
        expect not (is_built_on(point(origin.x, space.y)) and is_built_on(point(space.x, origin.y)))
        expect not any(foe.at == space and foe.team != who.team and is_up(foe) for foe in every fighter)
        who.ledger += space
    # The one step that is not entered is the one back, out of a space that someone else is in.
    after go_along when who is fighter:
        while who.at != last(who.ledger) and any(each.at == last(who.ledger) for each in survivors()):
            who.ledger = first(who.ledger, count(who.ledger) - 1)
    after dropped when who is fighter:
        expect not is_up(who)
        who.falls += 1
    before deed: who.falls = 0
    before end_of_turn:
        do audit()
        for each in every fighter:
            expect is_up(each) or each.falls > 0
            expect all(gap(each, other) == 1 and is_up(other)
                for other in every fighter where each has Held given by other)
    before start_of_round: do audit()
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


def play(name, number, values=None, extra="", player=None):
    return fights.play(EXAMPLES / f"{name}.rules", number, INVARIANTS + extra, values, player)


@pytest.mark.parametrize("whim", [None, 4])
@pytest.mark.parametrize("name", USUAL)
def test_fights_end_with_invariants_held_and_either_side_can_win(name, whim):
    reports = play(name, how_many(USUAL[name]), player=whim and Player(whim))
    assert len({winner for winner, *_ in reports} - {None}) == 2


def test_every_fight_that_ships_is_played():
    assert {path.stem for path in EXAMPLES.glob("*.rules")} == {*USUAL, "exchange"}


def test_the_homebrew_tags_keep_the_invariants():
    tags = HOOKS.read_text(encoding="utf-8").partition("\ntest ")[0]
    armed = "extend weapon Spear:\n    tags Set Against Charge, Knockback 2\n"
    armed += "extend weapon Crossbow:\n    tags Blast 2\n"
    play("gatehouse", how_many(8), extra=f"{tags}\n{armed}", player=Player(4))


@pytest.mark.parametrize(
    ("cheat", "caught"),
    [
        ("after move: who.at = moved(who.at, point(0, 20))", "ledger"),
        ("after move: let went = enter(who, moved(who.at, point(0, 2)), true)", "distance"),
        ("is_barred is always false", "is_built_on"),
        ("before grab: let went = enter(who, target.at, true)", "foe.at == space"),
    ],
)
def test_the_invariants_notice_a_cheat(cheat, caught):
    with pytest.raises(RondelError, match=caught):
        play("gatehouse", 30, extra=f"rule Cheat:\n    {cheat}\n", player=Player(4))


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
