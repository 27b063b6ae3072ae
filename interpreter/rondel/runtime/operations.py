"""Every operation on values, as a Python expression. Playing and exact odds both use these and no others.

A name in a template is a Python built-in, or is defined in `primitives` or in the prelude of `emit`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeGuard

from rondel.base.diagnostics import Fault
from rondel.model import ir
from rondel.model.types import NUMBER
from rondel.runtime.primitives import NAMESPACE

TEMPLATES = {
    **{
        sign: f"({{0}} {sign} {{1}})"
        for sign in ("==", "!=", "<", "<=", ">", ">=", "in", "not in", "and", "or")
    },
    "not": "(not {0})",
    "if": "({1} if {0} else {2})",
    "is_none": "({0} is None)",
    "otherwise": "(if_present({0}) or ({1},))[0]",
    "if_present": "if_present({0})",
    "become": "{1}",
    # numbers
    "add": "({0} + {1})",
    "add_score": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "in_range({0} * {1})",
    "divide": "divide({0}, {1})",
    "quotient": "({0} // {1})",
    "negate": "(-{0})",
    "rounded down": "in_range(floor({0} * {1}))",
    "rounded up": "in_range(ceil({0} * {1}))",
    "round": "nearest({0})",
    **{name: f"{name}({{all}})" for name in ("abs", "floor", "ceil", "mod", "root", "min", "max")},
    # records, lists, decks and fields
    "tuple": "({each})",
    "item": "{0}[{1}]",
    "at": "{0}[{1}]",
    "field": "{0}[{1}]",
    "get": "{0}.get({1}, {2})",
    "filled": "(({0},) * {1})",
    "count": "len({0})",
    "sum": "in_range(sum({0}))",
    "max_of": "max({0}, default=None)",
    "min_of": "min({0}, default=None)",
    "first": "({0} or (None,))[0]",
    "last": "({0} or (None,))[-1]",
    "sorted": "tuple(sorted({0}))",
    "range": "stretch({0}, {1})",
    **{
        name: f"{name}({{all}})"
        for name in (
            *(
                "any",
                "all",
                "nth",
                "with_item",
                "with_nth",
                "concat",
                "merge",
                "remove",
                "distinct",
                "joined",
            ),
            *("first_few", "last_few", "highest", "lowest", "position", "by_key"),
            # dice
            *("dice", "with_number", "add_dice", "negate_dice", "shift_dice", "multiply_dice", "average"),
            *("join", "shift_pool", "keep_highest", "keep_lowest", "rerollable", "without"),
            # things, tags, plans and choices
            *("thing", "made_from", "plan_among", "settle", "show"),
            *("new_copy", "with_copy", "has_copy", "first_copy", "highest_copies"),
            *("counted_through", "expired"),
            *("pick_one", "pick_maybe", "pick_some", "pick_order"),
        )
    },
    "remove_drawn": "remove({0}, {1})",
    "copied": "{0}.copy()",
    "bounded": "bounded({0})",
    "total": "{0}[0]",
    "faces": "{0}[1]",
}

WALKS = {
    **dict.fromkeys(("in", "not in", "position"), 1),
    **dict.fromkeys(("sum", "any", "all", "max_of", "min_of", "sorted", "highest", "lowest", "merge"), 0),
    **dict.fromkeys(("remove", "distinct", "joined", "with_nth", "new_copy"), 0),
}
"""Operations that visit each entry of one argument, and so count a step for each."""

BUILDS = frozenset({"range", "joined", "show"})
"""Operations that count a step for each entry of their result."""


def spell(name: str, args: list[str]) -> str:
    return TEMPLATES[name].format(*args, all=", ".join(args), each="".join(f"{arg}, " for arg in args))


@cache
def _function(name: str, arity: int) -> Callable[..., Any]:
    args = [f"a{at}" for at in range(arity)]
    function: Callable[..., Any] = eval(f"lambda {', '.join(args)}: {spell(name, args)}", dict(NAMESPACE))
    return function


def folded(operation: ir.Op) -> ir.Expr:
    """The operation's value, if that is the same in every run."""
    name, args, type_ = operation
    if name in ("and", "or", "if") and isinstance(args[0], ir.Const):
        if name == "if":
            return args[1] if args[0].value else args[2]
        return args[1] if bool(args[0].value) == (name == "and") else args[0]
    if name == "otherwise" and isinstance(args[0], ir.Const):
        return args[args[0].value is None]
    if name == "at" and isinstance(args[0], ir.Const) and len(set(args[0].value or ())) == 1:
        return ir.Const(args[0].value[0], type_)
    if name == "floor" and isinstance(args[0], ir.Op) and args[0].name == "divide":
        whole, parts = args[0].args
        if whole.type == NUMBER and isinstance(parts, ir.Const) and type(parts.value) is int and parts.value:
            return ir.Op("quotient", (whole, parts), type_)
    if name in ("and", "or") and isinstance(args[1], ir.Const) and args[1].value is (name == "and"):
        return args[0]
    if name == "add" and isinstance(args[0], ir.Const) and args[0].value == 0:
        return args[1]
    if name == "get" and isinstance(args[0], ir.Const) and not args[0].value:
        return args[2]
    if name in ("add", "subtract") and isinstance(args[1], ir.Const) and args[1].value == 0:
        return args[0]
    if name in ("item", "at") and isinstance(args[1], ir.Const) and _is_plain_tuple(args[0]):
        return args[0].args[int(args[1].value)]
    values = [arg.value for arg in args if isinstance(arg, ir.Const)]
    if len(values) < len(args) or name == "show":
        return operation
    if name == "tuple":
        return ir.Const(tuple(values), type_)
    try:
        value = _function(name, len(values))(*values)
        return ir.Const(NAMESPACE["in_range"](value) if name in ("add", "subtract") else value, type_)
    except (Fault, LookupError, TypeError):
        return operation  # It is an error only if play gets there, and a test before it may see to that.


def _is_plain_tuple(value: ir.Expr) -> TypeGuard[ir.Op]:
    return (
        isinstance(value, ir.Op)
        and value.name == "tuple"
        and all(isinstance(a, ir.Var | ir.Const) for a in value.args)
    )
