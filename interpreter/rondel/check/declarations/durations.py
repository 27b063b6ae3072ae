"""What a game means by a turn or a round, and how long a tag is given for."""

from __future__ import annotations

from collections.abc import Iterator

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check import expressions
from rondel.check.checker import Checker, Mistake, an, fail, refuse
from rondel.check.declarations.declare import lines_of
from rondel.check.expressions import operators, things
from rondel.check.scope import Scope
from rondel.check.typing import common_type, is_subtype
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, NUMBER, UNKNOWN, Type
from rondel.syntax import ast

_PURE = "A duration only looks at the state of play."


def check_duration(checker: Checker, duration: sym.Duration) -> None:
    lines = lines_of(duration)
    duration.docs = ast.docs_of(tuple(line for _, line in lines))
    for pack, line in lines:
        scope = Scope(checker, duration, pack, _PURE)
        if duration.whose:
            scope.declare(duration.node.params[0].name, "parameter", duration.whose)
        with checker.attempt():
            if isinstance(line, ast.Tick):
                _tick(duration, line, scope)
            elif not isinstance(line, ast.Text):
                hint = "Its lines are such as `counts after EVENT` and `ends before EVENT when TEST`."
                fail("misplaced", line.span.first_line, "This does not belong in a duration.", hint)
    if not checker.program.errors and not any(
        isinstance(line, ast.Tick) and line.how.text.startswith("counts") for _, line in lines
    ):
        message = f"Nothing counts {an(duration.name)}."
        fail("no-result", duration.node.name.span, message, "Say when one is over: `counts after EVENT`.")


def _tick(duration: sym.Duration, line: ast.Tick, scope: Scope) -> None:
    when = operators.condition(line.when, scope).value if line.when else ir.TRUE
    if duration.whose and not line.start:
        # It is also tried for what waits on one of the bounds, which anyone or no one may be named for.
        fits = ir.op("is_a", duration.whose, ir.Const(duration.whose.type.symbol), type=FLAG)
        when = ir.op("and", fits, when, type=FLAG)

    def attach(name: ast.Path, timing: str, effect: sym.Effect) -> None:
        event = _event(name, scope)
        is_personal = duration.whose is not None and _is_done_by(event, duration.whose.type)
        event.ticks.append(sym.Tick(line.span, duration, timing, effect, when, is_personal))
        if line.start and is_personal and event not in duration.bounds:
            duration.bounds.append(event)

    verb, timing = line.how.text.split()
    if line.start:
        attach(line.start, "before", "begin")
    attach(line.event, timing, "finish" if line.start else "count" if verb == "counts" else "end")


def not_too_soon(hook: sym.Hook, event: sym.Procedure) -> Iterator[ir.Test]:
    """A copy given for 2 turns fires at the ends of those two, and not of one that is not counted."""
    ticks = [tick for each in (event, event.family) if each for tick in each.ticks if tick.effect == "finish"]
    if not (hook.role and isinstance(tag := hook.owner, sym.Tag)):
        return
    for tick in ticks:
        timer = ir.op("state", tag.timers, ir.op("tuple", hook.this, hook.copy), ir.Const(tag.timer))
        actor = event.params[0].var if tick.is_personal else ir.NO_VALUE
        is_too_soon = ir.op("is_too_soon", timer, hook.copy, ir.Const(tick.duration), actor, type=FLAG)
        why = f"this {tick.duration.name} had begun before it was given, so it is not one of those counted"
        yield ir.Test(
            hook.span._replace(end=hook.span.start), (), ir.op("not", is_too_soon, type=FLAG), (why,)
        )


def _event(name: ast.Path, scope: Scope) -> sym.Procedure:
    event = scope.checker.find("calls", sym.Procedure, "action or procedure", name, scope.pack)
    if event.sort == "function":
        fail("wrong-sort", name.span, f"`{event.name}` is a function, not something that happens.")
    return event


def _is_done_by(event: sym.Procedure, whose: Type) -> bool:
    return any(common_type(param.var.type, whose) in (param.var.type, whose) for param in event.params[:1])


# ---------------------------------------------------------------- on a `give` line


def lasting(node: ast.Until | ast.Counted, bearer: Type, scope: Scope) -> ir.Until | ir.Counted:
    return _until(node, scope) if isinstance(node, ast.Until) else _counted(node, bearer, scope)


def _until(node: ast.Until, scope: Scope) -> ir.Until:
    if node.event is None:
        if not scope.procedure:
            fail("misplaced", node.span, "This is not inside an action or procedure.")
        return ir.Until(node.timing, None, None)
    # `until end of turn` reads as the event `end`, done by `turn`.
    joined = node.whose and f"{node.event.span.text}_of_{node.whose.span.text}"
    if (
        node.whose
        and joined in scope.checker.names["calls"]
        and node.event.span.text not in scope.checker.names["calls"]
    ):
        refuse(
            "unknown-name", node.event.span.through(node.whose.span), "This name is one word.", str(joined)
        )
    event, whose = _event(node.event, scope), node.whose and expressions.thing(node.whose, scope)
    if node.whose and whose is not None and not _is_done_by(event, whose.type):
        hint = "`of` names the first parameter of what happens."
        fail("wrong-type", node.whose.span, f"`{event.name}` is never done by {an(whose.type)}.", hint)
    return ir.Until(node.timing, event, whose)


def _counted(node: ast.Counted, bearer: Type, scope: Scope) -> ir.Counted:
    if node.number.span.text == "this":
        hint = f"Write `until after EVENT`, with whatever ends the {node.unit.span.text}."
        fail("wrong-type", node.span, "Only `action` follows `for this`.", hint)
    number, duration = expressions.typed(node.number, scope, NUMBER), _unit(node.unit, scope)
    if duration.whose is None:
        if node.whose:
            message = f"{an(duration.name).capitalize()} is the same for everyone."
            hint = f"Leave out `of {node.whose.span.text}`."
            fail("wrong-arguments", node.whose.span, message, hint, Label(duration.span, "declared here"))
        return ir.Counted(duration, number, None)
    if (wanted := duration.whose.type) == UNKNOWN:
        raise Mistake
    if node.whose:
        things.must_exist(node.whose, scope)
        return ir.Counted(duration, number, expressions.typed(node.whose, scope, wanted))
    if not is_subtype(bearer, wanted):
        message = f"{an(bearer).capitalize()} has no {duration.name}s of its own."
        whose = "bearer" if "bearer" in scope.names else "SOMEONE"
        fail("wrong-arguments", node.span, message, f"Say whose: `{node.span.text} of {whose}`.")
    return ir.Counted(duration, number, None)


def _unit(name: ast.Path, scope: Scope) -> sym.Duration:
    """Its name may have an s after it."""
    checker, (span, text) = scope.checker, name.words[-1]
    if text.endswith("s") and text not in checker.names["durations"]:
        singular = ast.Word(Span(span.source, span.start, span.end - 1), text[:-1])
        name = name._replace(words=(*name.words[:-1], singular))
    unit = name.words[-1]
    if len(name.words) == 1 and not checker.lookup("durations", unit.text, unit.span, scope.pack):
        known = sorted(each.name for each in checker.visible("durations", scope.pack))
        hint = f"Say once what one is: `duration {unit.text}:`, and under it `counts after EVENT`."
        hint = (
            f"Count in {listing((f'`{each}s`' for each in known), 'or')}. Or s{hint[1:]}" if known else hint
        )
        checker.missing("durations", "duration called", unit, known, hint)
    return checker.find("durations", sym.Duration, "duration", name, scope.pack)
