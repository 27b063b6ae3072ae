"""What must hold of any program. For a longer search, set RONDEL_EXAMPLES and RONDEL_SEED."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, assume, given, note, seed, settings
from hypothesis import strategies as st

from generated.hands import hand_programs
from generated.programs import programs
from generated.replay import player, replayed_odds
from rondel import api
from rondel.runtime.chance import Seeded


def examples(number):
    chosen = settings(
        max_examples=int(os.environ.get("RONDEL_EXAMPLES", number)),
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: seed(int(os.environ.get("RONDEL_SEED", 0)))(chosen(test))


def scenario_of(declarations):
    text = "\n\n".join(declarations)
    note(text)
    return api.loads(text).scenario()


def outcome(play, *args):
    """What it gives, or the code of its error. A Python exception fails the test."""
    try:
        return play(*args)
    except api.RondelError as error:
        assert error.diagnostics[0].span is not None
        return error.diagnostics[0].code


def story(scenario, run_seed):
    run = scenario.run(run_seed)
    return run.results, [[event.depth, *event[2:]] for event in run.events]


def assert_odds_equal_a_replay(declarations):
    scenario = scenario_of(declarations)
    expected = outcome(replayed_odds, scenario, 600)
    assume(expected is not None)
    odds = outcome(scenario.odds)
    if isinstance(expected, str):
        assert isinstance(odds, str)
    else:
        assert odds.method == "exact"
        assert {name: result.outcomes for name, result in odds.results.items()} == expected


@examples(25)
@given(programs())
def test_exact_odds_equal_a_replay_of_every_path(declarations):
    assert_odds_equal_a_replay(declarations)


@examples(80)
@given(hand_programs())
def test_short_cuts_on_pools_and_hands_change_no_odds(declarations):
    assert_odds_equal_a_replay(declarations)


@examples(20)
@given(programs())
def test_tracing_changes_no_result(declarations):
    scenario = scenario_of(declarations)
    play = player(scenario, tracing=False)
    for run_seed in range(3):
        traced = outcome(scenario.run, run_seed)
        assert outcome(play, Seeded(run_seed)) == getattr(traced, "results", traced)


@examples(20)
@given(programs(), st.randoms(use_true_random=True))
def test_the_order_of_declarations_and_files_changes_nothing(declarations, random):
    expected = outcome(story, scenario_of(declarations), 1)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pack.toml").write_text('name = "shuffled"\nversion = "1.0.0"\n')
        for declaration in random.sample(declarations, len(declarations)):
            with Path(folder, f"{random.choice('abc')}.rules").open("a") as file:
                file.write(f"{declaration}\n\n")
        assert outcome(story, api.load(folder).scenario(), 1) == expected


STORIES = """
import json, sys
from rondel import api
for text in json.load(sys.stdin):
    try:
        run = api.loads(text).scenario().run(7)
        print(run.results, [event[2:] for event in run.events])
    except api.RondelError as error:
        print(error)
"""


def test_a_seed_gives_the_same_run_in_any_process():
    texts = []

    @examples(10)
    @given(programs())
    def collect(declarations):
        texts.append("\n\n".join(declarations))

    def played(hash_seed):
        return subprocess.run(
            [sys.executable, "-c", STORIES],
            input=json.dumps(texts),
            env={**os.environ, "PYTHONHASHSEED": hash_seed},
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    collect()
    first = played("1")
    assert "hurt" in first
    assert first == played("2")
