"""Making things, asking what they are, and finding the items whose tags act for them."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.link import forms
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, NUMBER, list_of

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder


def expression(w: Builder, value: ir.Op) -> ir.Expr:
    match value:
        case ir.Op("is_a", (thing, ir.Const(template))):
            return is_a(thing, template)
        case ir.Op("every", (ir.Const(kind),)):
            if not w.linker.may(("made", kind)):
                return ir.Const((), value.type)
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
    key, span = (made.template, *given), w.span
    for kind in made.template.lineage():
        w.linker.learn(("made", kind))
    routine = w.linker.routine(key, made.template.span, tuple(given.values()), build, pure=False, counter=key)
    thing = w.pinned(forms.call(routine, [value for _, value in made.values], made.type))
    w.write(*_finish(thing, made.entries, made.tags, span))
    return thing


def _finish(
    thing: ir.Expr,
    entries: Iterable[tuple[sym.Field, ir.Expr, ir.Expr]],
    carried: Iterable[ir.Expr],
    span: Span,
) -> ir.Block:
    updates = (
        ir.Update(
            span,
            ir.op("at", ir.op("field", field.column, thing, type=field.type), key),
            None,
            value,
            told=False,
        )
        for field, key, value in entries
    )
    return *updates, *(ir.Give(span, tag, thing, told=False) for tag in carried)


def _make(template: sym.Template, given: dict[sym.Field, ir.Var], w: Builder) -> ir.Block:
    span, linker = template.span, w.linker
    lineage = template.lineage()[::-1]
    values, entries, tags = template.recipe()
    values |= given
    # Every field is worked out before the thing exists, so that no rule meets it half made.
    kept = {
        field: ir.Var(field.name, field.type)
        for field, v in values.items()
        if field not in given and not isinstance(v, ir.Const)
    }
    count, thing = linker.variable(("count", template), NUMBER, ir.ZERO), ir.Var("thing", template.type)
    listed = [_all_of(w, kind) for kind in lineage if linker.may(("listed", kind))]
    w.write(
        *(ir.Assign(span, var, values[field] or ir.NO_VALUE) for field, var in kept.items()),
        ir.Assign(span, count, ir.op("add", count, ir.ONE)),
        ir.Assign(span, thing, ir.op("thing", ir.Const(template.number), count)),
    )
    for field, value in values.items():
        if linker.may(("read", field.column)):
            w.store(field.column, thing, kept.get(field) or value or ir.NO_VALUE)
    return (
        *_finish(thing, [e for e in entries if e[0] not in given], tags, span),
        *(forms.append(span, things, thing) for things in listed),
        ir.Return(span, thing),
    )


def as_list(value: ir.Expr) -> ir.Expr:
    """The things in a value that holds one, maybe one, or a list."""
    if value.type.inner is None:
        return ir.op("tuple", value, type=list_of(value.type))
    return (
        ir.op("if_present", value, type=list_of(value.type.item)) if value.type.form == "optional" else value
    )


def carriers(w: Builder, thing: ir.Expr, kind: sym.Kind, wanted: sym.Kind) -> ir.Expr:
    """The thing itself and its active items, and theirs, as far as they could be a `wanted`."""
    holder, fields = ir.Var("holder", kind.type), kind.fields_holding(wanted)
    active = [each for each in kind.active_fields if each[1] in fields]
    if any(held.fields_holding(wanted) or field.type.item.inner for _, field, held in active):
        columns = (field.column for field in w.linker.program.thing.fields_holding(wanted))
        return ir.op("carriers", thing, *columns, type=list_of(wanted.type))

    def build(w: Builder) -> ir.Block:
        """Items that hold no others are read field by field, which the optimiser can follow."""
        found: ir.Expr = ir.op("tuple", holder) if kind.overlaps(wanted) else ir.EMPTY
        for owner, field, _ in active:
            items = as_list(ir.op("field", field.column, holder, type=field.type))
            if not kind.is_a(owner):
                items = ir.op("if", is_a(holder, owner), items, ir.EMPTY)
            found = items if found is ir.EMPTY else ir.op("followed_by", found, items)
        return (ir.Return(kind.span, ir.op("distinct", found)),)

    routine = w.linker.routine(("carriers", kind, wanted), kind.span, (holder,), build, pure=True)
    return forms.call(routine, (thing,), list_of(wanted.type))
