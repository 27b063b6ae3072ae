"""Beyond the Veil: the attack against plain counting, and whole fights against invariants."""

import os
from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, prod
from pathlib import Path

import pytest

from rondel import api
from rondel.base.diagnostics import RondelError
from rondel.compiler.machine import Machine
from rondel.runtime.chance import Seeded

EXAMPLES = Path(__file__).parents[2] / "examples" / "beyond_the_veil"
FIGHTS = int(os.environ.get("RONDEL_FIGHTS", "100"))
DECK = Counter({**dict.fromkeys(range(1, 14), 4), 14: 2})
FIGHTERS = ["Sellsword", "Reaver", "Pistoleer", "Duellist", "Brigand", "Ghoul", "Iron Warden"]

INVARIANTS = """
function all_cards(who: character)
    = [card for card in who.deck] + [card for card in who.discards] + who.hand + who.played + who.baize

rule Invariants:
    before deed: expect who.status < unconscious and who.actions > 0
    after absorb: expect all(item.marks[each] <= full_av(item) for each in every location)
    after arrive: expect not can_act(target) or target.at not in taken_spaces(target)
    after move: expect who.yards_moved <= 5
    after sprint: expect who.yards_sprinted <= max(5, 5 * who.scores[health])
    after take_aim: expect who.aim <= 3
    before check: expect count(all_cards(who)) == 54
    after act_together:
        expect count(unsettled) == 0
        for who in actors: expect count(all_cards(who)) == 54
    after play_round:
        for who in every character: expect count(distinct(all_cards(who))) == 54
    after fight: expect count(sides_standing()) < 2
"""


def hit_chance(deck, cards, bonus):
    """A Check fails only if every card is too low."""
    cards = min(5, max(1, cards))
    low = sum(copies for rank, copies in deck.items() if rank + bonus < 8)
    return 1 - Fraction(comb(low, cards), comb(deck.total(), cards))


def counted(aspect, aim, flanking, braced, armor, tags):
    """The mean hits and wounds of one Attack."""
    aim, heavy = min(aim, 3), "Heavy" in tags
    if (heavy and aim == 0) or {"Clumsy", "Slow 3"} & set(tags):
        return 0, 0
    cards = aspect + (1 if flanking else -braced) + (aim if heavy else 0)
    cards -= len({"Oversized", "Undersized", "Polarized sense"} & set(tags))
    hits = hit_chance(DECK, cards, (0 if heavy else aim) - armor)
    twice = bool({"Brutal", "Gentle"} & set(tags)) or ("Armor Breaking" in tags and armor > 0)
    return hits, hits * max(0, 1 + twice - armor)


@pytest.fixture(scope="module")
def attack():
    return api.load(EXAMPLES / "attack.rules")


def means(attack, **inputs):
    results = attack.scenario(values=inputs).odds().results
    return results["hits"].mean, results["wounds"].mean


@pytest.mark.parametrize(("flanking", "braced"), list(product([False, True], repeat=2)))
@pytest.mark.parametrize(
    ("aspect", "aim", "armor", "tags"),
    [
        (1, 0, 0, ["Armor Breaking"]),
        (5, 4, 3, ["Brutal", "Armor Breaking"]),
        (2, 0, 0, ["Heavy"]),
        (1, 3, 1, ["Heavy", "Gentle"]),
        (4, 1, 2, ["Oversized", "Undersized", "Polarized sense"]),
        (3, 2, 0, ["Firearm 8", "Shoddy 1", "Cooldown", "Dazing", "Menacing", "Poisoned", "Crushing"]),
        (2, 1, 7, ["Hooked", "Disarming", "Defensive", "Portable", "Long"]),
        (2, 0, 0, ["Clumsy"]),
        (2, 0, 0, ["Slow 3"]),
    ],
)
def test_attack_matches_counting(attack, aspect, aim, flanking, braced, armor, tags):
    inputs = {"aspect": aspect, "aim": aim, "flanking": flanking, "braced": braced, "armor": armor}
    assert means(attack, **inputs, tags=tags) == counted(**inputs, tags=tags)


@pytest.mark.parametrize(("aspect", "aim", "armor"), [(1, 0, 0), (2, 2, 1), (3, 1, 2)])
def test_rapid_draws_its_second_attack_from_what_is_left(attack, aspect, aim, armor):
    hits = Counter()
    for ranks in combinations_with_replacement(DECK, aspect):
        hand = Counter(ranks)
        chance = Fraction(prod(comb(DECK[rank], n) for rank, n in hand.items()), comb(54, aspect))
        first = max(ranks) + aim - armor >= 8
        second = hit_chance(DECK - hand, aspect, -max(0, armor - first))
        hits[first + 1] += chance * second
        hits[first + 0] += chance * (1 - second)
    assert means(attack, aspect=aspect, aim=aim, armor=armor, tags="Rapid") == (
        sum(n * chance for n, chance in hits.items()),
        sum(max(0, n - armor) * chance for n, chance in hits.items()),
    )


def watched(name, extra=""):
    return api.loads((EXAMPLES / name).read_text(encoding="utf-8") + INVARIANTS + extra)


def fights(rules, number, **values):
    scenario = rules.scenario(values=values).symbol
    machine = Machine(rules.program, scenario)
    return [machine.play(Seeded(2024, i)) for i in range(number)]


@pytest.mark.parametrize("name", ["duel.rules", "skirmish.rules"])
def test_fights_end_with_the_invariants_held(name):
    results = fights(watched(name), FIGHTS)
    assert len({result[0] for result in results}) > 1
    assert all(result[1] >= 1 for result in results)


@pytest.mark.parametrize("style", ["orthogonal", "hex", "gridless"])
def test_a_skirmish_ends_on_every_map(style):
    assert all(result[1] < 50 for result in fights(watched("skirmish.rules"), FIGHTS // 20, map=style))


@pytest.mark.parametrize(("one", "two"), list(zip(FIGHTERS, FIGHTERS[2:] + FIGHTERS[:2], strict=True)))
def test_every_sample_fighter_can_finish_a_duel(one, two):
    assert all(result[1] < 50 for result in fights(watched("duel.rules"), FIGHTS // 20, one=one, two=two))


def test_twins_are_told_apart():
    duel = api.load(EXAMPLES / "duel.rules").scenario(values={"two": "Sellsword"})
    assert {duel.run(seed).results["winner"] for seed in range(8)} >= {"Sellsword", "Rival Sellsword"}


def test_a_duel_out_of_reach_is_a_draw():
    duel = api.load(EXAMPLES / "duel.rules").scenario(values={"yards": 1_000_000})
    assert duel.run(1).results == {"winner": None, "rounds": 50}


def test_the_invariants_notice_a_lost_card():
    cheat = "\nrule Cheat:\n    after initiative: who.hand = []\n"
    with pytest.raises(RondelError, match="54"):
        fights(watched("duel.rules", cheat), 1)
