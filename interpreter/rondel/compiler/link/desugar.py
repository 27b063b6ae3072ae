"""Rewrites what linked code lacks (places, tables, tags, plans) into simpler checked code."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.link import choices, forms, giving, hooks, plans, tags, things
from rondel.dice.terms import bounds
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE
from rondel.model.types import NUMBER, TEXT, Type

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

_MOST_LISTED = 100


def statement(w: Builder, s: ir.Statement) -> ir.Block:
    match s:
        case ir.RunRules():
            return hooks.run_rules(w, s.form)
        case ir.SetValue():
            return hooks.set_value(w, s.span, s.site)
        case ir.Reach():
            begins = s.point.sort == "procedure" and s.point.owner.sort != "function"
            return (forms.fired(s.point),) if begins and w.linker.counting != "nothing" else ()
        case ir.Update():
            return _update(w, s)
        case ir.RunStep():
            return hooks.run_step(w, s)
        case ir.Require(span, condition, message):
            return (ir.If(span, condition, (), (w.refuse(span, message),)),)
        case ir.Say(span, text):
            parts = text.args if isinstance(text, ir.Op) else ()
            return tuple([ir.Do(span, part) for part in parts if type(part) is not ir.Const])
        case ir.Choose():
            return choices.choose(w, s)
        case ir.Give():
            return giving.give(w, s)
        case ir.Take():
            return giving.take(w, s)
        case ir.Cancel(span):
            freed = (ir.Assign(span, flag, ir.FALSE) for flag in w.busy)
            return *freed, *w.cancel()
    raise AssertionError(s)


def expression(w: Builder, value: ir.Expr) -> ir.Expr:
    match value:
        case ir.New():
            return things.new(w, value)
        case ir.Call(sym.Table() as table, (key,)):
            return _look_up(w, table, key)
    assert isinstance(value, ir.Op)
    name, args, type_ = value
    match name, args:
        case "state", (column, key, ir.Const(field)):
            if isinstance(field.default, ir.Const):
                return ir.op("get", column, key, field.default, type=type_)
            key = w.pinned(key)
            default = _written_apart(w, field, field.span, field.default, (field.copy, ir.item(key, 1)))
            found = ir.op("field", column, key, type=type_)
            return ir.op("if", ir.op("has_entry", column, key), found, default, type=type_)
        case "same", (inner,):
            return inner
        case "default", (ir.Const(declared), ir.Const(at)):
            return _written_apart(w, (declared, at), NOWHERE, sym.default_of(declared, at))
        case "text", parts:
            named = any(_names_things(part.type) for part in parts)
            names = w.linker.program.name_field.column if named else ir.NO_VALUE
            return ir.op("show", names, ir.Const(tuple(part.type for part in parts)), *parts, type=TEXT)
        case "draw", (deck, number):
            number, deck = w.keep(number), _pin(w, deck)
            hand = w.pinned(ir.op("pick", deck, number, type=type_))
            w.write(ir.Update(w.span, deck, "remove_drawn", hand, told=False))
            return hand
        case "is_a" | "every", _:
            return things.expression(w, value)
        case "tag" | "has" | "copy_of" | "copies", _:
            return tags.expression(w, value)
    return plans.expression(w, value)


def _written_apart(
    w: Builder, key: Hashable, span: Span, value: ir.Expr, *passed: tuple[ir.Var, ir.Expr]
) -> ir.Expr:
    """A default has a routine, since it may use other defaults, which would double its size each time."""
    if isinstance(value, ir.Const):
        return value
    params, body = tuple(var for var, _ in passed), (ir.Return(span, value),)
    routine = w.linker.routine(key, span, params, lambda _: body, pure=True, counter=key)
    return forms.call(routine, [arg for _, arg in passed], value.type)


def _names_things(of: Type) -> bool:
    return any(each.form in ("thing", "plan") for each in of.all_parts())


# ---------------------------------------------------------------- tables


def _every_key(table: sym.Table, key: ir.Expr) -> range:
    """All that the key can be, if that is known and short; the checker has seen that each has a row."""
    if table.key != NUMBER:
        return range(len(table.key.enum.members))
    if table.dice and key == ir.op("roll", table.dice, type=NUMBER) and not table.dice.value.terms[0].shows:
        low, high = bounds(table.dice.value)
        if low is not None and high is not None and high - low <= _MOST_LISTED:
            return range(low, high + 1)
    return range(0)


def _look_up(w: Builder, table: sym.Table, key: ir.Expr) -> ir.Expr:
    keys = _every_key(table, key)
    keys = keys if len(keys) <= _MOST_LISTED else range(0)
    cells = [next(row.value for row in table.rows if row.matches(each)) for each in keys]
    if cells and all(isinstance(cell, ir.Const) for cell in cells):
        place = ir.op("offset", key, ir.Const(keys.start))
        return ir.op("at", ir.Op("tuple", tuple(cells)), place, type=table.result)
    asked = ir.Var(table.name, table.key)

    def rows(_: Builder) -> ir.Block:
        lines: list[ir.Statement] = []
        for span, low, high, cell in table.rows:
            above = ir.TRUE if low is None else ir.op(">=", asked, ir.Const(low))
            below = ir.TRUE if high is None else ir.op("<=", asked, ir.Const(high))
            lines.append(ir.If(span, ir.op("and", above, below), (ir.Return(span, cell),)))
        message = ir.text_of((f"The table `{table.name}` has no row for ", asked, "."))
        return *lines, ir.Fail(table.span, "table-gap", message, "End it with a row such as `7 or more:`.")

    routine = w.linker.routine(table, table.span, (asked,), rows, pure=True, counter=table)
    return forms.call(routine, (key,), table.result)


# ---------------------------------------------------------------- places


def _pin(w: Builder, place: ir.Expr) -> ir.Expr:
    """The same place, with whose field and which entry worked out once."""
    match place:
        case ir.Op("same", (inner,)):
            return _pin(w, inner)
        case ir.Op("field" | "state", (column, key, *field)):
            return place._replace(args=(column, w.keep(key), *field))
        case ir.Op(_, (owner, key)):
            return place._replace(args=(_pin(w, owner), w.keep(key)))
    return place


def _store(w: Builder, place: ir.Expr, value: ir.Expr) -> ir.Statement:
    match place:
        case ir.Op("field" | "state", (ir.Var() as column, key, *_)):
            return forms.store(w.span, column, key, value)
        case ir.Op(name, (owner, key)):
            changed = ir.op("with_nth" if name == "nth" else "with_item", owner, key, value, type=owner.type)
            return _store(w, owner, changed)
    assert isinstance(place, ir.Var)
    if place.reach == "shared":
        w.linker.learn(("changed", place))
    return ir.Assign(w.span, place, value)


def _update(w: Builder, s: ir.Update) -> ir.Block:
    """The new value is worked out first; then the place is found, and read."""
    value, place = w.pinned(s.value) if isinstance(s.place, ir.Var) else w.keep(s.value), _pin(w, s.place)
    if s.operation:
        return (_store(w, place, ir.op(s.operation, place, value, type=place.type)),)
    is_plain = isinstance(place, ir.Var) or getattr(place, "name", "") == "field"
    return *(() if is_plain else (ir.Do(s.span, place),)), _store(w, place, value)
