"""Choices: `chooses`, `may`, and rerolls, which may be optional."""

from __future__ import annotations

from typing import Any

from rondel.base.source import Span
from rondel.check import expressions, statements
from rondel.check.checker import fail
from rondel.check.expressions import operators
from rondel.check.scope import Scope
from rondel.check.statements import lvalues
from rondel.check.typing import fit, noun
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import DICE, FLAG, FRACTION, NOTHING, NUMBER, POOL, UNKNOWN, Type, list_of, optional
from rondel.syntax import ast

SCORES_ARE_PURE = "A tactic only looks at the state of play."
_FACES = list_of(NUMBER)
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


def _choice(
    name: str, span: Span, form: Any, option: Type | None, by: ast.Expr | None, scope: Scope
) -> tuple[sym.Choice, ir.Expr]:
    """Register a choice, so that tactics and tests can name it. Gives it and its default score."""
    scope.effect(span, "make a choice")
    choice = sym.Choice(name, span, scope.pack)
    choice.form, choice.procedure, choice.owner = form, scope.procedure, scope.owner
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
        choice, default = _choice(line.name.text, line.name.span, line.form, option, line.by, scope)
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


def _yes_or_no(name: ast.Word, chooser: ast.Expr, by: ast.Expr | None, span: Span, scope: Scope) -> ir.Choose:
    who = expressions.thing(chooser, scope)
    choice, default = _choice(name.text, name.span, "yes/no", None, by, scope)
    return ir.Choose(span, choice, ir.Var(name.text, FLAG), who, ir.NO_VALUE, default)


def may(line: ast.May, scope: Scope) -> ir.Block:
    span = line.span.first_line
    asked: ir.Block = ()
    answer: ir.Expr = ir.TRUE
    with scope.checker.attempt():
        if not line.name and not scope.hook:
            hint = f"Write `{line.chooser.span.text} may some_name:`, so that tactics and tests can name it."
            fail("misplaced", span, "This choice needs a name.", hint)
        chosen = _yes_or_no(line.name or ast.Word(span, scope.owner.name), line.chooser, line.by, span, scope)
        asked, answer = (chosen,), chosen.result
    test = operators.Condition(answer, scope.known, scope.known)
    return (*asked, statements.fork(line.span, test, line.then, line.otherwise, scope))


def _alternatives(node: ast.Expr) -> tuple[ast.Expr, ...]:
    if isinstance(node, ast.Binary) and node.op.text == "or":
        return (*_alternatives(node.left), node.right)
    return (node,)


def rerollable(line: ast.Reroll, scope: Scope) -> tuple[ir.Expr, ir.Expr]:
    """The pool, and the faces in it that the line could reroll."""
    scope.effect(line.span, "reroll")
    pool = lvalues.place(line.pool, scope)
    if pool.type != POOL:
        hint = "Only dice kept from a `roll` can be rerolled, such as a step's `gives dice = roll 2d6`."
        fail("wrong-type", line.pool.span, f"`{line.pool.span.text}` is {noun(pool.type)}.", hint)
    if line.everything:
        return pool, ir.op("faces", pool, type=_FACES)
    showing: ir.Expr = ir.NO_VALUE
    if line.showing:
        faces_named = _alternatives(line.showing)
        written = ast.ListLiteral(line.showing.span, faces_named) if len(faces_named) > 1 else line.showing
        showing = expressions.expression(written, scope.purely("Work the face out first, with `let`."))
        if showing.type.form not in ("list", "deck"):
            showing = ir.op("tuple", fit(showing, NUMBER, line.showing.span), type=_FACES)
        showing = fit(showing, _FACES, line.showing.span)
    faces = ir.op("rerollable", pool, showing, type=_FACES)
    return pool, scope.compares(line.showing.span, faces) if line.showing else faces


def reroll(line: ast.Reroll, scope: Scope) -> ir.Block:
    span = line.span
    pool, candidates = rerollable(line, scope)
    most = line.number and expressions.typed(line.number, scope, NUMBER)
    faces, split = ir.Var("faces", _FACES), ir.Var("split", UNKNOWN)
    again = ir.op("join", ir.item(split, 0), ir.op("roll", ir.item(split, 1, DICE), type=POOL), type=POOL)
    body: ir.Block = (
        ir.Assign(span, split, ir.op("without", pool, faces, ir.Const(not line.everything))),
        ir.Update(span, pool, None, again, told=True, is_reroll=True),
    )
    name = ast.Word(span, scope.owner.name if scope.hook else "reroll")
    if line.chooser and line.everything:
        asked = _yes_or_no(name, line.chooser, None, span, scope)
        body = asked, ir.If(span, asked.result, body)
    elif line.chooser:
        who = expressions.thing(line.chooser, scope)
        choice, default = _choice(name.text, span, "some", NUMBER, None, scope)
        choice.default = "every die allowed" if most is None else "the lowest dice allowed"
        body = ir.Choose(span, choice, faces, who, faces, default, most), ir.If(span, faces, body)
    elif most is not None:
        candidates = ir.op("first_few", candidates, most, type=_FACES)
    lvalues.changed(pool, scope)
    return ir.Assign(span, faces, candidates), ir.If(span, faces, body)
