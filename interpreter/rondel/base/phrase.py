"""Text for people, in which some stretches name declarations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple


class Link(NamedTuple):
    text: str
    target: str
    """The `id` of a rulebook's entry, which a book may not hold."""


@dataclass(frozen=True)
class Phrase:
    parts: tuple[str | Link, ...] = ()

    @staticmethod
    def of(*pieces: str | Link | Phrase) -> Phrase:
        nested = (piece.parts if isinstance(piece, Phrase) else (piece,) for piece in pieces)
        parts: list[str | Link] = []
        for part in filter(None, chain.from_iterable(nested)):
            if parts and isinstance(part, str) and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
        return Phrase(tuple(parts))

    @staticmethod
    def joined(pieces: Iterable[str | Link | Phrase], between: str = ", ") -> Phrase:
        return Phrase.of(*[each for piece in pieces for each in (between, piece)][1:])

    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else part.text for part in self.parts)

    def __bool__(self) -> bool:
        return bool(self.parts)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def words(name: str) -> str:
    return name.replace("_", " ").strip() or name
