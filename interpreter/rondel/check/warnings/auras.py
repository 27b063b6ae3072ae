"""A rule that sets its bearer against a role, although they are one and the same. An aura was meant."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from rondel.check.checker import Checker
from rondel.check.declarations.declare import lines_of
from rondel.check.expressions.operators import COMPARISONS
from rondel.check.scope import identity
from rondel.check.warnings.constraints import conditions_of
from rondel.check.warnings.written import Written, on_one_line, words_in
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.syntax import ast

_RELATIONS = (*COMPARISONS, "is", "is not", "in", "not in")


def warn(checker: Checker, written: Written) -> None:
    for tag in dict.fromkeys(symbol for symbol, _ in written.saying("bearer", "this")):
        if isinstance(tag, sym.Tag):
            lines = lines_of(tag)
            for hook in tag.hooks:
                if checker.is_own(hook.span) and not hook.grants:
                    _rule(checker, hook, lines[hook.position][1])


def twins(hook: sym.Hook) -> Iterator[tuple[str, ir.Var, sym.Local]]:
    """`bearer` and `this`, each with the role that it certainly is."""
    if not hook.role or hook.role.value.type.present.form != "thing":
        return
    yield "bearer", hook.bearer, hook.user or hook.role
    if not hook.bearer.type.kind.fields_holding(hook.this.type.kind):
        yield "this", hook.this, hook.role


def _rule(checker: Checker, hook: sym.Hook, line: Any) -> None:
    for word, var, role in twins(hook):
        if word == role.name or word not in line.span.text or not (found := _relating(line, word, role.name)):
            continue
        if hook.user and word == "this":
            hint = f"To take in the other items of `{hook.user.name}`, write `{_as(line, hook.user.name)}`."
        else:
            kind = role.value.type.present.kind.name
            hint = f"To reach others, make it an aura: `{_as(line, f'any {kind}')}`."
        same = f"Only the tag of `{role.name}` sets this rule off, so `{word}` is always `{role.name}`"
        alike = {} if hook.user and word == "bearer" else {var: identity(role.value)}
        tests = zip(hook.tests, conditions_of(hook), strict=True)
        if never := next((test for test, condition in tests if _settled(condition, alike) is False), None):
            checker.warn("never-fires", never.span, f"{same}, and this can never hold.", hint)
        else:
            checker.note("same-bearer", found.span, f"{same}.", hint)
        return


def _relating(line: Any, one: str, other: str) -> Any:
    """The first comparison or call that has the two names on different sides."""
    parts = list(ast.walk(line))
    if any(isinstance(p, ast.Query | ast.Let | ast.Choose) and p.name.text in (one, other) for p in parts):
        return None
    for part in parts:
        match part:
            case ast.Binary(_, left, op, right) if op.text in _RELATIONS:
                sides = [words_in(left), words_in(right)]
            case ast.Call(_, _, arguments):
                sides = [words_in(each.value if isinstance(each, ast.Init) else each) for each in arguments]
            case _:
                continue
        if all(any(side & {one, other} == {name} for side in sides) for name in (one, other)):
            return part
    return None


def _settled(condition: ir.Expr, alike: dict[ir.Var, object]) -> bool | None:
    """Its answer, if that follows from comparing things with themselves."""

    def renamed(key: Any) -> object:
        return tuple(map(renamed, key)) if type(key) is tuple else alike.get(key, key)

    match condition:
        case ir.Op("not", (inner,)):
            answer = _settled(inner, alike)
            return None if answer is None else not answer
        case ir.Op("and" | "or" as word, parts):
            answers, decisive = {_settled(part, alike) for part in parts}, word == "or"
            return decisive if decisive in answers else None if None in answers else not decisive
        case ir.Op(sign, (left, right)) if sign in COMPARISONS:
            if (key := renamed(identity(left))) is not None and key == renamed(identity(right)):
                return sign in ("==", "<=", ">=")
    return None


def _as(line: Any, role: str) -> str:
    """The rule's first line, with another `as`."""
    text, (written, when) = line.span.source.text, line.guard
    end = (line.target if isinstance(line, ast.Hook) else line).span.end
    if written or when:
        end = text.rindex("as" if written else "when", line.span.start, (written or when).span.start)
    ending = (f" when {when.span.text}" if when else "") + ":" * isinstance(line, ast.Hook)
    return on_one_line(f"{text[line.span.start : end].rstrip()} as {role}{ending}")
