"""Runs the tests that are written in rules."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Span
from rondel.engine.interpreter import Interpreter
from rondel.engine.script import Script
from rondel.engine.witness import Unfired, Witness
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.runtime.chance import Seeded
from rondel.runtime.events import Event

_SAMPLES = 200


class TestResult(NamedTuple):
    name: str
    span: Span
    problems: tuple[Diagnostic, ...]
    events: tuple[Event, ...]
    """The trace of a test that failed."""
    reached: frozenset[sym.Point]
    unfired: tuple[Unfired, ...] = ()
    """For a test that failed: the tags in it that never fired."""
    margin: Fraction = Fraction(0)
    """For a test whose odds were cut short: how near counted as equal."""

    @property
    def passed(self) -> bool:
        return not self.problems


def run_tests(
    program: Program,
    tests: Sequence[sym.Scenario],
    measure: Callable[[sym.Scenario], tuple[Sequence[Fraction], Fraction]],
    asked: Collection[sym.Symbol] = (),
) -> Iterator[TestResult]:
    """`measure` gives a test's means and chances, and their margin, or raises RondelError.

    `asked` is for the `Witness`, who watches a test that has failed as it is played again.
    """
    interpreter = Interpreter(program, covering=True)
    for test in tests:
        script, margin = Script(), Fraction(0)
        try:
            if test.measures:
                answers, margin = measure(test)
                _check_claims(program, test, answers, margin)
            else:
                interpreter.play(test, script, script)
            problems = tuple(script.leftovers())
        except RondelError as error:
            problems = error.diagnostics
        events = tuple(script.events) if problems else ()
        reached = frozenset(script.reached.union(script.fired))
        unfired = _unfired(program, test, asked) if problems else ()
        yield TestResult(test.name, test.span, problems, events, reached, unfired, margin)


def _unfired(program: Program, test: sym.Scenario, asked: Collection[sym.Symbol]) -> tuple[Unfired, ...]:
    """A test of odds has no script, so some of its paths are sampled, for as long as one run may take."""
    interpreter, runs, steps = Interpreter(program), 0, 0.0
    witness = interpreter.witness = Witness(interpreter, asked)
    while runs < (_SAMPLES if test.measures else 1) and steps < limits.STEPS / 10:
        script = Script()
        with suppress(RondelError):
            interpreter.play(test, Seeded(0, runs) if test.measures else script, script)
        runs, steps = runs + 1, steps + limits.STEPS - interpreter.meter.left
    sampled = f" (in {runs} sampled run{'s' * (runs > 1)})" * bool(test.measures)
    return tuple(each._replace(reason=each.reason + sampled) for each in witness.unfired())


def _check_claims(
    program: Program, test: sym.Scenario, answers: Sequence[Fraction], margin: Fraction
) -> None:
    interpreter, script = Interpreter(program), Script()

    def is_near(a: Any, b: Any) -> bool:
        are_numbers = isinstance(a, int | Fraction) and isinstance(b, int | Fraction)
        return bool(abs(a - b) <= margin if are_numbers else a == b)

    interpreter.operations |= {
        "==": is_near,
        "!=": lambda a, b: not is_near(a, b),
        "<=": lambda a, b: a < b or is_near(a, b),
        ">=": lambda a, b: a > b or is_near(a, b),
    }
    # Exact chances are often finer than the rules' own fractions may be.
    interpreter.meter.finest *= prod(answer.denominator for answer in answers) ** 2
    frame = {each.answer: answer for each, answer in zip(test.measures, answers, strict=True)}
    interpreter.run(test, test.claims, frame, script, script)
