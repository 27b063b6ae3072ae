"""Feeds tokens to Lark's LALR parser, one declaration at a time.

Lark's own lexers cannot tell the keyword in `roll d6` from the name in `roll + 1`. Here a word that
could be either is a keyword only if the parser could then take the token after it too.
"""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple

from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_analysis import Shift

from rondel import limits
from rondel.diagnostics import Diagnostic, RondelError
from rondel.source import Source, Span
from rondel.syntax import ast, layout, mistakes
from rondel.syntax.builder import Builder
from rondel.syntax.grammar import load_parser, reserved_words
from rondel.syntax.lexer import Lexer, Token, plain_title


class Parsed(NamedTuple):
    declarations: tuple[ast.Declaration, ...]
    diagnostics: tuple[Diagnostic, ...]
    unreadable: frozenset[str]
    """Names that broken declarations may have declared. Using one is no further mistake."""


class _Reading:
    """One pass of the parser over some tokens."""

    def __init__(self, parser: Parser, source: Source, start: str) -> None:
        self.source = source
        self.keywords = parser.lexer.keywords
        self.state: Any = parser.lark.parse_interactive(start=start).parser_state
        self.starts: list[int] = [0]
        self.end = 0

    def span(self) -> Span:
        """The span of the rule being finished, whose parts Lark has just taken off its stack."""
        return Span(self.source, self.starts[len(self.state.value_stack)], self.end)

    def read(self, tokens: list[Token], stop: int | None = None) -> Any:
        state, starts, reserved = self.state, self.starts, reserved_words()
        result = None
        for at, token in enumerate(tokens[:stop]):
            if token.type == "NAME" and token.text in self.keywords:
                keyword = self.keywords[token.text]
                if token.text in reserved or self._is_keyword(keyword, tokens[at + 1]):
                    token = Token(keyword, *token[1:])
            stack = state.state_stack[:]
            try:
                result = state.feed_token(token, token.type == "$END")
            except UnexpectedToken:
                expected = self.expected(stack)
                spelled = {text for text, name in self.keywords.items() if name in expected}
                raise RondelError(mistakes.explain(self.source, tokens, at, expected, spelled)) from None
            starts[len(state.value_stack) - 1 :] = token.start, token.end
            if token.text:
                self.end = token.end
        return result

    def expected(self, stack: list[int]) -> set[str]:
        return {name for name in self.state.parse_conf.states[stack[-1]] if self._after(stack, name)}

    def _is_keyword(self, keyword: str, following: Token) -> bool:
        stack = self.state.state_stack
        as_keyword, as_name = self._after(stack, keyword), self._after(stack, "NAME")
        if not (as_keyword and as_name):
            return bool(as_keyword)
        types = [self.keywords.get(following.text, following.type)]
        if following.type == "NAME" and following.text not in reserved_words():
            types.append("NAME")
        return any(self._after(as_keyword, t) for t in types) or not any(
            self._after(as_name, t) for t in types
        )

    def _after(self, stack: list[int], terminal: str) -> list[int] | None:
        """The parser's stack if it took this terminal next, or None if it could not."""
        conf = self.state.parse_conf
        while terminal.upper() == terminal and (entry := conf.states[stack[-1]].get(terminal)):
            action, argument = entry
            if action is Shift:
                return [*stack, argument]
            stack = stack[: len(stack) - len(argument.expansion)]
            stack.append(conf.states[stack[-1]][argument.origin.name][1])
            if stack[-1] == conf.end_state and terminal == "$END":
                return stack
        return None


class Parser:
    def __init__(self) -> None:
        self._thread = threading.local()
        self.lark = load_parser(Builder(lambda: self._thread.reading.span(), self._inside_text))
        self.lexer = Lexer(self.lark)

    def file(self, source: Source) -> Parsed:
        found: list[ast.Declaration] = []
        problems: list[Diagnostic] = []
        unreadable: set[str] = set()
        lines = layout.logical_lines(source, self.lexer.tokens(source))
        for chunk in _with_strays(list(layout.declarations(lines))):
            try:
                found.append(self._read(source, list(layout.with_layout(source, chunk)), "declaration"))
            except RondelError as error:
                problems += error.diagnostics
                unreadable.update(_declared_names(chunk))
        return Parsed(tuple(found), tuple(problems), frozenset(unreadable))

    def values(self, span: Span) -> tuple[ast.Expr, ...]:
        tokens = [t for t in self.lexer.tokens(*span) if t.type != "NEWLINE"]
        found: tuple[ast.Expr, ...] = self._read(span.source, tokens, "given", span.end)
        return found

    def could_follow(self, source: Source, tokens: list[Token]) -> set[str]:
        """The terminals that could stand in place of the last token; none if there is a mistake before it."""
        with self._reading(source, "declaration") as reading, suppress(RondelError):
            reading.read(tokens, stop=-1)
            return reading.expected(reading.state.state_stack)
        return set()

    def _inside_text(self, span: Span) -> ast.Expr:
        first, *others = self.values(span)
        if others:
            raise RondelError(Diagnostic("syntax", "Braces hold one value each.", others[0].span))
        return first

    @contextmanager
    def _reading(self, source: Source, start: str) -> Iterator[_Reading]:
        outer = getattr(self._thread, "reading", None)
        self._thread.reading = _Reading(self, source, start)
        try:
            yield self._thread.reading
        finally:
            self._thread.reading = outer

    def _read(self, source: Source, tokens: list[Token], start: str, end: int | None = None) -> Any:
        end = tokens[-1].end if end is None else end
        with self._reading(source, start) as reading:
            tree = reading.read([*tokens, Token("$END", "", end, end)])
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


def _with_strays(chunks: list[list[layout.Line]]) -> list[list[layout.Line]]:
    """Keep a block that was not indented with its header, so that it is one mistake."""
    kept: list[list[layout.Line]] = []
    header_only = False
    for chunk in chunks:
        if header_only and kept[-1][-1].tokens[-1].end + 1 == chunk[0].tokens[0].start:
            kept[-1] += chunk
        else:
            header_only = len(chunk) == 1 and chunk[0].tokens[-1].text == ":"
            kept.append(chunk)
    return kept


def _declared_names(chunk: list[layout.Line]) -> set[str]:
    header = chunk[0].tokens
    if header[0].text in ("test", "replace"):
        return set()
    tokens = header[1:3] if header[0].text == "action" else header[1:2]
    if {"enum", "kind"} & {token.text for token in header[:2]} and header[0].text != "action":
        tokens = [token for line in chunk for token in line.tokens]
    return {plain_title(token.text.strip("`")) for token in tokens if token.type in ("NAME", "TITLE")}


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
