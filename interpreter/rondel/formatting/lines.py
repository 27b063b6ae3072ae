"""Decides each row's indentation, the blank lines between rows, and where comments go."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from rondel.base.source import Source
from rondel.formatting.spacing import Spacing
from rondel.syntax import layout
from rondel.syntax.lexer import Token
from rondel.syntax.parser import shared_parser

INDENT = 4
COMMENT_COLUMN = 80
"""Comments at the ends of neighbouring rows are lined up, but not past here."""


@dataclass
class _Row:
    number: int
    """Its line in the original, from 1."""
    indent: int
    code: str = ""
    comment: str = ""
    continues: bool = False
    """It is a later row of a logical line."""
    opens_block: bool = False
    stands_apart: bool = False
    """It starts a declaration that needs a blank line above it."""
    blank_above: bool = False

    @property
    def width(self) -> int:
        seen = (c for c in self.code if not unicodedata.combining(c))
        return self.indent + sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in seen)


def laid_out(source: Source) -> str:
    """The formatted text of a source that parses."""
    tokens = list(shared_parser().lexer.tokens(source))
    code = {row.number: row for row in _code_rows(source, layout.logical_lines(source, tokens))}
    rows = _with_comments(source, code, [token for token in tokens if token.type == "COMMENT"])
    _space_out(rows)
    return "".join(_written(rows))


def _code_rows(source: Source, lines: list[layout.Line]) -> Iterator[_Row]:
    spacing = Spacing(source)
    after_block = False
    for declaration in layout.declarations(lines):
        has_block = len(declaration) > 1
        levels: list[int] = []
        for line in declaration:
            column = len(line.indent.expandtabs(INDENT))
            levels = [*(level for level in levels if level < column), column]
            rows = list(_rows_of(source, line, INDENT * (len(levels) - 1), spacing))
            rows[0].stands_apart = line is declaration[0] and (has_block or after_block)
            rows[-1].opens_block = line.tokens[-1].text == ":"
            yield from rows
        after_block = has_block


def _rows_of(source: Source, line: layout.Line, indent: int, spacing: Spacing) -> Iterator[_Row]:
    groups = [(n, list(row)) for n, row in groupby(line.tokens, lambda t: source.position(t.start)[0])]
    columns = _columns([row for _, row in groups])
    for position, ((number, row), column) in enumerate(zip(groups, columns, strict=True)):
        yield _Row(number, indent + INDENT * column, spacing.spell(row), continues=position > 0)


def _columns(rows: list[list[Token]]) -> Iterator[int]:
    """How many steps deeper than the first each row of a logical line stands."""
    closers = layout.CLOSERS.values()
    depths = accumulate(
        sum((t.text in layout.CLOSERS) - (t.text in closers) for t in row) for row in rows[:-1]
    )
    has_clauses = any(
        not depth and row[0].type != "TEXT" for depth, row in zip(depths, rows[1:], strict=True)
    )
    # The rest of a header hangs deeper than its block, unless a closing bracket parts the two.
    hanging = 2 if rows[-1][-1].text == ":" and rows[-1][0].text not in closers else 1
    clause = hanging
    openers: list[int] = []
    for row in rows:
        if row is rows[0]:
            column = 0
        elif not openers:
            column = hanging if row[0].type == "TEXT" else clause
            clause += row[0].text == "="
        elif row[0].text in closers:
            column = openers[-1]
        else:
            column = max(hanging + has_clauses, openers[-1] + 1)
        yield column
        for token in row:
            if token.text in layout.CLOSERS:
                openers.append(column)
            elif token.text in closers:
                openers.pop()


def _with_comments(source: Source, code: dict[int, _Row], comments: list[Token]) -> list[_Row]:
    """A comment by itself goes with the code below, unless it is indented as part of the block above."""

    def written_indent(number: int) -> int:
        text = source.lines[number - 1].expandtabs(INDENT)
        return len(text) - len(text.lstrip())

    texts = {source.position(token.start)[0]: token.text.rstrip() for token in comments}
    rows: list[_Row] = []
    waiting: list[_Row] = []
    blocks: list[_Row] = []

    def settle(below: _Row) -> None:
        above = blocks
        for comment in waiting:
            column = written_indent(comment.number)
            above = [
                row for row in above if row.indent > below.indent and written_indent(row.number) <= column
            ]
            comment.continues = below.continues
            if below.continues:
                comment.indent = below.indent + INDENT * below.code.startswith((")", "]"))
            else:
                comment.indent = (above[-1] if above else below).indent
        waiting.clear()

    for number in sorted({*code, *texts}):
        row = code.get(number) or _Row(number, 0)
        row.comment = texts.get(number, "")
        rows.append(row)
        if not row.code:
            waiting.append(row)
            continue
        settle(row)
        if not row.continues:
            blocks = [*(each for each in blocks if each.indent < row.indent), row]
    settle(_Row(0, 0))
    return rows


def _space_out(rows: list[_Row]) -> None:
    for above, row in pairwise(rows):
        row.blank_above = row.number > above.number + 1 and not (row.continues or above.opens_block)
    for at, row in enumerate(rows):
        if row.stands_apart:
            while at and not (rows[at].blank_above or rows[at - 1].code or rows[at - 1].indent):
                at -= 1
            rows[at].blank_above = at > 0


def _written(rows: list[_Row]) -> Iterator[str]:
    runs: list[list[_Row]] = []
    lining_up = False
    for row in rows:
        lines_up = bool(row.code and row.comment) and row.width < COMMENT_COLUMN
        if not (lining_up and lines_up) or row.blank_above:
            runs.append([])
        runs[-1].append(row)
        lining_up = lines_up
    for run in runs:
        for row in run:
            gap = max(each.width for each in run) - row.width + 2 if row.code and row.comment else 0
            yield "\n" * row.blank_above + " " * row.indent + row.code + " " * gap + row.comment + "\n"
