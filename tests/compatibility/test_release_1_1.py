"""What people stored with release 1.1 goes on opening whole.

`release_1_1/` holds that release's examples, what its commands printed for them, and files that it wrote.
Never edit it to make a test pass, unless a result in it is shown to be wrong.
"""

import json
import shutil
from pathlib import Path

import pytest

import rondel
from compatibility.test_edition_1 import as_much_as
from rondel.cli.main import invoke

FROZEN = Path(__file__).parent / "release_1_1"
RESULTS = json.loads((FROZEN / "results.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", RESULTS, ids=[" ".join(case["command"]) for case in RESULTS])
def test_a_command_prints_what_it_did(case, monkeypatch, capsys):
    monkeypatch.chdir(FROZEN)
    assert invoke([*case["command"], "--json"]) == 0
    assert as_much_as(case["output"], json.loads(capsys.readouterr().out)) == case["output"]


def test_a_saved_fight_opens_whole_and_can_be_finished():
    text = (FROZEN / "fight.json").read_text(encoding="utf-8")
    saved = json.loads(text)
    match = rondel.load(FROZEN / saved["rules"]).resume(text)
    again = json.loads(match.save())
    for key in "story", "record":
        assert again[key][: len(saved[key])] == saved[key]
    assert {"choice", "space", "roll", "overrule"} <= {entry["kind"] for entry in saved["record"]}
    match.auto()
    assert "winner" in match.results


def test_an_import_is_still_known_for_one(tmp_path):
    rules = shutil.copy(FROZEN / "armoury.rules", tmp_path)
    assert (
        invoke(["import", str(FROZEN / "armoury.xlsx"), "--kind=weapon", "--use=xorveil", "-o", rules]) == 0
    )
    assert invoke(["diff", str(FROZEN / "armoury.rules"), rules, "-o", str(tmp_path / "notes.md")]) == 0
    assert "Nothing has changed" in (tmp_path / "notes.md").read_text(encoding="utf-8")
