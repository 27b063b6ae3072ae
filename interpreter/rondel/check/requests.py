"""Checks what comes from outside the rules: values given with `--set`, and dice expressions.

The checked program is only read, so any number of threads may make requests of it at once.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial

from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
from rondel.base.source import Source, Span, normalise
from rondel.base.suggest import listing
from rondel.check import chat, expressions, pasted
from rondel.check.checker import Abandoned, Checker, Mistake, fail
from rondel.check.declarations import bodies, scenarios
from rondel.check.scope import FIXED, Scope
from rondel.check.typing import noun
from rondel.check.warnings import other_tools
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import TEXT, Type
from rondel.syntax import ast


@contextmanager
def request(checked: Checker, error: type[RondelError]) -> Iterator[Checker]:
    """Gives a fork to check with, and raises the problems that it finds."""
    checker = checked.fork()
    with suppress(Abandoned):
        with checker.attempt():
            yield checker
        checker.run_deferred()
    if checker.program.errors:
        raise error(*checker.program.errors)


def with_values(checked: Checker, scenario: sym.Scenario, values: Mapping[str, str]) -> sym.Scenario:
    """The scenario with some inputs and settings changed. Raises UsageError."""
    if not values:
        return scenario
    changed = scenarios.copy_of(scenario)
    settings = [each for each in checked.program.every(sym.Global) if each.sort == "setting"]
    given = {}
    with request(checked, UsageError) as checker:
        scope = Scope(checker, changed, checker.program.pack)
        for name, text in values.items():
            source = Source("--set", f"{name.strip()}={normalise(text).strip()}")
            name_span = Span(source, 0, source.text.index("="))
            span = Span(source, name_span.end + 1, len(source.text))
            name = name_span.text
            if name in scenario.inputs:
                given[name] = partial(_value, span, scope)
                continue
            if not any(name in (each.name, each.qualified) for each in settings):
                known = [*scenario.inputs, *(each.name for each in settings)]
                hint = f"The inputs are {listing(scenario.inputs)}." if scenario.inputs else None
                checker.unknown("input or setting called", name, name_span, known, hint)
            path = ast.Path(name_span, tuple(ast.Word(name_span, word) for word in name.split(".")))
            setting = checker.find("values", sym.Global, "setting", path, scope.pack)
            changed.settings[setting] = _value(span, scope.purely(FIXED), setting.var.type)
            bodies.must_be_plain(changed.settings[setting], span)
        scenarios.check_scenario(checker, changed, given)
    return changed


def _parse(span: Span) -> tuple[ast.Expr, ...]:
    from rondel.syntax.parser import parse_values  # Loads Lark, which a check of cached files never needs.

    return parse_values(span)


def _value(span: Span, scope: Scope, wanted: Type) -> ir.Expr:
    if wanted == TEXT and span.text[:1] not in ('"', "“"):
        return ir.Const(span.text, TEXT)
    is_list = wanted.form in ("list", "deck")
    if is_list and span.text in ("", "none"):
        return ir.Const((), wanted)
    try:
        nodes = _parse(span)
    except RondelError as error:
        raise Mistake(error.diagnostics[0]) from None
    whole = isinstance(nodes[0], ast.ListLiteral | ast.Query | ast.Every | ast.Binary)
    if is_list and not (whole and len(nodes) == 1):
        return expressions.typed(ast.ListLiteral(span, nodes), scope, wanted)
    if len(nodes) > 1:
        fail("wrong-type", span, f"Expected {noun(wanted)}, not several values.")
    return expressions.typed(nodes[0], scope, wanted)


def dice_scenario(checked: Checker, text: str) -> sym.Scenario:
    """A scenario that rolls an expression and reports it as `total`. Raises RondelError."""
    try:
        return _rolling(checked, text)
    except RondelError as error:
        problems = [pasted.reworded(each) or each for each in error.diagnostics]
    # In rules `W6` may be a name, but here nothing is declared.
    if (german := re.sub(r"(?<!\w)[wW](?=\d)", "d", text)) != text:
        return dice_scenario(checked, german)
    if problem := chat.unwrapped(Source("<dice>", text), problems[0], partial(_can_roll, checked)):
        raise RondelError(problem)
    raise RondelError(*map(_without_names, problems))


def _can_roll(checked: Checker, text: str) -> bool:
    with suppress(RondelError):
        return bool(_rolling(checked, text))
    return False


def dice_notes(scenario: sym.Scenario) -> list[Diagnostic]:
    """Where other tools would read a dice expression another way."""
    notes = other_tools.notes_on(_parse(scenario.span)[0], is_pasted=True)
    return [
        Diagnostic("other-reading", message, span, hint, severity="note") for span, message, hint in notes
    ]


def _without_names(error: Diagnostic) -> Diagnostic:
    """No name is declared here, so no other spelling of one would help."""
    name = error.span.text if error.span else ""
    is_unknown = error.code == "syntax" or (error.code == "unknown-name" and not error.hint)
    if name.isidentifier() and is_unknown and error.fix in (None, name.lower()):
        hint = "Write only dice and numbers, as in `2d6 + 3`, or `2d20kh1` for the higher of two."
        return Diagnostic("unknown-name", f"`{name}` has no value here.", error.span, hint)
    return error


def _rolling(checked: Checker, text: str) -> sym.Scenario:
    source = Source("<dice>", text)
    nodes = _parse(span := Span(source, 0, len(source.text)))
    scenario = sym.Scenario(
        span.text, span, checked.program.pack, ast.Scenario(span, ast.Title(span, span.text, None), ())
    )
    scenario.sort = "dice expression"
    with request(checked, RondelError) as checker:
        scope = Scope(checker, scenario)
        scope.rolling = True
        if len(nodes) > 1:
            fail("syntax", nodes[1].span, "Give one expression.")
        scenario.body = scenarios.report(ast.Word(span, "total"), nodes[0], scenario, scope)
    return scenario
