"""`rondel price`, in a small game where the chance of winning can be worked out."""

import csv
import itertools
from functools import cache
from pathlib import Path

import pytest

from lab import arena
from rondel import RondelError, api
from rondel.lab import pricing

GAME = arena.ARENA + arena.GROUND


@cache
def within(blows, extra, life=20):
    """The chance that so many blows of d6 + extra are enough."""
    if life <= 0 or not blows:
        return float(life <= 0)
    return sum(within(blows - 1, extra, life - max(0, face + extra)) for face in range(1, 7)) / 6


def wins(extra):
    """A coin says who strikes first, and so who wins when both need as many blows."""
    return sum(
        (within(n, extra) - within(n - 1, extra)) * (1 - (within(n, 0) + within(n - 1, 0)) / 2)
        for n in range(1, 31)
    )


def price(extra, vary=(), **options):
    found = api.loads(GAME + extra).price(vary, **{"seed": 1, "runs": 1000} | options)
    return {each.tag: each for each in found.prices}


@pytest.fixture(scope="module")
def prices():
    return price(arena.TAGS + arena.WINDING + arena.RISKY)


@pytest.mark.parametrize(("tag", "extra"), [("Keen", 2), ("Blunt", -1), ("Extra 1", 1)])
def test_a_tag_that_only_adds_is_priced_at_what_it_adds(prices, tag, extra):
    found = prices[tag]
    assert found.worth.low < found.worth.value == extra < found.worth.high
    assert found.change.low < wins(extra) - wins(0) < found.change.high


def test_a_tag_that_adds_half_the_time_lies_between():
    worth = price("tag Fickle on blade:\n    strike.harm += 1 when roll d2 == 1\n", "Fickle")["Fickle"].worth
    assert 0.2 < worth.low < 0.5 < worth.high < 0.8


def test_a_tag_that_never_fires_is_called_that(prices):
    assert prices["Dud"].changed_nothing
    assert [(use.name, use.per_run) for use in prices["Dud"].usage] == [("Dud", 0)]


def test_play_is_coached(prices):
    assert prices["Winding"].wins.value == 1
    assert prices["Risky"].change.value == 0


def test_what_helps_with_or_without_a_tag_is_not_put_down_to_it():
    """Crouching stalls the fight once both sides know of it, so the ground is played without."""
    found = price(arena.CROUCH + "tag Snug on blade:\n    after crouch as who: who.life += 0\n", "Snug")
    assert found["Snug"].changed_nothing


def test_arguments_are_the_usual_ones_or_else_the_plainest(prices):
    assert "Swingy d6" in prices
    things = "".join(
        f"blade {name}:\n    tags Extra {n}\n" for name, n in zip(["Aa", "Bb", "Cc"], [2, 3, 3], strict=True)
    )
    assert list(price(things, runs=10)) == ["Extra 3"]


def test_a_tag_that_no_ground_has_a_place_for(prices):
    assert prices["Lucky"].method == "unplaced"


def test_vary_takes_ranges_and_several_together():
    found = price(arena.TAGS, ["Extra -1..1", "[Keen, Blunt]"])
    assert {tag: each.worth.value for tag, each in found.items()} == {
        "Extra -1": -1,
        "Extra 0": 0,
        "Extra 1": 1,
        "Keen, Blunt": 1,
    }


def test_compare_takes_such_a_range(rondel):
    cells = rondel(
        "compare", "shop.rules", "--vary", "tags=Plus 1..2, [Keen, Plus 0..4 by 4]", "--json"
    ).json["cells"]
    assert {cell["options"]["tags"]: cell["figure"] for cell in cells} == {
        "Plus 1": "9/2",
        "Plus 2": "11/2",
        "Keen, Plus 0": "11/2",
        "Keen, Plus 4": "19/2",
    }


def test_a_tag_goes_to_the_ground_where_it_matters():
    rain = arena.GROUND[arena.GROUND.index("scenario") :].replace(
        "Ground:", "Ground In Rain:\n    wet = true"
    )
    tags = "state wet = false\ntag Oiled on blade:\n    strike.harm += 1 when wet\n"
    found = price(tags + rain, "Oiled, Extra 1")
    assert [each.ground for each in found.values()] == ["Proving Ground In Rain", "Proving Ground"]
    assert found["Oiled"].worth.value == 1


