"""Works out for each thing, ahead of time, whatever depends only on which thing it is.

A column that never changes is a constant table, so `reach[weapon] + 1` can be a look-up in another table.
Larger expressions follow, one operation at a time, until a thing's best weapon is a look-up too.

It is sound because a look-up in a checked program never misses. So a key that is missing from a table which
the expression needs is one that play never brings there. If any other entry fails, no table is made.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rondel.compiler import ir
from rondel.compiler.intrinsics import linked_operations
from rondel.compiler.optimise.folding import LAZY, UNGUARDED, deciding_operand
from rondel.model.types import Type
from rondel.runtime.meter import Meter

_MOST_KEYS = 100
_STEPS = 200_000
"""For all the tables of one scenario."""


class _Missing(Exception):
    """Play never brings this key here."""


class Tabulator:
    def __init__(self) -> None:
        self._meter = Meter(_STEPS)
        self._operations = linked_operations(self._meter)

    def operation(self, op: ir.Op) -> ir.Expr:
        name, args, type_ = op
        # A lazy operation's later operands may be guarded, so only its first says which keys can come.
        table = next(filter(_is_look_up, args[:1] if name in LAZY else args), None)
        if not (table and _follow_from(_key(table), args) and (name in LAZY or name in self._operations)):
            return op

        def entry(key: int) -> Any:
            if name in LAZY:
                return _at(args[deciding_operand(name, _at(args[0], key))], key)
            return self._operations[name](*[_at(arg, key) for arg in args])

        return self._tabulated(table, entry, type_) or op

    def each(self, each: ir.Each) -> ir.Expr:
        var, source, where, result, order, type_ = each
        if not (_is_look_up(source) and _follow_from(var, filter(None, (where, result, order)))):
            return each

        def entries(key: int) -> Any:
            self._meter.pay(len(listed := _at(source, key)))
            kept = [entry for entry in listed if not where or _at(where, entry)]
            if not order:
                return tuple([_at(result, entry) for entry in kept])
            return self._operations["by_key"]([(_at(order, entry), _at(result, entry)) for entry in kept])

        return self._tabulated(source, entries, type_) or each

    def _tabulated(self, like: Any, entry: Callable[[int], Any], type_: Type) -> ir.Expr | None:
        table: dict[int, Any] = {}
        try:
            self._meter.pay(len(_table(like)))
            for key in _table(like):
                try:
                    table[key] = entry(key)
                except _Missing:
                    continue
        except UNGUARDED:
            return None
        values = list(table.values())
        if values and type(values[0]) in (int, bool) and values.count(values[0]) == len(values):
            return ir.Const(values[0], type_)
        return ir.Op("field", (ir.Const(table), _key(like)), type_)


def _is_look_up(value: ir.Expr) -> bool:
    if type(value) is not ir.Op or value.name != "field":
        return False
    table, key = value.args
    return type(table) is ir.Const and type(key) is ir.Var and len(table.value) <= _MOST_KEYS


def _table(look_up: Any) -> Mapping[int, Any]:
    table: Mapping[int, Any] = look_up.args[0].value
    return table


def _key(look_up: Any) -> ir.Var:
    key: ir.Var = look_up.args[1]
    return key


def _follow_from(key: ir.Var, values: Iterable[ir.Expr]) -> bool:
    for value in values:
        if not (type(value) is ir.Const or value is key or (_is_look_up(value) and _key(value) is key)):
            return False
    return True


def _at(value: ir.Expr, key: int) -> Any:
    """The value of a constant, a look-up or the key itself."""
    if type(value) is ir.Const:
        return value.value
    if type(value) is ir.Var:
        return key
    if key not in _table(value):
        raise _Missing
    return _table(value)[key]
