"""Renames a symbol everywhere, after checking that the renamed rules mean the same."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rondel.base.source import Source, Span, normalise
from rondel.check import check_pack
from rondel.check.spelling import spelt
from rondel.ide.navigation import is_spelled, mentions, named_at, occurrences, packs_naming
from rondel.ide.workspace import Analysis, View, Workspace, with_sources
from rondel.model import symbols as sym
from rondel.model.program import Program, Reference
from rondel.packs.folders import is_bundled
from rondel.syntax import ast
from rondel.syntax.grammar import reserved_words
from rondel.syntax.lexer import plain_title
from rondel.syntax.parser import parse, shared_parser


class Refusal(Exception):
    """Says why a rename cannot be done."""


class Edit(NamedTuple):
    span: Span
    text: str


def renamable(view: View, offset: int, workspace: Workspace) -> Reference:
    """The name at a place. Raises Refusal if it is not the user's to rename."""
    if not view.loaded:
        raise Refusal(f"This pack does not load, so a use could be missed. {view.loading_problems[0]}")
    named = named_at(view.analysis.program, view.source, offset)
    if not named:
        raise Refusal("There is no name here that rules declare.")
    symbol = named[0].symbol
    if not is_spelled(symbol):
        raise Refusal(f"`{symbol.name}` is part of the language.")
    home = symbol.span.source
    writable = workspace.is_writable(home) and workspace.is_writable(view.source)
    if not writable or (is_bundled(home.path) and not is_bundled(view.source.path)):
        raise Refusal(f"`{symbol.name}` belongs to the pack {symbol.pack.name}, which is not yours to edit.")
    return named[0]


def rename(view: View, offset: int, wanted: str, workspace: Workspace, folders: list[Path]) -> list[Edit]:
    """The edits to the open packs, and to those under some folders. Raises Refusal."""
    symbol = renamable(view, offset, workspace).symbol
    analyses = packs_naming(symbol, view, workspace, folders)
    name = _spelling(symbol, normalise(wanted).strip())
    for analysis in analyses:
        for error in analysis.program.errors:
            if error.span and mentions(error.span.source, symbol.name):
                raise Refusal(f"Mend {error.span} first, or a use of `{symbol.name}` could be missed.")
    spans = occurrences(symbol, [analysis.program for analysis in analyses])
    typeless = {span for source in {span.source for span in spans} for span in _typeless_parameters(source)}
    # `weapon` is short for `weapon: weapon`, and only one of the two is renamed.
    both = f"{name}: {symbol.name}" if isinstance(symbol, sym.Local) else f"{symbol.name}: {name}"
    edits = [Edit(span, both if span in typeless and name != symbol.name else name) for span in spans]
    _must_mean_the_same(edits, analyses, name)
    for span in spans:
        if not workspace.is_writable(span.source):
            raise Refusal(f"{span} uses `{symbol.name}`, and cannot be edited.")
    return edits


def _token_type(text: str) -> str | None:
    tokens = list(shared_parser().lexer.tokens(Source("<name>", text)))
    return tokens[0].type if len(tokens) == 1 else None


def _spelling(symbol: sym.Symbol, wanted: str) -> str:
    form = _token_type(symbol.span.text)
    if form == "TITLE":
        name = plain_title(wanted.strip("`"))
        if not name or "`" in name:
            raise Refusal(f"`{wanted}` cannot be a name.")
        return spelt(name)
    if wanted in reserved_words():
        raise Refusal(f"`{wanted}` is a reserved word.")
    if _token_type(wanted) != form:
        shape = "one capital letter" if form == "LETTER" else "one lower-case word, such as `extra_damage`"
        raise Refusal(f"The name of this {symbol.sort} is {shape}.")
    return wanted


def _typeless_parameters(source: Source) -> list[Span]:
    procedures = (node for node in ast.walk(parse(source).declarations) if isinstance(node, ast.Procedure))
    return [param.name.span for procedure in procedures for param in procedure.params if not param.type]


def _must_mean_the_same(edits: list[Edit], analyses: list[Analysis], name: str) -> None:
    texts: dict[Source, str] = {}
    for (source, start, end), text in reversed(edits):
        old = texts.get(source, source.text)
        texts[source] = old[:start] + text + old[end:]
    renamed = {source: Source(source.path, text) for source, text in texts.items()}
    for analysis in analyses:
        before = analysis.program
        after = check_pack(with_sources(analysis.pack, renamed.get), warn=False).program
        known = {error.span and str(error.span) for error in before.errors}
        for error in after.errors:
            if (error.span and str(error.span)) not in known:
                raise Refusal(f"That would break the rules. {error._replace(hint=None)}")
        if changed := _bindings(after) - _bindings(before):
            place = min(changed)[0]
            raise Refusal(f"`{name}` is already in use, and {place} would change its meaning.")


def _bindings(program: Program) -> Counter[tuple[str, str]]:
    """Which line refers to which. A rename moves no line."""
    return Counter((str(span), str(symbol.span)) for span, symbol in program.references)
