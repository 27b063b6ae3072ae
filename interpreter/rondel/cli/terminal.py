"""Everything that people read passes through `echo`, so no text can send the terminal a command."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TextIO, TypeAlias

_STYLES = {"bold": 1, "dim": 2, "italic": 3, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}
# Controls, formatting marks (those that turn text around among them), surrogates and line breaks.
_UNSEEN = ("Cc", "Cf", "Cs", "Zl", "Zp")
_JOINERS = "\u200c\u200d"  # Persian and emoji are spelt with these.
_NARROWEST = 30
_WIDTH_OF_FILES = 120


class Styled(NamedTuple):
    text: str
    style: str
    """Words from `_STYLES`, such as "bold red"."""


Piece: TypeAlias = str | Styled


def echo(*pieces: Piece, err: bool = False, end: str = "\n", coloured: bool | None = None) -> None:
    """Print one line, made safe, and unless told, in colour if the terminal wants it."""
    stream = _stream(err)
    if err:
        sys.stdout.flush()
    coloured = wants_colour(err) if coloured is None else coloured
    parts = []
    for piece in pieces:
        text, style = (piece, "") if isinstance(piece, str) else piece
        codes = ";".join(str(_STYLES[word]) for word in style.split()) if coloured and text else ""
        parts.append(f"\x1b[{codes}m{safe(text)}\x1b[0m" if codes else safe(text))
    line = "".join(parts)
    stream.write((line.rstrip(" ") if end == "\n" else line) + end)


def paragraph(text: str, lead: Piece = "", style: str = "", *, err: bool = False) -> None:
    """Print text after `lead`. On a terminal it is wrapped, and later lines hang under the first."""
    indent = width(plain(lead))
    room = max(columns(err) - indent, _NARROWEST // 2) if _is_sized(err) else sys.maxsize
    for part in text.split("\n"):
        for line in _wrap(safe(part), room):
            echo(lead, Styled(line, style), err=err)
            lead = " " * indent


def table(rows: Sequence[Sequence[Piece]], align: str, indent: str = "") -> None:
    """Print rows in columns. `align` has a `<` or a `>` for each."""
    widths = _column_widths(rows)
    for row in rows:
        pieces: list[Piece] = []
        for cell, room, side in zip(row, widths, align, strict=True):
            gap = " " * (room - width(plain(cell)))
            pieces += (cell, gap, "  ") if side == "<" else (gap, cell, "  ")
        echo(indent, *pieces)


def table_width(rows: Sequence[Sequence[Piece]]) -> int:
    """The cells that `table` would fill, with a gap after each column."""
    return sum(each + 2 for each in _column_widths(rows))


def _column_widths(rows: Sequence[Sequence[Piece]]) -> list[int]:
    return [max(width(plain(cell)) for cell in column) for column in zip(*rows, strict=True)]


def plain(piece: Piece) -> str:
    return piece if isinstance(piece, str) else piece.text


def safe(text: str) -> str:
    """Spell out each character that the terminal would obey, hide or fail to encode."""
    if text.isprintable() and (text.isascii() or can_show(text)):
        return text
    return "".join(map(_safe_letter, text))


def _safe_letter(letter: str) -> str:
    if letter == "\t":
        return "    "
    if can_show(letter) and (letter in _JOINERS or unicodedata.category(letter) not in _UNSEEN):
        return letter
    return letter.encode("unicode_escape").decode()


def width(text: str) -> int:
    """The cells that text fills once it is made safe."""
    text = safe(text)
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in spacing)


def shorten(text: str, room: int) -> str:
    if width(text) <= room:
        return text
    text, dots = safe(text)[:room], glyph("…", "...")
    while text and width(text + dots) > room:
        text = text[:-1]
    return text + dots


def can_show(text: str) -> bool:
    try:
        text.encode(sys.stdout.encoding or "utf-8")
    except UnicodeError:
        return False
    return True


def glyph(fine: str, ascii_only: str) -> str:
    return fine if can_show(fine) else ascii_only


def columns(err: bool = False) -> int:
    try:
        found = int(os.environ.get("COLUMNS") or os.get_terminal_size(_stream(err).fileno()).columns)
    except (OSError, ValueError):
        found = 0
    return max(found, _NARROWEST) if found > 0 else _WIDTH_OF_FILES


def _is_sized(err: bool) -> bool:
    return _stream(err).isatty() or "COLUMNS" in os.environ


def _stream(err: bool) -> TextIO:
    return sys.stderr if err else sys.stdout


def wants_colour(err: bool) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    # The old Windows console prints colour codes as they are; its successors set one of these.
    if os.name == "nt" and not os.environ.keys() & {"WT_SESSION", "TERM_PROGRAM", "TERM"}:
        return False
    return _stream(err).isatty() and os.environ.get("TERM") != "dumb"


def _wrap(text: str, room: int) -> Iterator[str]:
    """Break at spaces only, so that paths stay whole."""
    line: list[str] = []
    used = 0
    for word in text.split(" "):
        if line and used + width(word) > room:
            yield " ".join(line)
            line, used = [], 0
        line.append(word)
        used += width(word) + 1
    yield " ".join(line)
