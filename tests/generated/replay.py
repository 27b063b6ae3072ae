"""Exact odds the slow way: play every path through the sampling engine.

The replay is traced, because untraced play shares its optimisations with the exact engine.
"""

from collections import defaultdict
from fractions import Fraction

from rondel.compiler.link import link
from rondel.compiler.machine import Machine
from rondel.engine.tracer import Tracer


class Odometer:
    """Chance that follows a path, and takes the first way at each fork past its end."""

    def __init__(self):
        self.path = []
        self.at = 0

    def die(self, sides):
        if self.at == len(self.path):
            self.path.append([1, sides])
        self.at += 1
        return self.path[self.at - 1][0]

    def card(self, cards, show):
        return self.die(len(cards)) - 1

    def probability(self):
        ways = 1
        for _, sides in self.path:
            ways *= sides
        return Fraction(1, ways)

    def advance(self):
        while self.path and self.path[-1][0] == self.path[-1][1]:
            self.path.pop()
        if self.path:
            self.path[-1][0] += 1
        self.at = 0
        return bool(self.path)


def player(scenario, tracing):
    """A function from a source of chance to the scenario's results."""
    machine = Machine(link(scenario.rules.program, [scenario.symbol], tracing=tracing))

    def play(chance):
        values = machine.play(scenario.symbol, chance, Tracer() if tracing else None)
        reports = zip(scenario.symbol.reports.items(), values, strict=True)
        return {name: var.type.result(value) for (name, var), value in reports}

    return play


def replayed_odds(scenario, most_paths):
    """The chance of each value of each result, or None if there are too many paths."""
    play, odometer = player(scenario, tracing=True), Odometer()
    odds = defaultdict(lambda: defaultdict(Fraction))
    for _ in range(most_paths):
        for name, value in play(odometer).items():
            odds[name][value] += odometer.probability()
        if not odometer.advance():
            return odds
    return None
