"""What worked in the first release goes on working.

`edition_1/` is a copy of that release's examples, an archive and a locked pack that it wrote, and what its
commands printed for them. Never edit it to make a test pass, unless a result in it is shown to be wrong.
"""

import json
from pathlib import Path

import pytest

import rondel
from rondel.cli.main import invoke

FROZEN = Path(__file__).parent / "edition_1"
RESULTS = json.loads((FROZEN / "results.json").read_text(encoding="utf-8"))


@pytest.fixture
def printed(monkeypatch, capsys):
    monkeypatch.chdir(FROZEN)

    def run(command):
        status = invoke([*command, "--json"])
        output = capsys.readouterr().out
        assert status == 0, output
        return json.loads(output)

    return run


def as_much_as(stored, found):
    """`found`, without the keys that a later release has added."""
    if isinstance(stored, dict) and isinstance(found, dict):
        return {key: as_much_as(stored[key], found[key]) for key in stored if key in found}
    if isinstance(stored, list) and isinstance(found, list) and len(stored) == len(found):
        return [as_much_as(*pair) for pair in zip(stored, found, strict=True)]
    return found


@pytest.mark.parametrize("case", RESULTS, ids=[" ".join(case["command"]) for case in RESULTS])
def test_a_command_prints_what_it_did(case, printed):
    assert as_much_as(case["output"], printed(case["command"])) == case["output"]


# A game's tactics may improve, so a whole fight has only to end.
@pytest.mark.parametrize("path", sorted(FROZEN.glob("examples/*/duel.rules")), ids=lambda p: p.parent.name)
def test_a_duel_still_ends(path):
    results = rondel.load(path).scenario().run(seed=1).results
    assert results.keys() == {"winner", "rounds"}
    assert results["rounds"] >= 1


def test_the_public_names_are_all_there():
    released = {"load", "loads", "load_dice", "validate", "Rules", "Scenario", "Run", "Odds", "TestResult"}
    released |= {"Chance", "Question", "Event", "Diagnostic", "RondelError", "UsageError"}
    assert {name for name in released if hasattr(rondel, name)} == released
