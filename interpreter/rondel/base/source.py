"""Texts and places in them. Every user's file is decoded here, whatever editor saved it."""

from __future__ import annotations

import codecs
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Hashable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Protocol

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_TYPESET = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\u00ad": ""}


def decode(data: bytes) -> str:
    """Read bytes as UTF-8, UTF-16, UTF-32 or, failing those, Windows-1252."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    start = data[:200]
    if start.count(0) * 3 > len(start):
        little_endian = start[1::2].count(0) > start[::2].count(0)
        return data.decode("utf-16-le" if little_endian else "utf-16-be", errors="replace")
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return _decode_mixed(data.removeprefix(codecs.BOM_UTF8))


def _decode_mixed(data: bytes) -> str:
    """Windows-1252, or UTF-8 into which a few of its characters were pasted."""
    text = data.decode("utf-8", errors="surrogateescape")
    strays = len(re.findall("[\udc80-\udcff]", text))
    if strays * 2 > len(re.findall(r"[^\x00-\x7f]", text)):
        return data.decode("cp1252", errors="replace")
    return text.translate(
        {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
    )


def normalise(text: str) -> str:
    """Drop a byte-order mark, end lines with LF, compose accents, and undo a PDF's ligatures."""
    text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if not text.isascii():
        for typeset, plain in _TYPESET.items():
            text = text.replace(typeset, plain)
    return unicodedata.normalize("NFC", text)


class Cache(Hashable, Protocol):
    """Keeps what the parser made, between processes. Whoever reads the files supplies one."""

    def get(self, shelf: str, name: str, key: str) -> bytes | None:
        """What was last put under this name, if it was put with the same key."""

    def put(self, shelf: str, name: str, key: str, data: bytes) -> None: ...


class Source:
    """A normalised text, and the path that messages call it by."""

    def __init__(self, path: str, text: str, cache: Cache | None = None) -> None:
        self.path = path
        self.text = normalise(text)
        self.cache = cache
        self.parsed: object = None
        """The parser keeps its result here, so a text that many packs use is read once."""

    def __repr__(self) -> str:
        return f"Source({self.path!r})"

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines[:-1]), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, in code points, both counted from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        """The spanned text, on one line."""
        return " ".join(line.strip() for line in self.source.text[self.start : self.end].split("\n"))

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def first_line(self) -> Span:
        line = self.source.text[self.start : self.end].partition("\n")[0]
        return self._replace(end=self.start + len(line.rstrip()))

    def holds(self, other: Span) -> bool:
        return self.source is other.source and self.start <= other.start <= other.end <= self.end

    def through(self, other: Span) -> Span:
        return Span(self.source, self.start, other.end)

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}"
