"""Runs the tests under some paths and reports on them, for `test` and `pack`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rondel import api
from rondel.base.diagnostics import RondelError, place_json
from rondel.cli.documents import diagnostics_json, events_json
from rondel.cli.problems import show_problems
from rondel.cli.terminal import Styled, echo
from rondel.views.trace import Teller

if TYPE_CHECKING:
    from rondel.odds.testing import TestResult

_LAST_EVENTS = 150


def load_sound(paths: Sequence[str]) -> list[api.Rules]:
    """Raises RondelError if there are errors."""
    found, diagnostics = api.load_all(*paths)
    if errors := [each for each in diagnostics if each.severity == "error"]:
        raise RondelError(*errors)
    return found


def show_results(results: Sequence[TestResult], *, verbose: bool = False) -> None:
    for result in results:
        if verbose or not result.passed:
            verdict = Styled("pass ", "green") if result.passed else Styled("FAIL ", "bold red")
            echo(verdict, result.name, Styled(f"  {result.span}", "dim"))
        if not result.passed:
            echo()
            show_problems(result.problems)
            if result.events:
                events = result.events if verbose else result.events[-_LAST_EVENTS:]
                cut = " (the end of it; -v tells it all)" * (len(events) < len(result.events))
                echo(Styled("What happened", "bold"), f"{cut}:")
                with Teller(why=True) as teller:
                    for event in events:
                        teller.hear(event)
                echo()


def show_tally(results: Sequence[TestResult]) -> None:
    passed = sum(result.passed for result in results)
    failed = len(results) - passed
    echo(Styled(f"{passed} passed, {failed} failed", "bold red" if failed else "bold green"))


def results_json(results: Sequence[TestResult]) -> dict[str, object]:
    passed = sum(result.passed for result in results)
    tests = [
        {
            "name": result.name,
            "passed": result.passed,
            **place_json(result.span),
            **diagnostics_json(result.problems),
            "events": events_json(result.events),
        }
        for result in results
    ]
    return {"passed": passed, "failed": len(results) - passed, "tests": tests}
