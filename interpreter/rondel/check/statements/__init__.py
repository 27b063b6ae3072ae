"""The lines that play: in procedures, functions, the bodies of rules, scenarios and tests.

Lines are checked in the order in which they run, each in its own `attempt`. The `Scope` goes along with them:
the names, the facts that narrow types, the outputs not yet set, and whether the path has ended. A branch
gets a copy, and what all the branches that go on agree about is kept.
"""

from __future__ import annotations

from typing import NoReturn

from rondel.base.source import Span
from rondel.check import expressions
from rondel.check.checker import an, fail
from rondel.check.declarations import scenarios
from rondel.check.expressions import calls, operators, things
from rondel.check.scope import Scope
from rondel.check.statements import choices, lvalues, rerolls, returns, tags
from rondel.check.typing import noun, resolve_type, storable, zero_of
from rondel.model import ir
from rondel.model.types import NUMBER, UNKNOWN, list_of
from rondel.syntax import ast

_IN_PROCEDURES = "directly in an action or procedure, not inside a step or another block"
_IN_RULES = "directly in a tag or rule"
_HOMES: dict[type, tuple[str, str]] = {
    ast.Field: ("A field", "in a kind, record or tag. For a name of your own here, use `let`"),
    ast.Tags: ("A `tags` line", "in a thing, kind, action or tag. In play, use `give`"),
    ast.Stacks: ("`stacks`", "in a tag or kind"),
    ast.CountsAs: ("`counts as`", "directly in a tag. In play, use `give ... for this action`"),
    ast.Ranks: ("A ranking", _IN_RULES),
    ast.Value: ("A `value`", _IN_PROCEDURES),
    ast.Role: ("A `role`", _IN_PROCEDURES),
    ast.Step: ("A `step`", _IN_PROCEDURES),
    ast.Requires: (
        "`requires`",
        "at the top of an action or procedure, or in a tag as `ACTION requires ...`",
    ),
    ast.Hook: ("A `before`, `after` or `instead of`", _IN_RULES),
    ast.Ignores: ("`ignores`", _IN_RULES),
    ast.Prefer: ("`prefer` or `avoid`", "directly in a tactic or tag"),
    ast.Procedure: ("An action", "at the left margin, or directly in a tag on a kind"),
    ast.Tick: ("This line", "in a `duration`"),
    ast.Play: ("`play`", "directly in a test"),
}


def misplaced(line: ast.Line, holder: str) -> NoReturn:
    playing = "in an action, a test or a scenario, or under a rule such as `after ACTION:`"
    what, home = _HOMES.get(type(line), ("This line", playing))
    if isinstance(line, ast.Let) and line.form != "let":
        what, home = f"`{line.form}`", "directly in a scenario"
    fail(
        "misplaced",
        line.span.first_line,
        f"{what} does not belong here, in {an(holder)}.",
        f"It goes {home}.",
    )


def block(lines: ast.Block, scope: Scope) -> ir.Block:
    """Check lines in `scope` itself, which learns what they declare and change."""
    done: list[ir.Statement] = []
    for line in lines:
        with scope.checker.attempt():
            done += statement(line, scope)
    return tuple(done)


def branch(lines: ast.Block, scope: Scope) -> ir.Block:
    return (scope.reached(lines[0].span.first_line), *block(lines, scope)) if lines else ()


def statement(line: ast.Line, scope: Scope) -> ir.Block:
    if scope.ended and not isinstance(line, ast.Text):
        scope.ended, scope.unset = False, frozenset()
        scope.checker.warn("never-fires", line.span.first_line, "This line is never reached.")
    match line:
        case ast.Text():
            return ()
        case ast.Let(_, "let"):
            return (let(line, scope),)
        case ast.Change():
            return (lvalues.change(line, scope),)
        case ast.If():
            return _if(line, scope)
        case ast.For():
            return _for(line, scope)
        case ast.Loop():
            return _loop(line, scope)
        case ast.Command():
            return _command(line, scope)
        case ast.Give():
            return (tags.give(line, scope),)
        case ast.Take():
            return (tags.take(line, scope),)
        case ast.TakeThis():
            return (tags.take_this(line, scope),)
        case ast.Choose():
            return choices.choose(line, scope)
        case ast.May():
            return choices.may(line, scope)
        case ast.Reroll():
            return rerolls.reroll(line, scope)
        case ast.Picks() | ast.ExpectRefused() | ast.ExpectFired():
            return scenarios.test_line(line, scope)
    misplaced(line, "rule's block" if scope.hook else scope.owner.sort)


def declared_value(node: ast.Let | ast.Value | ast.Global, var: ir.Var, scope: Scope) -> ir.Expr:
    """The value of `name [: type] = value`. Sets the type of `var`."""
    if node.type:
        var.type = resolve_type(scope.checker, node.type, scope.pack)
    if things.names_a_kind(node.value, scope):
        node = node._replace(value=things.as_new(node.value, scope))
    if node.type:
        return expressions.typed(node.value, scope, var.type)
    value = expressions.expression(node.value, scope)
    var.type = storable(value, node.value.span, f"{node.name.text}:")
    return value


