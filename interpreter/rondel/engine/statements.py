"""Lines that play, and the places that they change.

A line's closure gives None to go on. Anything else leaves the blocks around it: STOP for a loop, a tuple of
the answer for a function, a procedure's code for its answer, or a `Refusal`. `cancel` raises `Cancelled`,
since it can come from inside a rule.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from rondel.base.diagnostics import Fault
from rondel.base.source import Span
from rondel.engine import choices, expressions, giving, rules, tags
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import TEXT, THING

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter

STOP = object()


class Refusal(NamedTuple):
    span: Span
    reason: Code
    """Worked out only if someone reads it."""


class Cancelled(Exception):
    pass


def block(run: Interpreter, lines: ir.Block, procedure: sym.Procedure | None = None) -> Code:
    lines = tuple(line for line in lines if run.covering or not isinstance(line, ir.Reach))
    spans = {code: line.span for line in lines if (code := _statement(run, line, procedure))}
    codes, meter, steps = tuple(spans), run.meter, expressions.cost(lines)

    def play(f: Frame) -> Any:
        meter.left -= steps
        for code in codes:
            try:
                if (leaving := code(f)) is not None:
                    return leaving
            except Fault:
                run.failed_at(spans[code])
                raise
        return None

    return play


def _statement(run: Interpreter, s: ir.Statement, procedure: sym.Procedure | None) -> Code | None:
    run.line = s.span
    value, inner = run.expression, partial(run.block, procedure=procedure)
    match s:
        case ir.Assign(_, var, assigned):
            return _assign(var, value(assigned))
        case ir.Update():
            return _update(run, s)
        case ir.If(_, condition, then, ()):
            test, yes = value(condition), inner(then)
            return lambda f: yes(f) if test(f) else None
        case ir.If(_, condition, then, otherwise):
            test, yes, no = value(condition), inner(then), inner(otherwise)
            return lambda f: yes(f) if test(f) else no(f)
        case ir.For(_, var, source, body):
            return _loop(run, var, value(source), inner(body), 0)
        case ir.Loop(_, body, counted):
            # A `while` loop pays over the odds, so that one which never ends is stopped sooner.
            extra = 0 if counted else 2 + 1.5 * expressions.cost(body)
            return _loop(run, None, lambda f: repeat(None), inner(body), extra)
        case ir.Break():
            return lambda f: STOP
        case ir.Return(_, answer):
            answer_of = value(answer)
            return lambda f: (answer_of(f),)
        case ir.Leave(span, answer):
            later = run.located(span, answer)
            return lambda f: later
        case ir.Do(_, call):
            return _assign(None, value(call))
        case ir.Cancel(span):
            return lambda f: _cancel(run, span, procedure)
        case ir.Fail(_, code, message, hint):
            text = value(message)
            return lambda f: _fail(Fault(code, text(f), hint))
        case ir.Say(span, said):
            parts = [(value(part), part.type) for part in (said.args if isinstance(said, ir.Op) else (said,))]
            return lambda f: run.tracer.say(span, [(part(f), of) for part, of in parts])
        case ir.Reach(_, point):
            return lambda f: run.tracer.reached.add(point)
        case ir.Script(_, _, scripted):
            laid_down = value(scripted)
            return lambda f: run.tracer.script(s, laid_down(f))
        case ir.Give() | ir.Take():
            return giving.statement(run, s)
        case ir.Choose():
            return choices.choose(run, s, procedure)
    assert procedure
    return rules.statement(run, s, procedure)


def _assign(var: ir.Var | None, value: Code) -> Code:
    def assign(f: Frame) -> None:
        f[var] = value(f)

    return assign


def _loop(run: Interpreter, var: ir.Var | None, entries: Code, body: Code, steps: float) -> Code:
    meter = run.meter

    def loop(f: Frame) -> Any:
        for entry in entries(f):
            f[var] = entry
            meter.pay(steps)
            if (leaving := body(f)) is not None:
                return None if leaving is STOP else leaving
        return None

    return loop


def _fail(fault: Fault) -> None:
    raise fault


def _cancel(run: Interpreter, span: Span, procedure: sym.Procedure | None) -> None:
    run.tracer.tell(span, "cancel", procedure.name if procedure else "")
    raise Cancelled


def words(run: Interpreter, parts: ir.Words) -> Code:
    """A sentence for the trace."""
    exprs = [ir.Const(part, TEXT) if isinstance(part, str) else part for part in parts]
    typed = [(run.expression(part), part.type) for part in exprs]
    return lambda f: "".join([run.tracer.show(value(f), of) for value, of in typed])


# ---------------------------------------------------------------- places


class Place(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], None]
    name: Callable[[], str]
    thing: int | None = None


def place(run: Interpreter, at: ir.Expr) -> Callable[[Frame], Place]:
    """Works out whose field it is and which entry, once, so that it can then be read and written."""
    match at:
        case ir.Op("same", (whole,)):
            return place(run, whole)
        case ir.Var(name=name):

            def variable(f: Frame) -> Place:
                home = f if at.reach == "local" else run.shared
                return Place(lambda: home[at], partial(home.__setitem__, at), lambda: name)

            return variable
        case ir.Op("field" | "state", (ir.Var() as column, owner, *_)):
            cells, key_of = run.columns[column], run.expression(owner)
            read = tags.state_reader(run, at) if at.name == "state" else cells.__getitem__

            def field(f: Frame) -> Place:
                key = key_of(f)
                thing = key[0] if at.name == "state" else key
                name = f"{run.names[thing]}.{column.name}"
                return Place(partial(read, key), partial(cells.__setitem__, key), lambda: name, thing)

            return field
    assert isinstance(at, ir.Op)
    return _part(run, at.name, *at.args)


def _part(run: Interpreter, how: str, whole: ir.Expr, key: ir.Expr) -> Callable[[Frame], Place]:
    find, key_of, get = place(run, whole), run.expression(key), run.operations[how]
    put = run.operation("with_nth" if how == "nth" else "with_item", (), whole.type)
    fields = list(whole.type.present.record.fields) if how == "item" else None

    def part(f: Frame) -> Place:
        outer, at = find(f), key_of(f)
        return Place(
            lambda: get(outer.read(), at),
            lambda new: outer.write(put(outer.read(), at, new)),
            lambda: outer.name() + (f".{fields[at]}" if fields else f"[{run.tracer.show(at, key.type)}]"),
            outer.thing,
        )

    return part


def _update(run: Interpreter, s: ir.Update) -> Code:
    """The new value is worked out first, then the place, so `-=` sees what a procedure in it did."""
    value_of, of, var = run.expression(s.value), s.place.type, s.place
    combine = run.operation(s.operation or "become", (of, s.value.type), of)
    if isinstance(var, ir.Var) and var.reach == "local" and not s.told:

        def change_local(f: Frame) -> None:
            value = value_of(f)
            f[var] = combine(f[var], value)

        return change_local
    find = place(run, s.place)

    def change(f: Frame) -> None:
        value, target = value_of(f), find(f)
        old, name = target.read(), target.name()
        target.write(new := combine(old, value))
        run.meter.left -= 5
        if s.told:
            values = {"thing": (target.thing, THING), "before": (old, of), "value": (new, of)}
            run.tracer.tell(s.span, "change", name, values)

    return change
