"""The copies of tags on things, and how they are found."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from rondel.compiler.link import forms, things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, UNKNOWN
from rondel.runtime.things import NO_ONE, through

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder


def _carried_sources(w: Builder, tag: sym.Owner) -> list[sym.Tag]:
    assert isinstance(tag, sym.Tag)
    sources = sorted(tag.sources, key=lambda each: each.qualified)
    return [each for each in (tag, *sources) if w.linker.may(("carried", each))]


def possible(w: Builder, tag: sym.Owner) -> bool:
    """Can anything carry this tag, or one that counts as it?"""
    return bool(_carried_sources(w, tag))


def is_carried(w: Builder, *tags: sym.Owner) -> ir.Expr:
    """Does anything carry one of them now?"""
    sources = dict.fromkeys(each for tag in tags for each in _carried_sources(w, tag))
    return _any([ir.op("any_entry", each.column) for each in sources])


def _any(tests: list[ir.Expr]) -> ir.Expr:
    if len(tests) < 2:
        return tests[0] if tests else ir.FALSE
    return ir.op("or", _any(tests[: len(tests) // 2]), _any(tests[len(tests) // 2 :]), type=FLAG)


def has_aliases(w: Builder, tag: sym.Tag) -> bool:
    return any(possible(w, alias.tag) for alias in tag.counted_by + tag.ignorers())


def held(tag: sym.Tag, thing: ir.Expr) -> ir.Expr:
    return ir.op("get", tag.column, thing, ir.EMPTY)


def copies(w: Builder, tag: sym.Tag, thing: ir.Expr) -> ir.Expr:
    """The copies of a tag that count on one thing."""
    if not possible(w, tag):
        return ir.EMPTY
    if not has_aliases(w, tag):
        return held(tag, thing)
    routine = w.linker.routine(
        ("copies", tag), tag.span, (tag.this,), partial(_copies, tag), pure=True, counter=tag
    )
    return forms.call(routine, (thing,))


def _copies(tag: sym.Tag, w: Builder) -> ir.Block:
    found, thing = ir.Var("copies", UNKNOWN), ir.Var("thing", tag.this.type)

    def whenever(alias: sym.Alias, *then: ir.Statement) -> ir.Block:
        each = ir.If(alias.span, alias.when, then)
        loop = ir.For(alias.span, alias.tag.copy, copies(w, alias.tag, thing), (each,))
        return ir.Assign(alias.span, alias.tag.this, thing), loop

    lines: list[ir.Statement] = [
        ir.Assign(tag.span, thing, tag.this),
        ir.Assign(tag.span, found, held(tag, thing)),
    ]
    for serial, alias in enumerate(tag.counted_by):
        source = ir.op("tuple", ir.Const(through(alias.tag)), alias.tag.copy)
        copy = ir.op("tuple", alias.arguments, ir.Const(NO_ONE), source, ir.Const(serial))
        lines += whenever(alias, ir.Assign(alias.span, found, ir.op("concat", found, ir.op("tuple", copy))))
    for alias in tag.ignorers():
        lines.append(ir.If(alias.span, found, whenever(alias, ir.Return(alias.span, ir.EMPTY))))
    return *lines, ir.Return(tag.span, found)


def expression(w: Builder, value: ir.Op) -> ir.Expr:
    match value:
        case ir.Op("tag", (ir.Const(tag), *arguments), type_):
            w.linker.learn("tags named", tag)
            return ir.op("tuple", ir.Const(tag.qualified), ir.op("tuple", *arguments), type=type_)
        case ir.Op("copy_of", (thing, ir.Const(tag))):
            thing = w.pinned(thing)
            return ir.op("tuple", thing, ir.op("first_copy", copies(w, tag, thing), ir.Const(tag.name)))
        case ir.Op("copies", (owner, ir.Const(tag), ir.Const(are_stacked)), type_):
            if not possible(w, tag):
                w.write(ir.Do(w.span, owner))
                return ir.Const((), type_)
            item, copy = ir.Var("item", tag.this.type), ir.Var("copy", UNKNOWN)
            counting = ir.op(
                "stacked", copies(w, tag, item), ir.Const(tag.stacking if are_stacked else "each copy")
            )
            pairs = ir.Each(copy, counting, None, ir.op("tuple", item, copy), None, UNKNOWN)
            items = things.carriers(w, owner, owner.type.kind, tag.on)
            return ir.op("joined", ir.Each(item, items, None, pairs, None, UNKNOWN), type=type_)
        case ir.Op("has", (owner, ir.Const(tag), wanted)):
            subject = w.pinned(owner) if wanted is ir.NO_VALUE else w.keep(owner)
            wanted = w.pinned(wanted)
            if owner.type.form == "plan":
                return _plan_has(w, subject, tag, wanted)
            asked = [(tag, wanted), *((each, ir.NO_VALUE) for each in tag.marked)]
            return _any([_has(w, subject, owner.type.kind, *each) for each in asked])
    raise AssertionError(value)


def _has(w: Builder, thing: ir.Expr, kind: sym.Kind, tag: sym.Tag, arguments: ir.Expr) -> ir.Expr:
    if not (isinstance(tag.on, sym.Kind) and kind.may_carry(tag.on) and possible(w, tag)):
        return ir.FALSE

    def on(item: ir.Expr) -> ir.Expr:
        if arguments is ir.NO_VALUE:
            return ir.op("!=", copies(w, tag, item), ir.EMPTY, type=FLAG)
        return ir.op("has_copy", copies(w, tag, item), arguments, type=FLAG)

    if not kind.fields_holding(tag.on):
        return on(thing)
    item = ir.Var("item", tag.on.type)
    return ir.op(
        "any",
        ir.Each(item, things.carriers(w, thing, kind, tag.on), None, on(item), None, UNKNOWN),
        type=FLAG,
    )


def _plan_has(w: Builder, plan: ir.Expr, tag: sym.Tag, arguments: ir.Expr) -> ir.Expr:
    carried = [
        (action.qualified, values)
        for action in w.linker.program.every(sym.Procedure)
        for each, values in action.tags
        if each.answers_to(tag)
    ]
    if arguments is ir.NO_VALUE:
        return ir.op("in", ir.item(plan, 0), ir.Const(frozenset(name for name, _ in carried)), type=FLAG)
    return ir.op("in", ir.op("tuple", ir.item(plan, 0), arguments), ir.Const(frozenset(carried)), type=FLAG)
