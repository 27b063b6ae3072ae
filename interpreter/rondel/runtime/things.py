"""Things, the copies of tags on them, and the settling of rules that disagree.

A copy is (arguments, giver, expiry, serial). A tag's column holds each thing's copies in ascending order, and
has no entry for a thing without any. A column of a tag's state is keyed by (thing, copy). So is its
column of timers, where a copy with a counted duration has how many are left, and its phase.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Fault, Label
from rondel.dice.terms import Dice, unexploded
from rondel.model import symbols as sym
from rondel.model.ranking import followed_by
from rondel.runtime.lists import Entries, merge
from rondel.runtime.meter import COPIED_PER_STEP, Meter, bulk
from rondel.runtime.rolling import average

NO_ONE = -1
FOR_GOOD = ("", NO_ONE)
THIS_ACTION = ("this action", NO_ONE)

_FRESH, _BEGUN, _BETWEEN = range(3)

PER_TEMPLATE = limits.THINGS + 1


def thing(template: int, count: int) -> int:
    if count > limits.THINGS:
        raise limits.exceeded("things of one sort", limits.THINGS)
    return template * PER_TEMPLATE + count


def made_from(thing: int | None, templates: frozenset[int]) -> bool:
    return thing is not None and thing // PER_TEMPLATE in templates


def things_in(value: Any) -> list[int]:
    """The things in a value that holds one, maybe one, or lists of them."""
    if type(value) is tuple:
        return [thing for entry in value for thing in things_in(entry)]
    return [] if value is None else [value]


def carriers(meter: Meter, holder: int, *fields: Mapping[int, Any]) -> Entries:
    """A thing, and after it each item in these active fields, followed by that item's own; each once."""
    found: dict[int, None] = {}
    waiting = [holder]
    while waiting:
        meter.pay(len(fields))
        if (each := waiting.pop()) not in found:
            found[each] = None
            for field in reversed(fields):
                if each in field:
                    waiting += things_in(field[each])[::-1]
    return tuple(found)


# ---------------------------------------------------------------- copies


def moment(timing: str, event: sym.Procedure) -> str:
    return f"{timing} {event.qualified}"


def through(tag: sym.Tag) -> str:
    """With the copy that it comes from, this is a counted copy's expiry; so each has state of its own."""
    return f"through {tag.qualified}"


def counting(duration: sym.Duration) -> str:
    return f"for {duration.qualified}"


def skipped(duration: sym.Duration) -> list[str]:
    """The moments that never come when a plain `counts` line stands in for a whole one."""
    return [moment(timing, event) for event in duration.bounds for timing in ("before", "after")]


