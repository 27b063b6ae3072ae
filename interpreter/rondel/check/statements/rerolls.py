"""Rerolling some dice of a pool, or removing them, either of which may be a choice."""

from __future__ import annotations

from rondel.check import expressions
from rondel.check.checker import fail, refuse
from rondel.check.scope import Scope
from rondel.check.statements import choices, lvalues
from rondel.check.typing import fit, noun
from rondel.model import ir
from rondel.model.types import NUMBER, UNKNOWN, list_of
from rondel.syntax import ast


def _alternatives(node: ast.Expr) -> tuple[ast.Expr, ...]:
    if isinstance(node, ast.Binary) and node.op.text == "or":
        return (*_alternatives(node.left), node.right)
    return (node,)


def _candidates(line: ast.Reroll, scope: Scope) -> tuple[ir.Expr, ir.Expr]:
    """The pool, and the faces in it that the line could pick."""
    scope.effect(line.span, "remove dice" if line.removes else "reroll")
    if line.number and (end := line.number.span.text) in ("highest", "lowest") and end not in scope.names:
        dice = line.pool.span.text
        fix = f"1 of {dice}" + f" showing max({dice})" * (end == "highest" and not line.showing)
        message = "Dice are picked by how many, lowest first, and by what they show."
        refuse("unknown-name", line.number.span.through(line.pool.span), message, fix)
    pool = expressions.expression(line.pool, scope)
    if not pool.type.is_pool:
        done = "removed" if line.removes else "rerolled"
        hint = f"Only dice kept from a `roll` can be {done}, such as a step's `gives dice = roll 2d6`."
        if line.removes and pool.type.form in ("list", "deck"):
            hint = f"To take an entry out of it, write `{line.pool.span.text} -= ENTRY`."
        elif line.removes and line.pool.span.text == "this":
            hint = "To end this copy of the tag, write `take this tag`."
        fail("wrong-type", line.pool.span, f"`{line.pool.span.text}` is {noun(pool.type)}.", hint)
    lvalues.changeable(line.pool, pool, scope)
    face, faces = pool.type.face, list_of(pool.type.face)
    if line.everything or (line.again and not line.showing):
        return pool, ir.op("faces", pool, type=faces)
    showing: ir.Expr = ir.NO_VALUE
    if line.showing:
        named = _alternatives(line.showing)
        written = ast.ListLiteral(line.showing.span, named) if len(named) > 1 else line.showing
        inside = scope.purely("Work the face out first, with `let`.")
        showing = expressions.expression(written, inside, None if face == NUMBER else faces)
        if showing.type.form not in ("list", "deck"):
            showing = ir.op("tuple", fit(showing, face, line.showing.span), type=faces)
        showing = fit(showing, faces, line.showing.span)
    found = ir.op("showing" if line.again else "rerollable", pool, showing, type=faces)
    return pool, scope.compares(line.showing.span, found) if line.showing else found


def reroll(line: ast.Reroll, scope: Scope) -> ir.Block:
    span = line.span
    if line.repeats and not line.showing:
        fail("misplaced", span, "`repeatedly` needs the faces to get rid of, after `showing`.")
    pool, candidates = _candidates(line, scope)
    most = line.number and expressions.typed(line.number, scope, NUMBER)
    faces, split, of = ir.Var("faces", candidates.type), ir.Var("split", UNKNOWN), pool.type
    changed = ir.item(split, 0, of)
    if not line.removes:
        changed = ir.op("join", changed, ir.op("roll", ir.item(split, 1, of.unrolled), type=of), type=of)
    body: ir.Block = (
        ir.Assign(span, split, ir.op("without", pool, faces, ir.Const(not (line.everything or line.again)))),
        ir.Update(span, pool, None, changed, told=True, is_reroll=not line.removes),
    )
    name = ast.Word(span, scope.owner.name if scope.hook else "remove" if line.removes else "reroll")
    if line.chooser and line.everything:
        asked = choices.yes_or_no(name, line.chooser, None, span, scope)
        body = asked, ir.If(span, asked.result, body)
    elif line.chooser:
        who = expressions.thing(line.chooser, scope)
        choice, default = choices.offer(name.text, span, "some", who, of.face, None, scope)
        choice.default = "every die allowed" if most is None else "the lowest dice allowed"
        body = ir.Choose(span, choice, faces, who, faces, default, most), ir.If(span, faces, body)
    elif most is not None:
        candidates = ir.op("first_few", candidates, most, type=faces.type)
    lvalues.changed(pool, scope)
    once = ir.Assign(span, faces, candidates), ir.If(span, faces, body)
    return (ir.Loop(span, (*once, ir.If(span, faces, (), (ir.Break(span),)))),) if line.repeats else once
