"""A comparison for people, as JSON and as CSV."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rondel.cli import lab_output
from rondel.cli.terminal import (
    Piece,
    Styled,
    columns,
    echo,
    paragraph,
    shorten,
    table,
    table_width,
)

if TYPE_CHECKING:
    from rondel.lab.comparing import Cell, Comparison, Entry


def command_for(cell: Cell, target: str) -> str:
    """The command that gives this cell's results, or its failure."""
    values = cell.scenario.values
    if cell.seed is None:
        return lab_output.command_line("odds", target, values)
    if cell.failure:
        return lab_output.command_line("run", target, values, seed=cell.seed, number=cell.runs)
    return lab_output.command_line("sim", target, values, seed=cell.seed, runs=cell.runs)


def show_comparison(comparison: Comparison) -> None:
    from rondel.views import estimates

    echo(Styled(comparison.name, "bold"), f": {comparison.measure}")
    echo()
    rows, align = _across(comparison)
    if not comparison.others or table_width(rows) >= columns():
        rows, align = _down(comparison)
    table(rows, align, "  ")
    echo()
    for line in estimates.methods(comparison):
        paragraph(line, style="dim")
    for line in estimates.findings(comparison):
        paragraph(line)


def _label(text: str) -> Styled:
    return Styled(shorten(text, max(12, columns() // 3)), "bold")


def _figures(comparison: Comparison, entry: Entry) -> list[Piece]:
    from rondel.views import estimates

    style = {1: "green", 0: "dim", -1: "red"}[estimates.gain(comparison, entry)]
    return [
        estimates.entry_figure(comparison, entry),
        Styled(estimates.entry_change(comparison, entry), style),
    ]


def _across(comparison: Comparison) -> tuple[list[list[Piece]], str]:
    """A column for each option, and beside it the difference."""
    options = comparison.options
    head: list[Piece] = [Styled(axis.name, "dim") for axis in comparison.others]
    for option in options.options:
        head.append(_label(f"{options.name} {option}" if options.is_numeric else option))
        head += [Styled("change", "dim")] * (option != comparison.baseline)
    rows = [head]
    for labels, row in comparison.rows.items():
        rows.append(list(map(_label, labels)))
        for option, entry in row.items():
            rows[-1] += _figures(comparison, entry)[: 1 if option == comparison.baseline else 2]
    return rows, ("<" * len(comparison.others)).ljust(len(head), ">")


def _down(comparison: Comparison) -> tuple[list[list[Piece]], str]:
    """A line for each cell."""
    names = [axis.name for axis in (*comparison.others, comparison.options)]
    head = [*names, "chance" if comparison.measure.is_chance else "mean", "change"]
    rows: list[list[Piece]] = [[Styled(title, "dim") for title in head]]
    for labels, row in comparison.rows.items():
        for at, (option, entry) in enumerate(row.items()):
            leading = [_label("" if at else label) for label in labels]
            rows.append([*leading, _label(option), *_figures(comparison, entry)])
    return rows, "<" * len(names) + ">>"


def comparison_json(comparison: Comparison, target: str) -> dict[str, object]:
    axes = (*comparison.others, comparison.options)
    cells = []
    for labels, row in comparison.rows.items():
        for option, (cell, figure, change) in row.items():
            sampled = cell.seed is not None
            cells.append(
                {
                    "options": dict(zip((axis.name for axis in axes), (*labels, option), strict=True)),
                    "set": cell.scenario.values,
                    "method": cell.method,
                    **({"runs": cell.runs, "seed": cell.seed} if sampled else {}),
                    **({} if cell.precise is None else {"precision_reached": cell.precise}),
                    **lab_output.estimate_json("figure", figure, sampled),
                    "difference": change and lab_output.estimate_json("figure", change, change.is_sampled),
                    "results": lab_output.results_json(cell.results, sampled),
                    "command": command_for(cell, target),
                }
            )
    return {
        "scenario": comparison.name,
        "measure": str(comparison.measure),
        "seed": comparison.seed,
        **({"interrupted": True} if comparison.interrupted else {}),
        "axes": [{"name": axis.name, "options": list(axis.options)} for axis in axes],
        "compared": comparison.options.name,
        "against": comparison.baseline,
        "cells": cells,
        "never_better": [
            {"option": option, "than": by, "certain": certain}
            for option, by, certain in comparison.outclassed()
        ],
    }


def comparison_rows(comparison: Comparison) -> Iterator[list[object]]:
    axes = (*comparison.others, comparison.options)
    figures = [str(comparison.measure), "low", "high", "difference", "difference low", "difference high"]
    yield [*(axis.name for axis in axes), "method", *figures, "runs", "seed"]
    for labels, row in comparison.rows.items():
        for option, (cell, figure, change) in row.items():
            pairs = zip(axes, (*labels, option), strict=True)
            yield [
                *(int(label) if axis.is_numeric else label for axis, label in pairs),
                cell.method,
                *(figure and figure.value, *lab_output.interval(figure)),
                *(change and change.value, *lab_output.interval(change)),
                cell.runs,
                cell.seed,
            ]
