"""A table's rows, as they stand after every extension."""

from __future__ import annotations

from rondel.base.phrase import Phrase, words
from rondel.check.prose import nodes_of
from rondel.model import symbols as sym
from rondel.rulebook.entries import Grid
from rondel.rulebook.index import Index
from rondel.syntax import ast

_Stretch = tuple[int | None, int | None]


def table_grid(index: Index, table: sym.Table) -> Grid:
    """Rows come from the checked table, so one that an extension overrides is not shown."""
    written = [row for _, node in nodes_of(table) for row in ast.walk(node) if isinstance(row, ast.Row)]
    results: dict[ast.Row, list[_Stretch]] = {}
    taken: list[_Stretch] = []
    for row in table.rows:
        source = next(each for each in written if each.span.holds(row.span))
        left = [(row.low, row.high)]
        for gone in taken:
            left = [rest for stretch in left for rest in _without(stretch, gone)]
        taken.append((row.low, row.high))
        if left:
            results.setdefault(source, []).extend(left)
    ordered = sorted(results.items(), key=lambda item: min(map(_start, item[1])))
    is_spelt_out = all(
        isinstance(row.value, ast.Call) and index.at(row.value.callee.span) is table.result.symbol
        for row in results
    )
    record = table.result.record if table.result.form == "record" and is_spelt_out else None
    rows = [
        [
            Phrase.joined(_keys(table, *stretch) for stretch in sorted(stretches, key=_start)),
            *(_fields(index, row.value, record) if record else [index.prose.value(row.value)]),
        ]
        for row, stretches in ordered
    ]
    headings = map(index.label, record.fields) if record else ["Result"]
    key = table.node.key.span.text
    return Grid([key if table.dice else index.label(key), *headings], rows)


def _fields(index: Index, made: ast.Expr, record: sym.Record) -> list[Phrase]:
    """A record fills one column for each of its fields."""
    assert isinstance(made, ast.Call)
    cells = {name: index.prose.default(field) for name, field in record.fields.items()}
    for name, given in zip(record.fields, made.arguments, strict=False):
        if isinstance(given, ast.Init):
            name, given = given.target.span.text, given.value
        cells[name] = index.prose.value(given)
    return list(cells.values())


def _start(stretch: _Stretch) -> float:
    return float("-inf") if stretch[0] is None else stretch[0]


def _without(stretch: _Stretch, gone: _Stretch) -> list[_Stretch]:
    """What is left of a stretch of keys, where None is an open end."""
    (low, high), (first, last) = stretch, gone
    left: list[_Stretch] = []
    if first is not None and (low is None or low < first):
        left.append((low, first - 1 if high is None else min(high, first - 1)))
    if last is not None and (high is None or high > last):
        left.append((last + 1 if low is None else max(low, last + 1), high))
    return left


def _keys(table: sym.Table, low: int | None, high: int | None) -> str:
    if table.key.form == "enum":
        return ", ".join(map(words, list(table.key.enum.members)[low : None if high is None else high + 1]))
    if low is None or high is None:
        return f"{high} or less" if low is None else f"{low} or more"
    return str(low) if low == high else f"{low}–{high}"
