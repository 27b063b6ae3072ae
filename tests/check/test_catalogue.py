import ast
import json
import re
import shlex
from pathlib import Path

import pytest

import rondel
from rondel.catalogue import entries
from rondel.check.warnings.waivers import NOTES, WAIVABLE
from rondel.cli.main import invoke

PACKAGE = Path(rondel.__file__).parent
CAUSED_ELSEWHERE = {
    "formatter",
    "internal",
    "not-unicode",
    "overrule",
    "system",
    "unknown-column",
    "workbench",
    "worker",
}
SHOWN = [entry for entry in entries().values() if entry.code not in CAUSED_ELSEWHERE]


def codes_given_to(*makers):
    """The codes that the source passes to these functions."""
    found = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                maker = getattr(node.func, "id", None) or getattr(node.func, "attr", None)
                codes = node.args[maker == "Fail" :][:1] if maker in makers else []
                codes += [
                    each.value for each in node.keywords if each.arg == "code" and "Diagnostic" in makers
                ]
                found |= {code.value for code in codes if isinstance(code, ast.Constant)}
    return found


def play(example, folder, capsys):
    """Follow an example. Gives the status of its last command, and the codes that it printed."""
    path = folder / "example.rules"
    lines = example.split("\n")
    for line in lines if "\n$ " in f"\n{example}" else [*lines, "$ rondel test example.rules"]:
        if named := re.fullmatch(r"# ([\w/]+(\.\w+)+)", line):
            path = folder / named[1]
            path.parent.mkdir(exist_ok=True)
        elif line.startswith("$ rondel "):
            status = invoke(shlex.split(line)[2:])
            printed = "".join(capsys.readouterr())
        elif line or path.exists():
            with path.open("a", encoding="utf-8") as file:
                file.write(line + "\n")
    if "$ " not in example:
        status = invoke(["check", "--strict", "example.rules"]) or ("test " in example and status)
        printed += "".join(capsys.readouterr())
    return status, set(re.findall(r"(?:error|warning|note)\[([\w-]+)\]", printed))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    return tmp_path


@pytest.mark.parametrize("entry", SHOWN, ids=lambda entry: entry.code)
def test_the_wrong_example_gives_its_code_alone(entry, folder, capsys):
    status, codes = play(f"{entry.given}\n{entry.wrong}", folder, capsys)
    assert bool(status) == (entry.group != "Notes")
    assert codes == {entry.code}


@pytest.mark.parametrize("entry", SHOWN, ids=lambda entry: entry.code)
def test_the_right_example_is_clean(entry, folder, capsys):
    assert entry.right
    assert play(f"{entry.given}\n{entry.right}", folder, capsys) == (0, set())


def test_every_code_in_the_source_has_an_entry():
    makers = "Diagnostic", "Fault", "Fail", "fail", "warn", "note", "cell_problem"
    assert codes_given_to(*makers) == set(entries())


def test_every_warning_and_note_can_be_waived():
    assert codes_given_to("note") | {"not-unicode"} == {*NOTES, "idle-waiver"}
    assert codes_given_to("warn") == {*WAIVABLE, "idle-waiver"}


def test_the_manual_lists_every_code():
    page = (Path(__file__).parents[2] / "docs/errors.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `([\w-]+)` \| (.*) \|$", page, re.MULTILINE))
    assert listed == {entry.code: entry.summary for entry in entries().values()}


@pytest.mark.parametrize("typed", ["missing-colon", "error[missing-colon]:", "Missing_Colon"])
def test_a_code_is_explained_however_it_is_copied(typed, capsys):
    assert invoke(["explain", typed]) == 0
    assert "Right:\n    kind weapon:\n        weight: number\n" in capsys.readouterr().out


def test_an_unknown_code_gets_a_suggestion(capsys):
    assert invoke(["explain", "unrankd", "--json"]) == 2
    assert json.loads(capsys.readouterr().out)["diagnostics"][0]["hint"] == "Did you mean `unranked`?"


def test_all_codes_are_listed(capsys):
    assert invoke(["explain"]) == 0
    assert set(re.findall(r"^  (\S+)", capsys.readouterr().out, re.MULTILINE)) == set(entries())
    assert invoke(["explain", "--json"]) == 0
    assert [entry["code"] for entry in json.loads(capsys.readouterr().out)["codes"]] == list(entries())
