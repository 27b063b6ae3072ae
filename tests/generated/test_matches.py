"""A match plays as the interpreter does, however its checkpoints fall and whatever its displays look at."""

import random
from contextlib import suppress

import pytest

import rondel
from generated.agreement import outcome
from generated.programs import program
from generated.test_differential import batches
from play.table import at_random, look, seen
from rondel.base import limits
from rondel.play import checkpoints


@pytest.fixture(autouse=True)
def a_checkpoint_after_every_call(monkeypatch):
    """These programs are too small for any to be worth keeping."""
    monkeypatch.setattr(checkpoints, "_STEPS_WORTH_KEEPING", 0)
    monkeypatch.setattr(checkpoints, "_COPIES_PER_STEP", 10**6)


def each_program(seeds, check):
    for seed in seeds:
        text = "\n\n".join(program(seed))
        try:
            yield check(rondel.loads(text).scenario(), seed)
        except Exception as error:
            error.add_note(f"Seed {seed}:\n{text}")
            raise


def by_defaults(scenario, seed):
    match = scenario.match(seed, own_dice=seed % 2 == 0, ask_all=seed % 4 < 2)
    while match.question and match.answers < 30:
        look(match)
        match.answer()
    if match.question:
        match.auto()
    return match.results, match.events


@batches(125)
def test_defaults_alone_give_the_run(seeds):
    def check(scenario, seed):
        expected = outcome(lambda: scenario.run(seed)[:2])
        assert outcome(by_defaults, scenario, seed) == expected
        return isinstance(expected[0], dict)

    assert sum(each_program(seeds, check)) > len(seeds) / 2


def test_an_overrule_is_played_once_though_a_call_works_out_who_chooses():
    match = (
        rondel.loads("""
kind unit
state log = 0
procedure recruit() gives unit:
    let made = unit
    return made
scenario Try:
    recruit() chooses number from [1, 2]
    report total = log
""")
        .scenario()
        .match(1)
    )
    match.overrule("log += 1")
    match.answer()
    assert (match.results, len(match.story)) == ({"total": 1}, 1)


def test_events_follow_a_new_name_past_a_checkpoint():
    scenario = rondel.loads("""
kind unit
procedure wave(who: unit)
scenario Try:
    let ann = unit
    do wave(ann)
    ann chooses number from [1, 2]
    ann.name = "Anna"
""").scenario()
    assert by_defaults(scenario, 1) == scenario.run(1)[:2]


@batches(125)
def test_checkpoints_change_nothing(seeds, monkeypatch):
    def played(scenario, seed):
        match, whim, states = scenario.match(seed, own_dice=True, ask_all=True), random.Random(seed), []
        for _ in range(12):
            with suppress(rondel.RondelError):
                if match.answers and whim.random() < 0.25:
                    match.undo()
                elif whim.random() < 0.1:
                    match.overrule("log += 1")
                elif match.question:
                    match.answer(at_random(match.question, whim))
            states.append(seen(match))
        assert seen(scenario.rules.resume(match.save())) == states[-1]
        return states

    def check(scenario, seed):
        with monkeypatch.context() as patched:
            patched.setattr(limits, "CHECKPOINTS", -1)
            expected = outcome(played, scenario, seed)
        assert outcome(played, scenario, seed) == expected
        return isinstance(expected, list) and expected[0] != expected[-1]

    assert sum(each_program(seeds, check)) > len(seeds) / 2
