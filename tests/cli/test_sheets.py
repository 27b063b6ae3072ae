"""`rondel import` and `rondel export`."""

import csv
import datetime
import io
import zipfile
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rondel import api
from rondel.api.drafts import Checked, Draft
from rondel.api.sheets import import_into
from rondel.base import limits

GAME = """\
enum grip: one_handed, two_handed
enum spot: head, left_arm
setting base = 2
record rating:
    soft: number
    hard: number

kind weapon:
    damage: number = 1
    weight: fraction
    die: dice = d6
    grip: grip = one_handed
    grips: list of grip = [one_handed]
    range: number or none = 1
    magic: yes/no
    lore: text
    marks: number per spot
    rating: rating = rating(0, 0)
    spare: weapon or none

kind bow is weapon:
    draw: number

procedure strike(weapon) gives number:
    value total = weapon.damage
    return total

tag Keen X on weapon: strike.total += X
tag Two Handed on weapon: strike.total += 1
tag `Bane, Greater` on weapon: strike.total += 5
tag Aimed X: spot on weapon: strike.total += 1 when X == head
weapon Stick
"""
ROWS = [
    ["name", "damage", "weight", "grip", "magic", "tags", "text"],
    ["Longsword +1", 3, 1.5, "two_handed", "yes", "Keen 1, Two Handed", 'A "fine" blade; {dear}, too.'],
    ["Épée", -1, "", "", "no", "", "Légère.\nVive."],
]
RULES = """\
use game

weapon `Longsword +1`:
    "A \\"fine\\" blade; \\{dear\\}, too."
    damage = 3
    weight = 3 / 2
    grip = two_handed
    magic = true
    tags Keen 1, Two Handed

weapon Épée:
    "Légère."
    "Vive."
    damage = -1
    magic = false
"""


def as_csv(rows, **how):
    csv.writer(text := io.StringIO(), **how).writerows(rows)
    return text.getvalue()


