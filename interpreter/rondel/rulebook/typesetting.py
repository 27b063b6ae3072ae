"""How much room text takes, judged without its font.

The cards' style scales any font until its figures are half an em wide. That leaves letters much alike from
font to font, and the widths here are those of the wider ones.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_LATIN = {
    **dict.fromkeys(" ,.", 0.27),
    **dict.fromkeys("ijl:;'’!|/", 0.29),
    **dict.fromkeys("ftr()[]-IJ", 0.38),
    **dict.fromkeys("acesz", 0.46),
    **dict.fromkeys("w+=<>#&*~^{}", 0.72),
    **dict.fromkeys("m", 0.79),
    **dict.fromkeys("MW@%", 0.95),
}
_WIDE = "\u2e80-\ua4cf\uf900-\ufaff"
# Chinese and Japanese break between any two characters, but keep a closing mark with the one before.
_PIECE = re.compile(rf"[{_WIDE}][、。，．！？）」』ー]* *|[^ {_WIDE}]+ *")


@lru_cache(maxsize=4096)
def _advance(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    base = unicodedata.normalize("NFD", character)[0]
    if base.isascii():
        return _LATIN.get(base, 0.72 if base.isupper() else 0.51)
    if "\u0370" <= base < "\u0530":  # Greek and Cyrillic
        return 0.82 if base.isupper() else 0.6
    if unicodedata.east_asian_width(base) in "WF" or unicodedata.category(base) == "So":
        return 1.05 if base.isalpha() else 1.3
    return 0.7 if base < "\u0800" else 1.05


@lru_cache(maxsize=4096)
def width(text: str) -> float:
    """In ems."""
    return sum(map(_advance, text))


@lru_cache(maxsize=4096)
def wrap(text: str, room: float, indent: float = 0) -> tuple[str, ...]:
    """Its lines, in so many ems. Joined again, they are the text."""
    lines, used = [""], indent
    for piece in _PIECE.findall(text):
        if used and used + width(piece.rstrip()) > room:
            lines.append("")
            used = 0
        for part in piece if width(piece.rstrip()) > room else (piece,):
            if used and part != " " and used + width(part.rstrip()) > room:
                lines.append("")
                used = 0
            lines[-1] += part
            used += width(part)
    return tuple(lines) if text else ()
