"""Xor'Veil: the strike against plain enumeration, and whole fights against invariants."""

import shutil
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from games.fights import EXAMPLES, Player, how_many, play
from rondel import api
from rondel.base.diagnostics import RondelError
from rondel.base.resources import data_folder

FIGHTS = {"duel": 200, "skirmish": 60, "customs_house": 25, "long_night": 40}
FACES = range(1, 7)
DICE = {"light": 1, "standard": 2, "heavy": 3}

# `unspent` is a second ledger of the reel's pips, so a die spent twice makes the two disagree. Likewise
# only `enter` moves `walked_to`, only `harmed` raises `hurt`, and only `dropped` sets `fell`.
INVARIANTS = """
extend kind fighter:
    unspent: number
    walked_to: point or none
    hurt: number
    fell: yes/no

procedure audit():
    for who in every fighter:
        expect who.at == (who.walked_to otherwise who.at)
        expect who.hurt == who.total_damage
        if who.condition == standing: who.fell = false
        else if who.condition != offstage: expect who.fell

rule Footsteps:
    before action_scene:
        for who in every fighter: who.walked_to = who.walked_to otherwise who.at
    before enter.step_in when who is fighter:
        expect who.at == who.walked_to and abs(space.x - who.at.x) + abs(space.y - who.at.y) == 1
        expect not any(space in each.spaces for each in every wall)
        expect not any(other.at == space and other.condition == standing for other in every fighter)
        who.walked_to = space
    before end_of_round: do audit()
    after between_fights: do audit()

rule Casualties:
    after harmed when who is fighter:
        who.hurt += amount
        expect amount > 0 and who.hurt == who.total_damage
    before set_wounds when damage < patient.wounds[spot]: patient.hurt -= patient.wounds[spot] - damage
    after set_wounds when patient.condition == standing: patient.fell = false
    after dropped when who is fighter:
        expect is_down(who) and not who.fell and who.hurt == who.total_damage
        who.fell = true

rule Invariants:
    after roll_reel: who.unspent = sum(who.reel)
    before deed.pay: expect who.condition == standing and who.actions < 3
    after deed.pay:
        who.unspent -= cost
        expect who.pips >= 0 and who.unspent == who.pips + sum(who.reel)
    after contest.press: attacker.unspent -= surplus
    before exhaust: expect later_still > still and who.reel[later_still] > 0
    before take_turn.finish:
        who.unspent -= who.pips
        expect who.unspent == sum(who.reel) and who.moves <= 2
    before hit.wound: expect armor >= 0 and attacker.condition == standing
    after injure: expect who.total_damage == sum(who.wounds)
    after set_wounds: expect patient.total_damage == sum(patient.wounds) and damage >= 0
    after strike_back: expect defender.strikes_back <= 1
    after move.travel:
        expect count(other in every fighter where other.at == who.at and other.condition == standing) <= 1
    before end_of_scene: expect not contested(every fighter)
"""


def damage_dice(number, tags):
    """The odds of each total of the damage dice, after Sharp, Natural and Dire."""
    sharp = [face for face in FACES if f"Sharp {face}" in tags]
    one_die = {face: Fraction(6 * (face not in sharp) + len(sharp), 36) for face in FACES}
    throws = list(product(FACES, repeat=number))
    pools, rerolled = Counter(), 0
    for throw in throws:
        chance = Fraction(1)
        for face in throw:
            chance *= one_die[face]
        if "Natural" in tags and sum(throw) in (7, 11):
            rerolled += chance
        else:
            pools[throw] += chance
    totals = Counter()
    for throw in throws:
        chance = pools[throw] + Fraction(rerolled) / len(throws)
        extras = FACES if "Dire" in tags and 6 in throw else [0]
        for extra in extras:
            totals[sum(throw) + extra] += chance / len(extras)
    return totals


def enumerated(grade, defence, surplus, armor, tags):
    lands = Fraction(1)
    if defence:
        edge = min(surplus, 6) + ("Aggressive" in tags) - (DICE[defence] + 1)
        lands = Fraction(sum(attack + edge > guard for attack, guard in product(FACES, FACES)), 36)
    bonus = 3 * (("Rend" if armor >= 4 else "Brutal") in tags)
    damage = Counter({0: 1 - lands})
    for total, chance in damage_dice(DICE[grade], tags).items():
        damage[max(0, total + bonus - armor)] += lands * chance
    return {value: chance for value, chance in damage.items() if chance}


@pytest.fixture(scope="module")
def strike():
    return api.load(EXAMPLES / "xorveil" / "strike.rules")


@pytest.mark.parametrize("grade", DICE)
@pytest.mark.parametrize(
    ("defence", "surplus", "armor", "tags"),
    [
        (None, 3, 3, ["Brutal", "Rend", "Dire", "Natural", "Sharp 1", "Sharp 6"]),
        ("light", 9, 4, ["Brutal", "Rend", "Rend", "Sharp 2", "Sharp 2", "Dire", "Dire"]),
        ("standard", 2, 1, ["Defender", "Parry 2", "Block +2 (4)", "Natural", "Brutal", "Swift"]),
        ("heavy", 1, 10, ["Aggressive", "Awkward 2", "Range 5", "Reload 3", "Two Handed", "Rend"]),
    ],
)
def test_strike_matches_enumeration(strike, grade, defence, surplus, armor, tags):
    inputs = {"grade": grade, "defence": defence, "surplus": surplus, "armor": armor, "tags": tags}
    assert strike.scenario(values=inputs).odds().results["damage"].outcomes == enumerated(**inputs)


