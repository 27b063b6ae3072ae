"""How large a number, or how long a list, can be at most.

Arithmetic that cannot pass the limit on numbers needs no check, and a short list is paid for by the line that
holds it. It is sound because each rule below gives an upper bound, and anything else has none.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from math import inf, prod
from typing import Any

from rondel.compiler import ir

_MOST_CELLS = 100
_ANY_LENGTH = 2**32

_FROM_OPERANDS: dict[str, Callable[[list[float]], float]] = {
    **dict.fromkeys(("add", "subtract", "concat", "followed_by"), sum),
    **dict.fromkeys(("min", "max", "otherwise"), max),
    "if": lambda extents: max(extents[1:]),
    "multiply": lambda extents: inf if inf in extents else prod(extents),
    "count": lambda extents: min(extents[0], _ANY_LENGTH),
}
_WITHIN_FIRST = frozenset({"abs", "negate", "quotient", "distinct", "sorted", "first_few", "last_few"})


class Extents:
    """Within one routine. A local is followed only if it is set in just one place."""

    def __init__(self, routine: ir.Routine, is_on: bool) -> None:
        self._is_on = is_on
        targets = map(ir.target_of, ir.statements(routine.body if is_on else ()))
        self._places = Counter([*routine.params, *targets])
        self._locals: dict[ir.Var, float] = {}

    def note(self, var: ir.Var, value: ir.Expr) -> None:
        """The variable is set to this, or to something no larger."""
        if var.reach == "local" and self._places.get(var) == 1:
            self._locals[var] = self.of(value)

    def forget(self, var: ir.Var) -> None:
        """For a variable that a list also uses for its entries."""
        self._locals.pop(var, None)

    def of(self, value: ir.Expr) -> float:
        if not self._is_on:
            return inf
        if type(value) is ir.Var:
            return self._locals.get(value, inf)
        if type(value) is ir.Const:
            return _of_constant(value.value)
        if type(value) is ir.Each:
            return self.of(value.source)
        if type(value) is not ir.Op:
            return inf
        name, args, _ = value
        if name == "tuple":
            return len(args)
        if name in _FROM_OPERANDS:
            return _FROM_OPERANDS[name]([self.of(arg) for arg in args])
        if name in _WITHIN_FIRST:
            return self.of(args[0])
        if name in ("field", "get", "at") and type(args[0]) is ir.Const:
            cells = args[0].value.values() if type(args[0].value) is dict else args[0].value
            if cells and len(cells) <= _MOST_CELLS:
                return max([*map(_of_constant, cells), *map(self.of, args[2:])])
        return inf


def _of_constant(value: Any) -> float:
    if type(value) is int:
        return abs(value)
    if type(value) is tuple:
        return len(value)
    return 0 if value is None else inf
