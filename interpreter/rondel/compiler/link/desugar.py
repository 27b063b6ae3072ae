"""Rewrites what only the checker knows (places, tables, tags, plans) into simpler statements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rondel.compiler.link import choices, hooks, plans, procedures, tags, things
from rondel.dice.terms import bounds
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import NUMBER, TEXT, Type

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

_MOST_LISTED = 100


def statement(w: Builder, s: ir.Statement) -> ir.Block:
    match s:
        case ir.Update():
            return _update(w, s)
        case ir.SetValue(span, site):
            return hooks.set_value(w, span, site)
        case ir.RunStep():
            return hooks.run_step(w, s)
        case ir.Require(span, condition, message, point):
            reach = ir.Signal(span, "reach", (ir.Const(point),))
            return (ir.If(span, condition, (), (reach, procedures.refuse(w, span, message))),)
        case ir.Choose():
            return choices.choose(w, s)
        case ir.Give():
            return tags.give(w, s)
        case ir.Take():
            return tags.take(w, s)
        case ir.Cancel(span):
            freed = (ir.Assign(span, flag, ir.FALSE) for flag in w.busy)
            name = w.procedure.name if w.procedure else ""
            return ir.Note(span, "cancel", ir.Const(name)), *freed, *w.leave()
    raise AssertionError(s)


def expression(w: Builder, value: ir.Expr) -> ir.Expr:
    match value:
        case ir.New():
            return things.new(w, value)
        case ir.Call(sym.Procedure() as callee, args, type_):
            return ir.Call(procedures.run(w.linker, callee), args, type_)
        case ir.Call(sym.Table() as table, (key,), type_):
            return _look_up(w, table, key)
        case ir.Call(sym.Field() as field, args, type_) if field.default is not None:
            if isinstance(field.default, ir.Const):
                return field.default
            body = (ir.Return(field.span, field.default),)
            return ir.Call(
                w.linker.routine(field, field.span, (field.copy,), lambda _: body, pure=True), args, type_
            )
        case ir.Op("same", (inner,)):
            return inner
        case ir.Op("default", (ir.Const(sym.Record() as record), ir.Const(position))):
            return list(record.fields.values())[position].default or ir.NO_VALUE
        case ir.Op("default", (ir.Const(sym.Procedure() as callee), ir.Const(position))):
            return callee.params[position].default or ir.NO_VALUE
        case ir.Op("text", parts):
            named = any(_names_things(part.type) for part in parts)
            names = w.linker.program.name_field.column if named else ir.NO_VALUE
            return ir.op("show", names, ir.Const(tuple(part.type for part in parts)), *parts, type=TEXT)
        case ir.Op("draw", (deck, number), type_):
            number, deck = w.keep(w.value(number)), _pin(w, deck)
            hand = w.pinned(ir.op("pick", deck, number, type=type_))
            w.write(ir.Update(w.span, deck, "remove_drawn", hand, told=False))
            return hand
        case ir.Op("is_a" | "every"):
            return things.expression(w, value)
        case ir.Op("tag" | "has" | "copy_of"):
            return tags.expression(w, value)
        case ir.Op():
            return plans.expression(w, value)
    raise AssertionError(value)


def _names_things(of: Type) -> bool:
    if of.form == "record":
        return any(_names_things(field.type) for field in of.record.fields.values())
    return of.form in ("thing", "plan") or bool(of.inner and _names_things(of.inner))


# ---------------------------------------------------------------- tables


def _every_key(table: sym.Table, key: ir.Expr) -> range:
    """All that the key can be, if that is known and short; the checker has seen that each has a row."""
    if table.key != NUMBER:
        return range(len(table.key.enum.members))
    if table.dice and key == ir.op("roll", table.dice, type=NUMBER):
        low, high = bounds(table.dice.value)
        if low is not None and high is not None and high - low <= _MOST_LISTED:
            return range(low, high + 1)
    return range(0)


def _look_up(w: Builder, table: sym.Table, key: ir.Expr) -> ir.Expr:
    keys = _every_key(table, key)
    cells = [next(row.value for row in table.rows if row.matches(each)) for each in keys]
    if cells and all(isinstance(cell, ir.Const) for cell in cells):
        place = ir.op("subtract", key, ir.Const(keys.start))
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

    return ir.Call(w.linker.routine(table, table.span, (asked,), rows, pure=True), (key,), table.result)


# ---------------------------------------------------------------- places


def _pin(w: Builder, place: ir.Expr) -> ir.Expr:
    """The same place, with whose field and which entry worked out once."""
    match place:
        case ir.Op("same", (inner,)):
            return _pin(w, inner)
        case ir.Op("field" | "get", (column, key, *default)):
            return place._replace(args=(column, w.pinned(key), *default))
        case ir.Op(_, (owner, key)):
            return place._replace(args=(_pin(w, owner), w.pinned(key)))
    return place


def _store(w: Builder, place: ir.Expr, value: ir.Expr) -> ir.Statement:
    match place:
        case ir.Op("field" | "get", (ir.Var() as column, key, *_)):
            return ir.Store(w.span, column, key, value)
        case ir.Op(name, (owner, key)):
            changed = ir.op("with_nth" if name == "nth" else "with_item", owner, key, value, type=owner.type)
            return _store(w, owner, changed)
    assert isinstance(place, ir.Var)
    return ir.Assign(w.span, place, value)


def _name_of(place: ir.Expr) -> ir.Words:
    match place:
        case ir.Op("same", (inner,)):
            return _name_of(inner)
        case ir.Op("field", (ir.Var() as column, owner)):
            return owner, f".{column.name}"
        case ir.Op("get", (ir.Var() as column, key, _)):
            return ir.item(key, 0, Type("thing")), f".{column.name}"
        case ir.Op("item", (owner, ir.Const(position))):
            return *_name_of(owner), f".{list(owner.type.present.record.fields)[position]}"
        case ir.Op(_, (owner, key)):
            return *_name_of(owner), "[", key, "]"
    assert isinstance(place, ir.Var)
    return (place.name,)


def _update(w: Builder, update: ir.Update) -> ir.Block:
    """The new value is worked out first, then the place, so `-=` sees what a procedure in it did."""
    span, place, operation, value, told = update
    value = w.value(value)
    if not isinstance(place, ir.Var):
        if any(
            isinstance(part, ir.Call | ir.New) or getattr(part, "name", "") == "draw"
            for part in ir.walk(place)
        ):
            value = w.keep(value)
        place = _pin(w, place)
    root = place
    while isinstance(root, ir.Op):
        root = root.args[0]
    if isinstance(root, ir.Var) and root.reach == "shared":
        w.linker.learn(("changed", root))
        w.value(root)
    store = _store(w, place, ir.op(operation, place, value, type=place.type) if operation else value)
    if not (told and w.tracing):
        return (store,)
    before, name = ir.Var("", place.type), ir.Var("", TEXT)
    note = ir.Note(span, "change", name, None, ir.text_of((before,)), ir.text_of((place,)))
    return ir.Assign(span, name, ir.text_of(_name_of(place))), ir.Assign(span, before, place), store, note
