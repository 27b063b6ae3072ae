import os
import re
from pathlib import Path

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


def test_a_rename_reaches_the_tests_of_a_pack_outside_the_workspace(editor, folder, tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "pack.toml").write_text('name = "boats"\nversion = "1.0.0"\n')
    (tmp_path / "boats.rules").write_text("setting oars = 2\n")
    (tmp_path / "tests" / "oars.rules").write_text('test "a":\n    expect oars == 2\n')
    with (folder / "pack.toml").open("a") as manifest:
        manifest.write(
            f'[dependencies]\nboats = {{ path = "{Path(os.path.relpath(tmp_path, folder)).as_posix()}" }}\n'
        )
    changes = rename(editor, folder / "new.rules", "function f() = oa‸rs\n", "paddles")
    assert {uri.rpartition("/")[2] for uri in changes} == {"new.rules", "boats.rules", "oars.rules"}


def test_a_tags_state_is_renamed_inside_and_outside_it(editor, folder):
    text = "tag Frail on weapon:\n    us‸es: number\n    after strike: uses += 1\n"
    text += "function worn(weapon) = weapon[Frail].uses\n"
    (edits,) = rename(editor, folder / "new.rules", text, "blows").values()
    text = text.replace("‸", "")
    assert editor.edited(text, edits) == text.replace("uses", "blows")
