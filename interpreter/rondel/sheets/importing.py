"""From a sheet to the text of a file of rules."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, Label, RondelError, in_order
from rondel.base.source import Source, Span
from rondel.base.suggest import choose_from, closest, did_you_mean, listing
from rondel.base.words import counted
from rondel.check import check_pack
from rondel.check.spelling import spelt
from rondel.formatting import format_source
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.model.program import Program
from rondel.model.types import THING
from rondel.sheets import formats
from rondel.sheets.cells import TAGS, Speller, is_empty, name_in, quoted
from rondel.sheets.columns import NAME, Column, Columns, loose
from rondel.sheets.formats import Cell, Sheet, Unworked, letter

_FAILED = re.compile(r"#(N/?A|NV|[A-Z/0]{3,8}[!?])")
_SUMS = ("total", "totals", "grandtotal", "sum", "average", "mean")
_MOST_REMARKS = 20


class Imported(NamedTuple):
    text: str
    kind: str
    names: list[str]
    replaced: list[str]
    """Those that a pack in use has too. The rows take their place."""
    diagnostics: list[Diagnostic]
    """Warnings and notes on the sheet, and any errors in the pack's other files."""

    def told(self, file: str) -> list[str]:
        replacing = (
            f"Your rows replace the game's {listing(self.replaced)} whole: what they leave out is gone."
        )
        return [
            f"Wrote {file}: {counted(len(self.names), 'row')} of kind {self.kind}.",
            *[replacing] * bool(self.replaced),
        ]


class _Line(NamedTuple):
    text: str
    row: int
    column: int


def import_sheet(name: str, data: bytes, kind: str, tab: str | None, pack: Pack, stub: Source) -> Imported:
    """`stub` is the file of the pack that the rules are added to. Raises RondelError and Fault."""
    program = check_pack(pack, warn=False).program
    columns = Columns(program, kind)
    sheet = formats.read(name, data, columns.likeness, columns.kind.name, tab)
    if not sheet.has_headings:
        hint = f"Put one above the rest, with {listing(f'`{each}`' for each in columns.usual)} or the like."
        raise Fault("sheet", f"{name} has no row of headings with `name` in it.", hint)
    writer = _Writer(sheet, columns, program)
    lines = writer.lines()
    source = Source(stub.path, stub.text + "".join(f"{line.text}\n" for line in lines))
    if len(source.text.encode()) > limits.FILE_BYTES - 200:
        raise limits.exceeded("bytes in one file of rules", limits.FILE_BYTES, "Split the sheet in two.")
    sources = tuple(source if each is stub else each for each in pack.sources)
    first = len(stub.lines)

    def line_at(span: Span | None) -> _Line | None:
        return lines[span.line - first] if span and span.source is source and span.line >= first else None

    problems, elsewhere = [*sheet.notes, *writer.remarks, *writer.errors], []
    for problem in check_pack(replace(pack, sources=sources)).program.diagnostics:
        if line := line_at(problem.span):
            labels = tuple(
                Label(sheet.span(*other[1:]), label.message) if (other := line_at(label.span)) else label
                for label in problem.labels
            )
            found = problem.message, problem.hint, labels, problem.severity
            problems.append(sheet.cell_problem(problem.code, line.row, line.column, *found))
        elif problem.severity == "error":
            elsewhere.append(problem)
    problems = in_order(problems)
    if any(each.severity == "error" for each in problems):
        raise RondelError(*problems, *elsewhere)
    text = format_source(source)
    return Imported(text, columns.kind.name, [*writer.names.values()], writer.replaced, problems + elsewhere)


