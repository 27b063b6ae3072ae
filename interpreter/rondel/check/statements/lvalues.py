"""Places that can be changed: variables, fields, and parts of them."""

from __future__ import annotations

from typing import NoReturn

from rondel.check import expressions
from rondel.check.checker import Mistake, an, fail
from rondel.check.expressions import operators
from rondel.check.scope import Scope
from rondel.check.typing import fit, is_subtype, may_be_none, storable
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import UNKNOWN, Type
from rondel.syntax import ast

PARTS = ("item", "at", "nth", "same")


def root_of(place: ir.Expr) -> ir.Expr:
    while isinstance(place, ir.Op) and place.name in PARTS:
        place = place.args[0]
    return place


def root_word(node: ast.Expr) -> ast.Word | None:
    while isinstance(node, ast.Member | ast.Index):
        node = node.owner
    return node if isinstance(node, ast.Word) else None


def place(node: ast.Expr, scope: Scope, line: ast.Change | None = None) -> ir.Expr:
    word, procedure = root_word(node), scope.procedure
    if word and procedure and word.text not in scope.names and isinstance(node, ast.Member):
        _not_a_modifier(node, scope)
    if line and word and procedure and scope.hook and (site := procedure.sites.get(word.text)):
        local = scope.names.get(word.text)
        is_meant = (
            local.value is site.var
            if local
            else not scope.checker.lookup("values", word.text, word.span, scope.pack)
        )
        if site.sort != "step" and is_meant and word is (node.owner if isinstance(node, ast.Index) else node):
            rule = f"`{procedure.name}.{line.span.text}`"
            hint = f"Write {rule} directly in the {scope.owner.sort}, with any condition after `when`."
            fail(
                "not-changeable",
                node.span,
                f"`{site.name}` is {an(site.sort)}, which only a modifier changes.",
                hint,
            )
    return changeable(node, expressions.expression(node, scope), scope)


def changeable(node: ast.Expr, value: ir.Expr, scope: Scope) -> ir.Expr:
    word = root_word(node)
    local = scope.names.get(word.text) if word else None
    root = root_of(value)
    if (isinstance(root, ir.Op) and root.name in ("field", "state")) or getattr(
        root, "reach", ""
    ) == "shared":
        scope.effect(node.span, "change anything")
        setting = word and not local and scope.checker.lookup("values", word.text, word.span, scope.pack)
        if isinstance(root, ir.Var) and getattr(setting, "sort", "") == "setting" and not _sets_up(scope):
            hint = "Only a test or scenario changes a setting. What changes in play is declared with `state`."
            fail("not-changeable", node.span, f"`{root.name}` is a setting.", hint)
        return value
    if local and local.changeable and local.value is root:
        return value
    letter = node.name.text if isinstance(node, ast.Member) else node.span.text
    if len(letter) == 1 and letter.isupper():
        fixed_letter(node, letter, value.type)
    if not local or local.value is not root:
        fail("not-changeable", node.span, f"`{node.span.text}` cannot be changed.")
    hint = f"Work on a copy: `let my_{local.name} = {local.name}`, and use `my_{local.name}` from there on."
    can_copy = local.sort in ("value", "parameter", "input") and not scope.hook
    message = f"`{node.span.text}` is {an(local.sort)}, and cannot be changed."
    fail("not-changeable", node.span, message, hint if can_copy else None)


def fixed_letter(node: ast.Expr, letter: str, of: Type) -> NoReturn:
    hint = f"Give the tag a field that starts there, `left: {of} = {letter}`. "
    hint += "Use `left` in its place, and change it under a rule such as `after ACTION:`."
    fail("not-changeable", node.span, f"`{letter}` stays as the tag was given it.", hint)


def _sets_up(scope: Scope) -> bool:
    return isinstance(scope.owner, sym.Scenario)


def _not_a_modifier(node: ast.Member, scope: Scope) -> None:
    if isinstance(node.owner, ast.Word) and node.owner.text in scope.checker.names["calls"]:
        hint = "Put it directly in a tag or rule, and end it with `when ...` if it has a condition."
        fail("misplaced", node.span, f"A change to `{node.span.text}` is a rule of its own.", hint)


def changed(target: ir.Expr, scope: Scope) -> None:
    root = root_of(target)
    is_local = isinstance(root, ir.Var) and root.reach == "local"
    scope.forget(shared=not is_local, variables=frozenset([root] if is_local else []))


def forget_changes(lines: object, scope: Scope) -> None:
    """Before lines that run several times: forget what an earlier turn of them may have changed."""
    words: list[ast.Word | None] = []
    for node in ast.walk(lines):
        match node:
            case ast.Change(target=target) | ast.Draw(source=target) | ast.Choose(name=target):
                words.append(root_word(target))
    named = [scope.names.get(word.text) for word in words if word]
    scope.forget(shared=not scope.pure, variables=frozenset(n.value for n in named if n and n.changeable))


def is_told(target: ir.Expr, scope: Scope) -> bool:
    """The trace shows changes to everything but private locals."""
    root = root_of(target)
    return getattr(root, "reach", "") != "local" or any(
        local.public and local.value is root for local in scope.names.values()
    )


def change(node: ast.Change, scope: Scope) -> ir.Statement:
    local = scope.names.get(node.target.text) if isinstance(node.target, ast.Word) else None
    if node.guard != ast.Guard() or node.op.text[-1] != "=":
        hint = "That belongs directly in a tag or rule. Here, use `if`, `max` or `min`."
        fail("misplaced", node.span, "This is written like a modifier.", hint)
    if local and local in scope.unset and node.op.text == "=":
        return _first_value(node, local, scope)
    target = place(node.target, scope, node)
    known = scope.known
    declared = target.args[0] if isinstance(target, ir.Op) and target.name == "same" else target
    if node.op.text == "=" and not node.rounding:
        value = expressions.typed(node.value, scope, declared.type)
        update = ir.Update(node.span, declared, None, value, is_told(target, scope))
    else:
        value = expressions.expression(node.value, scope, target.type)
        operation, value = operators.combination(
            node.op, target.type, value, node.value.span, scope, node.rounding
        )
        update = ir.Update(node.span, target, operation, value, is_told(target, scope))
    # The new value is worked out first, and may undo a test that the place relies on.
    is_undone = known.keys() - scope.known.keys() and place(node.target, scope).type != target.type
    if is_undone and node.op.text != "=":
        may_be_none(node.target.span, scope.lenient)
    changed(target, scope)
    if declared.type.form == "optional" and is_subtype(value.type, declared.type.item):
        scope.known = scope.knowing(declared, declared.type.item)
    return update


def _first_value(node: ast.Change, local: sym.Local, scope: Scope) -> ir.Statement:
    """A step's output takes its type from the first value that it is given."""
    var = scope.checker.refer(node.target.span, local).value
    assert isinstance(var, ir.Var)
    try:
        if local.broken:
            raise Mistake
        local.broken = var.type == UNKNOWN
        value = expressions.expression(node.value, scope, None if local.broken else var.type)
    finally:
        scope.unset -= {local}
    if local.broken:
        var.type, local.broken = storable(value, node.value.span, f"{local.name}:"), False
    return ir.Assign(node.span, var, fit(value, var.type, node.value.span, scope.lenient))
