"""`return`, in a function or before the end of a procedure."""

from __future__ import annotations

from rondel.check import expressions
from rondel.check.checker import Mistake, an, fail
from rondel.check.scope import Scope
from rondel.check.typing import convert, noun, storable
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import NOTHING, UNKNOWN
from rondel.syntax import ast


def check(line: ast.Command, scope: Scope) -> ir.Statement:
    owner, scope.ended = scope.owner, True
    if not isinstance(owner, sym.Procedure) or (owner.sort != "function" and scope.returns is None):
        place = "a rule" if scope.hook else "a clean-up step" if owner.sort in ("action", "procedure") else ""
        hint = "To skip the lines after it, put them under an `if`."
        hint += " `cancel` ends the whole action." * (bool(scope.hook) or owner.sort == "action kind")
        fail("misplaced", line.span, f"`return` does not belong in {place or an(owner.sort)}.", hint)
    must_fit(line, owner)
    return _of_function(line, owner, scope) if owner.sort == "function" else _early(line, owner, scope)


def must_fit(line: ast.Command, procedure: sym.Procedure) -> None:
    if line.values and procedure.result == NOTHING:
        hint = "Write `return` alone."
        if procedure.sort == "procedure":
            hint += " To give an answer, end its first line with `gives` and the type."
        fail("wrong-type", line.values[0].span, f"`{procedure.name}` gives no value.", hint)
    if not line.values and procedure.result != NOTHING:
        wanted = "an answer" if procedure.result == UNKNOWN else noun(procedure.result)
        fail("no-result", line.span, f"`{procedure.name}` must give {wanted}.", "Write it after `return`.")


def _of_function(line: ast.Command, function: sym.Procedure, scope: Scope) -> ir.Return:
    node = line.values[0]
    if function.result != UNKNOWN:
        return ir.Return(line.span, expressions.typed(node, scope, function.result))
    if function.node.result or function.broken:
        raise Mistake
    try:
        value = expressions.expression(node, scope)
        function.result = storable(value, node.span, "gives")
    except Mistake:
        function.broken = True
        raise
    return ir.Return(line.span, value)


def _early(line: ast.Command, procedure: sym.Procedure, scope: Scope) -> ir.Leave:
    assert scope.returns is not None
    procedure.first_return = procedure.first_return or line.span
    view = scope.at_the_end().view()
    scope.returns.append(
        view._replace(names={n: each for n, each in view.names.items() if each not in scope.unset})
    )
    return ir.Leave(line.span, answer(line.values[0], procedure, scope) if line.values else ir.NO_VALUE)


def answer(node: ast.Expr, procedure: sym.Procedure, scope: Scope) -> ir.Expr:
    """It is worked out after the procedure's `after` rules, which may undo what a test has shown."""
    later = scope.at_the_end()
    try:
        return expressions.typed(node, later, procedure.result)
    except Mistake:
        if (
            later.known == scope.known
            or convert(expressions.expression(node, scope, procedure.result), procedure.result) is None
        ):
            raise
    hint = f"Work it out first, with `let answer = {node.span.text}`, and then `return answer`."
    fail(
        "may-be-none",
        node.span,
        f"Rules that run after `{procedure.name}` could change what was tested.",
        hint,
    )
