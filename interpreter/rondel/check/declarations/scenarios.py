"""Scenarios and tests: inputs, reports, scripts and expectations."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from rondel.base.source import Span
from rondel.check import expressions, statements
from rondel.check.checker import Checker, Mistake, fail, older
from rondel.check.declarations import hooks
from rondel.check.expressions import calls, operators
from rondel.check.scope import Scope
from rondel.check.typing import SEQUENCES, fit, is_subtype, noun, settled
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, NUMBER, TEXT, UNKNOWN, Type, list_of, optional
from rondel.syntax import ast

_REPORTABLE = ("number", "fraction", "flag", "enum", "text", "thing")
_SCRIPTED = (ast.Picks, ast.ExpectFired)
_CLAIM = "Outside `mean` and `chance`, a claim about odds is plain arithmetic."

Given = Mapping[str, Callable[[Type], ir.Expr]]
"""For each input that is set from outside: checks the new value against the input's type."""


def check_scenario(checker: Checker, scenario: sym.Scenario, given: Given | None = None) -> None:
    scenario.docs = ast.docs_of(scenario.node.body)
    scope = Scope(checker, scenario)
    scenario.body = _lines(scenario, scope, given or {})
    if scenario.measures:
        for node in ast.walk(scenario.node.body):
            if isinstance(node, _SCRIPTED) or getattr(node, "word", "") in ("rolls", "draws"):
                with checker.attempt():
                    hint = "Put the scripted part in a test of its own."
                    fail(
                        "misplaced",
                        node.span,
                        "A test of odds follows every path, so it has no script.",
                        hint,
                    )


def _lines(scenario: sym.Scenario, scope: Scope, given: Given) -> ir.Block:
    body: list[ir.Statement] = []
    for line in scenario.node.body:
        with scope.checker.attempt():
            match line, scenario.sort:
                case ast.Let(_, "input"), "scenario":
                    body.append(_input(line, scenario, scope, given))
                case ast.Let(_, "report"), "scenario":
                    body += report(line.name, line.value, scenario, scope)
                case ast.Play(), "test":
                    body += _play(line, scope)
                case ast.Command(_, "expect"), "test" if _is_about_odds(line, scope):
                    body += _claim(line, scenario, scope)
                case _:
                    body += statements.statement(line, scope)
    return tuple(body)


def _input(line: ast.Let, scenario: sym.Scenario, scope: Scope, given: Given) -> ir.Assign:
    var = ir.Var(line.name.text, UNKNOWN)
    try:
        value = statements.declared_value(line, var, scope)
    finally:
        local = scenario.inputs[var.name] = scope.declare(line.name, "input", var)
        local.docs, local.node = ast.docs_of(line.docs), line
    return ir.Assign(line.span, var, given[var.name](var.type) if var.name in given else value)


def report(name: ast.Word, node: ast.Expr, scenario: sym.Scenario, scope: Scope) -> ir.Block:
    if name.text in scenario.reports:
        fail("duplicate", name.span, f"`{name.text}` is reported twice.")
    var = scenario.reports[name.text] = ir.Var(name.text, UNKNOWN)
    _mention(name.span, name, "result", scope)
    value = settled(expressions.expression(node, scope))
    if value.type.present.form not in _REPORTABLE:
        hint = "Report a number, yes/no, text, an enum's member or a thing."
        if value.type.is_dice:
            fit(value, value.type.rolled if value.type.symbol else NUMBER, node.span)
        fail("wrong-type", node.span, f"A result cannot be {noun(value.type)}.", hint)
    var.type = value.type
    return (ir.Assign(node.span, var, value),)


def _mention(span: Span, declared: ast.Word, sort: str, scope: Scope) -> None:
    """Locals with one span are one name, however often their scenario is checked."""
    local = sym.Local(declared.text, declared.span, scope.pack)
    local.sort = sort
    scope.checker.refer(span, local)


