"""Whose tag sets a rule off, and the names that the rule gets from its tag."""

from __future__ import annotations

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check.checker import Mistake, an, fail
from rondel.check.expressions import names, operators, things
from rondel.check.scope import Scope
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.fit import goes_on
from rondel.model.types import UNKNOWN, Type
from rondel.syntax import ast


def declare_copy(tag: sym.Tag, this: ir.Var, copy: ir.Var, scope: Scope) -> None:
    for name, (symbol, value) in names.copy_names(tag, ir.op("tuple", this, copy), copy).items():
        local = scope.names[name] = sym.Local(name, symbol.span, symbol.pack)
        local.sort, local.value, local.public = "part of the tag", value, True
    if tag.goes_on == "thing":
        _name(scope, "this", this, tag.span)


def _name(scope: Scope, name: str, value: ir.Expr, span: Span) -> None:
    local = scope.names[name] = sym.Local(name, span._replace(end=span.start), scope.pack)
    local.sort, local.value, local.public = "built-in name", value, True


def begin(
    span: Span,
    form: str,
    position: int,
    procedure: sym.Procedure,
    view: sym.View,
    guard: ast.Guard,
    scope: Scope,
) -> sym.Hook:
    """Start a rule: move `scope` to its place, name what its tag gives it, and check its `when`."""
    owner = scope.owner
    assert isinstance(owner, sym.Owner)
    hook = scope.hook = sym.Hook(owner, span.first_line, form, position)
    scope.procedure, scope.pure = procedure, view.pure
    scope.names, scope.known, scope.borrowed = dict(view.names), view.known, frozenset(view.names)
    if isinstance(owner, sym.Tag) and isinstance(owner.on, sym.Kind):
        scope.names.pop("bearer", None)
        hook.this.type = owner.on.type
        _subject(hook, owner.on, procedure, guard.role, scope)
    elif guard.role:
        hint = "`as` says whose tag this is, so it belongs in a tag on a kind. Use `when` here."
        fail("misplaced", guard.role.span, f"{owner.name} is carried by no one.", hint)
    elif isinstance(owner, sym.Tag) and not goes_on(owner, procedure):
        raise things.wrong_place(owner, span, procedure.name)
    if isinstance(owner, sym.Tag):
        declare_copy(owner, hook.this, hook.copy, scope)
    with scope.checker.attempt() as attempt:
        hook.tests = operators.tests(guard.when, scope) if guard.when else ()
    scope.lenient = attempt.failed
    owner.hooks.append(hook)
    scope.checker.point(hook.point)
    return hook


def _filler(role: sym.Local) -> Type:
    held = role.value.type.inner or role.value.type
    if held == UNKNOWN:
        raise Mistake
    return held


def _where_used(
    procedure: sym.Procedure, kind: sym.Kind, carriers: list[sym.Local], scope: Scope
) -> str | None:
    """The two things that a tag on an item may have meant: the item in use, or any that someone holds."""
    leading = [procedure]
    for each in leading:
        leading += (by for by in scope.checker.usage.callers.get(each, ()) if by and by not in leading)
    using = [
        f"`{each.name}`"
        for each in leading
        if any(
            p.used and p.var.type.present.form == "thing" and p.var.type.present.kind.overlaps(kind)
            for p in each.params
        )
    ]
    ways = []
    if using:
        ways.append(
            f"For the {kind.name} in use, put the rule on {listing(using, 'or', 4)}, which leads here."
        )
    if carriers:
        ways.append(
            f"For any {kind.name} of someone's, add {listing((f'`as {r.name}`' for r in carriers), 'or')}."
        )
    return " ".join(ways) or None


def _subject(
    hook: sym.Hook, kind: sym.Kind, procedure: sym.Procedure, word: ast.Word | None, scope: Scope
) -> None:
    carriers = [role for role in procedure.roles.values() if _filler(role).kind.may_carry(kind)]
    if word:
        if word.text not in procedure.roles:
            scope.checker.unknown(f"role in `{procedure.name}` called", word.text, word.span, procedure.roles)
        hook.role, hook.widened = scope.checker.refer(word.span, procedure.roles[word.text]), True
        if hook.role not in carriers:
            message = f"`{word.text}` is {an(_filler(hook.role))}, which never has an active {kind.name}."
            fail("wrong-kind", word.span, message, "Mark the field that holds such items `active`.")
    else:
        params = [param for param in procedure.params if param.local in carriers]
        fitting = [p for p in params if p.used] + [p for p in params if _filler(p.local).kind.overlaps(kind)]
        if not fitting:
            hint = _where_used(procedure, kind, carriers, scope)
            message = f"`{procedure.name}` uses no {kind.name}, so this rule would never fire."
            fail("never-fires", hook.span, message, hint, Label(procedure.span, "declared here"))
        hook.role = fitting[0].local
    at = next((at for at, p in enumerate(procedure.params) if p.used and p.local is hook.role), None)
    hook.user = procedure.params[at - 1].local if at else None
    hook.bearer.type = _filler(hook.role)
    if hook.user:
        _name(scope, "bearer", hook.user.value, hook.span)
    elif word or not kind.is_item:
        _name(scope, "bearer", hook.bearer, hook.span)
    if hook.role.sort == "parameter" and hook.role.value.type.form == "optional":
        scope.known = scope.knowing(hook.role.value, hook.bearer.type)
