"""Giving tags in play, for good or until something happens, and taking them away."""

from __future__ import annotations

from rondel.check import expressions
from rondel.check.checker import an, fail
from rondel.check.expressions import things
from rondel.check.scope import Scope
from rondel.check.typing import common_type, is_subtype
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import Type
from rondel.syntax import ast


def give(line: ast.Give, scope: Scope) -> ir.Give:
    scope.effect(line.span, "give a tag")
    bearer = expressions.thing(line.bearer, scope)
    giver_type = None
    if isinstance(line.tag, ast.TagUse):
        tags: ir.Expr = things.tag_value(line.tag, scope, bearer.type.kind, given=True)
        giver_type = things.find_tag(line.tag.name, scope).giver
    else:
        tags = things.tags_value(line.tag, bearer.type.kind, scope)
    if line.giver and not giver_type:
        hint = "Add `from KIND` to the tag's first line; its rules can then name `giver`."
        fail("wrong-arguments", line.giver.span, "This tag does not keep its giver.", hint)
    giver = _giver(line, giver_type, scope) if giver_type else None
    scope.forget(shared=True)
    return ir.Give(line.span, tags, bearer, giver, line.duration and _until(line.duration, scope))


def _giver(line: ast.Give, wanted: Type, scope: Scope) -> ir.Expr:
    """Unless the line says otherwise: the bearer of the rule's tag, or whoever is acting."""
    if line.giver:
        return expressions.typed(line.giver, scope, wanted)
    usual = [scope.names["bearer"].value] if "bearer" in scope.names else []
    usual += [param.var for param in scope.procedure.params[:1]] if scope.procedure else []
    for candidate in usual:
        if is_subtype(candidate.type, wanted):
            return candidate
    fail("wrong-arguments", line.span, f"This tag comes from {an(wanted)}.", "Add `from SOMEONE`.")


def _until(node: ast.Duration, scope: Scope) -> ir.Until:
    if node.event is None:
        if not scope.procedure:
            fail("misplaced", node.span, "This is not inside an action or procedure.")
        return ir.Until(node.timing, None, None)
    event = scope.checker.find("calls", sym.Procedure, "action or procedure", node.event, scope.pack)
    if event.sort == "function":
        fail("wrong-sort", node.event.span, f"`{event.name}` is a function, not something that happens.")
    whose = node.whose and expressions.thing(node.whose, scope)
    if node.whose and whose is not None:
        actor = event.params[0].var.type if event.params else None
        if not actor or common_type(actor, whose.type) not in (actor, whose.type):
            hint = "`of` names the first parameter of what happens."
            fail("wrong-type", node.whose.span, f"`{event.name}` is never done by {an(whose.type)}.", hint)
    return ir.Until(node.timing, event, whose)


def take(line: ast.Take, scope: Scope) -> ir.Take:
    scope.effect(line.span, "take a tag")
    bearer = expressions.thing(line.bearer, scope)
    tag = things.tag_on(line.tag.name, bearer.type.kind, scope, exactly=False)
    arguments = ir.Op("tuple", things.arguments(tag, line.tag, scope)) if line.tag.arguments else None
    scope.forget(shared=True)
    return ir.Take(line.span, tag, arguments, bearer)
