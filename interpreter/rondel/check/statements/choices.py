"""Choices: `chooses` and `may`."""

from __future__ import annotations

from typing import Any

from rondel.base.source import Span
from rondel.check import expressions, statements
from rondel.check.checker import fail
from rondel.check.expressions import operators
from rondel.check.scope import Scope
from rondel.check.statements import lvalues
from rondel.check.typing import fit
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, FRACTION, NOTHING, NUMBER, UNKNOWN, Type, list_of, optional
from rondel.syntax import ast

SCORES_ARE_PURE = "A tactic only looks at the state of play."
_DEFAULTS = {
    "one": ("the first option", "the option with the highest {}"),
    "maybe": ("the first option", "the option with the highest {}, if that is above 0"),
    "some": ("as many as allowed", "those whose {} is above 0"),
    "order": ("the order given", "by {}, highest first"),
    "yes/no": ("always yes", "yes when {} holds"),
}


def score(node: ast.Expr, scope: Scope) -> ir.Expr:
    """How much an option is wanted: a number, or yes/no for 1 or 0."""
    value = expressions.expression(node, scope)
    if value.type == FLAG:
        return ir.op("if", value, ir.ONE, ir.ZERO, type=NUMBER)
    return fit(value, FRACTION, node.span, scope.lenient)


def offer(
    name: str, span: Span, form: Any, chooser: ir.Expr, option: Type | None, by: ast.Expr | None, scope: Scope
) -> tuple[sym.Choice, ir.Expr]:
    """Register a choice, so that tactics and tests can name it. Gives it and its default score."""
    scope.effect(span, "make a choice")
    choice = sym.Choice(name, span, scope.pack)
    choice.form, choice.procedure, choice.owner = form, scope.procedure, scope.owner
    choice.chooser = None if any(map(_has_effects, ir.walk(chooser))) else chooser
    choice.gives_way = scope.pack.added_later(f"choice {choice.title}")
    inside = scope.purely(SCORES_ARE_PURE)
    if option:
        choice.option.type = option
        inside.names.pop("option", None)
        inside.declare(ast.Word(span, "option"), "option", choice.option, public=True)
    choice.view = inside.view()
    for_tactics = option is not None and option.form == "plan" and form == "maybe"
    choice.default = "only what a tactic prefers" if for_tactics and not by else _DEFAULTS[form][bool(by)]
    choice.default = choice.default.replace("{}", f"`{by.span.text}`" if by else "")
    for key in name, scope.owner:
        scope.checker.choices.setdefault(key, []).append(choice)
    if scope.procedure:
        scope.procedure.choices.append(choice)
    if by:
        return choice, score(by, inside)
    return choice, ir.ZERO if for_tactics or form in ("one", "order") else ir.ONE


def _has_effects(part: object) -> bool:
    if isinstance(part, ir.Call):
        return part.callee.sort == "procedure"
    return isinstance(part, ir.New) or (isinstance(part, ir.Op) and ir.is_chance(part))


def choose(line: ast.Choose, scope: Scope) -> ir.Block:
    picked = ir.Var(line.name.text, UNKNOWN)
    existing = scope.names.get(line.name.text)
    fills = existing if existing and existing.changeable else None
    wanted = fills.value.type.present if fills and fills.value.type != UNKNOWN else None
    try:
        chooser = expressions.thing(line.chooser, scope)
        most = line.most and expressions.typed(line.most, scope, NUMBER)
        options = expressions.sequence(line.options, scope, wanted)
        option = options.type.item
        if option == NOTHING:
            fail("wrong-type", line.options.span, "There is nothing to choose from.")
        picked.type = {"one": option, "maybe": optional(option)}.get(line.form, list_of(option))
        choice, default = offer(line.name.text, line.name.span, line.form, chooser, option, line.by, scope)
    finally:
        if fills:
            scope.unset -= {fills}
        else:
            scope.declare(line.name, "choice", picked)
    chosen = ir.Choose(line.span, choice, picked, chooser, options, default, most)
    if not fills:
        return (chosen,)
    target = scope.checker.refer(line.name.span, fills).value
    assert isinstance(target, ir.Var)
    if target.type == UNKNOWN:
        target.type = picked.type
    lvalues.changed(target, scope)
    return chosen, ir.Assign(line.span, target, fit(picked, target.type, line.name.span))


def yes_or_no(name: ast.Word, chooser: ast.Expr, by: ast.Expr | None, span: Span, scope: Scope) -> ir.Choose:
    who = expressions.thing(chooser, scope)
    choice, default = offer(name.text, name.span, "yes/no", who, None, by, scope)
    return ir.Choose(span, choice, ir.Var(name.text, FLAG), who, ir.NO_VALUE, default)


def may(line: ast.May, scope: Scope) -> ir.Block:
    span = line.span.first_line
    asked: ir.Block = ()
    answer: ir.Expr = ir.TRUE
    with scope.checker.attempt():
        if not line.name and not scope.hook:
            hint = f"Write `{line.chooser.span.text} may some_name:`, so that tactics and tests can name it."
            fail("misplaced", span, "This choice needs a name.", hint)
        chosen = yes_or_no(line.name or ast.Word(span, scope.owner.name), line.chooser, line.by, span, scope)
        asked, answer = (chosen,), chosen.result
    test = operators.Condition(answer, scope.known, scope.known)
    return (*asked, statements.fork(line.span, test, line.then, line.otherwise, scope))