class _Writer:
    def __init__(self, sheet: Sheet, columns: Columns, program: Program) -> None:
        self.sheet = sheet
        self.columns = columns
        self.errors: list[Diagnostic] = []
        self.remarks: list[Diagnostic] = []
        self.replaced: list[str] = []
        top = sheet.rows[sheet.top]
        # Long tables repeat their headings.
        self.rows = {number: row for number, row in sheet.rows.items() if number > sheet.top and row != top}
        self.places = self._places()
        at = self.places[NAME]
        self.theirs = {each.name for each in program.every(sym.Thing) if each.pack is not program.pack}
        known = {name.casefold(): name for name in self.theirs}
        names = {number: name_in(row[at]) if row[at:] else "" for number, row in self.rows.items()}
        self.names = {number: known.get(name.casefold(), name) for number, name in names.items()}
        self.speller = Speller(program, self.names.values())

    def _places(self) -> dict[Column, int]:
        sheet, top = self.sheet, self.sheet.rows[self.sheet.top]
        used = {at for row in self.rows.values() for at, cell in enumerate(row) if cell != ""}
        has_name = "name" in map(loose, top)
        places: dict[Column, int] = {}
        for at in sorted({*range(len(top)), *(() if sheet.is_text else used)}):
            heading = " ".join(str(top[at]).split()) if top[at:] else ""
            column = self.columns.meaning(heading)
            if not column or (column == NAME and has_name and loose(heading) != "name"):
                if at not in used:
                    continue
                column = Column("comment", heading or f"Column {letter(at)}")
                self.remarks.append(self._unknown(at, heading))
            if (first := places.setdefault(column, at)) != at:
                message = f"This heading means the same as that of column {letter(first)}."
                self.errors.append(
                    sheet.cell_problem("sheet", sheet.top, at, message, "Keep one of the two.")
                )
        return places

    def _unknown(self, at: int, heading: str) -> Diagnostic:
        kind, meant = self.columns.kind.name, heading and closest(heading, self.columns.headings.values())
        cause = f"The kind `{kind}` has no field `{heading}`" if heading else "This column has no heading"
        message = f"{cause}, so the column is kept only as comments."
        hint = did_you_mean(meant) or f"For rules to read it, add a field with `extend kind {kind}`."
        return self.sheet.cell_problem(
            "unknown-column", self.sheet.top, at, message, hint, severity="warning"
        )

    def lines(self) -> list[_Line]:
        lines: list[_Line] = []
        for number in self.rows:
            if len(self.errors) >= limits.ERRORS:
                break
            lines += self._thing(number)
        return lines

    def _thing(self, number: int) -> Iterator[_Line]:
        """A cell that cannot be spelt is reported and left out, so that the rest is still checked."""
        row, name, at = self.rows[number], self.names[number], self.places[NAME]
        cells = {column: row[at] for column, at in self.places.items() if row[at:] and row[at] != ""}
        if problem := self._unfit(number):
            self.errors.append(problem)
            return
        is_sum = loose(name) in _SUMS and number == next(reversed(self.rows))
        if is_sum or (len(cells) == 1 and len(self.places) > 2):
            message = (
                f"This row {'may be a sum' if is_sum else 'has only a name'}, but is read like the rest."
            )
            hint = f"If `{name}` is a heading or a remark, delete the row."
            self._note(number, at, message, hint)
        kind, parent = self.columns.kind, ""
        parts: dict[str, list[_Line]] = {"comment": [], "text": [], "field": [], "tags": []}
        for column, cell in sorted(cells.items(), key=lambda item: item[0].part != "kind"):
            place = self.places[column]
            try:
                if isinstance(cell, Unworked):
                    hint = "Open the workbook in your spreadsheet program, and save it again."
                    raise Fault("sheet", "This formula was saved without its result.", hint)
                if column.part != "comment" and _FAILED.fullmatch(str(cell)):
                    raise Fault("sheet", f"This formula failed, with {cell}.", "Mend it, or empty the cell.")
                if column.part == "kind":
                    kind = self._kind(cell)
                elif column.part == "parent":
                    parent = "" if is_empty(cell, THING) else f" is {self.speller.value(cell, THING)}"
                elif column != NAME:
                    parts[column.part] += (
                        _Line(t, number, place) for t in self._texts(column, cell, kind, number)
                    )
            except Fault as fault:
                why = fault.diagnostic
                self.errors.append(self.sheet.cell_problem(why.code, number, place, why.message, why.hint))
        body = parts["text"] + parts["field"] + parts["tags"]
        self.replaced += [name] * (name in self.theirs)
        head = f"{'replace ' * (name in self.theirs)}{kind.name} {spelt(name)}{parent}{':' * bool(body)}"
        yield from (_Line("", number, at), *parts["comment"], _Line(head, number, at), *body)

    def _note(self, number: int, at: int, message: str, hint: str) -> None:
        if len(self.remarks) < _MOST_REMARKS:
            self.remarks.append(self.sheet.cell_problem("sheet", number, at, message, hint, severity="note"))

    def _unfit(self, number: int) -> Diagnostic | None:
        sheet, at, name = self.sheet, self.places[NAME], self.names[number]
        width = len(sheet.rows[sheet.top])
        if sheet.is_text and any(self.rows[number][width:]):
            hint = 'A cell that holds a comma goes in quotes, as in "Keen, Swift".'
            return sheet.cell_problem(
                "sheet", number, width, "This row has more cells than there are headings.", hint
            )
        if not name:
            return sheet.cell_problem(
                "sheet", number, at, "This row has no name.", "Give it one, or delete it."
            )
        if "`" in name:
            return sheet.cell_problem(
                "sheet", number, at, "A name cannot hold a backtick.", "Use an apostrophe."
            )
        return None

    def _kind(self, cell: Cell) -> sym.Kind:
        kinds = {loose(each.name): each for each in self.columns.kinds}
        if loose(cell) not in kinds and not is_empty(cell, THING):
            names = [each.name for each in kinds.values()]
            hint = f"{choose_from(names)} If the column means something else, give it another heading."
            raise Fault("sheet", f"`{cell}` is not a kind of {self.columns.kind.name}.", hint)
        return kinds.get(loose(cell), self.columns.kind)

    def _texts(self, column: Column, cell: Cell, kind: sym.Kind, number: int) -> Iterator[str]:
        if column.part == "comment":
            yield from (f"# [{column.target}] {line}" for line in str(cell).split("\n"))
        elif column.part == "text":
            yield from (f"    {quoted(line)}" for line in str(cell).split("\n"))
        elif column.part == "tags":
            if not is_empty(cell, TAGS) and (tags := self.speller.value(cell, TAGS)) != "[]":
                yield f"    tags {tags.removeprefix('[').removesuffix(']')}"
        else:
            field = kind.all_fields().get(column.target.partition("[")[0])
            if field and not is_empty(cell, field.type):
                yield f"    {column.target} = {self.speller.value(cell, field.type)}"
                if field.type.form == "dice" and re.fullmatch("[2-9]|[1-9][0-9]+", str(cell)):
                    message, hint = f"This is always {cell}, with no roll.", f"For a die, type `d{cell}`."
                    self._note(number, self.places[column], message, hint)
            elif not field and not is_empty(cell, THING):
                hint = "Say which kind the row is in a column headed `kind`."
                raise Fault("sheet", f"The kind `{kind.name}` has no field `{column.target}`.", hint)
