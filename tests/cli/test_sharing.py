"""`new`, `pack`, and the commands that change dependencies."""

from pathlib import Path

import pytest

from rondel.api.starter import games
from rondel.packs import bundled_names


def test_every_bundled_game_has_a_starter():
    assert set(games()) == set(bundled_names()) - {"core"}


@pytest.mark.parametrize("game", [None, *games()])
def test_everything_in_a_new_pack_works_at_once(rondel, game):
    assert rondel("new", "Épée 2", *(["--game", game] if game else [])).status == 0
    assert rondel("test", "Épée 2") == (0, "1 passed, 0 failed\n", "")
    assert rondel("odds", "Épée 2/main.rules", "--json").json["method"] == "exact"
    for command in (["check", "--strict"], ["fmt", "--check"], ["run"], ["pack"]):
        assert rondel(*command, "Épée 2").status == 0, command


@pytest.mark.parametrize("folder", ["core", "42", "太刀", "with", "a/b/c", "."])
def test_any_folder_name_makes_a_pack_that_others_can_use(rondel, write, folder):
    name = rondel("new", folder, "--json").json["name"]
    user = write(".user/user.rules", f"use {name}\n")
    assert rondel("check", folder, user, "--json").json["diagnostics"] == []


@pytest.mark.parametrize("file", ["mine", "mine/pack.toml", "mine/main.rules", "mine/README.md"])
def test_new_never_overwrites(rondel, write, file):
    write(file, "precious")
    assert rondel("new", "mine").status == 2
    assert [(path, path.read_text()) for path in Path().rglob("*") if path.is_file()] == [
        (Path(file), "precious")
    ]


@pytest.mark.parametrize("mistake", ['test "no":\n    expect 1 > 2\n', "nonsense\n"])
def test_a_pack_that_fails_is_not_zipped(rondel, write, mistake):
    rondel("new", "mine")
    write("mine/more.rules", mistake)
    assert rondel("pack", "mine").status == 1
    assert rondel("pack", "mine", "--json").json["diagnostics"][0]["file"] == "mine/more.rules"
    assert not list(Path().rglob("*.zip"))


def test_a_dependency_is_added_refused_once_changed_updated_and_removed(rondel, write, monkeypatch):
    rondel("new", "base")
    write("mine/pack.toml", 'name = "mine"\n')
    write("mine/a.rules", "weapon Pike is Spear\n")
    monkeypatch.chdir("mine")
    assert rondel("add", "../base").out == "Added base 0.1.0.\n"
    assert (rondel("check").status, rondel("fetch", "--json").json["changes"]) == (0, [])
    write("../base/more.rules", "setting extra = 1\n")
    assert rondel("check").status == 1
    assert rondel("update", "base").out == "Updated base 0.1.0.\n  Added: Extra.\n"
    assert rondel("check").status == 0
    assert rondel("remove", "base", "--json").json["changes"][0]["action"] == "removed"
    assert "base" not in Path("pack.toml").read_text()
