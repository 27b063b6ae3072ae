"""What must hold of any program. For a longer search, set RONDEL_EXAMPLES and RONDEL_SEED."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from generated.hands import hand_program
from generated.programs import program
from rondel import api


def seeds(number):
    first = int(os.environ.get("RONDEL_SEED", 0))
    return range(first, first + int(os.environ.get("RONDEL_EXAMPLES", number)))


def story(scenario):
    """The results and trace of one run, or the code of its error. A Python exception fails the test."""
    try:
        run = scenario.run(1)
    except api.RondelError as error:
        assert error.diagnostics[0].span is not None
        return error.diagnostics[0].code
    return run.results, [[event.depth, *event[2:]] for event in run.events]


@pytest.mark.parametrize("seed", seeds(20))
def test_the_order_of_declarations_and_files_changes_nothing(seed, tmp_path):
    declarations, shuffler = program(seed), random.Random(seed)
    expected = story(api.loads("\n\n".join(declarations)).scenario())
    (tmp_path / "pack.toml").write_text('name = "shuffled"\nversion = "1.0.0"\n')
    for declaration in shuffler.sample(declarations, len(declarations)):
        with (tmp_path / f"{shuffler.choice('abc')}.rules").open("a") as file:
            file.write(f"{declaration}\n\n")
    assert story(api.load(tmp_path).scenario()) == expected


STORIES = """
import json, sys
from generated.hands import hand_program
from generated.programs import program
from rondel import api
for seed in json.load(sys.stdin):
    for text in map("\\n\\n".join, (program(seed), hand_program(seed))):
        print(text)
        try:
            run = api.loads(text).scenario().run(7)
            print(run.results, [event[2:] for event in run.events])
        except api.RondelError as error:
            print(error)
"""


def test_a_seed_gives_the_same_program_and_run_in_any_process():
    def played(hash_seed):
        return subprocess.run(
            [sys.executable, "-c", STORIES],
            input=json.dumps(list(seeds(20))),
            cwd=Path(__file__).parent.parent,
            env={**os.environ, "PYTHONHASHSEED": hash_seed},
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    first = played("1")
    assert program(seeds(1)[0])[-1] in first
    assert hand_program(seeds(1)[0])[-1] in first
    assert first == played("2")
