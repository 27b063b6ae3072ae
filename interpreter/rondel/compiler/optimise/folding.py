"""Replaces an operation by its value, or by a simpler one.

An operation is pure, so its value on constants is its value in every run. The other rewrites are identities,
which hold because every number is already within the limit, and which drop no operand that may fail.
"""

from __future__ import annotations

from typing import TypeGuard

from rondel.base.diagnostics import Fault
from rondel.compiler import ir
from rondel.compiler.intrinsics import linked_operations
from rondel.model.types import NUMBER
from rondel.runtime.meter import Meter

_STEPS = 1_000_000
"""For all the folding of one pass. What is left then stays as it is."""


class Folder:
    def __init__(self, is_on: bool) -> None:
        self._is_on = is_on
        self._meter = Meter(_STEPS)
        self._operations = linked_operations(self._meter)

    def fold(self, operation: ir.Op) -> ir.Expr:
        if not self._is_on:
            return operation
        if simpler := _simplified(operation):
            return simpler
        values = [arg.value for arg in operation.args if type(arg) is ir.Const]
        if (
            len(values) < len(operation.args)
            or operation.name not in self._operations
            or self._meter.left < 0
        ):
            return operation
        try:
            return ir.Const(self._operations[operation.name](*values), operation.type)
        except UNGUARDED:
            return operation


UNGUARDED = (Fault, LookupError, TypeError, AttributeError, ValueError)
"""What working something out ahead of its guard can raise: its operand may be none, or of the wrong kind."""


def _simplified(operation: ir.Op) -> ir.Expr | None:
    name, args, type_ = operation
    match name, args:
        case "if", (ir.Const(test), then, otherwise):
            return then if test else otherwise
        case "and" | "or", (ir.Const(test) as first, second):
            return second if bool(test) == (name == "and") else first
        case "and" | "or", (first, ir.Const(test)) if test is (name == "and"):
            return first
        case "otherwise", (ir.Const(found) as first, stand_in):
            return stand_in if found is None else first
        case ("add" | "add_score", (ir.Const(0), other)) | (
            "add" | "add_score" | "subtract" | "offset",
            (other, ir.Const(0)),
        ):
            return other
        case "floor" | "ceil", (ir.Op("divide", (above, below)),) if above.type == below.type == NUMBER:
            return ir.Op(f"{name}_divide", (above, below), type_)
        case "floor_divide", (_, ir.Const(below)) if below:
            return ir.Op("quotient", args, type_) if type(args[0]) is not ir.Const else None
        case "at", (ir.Const([entry, *others]), key) if (
            len(others) < 100 and not ir.may_fail(key) and set(others) <= {entry}
        ):
            return ir.Const(entry, type_)
        case "get", (ir.Const(column), key, default) if not column and not ir.may_fail(key):
            return default
        case "distinct", (ir.Op("tuple", (_,)) as only,):
            return only
        case "item" | "at", (entries, ir.Const(int(at))) if _is_plain_tuple(entries):
            return entries.args[at]
    return None


def _is_plain_tuple(value: ir.Expr) -> TypeGuard[ir.Op]:
    return (
        isinstance(value, ir.Op)
        and value.name == "tuple"
        and all(isinstance(a, ir.Var | ir.Const) for a in value.args)
    )