def let(line: ast.Let, scope: Scope) -> ir.Assign:
    var = ir.Var(line.name.text, UNKNOWN)
    try:
        value = declared_value(line, var, scope)
    finally:
        scope.declare(line.name, "variable", var, changeable=True)
    if value.type != var.type and value.type.form == var.type.form == "plan":
        scope.known = scope.knowing(var, value.type)
    return ir.Assign(line.span, var, things.named(value, var.name, scope))


def guarded(node: ast.Expr, scope: Scope) -> operators.Condition:
    """A condition whose mistakes do not stop the lines under it from being checked."""
    with scope.checker.attempt():
        return operators.condition(node, scope)
    scope.lenient = True
    return operators.Condition(ir.TRUE, scope.known, scope.known)


def _if(line: ast.If, scope: Scope) -> ir.Block:
    return (fork(line.span, guarded(line.condition, scope), line.then, line.otherwise, scope),)


def fork(span: Span, test: operators.Condition, then: ast.Block, otherwise: ast.Block, scope: Scope) -> ir.If:
    yes, no = scope.inner(), scope.inner()
    yes.known, no.known = test.if_true, test.if_false
    chained = len(otherwise) == 1 and isinstance(otherwise[0], ast.If)
    forked = ir.If(span, test.value, branch(then, yes), (block if chained else branch)(otherwise, no))
    scope.rejoin(yes, no)
    return forked


def _loop_body(lines: ast.Block, inside: Scope, scope: Scope) -> ir.Block:
    inside.in_loop = True
    body = branch(lines, inside)
    scope.lenient = inside.lenient
    return body


def _for(line: ast.For, scope: Scope) -> ir.Block:
    source: ir.Expr = ir.Const((), list_of(UNKNOWN))
    with scope.checker.attempt():
        plain = not (line.over.where or line.over.order)
        source = (
            expressions.sequence(line.over.source, scope) if plain else expressions.query(line.over, scope)
        )
    lvalues.forget_changes(line.body, scope)
    inside = scope.inner()
    var = ir.Var(line.over.name.text, source.type.item)
    inside.declare(line.over.name, "loop entry", var)
    return (ir.For(line.span, var, source, _loop_body(line.body, inside, scope)),)


def _loop(line: ast.Loop, scope: Scope) -> ir.Block:
    span = line.span
    stop = (ir.Break(span),)
    if line.form == "while":
        lvalues.forget_changes(line, scope)
        test = guarded(line.control, scope)
        inside = scope.inner()
        inside.known = test.if_true
        return (ir.Loop(span, (ir.If(span, test.value, (), stop), *_loop_body(line.body, inside, scope))),)
    left = ir.Var("times", NUMBER)
    times: ir.Expr = ir.ZERO
    with scope.checker.attempt():
        times = expressions.typed(line.control, scope, NUMBER)
    lvalues.forget_changes(line.body, scope)
    count_down = (
        ir.If(span, ir.op("<=", left, ir.ZERO), stop),
        ir.Assign(span, left, ir.op("subtract", left, ir.ONE, type=NUMBER)),
    )
    body = _loop_body(line.body, scope.inner(), scope)
    return ir.Assign(span, left, times), ir.Loop(span, (*count_down, *body), counted=True)


def _command(line: ast.Command, scope: Scope) -> ir.Block:
    span = line.span
    match line.word:
        case "do":
            return (ir.Do(span, calls.do(line.values[0], scope)),)
        case "say":
            scope.effect(span, "say anything")
            return (ir.Say(span, expressions.expression(line.values[0], scope)),)
        case "stop":
            if not scope.in_loop:
                hint = "To leave early, write `return`." if scope.returns is not None else None
                hint = "`cancel` ends the whole action." if scope.hook else hint
                fail("misplaced", span, "`stop` ends a loop, and this is in none.", hint)
            scope.ended = True
            return (ir.Break(span),)
        case "cancel":
            return (_cancel(span, scope),)
        case "return":
            return (returns.check(line, scope),)
        case "expect":
            return scenarios.expectation(line, scope)
    return scenarios.test_line(line, scope)


def _cancel(span: Span, scope: Scope) -> ir.Cancel:
    procedure = scope.procedure
    scope.ended = True
    if not procedure:
        fail("misplaced", span, "`cancel` ends an action or procedure, and this is in neither.")
    scope.effect(span, "cancel")
    if zero_of(procedure.result) is None:
        hint = f"Declare it `gives {procedure.result} or none`, and it gives none when cancelled."
        fail("wrong-type", span, f"`{procedure.name}` must give {noun(procedure.result)}.", hint)
    return ir.Cancel(span)
