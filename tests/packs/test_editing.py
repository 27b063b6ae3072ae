import os
import subprocess
import tomllib
from pathlib import Path

import pytest

from rondel.base.diagnostics import RondelError, UsageError
from rondel.packs.cache import cache_folder
from rondel.packs.editing import add, fetch, remove, update
from rondel.packs.sharing import write_archive
from systems import remove_tree


def told(changes):
    return [str(change) for change in changes]


def locked():
    return tomllib.loads(Path("mine/pack.lock").read_text())["packs"]


@pytest.fixture
def url(desk):
    desk.pack("mine")
    desk.pack("axes", rules="# first\n")
    return desk.release("axes", "v1.0.0")


def test_add_and_remove_keep_the_manifest_as_it_was_written(desk, monkeypatch):
    before = (
        '\ufeff# Mine\r\nname   = "mine" # née\r\n\r\n[dependencies]\r\n# the game\r\nduel = "*" # any\r\n'
    )
    desk.write("mine/pack.toml", before)
    desk.pack("my axes", name="axes")
    monkeypatch.chdir(desk.write("mine/tests/t.rules", "use later").parent)
    assert told(add("../../my axes")) == ["Added axes 1.0.0"]
    assert Path("../pack.toml").read_bytes().decode() == before + 'axes = { path = "../my axes" }\r\n'
    assert told(remove(["axes"])) == ["Removed axes"]
    assert Path("../pack.toml").read_bytes().decode() == before
    assert "axes" not in Path("../pack.lock").read_text()


@pytest.mark.parametrize(
    "dependencies",
    [
        "# kept",
        'dependencies = { core = "*" } # kept',
        'dependencies.core = "*" # kept',
        '[dependencies]\naxes = "*" # kept',
        '[dependencies]\naxes = { git = "x", tag = "v1" } # kept',
        '[dependencies.axes] # kept\npath = "gone"',
        '[dependencies.core] # kept\nversion = "*"',
        "[dependencies]\ncore\u00a0= “*” # kept",
    ],
)
def test_add_edits_any_layout(desk, dependencies):
    desk.write("mine/pack.toml", f'name = "mine"\n{dependencies}')
    desk.pack("axes")
    add("axes", "mine")
    assert "axes" in desk.rules("mine")
    assert "# kept" in Path("mine/pack.toml").read_text()
    remove(["axes"], "mine")
    assert "axes" not in desk.rules("mine")


def test_add_a_bundled_pack(desk):
    desk.pack("mine")
    assert told(add("duel", "mine")) == ["Added duel 1.0.0"]
    assert 'duel = "^1.0.0"' in Path("mine/pack.toml").read_text()
    assert told(add("duel", "mine")) == []


def test_a_changed_folder_is_refused_until_updated(desk, url):
    add("axes", "mine")
    desk.write("axes/main.rules", "# first\r\n")
    assert desk.rules("mine")["axes"] == "# first\n"
    desk.write("axes/main.rules", "# second\n")
    problem = desk.problem("mine")
    assert "`axes` has changed" in problem.message
    assert "rondel update axes" in problem.hint
    with pytest.raises(RondelError, match="`axes` has changed"):
        fetch("mine")
    assert told(update(["axes"], "mine")) == ["Updated axes 1.0.0"]
    assert desk.rules("mine")["axes"] == "# second\n"


def test_an_added_zip_may_be_deleted_but_not_changed(desk, url):
    desk.pack("hafts")
    add("hafts", "axes")
    add(str(write_archive("axes", "a.zip").path), "mine")
    os.remove("a.zip")
    assert desk.rules("mine")["axes"] == "# first\n"
    desk.write("hafts/main.rules", "# new hafts")
    update([], "axes")
    write_archive("axes", "a.zip")
    assert "`hafts` has changed" in desk.problem("mine").message
    assert told(update(["axes"], "mine")) == ["Updated hafts 1.0.0"]
    assert told(remove(["axes"], "mine")) == ["Removed axes", "Removed hafts"]


@pytest.mark.parametrize("form", ["{url}", "{url}@v1.0.0", "{url}#v1.0.0", "axes@v1.0.0"])
def test_a_git_pack_is_locked_and_then_loads_offline(desk, url, form, monkeypatch):
    assert told(add(form.format(url=url), "mine")) == ["Added axes 1.0.0 (tag v1.0.0)"]
    assert locked()["axes"]["commit"] == desk.git("axes", "rev-parse", "HEAD")
    remove_tree("axes")
    monkeypatch.delattr(subprocess, "Popen")
    assert desk.rules("mine")["axes"] == "# first\n"
    assert fetch("mine") == []


def test_a_friend_fetches_the_locked_commit_though_the_tag_has_moved(desk, url):
    add(url, "mine")
    desk.write("axes/main.rules", "# second\n")
    desk.release("axes", "v1.0.0")
    remove_tree(cache_folder())
    assert "rondel fetch" in desk.problem("mine").hint
    before = desk.snapshot("mine")
    assert told(fetch("mine")) == ["Fetched axes 1.0.0 (tag v1.0.0)"]
    assert (desk.rules("mine")["axes"], desk.snapshot("mine")) == ("# first\n", before)
    update([], "mine")
    assert desk.rules("mine")["axes"] == "# second\n"


def test_rewritten_history_is_refused_by_name(desk, url):
    add(url, "mine")
    remove_tree(cache_folder())
    remove_tree("axes")
    desk.pack("axes", rules="# forged\n")
    desk.release("axes", "v1.0.0")
    with pytest.raises(RondelError, match="`axes` has changed"):
        fetch("mine")


