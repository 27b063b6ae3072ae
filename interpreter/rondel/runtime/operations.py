"""Every operation on values, by its name in a checked program. No value is ever changed in place."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import lru_cache
from types import MethodType
from typing import Any, TypeAlias

from rondel.dice import pools, terms
from rondel.model import symbols as sym
from rondel.model.types import Type
from rondel.runtime import lists, numbers, rolling, things
from rondel.runtime.meter import Meter, bounded, weighed
from rondel.runtime.numbers import divisor, nearest, root, whole

Operations: TypeAlias = dict[str, Callable[..., Any]]

_FREE: Operations = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "not": operator.not_,
    "min": min,
    "max": max,
    "is_none": lambda value: value is None,
    "become": lambda _, value: value,
    # numbers
    "add": numbers.add,
    "subtract": numbers.subtract,
    "multiply": lambda a, b: whole(a * b),
    "mod": lambda a, b: a % divisor(b),
    "negate": operator.neg,
    "abs": abs,
    "root": root,
    "floor": lambda a: whole(math.floor(a)),
    "ceil": lambda a: whole(math.ceil(a)),
    "round": nearest,
    "rounded down": lambda a, factor: whole(math.floor(a * factor)),
    "rounded up": lambda a, factor: whole(math.ceil(a * factor)),
    # records and lists
    "tuple": lambda *entries: entries,
    "each": tuple,
    "item": operator.getitem,
    "at": operator.getitem,
    "nth": lists.nth,
    "count": len,
    "first": lambda entries: entries[0] if entries else None,
    "last": lambda entries: entries[-1] if entries else None,
    "by_key": lists.by_key,
    "pick_one": lists.pick_one,
    "pick_maybe": lists.pick_maybe,
    "pick_some": lists.pick_some,
    "pick_order": lists.pick_order,
    # dice
    "dice": lru_cache(1024)(terms.plain),
    "with_number": lru_cache(1024)(terms.with_number),
    "shift_dice": terms.shift,
    "shift_pool": rolling.shift_pool,
    "total": operator.itemgetter(0),
    "faces": operator.itemgetter(1),
    # things
    "thing": things.thing,
    "made_from": things.made_from,
    "first_copy": things.first_copy,
    "renewed": things.renewed,
    "ticked": things.ticked,
    "is_too_soon": things.is_too_soon,
}

_METERED: Operations = {
    "bounded": bounded,
    "weighed": weighed,
    # fractions
    "add fractions": numbers.add_fractions,
    "subtract fractions": numbers.subtract_fractions,
    "multiply fractions": numbers.multiply_fractions,
    "sum fractions": lists.total_of_fractions,
    "divide": numbers.divide,
    # lists
    "in": lists.has,
    "not in": lists.lacks,
    "any": lambda meter, entries: any(lists.visited(meter, entries)),
    "all": lambda meter, entries: all(lists.visited(meter, entries)),
    "max_of": lambda meter, entries: max(lists.visited(meter, entries), default=None),
    "min_of": lambda meter, entries: min(lists.visited(meter, entries), default=None),
    "visited": lists.visited,
    "sum": lists.total,
    "range": lists.stretch,
    "sorted": lists.in_order,
    **{
        function.__name__: function
        for function in (
            *(lists.filled, lists.with_item, lists.with_nth, lists.concat, lists.merge, lists.remove),
            *(lists.distinct, lists.joined, lists.first_few, lists.last_few, lists.highest, lists.lowest),
            *(lists.position, rolling.throw, rolling.average, rolling.rerollable, rolling.without),
            *(rolling.showing, rolling.worked_out, rolling.group),
            *(rolling.add_up_members, rolling.add_up_records),
            *(things.carriers, things.new_copy, things.with_copy, things.has_copy, things.ranked),
            *(things.counted_through, things.expired, things.settle, things.waiting, things.stacked),
        )
    },
    # dice
    "add_dice": rolling.on_dice(terms.add),
    "negate_dice": rolling.on_dice(terms.negate),
    "scale_dice": rolling.on_dice(terms.scale, steps=20),
    "multiply_dice": rolling.on_dice(terms.multiply_dice),
    "join": rolling.on_pool(pools.join),
    "keep_highest": rolling.on_pool(pools.keep_highest),
    "keep_lowest": rolling.on_pool(pools.keep_lowest),
}

NAMES = frozenset({*_FREE, *_METERED})

_COMPARING = frozenset({"==", "!=", "<", "<=", ">", ">=", "min", "max"})
_SEARCHING = frozenset(
    {
        "in",
        "not in",
        "position",
        "max_of",
        "min_of",
        "sorted",
        "merge",
        "remove",
        "distinct",
        "highest",
        "lowest",
    }
)
PREPARED = _COMPARING | _SEARCHING
_SCALARS = frozenset({"number", "flag", "enum", "thing", "text"})
"""The forms of value that never cost more than a step."""
BUILDING = frozenset({"tuple", "each", "concat", "merge", "filled", "with_item", "with_nth"})


def operations(meter: Meter) -> Operations:
    """All of them, paying into this meter."""
    return _FREE | {name: MethodType(function, meter) for name, function in _METERED.items()}


def variant(name: str, result: Type) -> str:
    """Whole numbers have quicker arithmetic of their own."""
    return f"{name} fractions" if result.form == "fraction" and f"{name} fractions" in NAMES else name


def preparation(name: str, operand: Type) -> str | None:
    """The operation that pays for an operand first, where its own operation cannot tell the cost."""
    if name not in PREPARED or operand.form in _SCALARS:
        return None
    if operand.present.form in ("list", "deck", "per"):
        return "weighed" if _is_heavy(operand.present.item) else "visited" if name in _COMPARING else None
    return "weighed" if operand.present.form != "fraction" and _is_heavy(operand) else None


def preparations(name: str, operands: Sequence[Type]) -> dict[int, str]:
    return {at: how for at, of in enumerate(operands) if (how := preparation(name, of))}


def is_bounded(name: str, result: Type) -> bool:
    """Must this operation's result be held to the limit on lists within lists?"""
    return name in BUILDING and _nests(result, 0)


def steps_to_keep(entry: Type) -> float:
    """For the memory of a new entry of a list, beyond what a number takes."""
    if entry.present.form in _SCALARS:
        return 0
    return 1 + sum(0.5 + len(_parts(part.present)) for part in _parts(entry.present))


def _parts(of: Type) -> Sequence[Type]:
    if of.form == "record":
        return [field.type for field in of.record.fields.values()]
    if of.form == "plan" and isinstance(action := of.symbol, sym.Procedure):
        return [param.var.type for each in (action, *action.members) for param in each.params]
    return [of.inner] if of.inner else []


def _nests(of: Type, depth: int) -> bool:
    """Can it hold a list within anything, a plan within a plan, or any value three deep?"""
    if of.form in _SCALARS:
        return False
    of = of.present
    if depth and of.form in ("list", "deck"):
        return True
    if of.form == "plan":
        return not of.symbol or any(part.present.form == "plan" or _nests(part, 1) for part in _parts(of))
    return any(depth >= 2 or _nests(part, depth + 1) for part in _parts(of))


def _is_heavy(of: Type) -> bool:
    """Can comparing two of these take more than a step?"""
    of = of.present
    if of.form in ("fraction", "tag", "grant") or of.is_pool or of.is_dice or _nests(of, 1):
        return True
    return any(map(_is_heavy, _parts(of))) or (of.form == "per" and len(of.enum.members) > 50)
