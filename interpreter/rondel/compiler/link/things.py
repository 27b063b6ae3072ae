"""Making things, asking what they are, and finding the items whose tags act for them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, NUMBER, TEXT, UNKNOWN, list_of

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder


def expression(w: Builder, value: ir.Op) -> ir.Expr:
    match value:
        case ir.Op("is_a", (thing, ir.Const(template))):
            return is_a(thing, template)
        case ir.Op("every", (ir.Const(kind),)):
            w.linker.learn(("listed", kind))
            return _all_of(w, kind)
    raise AssertionError(value)


def is_a(thing: ir.Expr, template: sym.Template) -> ir.Expr:
    return ir.op("made_from", thing, ir.Const(frozenset(m.number for m in template.descendants())), type=FLAG)


def _all_of(w: Builder, kind: sym.Template) -> ir.Var:
    return w.linker.variable(("every", kind), list_of(kind.type), ir.EMPTY)


def new(w: Builder, made: ir.New) -> ir.Expr:
    given = {field: ir.Var(field.name, field.type) for field, _ in made.values}
    build = partial(_make, made.template, given)
    routine = w.linker.routine(
        (made.template, *given), made.template.span, tuple(given.values()), build, pure=False
    )
    span = w.span
    thing = w.pinned(ir.Call(routine, tuple(value for _, value in made.values), made.type))
    w.write(*_finish(thing, made.entries, made.tags, span))
    return thing


def _finish(
    thing: ir.Expr,
    entries: Iterable[tuple[sym.Field, ir.Expr, ir.Expr]],
    carried: Iterable[ir.Expr],
    span: Span,
) -> ir.Block:
    updates = (
        ir.Update(span, ir.op("at", ir.op("field", field.column, thing), key), None, value, told=False)
        for field, key, value in entries
    )
    return *updates, *(ir.Give(span, tag, thing, told=False) for tag in carried)


def _make(template: sym.Template, given: dict[sym.Field, ir.Var], w: Builder) -> ir.Block:
    span, linker = template.span, w.linker
    lineage = template.lineage()[::-1]
    values = {field: field.default for field in template.all_fields().values()}
    values[linker.program.name_field] = ir.Const(template.name, TEXT)
    entries: list[tuple[sym.Field, ir.Expr, ir.Expr]] = []
    for each in lineage:
        values |= each.values
        entries = [entry for entry in entries if entry[0] not in each.values] + each.entries
    values |= given
    # Every field is worked out before the thing exists, so that no rule meets it half made.
    kept = {
        field: ir.Var(field.name, field.type)
        for field, v in values.items()
        if not isinstance(v, ir.Const | ir.Var)
    }
    count, thing = linker.variable(("count", template), NUMBER, ir.ZERO), ir.Var("thing", template.type)
    listed = [_all_of(w, kind) for kind in lineage if linker.known(("listed", kind))]
    return (
        *(ir.Assign(span, var, values[field] or ir.NO_VALUE) for field, var in kept.items()),
        ir.Assign(span, count, ir.op("add", count, ir.ONE)),
        ir.Assign(span, thing, ir.op("thing", ir.Const(template.number), count)),
        *(
            ir.Store(span, field.column, thing, kept.get(field, value))
            for field, value in values.items()
            if linker.known(("read", field.column))
        ),
        *_finish(
            thing, [e for e in entries if e[0] not in given], [t for m in lineage for t in m.tags], span
        ),
        *(ir.Assign(span, things, ir.op("concat", things, ir.op("tuple", thing))) for things in listed),
        ir.Return(span, thing),
    )


def as_list(value: ir.Expr) -> ir.Expr:
    """The things in a value that holds one, maybe one, or several."""
    if value.type.inner is None:
        return ir.op("tuple", value, type=list_of(value.type))
    entries = (
        ir.op("if_present", value, type=list_of(value.type.item)) if value.type.form == "optional" else value
    )
    if value.type.item.inner is None:
        return entries
    entry = ir.Var("", value.type.item)
    return ir.op("joined", ir.Each(entry, entries, None, as_list(entry), None, UNKNOWN))


def holds(kind: sym.Kind, wanted: sym.Kind) -> bool:
    return any(held.may_carry(wanted) for _, _, held in kind.active_fields())


def carriers(w: Builder, thing: ir.Expr, kind: sym.Kind, wanted: sym.Kind) -> ir.Expr:
    """The thing itself and its active items, and theirs, as far as they could be a `wanted`."""
    holder = ir.Var("holder", kind.type)

    def build(w: Builder) -> ir.Block:
        found: ir.Expr = ir.op("tuple", holder) if kind.overlaps(wanted) else ir.EMPTY
        for owner, field, held in kind.active_fields():
            if not held.may_carry(wanted):
                continue
            items = as_list(ir.op("field", field.column, holder, type=field.type))
            if holds(held, wanted):
                item = ir.Var("item", held.type)
                items = ir.op(
                    "joined", ir.Each(item, items, None, carriers(w, item, held, wanted), None, UNKNOWN)
                )
            if not kind.is_a(owner):
                items = ir.op("if", is_a(holder, owner), items, ir.EMPTY)
            found = items if found is ir.EMPTY else ir.op("concat", found, items)
        return (ir.Return(kind.span, ir.op("distinct", found)),)

    routine = w.linker.routine(("carriers", kind, wanted), kind.span, (holder,), build, pure=True)
    return ir.Call(routine, (thing,), list_of(wanted.type))
