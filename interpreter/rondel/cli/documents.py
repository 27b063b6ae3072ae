"""Output for programs: JSON documents and CSV."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from itertools import islice

from rondel.cli.terminal import safe
from rondel.views.documents import encode
from rondel.views.spreadsheet import Rows, csv_text

_PIECES_AT_ONCE = 4_096


def print_json(document: Mapping[str, object]) -> None:
    """Print one document, without ever holding all of its text."""
    pieces = encode(document)
    while text := "".join(islice(pieces, _PIECES_AT_ONCE)):
        sys.stdout.write(text)
    print()


def print_csv(rows: Rows) -> None:
    sys.stdout.write(csv_text(rows, safe, "\n"))
