"""Groups tokens into lines and declarations, and turns indentation into tokens.

A row joins the line above if it is indented further and a bracket is open or a joining word dangles. Each
line at the left margin then starts a declaration. Within one, a stack of the open indents gives _INDENT and
_DEDENT, as in Python.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Source, Span
from rondel.syntax.lexer import Token

CLOSERS = {"(": ")", "[": "]"}

# A deeper line carries on the one above when that ends, or this begins, with one of these.
_JOINING = frozenset(
    {"+", "-", "*", "/", "=", "==", "!=", "<", "<=", ">", ">="}
    | {"in", "is", "has", "and", "or", "otherwise", "else"}
    | {"as", "when", "by", "where", "with", "from", "until"}
)  # fmt: skip
_ENDS_OPEN = _JOINING | {",", "+=", "-=", "*=", "/="}
_BEGINS_OPEN = _JOINING | {"gives", "sorted", "showing", "rounded"}


@dataclass
class Line:
    """A logical line: it goes on past a line break in brackets or after a dangling word."""

    indent: str
    tokens: list[Token]
    open_brackets: list[Token] = field(default_factory=list)

    def add(self, tokens: list[Token]) -> None:
        self.tokens += tokens
        for token in tokens:
            if token.text in CLOSERS:
                self.open_brackets.append(token)
            elif self.open_brackets and token.text == CLOSERS[self.open_brackets[-1].text]:
                self.open_brackets.pop()

    def goes_on_with(self, indent: str, first: Token) -> bool:
        deeper = len(indent) > len(self.indent)
        last = self.tokens[-1].text
        if last == ":":
            return False
        if self.open_brackets:
            return deeper or first.text in CLOSERS.values()
        if first.type == "TEXT" and self.tokens[0].type != "TEXT":
            return deeper
        return deeper and (last in _ENDS_OPEN or first.text in _BEGINS_OPEN)


def logical_lines(source: Source, tokens: Iterable[Token]) -> list[Line]:
    lines: list[Line] = []
    for start, row in _rows(tokens):
        indent = "".join(c if c == "\t" else " " for c in source.text[start : row[0].start])
        if not (lines and lines[-1].goes_on_with(indent, row[0])):
            lines.append(Line(indent, []))
        lines[-1].add(row)
    return lines


def declarations(lines: list[Line]) -> Iterator[list[Line]]:
    """Each line at the left margin starts a declaration."""
    start = 0
    for at, line in enumerate(lines):
        if at and not line.indent:
            yield lines[start:at]
            start = at
    if lines:
        yield lines[start:]


def with_layout(source: Source, lines: list[Line]) -> Iterator[Token]:
    """The tokens of one declaration, with _NL, _INDENT and _DEDENT among them."""
    levels = [""]
    for line in lines:
        first, end = line.tokens[0], line.tokens[-1].end
        span = Span(source, first.start, first.end)
        indent = _matching(line.indent, levels)
        if len(indent.expandtabs(4)) > len(levels[-1].expandtabs(4)):
            levels.append(indent)
            if len(levels) > limits.BLOCK_DEPTH + 1:
                raise RondelError(limits.exceeded("blocks within blocks", limits.BLOCK_DEPTH).at(span))
            yield Token("_INDENT", "", first.start, first.end)
        elif indent not in levels:
            raise RondelError(_misaligned(span, indent, levels))
        while indent != levels[-1]:
            levels.pop()
            yield Token("_DEDENT", "", first.start, first.end)
        yield from line.tokens
        yield Token("_NL", "", end, end)
    for _ in levels[1:]:
        yield Token("_DEDENT", "", end, end)


def _rows(tokens: Iterable[Token]) -> Iterator[tuple[int, list[Token]]]:
    """The start and tokens of each line of the file that holds more than a comment."""
    start = 0
    row: list[Token] = []
    for token in tokens:
        if token.type == "NEWLINE":
            if row:
                yield start, row
            start, row = token.end, []
        elif token.type != "COMMENT":
            row.append(token)
    if row:
        yield start, row


def _matching(indent: str, levels: list[str]) -> str:
    """The open level that lines up with `indent`, a tab counting as four spaces."""
    if indent in levels:
        return indent
    return next((level for level in levels if level.expandtabs(4) == indent.expandtabs(4)), indent)


def _misaligned(span: Span, indent: str, levels: list[str]) -> Diagnostic:
    hint = "Start it in the same column as the other lines of its block."
    if {" ", "\t"} <= set(indent + "".join(levels)):
        hint = "This declaration is indented with both tabs and spaces. Use only one of them."
    return Diagnostic("indentation", "This line does not line up with any line above it.", span, hint)
