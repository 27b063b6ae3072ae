"""Prints what tests found, for `test` and `pack`."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from rondel.cli.playing import line_printer, show_unfired
from rondel.cli.problems import show_problems
from rondel.cli.terminal import Styled, echo, shorten
from rondel.views.trace import Teller

if TYPE_CHECKING:
    from rondel import TestResult
    from rondel.views.coverage import Reach

_LAST_EVENTS = 150
_QUOTED = 70


def show_results(results: Sequence[TestResult], *, verbose: bool = False) -> None:
    for result in results:
        if verbose or not result.passed:
            verdict = Styled("pass ", "green") if result.passed else Styled("FAIL ", "bold red")
            echo(verdict, result.name, Styled(f"  {result.span}", "dim"))
            _show_margin("     Its odds were", [result])
        if not result.passed:
            echo()
            show_problems(result.problems)
            if result.events:
                events = result.events if verbose else result.events[-_LAST_EVENTS:]
                cut = " (the end of it; -v tells it all)" * (len(events) < len(result.events))
                echo(Styled("What happened", "bold"), f"{cut}:")
                with Teller(line_printer(), why=True) as teller:
                    for event in events:
                        teller.hear(event)
                echo()
            if result.unfired:
                show_unfired(result.unfired, whole=verbose)
                echo()


def _show_margin(subject: str, results: Sequence[TestResult]) -> None:
    if margin := max((result.margin for result in results), default=0):
        near = f"{max(float(margin), 1e-12):.2g}"
        echo(Styled(f"{subject} cut short, so figures within {Decimal(near):f} counted as equal.", "dim"))


def show_tally(results: Sequence[TestResult]) -> None:
    passed = sum(result.passed for result in results)
    failed, cut = len(results) - passed, [result for result in results if result.margin]
    _show_margin(f"The odds of {len(cut)} test{'s' * (len(cut) > 1)} were", cut)
    echo(Styled(f"{passed} passed, {failed} failed", "bold red" if failed else "bold green"))


def show_coverage(packs: Sequence[Reach]) -> None:
    for each in packs:
        echo(Styled(each.pack, "bold yellow" if each.missed else "bold green"), f": {each.summary}")
        for span, sort, owner in each.missed:
            quoted = Styled(shorten(span.first_line.text, _QUOTED), "dim")
            echo(f"  {span}: {sort} in {owner.name}: ", quoted)
