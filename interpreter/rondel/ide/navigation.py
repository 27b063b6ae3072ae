"""Finds the symbol at a place, where it is declared, and everywhere that it is named."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from rondel.base.source import Source, Span
from rondel.ide.workspace import Analysis, View, Workspace
from rondel.model import symbols as sym
from rondel.model.program import BUILT_IN, Program, Reference
from rondel.syntax import ast
from rondel.syntax.lexer import plain_title

Key: TypeAlias = tuple[str, int]


def named_at(program: Program, source: Source, offset: int) -> list[Reference]:
    """Usually one; but in `reach(weapon)` a word is both a parameter and a kind."""
    here = (each for each in program.references if each.span.source is source)
    return _written(each for each in here if each.span.start <= offset <= _end(each))


def _end(reference: Reference) -> int:
    """A duration's final s is no part of its name, so a rename leaves it."""
    (source, _, end), symbol = reference
    return end + (isinstance(symbol, sym.Duration) and source.text.startswith("s", end))


def definitions(references: list[Reference]) -> list[Span]:
    """Where the symbol is declared, after the `replace` that is in force if there is one."""
    elsewhere = [each for each in references if each.span != each.symbol.span] or references
    if not elsewhere or elsewhere[0].symbol.pack is BUILT_IN:
        return []
    symbol = elsewhere[0].symbol
    return [symbol.node.name.span, symbol.span] if symbol.home is not symbol.pack else [symbol.span]


def is_spelled(symbol: sym.Symbol) -> bool:
    """Do the rules declare it by name? They do not declare `thing`, `this` or `option`."""
    return bool(_written([Reference(symbol.span, symbol)]))


def uses(symbol: sym.Symbol, view: View, workspace: Workspace, folders: list[Path]) -> list[Span]:
    """Every place that names it, in the open packs and in those under some folders."""
    analyses = packs_naming(symbol, view, workspace, folders) or [view.analysis]
    return occurrences(symbol, [each.program for each in analyses])


def packs_naming(symbol: sym.Symbol, view: View, workspace: Workspace, folders: list[Path]) -> list[Analysis]:
    """Those that can see a symbol and may mention it. The others need not be checked."""
    # The declaring pack may be outside the folders, and its tests are no part of a dependency.
    home = Path(symbol.span.source.path)
    analyses = [view.analysis, *workspace.everything([*folders, *[home] * home.is_file()])]
    found: list[Analysis] = []
    for analysis in analyses:
        sees = any(symbol.span.source in pack.sources for pack in analysis.pack.with_dependencies())
        if sees and any(mentions(source, symbol.name) for source in analysis.pack.sources):
            found += [analysis] * all(analysis.contents != other.contents for other in found)
    return found


def mentions(source: Source, name: str) -> bool:
    return name in plain_title(source.text)


def occurrences(symbol: sym.Symbol, programs: Iterable[Program]) -> list[Span]:
    """Every place that names it, or a symbol spelt by the same word, as a choice's variable is."""
    references = _written(
        r for program in programs for r in program.references if r.symbol.name == symbol.name
    )
    references = [each for each in references if _can_be_a_type(each.symbol) == _can_be_a_type(symbol)]
    references += _written(Reference(each.symbol.span, each.symbol) for each in references)
    keys = {_key(symbol)}
    while True:
        spans = {each.span for each in references if _key(each.symbol) in keys}
        tied = {_key(each.symbol) for each in references if each.span in spans}
        if tied <= keys:
            return sorted(spans, key=lambda span: (span.source.path, span.start))
        keys |= tied


def _can_be_a_type(symbol: sym.Symbol) -> bool:
    """A parameter may be spelt by its type's name, and still the two are renamed apart."""
    return isinstance(symbol, sym.Kind | sym.Enum | sym.Record | sym.Procedure)


def _key(symbol: sym.Symbol) -> Key:
    """The same for one declaration in every pack that sees it."""
    return symbol.span.source.path, symbol.span.start


def _written(references: Iterable[Reference]) -> list[Reference]:
    """Those that spell the name, as `this` and `giver` do not, each without the `pack.` before it."""
    found = []
    for span, symbol in references:
        qualifier, dot, _ = span.text.partition(".")
        if dot and qualifier.isidentifier():
            span = span._replace(start=span.start + len(qualifier) + 1)
        if plain_title(span.text.strip("`")) == symbol.name:
            found.append(Reference(span, symbol))
    return found


def nodes_at(declarations: tuple[ast.Declaration, ...], span: Span) -> list[object]:
    """The nodes around a place, outermost first."""
    around = (declaration for declaration in declarations if declaration.span.holds(span))
    return [node for node in ast.walk(tuple(around)) if node.span.holds(span)]
