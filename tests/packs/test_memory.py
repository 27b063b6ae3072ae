"""Files in memory load as the same files do on disk."""

from pathlib import Path

import pytest

import rondel
from rondel.packs.archive import make_zip

BASE = {"base/pack.toml": 'name = "base"\nversion = "1.2.0"', "base/main.rules": "setting bonus = 2"}
MINE = {
    "mine/pack.toml": 'name = "mine"\n[dependencies]\nbase = { path = "../base", version = "^1" }',
    "mine/README.md": "Mine.",
    "mine/a.rules": "use core\nfunction total() = bonus + extra",
    "mine/more/b.rules": "setting extra = 3\nscenario Try:\n    report n = total()",
    "mine/tests/t.rules": 'test "adds":\n    expect total() == 5',
    "mine/.hidden/c.rules": "not rules",
    "mine/picture.png": b"\x89PNG",
}
BOTH = BASE | MINE
ZIPPED = make_zip({name: text.encode() for name, text in BASE.items()})


def manifest(dependency):
    return {"mine/pack.toml": f'name = "mine"\n[dependencies]\nbase = {dependency}'}


CASES = {
    "sound": (BOTH, "mine", []),
    "one file of a pack": (BOTH, "mine/tests/t.rules", []),
    "by its manifest": (BOTH, "mine/pack.toml", []),
    "a neighbour": (BOTH | manifest('"^1"'), "mine", []),
    "a zip": (MINE | manifest('{ path = "../b.zip" }') | {"b.zip": ZIPPED}, "mine", []),
    "a carried copy": (MINE | {f"mine/vendor/{name}": text for name, text in BASE.items()}, "mine", []),
    "lone files": ({"a.rules": "use b\nsetting x = 1", "b.rules": "setting y = 2"}, "a.rules", []),
    "UTF-16": (BOTH | {"base/main.rules": "\ufeffsetting bonus = 2\r\n".encode("utf-16-le")}, "mine", []),
    "a dependency's tests": (BOTH | {"base/tests/t.rules": "not rules"}, "mine", []),
    "a warning": (BOTH | {"mine/c.rules": "tag Idle on thing"}, "mine", ["empty-tag"]),
    "in a dependency": (BOTH | {"base/x.rules": "setting s = bonsu"}, "mine", ["unknown-name"]),
    "a forgotten use": ({"a.rules": "weapon Axe"}, ".", ["unknown-name"]),
    "a misspelt use": (BASE | {"a.rules": "use baes"}, "a.rules", ["missing-pack"]),
    "no dependency": (MINE, "mine", ["missing-pack"]),
    "another version": (BOTH | manifest('"^2"'), "mine", ["pack-conflict"]),
    "a circle": (BOTH | {"base/x.rules": "use mine"}, "mine", ["pack-cycle"]),
    "a bad manifest": (BOTH | {"mine/pack.toml": "name = "}, "mine", ["manifest"]),
    "a folder for a manifest": ({"p/pack.toml/a.rules": ""}, "p", ["unreadable"]),
    "misnamed": (BOTH | {"mine/c.rules.txt": ""}, "mine", ["misnamed-file"]),
    "text for a zip": (MINE | manifest('{ path = "../b.zip" }') | {"b.zip": "PK"}, "mine", ["archive"]),
    "not fetched": (MINE | manifest('{ git = "https://a.invalid/b", tag = "v1" }'), "mine", ["not-fetched"]),
    "a misspelt path": (BOTH, "mien", ["path"]),
    "not rules": (BOTH, "mine/README.md", ["path"]),
    "nothing": ({}, ".", ["path"]),
}


def outcome(load, *arguments):
    try:
        rules = load(*arguments)
    except rondel.RondelError as error:
        return [each.to_json() for each in error.diagnostics], type(error)
    files = [[source.path for source in pack.sources] for pack in rules.program.packs]
    tests = [(each.name, each.passed) for each in rules.test()]
    return [each.to_json() for each in rules.diagnostics], files, tests, rules.pack.readme


@pytest.mark.parametrize(("files", "path", "codes"), CASES.values(), ids=CASES)
def test_memory_and_disk_agree(files, path, codes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    in_memory = outcome(rondel.loads, files, path)
    assert [each["code"] for each in in_memory[0]] == codes
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
    assert in_memory == outcome(rondel.load, path)


def test_a_pack_at_the_top_plays_and_is_tested():
    files = {name.removeprefix("mine/"): text for name, text in MINE.items()} | BASE
    rules = rondel.loads(files | {"pack.toml": 'name = "mine"\ndependencies.base.path = "base"'})
    assert rules.scenario().run().results == {"n": 5}
    assert [(each.name, each.passed) for each in rules.test()] == [("adds", True)]


@pytest.mark.parametrize("where", ["{real}", "../base", "../../../..{real}"])
def test_a_path_dependency_never_reaches_the_disk(where, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base").mkdir()
    for name, text in BASE.items():
        Path(name).write_text(text)
    path = where.format(real=(tmp_path / "base").as_posix())
    with pytest.raises(rondel.RondelError) as raised:
        rondel.loads(MINE | manifest(f'{{ path = "{path}" }}'), "mine")
    assert [each.code for each in raised.value.diagnostics] == ["missing-pack"]


@pytest.mark.parametrize("name", ["/a.rules", "../a.rules", "./a.rules", "a//b.rules", "a\\b.rules", ""])
def test_a_name_that_is_not_a_plain_path_is_refused(name):
    with pytest.raises(rondel.UsageError, match="cannot be the name of a file"):
        rondel.loads({name: ""})