def new_copy(
    meter: Meter, copies: Entries, arguments: Entries, giver: int, expiry: Entries, adds_up: bool
) -> Entries:
    """Equal copies that add up are told apart by the lowest serial that is free."""
    if not copies:
        return arguments, giver, expiry, 0
    meter.pay(len(copies) * (1 + bulk(arguments, limits.BULK)[0] // COPIED_PER_STEP))
    taken = {copy[3] for copy in copies if copy[:3] == (arguments, giver, expiry)} if adds_up else set()
    return arguments, giver, expiry, min(set(range(len(taken) + 1)) - taken)


def with_copy(meter: Meter, copies: Entries, copy: Entries) -> Entries:
    return copies if copy in copies else merge(meter, copies, (copy,))


def has_copy(meter: Meter, copies: Entries, arguments: Entries) -> bool:
    meter.pay(len(copies))
    return any(copy[0] == arguments for copy in copies)


def first_copy(copies: Entries, name: str) -> Any:
    if not copies:
        raise Fault("no-entry", f"This thing has no {name}.", f"Ask first with `has {name}`.")
    return copies[0]


def ranked(meter: Meter, pairs: Sequence[Entries], highest_first: bool) -> Entries:
    """Some (copy, thing) pairs, by their arguments. Dice go by their average, explosions aside."""

    def height(argument: Any) -> Any:
        if not isinstance(argument, Dice):
            return argument
        return average(meter, unexploded(argument))

    if len(pairs) < 2:
        return tuple(pairs)
    meter.pay(3 * len(pairs))
    return tuple(sorted(pairs, key=lambda pair: tuple(map(height, pair[0][0])), reverse=highest_first))


def stacked(meter: Meter, copies: Entries, stacking: sym.Stacking) -> Entries:
    """Those of one thing's copies that count."""
    meter.pay(1 + len(copies))
    if stacking == "once per argument":
        return tuple([next(alike) for _, alike in groupby(sorted(copies, key=itemgetter(0)), itemgetter(0))])
    if stacking == "highest":
        return tuple([copy for copy, _ in ranked(meter, [(copy, None) for copy in copies], True)[:1]])
    return copies[:1] if stacking == "once" else copies


def counted_through(meter: Meter, state: Mapping[Entries, Any], bearer: int, source: Entries) -> Entries:
    """The keys of the state that a thing has only because of one copy, through any number of `counts as`."""

    def comes_from_it(copy: Entries) -> bool:
        while copy[2] != source and isinstance(copy[2][1], tuple):
            copy = copy[2][1]
        return bool(copy[2] == source)

    meter.pay(len(state))
    return tuple([key for key in state if key[0] == bearer and comes_from_it(key[1])])


def expired(meter: Meter, column: Mapping[int, Entries], moment: str, actor: object) -> Entries:
    """The (thing, copy) pairs that last until this moment."""
    if not column:
        return ()
    meter.pay(sum(map(len, column.values())))
    ended = ((moment, actor), (moment, NO_ONE))
    return tuple(
        sorted([(bearer, copy) for bearer, copies in column.items() for copy in copies if copy[2] in ended])
    )


def waiting(meter: Meter, column: Mapping[int, Entries], time: str, actor: object) -> Entries:
    """The (thing, copy) pairs that wait on the actor for a duration or moment; with NO_ONE, on anyone."""
    meter.pay(sum(map(len, column.values())))
    pairs = [(bearer, copy) for bearer, copies in column.items() for copy in copies if copy[2][0] == time]
    return tuple(sorted([pair for pair in pairs if actor in (NO_ONE, pair[1][2][1])]))


def renewed(timer: Entries | None, number: int) -> Entries:
    """A copy that is given again keeps the longer time. One that has begun is not among the new `number`."""
    left, phase = timer or (0, _FRESH)
    return max(left, number + (phase == _BEGUN)), phase


def ticked(timer: Entries, effect: sym.Effect) -> Entries:
    """None are left once the copy has ended. One that began and never finished counts as the next begins."""
    left, phase = timer
    used = {"begin": phase == _BEGUN, "finish": phase != _FRESH, "count": 1, "end": left}[effect]
    return left - used, _BEGUN if effect == "begin" else _BETWEEN if phase or effect == "finish" else _FRESH


def is_too_soon(timer: Entries | None, copy: Entries, duration: sym.Duration, actor: int | None) -> bool:
    """Is this the end of one that had begun before the copy was given? With no actor, it is everyone's."""
    return bool(
        timer and timer[1] == _FRESH and copy[2][0] == counting(duration) and actor in (None, copy[2][1])
    )


# ---------------------------------------------------------------- clashes


def settle(meter: Meter, claims: Sequence[Entries], deed: str) -> Any:
    """Of some (rule, value, ...) claims to set a value or replace a step, the one with the last word."""
    if len(claims) == 1:
        return claims[0]
    # Within one tag, a later line has the last word.
    last = {
        hook.owner: hook for hook in sorted({claim[0] for claim in claims}, key=lambda hook: hook.position)
    }
    outranked = followed_by(last)
    meter.pay(3 * len(claims) + len(outranked))
    standing = {hook for owner, hook in last.items() if owner not in outranked}
    first, *others = (claim for claim in claims if claim[0] in standing)
    for other in others:
        if other[1] != first[1]:
            raise _clash(first[0], other[0], deed)
    return first


def _clash(one: sym.Hook, other: sym.Hook, deed: str) -> Fault:
    a, b = one.owner.name, other.owner.name
    if one is other:
        hint = f"Add `stacks highest` to {a}."
        return Fault("clash", f"Two copies of {a} {deed}.", hint, Label(one.span, "this rule"))
    hint = f"Give one the last word: write `follows {a}` in {b}, or in an `extend` of it."
    return Fault("clash", f"{a} and {b} {deed}.", hint, Label(one.span, a), Label(other.span, b))
