"""Prints a simulation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rondel.base.words import in_words
from rondel.cli.bars import show_bars
from rondel.cli.lab_output import show_tactics
from rondel.cli.terminal import Piece, Styled, columns, echo, paragraph, shorten, table
from rondel.views.advice import coaching_lines
from rondel.views.distribution import MOST_ROWS, Weighed
from rondel.views.estimates import figure
from rondel.views.simulation import method
from rondel.views.usage import rate, unused

if TYPE_CHECKING:
    from rondel import Result, Simulation


def show_simulation(played: Simulation) -> None:
    echo(Styled(played.name, "bold"))
    paragraph(method(played), style="dim")
    if played.coaching:
        paragraph(" ".join(["Coached first.", *coaching_lines(played.coaching)]))
        show_tactics(played.coaching.tactics)
    for title, result in played.results.items():
        echo()
        if result.mean and result.sort == "number":
            echo(Styled(title, "bold"), ": mean ", Styled(figure(result.mean, False), "bold"))
        else:
            echo(Styled(title, "bold"))
        _show_outcomes(result)
    if played.usage:
        echo()
        echo(Styled("usage", "bold"), ": times a run")
        used = [use for use in played.usage if use.per_run]
        table([[shorten(use.name, columns() // 2), use.kind, rate(use.per_run)] for use in used], "<<>", "  ")
        for line in unused(played.usage):
            paragraph(line, "  ")


def _show_outcomes(result: Result) -> None:
    if not result.outcomes:
        echo(Styled("  It has too many different values to count each.", "dim"))
    elif result.sort == "number" or len(result.outcomes) > MOST_ROWS:
        show_bars(Weighed.of({value: chance.value for value, chance in result.outcomes.items()}))
    else:
        rows: list[list[Piece]] = [
            [Styled(shorten(in_words(value), columns() // 2), "bold"), figure(chance, True)]
            for value, chance in result.outcomes.items()
        ]
        table(rows, "<>", "  ")
