"""Actions that are declared in a tag.

Such an action is like any other, with one more parameter that is not written: the copy that grants it, and
the thing that carries that. A menu fills it with each of the actor's copies, and a call with the first.
"""

from __future__ import annotations

from rondel.base.diagnostics import Label
from rondel.check.checker import an, fail
from rondel.check.declarations import roles
from rondel.check.expressions import things
from rondel.check.scope import Scope
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.fit import may_be_on, may_bear
from rondel.model.types import FLAG, UNKNOWN
from rondel.syntax import ast


def copies(tag: sym.Tag, holder: ir.Expr) -> ir.Expr:
    """The (thing, copy) pairs that grant something to a thing."""
    pairs = things.copies_on(holder, tag, are_stacked=True)
    return ir.Const((), pairs.type) if tag.disabled else pairs


def holder_of(action: sym.Procedure) -> int | None:
    """The parameter that must have the tag: the item used if the tag goes on that, or else the first."""
    tag, types = action.granted_by, [param.var.type for param in action.declared_params]
    if not (tag and types and types[0].form == "thing" and may_bear(types[0].kind, tag)):
        return None
    used = (at for at, of in enumerate(types) if action.params[at].used and of.form == "thing")
    return next((at for at in used if may_be_on(tag, types[at].kind)), 0)


def admit(action: sym.Procedure, tag: sym.Tag, scope: Scope) -> None:
    """Name what the tag gives the action, and refuse it to whoever lacks the tag."""
    grant, span = action.params[-1], action.span
    this = ir.item(grant.var, 0, tag.this.type)
    roles.declare_copy(tag, this, ir.item(grant.var, 1), scope)
    for param in action.declared_params:
        if part := scope.names.get(param.local.name):
            message = f"`{part.name}` is already a part of {tag.name}."
            fail(
                "duplicate",
                param.local.span,
                message,
                "Choose another name.",
                Label(part.span, "declared here"),
            )
    if (at := holder_of(action)) is None:
        action.broken = True
        if tag.kinds and UNKNOWN not in (param.var.type for param in action.params[:1]):
            kinds = (holder for kind in tag.kinds for holder in [*kind.holders, kind])
            hint = f"Start with whoever bears the tag, as in `{action.name}(who: {next(kinds).name})`."
            message = f"The first parameter of `{action.name}` never has {an(tag.place)} with {tag.name}."
            if not action.declared_params:
                message = f"`{action.name}` does not say who does it."
            fail("wrong-kind", action.node.name.span, message, hint)
        return
    actor, holder = action.params[0].var, action.params[at].var
    action.granter = scope.names["this"]
    roles.name(scope, "bearer", actor, span)
    action.params[-1] = grant._replace(options=copies(tag, actor))
    lacking = ir.text_of((holder, f" has no {tag.name}."))
    has_it = ir.op("in", grant.var, copies(tag, holder), type=FLAG)
    action.admission = (
        ir.Require(span, has_it, lacking, sym.Point(span, "requirement", action)),
        ir.If(
            span, ir.op("is_none", grant.var), (ir.Fail(span, "refused", lacking, "Ask first with `can`."),)
        ),
    )


def attach(action: sym.Procedure, scope: Scope) -> None:
    """Doing the action counts as the tag firing."""
    if action.granter and "before" in action.whole.views:
        view, guard = action.whole.views["before"], ast.Guard()
        hook = roles.begin(action.original.span, "before", -1, action, view, guard, scope)
        hook.grants = True
        action.whole.hooks.append(hook)
