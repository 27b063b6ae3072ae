"""Writes what a routine can see as the parts of a key, in Python."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NoReturn

from rondel.base.diagnostics import Fault
from rondel.compiler import ir
from rondel.compiler.emit import Module
from rondel.compiler.remember.sight import ANY_ENTRY, VIEWS, WHOLE, Look, Sight
from rondel.model.types import UNKNOWN

_MOST_THINGS = 32
_FEW_PARTS = 3


def _no_key() -> NoReturn:
    raise LookupError


HELPERS = {"no_key": _no_key, "keyless": (LookupError, TypeError, Fault)}
"""A key is worked out ahead of the tests that guard its parts. If that fails, the call has no key."""


def key_parts(module: Module, routine: ir.Routine, sight: Sight) -> list[str]:
    looks: dict[ir.Var, list[Look]] = {}
    for look in sight.looks:
        looks.setdefault(look.var, []).append(look)
    return [
        *map(module.name, routine.params),
        *(part for var, some in looks.items() for part in _of_variable(module, var, some)),
        *map(module.depth, sight.depths),
        *["meter.paid_for"] * sight.averages,
    ]


def _of_variable(module: Module, var: ir.Var, looks: list[Look]) -> list[str]:
    name = module.name(var)
    if var.reach != "column":
        return [_viewed(module, look.view, name) for look in looks]
    # The key is quickest while a field has the entries that it has just now.
    cells = module.globals.get(name, {})
    is_field = var.type != UNKNOWN and len(cells) <= _MOST_THINGS and all(type(key) is int for key in cells)
    things = list(cells) if is_field else []
    parts = list(dict.fromkeys(part for look in looks for part in _of_column(module, look, things)))
    if things and len(parts) > _FEW_PARTS and all(type(look.key) is not ir.Var for look in looks):
        return [f"{name} == {module.constant(cells.copy())} or ({', '.join(parts)})"]
    return parts


def _of_column(module: Module, look: Look, things: list[int]) -> Iterator[str]:
    name, key, view = module.name(look.var), look.key, look.view
    if view is ANY_ENTRY:
        yield f"not {name}"
    elif key is None:
        yield from (_viewed(module, view, f"{name}[{thing}]") for thing in things)
        is_usual = f"len({name}) == {len(things)}" if things else f"not {name}"
        yield f"{is_usual} or (*{name}, *{name}.values())"
    else:
        at = module.name(key) if isinstance(key, ir.Var) else module.constant(key.value)
        seen = _viewed(module, view, f"{name}[{at}]")
        yield (
            seen
            if isinstance(key, ir.Const) and key.value in things
            else f"{seen} if {at} in {name} else ..."
        )


def _viewed(module: Module, view: Any, whole: str) -> str:
    if type(view) is ir.Op:
        return VIEWS[view.name].format(*[_viewed(module, arg, whole) for arg in view.args])
    return whole if view is WHOLE else module.constant(view.value)


def words_in(value: tuple[Any, ...], most: int) -> int:
    """Roughly the memory that a value holds, and the work of hashing it. It stops once past `most`."""
    words, waiting = 0, [value]
    for parts in waiting:
        if (words := words + 5 + len(parts)) > most:
            break
        for part in parts:
            if (sort := type(part)) is int or sort is bool or part is None:
                continue
            if sort is str:
                words += len(part) // 8
            elif isinstance(part, tuple):
                waiting.append(part)
            elif isinstance(part, Fraction):
                words += 15
    return words
