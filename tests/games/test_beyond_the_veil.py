"""Beyond the Veil: the attack against plain counting, and whole fights against invariants."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, prod

import pytest

from games import fights
from games.fights import Player, how_many
from rondel import api
from rondel.base.diagnostics import RondelError
from rondel.base.resources import data_folder

EXAMPLES = fights.EXAMPLES / "beyond_the_veil"
FIGHTS = how_many(20)
SCENARIOS = ["duel", "skirmish", "warehouse", "ambush"]
DECK = Counter({**dict.fromkeys(range(1, 14), 4), 14: 2})
FIGHTERS = ["Sellsword", "Reaver", "Pistoleer", "Duellist", "Brigand", "Ghoul", "Iron Warden"]
FIGHTERS += ["Auditor", "Ratcatcher", "Gambler", "Sea Cook", "Gunner", "Ogre", "Grave Robber"]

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
    after expend when weapon has Rapid: expect count(weapon[Swung]) <= 2
    after downtime: expect all(who.rations >= 0 and who.medical_supplies >= 0 for who in party)

extend kind character:
    ledger_at: point or none
    ledger_status: status = healthy
    ledger_down: yes/no

function walled(space: point) = any(space in each.spaces for each in every wall)

function on_its_feet(who: character) = who.status < unconscious and who has no Fled

rule Nobody Passes Through:
    before fight:
        for who in every character: who.ledger_at = who.at
    before enter when who is character:
        expect who.ledger_at == who.at
        expect offset(who.at, space) in directions()
        expect not walled(space)
        expect not any(other.at == space and on_its_feet(other) for other in every character)
    after enter.step_in when who is character: who.ledger_at = space
    after play_turn: expect all(who.ledger_at == who.at for who in every character)

rule Every Fall Is Told:
    before harmed when who is character:
        expect who.status > who.ledger_status
        who.ledger_status = who.status
    before dropped when who is character:
        expect not who.ledger_down and who.ledger_status == who.status
        who.ledger_down = true
    after play_turn:
        for who in every character:
            expect who.ledger_status == who.status and who.ledger_down != on_its_feet(who)
    # Those who fled are back once the scene is over, and may drop again.
    after downtime.begin:
        for who in every character: who.ledger_down = not on_its_feet(who)
    after rest:
        who.ledger_status = who.status
        who.ledger_down = not on_its_feet(who)
"""

HOOKS = (data_folder("stdlib_rules") / "beyond_the_veil/tests/hooks.rules").read_text(encoding="utf-8")
HOMEBREW = (
    HOOKS.partition("\ntest ")[0]
    + """
extend weapon Sword:
    tags Knockback 2

extend weapon Stamped Mace:
    tags Blast 1

extend weapon Warhammer:
    tags Set Against Charge
"""
)

SPRINTS = """
use beyond_the_veil

setting backwards = false

tactic Run:
    prefer act_together.line by option.side when backwards
    prefer sprint by 99
    avoid move

scenario Sprints:
    let post = wall with spaces = [point(4, 4), point(4, 5), point(5, 4)]
    let starts = draw 4 from (rectangle(point(0, 0), point(9, 9)) - post.spaces)
    let four = [(character with side = n, at = starts[n], hand = [card(6, clubs)]) for n in 1 to 4]
    do play_turn(6)
    report ends = "{[[who.at, who.facing] for who in four]}"
    report yards = sum(who.yards_sprinted for who in four)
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


def watch(name, number, extra="", player=None, **values):
    """The reports of so many fights, which raise if an invariant fails."""
    return fights.play(EXAMPLES / f"{name}.rules", max(number, 1), INVARIANTS + extra, values, player)


def are_decided(reports):
    return all(1 <= rounds < 50 for _, rounds, *_ in reports)


@pytest.mark.parametrize("name", SCENARIOS)
def test_fights_end_with_the_invariants_held(name):
    reports = watch(name, FIGHTS, **({"two": "Pistoleer"} if name == "duel" else {}))
    assert are_decided(reports)
    assert len({winner for winner, *_ in reports} - {None}) > 1


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_invariants_hold_whatever_a_player_chooses(name):
    watch(name, FIGHTS // 2, player=Player(whim=4))


@pytest.mark.parametrize("style", ["orthogonal", "hex", "gridless"])
@pytest.mark.parametrize("name", ["skirmish", "warehouse"])
def test_a_fight_ends_on_every_map(name, style):
    assert are_decided(watch(name, FIGHTS // 20, map=style))


@pytest.mark.parametrize(("one", "two"), list(zip(FIGHTERS[:7], FIGHTERS[7:], strict=True)))
def test_every_sample_fighter_can_finish_a_duel(one, two):
    assert are_decided(watch("duel", FIGHTS // 10, one=one, two=two))


@pytest.mark.parametrize("whim", [None, 4])
def test_reach_knockback_and_a_blast_work_in_whole_fights(whim):
    counts = Counter()
    path = EXAMPLES / "warehouse.rules"
    fights.play(path, FIGHTS // 4, INVARIANTS + HOMEBREW, player=Player(whim), counts=counts)
    for tag in "Set Against Charge", "Knockback", "Blast":
        assert any(f".{tag}," in place for place in counts), tag


@pytest.mark.parametrize("style", ["square", "hex"])
def test_the_agreed_order_does_not_change_where_foes_sprint_to(style, tmp_path):
    path = tmp_path / "sprints.rules"
    path.write_text(SPRINTS, encoding="utf-8")
    one, other = (fights.play(path, FIGHTS, values={"map": style, "backwards": way}) for way in (False, True))
    assert one == other
    assert any(yards > 4 for _, yards in one)


def test_twins_are_told_apart():
    duel = api.load(EXAMPLES / "duel.rules").scenario(values={"two": "Sellsword"})
    assert {duel.run(seed).results["winner"] for seed in range(8)} >= {"Sellsword", "Rival Sellsword"}


def test_a_duel_out_of_reach_is_a_draw():
    duel = api.load(EXAMPLES / "duel.rules").scenario(values={"yards": 1_000_000})
    assert duel.run(1).results == {"winner": None, "rounds": 50}


@pytest.mark.parametrize(
    ("cheat", "complaint"),
    [
        ("after initiative: who.hand = []", "54"),
        ("after brace: who.at = point(who.at.x, 9)", "ledger_at"),
        ("is_solid is always false", "walled"),
        ("is_barred is always is_solid(space)", "on_its_feet"),
        ("after absorb: victim.status = critical", "ledger_status"),
    ],
)
def test_the_invariants_notice_a_cheat(cheat, complaint):
    with pytest.raises(RondelError, match=complaint):
        watch("warehouse", 5, f"\nrule Cheat:\n    {cheat}\n")
