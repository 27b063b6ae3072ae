"""Output for programs: JSON documents and CSV."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from rondel.base.diagnostics import Diagnostic, place_json
from rondel.cli.terminal import safe

if TYPE_CHECKING:
    from rondel.engine.tracer import Event

FORMAT = 1


def print_json(document: Mapping[str, object]) -> None:
    """Print one document. A Fraction becomes text such as "3/2". It is all ASCII, so it is safe anywhere."""
    print(json.dumps({"format": FORMAT, **document}, indent=2, default=_fraction))


def _fraction(value: object) -> str:
    if not isinstance(value, Fraction):
        raise TypeError(f"{value!r} has no JSON form")
    return str(value)


def value_json(value: object) -> object:
    """A result's value. A fraction that is whole is a number."""
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value


def diagnostics_json(diagnostics: Iterable[Diagnostic]) -> dict[str, object]:
    return {"diagnostics": [each.to_json() for each in diagnostics]}


def events_json(events: Iterable[Event]) -> list[dict[str, object]]:
    return [
        {key: value for key, value in event._asdict().items() if key != "span"} | place_json(event.span)
        for event in events
    ]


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
