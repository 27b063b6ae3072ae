"""The compiler and exact odds give what the interpreter gives, with each short cut on and off.

For a longer search, set RONDEL_EXAMPLES (programs of each sort) and RONDEL_SEED (the first).
"""

import os
from functools import partial
from itertools import product
from pathlib import Path

import pytest

import rondel
from games.fights import every_choice
from generated.agreement import (
    assert_cut_odds_agree,
    assert_odds_agree,
    assert_overruling_and_counting_agree,
    assert_sim_agrees,
    outcome,
)
from generated.hands import hand_program
from generated.pairs import pair_program, pile_program
from generated.programs import program
from generated.scenes import scene_program
from rondel.api import load_all
from rondel.compiler.remember import memory
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.odds import branching
from rondel.odds.results import Odds, exact_odds

EXAMPLES = Path(__file__).parents[2] / "examples"
IN_SIM = [
    Shortcut.PRUNING,
    Shortcut.DEAD_ARMS,
    Shortcut.SIFTING,
    Shortcut.FOLDING,
    Shortcut.PARTIAL_EVAL,
    Shortcut.SCALARISING,
]
ONLY_IN_SIM = [
    Shortcut.SET_UP,
    Shortcut.TABULATING,
    Shortcut.UNREAD,
    Shortcut.INLINING,
    Shortcut.EXTENTS,
    Shortcut.HANDFULS,
    Shortcut.PLAIN_LOOPS,
    Shortcut.REMEMBERING,
]
IN_SIM += ONLY_IN_SIM
IN_ODDS = [each for each in Shortcut if each not in ONLY_IN_SIM]
BATCH = 25


@pytest.fixture(autouse=True)
def remembering_everything(monkeypatch):
    """These programs are too small, and are played too few times, for tables to be worth having."""
    monkeypatch.setattr(memory, "PRICES", memory.Prices(1, 0, 0, 0, 0))


def batches(programs):
    first = int(os.environ.get("RONDEL_SEED", 0))
    last = first + int(os.environ.get("RONDEL_EXAMPLES", programs))
    seeds = [range(start, min(start + BATCH, last)) for start in range(first, last, BATCH)]
    return pytest.mark.parametrize("seeds", seeds, ids=lambda each: f"{each[0]}-{each[-1]}")


def on_and_off(shortcuts, seed):
    """All of them; and by turns, all but one or none at all."""
    without = [*(ALL & ~each for each in shortcuts), Shortcut(0)]
    return ALL, without[seed % len(without)]


def agrees(generate, seed):
    """Gives whether its odds were compared too."""
    text = "\n\n".join(generate(seed))
    try:
        scenario = rondel.loads(text).scenario()
        assert_sim_agrees(scenario, range(4), on_and_off(IN_SIM, seed))
        if choices := every_choice(scenario.rules.program):
            assert_overruling_and_counting_agree(scenario, range(2), choices)
        compare = assert_cut_odds_agree if "!!" in text else assert_odds_agree
        return compare(scenario, 300, on_and_off(IN_ODDS, seed))
    except Exception as error:
        error.add_note(f"Seed {seed}:\n{text}")
        raise


@batches(200)
def test_programs_that_use_the_whole_language(seeds):
    assert sum(agrees(program, seed) for seed in seeds) > len(seeds) / 3


@batches(550)
def test_programs_that_look_at_part_of_a_roll_or_hand(seeds):
    assert sum(agrees(hand_program, seed) for seed in seeds) > len(seeds) / 3


@batches(400)
def test_programs_that_set_lots_against_each_other(seeds):
    assert sum(agrees(pair_program, seed) for seed in seeds) > len(seeds) / 3


@batches(75)
def test_programs_that_draw_and_discard(seeds):
    assert sum(agrees(pile_program, seed) for seed in seeds) > len(seeds) / 3


@batches(100)
def test_a_tight_limit_changes_no_answer(seeds, monkeypatch):
    """It makes the solver take results one at a time, and states a few at a time."""
    monkeypatch.setattr(branching, "_SAMPLE", 2)
    answered = 0
    for generate, seed in product((program, pair_program, pile_program), seeds):
        scenario = rondel.loads("\n\n".join(generate(seed))).scenario()
        solve = partial(exact_odds, scenario.rules.program, scenario.symbol)
        whole = outcome(partial(solve, max_states=2000, shortcuts=ALL & ~Shortcut.RESULTS_APART))
        tight = outcome(partial(solve, max_states=4 << seed % 3))
        if isinstance(whole, Odds) and isinstance(tight, Odds) and not (whole.lost or tight.lost):
            assert tight == whole, (generate.__name__, seed)
            answered += 1
    assert answered > len(seeds) / 2


@batches(50)
def test_programs_with_many_copies_of_a_tag(seeds):
    assert sum(agrees(scene_program, seed) for seed in seeds) > len(seeds) / 3


SCENARIOS = [rules.scenario(name) for rules in load_all(EXAMPLES)[0] for name in rules.scenario_names]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda each: f"{each.rules.pack.name}: {each.name}")
def test_every_example(scenario):
    assert_sim_agrees(scenario, range(2), (ALL, Shortcut(0)))
    assert_overruling_and_counting_agree(scenario, [0], every_choice(scenario.rules.program))
    assert_odds_agree(scenario, 1500)
