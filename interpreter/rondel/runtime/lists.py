"""Operations on lists and decks, which are tuples. Each pays for the entries that it visits or copies."""

from __future__ import annotations

from collections import Counter
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.runtime.meter import COPIED_PER_STEP, Meter
from rondel.runtime.numbers import Exact, exact, whole

Entries: TypeAlias = tuple[Any, ...]

_FEW = 4
SHORT = 8
"""The line that holds an operation has paid for a list this short."""
_FIRST, _SECOND = itemgetter(0), itemgetter(1)


def _too_long() -> Fault:
    return limits.exceeded("entries in a list", limits.LIST)


def _copied(meter: Meter, entries: Entries) -> Entries:
    if len(entries) >= COPIED_PER_STEP:
        meter.pay(len(entries) // COPIED_PER_STEP)
    return entries


def stretch(meter: Meter, low: int, high: int) -> Entries:
    if high - low >= limits.LIST:
        raise _too_long()
    meter.pay(max(high - low, 0))
    return tuple(range(low, high + 1))


def filled(meter: Meter, entry: object, length: int) -> Entries:
    return _copied(meter, (entry,) * length)


def nth(entries: Entries, place: int) -> Any:
    if not 0 < place <= len(entries):
        message = f"There is no entry {place} in a list of {len(entries)}."
        raise Fault("no-entry", message, "Entries are counted from 1.")
    return entries[place - 1]


def with_item(meter: Meter, entries: Entries, at: int, value: object) -> Entries:
    if len(entries) > SHORT:
        meter.pay(len(entries) / _FEW)
    changed = [*entries]
    changed[at] = value
    return tuple(changed)


def with_nth(meter: Meter, entries: Entries, place: int, value: object) -> Entries:
    nth(entries, place)
    return with_item(meter, entries, place - 1, value)


def concat(meter: Meter, a: Entries, b: Entries) -> Entries:
    both = a + b
    if (length := len(both)) > limits.LIST:
        raise _too_long()
    if length >= COPIED_PER_STEP:
        meter.pay(length // COPIED_PER_STEP)
    return both


def in_order(meter: Meter, entries: Entries) -> Entries:
    meter.pay(len(entries))
    return tuple(sorted(entries))


def merge(meter: Meter, a: Entries, b: Entries) -> Entries:
    return in_order(meter, concat(meter, a, b))


def remove(meter: Meter, entries: Entries, unwanted: Entries) -> Entries:
    """Without the first entry for each unwanted one that is there."""
    meter.pay(len(entries) + len(unwanted))
    if len(unwanted) == 1:
        try:
            at = entries.index(unwanted[0])
        except ValueError:
            return entries
        return entries[:at] + entries[at + 1 :]
    if len(unwanted) <= _FEW:
        left = list(entries)
        for entry in unwanted:
            if entry in left:
                left.remove(entry)
        return tuple(left)
    owed, left = Counter(unwanted), []
    for entry in entries:
        if owed.get(entry):
            owed[entry] -= 1
        else:
            left.append(entry)
    return tuple(left)


def distinct(meter: Meter, entries: Entries) -> Entries:
    if len(entries) < 2:
        return entries
    if len(entries) == 2:
        return entries[:1] if entries[0] == entries[1] else entries
    if len(entries) > SHORT:
        meter.pay(len(entries))
    return tuple(dict.fromkeys(entries))


def joined(meter: Meter, lists: Entries) -> Entries:
    meter.pay(len(lists))
    if sum(map(len, lists)) > limits.LIST:
        raise _too_long()
    return _copied(meter, tuple(chain.from_iterable(lists)))


def first_few(meter: Meter, entries: Entries, number: int) -> Entries:
    return _copied(meter, entries[: max(number, 0)])


def last_few(meter: Meter, entries: Entries, number: int) -> Entries:
    return _copied(meter, entries[-number:]) if number > 0 else ()


def highest(meter: Meter, entries: Entries, number: int) -> Entries:
    return in_order(meter, entries)[::-1][: max(number, 0)]


def lowest(meter: Meter, entries: Entries, number: int) -> Entries:
    return in_order(meter, entries)[: max(number, 0)]


def by_key(pairs: Any) -> Entries:
    """The entries of some (key, entry) pairs, by key. Making the pairs has paid for this."""
    if len(pairs) == 1:
        return (pairs[0][1],)
    return tuple(map(_SECOND, sorted(pairs, key=_FIRST)))


def visited(meter: Meter, entries: Entries) -> Entries:
    """For a list, or none, that one of Python's own functions is about to go through."""
    if entries and len(entries) > SHORT:
        meter.pay(len(entries) / _FEW)
    return entries


def has(meter: Meter, entry: object, entries: Entries) -> bool:
    if len(entries) > SHORT:
        meter.pay(len(entries) / _FEW)
    return entry in entries


def lacks(meter: Meter, entry: object, entries: Entries) -> bool:
    if len(entries) > SHORT:
        meter.pay(len(entries) / _FEW)
    return entry not in entries


def position(meter: Meter, entry: object, entries: Entries) -> int | None:
    return entries.index(entry) + 1 if has(meter, entry, entries) else None


def total(meter: Meter, entries: Entries) -> int:
    if len(entries) > SHORT:
        meter.pay(len(entries) / _FEW)
    return whole(sum(entries))


def total_of_fractions(meter: Meter, entries: Entries) -> Exact:
    found: Exact = 0
    for entry in entries:
        found += entry
        meter.pay(5 + found.denominator.bit_length() // 100)  # Unlike fractions make it longer and longer.
    return exact(meter, *found.as_integer_ratio())


# ---------------------------------------------------------------- choices


def _best_first(scores: Entries) -> list[int]:
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=True)


def pick_one(options: Entries, scores: Entries, _: None) -> Any:
    if not options:
        raise Fault("no-options", "There is nothing to choose from.", "To allow that, write `may choose`.")
    return options[scores.index(max(scores))]


def pick_maybe(options: Entries, scores: Entries, _: None) -> Any:
    return options[scores.index(best)] if options and (best := max(scores)) > 0 else None


def pick_some(options: Entries, scores: Entries, most: int | None) -> Entries:
    wanted = [at for at in _best_first(scores) if scores[at] > 0]
    return tuple([options[at] for at in sorted(wanted if most is None else wanted[: max(most, 0)])])


def pick_order(options: Entries, scores: Entries, _: None) -> Entries:
    if len(options) < 2:
        return options
    return tuple([options[at] for at in _best_first(scores)])
