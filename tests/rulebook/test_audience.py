"""What the players' book leaves out, and what it must not."""

import re
from pathlib import Path

import pytest

from rondel import load

GROUND = """\
tag Yardstick X on weapon:
    "Only for pricing."
    strike.damage += X
weapon Foil:
    tags Block +6 (6)
fighter Dummy:
    hands = [Foil]
procedure bout(one: fighter, amount: number):
    "Play one out."
    for held in one.hands: give Yardstick amount to held
scenario Ground:
    input yardstick = 0
    do bout(Dummy, yardstick)
"""
DEMO = """\
weapon Pike:
    reach = 3
fighter Extra:
    hands = [Pike]
table weather by d2:
    1 to 2: 0
procedure play_round(one: fighter):
    "Everyone acts."
    one.energy = roll weather
scenario Demo:
    do play_round(Extra)
"""
HELPERS = """\
setting caution = 2 "How careful."
setting toll = 1 "What a step costs."
setting mercy = true "Whether the fallen are spared."
state steps = 0 "Taken so far."
extend kind fighter:
    timid: yes/no "Hangs back."
    serial: number "For authors: tells twins apart."
    purse: number "Coins."
fighter Page:
    timid = true
    serial = 7
    purse = 3
    tags Hasty, Taunting
function appeal(weapon) = caution "Weighs it up."
function heft(weapon) = 1 "How heavy."
procedure count_step():
    "For authors: keeps the tally."
    steps += toll
tactic Keen:
    "Strike first."
    prefer strike by appeal(weapon) when not attacker.timid
rule Weight:
    "Heavy things hurt."
    strike.damage += heft(weapon)
    after strike:
        do count_step()
        attacker may spare by mercy: say "spared"
tag Hasty on fighter:
    "Never waits."
    prefer strike by 5
tag Taunting on fighter:
    "Foes must strike you."
    prefer strike by 50 as target
tag Tiring on weapon:
    "One strike only."
    appeal -= 1
    after strike: give Spent to this
tag Spent on weapon:
    strike requires false else "It is spent."
"""


@pytest.fixture(params=["index.html", "rulebook.md"])
def words(request, write):
    """The text of a book, without its markup."""

    def words(pack, **options):
        page = load(pack).doc(**options).files[request.param]
        bare = re.sub(r"<style>.*</style>|<[^>]*>|\]\(#.*?\)|[\[*:\\]", "", page, flags=re.S)
        return " ".join(bare.split())

    return words


def mentioned(text, names):
    return [name for name in names if re.search(rf"\b{name}\b", text)]


def test_helpers_are_left_out_and_never_named(words, write):
    write("arena/more.rules", HELPERS)
    gone = ["Appeal", "Caution", "Keen", "Steps", "Count step", "Hasty", "Spent", "Timid", "Serial"]
    kept = ["Heft", "Mercy", "Taunting", "Tiring", "Purse Coins"]
    text = words("arena")
    assert mentioned(text, gone + kept + ["Workings", "Source"]) == kept
    assert "Value 1 Used in Weight" in text.replace("- ", "")
    assert mentioned(words("arena", unfolded=True), gone[:7]) == gone[:7]
    assert "timid" in words("arena", unfolded=True)


def test_a_bookkeeping_tag_is_put_down_to_the_tag_that_gives_it(words, write):
    write(
        "arena/more.rules", 'tag Tiring on weapon:\n    "Once."\n    after strike.wound: give Spent to this\n'
    )
    write("arena/spent.rules", "tag Spent on weapon:\n    deed.cost += 1 as who\n")
    assert "Changed by Cruel, Tiring" in words("arena")


def test_a_proving_ground_is_left_out_with_all_that_only_it_uses(words, write):
    write("arena/ground.rules", GROUND)
    names = ["Ground", "Yardstick", "Foil", "Dummy", "Bout"]
    assert mentioned(words("arena"), [*names, "stops 6"]) == []
    assert "Foil" not in load("arena").doc().files["cards.html"]
    assert mentioned(words("arena", unfolded=True), names) == names
    assert load("arena").show("Dummy").entries

    write("arena/more.rules", "fighter Fencer:\n    hands = [Foil]\n")
    assert mentioned(words("arena"), names) == ["Foil"]


def test_a_game_in_one_file_loses_only_its_dummy_and_yardstick(words, write):
    ground = re.sub(r"procedure bout.*\n.*\n.*\n|    do bout.*\n", "", GROUND)
    ground += "    let one = Dummy\n    for held in one.hands: give Yardstick yardstick to held\n"
    game = write("one.rules", Path("arena/arena.rules").read_text("utf-8") + ground)
    kept = ["Strike", "Guard", "Foil"]
    assert mentioned(words(game), ["Dummy", "Yardstick", *kept]) == kept


def test_a_file_of_tests_is_left_out(words, write):
    write(
        "arena/tests.rules",
        'weapon Twig:\n    reach = 7\ntest "long":\n    let twig = Twig\n    expect twig.reach == 7\n',
    )
    assert mentioned(words("arena"), ["Twig", "Hook"]) == ["Hook"]


def test_a_demonstration_takes_only_its_cast_with_it(words, write):
    write("arena/demo.rules", DEMO)
    kept = ["Pike", "Weather", "Play round"]
    assert mentioned(words("arena"), ["Extra", *kept]) == kept


def test_a_character_is_kept_if_its_file_is_not_given_over_to_scenarios(words, write):
    write("arena/demo.rules", DEMO + "weapon Sling:\n    reach = 9\n")
    assert mentioned(words("arena"), ["Extra"])


def test_changes_to_helpers_are_not_listed(words, write):
    write("arena/more.rules", HELPERS)
    write("house/more.rules", "replace setting caution = 9\nreplace setting toll = 2\n")
    assert mentioned(words("house"), ["Replaces Caution", "Replaces Toll"]) == ["Replaces Toll"]


GAMES = {
    "xorveil": (["Recruit", "Extra Damage", "Reckless", "Take stock"], ["Action scene", "Instant death"]),
    "beyond_the_veil": (["Swung", "Cooling", "Uses left", "Hit chance"], ["Scared", "Surprised", "Worse"]),
    "incunabuli": (["Prove", "Roll Call", "Keeps low"], ["Duellist", "Sleeping", "Minute areas"]),
}


@pytest.mark.parametrize("game", GAMES)
def test_a_bundled_game_keeps_its_rules_and_loses_its_workings(words, game):
    gone, kept = GAMES[game]
    assert (
        mentioned(words(game, everything=True), [*gone, "Proving", "For authors", "Search limit", *kept])
        == kept
    )
