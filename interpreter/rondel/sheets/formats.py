"""CSV and .xlsx files to rows of cells, and back."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Literal, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, Label, how_it_was_read
from rondel.base.source import Source, Span, decode, normalise
from rondel.base.suggest import listing, same_but_for_case
from rondel.packs.files import too_much
from rondel.syntax.errors import not_text
from rondel.views.spreadsheet import csv_bytes, guarded

Cell: TypeAlias = str | int | float
Row: TypeAlias = Sequence[Cell]
Likeness: TypeAlias = Callable[[Row], int]
"""How much a row looks like the headings; 0 if it cannot be them."""

TOP_ROWS = 50
"""The headings are among this many."""
_TEXT_ENDINGS = (".csv", ".tsv", ".txt")
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_BETWEEN = " | "
_WIDEST = 60


class Unworked(str):
    """A formula that was saved without its result."""


class Sheet:
    """The rows that hold anything, by their numbers. Each problem in it is shown in its row."""

    def __init__(self, name: str, rows: dict[int, Row], likeness: Likeness, *, is_text: bool) -> None:
        self.name = name
        self.rows = rows
        self.is_text = is_text
        self.notes: list[Diagnostic] = []
        self.top = max(islice(rows, TOP_ROWS), key=lambda number: likeness(rows[number]), default=0)
        """The number of the row of headings."""
        self.has_headings = bool(rows and likeness(rows[self.top]))

    @cached_property
    def _source(self) -> Source:
        lines = (_line(self.rows.get(number, ())) for number in range(1, max(self.rows) + 1))
        return Source(self.name, "\n".join(lines))

    def span(self, row: int, column: int) -> Span:
        cells = self.rows[row]
        end = self._source.line_starts[row - 1] + len(_line(cells[: column + 1]))
        return Span(self._source, end - len(_line(cells[column : column + 1])), end)

    def cell_problem(
        self,
        code: str,
        row: int,
        column: int,
        message: str,
        hint: str | None = None,
        labels: tuple[Label, ...] = (),
        severity: Literal["error", "warning", "note"] = "error",
    ) -> Diagnostic:
        heading = _line(self.rows[self.top][column : column + 1]) if row != self.top else ""
        place = f"Row {row}, column {letter(column)}" + (f" ({heading})" if heading else "")
        return Diagnostic(code, f"{place}: {message}", self.span(row, column), hint, labels, severity)


def letter(column: int) -> str:
    """As a spreadsheet calls the column: A for 0, and AA for 26."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _line(cells: Row) -> str:
    return _BETWEEN.join(str(cell).replace("\n", " ") for cell in cells)


def clean(text: str) -> str:
    """Without what cannot stand in rules or in a workbook, and without spaces around its lines."""
    return "\n".join(line.strip() for line in _CONTROLS.sub(" ", normalise(text)).strip().split("\n"))


def read(name: str, data: bytes, likeness: Likeness, subject: str, tab: str | None) -> Sheet:
    """Of a workbook: the `tab`, or that named after `subject`, or the only list. Raises Fault."""
    if not name.lower().endswith((".xlsx", *_TEXT_ENDINGS)):
        raise Fault("sheet", f"{name} is not a sheet that Rondel reads.", "Save it as .xlsx or as CSV.")
    if len(data) > limits.FILE_BYTES:
        raise too_much(name, "bytes in one file", limits.FILE_BYTES)
    if name.lower().endswith(_TEXT_ENDINGS):
        return _read_text(name, decode(data), likeness)
    found = _tabs(name, data, with_hidden=tab is not None)
    tabs = {title: Sheet(name, rows, likeness, is_text=False) for title, rows in found.items()}
    likely = [title for title in tabs if tabs[title].has_headings] or list(tabs)[:1]
    wanted = [tab] if tab is not None else [subject, f"{subject}s", *likely * (len(likely) == 1)]
    title = next(filter(None, (same_but_for_case(each, tabs if tab else likely) for each in wanted)), None)
    hint = "Pick one with --tab, or save it as a file of its own."
    if title is None:
        cause = f"has no tab `{tab}`, only" if tab else "has several tabs that could be meant:"
        raise Fault("sheet", f"{name} {cause} {listing(tabs if tab else likely)}.", hint)
    if not tab and (others := [each for each in likely if each != title]):
        message = f"The tab {title} of {name} was read, and not {listing(others, 'or')}."
        tabs[title].notes.append(Diagnostic("sheet", message, hint=hint, severity="note"))
    return tabs[title]


def _kept(name: str, rows: Iterable[Iterable[Cell]]) -> dict[int, Row]:
    kept: dict[int, Row] = {}
    count = 0
    for number, row in enumerate(rows, 1):
        cells = list(row)
        if (count := count + max(1, len(cells))) > limits.SHEET_CELLS:
            raise too_much(name, "cells, empty ones included", limits.SHEET_CELLS)
        if any(cell != "" for cell in cells):
            kept[number] = cells
        if len(kept) > limits.SHEET_ROWS:
            raise too_much(name, "rows", limits.SHEET_ROWS)
    return kept


