"""Whether a rule fires: once for each copy of its tag that applies. When it does not, the trace says why."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rondel.engine import statements, tags, things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import TAG
from rondel.runtime.things import FOR_GOOD, NO_ONE, ranked, things_in

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter

Attempt = Callable[["Frame", set[Any], Any], Any]
"""Tries one copy. Once that has counted, it adds its last argument to the set."""


def label(run: Interpreter, hook: sym.Hook, f: Frame) -> str:
    """The rule's name in the trace, with the arguments of the copy that is firing."""
    if isinstance(hook.owner, sym.Tag):
        return run.tracer.show((hook.owner.qualified, f[hook.copy][0]), TAG)
    return hook.owner.name


def fire(run: Interpreter, hook: sym.Hook, f: Frame, text: str) -> None:
    run.fire(hook.point)
    if run.witness:
        run.witness.fired(hook, f.get(hook.this))
    if not run.tracer.muted:
        run.tracer.tell(hook.span, "fire", text, rule=label(run, hook, f))


def skip(run: Interpreter, hook: sym.Hook, f: Frame, why: str) -> None:
    if run.witness:
        run.witness.passed_over(hook, f.get(hook.this), why)
    if not run.tracer.muted:
        run.tracer.tell(hook.span, "skip", why, rule=label(run, hook, f))


def whenever(run: Interpreter, procedure: sym.Procedure, hook: sym.Hook, action: Code) -> Code:
    """Play `action` each time that the rule fires, until it gives something."""
    tag, attempt = hook.owner, _attempt(run, procedure, hook, action)
    if not isinstance(tag, sym.Tag):
        return lambda f: attempt(f, set(), None)
    witness = run.witness
    stacked = _stacked(run, hook, tag, witness.for_copies(hook, attempt) if witness else attempt)
    if hook.role is None:
        listed = [
            ((values, NO_ONE, FOR_GOOD, 0), None, None) for each, values in procedure.tags if each is tag
        ]
        return lambda f: stacked(f, ranked(run.meter, listed, tag.is_ranked))
    bearers, is_carried = run.located(hook.span, hook.role.value), tags.is_carried(run, tag)
    copies_of, unused_items = _copies(run, hook, tag), _unused_items(run, hook, tag)
    is_one_group = hook.stacks_across

    def for_each_bearer(f: Frame) -> Any:
        run.meter.left -= 0.3
        if not is_carried():
            return None
        everyone = things_in(bearers(f))
        if witness:
            witness.filled(hook, everyone)
        for group in [everyone] if is_one_group else zip(everyone):
            if (leaving := stacked(f, copies_of(group))) is not None:
                return leaving
        return unused_items(f)

    return witness.at_place(hook, tag, for_each_bearer) if witness else for_each_bearer


def _copies(run: Interpreter, hook: sym.Hook, tag: sym.Tag) -> Callable[[Iterable[int]], Iterable[Any]]:
    """Each (copy, thing, bearer) on some bearers and their active items, unless it has gone by its turn."""
    carriers, copies = things.carriers(run, tag.this.type.kind), tags.copies(run, tag)

    steps = 3 * hook.is_aura

    def held(bearers: Iterable[int]) -> Iterator[Any]:
        for bearer in bearers:
            run.meter.left -= steps
            for item in carriers(bearer):
                for copy in copies(item):
                    yield copy, item, bearer

    def in_order(bearers: Iterable[int]) -> Iterable[Any]:
        return ranked(run.meter, list(held(bearers)), True) if tag.is_ranked else held(bearers)

    def remaining(bearers: Iterable[int]) -> Iterator[Any]:
        for turn, (copy, item, bearer) in enumerate(in_order(bearers)):
            if not turn or tags.still_has(run, copies, item, copy):
                yield copy, item, bearer

    return remaining if hook.body else in_order


def _stacked(run: Interpreter, hook: sym.Hook, tag: sym.Tag, attempt: Attempt) -> Callable[[Frame, Any], Any]:
    stacking = tag.stacking
    repeated = "only the highest counts" if stacking == "highest" else "it counts only once"

    def each_copy(f: Frame, found: Iterable[Any]) -> Any:
        counted: set[Any] = set()
        for f[hook.copy], f[hook.this], f[hook.bearer] in found:
            run.meter.pay(2)
            alike = f[hook.copy][0] if stacking == "once per argument" else None
            if alike in counted and stacking != "each copy":
                skip(run, hook, f, repeated)
            elif (leaving := attempt(f, counted, alike)) is not None:
                return leaving
        return None

    return each_copy


def _unused_items(run: Interpreter, hook: sym.Hook, tag: sym.Tag) -> Code:
    """Tell of the tag on the user's other items, which is the commonest surprise."""
    kind, user, used = tag.this.type.kind, hook.user, hook.role
    if not (user and used) or hook.bearer.type.kind.fields_holding(kind):
        return lambda f: None
    carriers, used_item = things.carriers(run, kind), run.expression(used.value)

    def tell(f: Frame) -> None:
        for item in () if run.tracer.muted else carriers(f[user.value]):
            for copy in run.columns[tag.column].get(item, ()) if item != used_item(f) else ():
                f[hook.copy] = copy
                why = f"{run.names[item]} is not the one used"
                run.tracer.tell(hook.span, "skip", why, rule=label(run, hook, f))

    return tell


def _attempt(run: Interpreter, procedure: sym.Procedure, hook: sym.Hook, action: Code) -> Attempt:
    """A copy counts when it fires or, if sooner, when it rolls: a duplicate gives no second try."""
    ignorers = [] if hook.form == "ignores" else procedure.rules_in_play(procedure.whole, "ignores")
    ignorers = [other for other in ignorers if other.ignored and hook.owner.answers_to(other.ignored)]
    tests = [(ir.is_chance(test), *_test(run, test)) for test in hook.tests]
    asked = " and ".join(test.span.text for test in hook.written_tests)
    rolls, bearer = any(test[0] for test in tests), hook.user.value if hook.user else hook.bearer

    def tested(f: Frame, counted: set[Any], alike: Any) -> Any:
        for is_a_roll, holds, why_not in tests:
            if is_a_roll:
                counted.add(alike)
            if not holds(f):
                if not run.tracer.muted:
                    return skip(run, hook, f, why_not(f))
                if run.witness:
                    run.witness.weighed(hook, f, why_not)
                return None
        counted.add(alike)
        return action(f)

    def attempt(f: Frame, counted: set[Any], alike: Any) -> Any:
        tracer = run.tracer
        run.meter.left -= 1 + len(ignorers)
        for other in reversed(ignorers):
            if other in f:
                return skip(run, hook, f, f"{other.owner.name} ignores it")
        if hook in run.busy:
            return skip(run, hook, f, "it is already running")
        if tracer.muted:
            return tested(f, counted, alike)
        outer = tracer.enter(f.get(bearer), hook.owner.name, deeper=0)
        if rolls:
            tracer.tell(hook.span, "try", asked, rule=label(run, hook, f))
            tracer.enter()
        leaving = tested(f, counted, alike)
        tracer.context = outer
        return leaving

    return attempt


def _test(run: Interpreter, test: ir.Test) -> tuple[Code, Code]:
    """Whether one part of a `when` holds, and what to say if it does not."""
    lines = run.block((*test.setup, ir.Return(test.span, test.condition)))
    opening = (f"`{test.span.text}` is false", ": " if test.found else "") if test.span.text else ()
    return lambda f: lines(f)[0], statements.words(run, (*opening, *test.found))
