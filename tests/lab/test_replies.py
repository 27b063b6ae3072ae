"""`--coach`: each side's best reply to the others."""

from pathlib import Path

import pytest

from lab import arena
from lab.arena import ARENA
from rondel import UsageError, api

TEAMS = """
enum team: reds, blues

scenario Relay:
    let ann = hero with name = "Ann", holds = [blade]
    let amy = hero with name = "Amy", holds = [blade]
    let bob = hero with name = "Bob", holds = [blade]
    let ben = hero with name = "Ben", holds = [blade]
    for who in [ann, amy, bob, ben]: do turn(who)
    report winner = reds if ann.life + amy.life + roll d2 - 1 > bob.life + ben.life else blues
"""


def coached(text, name=None):
    return api.loads(text).scenario(name).sim(1000, seed=1, coach=True)


def test_both_sides_learn_and_the_runs_use_it():
    played = coached(ARENA + arena.SMASH)
    assert played.coaching.changes == {"Ann": "preferring `smash`", "Bob": "preferring `smash`"}
    assert played.coaching.ending == "settled"
    assert {use.name: use.per_run for use in played.usage}["strike"] == 0
    again = api.loads(ARENA + arena.SMASH + played.coaching.tactics).scenario().sim(1000, seed=1)
    assert again.results == played.results


def test_a_circle_is_reported_and_favours_nobody():
    played = coached(arena.HANDS)
    assert (played.coaching.ending, played.coaching.tactics) == ("circle", "")
    assert len(played.coaching.left_out) == 6


@pytest.mark.parametrize("loop", ["repeat 30 times", "while one.life > 0 and two.life > 0"])
def test_a_stall_is_reported_and_favours_nobody(loop):
    played = coached(ARENA.replace("repeat 30 times", loop) + arena.CROUCH)
    assert (played.coaching.ending, played.coaching.tactics) == ("stall", "")
    assert played.coaching.left_out == ("Ann by preferring `crouch`", "Bob by preferring `crouch`")


def test_teams_are_found_from_who_is_missed():
    selfish = ARENA.replace("foe(who).life -= max", "who.life += max")
    played = coached(selfish + TEAMS + "action feast(who: hero) is deed: who.life += roll d6 + 2\n", "Relay")
    assert played.coaching.sides == ("reds", "blues")
    assert 'who.name in ["Ann", "Amy"]' in played.coaching.tactics
    assert 'who.name in ["Bob", "Ben"]' in played.coaching.tactics


def test_it_needs_a_winner():
    with pytest.raises(UsageError, match="a result has to say who won"):
        coached(ARENA.replace("report winner = bout(ann, bob)", "report life = ann.life"))


def test_a_scenario_without_choices_is_played_as_it_is(rondel):
    assert "nobody was coached" in rondel("sim", "shop.rules", "--coach", "--runs", 10).out


@pytest.mark.parametrize("seed", range(8))
def test_a_set_up_of_two_turns_is_found_and_kept(seed):
    bout = api.loads(ARENA + arena.WINDING).scenario(None, {"tags": "Winding"})
    played = bout.sim(100, seed=seed, coach=True)
    assert played.coaching.ending == "settled"
    assert list(played.coaching.changes) == ["Ann"]
    assert played.results["winner"].outcomes["Ann"].value > 0.9


def test_compare_coaches_each_cell(rondel):
    Path("arena.rules").write_text(ARENA + arena.WINDING)
    command = "compare", "arena.rules", "--toggle", "tags=Winding", "--result", "winner=Ann", "--seed", 1
    plain, coached = (
        rondel(*command, "--max-states", 0, "--json", *more).json["cells"] for more in ([], ["--coach"])
    )
    assert plain[1]["figure"] == pytest.approx(0.5, abs=0.04)
    assert coached[0]["figure"] == plain[0]["figure"]
    assert coached[1]["figure"] == 1
    assert "prefer crank" in coached[1]["coaching"]["tactics"]


def test_the_command_says_so(rondel):
    Path("hands.rules").write_text(arena.HANDS)
    assert "go round in a circle" in rondel("sim", "hands.rules", "--coach", "--runs", 10, "--seed", 1).out
