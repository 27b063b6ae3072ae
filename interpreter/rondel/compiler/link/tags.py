"""The copies of tags on things: finding, giving, taking and expiring them."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.link import forms, things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, UNKNOWN
from rondel.runtime.things import FOR_GOOD, NO_ONE, THIS_ACTION, moment, through

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

_NO_ONE = ir.Const(NO_ONE)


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
        copy = ir.op("tuple", alias.arguments, _NO_ONE, source, ir.Const(serial))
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


# ---------------------------------------------------------------- giving


def give(w: Builder, s: ir.Give) -> ir.Block:
    written = s.tags.args if isinstance(s.tags, ir.Op) and s.tags.name == "tuple" else (s.tags,)
    named = [(each.args[0].value, each.args[1:]) for each in written if _is_named(each)]  # type: ignore[union-attr]
    is_plain = len(named) == len(written)
    given = [w.keep(ir.Op("tuple", args)) for _, args in named] if is_plain else [w.keep(s.tags)]
    bearer, giver, whose = (
        w.keep(each or _NO_ONE) for each in (s.bearer, s.giver, s.until and s.until.whose)
    )
    s = s._replace(bearer=bearer, giver=giver, until=s.until and s.until._replace(whose=whose))
    if is_plain:
        return tuple(
            line for (tag, _), args in zip(named, given, strict=True) for line in _attach(w, s, tag, args)
        )
    each = ir.Var("tag", UNKNOWN)
    cases = tuple(
        ir.If(
            s.span,
            ir.op("==", ir.item(each, 0), ir.Const(tag.qualified)),
            _attach(w, s, tag, ir.item(each, 1)),
        )
        for tag in w.linker.known("tags named")
    )
    return (ir.For(s.span, each, ir.op("tuple", *given) if s.tags.type.form == "tag" else given[0], cases),)


def _is_named(value: ir.Expr) -> bool:
    return isinstance(value, ir.Op) and value.name == "tag"


def _attach(w: Builder, s: ir.Give, tag: sym.Tag, arguments: ir.Expr) -> ir.Block:
    span, bearer, until = s.span, s.bearer, s.until
    w.linker.learn(("carried", tag))
    copy, adds_up = ir.Var("copy", UNKNOWN), tag.adds_up
    expiry: ir.Expr = ir.Const(FOR_GOOD)
    kept: ir.Block = ()
    if until and until.event and until.whose:
        w.linker.learn(("expires", now := moment(until.timing, until.event)), tag)
        expiry = ir.op("tuple", ir.Const(now), until.whose)
    elif until:
        w.linker.learn(("grants", w.routine), tag)
        expiry, adds_up = ir.Const(THIS_ACTION), True
        kept = (forms.append(span, _granted(w), ir.op("tuple", ir.Const(tag.qualified), bearer, copy)),)
    parts = arguments, s.giver or _NO_ONE, expiry, ir.Const(adds_up)
    # Only a copy that was once taken can have left any state behind.
    clearing = _clear_state(span, tag, bearer, copy) if w.linker.may(("taken", tag)) else ()
    return (
        ir.Assign(span, copy, ir.op("new_copy", held(tag, bearer), *parts)),
        ir.If(span, ir.op("not in", copy, held(tag, bearer)), clearing),
        forms.store(span, tag.column, bearer, ir.op("with_copy", held(tag, bearer), copy)),
        *kept,
    )


def _clear_state(span: Span, tag: sym.Tag, bearer: ir.Expr, copy: ir.Expr) -> ir.Block:
    """A copy's own state, and that of the tags that it counts as."""
    key, source = ir.Var("key", UNKNOWN), ir.op("tuple", ir.Const(through(tag)), copy)
    own = (forms.drop(span, field.column, ir.op("tuple", bearer, copy)) for field in tag.state.values())
    counted = (
        ir.For(
            span,
            key,
            ir.op("counted_through", field.column, bearer, source),
            (forms.drop(span, field.column, key),),
        )
        for field in tag.counted_state
    )
    return *own, *counted


# ---------------------------------------------------------------- taking


def _detach(w: Builder, span: Span, tag: sym.Tag, bearer: ir.Expr, copy: ir.Expr) -> ir.Block:
    w.linker.learn(("taken", tag))
    left = ir.Var("left", UNKNOWN)
    removing: ir.Block = (
        ir.Assign(span, left, ir.op("remove", held(tag, bearer), ir.op("tuple", copy))),
        ir.If(
            span,
            left,
            (forms.store(span, tag.column, bearer, left),),
            (forms.drop(span, tag.column, bearer),),
        ),
    )
    return (ir.If(span, ir.op("in", copy, held(tag, bearer)), removing),)


def take(w: Builder, s: ir.Take) -> ir.Block:
    bearer, copy = w.keep(s.bearer), ir.Var("copy", UNKNOWN)
    matches = ir.TRUE if s.arguments is None else ir.op("==", ir.item(copy, 0), w.keep(s.arguments))
    each = ir.If(s.span, matches, _detach(w, s.span, s.tag, bearer, copy))
    return (ir.For(s.span, copy, held(s.tag, bearer), (each,)),)


def expire(w: Builder, timing: str, procedure: sym.Procedure) -> ir.Block:
    """Take away the tags that were given until this moment."""
    span, pair = procedure.span, ir.Var("expired", UNKNOWN)
    actor = procedure.params[0].var if procedure.params else _NO_ONE
    return tuple(
        ir.For(
            span,
            pair,
            ir.op("expired", tag.column, ir.Const(moment(timing, event)), actor),
            _detach(w, span, tag, ir.item(pair, 0, tag.this.type), ir.item(pair, 1)),
        )
        for event in filter(None, (procedure.family, procedure))
        for tag in w.linker.known(("expires", moment(timing, event)))
    )


def _granted(w: Builder) -> ir.Var:
    return w.linker.variable(("granted", w.routine), UNKNOWN)


def start_grants(w: Builder) -> ir.Block:
    return (ir.Assign(w.span, _granted(w), ir.EMPTY),) if w.linker.known(("grants", w.routine)) else ()


def end_grants(w: Builder) -> ir.Block:
    """Take away what was given `for this action`."""
    span, grant = w.routine.span, ir.Var("grant", UNKNOWN)
    cases = tuple(
        ir.If(
            span,
            ir.op("==", ir.item(grant, 0), ir.Const(tag.qualified)),
            _detach(w, span, tag, ir.item(grant, 1, tag.this.type), ir.item(grant, 2)),
        )
        for tag in w.linker.known(("grants", w.routine))
    )
    return (ir.For(span, grant, _granted(w), cases),) if cases else ()
