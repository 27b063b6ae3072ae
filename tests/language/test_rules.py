"""Runs every `test` in the `.rules` files beside this one. Each file is a lone file about one feature."""

import re
from functools import cache
from pathlib import Path

import pytest

from rondel import api
from rondel.compiler.machine import Machine
from rondel.model.symbols import Scenario
from rondel.odds.results import exact_odds
from rondel.runtime.chance import Seeded

FILES = sorted(Path(__file__).parent.glob("*.rules"))
NEEDS_A_TEST_RUN = re.compile(r"\b(rolls|draws|picks|fired|fire|mean|chance)\b")


def cases(wanted):
    return [
        pytest.param(path, name, id=f"{path.stem}: {name}")
        for path in FILES
        for name, body in re.findall(r'^test "(.*)":\n((?: .*\n)*)', path.read_text("utf-8"), re.MULTILINE)
        if wanted(body)
    ]


load = cache(api.load)


@cache
def results(path):
    return {result.name: result for result in load(path).test()}


@pytest.mark.parametrize(("path", "name"), cases(bool))
def test_passes(path, name):
    assert [str(problem) for problem in results(path)[name].problems] == []


@pytest.mark.parametrize(("path", "name"), cases(lambda body: not NEEDS_A_TEST_RUN.search(body)))
def test_passes_compiled_and_exactly(path, name):
    """A false `expect` is an error in either engine, and leaves no path."""
    program = load(path).program
    (test,) = (each for each in program.every(Scenario) if each.name == name)
    Machine(program, test).play(Seeded(0))
    assert exact_odds(program, test).method == "exact"


@pytest.mark.parametrize(
    "lines",
    ["expect 2+8-2+8 == 16", "expect 5 − 2 == 3", "rolls 6, 1, 1\n    expect roll 3d6!=4"],
)
def test_spellings_that_the_formatter_would_tidy(lines):
    (result,) = api.loads(f'test "it":\n    {lines}').test()
    assert result.problems == ()
