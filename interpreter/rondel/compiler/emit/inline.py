"""The commonest operations as Python expressions, which saves a call. The rest call the runtime.

Many take a short list or a small number in their stride, and leave any other to the runtime.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from rondel.base import limits
from rondel.compiler import ir
from rondel.compiler.intrinsics import APPENDED_PER_STEP
from rondel.runtime.lists import SHORT
from rondel.runtime.meter import COPIED_PER_STEP
from rondel.runtime.rolling import FEW_DICE
from rondel.runtime.things import PER_TEMPLATE

if TYPE_CHECKING:
    from rondel.compiler.emit.function import Function

Speller: TypeAlias = Callable[["Function", ir.Op, list[str]], str | None]

_FORMS = {
    **{sign: f"({{0}} {sign} {{1}})" for sign in ("==", "!=", "<", "<=", ">", ">=", "and", "or")},
    "not": "(not {0})",
    "if": "({1} if {0} else {2})",
    "add_score": "({0} + {1})",
    "offset": "({0} - {1})",
    "quotient": "({0} // {1})",
    "negate": "(-{0})",
    "item": "{0}[{1}]",
    "at": "{0}[{1}]",
    "field": "{0}[{1}]",
    "get": "{0}.get({1}, {2})",
    "count": "len({0})",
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
    "sum": "whole(sum({0}))",
    "visited": "{0}",
}
_ASSIGNING = {
    "otherwise": "({1} if (n := {0}) is None else n)",
    "append": f"(n if len(n := {{0}} + ({{1}},)) < {APPENDED_PER_STEP} else op_appended(n))",
    "concat": f"(n if len(n := {{0}} + {{1}}) < {COPIED_PER_STEP} else op_concat(n, ()))",
    "distinct": "(n if len(n := {0}) < 2 else op_distinct(n))",
    "sum": f"whole(sum(n) if len(n := {{0}}) <= {SHORT} else op_sum(n))",
}
"""Each has finished with `n` before anything else can set it."""
_SIGNS = {"add": "+", "subtract": "-", "multiply": "*"}
_SMALL = 2**30 - 1
"""Python compares numbers up to this size several times as fast, and nearly all are."""


def spell(w: Function, op: ir.Op, args: list[str]) -> str | None:
    name = op.name
    if name in _FORMS:
        return _FORMS[name].format(*args)
    if name in _ON_SHORT_LISTS and _is_short(w, op.args[-1]):
        return _ON_SHORT_LISTS[name].format(*args)
    if name in _SPELLERS:
        return _SPELLERS[name](w, op, args)
    if name in _ASSIGNING and w.may_assign:
        return _ASSIGNING[name].format(*args)
    return f"(op_if_present({args[0]}) or ({args[1]},))[0]" if name == "otherwise" else None


def _is_short(w: Function, entries: ir.Expr) -> bool:
    """Is it too short to pay for, or paid for already?"""
    if type(entries) is ir.Const:
        return len(entries.value or ()) < 100
    if type(entries) is ir.Each or (type(entries) is ir.Op and entries.name == "tuple"):
        return True
    return w.extents.of(entries) <= SHORT


def _is_simple(value: ir.Expr) -> bool:
    return type(value) is ir.Var or type(value) is ir.Const


def _twice(w: Function, op: ir.Op, args: list[str]) -> list[tuple[str, str]]:
    """For each operand: how to work it out, and then how to mention it again."""
    names = [text if _is_simple(arg) else w.temporary() for arg, text in zip(op.args, args, strict=True)]
    return [
        (text if name is text else f"({name} := {text})", name)
        for text, name in zip(args, names, strict=True)
    ]


def _arithmetic(w: Function, op: ir.Op, args: list[str]) -> str:
    result, step = f"{args[0]} {_SIGNS[op.name]} {args[1]}", op.args[1]
    if w.extents.of(op) < limits.NUMBER:
        return f"({result})"
    if not w.may_assign:
        return f"whole({result})"
    if op.name != "multiply" and type(step) is ir.Const and type(step.value) is int:
        # A number in range can leave it only on the side that it moves to.
        within = f"< {_SMALL}" if (step.value > 0) == (op.name == "add") else f"> -{_SMALL}"
        return f"(n if (n := {result}) {within} else whole(n))"
    return f"(n if (n := {result}) < {_SMALL} and n > -{_SMALL} else whole(n))"


def _extreme(w: Function, op: ir.Op, args: list[str]) -> str | None:
    if len(args) != 2 or not w.may_assign:
        return None
    (first, a), (second, b) = _twice(w, op, args)
    return f"({a} if {first} {'<=' if op.name == 'min' else '>='} {second} else {b})"


def _nth(w: Function, op: ir.Op, args: list[str]) -> str | None:
    if not w.may_assign:
        return None
    (first, entries), (second, place) = _twice(w, op, args)
    is_there = f"len({first}) >= {second} and {place} > 0"
    return f"({entries}[{place} - 1] if {is_there} else op_nth({entries}, {place}))"


def _search(w: Function, op: ir.Op, args: list[str]) -> str | None:
    if not (w.may_assign and _is_simple(op.args[0])):
        return None
    entry, name = args[0], op.name.replace(" ", "_")
    return f"({entry} {op.name} n if len(n := {args[1]}) <= {SHORT} else op_{name}({entry}, n))"


def _rerollable(w: Function, op: ir.Op, args: list[str]) -> str | None:
    match op.args:
        case ir.Var(), ir.Const((int(face),)):
            is_idle = f"len({args[0]}[1]) < {FEW_DICE} and {face} not in {args[0]}[1]"
            return f"(() if {is_idle} else op_rerollable({args[0]}, {args[1]}))"
    return None


def _is_none(w: Function, op: ir.Op, args: list[str]) -> str:
    # Python warns of `3 is None`.
    return f"({args[0]} {'is' if args[0][0].islower() else '=='} None)"


def _made_from(w: Function, op: ir.Op, args: list[str]) -> str | None:
    if type(op.args[0]) is not ir.Var:
        return None
    return f"({args[0]} is not None and {args[0]} // {PER_TEMPLATE} in {args[1]})"


_SPELLERS: dict[str, Speller] = {
    **dict.fromkeys(_SIGNS, _arithmetic),
    **dict.fromkeys(("min", "max"), _extreme),
    **dict.fromkeys(("in", "not in"), _search),
    "tuple": lambda w, op, args: f"({''.join([f'{arg}, ' for arg in args])})",
    "nth": _nth,
    "rerollable": _rerollable,
    "is_none": _is_none,
    "made_from": _made_from,
}
