"""Converts between offsets in a Source and positions in the editor's own text.

The two have the same lines. Within a line, a Source has composed accents and counts code points, while an
editor has whatever was typed and counts UTF-16 units, unless it asks for another encoding.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from lsprotocol import types

from rondel.base.source import Source, Span, normalise

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, source: Source, text: str, encoding: str) -> None:
        self._source = source
        self._lines = re.split(r"\r\n|\r|\n", text)
        self._codec, self._unit = _UNITS[encoding]

    def offset(self, position: types.Position) -> int:
        if position.line >= len(self._lines):
            return len(self._source.text)
        line = self._lines[position.line]
        kept = bisect_right(range(len(line) + 1), position.character, key=lambda n: self._units(line[:n])) - 1
        return self._source.line_starts[position.line] + self._columns(position.line, kept)

    def position(self, offset: int) -> types.Position:
        number, column = (each - 1 for each in self._source.position(offset))
        line = self._lines[number]
        if line != self._source.lines[number]:
            column = bisect_right(range(len(line) + 1), column, key=lambda n: self._columns(number, n)) - 1
        return types.Position(number, self._units(line[:column]))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, errors="surrogatepass")) // self._unit

    def _columns(self, number: int, length: int) -> int:
        """What the first `length` characters of a line come to in the Source."""
        # Only at the very start of a text is a byte-order mark dropped.
        lead = "\n" if number else ""
        return len(normalise(lead + self._lines[number][:length])) - len(lead)