@pytest.mark.parametrize("is_zip", [False, True])
def test_a_spoilt_cache_is_never_used_and_fetch_mends_it(desk, url, is_zip):
    add(url, "mine")
    stored = cache_folder() / "packs" / f"{locked()['axes']['commit']}.zip"
    assert stored.exists()
    stored.write_text("junk")
    if is_zip:
        desk.zip(stored, {"pack.toml": 'name = "axes"', "main.rules": "# forged"})
    assert desk.problem("mine").code == "not-fetched"
    fetch("mine")
    assert desk.rules("mine")["axes"] == "# first\n"


def test_tags(desk, url):
    for tag in ("v1.9.0", "v1.10.0", "v2.0.0-rc1", "draft"):
        desk.write("axes/main.rules", f"# {tag}")
        desk.release("axes", tag)
    add(url, "mine")
    assert desk.rules("mine")["axes"] == "# v1.10.0"
    assert told(update(["axes"], "mine", tag="draft")) == ["Updated axes 1.0.0 (tag draft)"]
    assert desk.rules("mine")["axes"] == "# draft"
    with pytest.raises(RondelError, match=r"no tag 1\.9\.0\. Did you mean v1\.9\.0"):
        add(url, "mine", tag="1.9.0")


def test_a_repository_of_several_packs_that_depends_on_another(desk, url):
    desk.pack(
        "all/packs/bows", 'strings = { path = "../strings" }', f'axes = {{ git = "{url}", tag = "v1.0.0" }}'
    )
    desk.pack("all/packs/strings")
    many = desk.release("all", "v1")
    with pytest.raises(UsageError, match="`bows` and `strings`"):
        add(many, "mine")
    add(many, "mine", name="bows")
    assert list(locked()) == ["axes", "bows", "strings"]
    assert list(desk.rules("mine")) == ["axes", "strings", "bows", "mine"]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("nowhere", "no file or folder"),
        ("mine", "itself called"),
        ("lone/a.rules", "cannot be added"),
        ("lone", "holds no pack"),
        ("needy", "mine -> needy -> gone"),
        ("circular", "mine -> circular -> mine"),
        ("me@work/axes", "me@work.axes"),
        ("lone@v1", "could not be fetched"),
        ("https://example.invalid/axes.zip", "does not download zips"),
    ],
)
def test_a_failed_add_changes_nothing(desk, source, words):
    desk.pack("mine")
    desk.pack("needy", 'gone = "*"')
    desk.pack("circular", 'mine = "*"')
    desk.write("lone/a.rules")
    before = desk.snapshot(".")
    with pytest.raises(RondelError, match=words):
        add(source, "mine")
    assert desk.snapshot(".") == before
    assert not (cache_folder() / "packs").exists()


@pytest.mark.parametrize("has_lock", [False, True])
@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("nth", [1, 2])
@pytest.mark.parametrize("trouble", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_add_changes_nothing(desk, monkeypatch, has_lock, call, nth, trouble):
    for name in ("mine", "axes", "bows"):
        desk.pack(name)
    if has_lock:
        add("bows", "mine")
    before, real, calls = desk.snapshot("mine"), getattr(os, call), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == nth:
            raise trouble
        real(*arguments)

    monkeypatch.setattr(os, call, failing)
    with pytest.raises((KeyboardInterrupt, RondelError)):
        add("axes", "mine")
    assert desk.snapshot("mine") == before


def test_remove_works_among_broken_dependencies(desk):
    for name in ("mine", "axes", "bows"):
        desk.pack(name)
    for name in ("axes", "bows"):
        add(name, "mine")
    for name in ("axes", "bows"):
        remove_tree(name)
    with pytest.raises(UsageError, match="Did you mean `axes`"):
        remove(["axe"], "mine")
    remove(["axes"], "mine")
    assert list(locked()) == ["bows"]


@pytest.mark.parametrize("lock", ["<<<<<<< HEAD", "", 'format = 1\n[packs.axes]\nhash = "sha256:../x"'])
def test_update_rewrites_a_damaged_lock(desk, url, lock):
    add("axes", "mine")
    desk.write("mine/pack.lock", lock)
    assert "rondel update" in desk.problem("mine").hint
    update([], "mine")
    assert desk.rules("mine")["axes"] == "# first\n"


def test_a_later_lock_is_not_overwritten(desk):
    desk.pack("mine")
    desk.write("mine/pack.lock", "format = 2")
    with pytest.raises(RondelError, match="newer Rondel"):
        update([], "mine")


def test_outside_a_pack(desk):
    with pytest.raises(UsageError, match="This folder is not in a pack"):
        add("duel")


def test_without_git(desk, url, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RondelError, match="git is installed"):
        add(url, "mine")


def test_run_from_a_git_hook_it_leaves_that_repository_alone(desk, url, monkeypatch):
    desk.release("mine", "v0")
    before = desk.snapshot("mine/.git")
    monkeypatch.setenv("GIT_DIR", str(Path("mine/.git").resolve()))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(Path("mine/.git/objects").resolve()))
    add(url, "mine")
    assert desk.snapshot("mine/.git") == before


def test_a_neighbour_within_an_added_zip_is_locked_too(desk):
    entries = {"a/pack.toml": 'name = "a"', "a/a.rules": "use b", "b/pack.toml": 'name = "b"'}
    desk.pack("mine")
    desk.zip("both.zip", entries)
    add("both.zip", "mine", name="a")
    desk.zip("both.zip", entries | {"b/new.rules": ""})
    assert "`b` has changed" in desk.problem("mine").message
