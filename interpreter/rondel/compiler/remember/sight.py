"""All that a routine, with those that it calls, can see of the state of play.

The less that is, the more often a remembered answer serves. So a routine that only asks whether its
argument's list is empty is taken to see just that, and not the list, nor that of any other thing. It is sound
because every mention of a shared variable or column lies within one of the routine's looks.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rondel.compiler import ir
from rondel.model import symbols as sym
from rondel.runtime.lists import SHORT
from rondel.runtime.things import PER_TEMPLATE

VIEWS = {
    **{sign: f"({{0}} {sign} {{1}})" for sign in ("==", "!=", "<", "<=", ">", ">=")},
    "is_none": "({0} is None)",
    "made_from": f"({{0}} is not None and {{0}} // {PER_TEMPLATE} in {{1}})",
    "item": "{0}[{1}]",
    "at": "{0}[{1}]",
    "first": "({0} or (None,))[0]",
    "count": "len({0})",
    "quotient": "({0} // {1})",
    "sum": f"whole(sum({{0}}) if len({{0}}) <= {SHORT} else no_key())",
}
"""Operations that take no steps and tell less than their operand, as Python."""
_TAKING_NONE = frozenset({"==", "!=", "is_none", "made_from"})
_AVERAGING = frozenset({"average", "ranked", "stacked"})
_ACTING = frozenset({ir.Store, ir.Throw, ir.Draw, ir.Choose})
_MOST_LOOKS = 300
_MOST_WORK = 300_000
"""Parts and looks that are gone through, in all. Past that, no more routines are looked into."""

WHOLE = ir.Var("", ir.NO_VALUE.type)
"""In a view, the value that is looked at."""
ANY_ENTRY = ir.Var("", ir.NO_VALUE.type)
"""The view of a column that only asks whether it is empty."""


class Look(NamedTuple):
    var: ir.Var
    """A shared variable or a column."""
    key: ir.Var | ir.Const | None = None
    """A parameter or a constant. With none, it looks at every entry of a column."""
    view: ir.Expr = WHOLE


@dataclass
class Sight:
    """Each is a set with a fixed order."""

    looks: dict[Look, None] = field(default_factory=dict)
    points: dict[sym.Point, None] = field(default_factory=dict)
    """What it may count."""
    depths: dict[Hashable, None] = field(default_factory=dict)
    """The counters of calls in progress that it may meet."""
    averages: bool = False
    """An average costs fewer steps if the run has taken it before."""


class Sights:
    def __init__(self) -> None:
        self._found: dict[ir.Routine, Sight | None] = {}
        self._work = 0

    def of(self, routine: ir.Routine) -> Sight | None:
        """None if it can do more than look and count, or sees too much."""
        for each in ir.callees_first([routine], done=self._found):
            self._found[each] = self._find(each)
        return self._found[routine]

    def _find(self, routine: ir.Routine) -> Sight | None:
        sight = Sight()
        # A routine that may call itself is taken together with all that it calls.
        for each in ir.callees_first([routine]) if routine.recursive else [routine]:
            if self._work > _MOST_WORK or any(var.reach != "local" for var in each.survey.sets):
                return None
            parts = ir.walk(each.body)
            self._work += len(parts)
            if not _ACTING.isdisjoint(map(type, parts)):
                return None
            keys = set() if routine.recursive else _steady_params(each, parts)
            _add_own(sight, each, parts, keys)
            for call in () if routine.recursive else filter(ir.callee_of, parts):
                if not self._add_call(sight, call, keys):
                    return None
        sight.looks = dict.fromkeys(look for look in sight.looks if not _is_covered(look, sight.looks))
        return sight if len(sight.looks) <= _MOST_LOOKS else None

    def _add_call(self, sight: Sight, call: Any, keys: set[ir.Var]) -> bool:
        callee = ir.callee_of(call)
        if not (callee and (inner := self._found.get(callee))) or self._work > _MOST_WORK:
            return False
        passed: dict[object, ir.Expr] = dict(zip(callee.params, call.args, strict=True))
        for look in inner.looks:
            is_passed = type(look.key) is ir.Var
            sight.looks[look._replace(key=_key(passed[look.key], keys)) if is_passed else look] = None
        sight.points |= inner.points
        sight.depths |= inner.depths
        sight.averages |= inner.averages
        self._work += len(inner.looks) + len(inner.points)
        return True


def _steady_params(routine: ir.Routine, parts: list[Any]) -> set[ir.Var]:
    """Those that stand for their argument throughout."""
    return set(routine.params).difference(routine.survey.sets, [p.var for p in parts if type(p) is ir.Each])


def _add_own(sight: Sight, routine: ir.Routine, parts: list[Any], keys: set[ir.Var]) -> None:
    if routine.recursive and routine.counter:
        sight.depths[routine.counter] = None
    sight.points |= {part.point: None for part in parts if type(part) is ir.Count}
    sight.averages |= any(type(part) is ir.Op and part.name in _AVERAGING for part in parts)
    waiting: list[Any] = list(routine.body)
    for part in waiting:
        if look := _look(part, keys, waiting):
            sight.looks[look] = None
        elif type(part) is tuple or type(part) in ir.NODES:
            waiting += part


def _look(part: object, keys: set[ir.Var], waiting: list[Any]) -> Look | None:
    """The look that a whole expression is, if it is one. Its key and default join `waiting`."""
    if type(part) is ir.Var:
        return None if part.reach == "local" else Look(part)
    if type(part) is not ir.Op:
        return None
    name, args, _ = part
    if name in ("field", "get") and type(args[0]) is ir.Var and args[0].reach == "column":
        waiting += args[1:]
        return Look(args[0], _key(args[1], keys))
    if name == "any_entry" and type(args[0]) is ir.Var:
        return Look(args[0], view=ANY_ENTRY)
    unknown = [arg for arg in args if not _is_small_constant(arg)] if name in VIEWS else []
    if len(unknown) != 1 or (name not in _TAKING_NONE and _may_be_none(unknown[0])):
        return None
    inner = _look(unknown[0], keys, waiting)
    if not inner or inner.view is ANY_ENTRY:
        return inner
    view = ir.Op(name, tuple([inner.view if arg is unknown[0] else arg for arg in args]))
    return inner._replace(view=view)


def _may_be_none(value: ir.Expr) -> bool:
    """The test that guards it would not be part of the look, so its key would often fail."""
    if type(value) is ir.Op and value.name in ("field", "get"):
        return _may_be_none(value.args[0])
    return value.type.form == "optional" or (type(value) is ir.Op and value.name == "first")


def _is_small_constant(value: ir.Expr) -> bool:
    if type(value) is not ir.Const:
        return False
    return value.value in (None, ()) or type(value.value) in (int, bool, frozenset)


def _key(key: ir.Expr, keys: set[ir.Var]) -> ir.Var | ir.Const | None:
    if type(key) is ir.Const:
        return ir.Const(key.value)
    return key if type(key) is ir.Var and key in keys else None


def _is_covered(look: Look, looks: dict[Look, None]) -> bool:
    wider = Look(look.var), look._replace(view=WHOLE), look._replace(key=None)
    return any(each != look and each in looks for each in wider)
