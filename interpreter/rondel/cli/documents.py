"""Output for programs: JSON documents and CSV."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice

from rondel.cli.terminal import safe
from rondel.views.documents import encode

_PIECES_AT_ONCE = 4_096


def print_json(document: Mapping[str, object]) -> None:
    """Print one document, without ever holding all of its text."""
    pieces = encode(document)
    while text := "".join(islice(pieces, _PIECES_AT_ONCE)):
        sys.stdout.write(text)
    print()


def print_csv(rows: Iterable[Sequence[object]]) -> None:
    """Print rows for a spreadsheet, which must not take any text for a formula."""
    import csv

    csv.writer(sys.stdout, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    if not isinstance(value, str):
        return value
    text = safe(value)
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text
