"""Granted actions, auras, own dice and durations, in the book and in `show`."""

import re
from pathlib import Path

import pytest

FORGE = str(Path(__file__).with_name("forge.rules"))


@pytest.fixture
def entry(rondel):
    def entry(name, pack=FORGE):
        (found,) = rondel("show", pack, name, "--json").json["entries"]
        return found | {fact["label"]: fact["value"] for fact in found["facts"]}

    return entry


@pytest.fixture
def book(rondel):
    def book(name, pack=FORGE):
        rondel("doc", pack, "-o", "out")
        return Path("out", name).read_text("utf-8")

    return book


def places(entry):
    return [(place["sort"], place["name"], place["code"]) for place in entry["outline"]["places"]]


def test_descriptions_are_filled_in_at_every_depth(entry):
    assert entry("Axe")["text"] == "Cuts for 5."
    assert ["edge", "number", "3", "Usually 3."] in entry("weapon")["grid"]["rows"]
    assert "At least 2." in [place["text"] for place in entry("strike")["outline"]["places"]]


def test_a_granted_action_shows_its_tag_and_nothing_that_is_not_written(entry):
    action = entry("wind_up")
    assert (action["Granted by"], entry("Winding")["Grants"]) == ("Winding", "Wind up")
    assert [name for sort, name, _ in places(action) if sort == "parameter"] == ["wind_up.who"]
    assert not any(place["rules"] for place in action["outline"]["places"])
    assert "Changed by" not in action
    assert entry("Winding")["Affects"] == "Strike"
    assert entry("Bleeding")["Comes from"] == "Wind up"


def test_a_card_tells_of_the_action_with_its_own_numbers(book):
    assert "Holds 4 charges. Grants the action Wind up: Spend one of 4 to bleed." in book("cards.html")


def test_a_tag_is_listed_under_each_kind_and_its_action_after_it(book):
    chapter = book("rulebook.md").split("</a>Tags\n")[1].split("\n## ")[0]
    assert re.findall(r"(?m)^###+ (?:<a.*</a>)?(.*)", chapter) == [
        *("Weapon tags", "Blessed", "Wild X Y", "Winding X", "Wind up"),
        *("Unit tags", "Banner X", "Bleeding X", "Armor tags", "Blessed"),
    ]
    ids = re.findall(r' id="(.*?)"', book("index.html"))
    assert len(ids) == len(set(ids))


def test_an_aura_says_how_far_it_stacks(entry):
    assert "any unit" in entry("Banner")["Aura"]
    assert entry("Banner")["Copies"] == "only the highest counts, among all who have it"
    assert "Aura" not in entry("Blessed")


def test_dice_are_worded_with_their_numbers(entry):
    assert entry("Wild")["variants"][0]["text"] == "Adds 3d6!!kh2, or 3d6 * 10."
    assert [entry(name)["stats"]["Throw"] for name in ("Axe", "Club")] == ["3 combat dice", "2 combat dice"]
    assert entry("ability")["Faces"] == "blank · success 1 · success 2, threat 1"
    assert (entry("combat")["heading"], entry("combat")["Used in"]) == ("die combat", "Axe, Weapon")


def test_a_duration_and_its_events_name_each_other(entry):
    turn = entry("turns")
    assert (turn["Counts"], turn["Used in"]) == ("from Start of turn to End of turn", "Wind up")
    assert places(entry("end_of_turn"))[-1] == ("duration", "turn", "is counted for who")
    assert ("duration", "turn", "runs out when not who.gone") in places(entry("rest"))


def test_an_outline_shows_early_returns_and_short_steps(entry):
    assert places(entry("strike"))[-4:-1] == [
        ("step", "strike.check", ""),
        ("early end", "", "if damage == 0: return"),
        ("step", "strike.wound", "when not foe.gone, does foe.harm += damage"),
    ]


def test_a_pack_lists_its_dice_and_durations(rondel):
    out = rondel("show", FORGE).out
    assert "Durations\n  turn  One unit's go." in out
    assert "combat   Thrown 2 at a time." in out


def test_homebrew_shows_what_it_changes_and_borrows(write, book):
    write("forge/pack.toml", 'name = "forge"')
    write("forge/forge.rules", Path(FORGE).read_text("utf-8"))
    write("brew/pack.toml", 'name = "brew"\n[dependencies]\nforge = { path = "../forge" }')
    write(
        "brew/brew.rules",
        "replace die boost: 1, 2\nextend duration turn:\n    counts after rest\n"
        'extend tag Blessed:\n    action pray(who: unit):\n        "For {base}."\n'
        "weapon Maul:\n    tags Winding 3\n",
    )
    text = re.sub(r"\[(.*?)\]\(#.*?\)", r"\1", book("rulebook.md", "brew"))
    assert "| Replaces Boost (Forge) | 1, 2 | 0, 0, 1, 2 |" in text
    assert "Grants the action Pray: For 2." in text
    assert all(f"{name} (from Forge)" in text for name in ("Wind up", "Bleeding X"))
