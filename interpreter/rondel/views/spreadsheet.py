"""Rows as CSV for a spreadsheet, which must not take any text for a formula."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

Rows: TypeAlias = Iterable[Sequence[object]]

_FORMULA = re.compile(r"[\s\x00-\x1f\ufeff]*[-=+@＝＋－＠]")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def csv_bytes(rows: Rows) -> bytes:
    """A file for Excel, which reads UTF-8 only after a byte order mark."""
    return csv_text(rows).encode("utf-8-sig", errors="backslashreplace")


def csv_text(rows: Rows, spell: Callable[[str], str] = str, line_end: str = "\r\n") -> str:
    """Each text passes through `spell` before it is guarded."""
    import csv

    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows([_cell(each, spell) for each in row] for row in rows)
    return text.getvalue()


def _cell(value: object, spell: Callable[[str], str]) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Fraction):
        return int(value) if value.denominator == 1 else float(value)
    return guarded(spell(value)) if isinstance(value, str) else value