def test_an_attack_that_is_not_paid_for_does_nothing(strike):
    assert strike.scenario(values={"surplus": -1}).odds().results["damage"].outcomes == {0: 1}


def test_attrition_matches_repeated_strikes():
    blow = enumerated("heavy", "standard", 0, 5, ["Aggressive", "Sharp 1", "Dire", "Rend"])
    found = api.load(EXAMPLES / "xorveil" / "attrition.rules").scenario().odds(depth=6).results["attacks"]
    carried = {0: Fraction(1)}
    for attacks in range(1, 6):
        totals = Counter()
        for (before, p), (damage, q) in product(carried.items(), blow.items()):
            totals[before + damage] += p * q
        assert found.outcomes.get(attacks, 0) == sum(p for total, p in totals.items() if total >= 28)
        carried = {total: p for total, p in totals.items() if total < 28}


def audited(name, fights, values=None, extra="", player=None):
    return play(EXAMPLES / "xorveil" / f"{name}.rules", fights, INVARIANTS + extra, values, player)


@pytest.mark.parametrize("name", FIGHTS)
def test_fights_are_decided_with_invariants_held_and_either_side_can_win(name):
    winners = {winner for winner, _ in audited(name, how_many(FIGHTS[name]))}
    assert len(winners) == 2
    assert None not in winners


@pytest.mark.parametrize("name", FIGHTS)
def test_the_invariants_hold_for_a_whimsical_player(name):
    assert all(rounds > 0 for _, rounds in audited(name, how_many(FIGHTS[name] // 2), player=Player(whim=4)))


def test_the_invariants_hold_with_the_three_hooks_on_sample_gear():
    hooks = (data_folder("stdlib_rules") / "xorveil" / "tests" / "hooks.rules").read_text(encoding="utf-8")
    gear = {"Halberd": "Set Against Charge", "Cudgel": "Knockback 2", "Pistol": "Blast 1"}
    extra = hooks.partition("weapon Pike")[0]
    extra += "".join(f"extend weapon {weapon}:\n    tags {tag}\n" for weapon, tag in gear.items())
    counts, path = Counter(), EXAMPLES / "xorveil" / "customs_house.rules"
    # A blast may drop its own thrower, and still hit the others whom it catches.
    invariants = INVARIANTS.replace("and attacker.condition == standing", "")
    play(path, how_many(10), invariants + extra, player=Player(whim=4), counts=counts)
    for tag in ("Set Against Charge", "Knockback", "Blast"):
        assert any(f".{tag}," in place for place in counts), tag


@pytest.mark.parametrize(
    "values",
    [
        {"first": "Knight", "second": "Knight", "first_weapon": "Dagger", "second_weapon": "Dagger"},
        {"first": "Cutthroat", "second": "Watchman", "second_weapon": "Halberd"},
        {"first": "Surgeon", "second": "Knight", "first_weapon": "Crossbow", "apart": 30},
        {"first_weapon": "Boarding Axe", "second_weapon": "Heater Shield", "instant_death": True},
    ],
)
def test_other_duels_end(values):
    assert all(rounds > 0 for _, rounds in audited("duel", 10, values))


@pytest.mark.parametrize("values", [{"apart": 1_000_000}, {"base_threshold": 1_000_000}])
def test_a_duel_that_nobody_can_win_is_a_draw(values):
    duel = api.load(EXAMPLES / "xorveil" / "duel.rules").scenario(values=values)
    assert duel.run(1).results == {"winner": None, "rounds": 600}


def test_twins_are_told_apart():
    duel = api.load(EXAMPLES / "xorveil" / "duel.rules").scenario(values={"second": "Duellist"})
    assert {duel.run(seed).results["winner"] for seed in range(8)} == {"Duellist", "Rival Duellist"}


@pytest.mark.parametrize(
    ("cheat", "noticed"),
    [
        ("after take_turn.ready: who.reel[still] = who.pips", "unspent"),
        ("after take_turn: who.at = point(who.at.x, 20 + round)", "walked_to"),
        ("is_solid = false", "every wall"),
        ("is_free = true", "other.at == space"),
        ("after hit: target.total_damage += 1", "total_damage"),
    ],
)
def test_the_invariants_notice_a_cheat(cheat, noticed):
    with pytest.raises(RondelError, match=noticed):
        audited("customs_house", 5, extra=f"rule Cheat:\n    {cheat}\n")


def test_two_homebrew_packs_clash_until_a_third_settles_it(tmp_path):
    for name in ("alchemy", "grit", "truce"):
        shutil.copytree(EXAMPLES / "homebrew" / f"xorveil_{name}", tmp_path / f"xorveil_{name}")
    assert api.validate(tmp_path / "xorveil_truce") == []
    (tmp_path / "xorveil_truce" / "truce.rules").unlink()
    (clash,) = api.validate(tmp_path / "xorveil_truce")
    assert clash.severity == "error"
    assert "Brutal" in clash.message
