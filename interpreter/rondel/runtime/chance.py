"""The one door that dice and cards come through."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import blake2s
from typing import Any, Protocol

from rondel.base.diagnostics import Fault
from rondel.runtime.meter import Meter

_ENOUGH = 2**64
_from_bytes = int.from_bytes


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

    def runs(self, seed: int, numbers: Iterable[int]) -> Iterator[None]:
        """Starts again as each of these runs in turn, which is quicker than making one for each."""
        for hashed in map(blake2s, map((b"%d:%%d" % seed).__mod__, numbers)):
            self._key = key = hashed.digest()
            self._bits = _from_bytes(key)
            yield

    def die(self, sides: int) -> int:
        bits = self._bits
        if bits < _ENOUGH:
            self._key = blake2s(self._key).digest()
            bits = _from_bytes(self._key)
        self._bits = bits // sides
        return bits % sides + 1

    def handful(self, sides: int, ways: int) -> int:
        """As `handful` below, but in one division if the hash will last."""
        bits = self._bits
        if (rest := bits // ways) < _ENOUGH:
            return handful(self.die, sides, ways)
        self._bits = rest
        return bits % ways

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        return self.die(len(cards)) - 1


def handful(die: Callable[[int], int], sides: int, ways: int) -> int:
    """Several dice that can fall in so many `ways`, as one number. The first die is its lowest digit."""
    digits, place = 0, 1
    while place < ways:
        digits += place * (die(sides) - 1)
        place *= sides
    return digits


def check_draw(available: int, number: int) -> None:
    if not 0 <= number <= available:
        hint = "Put the discards back first, or draw `min(n, count(deck))`." if number > 0 else None
        raise Fault("no-entry", f"This draws {number}, but there are {available} to draw from.", hint)


def draw(
    meter: Meter, chance: Chance, cards: Sequence[Any], number: int, show: Callable[[Any], str]
) -> tuple[Any, ...]:
    check_draw(len(cards), number)
    meter.pay(len(cards) + number * (2 + len(cards) // 1000))
    if number == 1:
        return (cards[chance.card(cards, show)],)
    left = list(cards)
    return tuple(sorted([left.pop(chance.card(left, show)) for _ in range(number)]))
