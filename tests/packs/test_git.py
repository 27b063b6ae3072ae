"""Repositories as people really have them: either hash, submodules, and tags of every shape."""

import shutil
import tomllib
from pathlib import Path

import pytest

from rondel.base.diagnostics import RondelError
from rondel.packs.cache import cache_folder
from rondel.packs.editing import add, fetch, update
from rondel.packs.source_spec import split_tag


def locked(name):
    return tomllib.loads(Path("mine/pack.lock").read_text())["packs"][name]


@pytest.fixture(autouse=True)
def packs(desk):
    desk.pack("mine")
    desk.pack("axes", rules="# first\n")


@pytest.mark.parametrize("default", ["none", "variable", "setting"])
@pytest.mark.parametrize(("algorithm", "digits"), [("sha1", 40), ("sha256", 64)])
def test_either_hash_works_whatever_the_users_default(desk, monkeypatch, algorithm, digits, default):
    desk.git("axes", "init", "-q", f"--object-format={algorithm}")
    url = desk.release("axes", "v1.0.0")
    first = desk.git("axes", "rev-parse", "HEAD")
    with monkeypatch.context() as user:
        if default == "variable":
            user.setenv("GIT_DEFAULT_HASH", "sha256")
        elif default == "setting":
            settings = desk.write("settings", "[init]\ndefaultObjectFormat = sha256\n")
            user.setenv("GIT_CONFIG_GLOBAL", str(settings.resolve()))
        add(url, "mine")
    assert (locked("axes")["commit"], len(first)) == (first, digits)
    desk.write("axes/main.rules", "# second\n")
    desk.release("axes", "v1.0.0")
    shutil.rmtree(cache_folder())
    fetch("mine")
    assert desk.rules("mine")["axes"] == "# first\n"
    update([], "mine")
    assert desk.rules("mine")["axes"] == "# second\n"


def release_with_submodule(desk, folder, path):
    """The submodule has no address, so an attempt to fetch it would fail."""
    Path(folder, path).mkdir(parents=True)
    desk.git(folder, "init", "-q")
    desk.git(folder, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{path}")
    return desk.release(folder, "v1.0.0")


def test_a_submodule_in_a_pack_is_named_whenever_the_pack_is_downloaded(desk):
    added, skipped = add(release_with_submodule(desk, "axes", "rules/more"), "mine")
    assert (added.action, skipped.action, skipped.name) == ("added", "skipped", "axes/rules/more")
    assert "git submodule axes/rules/more" in str(skipped)
    assert "--recurse-submodules" in str(skipped)
    shutil.rmtree(cache_folder())
    assert fetch("mine") == [added._replace(action="fetched"), skipped]
    assert desk.rules("mine")["axes"] == "# first\n"


@pytest.mark.parametrize("path", ["website", "bows_art", "bows/.tools"])
def test_a_submodule_that_could_not_hold_the_packs_rules_is_not_mentioned(desk, path):
    desk.pack("all/bows")
    assert [change.action for change in add(release_with_submodule(desk, "all", path), "mine")] == ["added"]


@pytest.mark.parametrize(
    ("path", "need", "name"),
    [
        ("libs", 'strings = { path = "../libs/strings" }', "bows"),
        ("strings", 'strings = "*"', "bows"),
        ("bows/vendor/strings", 'strings = "*"', "bows"),
        ("strings", 'core = "*"', "strings"),
    ],
)
def test_a_pack_that_is_missing_for_being_in_a_submodule_says_so(desk, path, need, name):
    desk.pack("all/bows", need)
    with pytest.raises(RondelError, match=rf"`strings` was not found.*submodule \S+@v1.0.0/{path},"):
        add(release_with_submodule(desk, "all", path), "mine", name=name)


def test_every_line_of_gits_complaint_is_shown(desk):
    url = Path("axes").resolve().as_uri()
    with pytest.raises(RondelError) as raised:
        add(url, "mine", tag="v1")
    with pytest.raises(Exception, match="128") as own:
        desk.git(".", "ls-remote", url)
    lines = list(filter(None, own.value.stderr.splitlines()))
    assert len(lines) > 1
    assert [line for line in lines if line not in raised.value.diagnostics[0].message] == []


@pytest.mark.parametrize("tag", [None, "v1.0.0", "release/1.0", "a/b/1.0+build5"])
@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/axes.git",
        "https://me@example.org/team/axes",
        "https://me:secret@example.org/axes",
        "https://example.org/@team/axes",
        "https://example.org/me@work/axes.git",
        "ssh://git@example.org:22/team/axes",
        "git@example.org:axes",
        "git@example.org:team/axes",
        "../axes",
        "C:\\me@work\\axes",
    ],
)
def test_a_tag_is_split_from_any_address(address, tag):
    for sign in "@#":
        assert split_tag(f"{address}{sign}{tag}" if tag else address) == (address, tag)


@pytest.mark.parametrize("form", ["{url}@release/1.0", "axes@release/1.0"])
def test_a_tag_with_a_slash(desk, form):
    add(form.format(url=desk.release("axes", "release/1.0")), "mine")
    assert locked("axes")["tag"] == "release/1.0"


def test_an_address_that_only_looks_as_if_it_had_a_tag(desk):
    desk.pack("me@work/bows")
    add(desk.release("me@work/bows", "v1.0.0").replace("%40", "@"), "mine")
    assert locked("bows")["tag"] == "v1.0.0"


@pytest.mark.parametrize(
    ("tags", "newest"),
    [
        ("20240101 v2.0.0 v1.0.0", "v2.0.0"),
        ("2024.01.01 v240101 0.1", "0.1"),
        ("20240101 v2.0.0-rc1", "v2.0.0-rc1"),
        ("2024.9 2024.10 draft", "2024.10"),
        ("v1.0.0+build9 v1.1.0+a--b v1.0.1", "v1.1.0+a--b"),
    ],
)
def test_the_tag_that_is_taken_unasked(desk, tags, newest):
    for tag in tags.split():
        url = desk.release("axes", tag)
    add(url, "mine")
    assert locked("axes")["tag"] == newest
