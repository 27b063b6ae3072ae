"""Replaces an operation by its value, or by a simpler one.

An operation is pure, so its value on constants is its value in every run. The other rewrites are identities,
which hold because every number is already within the limit, and which drop no operand that may fail.
"""

from __future__ import annotations

from typing import TypeAlias

from rondel.base.diagnostics import Fault
from rondel.compiler import ir
from rondel.compiler.intrinsics import linked_operations
from rondel.model.types import NUMBER, Type
from rondel.runtime.meter import Meter
from rondel.runtime.operations import Operations

Args: TypeAlias = tuple[ir.Expr, ...]
LAZY = frozenset({"and", "or", "if", "otherwise"})
"""The operations that work out only the side that they need."""

_STEPS = 1_000_000
"""For all the folding of one pass. What is left then stays as it is."""


class Folder:
    def __init__(self, is_on: bool) -> None:
        self._is_on = is_on
        self._meter = Meter(_STEPS)
        self._operations: Operations = {}

    def fold(self, name: str, args: Args, type_: Type) -> ir.Expr:
        """This operation, as simply as it can be written."""
        if not self._is_on:
            return ir.Op(name, args, type_)
        if name in _IDENTITIES and (simpler := _IDENTITIES[name](name, args, type_)):
            return simpler
        values = []
        for arg in args:
            if type(arg) is not ir.Const:
                return ir.made(ir.Op, (name, args, type_))
            values.append(arg.value)
        self._operations = self._operations or linked_operations(self._meter)
        try:
            if self._meter.left >= 0 and name in self._operations:
                return ir.made(ir.Const, (self._operations[name](*values), type_))
        except UNGUARDED:
            pass
        return ir.Op(name, args, type_)


UNGUARDED = (Fault, LookupError, TypeError, AttributeError, ValueError)
"""What working something out ahead of its guard can raise: its operand may be none, or of the wrong kind."""


def _deciding(name: str, args: Args, _: Type) -> ir.Expr | None:
    first, second = args[:2]
    if type(first) is ir.Const:
        return args[deciding_operand(name, first.value)]
    is_idle = name in ("and", "or") and type(second) is ir.Const and second.value is (name == "and")
    return first if is_idle else None


def deciding_operand(name: str, first: object) -> int:
    """Which operand gives the value of one of the `LAZY` operations."""
    if name == "if":
        return 1 if first else 2
    return int(first is None if name == "otherwise" else bool(first) == (name == "and"))


def _adding_nothing(name: str, args: Args, _: Type) -> ir.Expr | None:
    first, second = args
    if type(first) is ir.Const and first.value == 0 and name in ("add", "add_score"):
        return second
    return first if type(second) is ir.Const and second.value == 0 else None


def _entry(name: str, args: Args, type_: Type) -> ir.Expr | None:
    entries, key = args
    if type(entries) is ir.Op and entries.name == "tuple" and type(key) is ir.Const:
        is_plain = all(isinstance(each, ir.Var | ir.Const) for each in entries.args)
        return entries.args[key.value] if is_plain and isinstance(key.value, int) else None
    if name == "at" and type(entries) is ir.Const and isinstance(cells := entries.value, tuple):
        is_uniform = len(cells) <= 100 and len(set(cells)) == 1 and not ir.may_fail(key)
        return ir.Const(cells[0], type_) if is_uniform else None
    return None


def _rarer(name: str, args: Args, type_: Type) -> ir.Expr | None:
    match name, args:
        case "floor" | "ceil", (ir.Op("divide", (above, below)),) if above.type == below.type == NUMBER:
            return ir.Op(f"{name}_divide", (above, below), type_)
        case "floor_divide", (_, ir.Const(below)) if below:
            return ir.Op("quotient", args, type_) if type(args[0]) is not ir.Const else None
        case "get", (ir.Const(column), key, default) if not column and not ir.may_fail(key):
            return default
        case "distinct", (ir.Op("tuple", (_,)) as only,):
            return only
        case "distinct", (ir.Each() as some,) if _has_no_repeats(some):
            return some
    return None


def _has_no_repeats(entries: ir.Expr) -> bool:
    if type(entries) is ir.Each:
        return entries.result is entries.var and _has_no_repeats(entries.source)
    if type(entries) is not ir.Const or type(entries.value) is not tuple or len(entries.value) > 100:
        return False
    return len({entry for entry in entries.value if type(entry) is int}) == len(entries.value)


_IDENTITIES = {
    **dict.fromkeys(LAZY, _deciding),
    **dict.fromkeys(("add", "add_score", "subtract", "offset"), _adding_nothing),
    **dict.fromkeys(("item", "at"), _entry),
    **dict.fromkeys(("floor", "ceil", "floor_divide", "get", "distinct"), _rarer),
}
"""By the name of the operation, since trying each pattern in turn would be most of the work."""
