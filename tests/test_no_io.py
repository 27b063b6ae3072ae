"""Nothing below `packs/` touches a file, and a pack in memory touches none of the user's."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "interpreter" / "rondel"
CORE = ("base", "syntax", "dice", "model", "check", "runtime", "engine", "compiler", "odds")
FILE_WORDS = {
    *("os", "pathlib", "shutil", "tempfile", "glob", "subprocess", "socket", "platformdirs", "importlib"),
    *("open", "data_folder"),
}

WATCHED = """
import json, os, sys

touched = []

def watch(event, arguments):
    if event in ("open", "os.mkdir", "os.listdir", "os.scandir") and not isinstance(arguments[0], int):
        writes = event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        touched.append((os.path.abspath(arguments[0] or "."), bool(writes)))

sys.addaudithook(watch)
import rondel
{}
print(json.dumps([touched, "lark" in sys.modules]))
"""
IN_MEMORY = """
files = {
    "pack.toml": 'name = "mine"',
    "a.rules": "use core\\nscenario Try:\\n    input n = 1\\n    report m = n",
    "tests/t.rules": 'test "plays":\\n    play Try\\n    expect m == 1',
}
rules = rondel.loads(files)
assert rules.test()[0].passed and rules.scenario(values={"n": 2}).run().results == {"m": 2}
try:
    rondel.loads(files | {"b.rules": "weapon Axe"})
except rondel.RondelError as error:
    assert "`use xorveil`" in str(error)
"""


def file_words(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", ""), *(alias.name for alias in node.names)]
            yield from FILE_WORDS.intersection(name.partition(".")[0] for name in names)
        elif isinstance(node, ast.Name) and node.id == "open":
            yield node.id


def test_the_core_reads_only_its_own_grammar():
    modules = [path for part in CORE for path in (PACKAGE / part).rglob("*.py")]
    found = {(path.relative_to(PACKAGE).as_posix(), word) for path in modules for word in file_words(path)}
    assert found == {("base/resources.py", "pathlib"), ("syntax/grammar.py", "data_folder")}


@pytest.fixture
def watched(tmp_path):
    """Runs code in a new process. Gives each (path, whether it was written), and whether Lark loaded."""
    (tmp_path / "work").mkdir()
    (tmp_path / "work/a.rules").write_text("use core\nsetting n = 1")

    def run(code):
        command = [sys.executable, "-B", "-P", "-c"]
        env = os.environ | {"RONDEL_CACHE": str(tmp_path / "cache")}
        output = subprocess.check_output([*command, WATCHED.format(code)], cwd=tmp_path / "work", env=env)
        return json.loads(output)

    return run


def test_a_pack_in_memory_reads_no_user_file_and_writes_nothing(watched, tmp_path):
    touched, _ = watched(IN_MEMORY)
    assert any(Path(path).is_relative_to(ROOT / "stdlib_rules") for path, _ in touched)
    assert [path for path, wrote in touched if wrote or Path(path).is_relative_to(tmp_path / "work")] == []


def test_a_second_check_neither_writes_nor_loads_the_parser(watched):
    for is_first in True, False:
        touched, has_lark = watched("assert not rondel.validate('a.rules')")
        assert any(wrote for _, wrote in touched) == has_lark == is_first
