"""Text to a tree, one declaration at a time, so that one error does not hide the next.

`lexer` cuts the text into tokens, and `layout` groups them into declarations. Each token is then fed to
Lark's LALR parser, once `lookahead` has said whether a word is a keyword there, and `builder` makes a node as
each rule ends. A refused token gives one error, which `errors` words, and the declaration is dropped.

Every node is measured as it is made. So no tree deeper than the limit ever exists, and later passes, and
Python when it frees a tree, may recurse on a small stack.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from lark.exceptions import UnexpectedToken

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Cache, Source, Span
from rondel.base.suggest import closest
from rondel.syntax import ast, cache, errors, layout
from rondel.syntax.ast import Parsed
from rondel.syntax.builder import Builder, Parts
from rondel.syntax.error_context import ErrorContext
from rondel.syntax.grammar import STARTS, load_parser
from rondel.syntax.lexer import Lexer, Token, plain_title
from rondel.syntax.lookahead import DEEPEST_STACK, Lookahead


class _Measure(NamedTuple):
    height: int
    deepest: Span | None
    part: object
    """Held so that no other part takes its `id`."""


class _Reading:
    """One pass of the parser over some tokens."""

    def __init__(self, parser: Parser, source: Source, start: str) -> None:
        self.source = source
        self.lexer = parser.lexer
        self.table = parser.tables[start]
        self.state: Any = parser.lark.parse_interactive(start=start).parser_state
        self.starts: list[int] = [0]
        self.end = 0
        self.measures: dict[int, _Measure] | None = None

    def measure(self, part: tuple[object, ...], known: dict[int, _Measure]) -> _Measure:
        """Raises RondelError if it is too deep. Only what the last rule made is not yet known."""
        height, deepest = 0, None
        for child in part:
            if isinstance(child, tuple) and type(child) is not Span:
                inner = known.get(id(child)) or self.measure(child, known)
                if inner.height > height:
                    height, deepest, _ = inner
        if span := getattr(part, "span", None):
            height, deepest = height + 1, deepest or span
        if height > limits.NESTING:
            raise _too_deep(deepest)
        known[id(part)] = found = _Measure(height, deepest, part)
        return found

    def span(self) -> Span:
        """The span of the rule being finished, whose parts Lark has just taken off its stack."""
        return Span(self.source, self.starts[len(self.state.value_stack)], self.end)

    def read(self, tokens: list[Token]) -> Any:
        state, starts, table = self.state, self.starts, self.table
        self.measures = {} if len(tokens) > limits.NESTING + 1 else None
        for at, token in enumerate(tokens):
            # A chain that nests to the right, as `not not ...` does, makes no node until it ends.
            if len(starts) > DEEPEST_STACK:
                raise _too_deep(Span(self.source, token.start, token.end))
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


def _too_deep(span: Span | None) -> RondelError:
    hint = "Work out part of it first, with `let` or a function."
    return RondelError(limits.exceeded("nested parts", limits.NESTING, hint).at(span))


_thread = threading.local()
"""Its `reading` is the one that Lark's callbacks serve."""
_BUILDER = Builder(lambda: _thread.reading.span(), lambda span: shared_parser().inside(span))


class _Callbacks:
    """The builder's methods, each followed by a measure of what it made. It has no state to pickle."""

    def __getattr__(self, rule: str) -> Callable[[Parts], object]:
        make = getattr(_BUILDER, rule)

        def callback(parts: Parts) -> object:
            made, reading = make(parts), _thread.reading
            if reading.measures is not None:
                reading.measure(made, reading.measures)
            return made

        return callback


class Parser:
    def __init__(self, tables: Cache | None) -> None:
        self.lark = load_parser(_Callbacks(), tables)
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
                if (
                    problem.fix
                    and problem.span
                    and problem.span.start < chunk[0].tokens[-1].end
                    and not problem.fix.islower()
                ):
                    unreadable.add(plain_title(problem.fix.strip("`")))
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

    def values(self, span: Span, tokens: list[Token] | None = None) -> tuple[ast.Expr, ...]:
        tokens = tokens or [t for t in self.lexer.tokens(*span) if t.type != "NEWLINE"]
        found: tuple[ast.Expr, ...] = self._read(span.source, tokens, "given", span.end)
        return found

    def line(self, span: Span) -> ast.Line:
        tokens = [token for token in self.lexer.tokens(*span) if token.type != "COMMENT"]
        found: ast.Line = self._read(span.source, tokens, "overrule", span.end)
        return found

    def inside(self, span: Span) -> tuple[ast.Expr, ...]:
        """What stands in braces. A description may say `Axe.damage`, which is read as `(Axe).damage`."""
        tokens: list[Token] = []
        for token in self.lexer.tokens(*span):
            if token.text == "." and tokens and (name := tokens[-1]).type == "TITLE":
                tokens[-1:] = (
                    Token("LPAR", "", name.start, name.start),
                    name,
                    Token("RPAR", "", name.end, name.end),
                )
            tokens.append(token)
        return self.values(span, tokens)

    def could_follow(self, source: Source, tokens: list[Token]) -> set[str]:
        """The terminals that could stand in place of the last token; none if there is a mistake before it."""
        table = self.tables["declaration"]
        stack, taken = table.through(table.start, tokens)
        return table.expected(stack) if taken == len(tokens) - 1 else set()

    def _read(self, source: Source, tokens: list[Token], start: str, end: int | None = None) -> Any:
        outer = getattr(_thread, "reading", None)
        _thread.reading = reading = _Reading(self, source, start)
        end = tokens[-1].end if end is None else end
        try:
            return reading.read([*tokens, Token("$END", "", end, end)])
        finally:
            _thread.reading = outer


_shared: Parser | None = None


def shared_parser(tables: Cache | None = None) -> Parser:
    """The first caller may say where the parse table is kept."""
    global _shared
    _shared = _shared or Parser(tables or cache.table_cache)
    return _shared


def parse(source: Source) -> Parsed:
    """Every declaration that can be read, and one error for each that cannot."""
    if source.parsed is None:
        source.parsed = shared_parser().file(source)
    assert isinstance(source.parsed, Parsed)
    return source.parsed


def parse_values(span: Span) -> tuple[ast.Expr, ...]:
    """Expressions parted by commas, as given on a command line. Raises RondelError."""
    return shared_parser().values(span)


def parse_line(span: Span) -> ast.Line:
    """One line without a block, as typed at a prompt. Raises RondelError."""
    return shared_parser().line(span)


def _declared_names(chunk: list[layout.Line]) -> Iterator[str]:
    """The names that a broken declaration may have been meant to declare, in either letter case."""
    header = chunk[0].tokens
    yield from (
        line.tokens[1].text for line in chunk[1:] if line.tokens[0].text == "action" and line.tokens[1:]
    )
    opening = [token.text.lower() for token in header[:3]]
    if opening[0] in ("test", "replace", "display"):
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
