"""Plays the shipped scenarios many times over, and notes what comes into play."""

import os
import random
from pathlib import Path

from rondel import api
from rondel.compiler.machine import Machine
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.runtime.chance import Seeded
from rondel.runtime.faults import with_room

EXAMPLES = Path(__file__).parents[2] / "examples"


def how_many(usual):
    """RONDEL_FIGHTS=1000 is the full run."""
    return int(os.environ.get("RONDEL_FIGHTS", usual))


class Player:
    """Sees every choice. One time in `whim` it answers at random, and otherwise as the tactics do."""

    def __init__(self, whim=None):
        self.whim, self.random, self.offered = whim, random.Random(0), set()

    def __call__(self, choice, chooser, options, most, preferred, scores):
        is_menu = choice.option.type.form == "plan"
        if is_menu:
            self.offered.update(action for action, _ in options)
        if not self.whim or self.random.randrange(self.whim):
            return preferred
        if choice.form == "yes/no":
            return self.random.random() < 0.5
        if choice.form in ("some", "order"):
            number = len(options) if choice.form == "order" else len(preferred)
            return tuple(self.random.sample(options, number))
        if is_menu and options:  # Each action alike, however many ways there are to do it.
            picked = self.random.choice(sorted({action for action, _ in options}))
            options = [plan for plan in options if plan[0] == picked]
        return self.random.choice([*options, *[None] * (choice.form == "maybe")])


@with_room
def play(path, fights, extra="", values=None, player=None, counts=None):
    """The reports of so many seeded runs of a file's scenario, with `extra` rules added to it."""
    rules = api.loads(path.read_text(encoding="utf-8") + extra)
    choices = every_choice(rules.program) if player else ()
    scenario, counting = rules.scenario(values=values).symbol, "nothing" if counts is None else "all"
    machine = Machine(rules.program, scenario, overruled=choices, overrule=player, counting=counting)
    reports = [machine.play(Seeded(1, number)) for number in range(fights)]
    if counts is not None:
        counts.update({place(point): times for point, times in machine.take_counts().items()})
    return reports


def every_choice(program):
    bodies = [(each.body, each.cleanup) for each in program.every(sym.Procedure)]
    bodies += [each.body for each in program.every(sym.Scenario)]
    bodies += [hook.body for owner in program.every(sym.Owner) for hook in owner.hooks]
    return {part.choice for part in ir.walk(tuple(bodies)) if isinstance(part, ir.Choose)}


def place(point):
    """Each program has its own symbols, so a rule is known by its owner and its line."""
    return f"{point.sort} in {point.owner.qualified}, {Path(point.span.source.path).name}:{point.span.line}"
