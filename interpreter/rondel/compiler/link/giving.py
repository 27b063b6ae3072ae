"""Giving tags, and the ways in which they go: taken, expired, or counted down."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler.ir import Routine
from rondel.compiler.link import forms
from rondel.compiler.link.tags import held
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, UNKNOWN
from rondel.runtime.things import FOR_GOOD, NO_ONE, THIS_ACTION, counting, moment, skipped, through

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

_NO_ONE = ir.Const(NO_ONE)


def give(w: Builder, s: ir.Give) -> ir.Block:
    written = s.tags.args if isinstance(s.tags, ir.Op) and s.tags.name == "tuple" else (s.tags,)
    named = [(each.args[0].value, each.args[1:]) for each in written if _is_named(each)]  # type: ignore[union-attr]
    is_plain = len(named) == len(written)
    given = [w.keep(ir.Op("tuple", args)) for _, args in named] if is_plain else [w.keep(s.tags)]
    state = tuple((field, w.keep(value)) for field, value in s.state)
    bearer, giver, until = w.keep(s.bearer), w.keep(s.giver or _NO_ONE), s.until
    if isinstance(until, ir.Counted):
        usual = bearer if until.duration.whose else _NO_ONE
        until = ir.Counted(until.duration, w.keep(until.number), w.keep(until.whose or usual))
    elif until:
        until = until._replace(whose=w.keep(until.whose or _NO_ONE))
    s = s._replace(bearer=bearer, giver=giver, until=until, state=state)
    if is_plain:
        pairs = zip(named, given, strict=True)
        return tuple(line for (tag, _), args in pairs for line in _attach(w, s, tag, args))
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
    key = ir.op("tuple", bearer, copy)
    is_given: ir.Expr = ir.TRUE
    if isinstance(until, ir.Counted) and until.whose:
        w.linker.learn(("expires", counting(until.duration)), tag)
        w.linker.learn(("timed", tag))
        expiry = ir.op("tuple", ir.Const(counting(until.duration)), until.whose)
        timer = ir.op("renewed", ir.op("get", tag.timers, key, ir.NO_VALUE), until.number)
        kept, is_given = (forms.store(span, tag.timers, key, timer),), ir.op(">", until.number, ir.ZERO)
    elif isinstance(until, ir.Until) and until.event and until.whose:
        w.linker.learn(("expires", now := moment(until.timing, until.event)), tag)
        expiry = ir.op("tuple", ir.Const(now), until.whose)
    elif until:
        w.linker.learn(("given", w.routine), tag)
        expiry, adds_up = ir.Const(THIS_ACTION), True
        kept = (forms.append(span, _given(w), ir.op("tuple", ir.Const(tag.qualified), bearer, copy)),)
    parts = arguments, s.giver or _NO_ONE, expiry, ir.Const(adds_up)
    # Only a copy that was once taken can have left any state behind.
    clearing = _clear_state(span, tag, bearer, copy) if w.linker.may(("taken", tag)) else ()
    lines = (
        ir.Assign(span, copy, ir.op("new_copy", held(tag, bearer), *parts)),
        ir.If(span, ir.op("not in", copy, held(tag, bearer)), clearing),
        forms.store(span, tag.column, bearer, ir.op("with_copy", held(tag, bearer), copy)),
        *(forms.store(span, field.column, key, value) for field, value in s.state),
        *kept,
    )
    return (ir.If(span, is_given, lines),)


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
    if w.linker.may(("timed", tag)):
        removing += (forms.drop(span, tag.timers, ir.op("tuple", bearer, copy)),)
    return (ir.If(span, ir.op("in", copy, held(tag, bearer)), removing),)


def take(w: Builder, s: ir.Take) -> ir.Block:
    bearer, copy = w.keep(s.bearer), ir.Var("copy", UNKNOWN)
    if s.copy:
        return _detach(w, s.span, s.tag, bearer, w.keep(s.copy))
    matches = ir.TRUE if s.arguments is None else ir.op("==", ir.item(copy, 0), w.keep(s.arguments))
    if s.giver:
        matches = ir.op("and", matches, ir.op("==", ir.item(copy, 1), w.keep(s.giver)))
    each = ir.If(s.span, matches, _detach(w, s.span, s.tag, bearer, copy))
    return (ir.For(s.span, copy, held(s.tag, bearer), (each,)),)


def expire(w: Builder, timing: str, procedure: sym.Procedure) -> ir.Block:
    """Take away the tags that were given until this moment, and count down the rest."""
    span, pair = procedure.span, ir.Var("expired", UNKNOWN)
    actor = procedure.params[0].var if procedure.params else _NO_ONE
    lines: list[ir.Statement] = []
    for event in filter(None, (procedure.family, procedure)):
        for tag in w.linker.known(("expires", now := moment(timing, event))):
            ending = _detach(w, span, tag, ir.item(pair, 0, tag.this.type), ir.item(pair, 1))
            lines.append(ir.For(span, pair, ir.op("expired", tag.column, ir.Const(now), actor), ending))
        for tick in (tick for tick in event.ticks if tick.timing == timing):
            times = counting(tick.duration), *(skipped(tick.duration) if tick.effect == "count" else ())
            if any(w.linker.known(("expires", time)) for time in times):
                lines.append(_tick(w, tick, actor if tick.is_personal else _NO_ONE))
    return tuple(lines)


def _tick(w: Builder, tick: sym.Tick, actor: ir.Expr) -> ir.Statement:
    """All a duration's lines share one routine, or each would repeat a loop for every tag."""
    duration, whose = tick.duration, tick.duration.whose or ir.Var("whose", UNKNOWN)
    params = line, effect, waits_on = tuple(ir.Var(name, UNKNOWN) for name in ("line", "effect", "actor"))
    w.linker.learn(("ticks", duration), tick)

    def conditions(w: Builder) -> ir.Block:
        cases = (
            ir.If(each.span, ir.op("==", line, ir.Const(number)), (ir.Return(each.span, each.when),))
            for number, each in enumerate(w.linker.known(("ticks", duration)))
            if each.when is not ir.TRUE
        )
        return *cases, ir.Return(duration.span, ir.TRUE)

    def counting_down(w: Builder) -> ir.Block:
        holds = w.linker.routine(("holds", duration), duration.span, (line, whose), conditions, pure=True)

        def each(time: str) -> ir.Block:
            return tuple(each_copy(w, tag, time, holds) for tag in w.linker.known(("expires", time)))

        lapsing = tuple(loop for time in skipped(duration) for loop in each(time))
        if_whole = ir.If(duration.span, ir.op("==", effect, ir.Const("count")), lapsing)
        return *each(counting(duration)), if_whole, ir.Return(duration.span, ir.NO_VALUE)

    def each_copy(w: Builder, tag: sym.Tag, time: str, holds: Routine) -> ir.Statement:
        span, pair, timer = duration.span, ir.Var("waiting", UNKNOWN), ir.Var("timer", UNKNOWN)
        bearer, copy = ir.item(pair, 0, tag.this.type), ir.item(pair, 1)
        ticking = _detach(w, span, tag, bearer, copy)
        if time == counting(duration):
            ticking = (
                ir.Assign(span, timer, ir.op("ticked", ir.op("field", tag.timers, pair), effect)),
                ir.If(span, ir.item(timer, 0), (forms.store(span, tag.timers, pair, timer),), ticking),
            )
        is_counted = forms.call(holds, (line, ir.item(ir.item(copy, 2), 1, whose.type)), FLAG)
        waiting = ir.op("waiting", tag.column, ir.Const(time), waits_on)
        return ir.For(span, pair, waiting, (ir.If(span, is_counted, ticking),))

    routine = w.linker.routine(("count", duration), duration.span, params, counting_down, pure=False)
    number = w.linker.known(("ticks", duration)).index(tick)
    return ir.Do(tick.span, forms.call(routine, (ir.Const(number), ir.Const(tick.effect), actor)))


def _given(w: Builder) -> ir.Var:
    return w.linker.variable(("given", w.routine), UNKNOWN)


def start_action(w: Builder) -> ir.Block:
    return (ir.Assign(w.span, _given(w), ir.EMPTY),) if w.linker.known(("given", w.routine)) else ()


def end_action(w: Builder) -> ir.Block:
    """Take away what was given `for this action`."""
    span, entry = w.routine.span, ir.Var("entry", UNKNOWN)
    cases = tuple(
        ir.If(
            span,
            ir.op("==", ir.item(entry, 0), ir.Const(tag.qualified)),
            _detach(w, span, tag, ir.item(entry, 1, tag.this.type), ir.item(entry, 2)),
        )
        for tag in w.linker.known(("given", w.routine))
    )
    return (ir.For(span, entry, _given(w), cases),) if cases else ()
