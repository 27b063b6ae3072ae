"""A distribution as a table of bars that fits one screen."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, count, groupby
from math import ceil, lcm
from typing import Any

from rondel.base.words import in_words
from rondel.cli.terminal import Piece, Styled, can_show, columns, shorten, table, table_width

MOST_ROWS = 40
_TAIL = 2000
"""In a long chart, each end that comes up less than once in this many times is one row."""
_LONGEST_BAR = 40
_EIGHTHS = " ▏▎▍▌▋▊▉"


def is_number(value: object) -> bool:
    return isinstance(value, int | Fraction) and not isinstance(value, bool)


def percent(chance: Fraction | float) -> str:
    """Only what is impossible is 0%, and only what is certain is 100%."""
    if chance in (0, 1):
        return f"{int(chance):.0%}"
    rounded = f"{float(chance):.2%}"
    return {"0.00%": "<0.01%", "100.00%": ">99.99%"}.get(rounded, rounded)


def as_weights(outcomes: Mapping[Any, Fraction | float]) -> tuple[dict[Any, int], int]:
    """Whole weights and their denominator, which add up far faster than fractions do."""
    exact = {
        v: p if isinstance(p, Fraction) else Fraction(p).limit_denominator(10**9) for v, p in outcomes.items()
    }
    whole = lcm(*{p.denominator for p in exact.values()})
    return {value: p.numerator * (whole // p.denominator) for value, p in exact.items()}, whole


def show_chart(outcomes: Mapping[Any, Fraction | float], *, every_row: bool = False) -> None:
    """Numbers go in order, with their running chances. Many outcomes are grouped, unless `every_row`."""
    weights, whole = as_weights(outcomes)
    most = len(weights) if every_row else MOST_ROWS
    numbers = _ranges(sorted(item for item in weights.items() if is_number(item[0])), whole, most)
    names = _commonest([(in_words(v), weight) for v, weight in weights.items() if not is_number(v)], most)
    if not (numbers or names):
        return

    def share(weight: int) -> str:
        return percent(Fraction(weight, whole))

    rows: list[list[Piece]] = [[Styled(title, "dim") for title in ("", "exactly", "at least", "at most")]]
    below, total = 0, sum(weight for _, weight in numbers)
    for label, weight in numbers:
        rows.append([Styled(label, "bold"), share(weight), share(total - below), share(below + weight)])
        below += weight
    rows += [
        [Styled(shorten(label, columns() // 2), "bold"), share(weight), "", ""] for label, weight in names
    ]
    if not numbers:
        rows = [row[:2] for row in rows[1:]]
    room = max(0, min(_LONGEST_BAR, columns() - table_width(rows) - 3))
    heights = [0] * bool(numbers) + [weight for _, weight in (*numbers, *names)]
    tallest = max(heights) or 1
    for row, height in zip(rows, heights, strict=True):
        row.append(Styled(_bar(room * height / tallest), "cyan"))
    table(rows, ">>>><" if numbers else "<><", "  ")


def _bar(cells: float) -> str:
    if not can_show(_EIGHTHS):
        return "#" * round(cells)
    full, part = divmod(round(cells * 8), 8)
    return "█" * full + _EIGHTHS[part].strip()


def _ranges(numbers: Sequence[tuple[Any, int]], whole: int, most: int) -> list[tuple[str, int]]:
    """At most about `most` rows: the two rare ends, and between them ranges of one round width."""
    if len(numbers) <= most:
        return [(str(value), weight) for value, weight in numbers]
    weights = [weight for _, weight in numbers]
    start = sum(running * _TAIL < whole for running in accumulate(weights))
    end = len(numbers) - sum(running * _TAIL < whole for running in accumulate(reversed(weights)))
    start, end = (start, end) if start < end else (0, len(numbers))
    middle = [[each] for each in numbers[start:end]]
    if len(middle) > most:
        spread = numbers[end - 1][0] - numbers[start][0]
        sizes = (Fraction(10) ** power * digit for power in count(-3) for digit in (1, 2, 5))
        size = next(size for size in sizes if spread < size * most)
        # Rounding up makes ranges of whole numbers read 1 to 5, 6 to 10.
        ranks = [ceil(value / size) for value, _ in numbers]
        start, end = bisect_left(ranks, ranks[start]), bisect_right(ranks, ranks[end - 1])
        middle = [list(group) for _, group in groupby(numbers[start:end], lambda item: ceil(item[0] / size))]
    return [
        (f"{group[0][0]} to {group[-1][0]}" if group[1:] else str(group[0][0]), sum(w for _, w in group))
        for group in (numbers[:start], *middle, numbers[end:])
        if group
    ]


def _commonest(names: list[tuple[str, int]], most: int) -> list[tuple[str, int]]:
    if len(names) <= most:
        return names
    names = sorted(names, key=lambda item: -item[1])
    rest = names[most - 1 :]
    return [*names[: most - 1], (f"({len(rest):,} others)", sum(weight for _, weight in rest))]
