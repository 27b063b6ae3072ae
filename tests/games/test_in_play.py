"""Nothing in a game is reached only by its tests: it all comes up in the scenarios that ship with it."""

from collections import Counter
from functools import cache

import pytest

from games.fights import EXAMPLES, Player, place, play
from rondel import api
from rondel.model import symbols as sym

GAMES = ["beyond_the_veil", "incunabuli", "xorveil"]
FIGHTS = 25


@cache
def seen(game, whim):
    """What fired or began, and which actions were on a menu."""
    counts, player = Counter(), Player(whim)
    for path in sorted((EXAMPLES / game).glob("*.rules")):
        play(path, FIGHTS, player=player, counts=counts)
    return counts.keys(), player.offered


@cache
def points(game):
    program = api.loads(f"use {game}").program
    return [point for point in program.points if point.owner.pack.name == game]


@pytest.mark.parametrize("game", GAMES)
def test_every_rule_tag_and_action_comes_up(game):
    (fired, offered), (tried, _) = seen(game, None), seen(game, 4)
    fired |= tried
    missed = [
        place(point)
        for point in points(game)
        if point.sort in ("rule", "procedure")
        and point.owner.sort not in ("function", "tactic")
        and place(point) not in fired
        and point.owner.qualified not in offered
    ]
    assert missed == [], "\n".join(missed)


@pytest.mark.parametrize("game", GAMES)
def test_the_tactics_alone_fire_every_tag_on_gear(game):
    fired, _ = seen(game, None)
    rules = [point for point in points(game) if point.sort == "rule" and isinstance(point.owner, sym.Tag)]
    on_gear = {point.owner.name for point in rules if point.owner.on.name == "weapon"}
    assert sorted(on_gear - {point.owner.name for point in rules if place(point) in fired}) == []