def test_a_tag_that_stalls_or_fails_spoils_no_other():
    tags = """
tag Loop on blade:
    after strike:
        while true: who.life += 0
tag Crash on blade:
    strike.harm += floor(1 / (roll d100 - 1))
"""
    found = price(tags, "Loop, Crash, Extra 1")
    assert (found["Loop"].method, found["Loop"].change) == ("failed", None)
    assert found["Crash"].runs == 1000
    assert 20 < found["Crash"].cut_short < 90
    assert found["Crash"].failure[0].message == "This divides by zero."
    assert found["Extra 1"].worth.value == 1


def test_the_result_is_the_same_for_any_jobs(eager):
    assert price(arena.WINDING, "Winding", jobs=2) == price(arena.WINDING, "Winding")


@pytest.mark.parametrize(
    ("text", "vary", "message"),
    [
        (arena.ARENA, (), "no proving ground"),
        (GAME.replace("report bearer", "report owner"), (), "ground: it does not report `bearer`"),
        (GAME, "Extra 1-3", "is not a tag"),
        (GAME, "Extar", "There is no tag called `Extar`"),
        (GAME, "tags=Extra 1", "is not a tag"),
        (GAME, "3", "is not a tag"),
        (GAME, "Extra 1 2", "Extra"),
        (GAME, "Extra 1..99999", "past the limit"),
    ],
)
def test_what_cannot_be_priced(text, vary, message):
    with pytest.raises(RondelError, match=message):
        api.loads(text).price(vary)


@pytest.mark.parametrize(("slip", "is_doubted"), [("ann", False), ("bob", True)])
def test_a_ground_whose_yardstick_does_not_help_is_doubted(rondel, slip, is_doubted):
    assert "report bearer = ann" in GAME
    Path("game.rules").write_text(GAME.replace("report bearer = ann", f"report bearer = {slip}"))
    said = rondel("price", "game.rules", "--vary", "Extra 1 to 2", "--seed", 1, "--runs", 200).out
    assert "Extra 2: " in said
    assert ("did not help the bearer" in said) == is_doubted


@pytest.fixture
def homebrew(rondel):
    """A pack of tags, on a game that is a pack of its own."""
    Path("mine/vendor/arena").mkdir(parents=True)
    Path("mine/vendor/arena/pack.toml").write_text('name = "arena"\nversion = "1.0.0"\n')
    Path("mine/vendor/arena/game.rules").write_text(GAME)
    Path("mine/pack.toml").write_text('name = "mine"\nversion = "1.0.0"\n')
    Path("mine/tags.rules").write_text("use arena\n" + arena.TAGS.replace("Blunt", "`<b>Blunt`"))
    Path("mine/tests").mkdir()
    Path("mine/tests/props.rules").write_text("tag Prop on blade:\n    strike.harm += 1\n")
    return lambda *args: rondel("price", "mine", "--seed", 1, "--runs", 400, *args)


def test_the_command(homebrew):
    said = homebrew().out
    assert "of wins, about +2 harm (" in said
    assert "Dud: changed nothing in 400 fights; never fired." in said
    assert "No proving ground has a place for Lucky." in said
    assert "Extra" not in said
    assert "Prop" not in said


def test_its_other_forms(homebrew, rondel):
    keen = next(
        each for each in homebrew("--json", "--html", "page.html").json["tags"] if each["name"] == "Keen"
    )
    assert keen["worth"]["ci95"][0] < keen["worth"]["figure"] == 2
    assert keen["change"]["ci95"][0] < wins(2) - wins(0) < keen["change"]["ci95"][1]
    assert "&lt;b&gt;Blunt" in Path("page.html").read_text(encoding="utf-8")
    row = next(each for each in csv.DictReader(homebrew("--csv").out.splitlines()) if each["tag"] == "Keen")
    homebrew("-o", "prices.csv")
    assert row in csv.DictReader(Path("prices.csv").read_text("utf-8-sig").splitlines())
    assert (float(row["change"]), row["unit"]) == (keen["change"]["figure"], "harm")
    assert keen["command"] == "rondel run 'mine:Proving Ground' --set tags=Keen --seed 1"
    assert "Keen" in rondel("run", "mine:Proving Ground", "--set", "tags=Keen").out


def test_ctrl_c_prints_the_prices_so_far(homebrew, monkeypatch):
    count, real = itertools.count(), pricing._suited

    def interrupted(places):
        if next(count) == 1:
            raise KeyboardInterrupt
        return real(places)

    monkeypatch.setattr(pricing, "_suited", interrupted)
    result = homebrew("--vary", "Keen, Dud")
    assert result.status == 130
    assert "Keen: +" in result.out
    assert "Stopped early, with 1 tag still to price." in result.out
