"""Nothing in a game is reached only by its tests: it all comes up in the scenarios that ship with it."""

from collections import Counter
from functools import cache
from itertools import product

import pytest

from games.fights import EXAMPLES, Player, place, play
from rondel import api
from rondel.engine.interpreter import Interpreter
from rondel.engine.tracer import Tracer
from rondel.model import symbols as sym
from rondel.runtime.chance import Seeded
from rondel.runtime.faults import with_room

GAMES = ["beyond_the_veil", "incunabuli", "xorveil"]
FIGHTS = 25, 150
"""The longer run is played only if the shorter one misses something."""


def files(game):
    return sorted((EXAMPLES / game).glob("*.rules"))


@cache
def seen(path, whim, fights):
    """What fired or began, and which actions were on a menu."""
    counts, player = Counter(), Player(whim)
    play(path, fights, player=player, counts=counts)
    return set(counts) | aliases_seen(path.parent.name), player.offered


@cache
def aliases_seen(game):
    """Only the interpreter counts a tag's `counts as` and `ignores`. It plays until all have come up."""
    tags = api.loads(f"use {game}").program.every(sym.Tag)
    wanted = {place(alias.point) for tag in tags for alias in (*tag.counted_by, *tag.ignored_by)}
    scenarios, found = [api.load(path).scenario() for path in files(game)], set()
    for seed, scenario in product(range(FIGHTS[0]), scenarios):
        if found == wanted:
            break
        tracer = Tracer(muted=1)
        with_room(Interpreter(scenario.rules.program).play)(scenario.symbol, Seeded(1, seed), tracer)
        found |= wanted & set(map(place, tracer.fired))
    return found


def is_for_pricing(symbol):
    """What a proving ground declares is no part of the game, and no example plays it."""
    return symbol.span.source.path.endswith("proving_ground.rules")


@cache
def points(game):
    program = api.loads(f"use {game}").program
    return [point for point in program.points if point.owner.pack.name == game and not is_for_pricing(point)]


@pytest.mark.parametrize("game", GAMES)
def test_every_rule_tag_and_action_comes_up(game):
    missed = [
        point
        for point in points(game)
        if point.sort in ("rule", "procedure") and point.owner.sort not in ("function", "tactic")
    ]
    for fights, whim, path in product(FIGHTS, (None, 4), files(game)):
        fired, offered = seen(path, whim, fights) if missed else ((), ())
        missed = [each for each in missed if place(each) not in fired and each.owner.qualified not in offered]
    assert list(map(place, missed)) == []


@pytest.mark.parametrize("game", GAMES)
def test_the_tactics_alone_fire_every_tag_on_gear(game):
    rules = [point for point in points(game) if point.sort == "rule" and isinstance(point.owner, sym.Tag)]
    missed = {point.owner.name for point in rules if point.owner.on.name == "weapon"}
    for fights, path in product(FIGHTS, files(game)):
        fired = seen(path, None, fights)[0] if missed else ()
        missed -= {point.owner.name for point in rules if place(point) in fired}
    assert missed == set()


@pytest.mark.parametrize(
    ("game", "kind", "gear", "given_in_play"),
    [
        (
            "beyond_the_veil",
            "character",
            "who.held + who.carried",
            {"Cooling", "Cursed", "Subduing", "Swung"},
        ),
        ("incunabuli", "fighter", "who.hands", set()),
        ("xorveil", "fighter", "who.hands", set()),
    ],
)
def test_a_sample_fighter_carries_every_tag(game, kind, gear, given_in_play):
    program = api.loads(f"use {game}").program
    (people,) = (each for each in program.every(sym.Kind) if each.name == kind)
    samples = ", ".join(each.name for each in program.every(sym.Thing) if each.is_a(people))
    on_weapons = (tag for tag in program.every(sym.Tag) if tag.on and tag.on.name == "weapon")
    tags = [tag.name for tag in on_weapons if not is_for_pricing(tag)]
    lines = [f"let items = joined({gear} for who in [{samples}])"]
    lines += [f"report tag_{at} = any(item has {tag} for item in items)" for at, tag in enumerate(tags)]
    scenario = api.loads(f"use {game}\nscenario Armoury:\n    " + "\n    ".join(lines)).scenario()
    carried = scenario.run(seed=0).results.values()
    assert {tag for tag, is_carried in zip(tags, carried, strict=True) if not is_carried} == given_in_play
