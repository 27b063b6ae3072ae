import shutil
from pathlib import Path

import pytest

from rondel import api


def entry(rondel, *args):
    (found,) = rondel("show", *args, "--json").json["entries"]
    return found


def places(rondel, *args):
    return {place["name"]: place for place in entry(rondel, *args)["outline"]["places"]}


def test_a_pack_lists_what_it_offers_but_not_what_its_tests_declare(rondel):
    out = rondel("show", "arena").out
    assert "strike  Hit someone." in out
    assert "Block +X (Z) on weapon" in out
    assert "Long Hook" in out
    assert "Test Stick" not in out


def test_a_homebrew_pack_lists_its_base_only_on_request(rondel):
    assert "replaces Cruel (Arena): +3 damage." in rondel("show", "house").out
    assert "from arena\n  deed, injure, strike" in rondel("show", "house").out
    assert "Buckler" not in rondel("show", "house").out
    assert "Buckler" in rondel("show", "house", "--all").out


def test_an_action_is_shown_in_running_order_with_its_kind(rondel):
    outline = entry(rondel, "arena", "strike")["outline"]
    assert [role["name"] for role in outline["roles"]] == ["attacker", "weapon", "target", "onlookers"]
    wanted = ("value", "requires", "step", "choice", "always step")
    assert [(p["sort"], p["name"], p["origin"]) for p in outline["places"] if p["sort"] in wanted] == [
        ("value", "strike.cost", "deed"),
        ("requires", "", ""),
        ("requires", "", "deed"),
        ("step", "strike.pay", "deed"),
        ("step", "strike.locate", ""),
        ("choice", "strike.spot", ""),
        ("step", "strike.throw", ""),
        ("value", "strike.damage", ""),
        ("step", "strike.wound", ""),
        ("always step", "strike.recover", ""),
    ]


def test_places_have_their_types_descriptions_and_calls(rondel):
    found = places(rondel, "arena", "strike")
    assert found["strike.cost"]["code"] == "= 2"
    assert [rule["owner"] for rule in found["strike.cost"]["rules"]] == ["Cruel"]
    assert found["strike.locate"]["outputs"] == {"spot": "location"}
    assert found["strike.locate"]["text"] == "Where it lands."
    assert found["strike.throw"]["rolls"] == ["roll weapon.die"]
    assert found["strike.damage"]["type"] == "number"
    assert found["strike.damage"]["code"] == "= sum(dice), at least 0"
    assert found["strike.damage"]["text"] == "Before armour."
    assert found["strike.wound"]["goes_on_to"] == ["injure"]


def test_rules_are_shown_in_the_order_that_they_fire(rondel, write):
    shown = [rule["owner"] for rule in places(rondel, "arena", "strike")["strike.damage"]["rules"]]
    # Additions come before multiplication, the attacker before the target, and Barbed follows Cruel.
    assert shown == ["Cruel", "Barbed", "Block", "Axe Edge"]
    scenario = """
scenario Blow:
    let hook = Hook
    let hero = fighter with hands = [hook]
    let foe = fighter with hands = [(weapon with tags = Block +1 (1))]
    do strike(hero, hook, foe)
"""
    write("blow.rules", Path("arena/arena.rules").read_text() + scenario)
    events = api.load("blow.rules").scenario().run(1).events
    fired = [event.span.line for event in events if event.rule and "damage" in event.text]
    assert fired == [
        rule["line"] for rule in places(rondel, "blow.rules", "strike")["strike.damage"]["rules"]
    ]


def test_a_tag_has_its_text_source_and_users(rondel):
    out = rondel("show", "arena", "Block").out
    assert "Block +5 (2): A roll of 5 or more stops 2, or 4 from a d4. (Buckler)" in out
    assert "      strike.damage -= Z as target when roll d6 >= X" in out
    assert "Named in: Buckler" in out


def test_a_thing_has_what_it_inherits(rondel):
    hook = entry(rondel, "arena", "Long", "Hook")
    assert hook["stats"] == {"Die": "d8", "Reach": "2"}
    assert [tag["name"] for tag in hook["tags"]] == ["Axe Edge", "Barbed", "Cruel"]
    assert entry(rondel, "arena", "Hooded Mail")["stats"] == {"Armor": "legs 2, body 4, head 3"}


def test_a_kind_has_the_fields_that_it_inherits(rondel, write):
    write("arena/more.rules", "kind ogre is fighter:\n    energy = 9\n")
    rows = entry(rondel, "arena", "ogre")["grid"]["rows"]
    assert {name: start for name, _, start, _ in rows} == {
        "hands": "empty",
        "wears": "none",
        "energy": "9",
        "wounds": "0",
    }


def test_a_table_shows_the_rows_in_force(rondel):
    rows = entry(rondel, "house", "hit_location")["grid"]["rows"]
    assert rows == [["1–2", "legs"], ["3, 5", "body"], ["4", "head"], ["6", "head"]]


def test_a_table_of_records_has_a_column_for_each_field(rondel, write):
    rules = "record loot:\n    coins: number\n    cursed: yes/no = false\ntable chest by number:\n"
    write("loot.rules", rules + "    3 or less: loot(2)\n    4 or more: loot(9, cursed = true)\n")
    assert entry(rondel, "loot.rules", "chest")["grid"] == {
        "headings": ["Number", "Coins", "Cursed"],
        "rows": [["3 or less", "2", "no"], ["4 or more", "9", "yes"]],
    }


@pytest.mark.parametrize(
    ("args", "name"),
    [
        (["arena:strike"], "strike"),
        (["arena:long", "hook"], "Long Hook"),
        (["arena", "strike.damage"], "strike"),
        (["arena", "hit location"], "hit_location"),
        (["arena", "energy"], "fighter"),
        (["house", "arena.Block"], "Block"),
    ],
)
def test_ways_to_name_something(rondel, args, name):
    assert entry(rondel, *args)["name"] == name


def test_an_unknown_name_gets_a_suggestion(rondel):
    result = rondel("show", "arena", "strke")
    assert result.status == 2
    assert "Did you mean `strike`?" in result.err


def test_a_pack_with_errors_is_reported(rondel, write):
    result = rondel("show", write("bad.rules", "tag Odd on nothing:\n    stacks once\n"), "--json")
    assert result.status == 1
    assert result.json["diagnostics"][0]["line"] == 1


def test_a_zip_is_read(rondel):
    shutil.make_archive("shared", "zip", ".", "arena")
    assert entry(rondel, "shared.zip", "Hook")["stats"]["Reach"] == "2"
    assert "Test Stick" not in rondel("show", "shared.zip").out


@pytest.mark.parametrize("game", ["beyond_the_veil", "incunabuli", "xorveil"])
def test_every_suggested_rule_checks(game):
    outlines = (each.outline for each in api.load(game).show(everything=True).entries)
    examples = [outline.example for outline in outlines if outline and outline.example]
    assert len(examples) > 20
    renamed = (example.replace("My ", f"Mine{number} ", 1) for number, example in enumerate(examples))
    api.loads("\n\n".join([f"use {game}", *renamed]) + "\n")
