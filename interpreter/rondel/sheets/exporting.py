"""From a pack's things to rows that `importing` reads back as the same things."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile

from rondel.base.diagnostics import Fault
from rondel.base.source import Source
from rondel.check.declarations.declare import lines_of
from rondel.check.prose import Prose, nodes_of
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import TAG, THING, Type
from rondel.rulebook.wording import opening
from rondel.sheets.cells import Speller
from rondel.sheets.columns import NAME, Column, Columns
from rondel.sheets.formats import Cell, Row, clean
from rondel.syntax import ast

_COMMENT = re.compile(r"# \[(.+?)\](?: (.*)|$)")


def rows_of(program: Program, columns: Columns, sources: Collection[Source]) -> list[Row]:
    """The headings, then each thing that these files declare or change. With none, a form to fill in."""
    places = {
        thing: min((node.span.source.path, node.span.start) for node in nodes)
        for thing in program.every(sym.Thing)
        if thing.is_a(columns.kind) and (nodes := [n for _, n in nodes_of(thing) if n.span.source in sources])
    }
    writer = _Writer(program, columns)
    rows = [writer.row(thing) for thing in sorted(places, key=places.__getitem__)]
    if not rows:
        return [columns.usual]
    used = dict.fromkeys(column for row in rows for column in row)
    headings = {column: heading for column, heading in columns.headings.items() if column in used}
    headings |= {column: column.target for column in used if column not in headings}
    return [[*headings.values()], *([row.get(column, "") for column in headings] for row in rows)]


class _Writer:
    def __init__(self, program: Program, columns: Columns) -> None:
        self.columns = columns
        self.speller = Speller(program)
        self.prose = Prose(program)

    def row(self, thing: sym.Thing) -> dict[Column, Cell]:
        row: dict[Column, Cell] = {NAME: thing.name}
        if thing.kind is not self.columns.kind:
            row[Column("kind")] = thing.kind.name
        if thing.node.parent:
            row[Column("parent")] = self._cell(thing.node.parent.span.text, THING)
        lines = [line for _, line in lines_of(thing)]
        texts = [(Column("text"), str(self.prose.text([n], thing))) for n in lines if isinstance(n, ast.Text)]
        for column, text in *_comments(thing), *texts:
            row[column] = f"{row[column]}\n{clean(text)}" if column in row else clean(text)
        for line in (each for each in lines if isinstance(each, ast.Change)):
            target, _, written = (each.strip() for each in opening(line).partition("="))
            name, _, member = target.replace(" ", "").rstrip("]").partition("[")
            of = thing.all_fields()[name].type
            if not member:  # It outweighs the entries before it.
                row = {
                    column: cell for column, cell in row.items() if not column.target.startswith(f"{name}[")
                }
            column = Column("field", f"{name}[{member.rpartition('.')[2]}]" if member else name)
            is_text = of.present.form == "text" or (of.form == "per" and of.item.form == "text")
            row[column] = clean(str(self.prose.value(line.value))) if is_text else self._cell(written, of)
        if uses := [use for line in lines if isinstance(line, ast.Tags) for use in line.uses]:
            row[Column("tags")] = ", ".join(str(self._cell(use.span.text, TAG, ",;")) for use in uses)
        return row

    def _cell(self, written: str, of: Type, marks: str = "") -> Cell:
        """The plainest form that reads back the same, and that holds none of `marks` outside backticks."""
        for form in _forms(written):
            with suppress(Fault):
                is_whole = form == written or not {*marks} & {*str(form)}
                if is_whole and self.speller.value(form, of).replace(" ", "") == written.replace(" ", ""):
                    return form
        return f"({written})"


def _forms(written: str) -> Iterator[Cell]:
    if re.fullmatch(r"-?[0-9]{1,15}", written):
        yield int(written)
    # As a decimal where that is short, since a spreadsheet takes `1/2` for a date.
    if re.fullmatch(r"-?[0-9]{1,9} ?/ ?[1-9][0-9]{0,3}", written):
        number = Fraction(written.replace(" ", ""))
        yield from [float(number)] * (10_000 % number.denominator == 0)
    bare = re.sub(r"^\[\s*(.*?),?\s*\]$", r"\1", written)
    yield {"true": "yes", "false": "no", "": "none"}.get(bare, bare.replace("`", ""))
    yield from (bare, written)


def _comments(thing: sym.Thing) -> list[tuple[Column, str]]:
    """The columns that an import kept, in the lines just above it."""
    source, line = thing.node.span.source, thing.node.span.line
    above = takewhile(bool, (_COMMENT.fullmatch(source.lines[at]) for at in range(line - 2, -1, -1)))
    return [(Column("comment", found[1]), found[2] or "") for found in above if found][::-1]
