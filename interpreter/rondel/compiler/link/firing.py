"""Runs something once for each copy of a rule's tag that applies, and says why when none does."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rondel.compiler.link import tags, things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, UNKNOWN
from rondel.runtime.primitives import strength

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder

_REPEATS = {
    "once": "it counts only once",
    "once per argument": "it counts only once",
    "highest": "only the highest counts",
}


def in_play(w: Builder, hooks: Iterable[sym.Hook], *forms: str) -> list[sym.Hook]:
    """The rules of these forms that could fire in this procedure, in firing order."""
    procedure = w.procedure
    wanted = [hook for hook in hooks if hook.form in forms]
    if not (wanted and procedure):
        return []

    def could_fire(owner: sym.Owner) -> bool:
        if not isinstance(owner, sym.Tag):
            return True
        return tags.possible(w, owner) if owner.goes_on == "thing" else owner in dict(procedure.tags)

    return [hook for hook in procedure.firing_order(wanted) if could_fire(hook.owner)]


def on_whole(w: Builder, form: str) -> list[sym.Hook]:
    related = filter(None, (w.procedure.family, w.procedure)) if w.procedure else ()
    return in_play(w, (hook for each in related for hook in each.whole.hooks), form)


def label(hook: sym.Hook) -> ir.Expr:
    """The rule's name in the trace, with the arguments of the copy that is firing."""
    if isinstance(hook.owner, sym.Tag):
        return ir.text_of((tags.label(hook.owner, ir.item(hook.copy, 0)),))
    return ir.Const(hook.owner.name)


def fired(hook: sym.Hook) -> ir.Signal:
    return ir.Signal(hook.span, "fire", (ir.Const(hook.point),))


def skipped(hook: sym.Hook, *why: str | ir.Expr) -> ir.Note:
    return ir.Note(hook.span, "skip", ir.text_of(why), label(hook))


def ignoring(w: Builder, hook: sym.Hook) -> ir.Var:
    """Whether an `ignores` rule holds in this call."""
    return w.linker.variable(("ignoring", hook), FLAG)


def busy(w: Builder, hook: sym.Hook) -> ir.Var | None:
    """Whether the rule is running now; None for a rule that starts no procedure."""
    for part in ir.walk(hook.body):
        if isinstance(part, ir.Do) or (
            isinstance(part, ir.Call) and getattr(part.callee, "sort", "") == "procedure"
        ):
            return w.linker.variable(("busy", hook), FLAG, ir.FALSE)
    return None


def whenever(w: Builder, hook: sym.Hook, *action: ir.Statement) -> ir.Block:
    span, tag = hook.span, hook.owner
    if not isinstance(tag, sym.Tag):
        return _tested(w, hook, action)
    seen, arguments = ir.Var("seen", UNKNOWN), ir.item(hook.copy, 0)
    start: ir.Block = ()
    if tag.stacking == "each copy":
        each = _tested(w, hook, action)
    else:
        apart = tag.stacking == "once per argument"
        start = (ir.Assign(span, seen, ir.EMPTY if apart else ir.FALSE),)
        count = ir.Assign(span, seen, ir.op("concat", seen, ir.op("tuple", arguments)) if apart else ir.TRUE)
        repeat = ir.op("in", arguments, seen) if apart else seen
        each = (
            ir.If(span, repeat, (skipped(hook, _REPEATS[tag.stacking]),), _tested(w, hook, action, count)),
        )
    if hook.role is None:
        carried = [values for other, values in w.procedure.tags if other is tag] if w.procedure else []
        ordered = sorted(carried, key=strength, reverse=tag.stacking == "highest")
        held = ir.Op("tuple", tuple(tags.unheld_copy(ir.Const(values)) for values in ordered))
        return *start, ir.For(span, hook.copy, held, each)
    per_bearer = (*start, *_each_copy(w, hook, tag, each))
    if hook.role.value.type.inner:
        looped: ir.Block = (ir.For(span, hook.bearer, things.as_list(hook.role.value), per_bearer),)
    else:
        looped = ir.Assign(span, hook.bearer, hook.role.value), *per_bearer
    return *looped, *(_unused_items(w, hook, tag) if w.tracing else ())


