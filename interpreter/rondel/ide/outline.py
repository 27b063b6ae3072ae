"""The declarations of one file, with the parts that each declares."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from rondel.base.source import Source, Span
from rondel.syntax import ast
from rondel.syntax.parser import parse


class Entry(NamedTuple):
    name: str
    sort: str
    span: Span
    name_span: Span
    parts: list[Entry]


def outline(source: Source) -> list[Entry]:
    entries = []
    for declaration in parse(source).declarations:
        node = declaration.new if isinstance(declaration, ast.Replace) else declaration
        if not isinstance(node, ast.Use):
            entries.append(_entry(node)._replace(span=declaration.span, parts=list(_parts(node))))
    return entries


def _entry(node: Any) -> Entry:
    sort = ast.sort_of(node)
    if isinstance(node, ast.Display):
        heading = node.span.first_line
        return Entry(heading.text.partition(":")[0], sort, node.span, heading, [])
    name = node.name.plain if isinstance(node, ast.Test) else node.name.span.text.strip("`")
    return Entry(name.strip() or sort, sort, node.span, node.name.span, [])


def _parts(node: Any) -> Iterator[Entry]:
    for part in [*getattr(node, "body", ()), *getattr(node, "members", ()), *getattr(node, "items", ())]:
        match part:
            case ast.Word():
                yield Entry(part.text, "enum member", part.span, part.span, [])
            case ast.Field() | ast.Value() | ast.Step() | ast.Role() | ast.Let(form="input" | "report"):
                yield _entry(part)
            case ast.Procedure():
                yield _entry(part)._replace(parts=list(_parts(part)))