def _play(line: ast.Play, scope: Scope) -> ir.Block:
    """Play a scenario inside a test, which then knows its results by name."""
    checker = scope.checker
    was_blind, scope.blind = scope.blind, True
    original = checker.find("titles", sym.Scenario, "scenario", line.scenario, scope.pack)
    scope.blind = was_blind
    lines = [line for line in original.node.body if isinstance(line, ast.Let)]
    inputs, reports = ({n.name.text: n.name for n in lines if n.form == form} for form in ("input", "report"))
    given: dict[str, Callable[[Type], ir.Expr]] = {}
    try:
        for init in line.inputs:
            name = init.target.span.text
            if name not in inputs:
                checker.unknown(f"input of {original.name} called", name, init.target.span, inputs)
            if name in given:
                fail("duplicate", init.target.span, f"`{name}` is given twice.")
            _mention(init.target.span, inputs[name], "input", scope)
            given[name] = partial(_given, init.value, scope)
    finally:
        played = copy_of(original)
        body = _lines(played, Scope(checker, played), given)
        for name, var in played.reports.items():
            scope.names.pop(name, None)
            scope.declare(reports[name], "result", var)
    scope.forget(shared=True)
    return body


def _given(node: ast.Expr, scope: Scope, wanted: Type) -> ir.Expr:
    """As with `--set`, one entry may stand for a list of it."""
    value = expressions.expression(node, scope, wanted)
    if wanted.form in ("list", "deck") and value.type.form not in (*SEQUENCES, "pool", "own pool"):
        value = ir.op("tuple", fit(value, wanted.item, node.span, scope.lenient), type=list_of(wanted.item))
    return fit(value, wanted, node.span, scope.lenient)


def copy_of(scenario: sym.Scenario) -> sym.Scenario:
    copy = sym.Scenario(scenario.name, scenario.span, scenario.pack, scenario.node)
    copy.sort = scenario.sort
    return copy


# ---------------------------------------------------------------- expectations


def expectation(line: ast.Command, scope: Scope) -> ir.Block:
    checks: list[ir.Statement] = []
    try:
        tests = operators.tests(line.values[0], scope)
    except Mistake:
        scope.lenient = True
        raise
    for test in tests:
        found = (", but ", *test.found, ".") if test.found else (", but it is false.",)
        message = f"Expected {test.span.text}", *found
        is_refusal = isinstance(test.condition, ir.Op) and test.condition.name == "not"
        checks += [
            *test.setup,
            _unless(test.span, test.condition, message, _menu_only(test.condition) if is_refusal else None),
        ]
    return tuple(checks)


def _unless(span: Span, condition: ir.Expr, message: ir.Words, hint: str | None = None) -> ir.If:
    return ir.If(span, condition, (), (ir.Fail(span, "expectation", ir.text_of(message), hint),))


def _menu_only(asking: ir.Expr) -> str | None:
    """For a call that was expected to be refused, perhaps because of a `from`."""
    for part in ir.walk(asking):
        match part:
            case ir.Op("can" | "refusal", (ir.Op("plan", (ir.Const(action), *_)),)):
                for param in (each for each in action.node.params if each.options):
                    requirement = f"requires {param.name.text} in {' '.join(param.options.span.text.split())}"
                    return f'`from` only fills menus. To refuse the rest, add `{requirement} else "..."`.'
    return None


def _is_about_odds(line: ast.Command, scope: Scope) -> bool:
    called = (node.callee for node in ast.walk(line) if isinstance(node, ast.Call))
    return any(
        callee.span.text in ("mean", "chance")
        and not scope.checker.lookup("calls", callee.span.text, callee.span, scope.pack)
        for callee in called
    )


def _claim(line: ast.Command, test: sym.Scenario, scope: Scope) -> ir.Block:
    claiming = Scope(scope.checker, test, pure=_CLAIM)
    claiming.measuring, scope.samples = scope, []
    test.claims += expectation(line, claiming)
    return tuple(scope.samples)


