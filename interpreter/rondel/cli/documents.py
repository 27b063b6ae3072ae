"""Output for programs: JSON documents and CSV."""

from __future__ import annotations

import io
import sys
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from rondel.cli.terminal import can_show, echo, safe
from rondel.views.documents import encode
from rondel.views.spreadsheet import Rows, csv_bytes, csv_text

_PIECES_AT_ONCE = 4_096
_MARK = "\ufeff"


def print_json(document: Mapping[str, object]) -> None:
    """Print one document, without ever holding all of its text."""
    pieces = encode(document)
    while text := "".join(islice(pieces, _PIECES_AT_ONCE)):
        sys.stdout.write(text)
    print()


def print_csv(rows: Rows, file: Path | None = None) -> None:
    """Print rows, or write them to a file. Where a code page would lose letters, they go as marked UTF-8."""
    if file:
        from rondel.api.saving import save

        save({file: csv_bytes(rows)})
        echo(f"Wrote {file}", err=True)
        return
    stream, mark = sys.stdout, ""
    if isinstance(stream, io.TextIOWrapper) and not (stream.isatty() or can_show(_MARK)):
        stream.reconfigure(encoding="utf-8", errors=stream.errors)
        mark = _MARK
    text = csv_text(rows, safe, "\n")
    stream.write(text if text.isascii() else mark + text)
