"""The one door that dice and cards come through."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import blake2s
from typing import Any, Protocol

from rondel.base.diagnostics import Fault
from rondel.runtime.meter import Meter


class Chance(Protocol):
    def die(self, sides: int) -> int:
        """A side, from 1. For a game's own die, `sides` also has its `name`, and its `faces` as text."""

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        """The index of the card drawn. `show` puts a card in words."""


class Seeded:
    """Chance that follows from a seed and a run's number alone, on every machine and Python.

    Faces are the digits of a hash, taken in whatever base each die needs. It is made anew while at least
    64 bits are left, so any bias is far too small to measure. Seeding Python's generator would take longer
    than a whole attack.
    """

    __slots__ = ("_bits", "_key")

    def __init__(self, seed: int, run: int = 0) -> None:
        self._key = b"%d:%d" % (seed, run)
        self._bits = 0

    def die(self, sides: int) -> int:
        bits = self._bits
        if bits < 0x10000000000000000:
            self._key = blake2s(self._key).digest()
            bits = int.from_bytes(self._key)
        self._bits, face = divmod(bits, sides)
        return face + 1

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        return self.die(len(cards)) - 1


def check_draw(available: int, number: int) -> None:
    if not 0 <= number <= available:
        hint = "Put the discards back first, or draw `min(n, count(deck))`." if number > 0 else None
        raise Fault("no-entry", f"This draws {number}, but there are {available} to draw from.", hint)


def draw(
    meter: Meter, chance: Chance, cards: Sequence[Any], number: int, show: Callable[[Any], str]
) -> tuple[Any, ...]:
    check_draw(len(cards), number)
    meter.pay(len(cards) + number * (2 + len(cards) // 1000))
    left = list(cards)
    return tuple(sorted([left.pop(chance.card(left, show)) for _ in range(number)]))
