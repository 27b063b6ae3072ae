"""Making things, asking what they are, and finding the items whose tags act for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rondel.model import ir
from rondel.model import symbols as sym
from rondel.runtime import things

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter


def is_a(template: sym.Template) -> Callable[[int | None], bool]:
    numbers = frozenset(each.number for each in template.descendants())
    return lambda thing: things.made_from(thing, numbers)


def expression(run: Interpreter, op: ir.Op) -> Code:
    match op:
        case ir.Op("is_a", (thing, ir.Const(template))):
            thing_of, test = run.expression(thing), is_a(template)
            return lambda f: test(thing_of(f))
        case ir.Op("every", (ir.Const(kind),)):
            made, copied = run.things[kind], run.operations["visited"]
            return lambda f: tuple(copied(made))
    raise AssertionError(op)


def carriers(run: Interpreter, wanted: sym.Kind) -> Callable[[int], Sequence[int]]:
    """A thing and its active items, and theirs, as far as they could be or hold a `wanted`."""
    fields = [run.columns[field.column] for field in run.program.thing.fields_holding(wanted)]
    find = run.operations["carriers"]
    return (lambda thing: find(thing, *fields)) if fields else lambda thing: (thing,)


def new(run: Interpreter, made: ir.New) -> Code:
    """What `with` gives is worked out first, and its entries and tags last, in the caller's frame."""
    template, fields = made.template, tuple(field for field, _ in made.values)
    values, finish = run.several(value for _, value in made.values), _finish(run, made.entries, made.tags)
    make = run.routine((template, fields), template.span, lambda: _make(run, template, fields))

    def create(f: Frame) -> Any:
        thing = make(dict(zip(fields, values(f), strict=True)))
        finish(f, thing)
        return thing

    return create


def _make(run: Interpreter, template: sym.Template, given: Sequence[sym.Field]) -> Code:
    run.line, lineage, (written, entries, tags) = template.span, template.lineage(), template.recipe()
    unsaid = {field: value or ir.NO_VALUE for field, value in written.items() if field not in given}
    starts = {field: run.located(template.span, value) for field, value in unsaid.items()}
    finish = _finish(run, [entry for entry in entries if entry[0] not in given], tags)

    def make(f: Frame) -> int:
        # Every field is worked out before the thing exists, so that no rule meets it half made.
        values = dict(f) | {field: start(f) for field, start in starts.items()}
        run.meter.left -= len(values) + len(lineage)
        run.made[template] += 1
        thing = things.thing(template.number, run.made[template])
        for field, value in values.items():
            run.columns[field.column][thing] = value
        finish(f, thing)
        for each in lineage:
            run.things[each].append(thing)
        return thing

    return make


def _finish(
    run: Interpreter, entries: Iterable[tuple[sym.Field, ir.Expr, ir.Expr]], carried: Iterable[ir.Expr]
) -> Callable[[Frame, int], None]:
    span, thing = run.line, ir.Var("thing", run.program.thing.type)
    updates = (
        ir.Update(
            span, ir.op("at", ir.op("field", field.column, thing, type=field.type), key), None, value, False
        )
        for field, key, value in entries
    )
    lines = run.block((*updates, *(ir.Give(span, tag, thing, told=False) for tag in carried)))

    def finish(f: Frame, made: int) -> None:
        f[thing] = made
        lines(f)

    return finish
