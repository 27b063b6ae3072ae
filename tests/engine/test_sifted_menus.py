"""A compiled menu leaves out the actions that its choice cannot pick. Nothing else may change."""

from itertools import product

import pytest

import rondel
from generated.agreement import assert_sim_agrees
from rondel.compiler.shortcuts import ALL, Shortcut

GAME = """
kind unit:
    luck: number = 0

action kind deed(who: unit):
    value free = false

action shout(who: unit) is deed:
    value free = true
    say "Hey."

action jab(who: unit, force: number from [1, 2]) is deed:
    requires force != who.luck else "Unlucky."
    say "Jab."

action doze(who: unit) is deed:
    requires {dozing} else "Wide awake."
    say "Zzz."

tag Quick on unit:
    jab.free = true when force == 2

tactic Noisy:
    prefer shout by 2 when who.luck > 1
    prefer jab by force

scenario Turn:
    let who = unit with luck = roll d4 - 1
    if roll d2 == 1: give Quick to who
    who {chooses} plan from {menu}{by}
    report picked = "{{plan}}"
"""
MENUS = [
    "every deed of who",
    "[each in every deed of who where each.free]",
    "[each in every deed of who where not each.free]",
]


@pytest.mark.parametrize("dozing", ["who.luck > 0", "6 / who.luck > 1"], ids=["sound", "faulty"])
@pytest.mark.parametrize("menu", MENUS)
def test_the_pick_and_the_faults_are_the_interpreters(menu, dozing):
    for chooses, by in product(("may choose", "chooses"), ("", " by 3 if option is doze else 0")):
        scenario = rondel.loads(GAME.format(dozing=dozing, chooses=chooses, menu=menu, by=by)).scenario()
        assert_sim_agrees(scenario, range(24), (ALL, ALL & ~Shortcut.SIFTING))


def test_an_action_that_is_left_out_is_still_said_to_be_unused():
    rules = rondel.loads(GAME.format(dozing="true", chooses="may choose", menu=MENUS[0], by=""))
    assert {use.name: use.per_run for use in rules.scenario().sim(20, seed=1).usage}["doze"] == 0
