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
from rondel.model.fit import goes_on, may_be_on, may_bear
from rondel.model.types import FLAG, UNKNOWN, Type
from rondel.syntax import ast


def declare_copy(tag: sym.Tag, this: ir.Expr, copy: ir.Expr, scope: Scope) -> None:
    for word, (symbol, value) in names.copy_names(tag, ir.op("tuple", this, copy), copy).items():
        local = scope.names[word] = sym.Local(word, symbol.span, symbol.pack)
        local.sort, local.value, local.public = "part of the tag", value, True
    if tag.goes_on == "thing":
        name(scope, "this", this, tag.span)
        scope.copy = tag, this, copy


def name(scope: Scope, word: str, value: ir.Expr, span: Span) -> None:
    local = scope.names[word] = sym.Local(word, span._replace(end=span.start), scope.pack)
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
    scope.procedure, scope.pure, scope.view_of_place = procedure, view.pure, view
    scope.names, scope.known, scope.borrowed = dict(view.names), view.known, frozenset(view.names)
    if isinstance(owner, sym.Tag) and isinstance(owner.on, sym.Kind):
        scope.names.pop("bearer", None)
        _subject(hook, owner, procedure, guard.role, scope)
    elif guard.role:
        hint = "`as` says whose tag this is, so it belongs in a tag on a kind. Use `when` here."
        fail("misplaced", guard.role.span, f"{owner.name} is carried by no one.", hint)
    elif isinstance(owner, sym.Tag) and not goes_on(owner, procedure):
        raise things.wrong_place(owner, span, procedure.name)
    if isinstance(owner, sym.Tag):
        declare_copy(owner, hook.this, hook.copy, scope)
    with scope.checker.attempt() as attempt:
        hook.tests += operators.tests(guard.when, scope) if guard.when else ()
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
    procedure: sym.Procedure, tag: sym.Tag, carriers: list[sym.Local], scope: Scope
) -> str | None:
    """What a tag on an item may have meant: the item in use, any that someone holds, or an aura."""
    leading = [procedure]
    for each in leading:
        leading += (by for by in scope.checker.usage.callers.get(each, ()) if by and by not in leading)
    using = [
        f"`{each.name}`"
        for each in leading
        if any(
            p.used and p.var.type.present.form == "thing" and may_be_on(tag, p.var.type.present.kind)
            for p in each.params
        )
    ]
    ways = []
    if using:
        ways.append(
            f"For the {tag.place} in use, put the rule on {listing(using, 'or', 4)}, which leads here."
        )
    if carriers:
        own = listing((f"`as {role.name}`" for role in carriers), "or")
        ways.append(f"If it acts for whoever has the {tag.place}, add {own}.")
        ways.append(
            f"If it reaches others, make it an aura: `as any {_filler(carriers[0]).kind.name} when ...`."
        )
    else:
        ways.append(f"To fire for every {tag.place} that has the tag, add `as any {tag.this.type}`.")
    return " ".join(ways)


def _named_role(
    tag: sym.Tag, procedure: sym.Procedure, written: ast.Word | ast.Anyone, scope: Scope
) -> sym.Local:
    checker = scope.checker
    if isinstance(written, ast.Anyone):
        role = checker.find("types", sym.Kind, "kind", written.kind, scope.pack).anyone
    elif written.text in procedure.roles:
        role = checker.refer(written.span, procedure.roles[written.text])
    else:
        is_kind = isinstance(checker.lookup("types", written.text, written.span, scope.pack), sym.Kind)
        hint = f"Its roles are {listing(procedure.roles)}. " * bool(procedure.roles)
        usual = [*tag.kinds[0].holders, tag.kinds[0]][0].name
        hint += f"For an aura, write `as any {written.text if is_kind else usual}`."
        checker.unknown(
            f"role in `{procedure.name}` called", written.text, written.span, procedure.roles, hint
        )
    if not may_bear(_filler(role).kind, tag):
        message = f"`{written.span.text}` is {an(_filler(role))}, which never has an active {tag.place}."
        fields = _filler(role).kind.all_fields().values()
        held = [
            f"`{f.name}`"
            for f in fields
            if f.type.innermost.form == "thing" and may_be_on(tag, f.type.innermost.kind)
        ]
        hint = f"For the tags in {listing(held, 'or')} to act, mark that field `active`."
        fail("wrong-kind", written.span, message, hint if held else None)
    return role


def _usual_role(hook: sym.Hook, tag: sym.Tag, procedure: sym.Procedure, scope: Scope) -> sym.Local:
    """The item used, which may be the one that grants the action; or else the first parameter of its kind."""
    granter = procedure.granter
    if granter and procedure.granted_by is tag:
        is_it = ir.op("==", ir.op("tuple", hook.this, hook.copy), procedure.params[-1].var, type=FLAG)
        hook.tests = (
            ir.Test(hook.span._replace(end=hook.span.start), (), is_it, ("another copy grants it",)),
        )
        return granter
    carriers = [role for role in procedure.roles.values() if may_bear(_filler(role).kind, tag)]
    params = [param for param in procedure.params if param.local in carriers]
    fitting = [param.local for param in params if param.used]
    if granter and (item := _filler(granter).kind).is_item and may_be_on(tag, item):
        fitting.append(granter)
    fitting += [param.local for param in params if may_be_on(tag, _filler(param.local).kind)]
    if not fitting:
        if procedure.granted_by and not granter:
            raise Mistake  # Its parameters are wrong, and reported.
        hint = _where_used(procedure, tag, carriers, scope)
        message = f"`{procedure.name}` uses no {tag.place}, so this rule would never fire."
        fail("never-fires", hook.span, message, hint, Label(procedure.span, "declared here"))
    return fitting[0]


def _subject(
    hook: sym.Hook,
    tag: sym.Tag,
    procedure: sym.Procedure,
    written: ast.Word | ast.Anyone | None,
    scope: Scope,
) -> None:
    hook.widened = bool(written)
    role = hook.role = (
        _named_role(tag, procedure, written, scope) if written else _usual_role(hook, tag, procedure, scope)
    )
    at = next((at for at, p in enumerate(procedure.params) if p.used and p.local is role), None)
    hook.user = (
        procedure.params[0].local
        if role is procedure.granter
        else procedure.params[at - 1].local
        if at
        else None
    )
    hook.bearer.type = _filler(role)
    hook.this.type = sym.common_kind([k for k in tag.kinds if _filler(role).kind.may_carry(k)]).type
    if hook.user:
        name(scope, "bearer", hook.user.value, hook.span)
    elif written or not any(kind.is_item for kind in tag.kinds):
        name(scope, "bearer", hook.bearer, hook.span)
    if role.sort == "parameter" and role.value.type.form == "optional":
        scope.known = scope.knowing(role.value, hook.bearer.type)
