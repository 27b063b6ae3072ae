"""Prints a distribution as a table of bars."""

from __future__ import annotations

from rondel.cli.terminal import Piece, Styled, can_show, columns, shorten, table, table_width
from rondel.views.distribution import Weighed

_LONGEST_BAR = 40
_EIGHTHS = " ▏▎▍▌▋▊▉"


def show_bars(distribution: Weighed, *, every_row: bool = False) -> None:
    rows = distribution.rows(every_row=every_row)
    if not rows:
        return
    head: list[Piece] = [Styled(title, "dim") for title in ("", "exactly", "at least", "at most")]
    has_numbers = bool(rows[0].at_least)
    lines: list[list[Piece]] = [
        [Styled(label if at_least else shorten(label, columns() // 2), "bold"), exactly, at_least, at_most]
        for label, _, exactly, at_least, at_most in rows
    ]
    lines = [head, *lines] if has_numbers else [line[:2] for line in lines]
    room = max(0, min(_LONGEST_BAR, columns() - table_width(lines) - 3))
    heights = [0] * has_numbers + [row.weight for row in rows]
    tallest = max(heights) or 1
    for line, height in zip(lines, heights, strict=True):
        line.append(Styled(_bar(room * height / tallest), "cyan"))
    table(lines, ">>>><" if has_numbers else "<><", "  ")


def _bar(cells: float) -> str:
    if not can_show(_EIGHTHS):
        return "#" * round(cells)
    full, part = divmod(round(cells * 8), 8)
    return "█" * full + _EIGHTHS[part].strip()
