"""Runs the tests that are written in rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Span
from rondel.compiler.link import link
from rondel.compiler.machine import Machine
from rondel.engine.script import Script
from rondel.engine.tracer import Event
from rondel.model import symbols as sym
from rondel.model.program import Program


class TestResult(NamedTuple):
    name: str
    span: Span
    problems: tuple[Diagnostic, ...]
    events: tuple[Event, ...]
    """The trace of a test that failed."""
    reached: frozenset[sym.Point]

    @property
    def passed(self) -> bool:
        return not self.problems


def run_tests(program: Program, tests: Sequence[sym.Scenario]) -> Iterator[TestResult]:
    machine = Machine(link(program, [test for test in tests if not test.measures], tracing=True))
    for test in tests:
        script = Script()
        try:
            if test.measures:
                from rondel.odds.results import check_claims

                check_claims(program, test)
            else:
                machine.play(test, script, script)
            problems = tuple(script.leftovers())
        except RondelError as error:
            problems = error.diagnostics
        events = tuple(script.events) if problems else ()
        yield TestResult(test.name, test.span, problems, events, frozenset(script.reached))
