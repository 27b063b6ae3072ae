"""Hover, definition, references, outline and formatting."""

import zipfile
from pathlib import Path

import pytest
from pygls.uris import to_fs_path


def hover(editor, folder, marked):
    found = editor.ask("textDocument/hover", **editor.type(folder / "new.rules", marked))
    return found and found["contents"]["value"]


def test_hover_shows_a_tags_text_with_its_arguments(editor, folder):
    text = hover(editor, folder, "weapon Axe:\n    tags Sh‸arp 2\n")
    assert "tag Sharp X on weapon" in text
    assert "A die showing 2 may be rolled again." in text
    assert "after strike.throw:\n    attacker may reroll" in text


@pytest.mark.parametrize(
    ("dice", "expected"),
    [
        ("2‸d6 + 3", "**5 to 15**, mean **10**"),
        ("roll 2‸d6 - d4", "**-2 to 11**, mean **4.5**"),
        ("2d20k‸h1", "**1 to 20**, mean about **13.8"),  # 13.825
        ("d‸6!", "**1 or more**, mean about **4.2**"),  # 3.5 * 6 / 5
        ("threshold + d‸8", "**1 to 8**, mean **4.5**"),
    ],
)
def test_hover_shows_the_range_and_mean_of_dice(editor, folder, dice, expected):
    assert expected in hover(editor, folder, f'test "a":\n    let x = {dice}\n')


def test_hover_explains_built_in_functions_and_nothing_else(editor, folder):
    assert "floor(" in hover(editor, folder, "function half(n: number) = fl‸oor(n / 2)\n")
    assert hover(editor, folder, "function half(n: number) = 1‸2 + 3\n") is None


def test_a_description_cannot_put_markup_in_a_hover(editor, folder):
    text = hover(editor, folder, 'tag N‸ew on weapon:\n    "![a](b.png) <img src=c>"\n')
    assert r"!\[a\](b.png) \<img src=c\>" in text


def found_at(editor, location):
    path = Path(to_fs_path(location["uri"]))
    text = editor.texts.get(location["uri"]) or path.read_text(encoding="utf-8")
    return (
        path.name,
        editor.covered(text, location["range"]),
        text.split("\n")[location["range"]["start"]["line"]],
    )


@pytest.mark.parametrize(
    ("marked", "file", "name", "line"),
    [
        ("weapon Axe:\n    tags R‸end\n", "game.rules", "Rend", "tag Rend on weapon:"),
        ("rule Mud:\n    strike.dam‸age -= 1\n", "game.rules", "damage", "    value damage"),
        ("function size(shi‸eld) = 1\n", "game.rules", "shield", "kind shield"),
        ("use core\nrule Mud:\n    after start_of‸_round: cancel\n", "time.rules", "start_of_round", "proc"),
    ],
)
def test_definition(editor, folder, marked, file, name, line):
    (location,) = editor.ask("textDocument/definition", **editor.type(folder / "new.rules", marked))
    assert found_at(editor, location)[:2] == (file, name)
    assert found_at(editor, location)[2].startswith(line)


def test_definition_inside_a_zip_opens_a_copy(editor, folder):
    with zipfile.ZipFile(folder / "boats.zip", "w") as archive:
        archive.writestr("pack.toml", 'name = "boats"\nversion = "1.0.0"\n')
        archive.writestr("boats.rules", "kind boat\n")
    with (folder / "pack.toml").open("a") as manifest:
        manifest.write('[dependencies]\nboats = { path = "boats.zip" }\n')
    (location,) = editor.ask("textDocument/definition", **editor.type(folder / "new.rules", "bo‸at Ark\n"))
    assert found_at(editor, location) == ("boats.rules", "boat", "kind boat")


def test_references_tell_a_field_from_a_value_of_its_name(editor, folder):
    request = editor.type(folder / "new.rules", "weapon Axe:\n    dam‸age = 2\n")
    found = editor.ask("textDocument/references", **request, context={"includeDeclaration": False})
    assert [found_at(editor, location)[2].strip() for location in found] == [
        "function reach(weapon) = weapon.damage + 1",
        "value damage = sum(dice) + weapon.damage",
        "damage = 1",
        "damage = 2",
    ]


def test_the_outline_survives_a_broken_declaration(editor, folder):
    request = editor.type(folder / "game.rules", "tag (\n" + editor.game)
    found = editor.ask("textDocument/documentSymbol", textDocument=request["textDocument"])
    parts = {entry["name"]: [child["name"] for child in entry["children"]] for entry in found}
    assert parts["strike"] == ["locate", "throw", "damage", "soak", "wound"]
    assert parts["location"] == ["legs", "body", "head"]
    assert parts["Sword of Dawn"] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("weapon Axe :\r\n  damage=1 # 😀", "weapon Axe:\r\n    damage = 1  # 😀\r\n"),
        ("tag  (\n", "tag  (\n"),
    ],
)
def test_formatting(editor, folder, text, expected):
    document = editor.type(folder / "new.rules", text)["textDocument"]
    options = {"tabSize": 2, "insertSpaces": True}
    edits = editor.ask("textDocument/formatting", textDocument=document, options=options)
    assert editor.edited(text, edits) == expected


def test_semantic_tokens_count_from_the_token_before(editor, folder):
    document = editor.type(folder / "new.rules", 'use core\ntest "😀":  # a\n')["textDocument"]
    data = editor.ask("textDocument/semanticTokens/full", textDocument=document)["data"]
    keyword, comment, string = 0, 1, 3
    assert [data[at : at + 4] for at in range(0, len(data), 5)] == [
        [0, 0, 3, keyword],
        [1, 0, 4, keyword],
        [0, 5, 4, string],
        [0, 7, 3, comment],
    ]
