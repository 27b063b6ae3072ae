"""How often tags fire and actions are taken, and saying so when what is compared never comes into play."""

from pathlib import Path

import pytest

from lab.arena import ARENA, NAP, TAGS, WINDING
from rondel import api

THRICE = """
kind tool:
    length: number = 1

kind hand:
    active holds: list of tool

function reach(tool) = tool.length
function is_long(tool) = reach(tool) > 1

action kind deed(who: hand)

action poke(who: hand with tool, far: yes/no) is deed:
    value force = 1
    requires is_long(tool) or not far else "Too short."
    step throw gives face = roll d6

tactic Prod:
    prefer poke by reach(tool) when far

tag Long on tool:
    reach += 1
tag Keen on tool:
    poke.force += 1
tag Lucky on tool:
    after poke.throw when face == 6: say "Six."
tag Heavy on tool:
    poke requires not far else "Too heavy."
tag Lance on tool:
    counts as Long
tag Spare on tool:
    action oil(who: hand) is deed: say "Oiled."

scenario Thrice:
    input tags: list of tag on tool = []
    let who = hand with holds = [tool with tags = tags]
    repeat 3 times:
        who may choose next from every deed of who
        if next != none: do next
    report done = roll d2 == 1
"""


def usage(tags, runs=600, **options):
    played = api.loads(THRICE).scenario(None, {"tags": tags}).sim(runs, seed=1, **options)
    return {use.name: use.per_run for use in played.usage}


def test_only_what_happens_in_play_is_counted():
    """Menus and tactics ask for the reach as well, and weigh two ways to poke."""
    assert usage("Long, Keen") == {"Long": 3, "Keen": 3, "poke": 3}


def test_a_tag_that_needs_a_six_fires_in_one_poke_of_six():
    assert usage("Long, Lucky")["Lucky"] == pytest.approx(3 / 6, abs=0.08)


def test_a_tag_is_in_play_through_one_that_counts_as_it():
    assert usage("Lance")["Long"] == 3


def test_a_granted_action_is_in_play_only_with_its_tag():
    assert usage("Spare") == {"Spare": 0, "oil": 0, "poke": 0}
    assert usage("none") == {"poke": 0}


def test_usage_is_the_same_for_any_jobs(eager):
    assert usage("Long, Lucky", 3000, jobs=2) == usage("Long, Lucky", 3000)


def test_sim_lists_what_never_came_up(rondel):
    Path("arena.rules").write_text(ARENA + TAGS + NAP)
    command = "sim", "arena.rules", "--set", "tags=Keen, Dud", "--runs", 100
    assert "Never fired: Dud.\n  Never taken: nap.\n" in rondel(*command).out
    found = {each["name"]: each for each in rondel(*command, "--json").json["usage"]}
    assert found["Dud"] == {"name": "Dud", "kind": "tag", "per_run": 0}
    assert found["strike"]["kind"] == "action"
    assert found["strike"]["per_run"] == pytest.approx(2 * found["Keen"]["per_run"], abs=1)


def test_dice_have_no_usage(rondel):
    assert rondel("sim", "2d6", "--runs", 10, "--json").json["usage"] == []
    assert "usage" not in rondel("sim", "2d6", "--runs", 10).out


def test_compare_says_when_a_tag_or_its_action_never_came_into_play(rondel):
    Path("arena.rules").write_text(ARENA + TAGS + WINDING)
    said = rondel(
        "compare", "arena.rules", "--vary", "tags=none, Keen, Dud, Winding", "--max-states", 0, "--runs", 300
    ).out
    assert "`Dud` never came into play: it never fired in 300 runs." in said
    assert "`crank` never came into play: it was never taken in 300 runs." in said
    assert "`Keen` never" not in said
    assert (
        "`Dud` and `Winding` made no difference: on the same dice, 200 runs went just as with `none`." in said
    )


def test_compare_names_an_action_that_no_cell_takes(rondel):
    Path("arena.rules").write_text(ARENA + TAGS + NAP)
    said = rondel("compare", "arena.rules", "--vary", "tags=none, Keen", "--max-states", 0, "--runs", 50).out
    assert "Never taken: nap." in said


def test_it_is_said_of_a_tag_that_every_cell_has(rondel):
    Path("arena.rules").write_text(
        ARENA + TAGS + "tag Idle X on blade:\n    strike.harm += X when who.life > 99\n"
    )
    said = rondel("compare", "arena.rules", "--vary", "tags=Idle 1..2", "--max-states", 0, "--runs", 50).out
    assert "`Idle` never came into play: it never fired in 100 runs." in said


def test_a_setting_that_nothing_reads_made_no_difference(rondel):
    Path("arena.rules").write_text(ARENA + "setting fog = 0\n")
    said = rondel("compare", "arena.rules", "--vary", "fog=0..1", "--max-states", 0, "--runs", 50).out
    assert "`fog 1` made no difference" in said


def test_exact_cells_have_usage_too(rondel):
    Path("thrice.rules").write_text(THRICE)
    found = rondel("compare", "thrice.rules", "--vary", "tags=Keen, [Long, Keen]", "--json").json
    assert [cell["method"] for cell in found["cells"]] == ["exact", "exact"]
    assert [{u["name"]: u["per_run"] for u in cell["usage"]}["Keen"] for cell in found["cells"]] == [0, 3]
    assert {"name": "Keen", "kind": "tag", "per_run": 1.5} in found["usage"]


def test_a_tag_that_forbids_is_not_said_to_be_out_of_play(rondel):
    Path("thrice.rules").write_text(THRICE)
    said = rondel("compare", "thrice.rules", "--vary", "tags=Long, [Long, Heavy]").out
    assert "`Heavy`, which can count without firing, never fired" in said
    assert "never came into play" not in said
