"""The copies of tags on things, and how they are found."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from rondel.engine import things
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.runtime.lists import Entries, concat
from rondel.runtime.things import NO_ONE, first_copy, through

if TYPE_CHECKING:
    from rondel.engine.interpreter import Code, Frame, Interpreter


def is_carried(run: Interpreter, tag: sym.Owner) -> Callable[[], bool]:
    """Does anything have this tag now, or one that counts as it?"""
    assert isinstance(tag, sym.Tag)
    columns = [run.columns[each.column] for each in (tag, *tag.sources)]
    return lambda: any(columns)


def copies(run: Interpreter, tag: sym.Tag) -> Callable[[int], Entries]:
    """The copies of a tag that count on a thing: its own and those counted as it, unless it is ignored."""
    held = run.columns[tag.column]
    if not (tag.counted_by or tag.ignorers()):
        return lambda thing: held.get(thing, ())
    find = run.routine(tag, tag.span, lambda: _with_aliases(run, tag))
    return lambda thing: find({None: thing})


def _with_aliases(run: Interpreter, tag: sym.Tag) -> Code:
    def holding(alias: sym.Alias) -> Callable[[int], Iterator[tuple[Entries, Any]]]:
        source = copies(run, alias.tag)
        holds, arguments = (run.located(alias.span, e) for e in (alias.when, alias.arguments))

        def each_copy(thing: int) -> Iterator[tuple[Entries, Any]]:
            for copy in source(thing):
                applies = holds(f := {alias.tag.this: thing, alias.tag.copy: copy})
                if run.witness:
                    run.witness.aliased(alias, tag, thing, applies)
                if applies:
                    run.fire(alias.point)
                    yield copy, arguments(f)

        return each_copy

    counted = [(alias, holding(alias)) for alias in tag.counted_by]
    ignorers = [(alias, holding(alias)) for alias in tag.ignorers()]

    def find(f: Frame) -> Any:
        thing = f[None]
        found = run.columns[tag.column].get(thing, ())
        run.meter.left -= 2 + len(counted) + len(ignorers)
        for serial, (alias, each_copy) in enumerate(counted):
            for copy, arguments in each_copy(thing):
                run.tracer.tell(alias.span, "fire", f"counts as {tag.name}", rule=alias.tag.name)
                found = concat(run.meter, found, ((arguments, NO_ONE, (through(alias.tag), copy), serial),))
        for alias, each_copy in ignorers if found else ():
            for _ in each_copy(thing):
                run.tracer.tell(alias.span, "skip", f"{alias.tag.name} ignores it", rule=tag.name)
                return ()
        return found

    return find


def still_has(run: Interpreter, copies: Callable[[int], Entries], thing: int, copy: Entries) -> bool:
    """A second look, which is neither told nor counted."""
    tracer, fired = run.tracer, run.tracer.fired
    tracer.fired, tracer.muted = type(fired)(), tracer.muted + 1
    found = run.operations["in"](copy, copies(thing))
    tracer.fired, tracer.muted = fired, tracer.muted - 1
    return bool(found)


def state_reader(run: Interpreter, state: ir.Op) -> Callable[[Entries], Any]:
    """From a (thing, copy) pair to one field of it, which has its default until it is first changed."""
    assert isinstance(state.args[2], ir.Const)
    field: sym.Field = state.args[2].value
    cells, default = run.columns[field.column], run.evaluator(field, field.span, field.default or ir.NO_VALUE)
    return lambda key: cells[key] if key in cells else default({field.copy: key[1]})


def expression(run: Interpreter, op: ir.Op) -> Code:
    match op:
        case ir.Op("tag", (ir.Const(tag), *args)):
            arguments = run.several(args)
            return lambda f: (tag.qualified, arguments(f))
        case ir.Op("state", (_, key, _)):
            read, key_of = state_reader(run, op), run.expression(key)
            return lambda f: read(key_of(f))
        case ir.Op("copy_of", (owner, ir.Const(tag))):
            owner_of, find = run.expression(owner), copies(run, tag)
            return lambda f: (thing := owner_of(f), first_copy(find(thing), tag.name))
        case ir.Op("copies", (owner, ir.Const(tag), ir.Const(are_stacked))):
            owner_of, find, stacked = run.expression(owner), copies(run, tag), run.operations["stacked"]
            carriers, how = things.carriers(run, tag.on), tag.stacking if are_stacked else "each copy"
            return lambda f: tuple(
                [(item, copy) for item in carriers(owner_of(f)) for copy in stacked(find(item), how)]
            )
        case ir.Op("has", (owner, ir.Const(tag), wanted)):
            owner_of, wanted_of = run.expression(owner), run.expression(wanted)
            has = _plan_has(run, tag) if owner.type.form == "plan" else _thing_has(run, tag)
            return lambda f: has(owner_of(f), wanted_of(f))
    raise AssertionError(op)


def _plan_has(run: Interpreter, tag: sym.Tag) -> Callable[[Any, Any], bool]:
    def has(plan: Any, wanted: Any) -> bool:
        action = run.program.declared[plan[0]]
        assert isinstance(action, sym.Procedure)
        return any(each.answers_to(tag) and wanted in (None, values) for each, values in action.tags)

    return has


def _thing_has(run: Interpreter, tag: sym.Tag) -> Callable[[Any, Any], bool]:
    """A mark stands for any tag that carries it, with any arguments."""
    searches = [
        (each, is_carried(run, each), things.carriers(run, each.on), copies(run, each))
        for each in (tag, *tag.marked)
        if isinstance(each.on, sym.Kind)
    ]

    def has(thing: int, wanted: Any) -> bool:
        for each, is_anywhere, carriers, find in searches:
            run.meter.left -= 1
            if is_anywhere():
                found = [copy for item in carriers(thing) for copy in find(item)]
                if run.operations["has_copy"](found, wanted) if wanted and each is tag else found:
                    return True
        return False

    return has
