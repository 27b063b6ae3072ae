"""Giving tags, and the ways in which they go: taken, expired, or counted down."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from rondel.base.source import Span
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import NUMBER, TAG, THING
from rondel.runtime.lists import Entries
from rondel.runtime.things import (
    FOR_GOOD,
    NO_ONE,
    THIS_ACTION,
    counting,
    moment,
    renewed,
    skipped,
    through,
    ticked,
)

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter

GIVEN = "given"
"""A frame holds here what was given `for this action`."""


def statement(run: Interpreter, s: ir.Give | ir.Take) -> Code:
    if isinstance(s, ir.Give):
        return _give(run, s)
    operands = run.several(
        (s.bearer, s.arguments or ir.NO_VALUE, s.copy or ir.NO_VALUE, s.giver or ir.NO_VALUE)
    )

    def take(f: Frame) -> None:
        bearer, wanted, only, giver = operands(f)
        for copy in run.operations["visited"](run.columns[s.tag.column].get(bearer, ())):
            if wanted in (None, copy[0]) and giver in (None, copy[1]) and only in (None, copy):
                _detach(run, s.span, s.tag, bearer, copy)

    return take


def _give(run: Interpreter, s: ir.Give) -> Code:
    until, nobody = s.until, ir.Const(NO_ONE)
    starts = ir.Op("tuple", tuple(value for _, value in s.state))
    number, whose = until.number if isinstance(until, ir.Counted) else ir.ONE, until and until.whose
    operands = run.several((s.tags, starts, s.bearer, s.giver or nobody, number, whose or nobody))

    def give(f: Frame) -> None:
        given, starts, bearer, giver, number, whose = operands(f)
        expiry, lasting = _expiry(run, until, bearer, number, whose)
        for value in [] if number < 1 else [given] if s.tags.type.form == "tag" else given:
            tag = run.program.declared[value[0]]
            assert isinstance(tag, sym.Tag)
            copy = _attach(run, tag, bearer, value[1], giver, expiry)
            for (field, _), start in zip(s.state, starts, strict=True):
                run.columns[field.column][bearer, copy] = start
            if isinstance(until, ir.Counted):
                timers = run.columns[tag.timers]
                timers[bearer, copy] = renewed(timers.get((bearer, copy)), number)
            if expiry == THIS_ACTION:
                f[GIVEN].append((tag, bearer, copy))
            elif until:
                run.expiring[expiry[0]].add(tag)
            if s.told:
                show, pairs = run.tracer.show, zip(s.state, starts, strict=True)
                state = ", ".join(f"{field.name} = {show(start, field.type)}" for (field, _), start in pairs)
                text = f"{run.names[bearer]} gains {show(value, TAG)}{' with ' * bool(state)}{state}{lasting}"
                run.tracer.tell(s.span, "give", text, {"thing": (bearer, THING), "tag": (value, TAG)})

    return give


def _expiry(
    run: Interpreter, until: ir.Until | ir.Counted | None, bearer: int, number: int, whose: int
) -> tuple[Entries, str]:
    """As a copy holds it, and in words."""
    of = "" if whose == NO_ONE else f" of {run.names[whose]}"
    match until:
        case ir.Counted(duration):
            waits_on = bearer if duration.whose and whose == NO_ONE else whose
            return (counting(duration), waits_on), f" for {number} {duration.name}{'s' * (number != 1)}{of}"
        case ir.Until(timing, sym.Procedure() as event):
            return (moment(timing, event), whose), f" until {'after ' * (timing == 'after')}{event.name}{of}"
    return (THIS_ACTION, " for this action") if until else (FOR_GOOD, "")


def _attach(
    run: Interpreter, tag: sym.Tag, bearer: int, arguments: Entries, giver: int, expiry: Entries
) -> Any:
    run.meter.pay(5 + len(tag.state))
    if run.witness:
        run.witness.carries(tag, bearer)
    held = run.columns[tag.column].get(bearer, ())
    copy = run.operations["new_copy"](held, arguments, giver, expiry, tag.adds_up or expiry == THIS_ACTION)
    # State is cleared here, not when a copy goes, so that a rule can take its tag and still read it.
    if copy not in held:
        for field in tag.state.values():
            run.columns[field.column].pop((bearer, copy), None)
        for cells in (run.columns[field.column] for field in tag.counted_state):
            for key in run.operations["counted_through"](cells, bearer, (through(tag), copy)):
                del cells[key]
    run.columns[tag.column][bearer] = run.operations["with_copy"](held, copy)
    return copy


def _detach(run: Interpreter, span: Span, tag: sym.Tag, bearer: int, copy: Entries) -> None:
    column = run.columns[tag.column]
    if copy not in column.get(bearer, ()):
        return
    column[bearer] = run.operations["remove"](column[bearer], (copy,))
    run.columns[tag.timers].pop((bearer, copy), None)
    if not column[bearer]:
        del column[bearer]
    value = tag.qualified, copy[0]
    text = f"{run.names[bearer]} loses {run.tracer.show(value, TAG)}"
    run.tracer.tell(span, "take", text, {"thing": (bearer, THING), "tag": (value, TAG)})


def expire(run: Interpreter, timing: str, procedure: sym.Procedure, f: Frame) -> None:
    """Take away what was given until this moment of the procedure or of its kind, and count down the rest."""
    actor = f[procedure.params[0].var] if procedure.params else NO_ONE
    for event in filter(None, (procedure.family, procedure)):
        now = moment(timing, event)
        for tag in sorted(run.expiring.get(now, ()), key=lambda tag: tag.qualified):
            for bearer, copy in run.operations["expired"](run.columns[tag.column], now, actor):
                _detach(run, procedure.span, tag, bearer, copy)
        for tick in event.ticks:
            if tick.timing == timing:
                _count_down(run, tick, actor if tick.is_personal else NO_ONE)


def _count_down(run: Interpreter, tick: sym.Tick, actor: int) -> None:
    duration, holds = tick.duration, run.evaluator(tick, tick.span, tick.when)
    for tag in sorted(run.expiring.get(counting(duration), ()), key=lambda tag: tag.qualified):
        timers = run.columns[tag.timers]
        for bearer, copy in run.operations["waiting"](run.columns[tag.column], counting(duration), actor):
            if holds({duration.whose: copy[2][1]}):
                before, after = timers[bearer, copy], ticked(timers[bearer, copy], tick.effect)
                timers[bearer, copy] = after
                if not after[0]:
                    _detach(run, tick.span, tag, bearer, copy)
                elif after[0] != before[0]:
                    left = {
                        "thing": (bearer, THING),
                        "before": (before[0], NUMBER),
                        "value": (after[0], NUMBER),
                    }
                    text = f"{duration.name}s left of {tag.name} on {run.names[bearer]}"
                    run.tracer.tell(tick.span, "change", text, left)
    for now in skipped(duration) if tick.effect == "count" else ():
        for tag in sorted(run.expiring.get(now, ()), key=lambda tag: tag.qualified):
            for bearer, copy in run.operations["waiting"](run.columns[tag.column], now, actor):
                if holds({duration.whose: copy[2][1]}):
                    _detach(run, tick.span, tag, bearer, copy)


def end_action(run: Interpreter, span: Span, f: Frame) -> None:
    for tag, bearer, copy in f[GIVEN]:
        _detach(run, span, tag, bearer, copy)
