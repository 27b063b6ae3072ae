"""What the braces in a description show, and the note for those that show nothing."""

import pytest

from rondel.base.source import Source
from rondel.check import check_pack
from rondel.check.prose import Prose
from rondel.model.pack import Pack

GAME = """\
enum spot: legs, head
setting reach = 2 "Out to {reach}."
setting swing = d6 + 1
state round = 0
procedure tick()
kind weapon:
    damage: number = reach + 1
    guard: number per spot = 1
    maker: weapon
weapon Axe:
    damage = 5
    guard[head] = 4
weapon Great Axe is Axe
tag Worn X on weapon:
    uses: number = X + 1
"""


def checked(text):
    base = Pack("game", (Source("game.rules", GAME),))
    program = check_pack(Pack("mine", (Source("mine.rules", text),), uses=(base,))).program
    assert program.errors == []
    return program


def shown(text, name="it"):
    program = checked(text)
    assert notes(program) == []
    (symbol,) = (each for each in program.symbols if each.name.lower() == name)
    return str(Prose(program).description(symbol))


def notes(program):
    return [each for each in program.diagnostics if each.code == "unshown"]


@pytest.mark.parametrize(
    "declaration",
    [
        "tag It on weapon:\n    @",
        "rule It:\n    @",
        "tactic It:\n    @",
        "kind it:\n    @",
        "record it:\n    @\n    size: number",
        "weapon It:\n    @",
        "setting it = 1 @",
        "state it = 1 @",
        "action it(who: weapon):\n    @",
        "procedure it():\n    @",
        "function it() = 1 @",
        "table it by d2:\n    @\n    1 to 2: 0",
        "die it:\n    @\n    0, 1",
        "duration it:\n    @\n    counts after tick",
        "scenario It:\n    @\n    report one = 1",
        "tag Other on weapon:\n    action it(who: weapon):\n        @",
    ],
)
def test_every_description_shows_the_setting_in_force(declaration):
    assert shown("replace setting reach = 7\n" + declaration.replace("@", '"To {reach}."')) == "To 7."


def test_a_replaced_setting_keeps_its_description_with_the_new_value():
    assert shown("replace setting reach = 7", "reach") == "Out to 7."


@pytest.mark.parametrize(
    ("braces", "expected"),
    [
        ("{damage}", "5"),
        ("{weapon.damage} {game.weapon.damage}", "3 3"),
        ("{(Great Axe).damage - weapon.damage} {damage}", "2 5"),
        ("{guard[head]} {guard[legs]} {weapon.guard[head]}", "4 1 1"),
        ("{(Worn).uses}", "X + 1"),
        ("{name}", "It"),
        ("{game.reach * (damage - 1)}", "8"),
        ("{damage / 2} {floor(damage / 2)} {max(reach, -damage)}", "5/2 2 2"),
        ("{damage / 0}", "5 / 0"),
        ("{swing * 2}", "(d6 + 1) * 2"),
        ("{(reach)d(damage + 1)!!kh(1)} {4d6cs>=damage}", "2d6!!kh1 4d6cs>=5"),
        ("{spot.head} {legs} {Great Axe}", "head legs Great Axe"),
    ],
)
def test_a_thing_shows_starting_values(braces, expected):
    assert shown(f'weapon It is Axe:\n    "{braces}"') == expected


@pytest.mark.parametrize("head", ["tag It on weapon", "rule It"])
def test_a_field_of_another_kind_or_thing_is_shown(head):
    assert shown(f'{head}:\n    "{{Great Axe.damage + weapon.damage}} {{1 + game.Axe.damage}}"') == "8 6"


def test_an_extension_changes_what_is_shown():
    assert shown('extend weapon Axe:\n    damage = 9\nweapon It is Great Axe:\n    "{damage}"') == "9"


def test_a_setting_and_another_things_field_may_share_a_name():
    assert shown('setting damage = 8\nrule It:\n    "{damage} {weapon.damage}"') == "8 3"


@pytest.mark.parametrize(
    ("braces", "why"),
    [
        ("{raech}", "no setting or field called `raech`"),
        ("{round}", "`round` has no value before play"),
        ("{who}", "`who` has no value before play"),
        ("{who.damage}", "`who` has no value before play"),
        ("{weapon.maker}", "has no starting value"),
        ("{weapon.size}", "no field of weapon called `size`"),
        ("{Nobody}", "no tag or thing called `Nobody`"),
        ("{roll d6}", "Only plain arithmetic"),
    ],
)
@pytest.mark.parametrize("line", ["@", "value size = 1 @", "step first:\n        @"])
def test_what_cannot_be_shown_is_a_note(line, braces, why):
    (note,) = notes(checked("procedure it(who: weapon):\n    " + line.replace("@", f'"{braces}"')))
    assert note.severity == "note"
    assert why in note.message


def test_a_misspelling_has_a_fix_and_a_note_can_be_waived():
    assert [note.fix for note in notes(checked('setting it = 1 "{raech}"'))] == ["reach"]
    assert checked('setting it = 1 "{raech}"  # allow: unshown').diagnostics == []
