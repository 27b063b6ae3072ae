"""Files and values as editors save them, and as they are pasted from Word or a PDF."""

import codecs
import unicodedata

import pytest

from rondel import api
from rondel.base.source import decode

CLEAN = """\
kind weapon:
    damage: number = 5 - 2

weapon Reaper's Épée:
    "A fine blade."
    damage = 2 * 4 - 1

scenario Café:
    input bonus = 0
    input arm: weapon = Reaper's Épée
    input motto = "olé"
    let plain = weapon
    if plain.damage >= 3 and bonus != 99 and bonus <= 50:
        plain.damage += floor(bonus / 2)
    report total = plain.damage + arm.damage
    report words = "{arm}: {motto}"
"""
RESULTS = {"total": 10, "words": "Reaper's Épée: olé"}
TYPED = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace("    ", "\t"),
    "tabs and spaces": CLEAN.replace("\n    input", "\n\tinput"),
    "two spaces": CLEAN.replace("    ", "  "),
    "no final newline": CLEAN.rstrip(),
    "trailing spaces": CLEAN.replace("\n", " \t\n"),
    "blank lines": "\n  \n" + CLEAN.replace("\n", "\n \n"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "one decomposed accent": CLEAN.replace("É", "E\u0301", 1),
    "curly quotes": CLEAN.replace(' "', " “").replace('"', "”").replace("'", "’", 1),
    "non-breaking spaces": CLEAN.replace(" ", "\u00a0").replace(":\u00a0{", ": {"),
    "minus sign": CLEAN.replace("-", "−"),
    "dashes": CLEAN.replace("-", "–", 1).replace("-", "—"),
    "signs": CLEAN.replace("*", "×")
    .replace("/", "÷")
    .replace(">=", "≥")
    .replace("<=", "≤")
    .replace("!=", "≠"),
    "ligature and soft hyphen": CLEAN.replace("fl", "ﬂ").replace("damage =", "dam\u00adage ="),
    "DOS end mark": CLEAN + "\x1a",
}
ENCODED = {
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 from Notepad": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-le"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.replace("'", "’").encode("cp1252"),
    "UTF-8 with a line of Windows-1252": lambda text: text.encode() + "# olé\n".encode("cp1252"),
}


@pytest.fixture
def save(tmp_path):
    def save(data):
        path = tmp_path / "Mes règles" / "épée maison.rules"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        return path

    return save


def results(path, **values):
    return api.load(path).scenario("Café", values).run(seed=1).results


@pytest.mark.parametrize("form", TYPED)
def test_however_it_is_typed(form, save):
    assert results(save(TYPED[form].encode()))["total"] == RESULTS["total"]


@pytest.mark.parametrize("form", ENCODED)
def test_however_it_is_encoded(form, save):
    assert results(save(ENCODED[form](CLEAN))) == RESULTS


@pytest.mark.parametrize("form", ENCODED)
def test_an_error_is_in_the_same_column(form, save):
    [error] = api.validate(save(ENCODED[form]("setting épée = olé\n# café, épée\n")))
    assert (error.code, error.span.line, error.span.column) == ("unknown-name", 1, 16)


@pytest.mark.parametrize("typed", ["-4", "−4", "–4", " -4 ", "\u00a0-4\u00a0", "-4\r", "\ufeff-4", "2 × −2"])
def test_a_number_given_to_a_scenario(typed, save):
    assert results(save(CLEAN.encode()), bonus=typed)["total"] == 8


@pytest.mark.parametrize("typed", ["Reaper’s Épée", "Reaper's\u00a0E\u0301pe\u0301e", " Reaper's  Épée "])
def test_a_name_given_to_a_scenario(typed, save):
    assert results(save(CLEAN.encode()), arm=typed)["total"] == 10


@pytest.mark.parametrize("typed", ["né", '"né"', "“né”", "ne\u0301", " “né” "])
def test_a_text_given_to_a_scenario(typed, save):
    assert results(save(CLEAN.encode()), motto=typed)["words"].endswith(": né")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"{\\rtf1\\ansi\nkind weapon\\par\n}", "rich text"),
        (b"PK\x03\x04\x14\x00\n\x06\x00", "word processor"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\n", "Word"),
        (b"%PDF-1.7\n1 0 obj\n", "PDF"),
        (b"\x1b[32mkind weapon\x1b[0m\n", "colour code"),
        (bytes(range(256)) * 8, "not text"),
    ],
)
def test_another_format_is_named_in_one_error(data, cause, save):
    [error] = api.validate(save(data))
    assert cause in error.message


@pytest.mark.parametrize("form", ENCODED)
def test_only_what_is_not_unicode_gets_a_note(form, save):
    notes = api.load(save(ENCODED[form](CLEAN))).notes
    assert [note.code for note in notes] == ["not-unicode"] * ("1252" in form)


def test_the_note_shows_how_another_alphabet_was_read(save):
    path = save("kind weapon\n# меч\n".encode("cp1251"))
    (path.parent / "pack.toml").write_bytes('name = "swords"\ntitle = "Мечи"\n'.encode("cp1251"))
    manifest, rules = api.validate(path, notes=True)
    assert (rules.span.line, rules.span.column, rules.span.text) == (2, 3, "ìå")
    assert "Windows-1252" in rules.message
    assert manifest.span.source.path.endswith("pack.toml")
    assert api.validate(path) == []


# Short texts are what a guess gets wrong, and a lock would then refuse the pack.
@pytest.mark.parametrize("text", ["", "# ÅÄÖ", "© 2024 Zoë\n", "# “Fuß”\r\n# …", "# «\xa0épée\xa0»\n# €"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_short_text_is_read_as_it_was_written(text, encoding):
    assert decode(text.encode(encoding)) == text
