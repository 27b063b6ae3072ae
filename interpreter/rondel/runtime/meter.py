"""Counts the work of a run, which bounds both its time and its memory.

A step is under a microsecond of work, and makes at most 80 bytes that can be kept. Each engine pays for the
lines that it plays by their size. An operation whose work depends on its values pays for itself. Every
price is a whole number of 64ths, so sums of them are exact in any order.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import chain
from typing import Any, NoReturn, TypeVar

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault
from rondel.runtime.ratios import Ratio

T = TypeVar("T")

COPIED_PER_STEP = 10
"""Entries of a list, at 8 bytes each."""
_STEPS_PER_FRACTION = 10
_STEPS_PER_LEVEL = 2
_LOOK_FOR_A_LOOP = "Look for a loop that never ends."


class Meter:
    __slots__ = ("finest", "left", "paid_for")

    def __init__(self, steps: int | None = None) -> None:
        self.left: float = steps or limits.STEPS
        """An engine may take from this without looking, for lines that neither loop nor call."""
        self.finest = limits.NUMBER
        """Denominators stay below this."""
        self.paid_for: frozenset[object] = frozenset()
        """Answers that are remembered, and so cost a run only once."""

    def pay(self, steps: float) -> None:
        self.left -= steps
        if self.left < 0:
            out_of_steps()


def out_of_steps() -> NoReturn:
    raise limits.exceeded("steps in one run", limits.STEPS, _LOOK_FOR_A_LOOP)


def is_out_of_steps(problem: Diagnostic) -> bool:
    """The one fault that depends on the engine, since each counts its own work."""
    return problem.code == "limit" and problem.hint == _LOOK_FOR_A_LOOP


def too_deep() -> Fault:
    return limits.exceeded("calls within calls", limits.CALL_DEPTH, "Look for something that calls itself.")


def too_long_a_chain() -> Fault:
    return limits.exceeded("calls in progress at once", limits.CALLS, "Give a loop some of this work.")


def bulk(value: object, most: float) -> tuple[int, int]:
    """The entries of a value at every depth, counted until they pass `most`, and the steps that they take.

    Lists may share entries, but comparing or hashing them visits each one.
    """
    entries = steps = 0
    level: list[Any] = [value] if isinstance(value, tuple) else []
    while level:
        entries += sum(map(len, level))
        if entries > most:
            break
        level = list(chain.from_iterable(level))
        steps += _STEPS_PER_LEVEL
        # Most levels hold only lists or only whole numbers, and need no sorting out.
        if (types := set(map(type, level))) == {int}:
            break
        if types != {tuple}:
            if Fraction in types or Ratio in types:
                steps += _STEPS_PER_FRACTION * sum([getattr(part, "denominator", 1) > 1 for part in level])
            level = [part for part in level if isinstance(part, tuple)]
    return entries, entries + steps


def bounded(meter: Meter, value: T) -> T:
    """For a new value that can grow much faster than the steps that build it."""
    entries, steps = bulk(value, limits.BULK)
    if entries > limits.BULK:
        raise limits.exceeded("entries in lists within lists", limits.BULK)
    meter.pay(steps)
    return value


def weighed(meter: Meter, value: T) -> T:
    """For a value that is about to be compared, sorted or added up, when its length does not say the cost."""
    if isinstance(value, tuple):
        meter.pay(bulk(value, meter.left)[1])
    return value
