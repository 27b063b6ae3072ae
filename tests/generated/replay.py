"""Exact odds the slow way: play every path through the interpreter."""

from collections import defaultdict
from fractions import Fraction
from math import prod

from rondel import RondelError
from rondel.engine.interpreter import Interpreter
from rondel.engine.tracer import Tracer

_LONGEST_PATH = 40
_RAREST_PATH = 2_000


class TooManyPaths(Exception):
    pass


class _TooRare(Exception):
    pass


class Odometer:
    """Chance that follows a path, and takes the first way at each fork past its end."""

    def __init__(self, is_endless):
        self.is_endless = is_endless
        self.path = []
        self.at = 0

    def die(self, sides):
        if self.at == _LONGEST_PATH:
            raise TooManyPaths
        if self.at == len(self.path):
            if self.is_endless and self.probability() * _RAREST_PATH < 1:
                raise _TooRare
            self.path.append([1, sides])
        self.at += 1
        return self.path[self.at - 1][0]

    def card(self, cards, show):
        return self.die(len(cards)) - 1

    def probability(self):
        return Fraction(1, prod(sides for _, sides in self.path))

    def advance(self):
        while self.path and self.path[-1][0] == self.path[-1][1]:
            self.path.pop()
        if self.path:
            self.path[-1][0] += 1
        self.at = 0
        return bool(self.path)


def replayed_odds(scenario, most_paths, is_endless=False):
    """The chance of each value of each result, and the problems met on any path. Raises TooManyPaths.

    Where paths have no end, the rarest are left out.
    """
    interpreter, odometer = Interpreter(scenario.rules.program), Odometer(is_endless)
    odds, problems = defaultdict(lambda: defaultdict(Fraction)), []
    for _ in range(most_paths):
        try:
            for name, value in interpreter.play(scenario.symbol, odometer, Tracer(muted=1)).items():
                odds[name][value] += odometer.probability()
        except RondelError as error:
            problems += error.diagnostics
        except _TooRare:
            pass
        if not odometer.advance():
            return odds, problems
    raise TooManyPaths
