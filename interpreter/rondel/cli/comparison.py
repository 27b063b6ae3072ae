"""Prints a comparison as a table, across if that fits and otherwise down."""

from __future__ import annotations

from typing import TYPE_CHECKING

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
from rondel.views.comparison import coaching, entry_change, entry_figure, findings, gain, methods
from rondel.views.usage import averaged, never_in_play, unused, usage_table

if TYPE_CHECKING:
    from rondel import Comparison, Measured


_MOST_OPTIONS = 4
"""That have a column each in the table of usage."""


def show_comparison(comparison: Comparison) -> None:
    _show_figures(comparison)
    for further in comparison.also:
        echo()
        _show_figures(further)
    for line in (*never_in_play(comparison), *coaching(comparison)):
        paragraph(line)
    if rows := usage_table(comparison, _MOST_OPTIONS):
        echo()
        head: list[Piece] = [Styled(_label(title).text, "dim") for title in rows[0]]
        body: list[list[Piece]] = [[_label(name), *rest] for name, *rest in rows[1:]]
        table([head, *body], "<<".ljust(len(head), ">"), "  ")
        uses = averaged(entry.cell for entry in comparison.entries)
        for line in unused([use for use in uses if use.kind == "action"]):
            paragraph(line, "  ")


def _show_figures(comparison: Comparison) -> None:
    echo(Styled(comparison.name, "bold"), f": {comparison.measure}")
    echo()
    rows, align = _across(comparison)
    if not comparison.others or table_width(rows) >= columns():
        rows, align = _down(comparison)
    table(rows, align, "  ")
    echo()
    for line in methods(comparison):
        paragraph(line, style="dim")
    for line in findings(comparison):
        paragraph(line)


def _label(text: str) -> Styled:
    return Styled(shorten(text, max(12, columns() // 3)), "bold")


def _figures(comparison: Comparison, entry: Measured) -> list[Piece]:
    style = {1: "green", 0: "dim", -1: "red"}[gain(comparison, entry)]
    return [
        entry_figure(comparison, entry),
        Styled(entry_change(comparison, entry), style),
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
