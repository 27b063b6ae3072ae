"""The exact odds of a scenario's results, and of what a test claims."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.gc import gc_paused
from rondel.compiler.link import link
from rondel.compiler.machine import Machine, room_to_recurse
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import Type
from rondel.odds.budget import Budget
from rondel.odds.solver import Solver
from rondel.odds.states import States
from rondel.runtime.chance import Seeded

_LOST_IN_A_TEST = Fraction(1, 10**4)


class Distribution(NamedTuple):
    outcomes: dict[Any, Fraction]
    """The chance of each value: numbers in order, an enum's members in theirs, and none last."""
    mean: Fraction | None
    """For yes/no, the chance of yes. None for names, and for a result that may be none."""


class Assumption(NamedTuple):
    """How a choice was made."""

    choice: str
    default: str
    tactics: tuple[str, ...]
    """The tactics and tags whose preferences were added to the default."""


class Odds(NamedTuple):
    results: dict[str, Distribution]
    lost: Fraction
    """The chance of the paths that were cut short. The outcomes are not scaled up to make up for it."""
    assumptions: tuple[Assumption, ...]

    @property
    def method(self) -> Literal["exact", "truncated"]:
        return "truncated" if self.lost else "exact"


@gc_paused()
def exact_odds(
    program: Program,
    scenario: sym.Scenario,
    depth: int | None = None,
    max_states: int = limits.STATES,
    progress: Callable[[int], None] | None = None,
) -> Odds:
    linked = link(program, [scenario], tracing=False)
    solver = Solver(linked, depth, Budget(max_states, progress))
    states = _solve(solver, scenario)
    reports = enumerate(scenario.reports.items())
    results = {name: _distribution(states, at, var.type) for at, (name, var) in reports}
    met = solver.variables_met()
    assumed = {
        Assumption(choice.title, choice.default, tuple(owner.name for owner in owners))
        for choice, (answer, owners) in linked.choices.items()
        if answer in met
    }
    return Odds(results, _lost(states), tuple(sorted(assumed)))


def check_claims(program: Program, test: sym.Scenario) -> None:
    """Raises RondelError unless everything that the test expects of its means and chances holds."""
    linked = link(program, [test], tracing=False)
    states = _solve(Solver(linked, None, Budget(limits.STATES, None)), test)
    if (lost := _lost(states)) > _LOST_IN_A_TEST:
        message = f"This test may go on for ever, so {float(lost):.2%} of its odds are unknown."
        raise RondelError(
            Diagnostic("expectation", message, test.span, "Give its loop a most number of turns.")
        )
    means = tuple(_mean(states, at) for at in range(len(test.measures)))
    Machine(linked).call(linked.claims[test], means, Seeded(0), None)


def _solve(solver: Solver, scenario: sym.Scenario) -> States:
    with room_to_recurse(scenario.span):
        return solver.solve(scenario)


def _lost(states: States) -> Fraction:
    return 1 - Fraction(sum(states.weights.values()), states.denominator)


def _mean(states: States, at: int) -> Fraction:
    return Fraction(
        sum(results[at] * weight for results, weight in states.weights.items()), states.denominator
    )


def _distribution(states: States, at: int, of: Type) -> Distribution:
    weights = {value: w for (value,), w in states.mapped(lambda results: (results[at],)).weights.items()}
    ordered = [*sorted(value for value in weights if value is not None), *[None] * (None in weights)]
    outcomes = {of.result(value): Fraction(weights[value], states.denominator) for value in ordered}
    numeric = of.present.form in ("number", "fraction", "flag") and None not in weights
    return Distribution(outcomes, _mean(states, at) if numeric else None)
