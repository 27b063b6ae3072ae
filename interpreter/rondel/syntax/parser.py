"""Feeds tokens to Lark's LALR parser, one declaration at a time."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from lark.exceptions import UnexpectedToken

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Source, Span
from rondel.base.suggest import closest
from rondel.syntax import ast, errors, layout
from rondel.syntax.ast import Parsed
from rondel.syntax.builder import Builder
from rondel.syntax.error_context import ErrorContext
from rondel.syntax.grammar import STARTS, load_parser
from rondel.syntax.lexer import Lexer, Token, plain_title
from rondel.syntax.lookahead import Lookahead


class _Reading:
    """One pass of the parser over some tokens."""

    def __init__(self, parser: Parser, source: Source, start: str) -> None:
        self.source = source
        self.lexer = parser.lexer
        self.table = parser.tables[start]
        self.state: Any = parser.lark.parse_interactive(start=start).parser_state
        self.starts: list[int] = [0]
        self.end = 0

    def span(self) -> Span:
        """The span of the rule being finished, whose parts Lark has just taken off its stack."""
        return Span(self.source, self.starts[len(self.state.value_stack)], self.end)

    def read(self, tokens: list[Token]) -> Any:
        state, starts, table = self.state, self.starts, self.table
        for at, token in enumerate(tokens):
            if token.text in table.keywords:
                token = Token(table.terminal(state.state_stack, tokens, at), *token[1:])
            try:
                result = state.feed_token(token, token.type == "$END")
            except UnexpectedToken:
                context = ErrorContext(self.lexer, table, self.source, tokens, at)
                raise RondelError(errors.explain(context)) from None
            starts[len(state.value_stack) - 1 :] = token.start, token.end
            if token.text:
                self.end = token.end
        return result


class Parser:
    def __init__(self) -> None:
        self._thread = threading.local()
        self.lark = load_parser(Builder(lambda: self._thread.reading.span(), self._inside_text))
        self.lexer = Lexer(self.lark)
        states: dict[str, Any] = {
            start: self.lark.parse_interactive(start=start).parser_state for start in STARTS
        }
        self.tables = {
            start: Lookahead(state.parse_conf, self.lexer.keywords) for start, state in states.items()
        }

    def file(self, source: Source) -> Parsed:
        if problem := errors.not_text(source):
            return Parsed((), (problem,), frozenset())
        tokens = list(islice(self.lexer.tokens(source), limits.WORDS + 1))
        if len(tokens) > limits.WORDS:
            return Parsed(
                (), (limits.exceeded("words and signs", limits.WORDS).at(Span(source, 0, 0)),), frozenset()
            )
        found: list[ast.Declaration] = []
        problems: list[Diagnostic] = []
        unreadable: set[str] = set()
        in_flat_block = False
        for chunk in layout.declarations(layout.logical_lines(source, tokens)):
            try:
                found.append(self._read(source, list(layout.with_layout(source, chunk)), "declaration"))
                in_flat_block = False
                continue
            except RondelError as error:
                problem = error.diagnostics[0]
            if stray := self._stray(source, chunk[0]):
                # The lines of a block that was not indented are one mistake.
                problems += [] if in_flat_block else [stray]
                unreadable.update(token.text for line in chunk for token in line.tokens[:2])
            else:
                problems.append(problem)
                unreadable.update(_declared_names(chunk))
            in_flat_block = bool(stray) or problem.code == "indentation"
            if len(problems) > limits.ERRORS:
                break
        return Parsed(tuple(found), tuple(problems), frozenset(unreadable), len(tokens))

    def _stray(self, source: Source, line: layout.Line) -> Diagnostic | None:
        """The error for a line at the left margin that could only stand inside a block."""
        table, first = self.tables["declaration"], line.tokens[0]
        opening = [
            *self.lexer.tokens(Source("", "rule Any:")),
            Token("_NL", "", 0, 0),
            Token("_INDENT", "", 0, 0),
        ]
        tokens = [*opening, *line.tokens, Token("_NL", "", 0, 0), Token("$END", "", 0, 0)]
        if line.indent or table.through(table.start, tokens)[1] < len(tokens) - 1:
            return None
        hint = "Indent it under the declaration that it belongs to."
        return Diagnostic(
            "indentation",
            "This line cannot stand at the left margin.",
            Span(source, first.start, first.end),
            hint,
        )

    def values(self, span: Span) -> tuple[ast.Expr, ...]:
        tokens = [t for t in self.lexer.tokens(*span) if t.type != "NEWLINE"]
        found: tuple[ast.Expr, ...] = self._read(span.source, tokens, "given", span.end)
        return found

    def could_follow(self, source: Source, tokens: list[Token]) -> set[str]:
        """The terminals that could stand in place of the last token; none if there is a mistake before it."""
        table = self.tables["declaration"]
        stack, taken = table.through(table.start, tokens)
        return table.expected(stack) if taken == len(tokens) - 1 else set()

    def _inside_text(self, span: Span) -> ast.Expr:
        first, *others = self.values(span)
        if others:
            raise RondelError(Diagnostic("syntax", "Braces hold one value each.", others[0].span))
        return first

    def _read(self, source: Source, tokens: list[Token], start: str, end: int | None = None) -> Any:
        outer = getattr(self._thread, "reading", None)
        self._thread.reading = reading = _Reading(self, source, start)
        end = tokens[-1].end if end is None else end
        try:
            tree = reading.read([*tokens, Token("$END", "", end, end)])
        finally:
            self._thread.reading = outer
        if len(tokens) > limits.NESTING:
            _check_depth(tree)
        return tree


@cache
def shared_parser() -> Parser:
    return Parser()


def parse(source: Source) -> Parsed:
    """Every declaration that can be read, and one error for each that cannot."""
    if source.parsed is None:
        source.parsed = shared_parser().file(source)
    assert isinstance(source.parsed, Parsed)
    return source.parsed


def parse_values(span: Span) -> tuple[ast.Expr, ...]:
    """Expressions parted by commas, as given on a command line. Raises RondelError."""
    return shared_parser().values(span)


def _declared_names(chunk: list[layout.Line]) -> Iterator[str]:
    """The names that a broken declaration may have been meant to declare, in either letter case."""
    header = chunk[0].tokens
    opening = [token.text.lower() for token in header[:3]]
    if opening[0] in ("test", "replace"):
        return
    tokens = (
        header[:4] if header[0].type == "TITLE" else header[1:3] if opening[0] == "action" else header[1:2]
    )
    if opening[0] != "action" and any(
        closest(word, ["enum", "kind"]) or word in ("enum", "kind") for word in opening[:2]
    ):
        tokens = [token for line in chunk for token in line.tokens]
    for token in tokens:
        if token.type in ("NAME", "TITLE"):
            name = plain_title(token.text.strip("`"))
            yield from (name, name.partition(" ")[2] or name) if token is header[0] else (name,)


def _check_depth(tree: object) -> None:
    pending = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, tuple) and type(node) is not Span:
            if span := getattr(node, "span", None):
                depth += 1
                if depth > limits.NESTING:
                    hint = "Work out part of it first, with `let` or a function."
                    raise RondelError(limits.exceeded("nested parts", limits.NESTING, hint).at(span))
            pending += [(child, depth) for child in node]
