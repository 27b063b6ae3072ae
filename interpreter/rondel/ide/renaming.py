"""Renames a symbol everywhere, after checking that the renamed rules mean the same."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from rondel.api import Rules
from rondel.base.source import Source, Span, normalise
from rondel.ide.navigation import mentions, occurrences
from rondel.ide.workspace import Analysis, with_sources
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.syntax import ast
from rondel.syntax.grammar import reserved_words
from rondel.syntax.lexer import plain_title
from rondel.syntax.parser import parse, shared_parser


class Refusal(Exception):
    """Says why a rename cannot be done."""


class Edit(NamedTuple):
    span: Span
    text: str


def rename(symbol: sym.Symbol, wanted: str, analyses: list[Analysis]) -> list[Edit]:
    """Raises Refusal."""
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
    return edits


def title_spelling(name: str) -> str:
    return name if _token_type(name) == "TITLE" and "." not in name else f"`{name}`"


def _token_type(text: str) -> str | None:
    tokens = list(shared_parser().lexer.tokens(Source("<name>", text)))
    return tokens[0].type if len(tokens) == 1 else None


def _spelling(symbol: sym.Symbol, wanted: str) -> str:
    form = _token_type(symbol.span.text)
    if form == "TITLE":
        name = plain_title(wanted.strip("`"))
        if not name or "`" in name:
            raise Refusal(f"`{wanted}` cannot be a name.")
        return title_spelling(name)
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
        after = Rules(with_sources(analysis.pack, renamed.get)).program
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
