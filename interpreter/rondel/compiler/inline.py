"""The commonest operations as Python expressions, which saves a call. The rest call the runtime."""

from __future__ import annotations

from rondel.compiler import ir
from rondel.runtime.things import PER_TEMPLATE

_FORMS = {
    **{sign: f"({{0}} {sign} {{1}})" for sign in ("==", "!=", "<", "<=", ">", ">=", "and", "or")},
    "not": "(not {0})",
    "if": "({1} if {0} else {2})",
    "otherwise": "(op_if_present({0}) or ({1},))[0]",
    "add_score": "({0} + {1})",
    "offset": "({0} - {1})",
    "quotient": "({0} // {1})",
    "negate": "(-{0})",
    "item": "{0}[{1}]",
    "at": "{0}[{1}]",
    "field": "{0}[{1}]",
    "get": "{0}.get({1}, {2})",
    "has_entry": "({1} in {0})",
    "any_entry": "(not not {0})",
    "followed_by": "({0} + {1})",
    "copied": "{0}.copy()",
    "first": "({0} or (None,))[0]",
    "last": "({0} or (None,))[-1]",
    "total": "{0}[0]",
    "faces": "{0}[1]",
}
_ON_SHORT_LISTS = {
    "in": "({0} in {1})",
    "not in": "({0} not in {1})",
    "any": "any({0})",
    "all": "all({0})",
    "max_of": "max({0}, default=None)",
    "min_of": "min({0}, default=None)",
}
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*"}
_SMALL = 2**30 - 1
"""Python compares numbers up to this size several times as fast, and nearly all are."""


def spell(operation: ir.Op, args: list[str], may_assign: bool) -> str | None:
    name = operation.name
    if name == "tuple":
        return f"({''.join(f'{arg}, ' for arg in args)})"
    if name == "sum" and _is_short(operation.args[0]):
        return f"whole(sum({args[0]}))"
    if name in _SIGNS:
        result = f"{args[0]} {_SIGNS[name]} {args[1]}"
        if not may_assign:
            return f"whole({result})"
        if name != "multiply" and isinstance(step := operation.args[1], ir.Const) and type(step.value) is int:
            # A number in range can leave it only on the side that it moves to.
            within = f"< {_SMALL}" if (step.value > 0) == (name == "add") else f"> -{_SMALL}"
            return f"(n if (n := {result}) {within} else whole(n))"
        return f"(n if -{_SMALL} < (n := {result}) < {_SMALL} else whole(n))"
    if name == "is_none" and isinstance(operation.args[0], ir.Var | ir.Call):
        return f"({args[0]} is None)"
    if name == "is_none":
        return f"({args[0]} == None)"  # Python warns of `3 is None`.
    if name in ("min", "max") and len(args) == 2 and may_assign:
        for simple, plain, other in zip(operation.args, args, args[::-1], strict=True):
            if isinstance(simple, ir.Var | ir.Const):
                return f"(n if (n := {other}) {'<' if name == 'min' else '>'} {plain} else {plain})"
    if name == "made_from" and isinstance(operation.args[0], ir.Var):
        return f"({args[0]} is not None and {args[0]} // {PER_TEMPLATE} in {args[1]})"
    if name == "otherwise" and may_assign:
        return f"({args[1]} if (n := {args[0]}) is None else n)"
    if name in _ON_SHORT_LISTS and _is_short(operation.args[-1]):
        return _ON_SHORT_LISTS[name].format(*args)
    return _FORMS[name].format(*args) if name in _FORMS else None


def _is_short(entries: ir.Expr) -> bool:
    """Is it too short to pay for, or paid for already?"""
    if isinstance(entries, ir.Const):
        return len(entries.value or ()) < 100
    return isinstance(entries, ir.Each) or (isinstance(entries, ir.Op) and entries.name == "tuple")
