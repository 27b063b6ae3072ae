import re

import pytest


def rename(editor, file, marked, name):
    return editor.ask("textDocument/rename", **editor.type(file, marked), newName=name)["changes"]


def renamed_game(editor, folder, at, name):
    file = folder / "game.rules"
    changes = rename(editor, file, editor.game.replace(at.replace("‸", ""), at, 1), name)
    return editor.edited(editor.game, changes[file.as_uri()])


def test_a_rename_reaches_closed_files_and_packs_that_use_this_one(editor, folder):
    brew = folder.with_name(f"brew_{folder.name}")
    brew.mkdir()
    needs = f'[dependencies]\n{folder.name} = {{ path = "../{folder.name}" }}\n'
    (brew / "pack.toml").write_text(f'name = "{brew.name}"\nversion = "1.0.0"\n{needs}')
    axe = f'weapon `Hache e\u0301pe\u0301e 😀`:\n    tags {folder.name}.Rend\n    "Rend stays in text."\n'
    (brew / "axe.rules").write_text(axe, encoding="utf-8")
    changes = rename(editor, folder / "new.rules", "weapon Pick:\n    tags Re‸nd\n", "Lay on Hands")
    assert editor.edited(axe, changes[(brew / "axe.rules").as_uri()]) == axe.replace(
        ".Rend", ".`Lay on Hands`"
    )
    game = editor.edited(editor.game, changes[(folder / "game.rules").as_uri()])
    assert game == editor.game.replace("Rend", "`Lay on Hands`")
    assert len(changes) == 3


@pytest.mark.parametrize(("at", "old", "new"), [("gives s‸pot", "spot", "place"), ("{‸X}", "X", "N")])
def test_every_use_is_renamed(editor, folder, at, old, new):
    assert renamed_game(editor, folder, at, new) == re.sub(rf"\b{old}\b", new, editor.game)


def test_a_parameter_named_after_its_kind_is_spelt_out(editor, folder):
    assert "reach(arm: weapon) = arm.damage" in renamed_game(editor, folder, "reach(wea‸pon", "arm")
    text = renamed_game(editor, folder, "kind wea‸pon", "arm")
    assert "reach(weapon: arm) = weapon.damage" in text
    assert "with weapon: arm, target" in text
    assert "arm Sword of Dawn:" in text


@pytest.mark.parametrize(
    ("marked", "name", "reason"),
    [
        ("weapon Axe:\n    tags R‸end\n", "Sharp", "would break"),
        ("setting si‸ze = 1\n", "when", "reserved"),
        ("setting si‸ze = 1\n", "Big Size", "lower-case"),
        ("function f(si‸ze: number) = size + threshold\n", "threshold", "already in use"),
        ("setting si‸ze = 1\nfunction f() = (size\n", "bulk", "Mend"),
        ("use core\nfunction f() = rou‸nd\n", "turn", "not yours"),
        ("tag New on weapon:\n    strike.damage += th‸is.damage\n", "it", "part of the language"),
        ("# no‸te\n", "a", "no name here"),
    ],
)
def test_a_rename_that_would_do_harm_is_refused(editor, folder, refused, marked, name, reason):
    with pytest.raises(refused, match=reason):
        rename(editor, folder / "new.rules", marked, name)
