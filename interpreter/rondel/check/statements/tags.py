"""Giving tags in play, for good or until something happens, and taking them away."""

from __future__ import annotations

from rondel.check import expressions
from rondel.check.checker import Mistake, an, fail
from rondel.check.declarations import durations
from rondel.check.expressions import things
from rondel.check.scope import Scope
from rondel.check.typing import is_subtype
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import Type
from rondel.syntax import ast


def give(line: ast.Give, scope: Scope) -> ir.Give:
    scope.effect(line.span, "give a tag")
    bearer = expressions.thing(line.bearer, scope)
    use, inits = line.tag, tuple[ast.Init, ...]()
    match use:
        case ast.Unary(_, "()", ast.WithFields(_, ast.TagUse() as base, inits)):
            use = base
    giver_type, state = None, tuple[tuple[sym.Field, ir.Expr], ...]()
    if isinstance(use, ast.TagUse):
        tags: ir.Expr = things.tag_value(use, scope, bearer.type.kind, given=True)
        tag = things.find_tag(use.name, scope)
        giver_type, state = tag.giver, _state(tag, inits, scope)
    else:
        tags = things.tags_value(use, bearer.type.kind, scope)
    if line.giver and not giver_type:
        things.keeps_no_giver(line.giver.span)
    giver = _giver(line, giver_type, scope) if giver_type else None
    scope.forget(shared=True)
    until = line.duration and durations.lasting(line.duration, bearer.type, scope)
    return ir.Give(line.span, tags, bearer, giver, until, state=state)


def _state(tag: sym.Tag, inits: tuple[ast.Init, ...], scope: Scope) -> tuple[tuple[sym.Field, ir.Expr], ...]:
    given: dict[sym.Field, ir.Expr] = {}
    for span, target, value in inits:
        name = target.span.text
        if name not in tag.state:
            hint = None if tag.state else f"Declare it in the tag, as in `{name}: number = 0`."
            if isinstance(target, ast.Index) and target.owner.span.text in tag.state:
                fail("misplaced", span, "A field of a tag is given whole here.")
            scope.checker.unknown(f"field of {tag.name} called", name, target.span, tag.state, hint)
        if (field := scope.checker.refer(target.span, tag.state[name])) in given:
            fail("duplicate", target.span, f"`{name}` is given twice.")
        given[field] = expressions.typed(value, scope, field.type)
    return tuple(given.items())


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


def take(line: ast.Take, scope: Scope) -> ir.Take:
    scope.effect(line.span, "take a tag")
    bearer = expressions.thing(line.bearer, scope)
    tag = things.tag_on(line.tag.name, bearer.type.kind, scope, exactly=False)
    arguments = ir.Op("tuple", things.arguments(tag, line.tag, scope)) if line.tag.arguments else None
    giver = line.giver and things.giver_of(tag, line.giver, scope)
    scope.forget(shared=True)
    return ir.Take(line.span, tag, arguments, bearer, giver=giver)


def take_this(line: ast.TakeThis, scope: Scope) -> ir.Take:
    if not scope.copy:
        if getattr(getattr(scope.owner, "granted_by", None), "goes_on", "") == "unknown":
            raise Mistake
        hint = "Name the tag, and whose it is: `take TAG from SOMEONE`."
        fail("misplaced", line.span, "This is in no rule or action of a tag that a thing carries.", hint)
    scope.effect(line.span, "take a tag")
    tag, this, copy = scope.copy
    scope.forget(shared=True)
    return ir.Take(line.span, tag, None, this, copy)
