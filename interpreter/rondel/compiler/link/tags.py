"""The copies of tags on things: finding, giving, taking and expiring them."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.link import things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, UNKNOWN, Type

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

NO_ONE = ir.Const(-1)
FOR_GOOD = ir.Const(("", -1))
_THIS_ACTION = ir.Const(("this action", -1))
TAG = Type("tag")


def possible(w: Builder, tag: sym.Tag) -> bool:
    """Can anything carry this tag, or one that counts as it?"""
    return any(w.linker.known(("carried", each)) for each in (tag, *tag.sources))


def label(tag: sym.Tag, arguments: ir.Expr) -> ir.Expr:
    return ir.op("tuple", ir.Const(tag.qualified), arguments, type=TAG)


def unheld_copy(arguments: ir.Expr) -> ir.Expr:
    """A copy that is in no column: one that a tag counts as, or that an action carries."""
    return ir.op("tuple", arguments, NO_ONE, FOR_GOOD, ir.ZERO)


def _counted_copy(tag: sym.Tag, alias: sym.Alias) -> ir.Expr:
    """State is kept by copy, so one that leads to any state names the copy that it comes from."""
    source = ir.op("tuple", _through(alias.tag), alias.tag.copy)
    return ir.op("tuple", alias.arguments, NO_ONE, source, ir.Const(tag.counted_by.index(alias)))


def _through(tag: sym.Tag) -> ir.Const:
    return ir.Const(f"through {tag.qualified}")


def _counted_state(w: Builder, tag: sym.Tag) -> list[sym.Field]:
    """The state of the tags that this one counts as."""
    counted = (other for other in w.linker.program.every(sym.Tag) if other.state and tag in other.sources)
    return [field for other in counted for field in other.state.values()]


def held(tag: sym.Tag, thing: ir.Expr) -> ir.Expr:
    return ir.op("get", tag.column, thing, ir.EMPTY)


def copies(w: Builder, tag: sym.Tag, thing: ir.Expr) -> ir.Expr:
    """The copies of a tag that count on one thing."""
    if not possible(w, tag):
        return ir.EMPTY
    if not any(possible(w, alias.tag) for alias in tag.counted_by + tag.ignorers()):
        return held(tag, thing)
    routine = w.linker.routine(("copies", tag), tag.span, (tag.this,), partial(_copies, tag), pure=True)
    return ir.Call(routine, (thing,))


def _copies(tag: sym.Tag, w: Builder) -> ir.Block:
    found, thing = ir.Var("copies", UNKNOWN), ir.Var("thing", tag.this.type)

    def whenever(alias: sym.Alias, *then: ir.Statement) -> ir.Block:
        fired = ir.Signal(alias.span, "fire", (ir.Const(alias.point),))
        each = ir.If(alias.span, alias.when, (fired, *then))
        loop = ir.For(alias.span, alias.tag.copy, copies(w, alias.tag, thing), (each,))
        return ir.Assign(alias.span, alias.tag.this, thing), loop

    lines: list[ir.Statement] = [
        ir.Assign(tag.span, thing, tag.this),
        ir.Assign(tag.span, found, held(tag, thing)),
    ]
    leads_to_state = tag.state or _counted_state(w, tag)
    for alias in tag.counted_by:
        copy = _counted_copy(tag, alias) if leads_to_state else unheld_copy(alias.arguments)
        more = ir.op("concat", found, ir.op("tuple", copy))
        note = ir.Note(alias.span, "fire", ir.Const(f"counts as {tag.name}"), ir.Const(alias.tag.name))
        lines += whenever(alias, note, ir.Assign(alias.span, found, more))
    for alias in tag.ignorers():
        note = ir.Note(alias.span, "skip", ir.Const(f"{alias.tag.name} ignores it"), ir.Const(tag.name))
        lines.append(ir.If(alias.span, found, whenever(alias, note, ir.Return(alias.span, ir.EMPTY))))
    return *lines, ir.Return(tag.span, found)


def expression(w: Builder, value: ir.Op) -> ir.Expr:
    match value:
        case ir.Op("tag", (ir.Const(tag), *arguments), type_):
            w.linker.learn("tags named", tag)
            return ir.op("tuple", ir.Const(tag.qualified), ir.op("tuple", *arguments), type=type_)
        case ir.Op("copy_of", (thing, ir.Const(tag))):
            return ir.op("first_copy", copies(w, tag, thing), ir.Const(tag.name))
        case ir.Op("has", (owner, ir.Const(tag), arguments)) if owner.type.form == "plan":
            return _plan_has(w, owner, tag, arguments)
        case ir.Op("has", (owner, ir.Const(tag), arguments)):
            marked = [each for each in w.linker.program.every(sym.Tag) if each.answers_to(tag)]
            kind = owner.type.kind
            owner = w.pinned(owner)
            tests = [_has(w, owner, kind, each, arguments if each is tag else ir.NO_VALUE) for each in marked]
            return reduce(lambda a, b: ir.op("or", a, b, type=FLAG), tests)
    raise AssertionError(value)


def _has(w: Builder, thing: ir.Expr, kind: sym.Kind, tag: sym.Tag, arguments: ir.Expr) -> ir.Expr:
    if not (isinstance(tag.on, sym.Kind) and kind.may_carry(tag.on) and possible(w, tag)):
        return ir.FALSE

    def on(item: ir.Expr) -> ir.Expr:
        if arguments is ir.NO_VALUE:
            return ir.op("!=", copies(w, tag, item), ir.EMPTY, type=FLAG)
        return ir.op("has_copy", copies(w, tag, item), arguments, type=FLAG)

    if not things.holds(kind, tag.on):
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
    span = s.span
    named = s.tags if isinstance(s.tags, ir.Op) and s.tags.name == "tag" else None
    given = w.keep(w.value(ir.Op("tuple", named.args[1:]) if named else s.tags))
    bearer = w.keep(w.value(s.bearer))
    giver = NO_ONE if s.giver is None else w.keep(w.value(s.giver))
    whose = w.keep(w.value(s.until.whose)) if s.until and s.until.whose is not None else NO_ONE
    s = s._replace(bearer=bearer, giver=giver, until=s.until and s.until._replace(whose=whose))
    if named:
        assert isinstance(named.args[0], ir.Const)
        return _attach(w, s, named.args[0].value, given)
    each = ir.Var("tag", TAG)
    cases = tuple(
        ir.If(
            span, ir.op("==", ir.item(each, 0), ir.Const(tag.qualified)), _attach(w, s, tag, ir.item(each, 1))
        )
        for tag in w.linker.known("tags named")
    )
    return (ir.For(span, each, ir.op("tuple", given) if s.tags.type.form == "tag" else given, cases),)


def _attach(w: Builder, s: ir.Give, tag: sym.Tag, arguments: ir.Expr) -> ir.Block:
    span, bearer, until = s.span, s.bearer, s.until
    w.linker.learn(("carried", tag))
    copy = ir.Var("copy", UNKNOWN)
    expiry: ir.Expr = FOR_GOOD
    lasting: ir.Words = ()
    kept: ir.Block = ()
    # Another copy that could make no difference is not added, so that equal states stay equal.
    adds_up = tag.stacking == "each copy" and bool(
        tag.hooks or any(p.owner is tag for p in w.linker.program.points)
    )
    if until and until.event and until.whose is not None:
        w.linker.learn(("expires", until.timing, until.event), tag)
        expiry = ir.op("tuple", ir.Const(f"{until.timing} {until.event.qualified}"), until.whose)
        lasting = (f" until {'after ' * (until.timing == 'after')}{until.event.name}",)
        lasting += () if until.whose is NO_ONE else (" of ", until.whose)
    elif until:
        w.linker.learn(("grants", w.routine), tag)
        expiry, lasting, adds_up = _THIS_ACTION, (" for this action",), True
        grant = ir.op("tuple", ir.op("tuple", ir.Const(tag.qualified), bearer, copy))
        kept = (ir.Assign(span, _granted(w), ir.op("concat", _granted(w), grant)),)
    note = ir.Note(span, "give", ir.text_of((bearer, " gains ", label(tag, arguments), *lasting)))
    parts = arguments, s.giver or NO_ONE, expiry, ir.Const(adds_up)
    # State is cleared here, not when a copy goes, so that a rule can take its tag and still read it.
    clearing = _clear_state(w, span, tag, bearer, copy) if w.linker.known(("taken", tag)) else ()
    return (
        ir.Assign(span, copy, ir.op("new_copy", held(tag, bearer), *parts)),
        ir.If(span, ir.op("not in", copy, held(tag, bearer)), clearing),
        ir.Store(span, tag.column, bearer, ir.op("with_copy", held(tag, bearer), copy)),
        *kept,
        *((note,) if s.told else ()),
    )


def _clear_state(w: Builder, span: Span, tag: sym.Tag, bearer: ir.Expr, copy: ir.Expr) -> ir.Block:
    """A copy's own state, and that of the tags that it counts as."""
    key, source = ir.Var("key", UNKNOWN), ir.op("tuple", _through(tag), copy)
    own = (ir.Store(span, field.column, ir.op("tuple", bearer, copy), None) for field in tag.state.values())
    counted = (
        ir.For(
            span,
            key,
            ir.op("counted_through", field.column, bearer, source),
            (ir.Store(span, field.column, key, None),),
        )
        for field in _counted_state(w, tag)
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
            (ir.Store(span, tag.column, bearer, left),),
            (ir.Store(span, tag.column, bearer, None),),
        ),
        ir.Note(span, "take", ir.text_of((bearer, " loses ", label(tag, ir.item(copy, 0))))),
    )
    return (ir.If(span, ir.op("in", copy, held(tag, bearer)), removing),)


def take(w: Builder, s: ir.Take) -> ir.Block:
    assert isinstance(s.tag, sym.Tag)
    bearer, copy = w.keep(w.value(s.bearer)), ir.Var("copy", UNKNOWN)
    matches = ir.TRUE if s.arguments is None else ir.op("==", ir.item(copy, 0), w.keep(w.value(s.arguments)))
    each = ir.If(s.span, matches, _detach(w, s.span, s.tag, bearer, copy))
    return (ir.For(s.span, copy, held(s.tag, bearer), (each,)),)


def expire(w: Builder, timing: str, procedure: sym.Procedure) -> ir.Block:
    """Take away the tags that were given until this moment."""
    span, pair = procedure.span, ir.Var("expired", UNKNOWN)
    actor = procedure.params[0].var if procedure.params else NO_ONE
    return tuple(
        ir.For(
            span,
            pair,
            ir.op("expired", tag.column, ir.Const(f"{timing} {event.qualified}"), actor),
            _detach(w, span, tag, ir.item(pair, 0, tag.this.type), ir.item(pair, 1)),
        )
        for event in filter(None, (procedure.family, procedure))
        for tag in w.linker.known(("expires", timing, event))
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