def as_xlsx(rows, change=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    change(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


def cells_of(name):
    if name.endswith(".csv"):
        return list(csv.reader(io.StringIO(Path(name).read_bytes().decode("utf-8-sig"), newline="")))
    rows = openpyxl.load_workbook(name).active.values
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def texts(rows):
    return [[*map(str, row)] for row in rows]


def written():
    """Without the comments above and below."""
    return "\n".join(Path("gear.rules").read_text("utf-8").split("\n")[2:-2])


@pytest.fixture
def bring(rondel, write):
    write("game.rules", GAME)

    def bring(data, name="gear.csv", *more):
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return rondel("import", name, "--kind", "weapon", "--use", "game", "-o", "gear.rules", *more)

    return bring


@pytest.fixture
def send(rondel):
    def send(name, pack="gear.rules"):
        assert rondel("export", pack, "--kind", "weapon", "-o", name, "--force").status == 0
        return cells_of(name)

    return send


GERMAN = [[str(cell).replace("1.5", "1,5").replace("yes", "WAHR") for cell in row] for row in ROWS]
LOUD = [
    [" NAME ", "Damage", "WEIGHT", "Grip", "Magic", "Tags", "Description"],
    ["Longsword +1", "+3", "1.50", "Two-Handed", "X", "keen 1; TWO-HANDED", ROWS[1][-1]],
    ["Épée", "−1.0", "—", "n/a", "No", "-", ROWS[2][-1]],
]
SAVED = {
    "plain.csv": as_csv(ROWS).encode(),
    "utf-8 from Excel.csv": as_csv(ROWS).encode("utf-8-sig"),
    "unicode text from Excel.txt": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "german Excel.CSV": as_csv(GERMAN, delimiter=";").encode("cp1252"),
    "with a sep line.csv": ("sep=;\r\n" + as_csv(ROWS, delimiter=";")).encode(),
    "old Mac.csv": as_csv(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL).encode(),
    "any case.csv": as_csv(LOUD).encode(),
    "titled.csv": as_csv(
        [["Weapons"], ["By us, for us"], [], ROWS[0], [""] * 7, ROWS[1], *ROWS[::2], []]
    ).encode(),
    "kind as heading.csv": as_csv([["Weapon", *ROWS[0][1:]], *ROWS[1:]]).encode(),
    "plain.xlsx": as_xlsx(ROWS),
    "indented.xlsx": as_xlsx([[], ["", "Weapons"], [], *(["", *row] for row in ROWS)]),
    "beside notes.xlsx": as_xlsx(ROWS, lambda book: book.create_sheet("Read me", 0).append(["Hello"])),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_as_people_save_it_gives_the_clean_rules(name, bring, rondel):
    done = bring(SAVED[name], name, "--json")
    assert (done.status, done.json["rows"]) == (0, 2)
    assert [each["code"] for each in done.json["diagnostics"]] == ["not-unicode"] * ("german" in name)
    assert written() == RULES
    assert (
        rondel("fmt", "--check", "gear.rules").status == rondel("check", "--strict", "gear.rules").status == 0
    )


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_the_sheet_comes_out_as_it_went_in(name, bring, send):
    bring(as_csv(ROWS))
    assert send(name) == texts(ROWS)


@pytest.mark.parametrize(
    ("heading", "cell", "line", "back"),
    [
        ("damage", "2e1", "damage = 20", "20"),
        ("damage", "(base + 1)", "damage = base + 1", "(base + 1)"),
        ("weight", "0.333333333333333", "weight = 1 / 3", "(1 / 3)"),
        ("weight", "1.125", "weight = 9 / 8", "1.125"),
        ("die", "2D6+1", "die = 2D6 + 1", "2D6 + 1"),
        ("grips", "One handed\ntwo_handed", "grips = [one_handed, two_handed]", "one_handed, two_handed"),
        ("grips", "None", "grips = []", "none"),
        ("range", "none", "range = none", "none"),
        ("lore", "12", 'lore = "12"', "12"),
        ("lore", "-", 'lore = "-"', "'-"),
        ("marks", "2", "marks = 2", "2"),
        ("Marks (left arm)", "2", "marks[left_arm] = 2", "2"),
        ("rating", "2, 1", "rating = rating(2, 1)", "rating(2, 1)"),
        ("spare", "stick", "spare = Stick", "Stick"),
        ("shown name", "Old Axe", 'name = "Old Axe"', "Old Axe"),
        ("tags", "`Bane, Greater`, Keen2", "tags `Bane, Greater`, Keen 2", "`Bane, Greater`, Keen 2"),
        ("tags", "aimed Head", "tags Aimed head", "Aimed head"),
    ],
)
def test_a_cell_is_read_by_the_type_of_its_column(heading, cell, line, back, bring, send):
    assert bring(as_csv([["name", heading], ["Axe", cell]])).status == 0
    assert written() == f"use game\n\nweapon Axe:\n    {line}\n"
    assert send("out.csv")[1] == ["Axe", back]


@pytest.mark.parametrize(
    ("heading", "cell", "cause"),
    [
        ("damage", "3 kg", "not a whole number"),
        ("damage", "2.5", "not a whole number"),
        ("damage", "1-2", "not a whole number"),
        ("damage", "(1)", "Write `1` or `-1`"),
        ("damage", "1,000", "thousands or a decimal"),
        ("damage", "1.000", "thousands or a decimal"),
        ("damage", "2027-01-02", "is a date"),
        ("damage", "02-Jan", "is a date"),
        ("damage", "(bass + 1)", "base"),
        ("weight", "1/0", "not a number"),
        ("die", "2-12", "not dice"),
        ("die", "d6 # or d8", ""),
        ("die", "(d6", ""),
        ("die", "d6, d8", "several"),
        ("grip", "one-hand", "one_handed"),
        ("die", "d6/d8", "Keep one"),
        ("rating", "2.1", "`soft, hard`"),
        ("text", "#N/A", "formula failed"),
        ("lore", "#REF!", "formula failed"),
        ("magic", "maybe", "neither yes nor no"),
        ("tags", "Kean 1", "Did you mean `Keen`"),
        ("tags", "Keen", "Keen"),
        ("tags", "Stick", "Stick"),
        ("draw", "3", "has no field `draw`"),
        ("kind", "melee", "not a kind of weapon"),
        ("text", "x" * (limits.TEXT + 1), "limit"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_cell_is_named_by_row_and_column(heading, cell, cause, bring):
    done = bring(as_csv([["Gear"], [], ["name", heading], ["Fine", ""], ["Axe", cell]]), "gear.csv", "--json")
    [error] = done.json["diagnostics"]
    assert (done.status, error["file"], error["line"]) == (1, "gear.csv", 5)
    assert error["message"].startswith(f"Row 5, column B ({heading}): ")
    assert cause in f"{error['message']} {error['hint']}"
    assert not Path("gear.rules").exists()


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        ("name,tags\nAxe,Keen 1, Keen 2\n", "a.csv", "Row 2, column C: This row has more cells"),
        ('name,text\nAxe,fine\nSaw,"never closed\nBow,x\n', "a.csv", "row 3 of a.csv, a quote"),
        ("name,damage\n,3\n", "a.csv", "Row 2, column A (name): This row has no name"),
        ("name\nAxe\nAxe\n", "a.csv", "Row 3, column A (name): `Axe` is already"),
        ("name\nA`xe\n", "a.csv", "backtick"),
        ("name,damage,Damage\nAxe,1,2\n", "a.csv", "Row 1, column C: This heading means the same"),
        ("Axe,3\n", "a.csv", "no row of headings"),
        ("", "a.csv", "no row of headings"),
        ("name\n", "a.ods", "Save it as .xlsx"),
        ("name\n", "a.xlsx", "not an .xlsx workbook"),
        (as_xlsx(ROWS)[:-40], "a.xlsx", "damaged"),
        (as_xlsx(ROWS), "a.csv", "not CSV"),
        (
            as_xlsx([["name", "damage"], ["Axe", "=1+2"]]),
            "a.xlsx",
            "B (damage): This formula was saved without",
        ),
        (as_xlsx([["name", "weight"], ["Axe", datetime.date(2027, 1, 2)]]), "a.xlsx", "is a date"),
        (
            as_xlsx(ROWS, lambda book: book.copy_worksheet(book.active)),
            "a.xlsx",
            "several tabs that could be meant",
        ),
        ("name\n" + "Axe\n" * limits.SHEET_ROWS, "a.csv", "limit of 20,000 rows"),
        ("name\n" + "," * limits.SHEET_CELLS, "a.csv", "limit of 2,000,000 cells"),
        ("x" * (limits.FILE_BYTES + 1), "a.csv", "limit of 8,000,000 bytes"),
    ],
    ids=lambda each: each[:24] if isinstance(each, str) else "",
)
def test_a_bad_sheet_names_its_cause(data, name, cause, bring):
    done = bring(data, name)
    assert done.status == 1
    assert cause in done.err
    assert not Path("gear.rules").exists()


def test_a_workbook_that_unpacks_to_too_much_is_refused_unread(bring):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(limits.SHEET_BYTES + 1))
    assert "bytes once unpacked" in bring(data.getvalue(), "a.xlsx").err


def test_every_bad_cell_is_told_at_once(bring):
    done = bring("name,damage,tags\nAxe,x,Keen\nSaw,1,Blunt\n", "gear.csv", "--json")
    assert [each["message"][:15] for each in done.json["diagnostics"]] == [
        *("Row 2, column B", "Row 2, column C", "Row 3, column C")
    ]


def test_a_workbook_gives_results_merged_cells_and_the_tab_of_its_kind(bring, send):
    def arrange(book):
        book.active.title = "Weapons"
        book.active.merge_cells("B2:B3")
        book.create_sheet("Armour", 0).append(["name"])

    rows = [["name", "grip", "damage"], ["Axe", "two_handed", "=1+2"], ["Maul"], ["Saw", "", 4]]
    with (
        zipfile.ZipFile(io.BytesIO(as_xlsx(rows, arrange))) as old,
        zipfile.ZipFile(data := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b"</f><v />", b"</f><v>3</v>").replace(b"<v></v>", b"<v>3</v>")
            )
    assert bring(data.getvalue(), "gear.xlsx").status == 0
    assert send("out.csv")[1:] == [["Axe", "3", "two_handed"], ["Maul", "", "two_handed"], ["Saw", "4", ""]]


def test_no_tab_is_passed_over_in_silence(bring, send):
    def arrange(book):
        book.active.title, book.active.sheet_state = "Weapons", "hidden"
        for title in "Ranged weapons", "Weapon":
            for row in ["name"], [f"From {title}"]:
                (book[title] if title in book else book.create_sheet(title)).append(row)
        book.active = 1

    data = as_xlsx([["name"], ["Hidden"]], arrange)
    assert "The tab Weapon of a.xlsx was read, and not Ranged weapons." in bring(data, "a.xlsx").err
    assert send("out.csv")[1] == ["From Weapon"]
    for tab, name in ("ranged weapons", "From Ranged weapons"), ("Weapons", "Hidden"):
        assert bring(data, "a.xlsx", "--tab", tab).err == ""
        assert send("out.csv")[1] == [name]
    assert "has no tab `Bows`" in bring(data, "a.xlsx", "--tab", "Bows").err


def test_a_number_among_dice_gets_a_note(bring):
    done = bring("name,die\nAxe,8\nSaw,d8\nPin,1\n", "gear.csv", "--json")
    assert [(each["severity"], each["hint"]) for each in done.json["diagnostics"]] == [
        ("note", "For a die, type `d8`.")
    ]


def test_the_games_name_counts_in_any_case(bring):
    assert bring("name\nSTICK\n", "gear.csv", "--json").json["replaced"] == ["Stick"]


def test_an_unknown_column_is_told_and_kept(bring, send):
    rows = [["name", "damage", "Price [gp]", "wieght"], ["Axe", 1, "12\n# allow: x", ""], ["Saw", 2, "", 3]]
    done = bring(as_csv(rows), "gear.csv", "--json")
    assert done.status == 0
    price, weight = done.json["diagnostics"]
    assert (price["code"], price["severity"]) == ("unknown-column", "warning")
    assert price["message"].startswith("Row 1, column C: The kind `weapon` has no field `Price [gp]`")
    assert weight["hint"] == "Did you mean `weight`?"
    assert api.validate("gear.rules", notes=True) == []
    assert send("out.xlsx") == texts(rows)


def test_a_row_that_may_be_no_thing_gets_a_note(bring):
    done = bring("name,damage,weight\nSwords,,\nSabre,1,2\nTotal,1,2\n", "gear.csv", "--json")
    assert [(each["severity"], each["line"]) for each in done.json["diagnostics"]] == [
        ("note", 2),
        ("note", 4),
    ]


def test_kinds_parents_and_replacements(bring, send):
    rows = [
        ["name", "kind", "based on", "damage", "draw"],
        ["Stick", "", "", 7, ""],
        ["Long Bow +1", "bow", "Long Bow", "", 9],
        ["Long Bow", "bow", "", 2, 5],
    ]
    assert bring(as_csv(rows), "gear.csv", "--json").json["replaced"] == ["Stick"]
    assert "replace weapon Stick:" in written()
    assert "bow `Long Bow +1` is Long Bow:" in written()
    assert send("out.csv") == texts(rows)


@pytest.mark.parametrize("text", ["=1+1", "+1 to hit", "-1 to hit", "@SUM(A1)", "=cmd|' /C calc'!A0"])
def test_text_never_becomes_a_formula(text, bring, send):
    bring(as_csv([["name", "lore", "text"], [text] * 3]))
    first = written()
    assert send("out.csv")[1] == [f"'{text}"] * 3
    assert send("out.xlsx")[1] == [text] * 3
    assert {cell.data_type for cell in openpyxl.load_workbook("out.xlsx").active[2]} == {"s"}
    for name in "out.csv", "out.xlsx":
        assert bring(Path(name).read_bytes(), name).status == 0
        assert written() == first


WORDS = st.text("abAZÉß剣 1+.,;:\"“”'\\{}#[]()=", min_size=1, max_size=12).map(
    lambda text: " ".join(text.split())
)
WORDS = WORDS.filter(lambda text: text and not text.startswith("'"))


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(name=WORDS, lore=WORDS, text=WORDS, remark=WORDS, ending=st.sampled_from(["csv", "xlsx"]))
def test_any_text_stays_text(name, lore, text, remark, ending, bring, send):
    rows = [["name", "lore", "text", "Remark"], [name, lore, text, remark]]
    assert bring(as_csv(rows, quoting=csv.QUOTE_ALL)).status == 0
    [entry] = api.load("gear.rules").show().entries
    assert (entry.name, str(entry.text), str(entry.stats["Lore"])) == (name, text, lore)
    send(f"out.{ending}")
    assert bring(Path(f"out.{ending}").read_bytes(), f"out.{ending}").status == 0
    assert send("out.xlsx") == rows


def test_only_an_untouched_import_is_replaced(bring):
    path = Path("gear.rules")
    bring("name\nAxe\n")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert bring("name\nSaw\n").status == 0
    imported = path.read_text("utf-8")
    assert "Saw" in imported and "Axe" not in imported
    assert bring("name,damage\nBow,x\n").status == 1
    assert path.read_text("utf-8") == imported
    for mine in imported.replace("Saw", "Sew"), imported + "weapon Mine\n", "weapon Mine\n", "":
        path.write_text(mine, "utf-8")
        assert "has been edited since" in bring("name\nBow\n").err
        assert path.read_text("utf-8") == mine


def test_export_writes_over_a_sheet_only_when_told(bring, rondel):
    bring(mine := as_xlsx(ROWS), "gear.xlsx")
    done = rondel("export", "gear.rules", "--kind", "weapon", "-o", "gear.xlsx")
    assert (done.status, Path("gear.xlsx").read_bytes()) == (1, mine)
    assert "--force" in done.err


def test_in_a_pack_it_sees_the_packs_tags_and_tells_what_it_broke(rondel, write):
    write("mine/pack.toml", 'name = "mine"')
    write("mine/game.rules", GAME + "scenario Try:\n    report n = strike(Axe)\n")
    bring = "import", "gear.csv", "--kind", "Weapons", "-o", "mine/lists/gear.rules"
    write("gear.csv", "name,damage,tags\nAxe,3,Keen 2\n")
    assert rondel(*bring).err == ""
    assert api.load("mine").scenario().run().results == {"n": 5}
    write("gear.csv", "name\nSaw\n")
    assert "game.rules" in rondel(*bring).err


def test_without_a_game_it_names_some(rondel, write):
    done = rondel("import", write("a.csv", "name\nAxe\n"), "--kind", "weapon", "-o", "a.rules")
    assert (done.status, "--use xorveil" in done.err) == (2, True)


def test_with_nothing_to_export_it_is_a_form(write, send):
    write("game.rules", "kind weapon:\n    weight: number\n    text: text\n")
    assert send("form.csv", "game.rules") == [["name", "weight", "text", "tags", "description"]]


@pytest.mark.parametrize(
    ("game", "kind"),
    [("xorveil", "weapon"), ("xorveil", "fighter"), ("beyond_the_veil", "gear"), ("incunabuli", "armor")],
)
def test_a_games_things_go_out_and_come_back_the_same(game, kind, rondel, write):
    assert rondel("export", game, "--kind", kind, "-o", "all.xlsx", "--json").json["rows"] > 5
    assert rondel("import", "all.xlsx", "--kind", kind, "--use", game, "-o", "all.rules").status == 0
    write("plain.rules", f"use {game}\n")
    assert rondel("diff", "plain.rules", "all.rules", "--json").json["bump"] == "none"


DUEL = """
scenario Proving Ground:
    input yardstick = 0 "damage"
    input tags: list of tag on weapon = []
    input arm: weapon or none = none
    let one = arm otherwise (weapon with name = "one")
    let two = weapon with name = "two"
    for each in tags: give each to one
    report bearer = one
    report winner = one if strike(one) + yardstick + roll d20 > strike(two) + roll d20 else two
"""


def test_forty_weapons_go_in_are_priced_and_come_out(bring, send, rondel, write):
    write("game.rules", GAME + DUEL)
    rows = [["name", "damage", "weight", "tags", "text", "Price"]]
    rows += [
        [f"Sword +{n}", n % 4, n / 4 if n % 4 else n, f"Keen {n % 3}", f"Nº {n}, “fine”.", f"{n} gp"]
        for n in range(40)
    ]
    assert bring(as_xlsx(rows), "gear.xlsx").status == 0
    prices = rondel("price", "gear.rules", "--runs=200", "--seed=1", "--jobs=1", "--json").json["tags"]
    # On the same dice, each is worth just what it adds to the plain weapon's 1.
    assert {each["name"]: each["worth"]["figure"] for each in prices} == {
        f"Sword +{n}": pytest.approx(Fraction(n % 4 + n % 3 - 1)) for n in range(40)
    }
    assert send("out.xlsx") == send("out.csv") == texts(rows)


def test_in_a_page_each_sheet_sees_the_open_file_and_never_itself():
    files = {"game.rules": GAME}
    for opened, sheet, used in ("game", "a", "game"), ("a", "b", "a"), ("b", "a", "game"), ("b", "b", "a"):
        draft, rows = Draft(files), f"name,tags\nThe {sheet},Keen 1\n".encode()
        name, found = import_into(
            draft, Checked().rules(draft, f"{opened}.rules"), f"{sheet}.csv", rows, "weapon"
        )
        assert (name, f"\nuse {used}\n" in found.text) == (f"{sheet}.rules", True)
        files[name] = found.text
