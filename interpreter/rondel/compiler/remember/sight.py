"""All that a routine, with those that it calls, can see of the state of play.

The less that is, the more often a remembered answer serves. So a routine that only asks whether its
argument's list is empty is taken to see just that, and not the list, nor that of any other thing. It is sound
because every mention of a shared variable or column lies within one of the routine's looks.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from rondel.compiler import ir
from rondel.model import symbols as sym

_MOST_LOOKS = 300
_MOST_WORK = 300_000
"""Looks that are passed on to callers, in all. Past that, no more routines are looked into."""
_ON_NONE = frozenset({"==", "!=", "is_none", "made_from", "plan_among"})
_NARROWING = _ON_NONE | {
    "<",
    "<=",
    ">",
    ">=",
    "count",
    "item",
    "at",
    "quotient",
    "subtract",
    "first",
    "min",
    "max",
}
"""With constants for their other operands, these take no time, and are not metered."""
_AVERAGING = frozenset({"average", "ranked", "stacked"})
_CHANGING = frozenset({ir.Store, ir.Throw, ir.Draw, ir.Choose})

HOLE = ir.Var("", ir.NO_VALUE.type)


class Look(NamedTuple):
    var: ir.Var
    """A shared variable or a column."""
    key: ir.Var | ir.Const | None = None
    """A parameter or a constant. With none, it looks at every entry of a column."""
    view: ir.Expr = HOLE
    """What it makes of the value, which stands in the HOLE."""
    at_entries: bool = True
    """Otherwise the value is the variable or column itself."""


class Sight(NamedTuple):
    looks: dict[Look, None]
    points: dict[sym.Point, None]
    """What it may count."""
    hidden: dict[object, None]
    """The counters of the calls in progress that it may meet; and "paid for", if it may take an average."""


class Sights:
    def __init__(self) -> None:
        self._found: dict[ir.Routine, Sight | None] = {}
        self._work = 0

    def of(self, routine: ir.Routine) -> Sight | None:
        """None if it can do more than look and count, or sees too much."""
        for each in ir.callees_first([routine], done=self._found):
            self._found[each] = None if self._work > _MOST_WORK else self._find(each)
        return self._found[routine]

    def _find(self, routine: ir.Routine) -> Sight | None:
        # What is on a circle is taken together, and none of its parameters is followed.
        members = ir.callees_first([routine]) if routine.recursive else [routine]
        sight = Sight({}, {}, {})
        for each in members:
            changed = each.survey.sets
            if any(var.reach != "local" for var in changed):
                return None
            keys = set() if routine.recursive else set(each.params).difference(changed)
            if each.recursive and each.counter:
                sight.hidden[each.counter] = None
            if not self._gather(each.body, keys, sight, follows=not routine.recursive):
                return None
        return sight._replace(looks=_needed(sight.looks)) if len(sight.looks) <= _MOST_LOOKS else None

    def _gather(self, body: ir.Block, keys: set[ir.Var], sight: Sight, follows: bool) -> bool:
        parts: list[Any] = list(body)
        for part in parts:
            sort = type(part)
            if sort is ir.Const:
                continue
            if sort in _CHANGING or self._work > _MOST_WORK:
                return False
            if (sort is ir.Var or sort is ir.Op) and (look := _look(part, keys, parts)):
                sight.looks[look] = None
            elif sort is ir.Op:
                parts += part.args
                if part.name in _AVERAGING:
                    sight.hidden["paid for"] = None
            elif sort is ir.Count:
                sight.points[part.point] = None
            elif sort is tuple or sort in ir.NODES:
                parts += part
                if follows and (callee := ir.callee_of(part)):
                    if not (inner := self._found.get(callee)):
                        return False
                    passed = dict(zip(callee.params, part.args, strict=True))
                    sight.looks.update(dict.fromkeys(_passed_on(inner.looks, passed, keys)))
                    sight.points.update(inner.points)
                    sight.hidden.update(inner.hidden)
                    self._work += sum(map(len, inner))
        self._work += len(parts) // 4
        return True


def _look(value: ir.Expr, keys: set[ir.Var], others: list[Any]) -> Look | None:
    """The look that a whole expression is, if it is one. Any parts that it leaves out go to `others`."""
    if type(value) is ir.Var:
        return None if value.reach == "local" else Look(value, at_entries=value.reach == "column")
    if type(value) is not ir.Op or not value.args:
        return None
    first, *rest = value.args
    if type(first) is ir.Var and first.reach == "column":
        if value.name in ("field", "get"):
            others += rest
            return Look(first, _key(rest[0], keys))
        return Look(first, None, ir.op(value.name, HOLE), False) if value.name == "any_entry" else None
    if value.name not in _NARROWING:
        return None
    unknown = [arg for arg in value.args if not _is_small_constant(arg)]
    if len(unknown) != 1 or (value.name not in _ON_NONE and _may_be_none(unknown[0])):
        return None
    if not (inner := _look(unknown[0], keys, others)):
        return None
    args = tuple(inner.view if arg is unknown[0] else arg for arg in value.args)
    return inner._replace(view=ir.Op(value.name, args))


def _may_be_none(value: ir.Expr) -> bool:
    """A test that guards it would not be part of the look."""
    if type(value) is ir.Op and value.name in ("field", "get"):
        return _may_be_none(value.args[0])
    return value.type.form == "optional" or (type(value) is ir.Op and value.name == "first")


def _is_small_constant(value: ir.Expr) -> bool:
    return type(value) is ir.Const and (
        value.value in (None, ()) or type(value.value) in (int, bool, frozenset)
    )


def _key(key: ir.Expr, keys: set[ir.Var]) -> ir.Var | ir.Const | None:
    if type(key) is ir.Const:
        return ir.Const(key.value)
    return key if type(key) is ir.Var and key in keys else None


def _passed_on(looks: Iterable[Look], passed: dict[ir.Var, ir.Expr], keys: set[ir.Var]) -> Iterable[Look]:
    for look in looks:
        yield look._replace(key=_key(passed[look.key], keys)) if type(look.key) is ir.Var else look


def _needed(looks: dict[Look, None]) -> dict[Look, None]:
    """Without those that a wider one covers."""
    return {
        look: None
        for look in looks
        if not any(
            wider != look and wider in looks
            for wider in (Look(look.var), look._replace(view=HOLE), look._replace(key=None))
        )
    }
