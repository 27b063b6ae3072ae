"""The functions that `operations` are made of. All are pure, and all values are immutable."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault, Label
from rondel.base.source import Span
from rondel.dice import pools, terms

Exact: TypeAlias = int | Fraction
Entries: TypeAlias = tuple[Any, ...]

# ---------------------------------------------------------------- numbers

_NUMBER = limits.NUMBER


def in_range(number: Exact) -> Exact:
    if -_NUMBER < number < _NUMBER and number.denominator < _NUMBER:
        return number
    raise limits.exceeded("for the size of a number", _NUMBER)


def divide(a: Exact, b: Exact) -> Exact:
    if not b:
        raise Fault("arithmetic", "This divides by zero.")
    return in_range(Fraction(a, b))


def mod(a: int, b: int) -> int:
    if not b:
        raise Fault("arithmetic", "This divides by zero.")
    return a % b


def nearest(number: Exact) -> int:
    return math.floor(number + Fraction(1, 2))


def root(number: int) -> int:
    if number < 0:
        raise Fault("arithmetic", f"{number} has no square root.")
    return math.isqrt(number)


@lru_cache(maxsize=1024)
def average(dice: terms.Dice) -> Fraction:
    from rondel.dice.odds import total_odds

    if any(term.explode for term in dice.terms):
        raise Fault("bad-dice", "`average` does not work on exploding dice.")
    weights, denominator = total_odds(dice, 0)
    return Fraction(sum(total * weight for total, weight in weights.items()), denominator)


# ---------------------------------------------------------------- lists


def _too_long() -> Fault:
    return limits.exceeded("entries in a list", limits.LIST)


def bulk(value: object) -> int:
    """The entries of a value at every depth. Lists may share entries, but comparing visits them all."""
    size, pending = 0, [value]
    while pending:
        if isinstance(part := pending.pop(), tuple):
            size += len(part)
            if size > limits.BULK:
                raise limits.exceeded("entries in lists within lists", limits.BULK)
            pending += part
    return size


def bounded(value: object) -> object:
    bulk(value)
    return value


def if_present(value: object) -> Entries:
    return () if value is None else (value,)


def stretch(low: int, high: int) -> Entries:
    if high - low >= limits.LIST:
        raise _too_long()
    return tuple(range(low, high + 1))


def nth(entries: Entries, place: int) -> Any:
    if not 0 < place <= len(entries):
        message = f"There is no entry {place} in a list of {len(entries)}."
        raise Fault("no-entry", message, "Entries are counted from 1.")
    return entries[place - 1]


def with_item(entries: Entries, at: int, value: object) -> Entries:
    changed = list(entries)
    changed[at] = value
    return tuple(changed)


def with_nth(entries: Entries, place: int, value: object) -> Entries:
    nth(entries, place)
    return with_item(entries, place - 1, value)


def concat(a: Entries, b: Entries) -> Entries:
    both = a + b
    if len(both) > limits.LIST:
        raise _too_long()
    return both


def merge(a: Entries, b: Entries) -> Entries:
    return tuple(sorted(concat(a, b)))


def remove(entries: Entries, unwanted: Entries) -> Entries:
    """Without one entry for each unwanted one that is there."""
    left = list(entries)
    for entry in unwanted:
        if entry in left:
            left.remove(entry)
    return tuple(left)


def distinct(entries: Entries) -> Entries:
    return entries if len(entries) < 2 else tuple(dict.fromkeys(entries))


def joined(lists: Entries) -> Entries:
    if sum(map(len, lists)) > limits.LIST:
        raise _too_long()
    return tuple(chain.from_iterable(lists))


def first_few(entries: Entries, number: int) -> Entries:
    return entries[: max(number, 0)]


def last_few(entries: Entries, number: int) -> Entries:
    return entries[-number:] if number > 0 else ()


def highest(entries: Entries, number: int) -> Entries:
    return first_few(tuple(sorted(entries, reverse=True)), number)


def lowest(entries: Entries, number: int) -> Entries:
    return first_few(tuple(sorted(entries)), number)


def position(entry: object, entries: Entries) -> int | None:
    return entries.index(entry) + 1 if entry in entries else None


def by_key(pairs: Entries) -> Entries:
    return tuple([entry for _, entry in sorted(pairs, key=itemgetter(0))])


# ---------------------------------------------------------------- things and their tags

_PER_TEMPLATE = limits.THINGS + 1


def thing(template: int, count: int) -> int:
    if count > limits.THINGS:
        raise limits.exceeded("things of one sort", limits.THINGS)
    return template * _PER_TEMPLATE + count


def made_from(thing: int | None, templates: frozenset[int]) -> bool:
    return thing is not None and thing // _PER_TEMPLATE in templates


def plan_among(plan: Entries | None, actions: frozenset[str]) -> bool:
    return plan is not None and plan[0] in actions


def new_copy(copies: Entries, arguments: Entries, giver: int, expiry: Entries, adds_up: bool) -> Entries:
    """Equal copies that add up are told apart by the lowest serial that is free."""
    taken = {copy[3] for copy in copies if copy[:3] == (arguments, giver, expiry)} if adds_up else set()
    return arguments, giver, expiry, min(set(range(len(taken) + 1)) - taken)


def with_copy(copies: Entries, copy: Entries) -> Entries:
    return copies if copy in copies else merge(copies, (copy,))


def has_copy(copies: Entries, arguments: Entries) -> bool:
    return any(copy[0] == arguments for copy in copies)


def first_copy(copies: Entries, name: str) -> Any:
    if not copies:
        raise Fault("no-entry", f"This thing has no {name}.", f"Ask first with `has {name}`.")
    return copies[0]


def strength(arguments: Entries) -> Entries:
    """What makes one copy of a tag higher than another. Dice go by their average, explosions aside."""
    return tuple(
        average(each._replace(terms=tuple(term._replace(explode=()) for term in each.terms)))
        if isinstance(each, terms.Dice)
        else each
        for each in arguments
    )


def highest_copies(pairs: Entries) -> Entries:
    return tuple(sorted(pairs, key=lambda pair: strength(pair[0][0]), reverse=True))


def counted_through(state: Mapping[Entries, Any], bearer: int, source: Entries) -> Entries:
    """The keys of the state that a thing has only because of one copy, through any number of `counts as`."""

    def comes_from_it(copy: Entries) -> bool:
        while copy[2] != source and isinstance(copy[2][1], tuple):
            copy = copy[2][1]
        return bool(copy[2] == source)

    return tuple(sorted(key for key in state if key[0] == bearer and comes_from_it(key[1])))


def expired(column: Mapping[int, Entries], event: str, actor: object) -> Entries:
    if not column:
        return ()
    ended = ((event, actor), (event, -1))
    return tuple(
        sorted([(bearer, copy) for bearer, copies in column.items() for copy in copies if copy[2] in ended])
    )


# ---------------------------------------------------------------- clashes and choices


class Candidate(NamedTuple):
    """A rule that sets a value or replaces a step."""

    name: str
    span: Span
    outranks: frozenset[int]


def settle(claims: Entries, rules: tuple[Candidate, ...], deed: str) -> Any:
    """The claim, a (rule's number, value, ...), that has the last word."""
    standing = [
        claim for claim in claims if not any(claim[0] in rules[other[0]].outranks for other in claims)
    ]
    first = standing[0]
    for claim in standing:
        if claim[1] != first[1]:
            a, b = rules[first[0]], rules[claim[0]]
            if a is b:
                message, hint = f"Two copies of {a.name} {deed}.", f"Add `stacks highest` to {a.name}."
                raise Fault("clash", message, hint, Label(a.span, "this rule"))
            hint = f"Give one the last word: write `follows {a.name}` in {b.name}, or in an `extend` of it."
            raise Fault(
                "clash", f"{a.name} and {b.name} {deed}.", hint, Label(a.span, a.name), Label(b.span, b.name)
            )
    return first


def _best_first(scores: Entries) -> list[int]:
    return sorted(range(len(scores)), key=scores.__getitem__, reverse=True)


def pick_one(options: Entries, scores: Entries, _: None) -> Any:
    if not options:
        raise Fault("no-options", "There is nothing to choose from.", "To allow that, write `may choose`.")
    return options[scores.index(max(scores))]


def pick_maybe(options: Entries, scores: Entries, _: None) -> Any:
    return pick_one(options, scores, None) if options and max(scores) > 0 else None


def pick_some(options: Entries, scores: Entries, most: int | None) -> Entries:
    wanted = [at for at in _best_first(scores) if scores[at] > 0]
    return tuple([options[at] for at in sorted(wanted if most is None else wanted[: max(most, 0)])])


def pick_order(options: Entries, scores: Entries, _: None) -> Entries:
    return tuple([options[at] for at in _best_first(scores)])


_BORROWED = (abs, all, any, len, max, min, sorted, sum, tuple, math.ceil, math.floor)
_POOLS = (
    pools.join,
    pools.shift_pool,
    pools.keep_highest,
    pools.keep_lowest,
    pools.rerollable,
    pools.without,
)

NAMESPACE: dict[str, Any] = {
    "__builtins__": {},
    **{
        name: value for name, value in dict(globals()).items() if getattr(value, "__module__", "") == __name__
    },
    **{function.__name__: function for function in (*_BORROWED, *_POOLS)},
    "dice": lru_cache(1024)(terms.plain),
    "with_number": lru_cache(1024)(terms.with_number),
    "add_dice": lru_cache(1024)(terms.add),
    "negate_dice": terms.negate,
    "shift_dice": terms.shift,
    "multiply_dice": terms.multiply_dice,
}
"""All that linked rules can call. Python's own built-ins are not in it."""