def _each_copy(w: Builder, hook: sym.Hook, tag: sym.Tag, each: ir.Block) -> ir.Block:
    span, kind, wanted = hook.span, hook.bearer.type.kind, tag.this.type.kind
    copies = tags.copies(w, tag, hook.this)
    if hook.body and w.linker.known(("taken", tag)):
        # An earlier copy may have taken this one away.
        each = (ir.If(span, ir.op("in", hook.copy, copies), each),)
    alone = not things.holds(kind, wanted)
    items = ir.op("tuple", hook.bearer) if alone else things.carriers(w, hook.bearer, kind, wanted)
    if tag.stacking == "highest":
        pair = ir.Var("pair", UNKNOWN)
        pairs = ir.Each(hook.copy, copies, None, ir.op("tuple", hook.copy, hook.this), None, UNKNOWN)
        everything = ir.op("joined", ir.Each(hook.this, items, None, pairs, None, UNKNOWN))
        unpack = ir.Assign(span, hook.copy, ir.item(pair, 0)), ir.Assign(span, hook.this, ir.item(pair, 1))
        return (ir.For(span, pair, ir.op("highest_copies", everything), (*unpack, *each)),)
    loop = ir.For(span, hook.copy, copies, each)
    return (
        (ir.Assign(span, hook.this, hook.bearer), loop)
        if alone
        else (ir.For(span, hook.this, items, (loop,)),)
    )


def _unused_items(w: Builder, hook: sym.Hook, tag: sym.Tag) -> ir.Block:
    """Tell of the tag on the user's other items, which is the commonest surprise."""
    if not (hook.user and hook.role) or things.holds(hook.bearer.type.kind, tag.this.type.kind):
        return ()
    span, user = hook.span, hook.user.value
    note = ir.For(
        span, hook.copy, tags.held(tag, hook.this), (skipped(hook, hook.this, " is not the one used"),)
    )
    other = ir.If(span, ir.op("!=", hook.this, hook.role.value), (note,))
    return (ir.For(span, hook.this, things.carriers(w, user, user.type.kind, tag.this.type.kind), (other,)),)


def _rolls(tests: object) -> bool:
    return any(isinstance(part, ir.Op) and part.name in ("roll", "draw", "pick") for part in ir.walk(tests))


def _tested(w: Builder, hook: sym.Hook, action: ir.Block, *counting: ir.Statement) -> ir.Block:
    """A copy counts when it fires or, if sooner, when it rolls: a duplicate gives no second try."""
    span = hook.span
    first_roll = next((test for test in hook.tests if _rolls(test)), None)
    lines = action if first_roll else (*counting, *action)
    for test in reversed(hook.tests):
        why = (f"`{test.span.text}` is false", ": " if test.found else "") if test.span.text else ()
        lines = *test.setup, ir.If(test.span, test.condition, lines, (skipped(hook, *why, *test.found),))
        lines = (*counting, *lines) if test is first_roll else lines
    if first_roll:
        asked = " and ".join(test.span.text for test in hook.tests)
        lines = ir.Note(span, "try", ir.Const(asked), label(hook)), ir.Nested(span, lines)
    if flag := busy(w, hook):
        lines = (ir.If(span, flag, (skipped(hook, "it is already running"),), lines),)
    if hook.form != "ignores":
        for other in on_whole(w, "ignores"):
            if other.ignored and hook.owner.answers_to(other.ignored):
                lines = (
                    ir.If(
                        span, ignoring(w, other), (skipped(hook, f"{other.owner.name} ignores it"),), lines
                    ),
                )
    return lines
