"""Checks a line that the GM plays in the middle of a fight. The checked program is only read."""

from __future__ import annotations

from collections.abc import Mapping

from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
from rondel.base.source import Source, Span
from rondel.check import statements
from rondel.check.checker import Checker, fail
from rondel.check.requests import request
from rondel.check.scope import Scope
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.syntax import ast

_FORMS = "Write `NAME.field = value`, `give TAG to NAME` or `take TAG from NAME`."


def check_overrule(
    checked: Checker, scenario: sym.Scenario, text: str, things: Mapping[str, ir.Var]
) -> ir.Block:
    """`things` are what the line may call by name. Raises UsageError."""
    from rondel.syntax.parser import parse_line  # Loads Lark, which most fights never need.

    source = Source("<overrule>", text)
    span = Span(source, 0, len(source.text))
    if not text.strip() or len(source.lines) > 1:
        raise UsageError(Diagnostic("overrule", "An overrule is one line.", hint=_FORMS))
    try:
        line = parse_line(span)
    except RondelError as error:
        first = error.diagnostics[0]
        raise UsageError(first if first.fix else first._replace(hint=_FORMS)) from None
    with request(checked, UsageError) as checker:
        if not isinstance(line, ast.Change | ast.Give | ast.Take):
            fail("overrule", span, "An overrule changes a field, or gives or takes a tag.", _FORMS)
        scope = Scope(checker, scenario, checker.program.pack)
        for name, var in things.items():
            scope.declare(ast.Word(span._replace(end=0), name), "thing", var)
        lines = statements.statement(line, scope)
        if any(isinstance(part, ir.Call) and part.callee.sort == "procedure" for part in ir.walk(lines)):
            fail("overrule", span, "An overrule cannot do a procedure.", "Write the value itself.")
    return lines