def test_line(line: ast.Command | ast.Picks | ast.ExpectRefused | ast.ExpectFired, scope: Scope) -> ir.Block:
    span = line.span
    if scope.owner.sort != "test":
        fail(
            "misplaced", span, "This line belongs in a test.", "Tests script dice and choices; others do not."
        )
    match line:
        case ast.Picks():
            return _picks(line, scope)
        case ast.ExpectRefused():
            return _refused(line, scope)
        case ast.ExpectFired():
            return _fired(line, scope)
    values = [
        _face(node, scope) if line.word == "rolls" else expressions.present(node, scope)
        for node in line.values
    ]
    return tuple(
        ir.Script(node.span, line.word, value) for value, node in zip(values, line.values, strict=True)
    )


def _face(node: ast.Expr, scope: Scope) -> ir.Expr:
    """A member that several enums have is taken as that of one whose members are on a die."""
    on_dice = (die.value.type.face for die in scope.checker.program.every(sym.Die))
    wanted = next((of for of in on_dice if of.form == "enum" and node.span.text in of.enum.members), None)
    value = expressions.expression(node, scope, wanted)
    return value if value.type.form in ("enum", "record") else fit(value, NUMBER, node.span, scope.lenient)


def _picks(line: ast.Picks, scope: Scope) -> ir.Block:
    named = line.choice
    if isinstance(named, ast.Path) and len(named.words) == 1:
        found = older(scope.checker.choices.get(named.span.text, []), scope.pack)
        if not found:
            hooks.skip_if_lost(named.span.text, scope)
            offered = (key for key in scope.checker.choices if isinstance(key, str))
            scope.checker.unknown("choice called", named.span.text, named.span, offered)
        scope.checker.refer(named.span, found[0])
    else:
        found = hooks.choices_named(named, scope)
    if not found:
        return ()  # The tag is disabled, or has an error of its own.
    wanted = _answer_type(found[0])
    value = expressions.expression(line.value, scope, wanted)
    fitting = [
        c for c in found if is_subtype(value.type, _answer_type(c)) or (c.form, value.type) == ("some", FLAG)
    ]
    if not fitting:
        value, fitting = fit(value, wanted, line.value.span), found[:1]
    return (ir.Script(line.span, "picks", value, tuple(fitting)),)


def _answer_type(choice: sym.Choice) -> Type:
    option = choice.option.type
    return {"yes/no": FLAG, "one": option, "maybe": optional(option)}.get(choice.form, list_of(option))


def _refused(line: ast.ExpectRefused, scope: Scope) -> ir.Block:
    span = line.span
    reason = ir.Var("reason", optional(TEXT))
    expected = f"Expected {line.call.span.text} to be refused"
    checks: list[ir.Statement] = [
        ir.Assign(span, reason, asking := calls.refusal(line.call, scope)),
        _unless(
            span,
            ir.op("not", ir.op("is_none", reason)),
            (f"{expected}, but it is allowed.",),
            _menu_only(asking),
        ),
    ]
    if line.message:
        part = expressions.text(line.message, scope)
        words = (f'{expected} with "', part, '", but the reason is "', reason, '"')
        checks.append(_unless(span, ir.op("in", part, reason), words))
    return tuple(checks)


def _fired(line: ast.ExpectFired, scope: Scope) -> ir.Block:
    if not isinstance(line.rule, ast.TagUse) or line.rule.arguments:
        fail("wrong-sort", line.rule.span, "Name a tag or rule here, without arguments.")
    owner = scope.checker.find("titles", sym.Owner, "tag or rule", line.rule.name, scope.pack)
    times = ir.Var("times", NUMBER)
    holds = ir.op(">", times, ir.ZERO) if line.times is None else ir.op("==", times, ir.Const(line.times))
    wanted = {None: "to fire", 0: "not to fire"}.get(line.times, f"to fire {line.times} times")
    return (
        ir.Assign(line.span, times, ir.op("times_fired", ir.Const(owner), type=NUMBER)),
        _unless(
            line.span, holds, (f"Expected {owner.name} {wanted}, but the times it fired are ", times, ".")
        ),
    )
