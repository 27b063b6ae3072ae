"""Texts and places in them. Every user's file is decoded here, whatever editor saved it."""

from __future__ import annotations

import codecs
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Hashable
from functools import cached_property
from itertools import accumulate
from math import inf
from typing import NamedTuple, Protocol

_WIDE = re.compile(rb"\A(\xff\xfe|\xfe\xff)|\0")
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_STRAYS = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_TYPESET = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\u00ad": ""}


class Guessed(str):
    """The text of a file that is not Unicode, so that its accents may not be those that were meant."""


def decode(data: bytes) -> str:
    """Read bytes as UTF-8, UTF-16, UTF-32 or, failing those, Windows-1252."""
    if _WIDE.search(data):
        from charset_normalizer import from_bytes

        if found := from_bytes(data, cp_isolation=_UNICODE, threshold=inf).best():
            return str(found).removeprefix("\ufeff")
    # The library misreads some short texts as the other of these two, and knows of no mixture. Locks hash the
    # text, so this much is fixed: whichever most of its accents are in, with any strays as Windows-1252.
    data = data.removeprefix(codecs.BOM_UTF8)
    text = data.decode("utf-8", errors="surrogateescape")
    if not (strays := len(re.findall("[\udc80-\udcff]", text))):
        return text
    is_mixed = strays * 2 <= len(re.findall(r"[^\x00-\x7f]", text))
    return Guessed(text.translate(_STRAYS) if is_mixed else data.decode("cp1252", errors="replace"))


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
        self.is_guessed = isinstance(text, Guessed)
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
