"""Decides whether conditions can all hold at once, as far as comparisons with constants show."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import inf

from rondel.check.scope import identity
from rondel.model import ir
from rondel.model import symbols as sym

Range = tuple[float, float]
"""The least and greatest whole number, either of which may be infinite."""

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def can_hold(sign: str, left: Range, right: Range) -> bool:
    match sign:
        case "<" | "<=":
            return can_hold(_MIRRORED[sign], right, left)
        case ">":
            return left[1] > right[0]
        case ">=":
            return left[1] >= right[0]
        case "==":
            return left[0] <= right[1] and right[0] <= left[1]
    return not left[0] == left[1] == right[0] == right[1]


def conditions_of(hook: sym.Hook) -> list[ir.Expr]:
    """The parts of a rule's `when`, without the variables that hold their sides for the trace."""
    found: list[ir.Expr] = []
    for test in hook.tests:
        sides = {line.var: line.value for line in test.setup}
        condition = test.condition
        if sides and isinstance(condition, ir.Op):
            args = (sides.get(arg, arg) if isinstance(arg, ir.Var) else arg for arg in condition.args)
            condition = condition._replace(args=tuple(args))
        found.append(condition)
    return found


def contradict(conditions: Iterable[ir.Expr]) -> bool:
    """True only if they certainly cannot all hold."""
    ranges: dict[object, Range] = {}
    excluded: list[tuple[object, int]] = []
    for condition in conditions:
        for value, sign, number in _claims(condition, holds=True):
            if (key := _key(value)) is None:
                continue
            low, high = ranges.get(key, (value.value,) * 2 if isinstance(value, ir.Const) else (-inf, inf))
            if sign == "!=":
                excluded.append((key, number))
            if sign in (">", ">=", "=="):
                low = max(low, number + (sign == ">"))
            if sign in ("<", "<=", "=="):
                high = min(high, number - (sign == "<"))
            if low > high:
                return True
            ranges[key] = low, high
    return any(ranges[key] == (number, number) for key, number in excluded)


def _claims(condition: ir.Expr, holds: bool) -> Iterator[tuple[ir.Expr, str, int]]:
    """What must be so, each as a value, a sign and a whole number."""
    match condition:
        case ir.Op("not", (inner,)):
            yield from _claims(inner, not holds)
        case ir.Op("and" | "or" as word, parts):
            if holds == (word == "and"):
                for part in parts:
                    yield from _claims(part, holds)
        case ir.Op(sign, (left, right)) if sign in _MIRRORED:
            sign = sign if holds else _NEGATED[sign]
            if isinstance(left, ir.Const):
                left, sign, right = right, _MIRRORED[sign], left
            whole = left.type.form in ("number", "enum", "flag")
            if whole and isinstance(right, ir.Const) and isinstance(right.value, int):
                yield left, sign, right.value
        case _:
            yield condition, "==", int(holds)


def _key(value: ir.Expr) -> object:
    if isinstance(value, ir.Op) and value.name in ("has", "is_a", "is_none", "total", "count"):
        keys = tuple(map(identity, value.args))
        return None if None in keys else (value.name, keys)
    return identity(value)
