"""A tag that is put on a kind of thing for which none of its rules can fire."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check.checker import Checker, an
from rondel.check.declarations.granting import holder_of
from rondel.check.warnings.written import Written, code_of
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.syntax import ast


def warn(checker: Checker, written: Written) -> None:
    @cache
    def is_idle(tag: sym.Tag, kind: sym.Kind) -> bool:
        if not tag.hooks or tag.has_aliases or not checker.usage.asked.isdisjoint([tag, *tag.marks]):
            return False
        holders = {each.granter: each.params[holder_of(each) or 0].var for each in tag.actions}
        return not any(holders.get(hook.role, hook.bearer).type.kind.may_carry(kind) for hook in tag.hooks)

    for span, tag, kind in _placed(written):
        if isinstance(tag, sym.Tag) and is_idle(tag, kind):
            _note(checker, span, tag, kind)


def _note(checker: Checker, span: Span, tag: sym.Tag, kind: sym.Kind) -> None:
    hook, hint = tag.hooks[0], None
    if all(each.user for each in tag.hooks):
        reason = f"its rules are for the item used, and {an(kind.name)} is never that"
    else:
        roles = dict.fromkeys(f"`{each.role.name}`" for each in tag.hooks if each.role)
        reason = (
            f"{an(kind.name)} is never {listing(roles, 'or', 4) or 'the bearer'}, nor an active item of one"
        )
    if hook.user and not tag.actions and hook.user.value.type.present.kind.may_carry(kind):
        user = hook.user.name
        hint = f"To fire for the tag on `{user}` or on any of their active items, a rule needs `as {user}`."
    message = f"{tag.name} does nothing on {an(kind.name)}: {reason}."
    checker.note("idle-carrier", span, message, hint, Label(hook.span, "this rule never fires for it"))


def _placed(written: Written) -> Iterator[tuple[Span, sym.Symbol | None, sym.Kind]]:
    """Each place where a tag is named for a kind of thing."""
    for symbol, node in written.saying(" or "):
        if isinstance(node, ast.Tag) and len(node.on) > 1:
            for path in node.on:
                if isinstance(kind := written.named.get(path.words[-1].span), sym.Kind):
                    yield path.span, symbol, kind
    for symbol, node in written.saying("tags"):
        for part in ast.walk(node):
            if isinstance(part, ast.Tags) and isinstance(symbol, sym.Template):
                yield from _each(written, part.uses, symbol.kind)
            elif isinstance(part, ast.WithFields):
                base = part.base.name if isinstance(part.base, ast.TagUse | ast.Member) else part.base
                made = written.named.get(base.span)
                for init in part.inits:
                    if init.target.span.text == "tags" and isinstance(made, sym.Template):
                        yield from _each(written, (init.value,), made.kind)
    for symbol, node in written.saying("give "):
        kinds = {s.span: s.bearer.type.kind for s in ir.walk(code_of(symbol)) if isinstance(s, ir.Give)}
        for part in ast.walk(node):
            if isinstance(part, ast.Give) and part.span in kinds:
                yield from _each(written, (part.tag,), kinds[part.span])


def _each(
    written: Written, uses: tuple[ast.Expr, ...], kind: sym.Kind
) -> Iterator[tuple[Span, sym.Symbol | None, sym.Kind]]:
    for use in uses:
        match use:
            case ast.TagUse():
                yield use.span, written.named.get(use.name.span), kind
            case ast.ListLiteral(_, items):
                yield from _each(written, items, kind)
            case ast.Unary(_, "()", inner) | ast.WithFields(_, inner):
                yield from _each(written, (inner,), kind)
