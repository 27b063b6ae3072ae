"""A card explains the tags that its own lead to."""

import re
from pathlib import Path

import pytest

AILMENTS = Path(__file__).with_name("ailments.rules").read_text("utf-8")
WINDED, FAINT = "Winded. Catch your breath.", "Faint. Sway, and be Feverish again."
FEVERISH = "Feverish 1. Burn for 1, then be Faint."


def conditions_on(cards, title):
    (card,) = (each for each in cards.split("<article") if f">{title}</h2>" in each)
    return [re.sub("<.*?>", "", each) for each in re.findall(r'<p class="condition".*?>(.*?)</p>', card)]


@pytest.fixture
def cards(rondel):
    def cards(pack):
        result = rondel("doc", pack, "-o", "out")
        assert result.status == 0, result.err
        return Path("out/cards.html").read_text("utf-8")

    return cards


CASES = {
    "an argument is worked out": ("tags Jagged 2", ["Bleeding 4. Lose 4 a turn."]),
    "through a procedure and its default": ("tags Deep 2", ["Bleeding 3. Lose 3 a turn."]),
    "once for two tags that agree": ("tags Jagged 2, Deep 3", ["Bleeding 4. Lose 4 a turn."]),
    "once for two that do not": ("tags Jagged 2, Deep 2", ["Bleeding X. Lose X a turn."]),
    "a roll is not known": ("tags Chancy", ["Bleeding X. Lose X a turn."]),
    "from a field": ("potency = 5\n    tags Potent", ["Bleeding 5. Lose 5 a turn."]),
    "not from a field that changes": ("tags Draining", ["Bleeding X. Lose X a turn."]),
    "held in a field": ("coating = Bleeding 7", ["Bleeding 7. Lose 7 a turn."]),
    "round a circle": ("tags Filthy", [FEVERISH, FAINT]),
    "by an action, as a value, and counting as": ("tags Stunning", ["Dazed. See stars.", WINDED]),
    "from a table": ("tags Unlucky", [WINDED, FAINT, FEVERISH]),
    "past bookkeeping": ("tags Counting", [WINDED]),
    "not what is asked about or taken away": ("tags Merciful", []),
    "not what any strike does": ("tags Twinned", []),
    "not what it carries": ("tags Whetted, Jagged 1", ["Bleeding 2. Lose 2 a turn."]),
    "not through what is switched off": ("tags Jagged 2\ndisable Jagged", []),
}


@pytest.mark.parametrize(("lines", "wanted"), CASES.values(), ids=CASES)
def test_a_card_explains_what_it_inflicts(cards, write, lines, wanted):
    lines, _, change = lines.partition("\ndisable")
    write("base/pack.toml", 'name = "base"')
    write("base/base.rules", AILMENTS)
    write("own/pack.toml", 'name = "own"\n[dependencies]\nbase = { path = "../base" }')
    write("own/own.rules", f"weapon Blade:\n    {lines}\n" + (change and f"disable{change}\n"))
    assert conditions_on(cards("own"), "Blade") == wanted


@pytest.mark.parametrize(
    ("game", "title", "wanted"),
    [
        ("incunabuli", "Mace", ["Staggered"]),
        ("incunabuli", "Halberd", ["Prone"]),
        ("beyond_the_veil", "Cudgel", ["Brutal"]),
        ("beyond_the_veil", "Dagger", []),
    ],
)
def test_bundled_cards_explain_conditions_and_no_bookkeeping(cards, game, title, wanted):
    assert [each.split(".")[0] for each in conditions_on(cards(game), title)] == wanted
