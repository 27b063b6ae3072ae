"""A trial adds a line to the scores in Python. The line's text, interpreted, must play the same fight."""

import random
from pathlib import Path

import pytest

import rondel
from generated.programs import program
from lab import arena
from rondel.engine.interpreter import Interpreter
from rondel.engine.tracer import Tracer
from rondel.lab.coach import ideas, trials
from rondel.lab.coach.lines import Side
from rondel.lab.jobs import Job
from rondel.lab.work import trace_of
from rondel.runtime.chance import Seeded

EXAMPLES = Path(__file__).parents[2] / "examples"
CAP = 300_000


def agree(scenario, at_once, tries, seeds):
    """Gives how many fights were compared that the lines changed."""
    variant = scenario._variant()
    job, dice, changed = Job.of(variant), random.Random(1), 0
    choosers = tuple(trials.survey(job, 0, range(4), CAP).choosers)
    found, _ = ideas.ideas(job, [Side("All", choosers)], 0, 6, CAP, ())
    usual = trials.trial(job, [], 1, seeds, CAP)
    everything = Side("All", choosers, tuple(line for idea in found for line in idea.lines))
    if found:
        variant.with_rules(everything.tactic(()))  # Every idea can be written.
    for _ in range(tries if found else 0):
        lines = tuple(line for idea in dice.choices(found, k=at_once) for line in idea.lines)
        side = Side("Some", choosers[: dice.randint(1, 2)], lines)
        written = variant.with_rules(side.tactic(()))
        types = [var.type for var in written.symbol.reports.values()]
        for seed, fight, plain in zip(seeds, trials.trial(job, [side], 1, seeds, CAP), usual, strict=False):
            if fight.row is not None:
                interpreter, chance = Interpreter(written.checker.program), Seeded(1, seed)
                results = interpreter.play(written.symbol, chance, Tracer(muted=1))
                assert [*results.values()] == [
                    of.result(raw) for of, raw in zip(types, fight.row, strict=True)
                ], side
                assert trace_of(fight.row, chance) == fight.trace, side.tactic(())
                changed += fight.trace != plain.trace
    return changed


def test_in_a_small_game():
    extras = arena.WIND_UP, arena.GUN, arena.POTION, arena.WINDING, arena.BLOCK, arena.RISKY, arena.CROUCH
    scenario = rondel.loads(arena.ARENA + "".join(extras)).scenario(None, {"tags": "Winding, Risky"})
    assert agree(scenario, 2, 40, range(2)) > 40


@pytest.mark.parametrize("game", ["beyond_the_veil", "incunabuli", "xorveil"])
def test_in_a_bundled_game(game):
    assert agree(rondel.load(EXAMPLES / game / "duel.rules").scenario(), 6, 4, range(2)) > 2


def test_in_generated_programs():
    changed = 0
    for seed in range(60):
        try:
            scenario = rondel.loads("\n\n".join(program(seed))).scenario()
            scenario.sim(1, seed=0)
        except rondel.RondelError:
            continue
        changed += agree(scenario, 2, 2, range(3))
    assert changed > 10