def _read_text(name: str, text: str, likeness: Likeness) -> Sheet:
    source = Source(name, text)
    if problem := not_text(source):
        raise Fault("sheet", f"{name} is not CSV. {problem.message}", "Save it as .xlsx or as CSV.")
    done = 0

    def rows(delimiter: str, strict: bool = True) -> Iterator[Row]:
        nonlocal done
        done = 0
        for row in csv.reader(
            io.StringIO(source.text), delimiter=delimiter, skipinitialspace=True, strict=strict
        ):
            done += 1
            yield [clean(cell[1:] if guarded(cell[1:]) == cell else cell) if cell else "" for cell in row]

    def fit(delimiter: str) -> int:
        best = 0
        with suppress(csv.Error):  # Under the wrong delimiter, a line is one cell that may be too long.
            for row in islice(filter(any, rows(delimiter, strict=False)), TOP_ROWS):
                best = max(best, likeness(row))
        return best

    try:
        sheet = Sheet(name, _kept(name, rows(max(",;\t|", key=fit))), likeness, is_text=True)
    except csv.Error:
        hint = (
            'A cell that starts with a quote ends with one, and any quote within it is doubled: "a ""b"" c".'
        )
        raise Fault(
            "sheet", f"In row {done + 1} of {name}, a quote has no partner, or a cell is far too long.", hint
        ) from None
    sheet.notes += how_it_was_read(source)
    return sheet


def _tabs(name: str, data: bytes, *, with_hidden: bool) -> dict[str, dict[int, Row]]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.SHEET_BYTES:
                raise too_much(name, "bytes once unpacked", limits.SHEET_BYTES)
        with warnings.catch_warnings(action="ignore"):  # They are about styles, which are not read.
            results, written = (
                load_workbook(io.BytesIO(data), read_only=True, data_only=only) for only in (True, False)
            )
            tabs = (tab for tab in results.worksheets if with_hidden or tab.sheet_state == "visible")
            return {tab.title: _tab(name, tab, written[tab.title]) for tab in tabs}
    except (Fault, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file makes Python raise.
        hint = "Open it in your spreadsheet program, and save it as .xlsx with no password."
        raise Fault("sheet", f"{name} is damaged, locked, or not an .xlsx workbook.", hint) from error


def _tab(name: str, results: Any, written: Any) -> dict[int, Row]:
    from openpyxl.utils import column_index_from_string

    for tab in results, written:
        tab.reset_dimensions()  # Some programs state too few.
    rows = _kept(name, (map(_cell, *pair) for pair in zip(results.rows, written.rows, strict=True)))
    # A cell that is merged down the rows belongs to each. openpyxl lists those only if it loads every cell.
    with results._get_source() as xml:
        merged = _MERGED.findall(xml.read())
    numbers = list(rows)
    for letters, first, last in merged:
        column = column_index_from_string(letters.decode()) - 1
        if cell := rows.get(int(first), ())[column : column + 1]:
            for number in numbers[bisect_right(numbers, int(first)) : bisect_right(numbers, int(last))]:
                rows[number] = [*[*rows[number], *[""] * column][:column], *cell, *rows[number][column + 1 :]]
    return rows


def _cell(result: Any, written: Any) -> Cell:
    from openpyxl.utils.escape import unescape

    value = result.value
    if value is None:
        return Unworked(written.value) if written.data_type == "f" and result.data_type == "n" else ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return int(value) if value % 1 == 0 else value
    return clean(unescape(str(value).removesuffix(" 00:00:00")))


def write(name: str, title: str, rows: Sequence[Row]) -> bytes:
    """By the name's ending. The first row holds the headings. Raises Fault."""
    if name.lower().endswith(".csv"):
        return csv_bytes(rows)
    if not name.lower().endswith(".xlsx"):
        raise Fault("sheet", f"{name} is not a sheet that Rondel writes.", "End its name with .xlsx or .csv.")
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    tab = book.worksheets[0]
    tab.title, tab.freeze_panes = title[:31], "B2"
    for column, cells in enumerate(zip(*rows, strict=True)):
        tab.column_dimensions[letter(column)].width = min(_WIDEST, max(len(str(c)) for c in cells) + 3)
        for row, value in enumerate(cells):
            cell = tab.cell(row + 1, column + 1, None if value == "" else value)
            if value and isinstance(value, str):  # Never a formula, even once it has been edited.
                cell.data_type, cell.quotePrefix = "s", guarded(value) != value
        tab.cell(1, column + 1).font = Font(bold=True)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
