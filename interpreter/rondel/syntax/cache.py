"""Turns trees into bytes and back, so that a check parses only what has changed.

Nothing here touches a file: `rondel.packs.cache` keeps the bytes.
"""

from __future__ import annotations

import io
import pickle
from contextlib import suppress
from typing import Any

from rondel.base.source import Cache, Source, Span
from rondel.syntax import ast

_LONGEST = 200_000

table_cache: Cache | None = None
"""Where the parse table is kept. A process has one parser, so this is set once, by `rondel.packs`."""


def parse_cached(source: Source) -> ast.Parsed:
    """The same as `parser.parse`, which is not even imported when every tree is in its source's cache."""
    if isinstance(source.parsed, ast.Parsed):
        return source.parsed
    cache = source.cache if len(source.text) <= _LONGEST else None
    if cache and (data := cache.get("parsed", source.path, source.text)):
        with suppress(pickle.UnpicklingError):
            reader = _Reader(io.BytesIO(data))
            reader.source = source
            found: ast.Parsed = reader.load()
            source.parsed = found
            return found
    from rondel.syntax.parser import parse

    parsed = parse(source)
    if cache and not parsed.diagnostics:
        buffer = io.BytesIO()
        _Writer(buffer).dump(parsed)
        cache.put("parsed", source.path, source.text, buffer.getvalue())
    return parsed


class _Reader(pickle.Unpickler):
    """Builds syntax nodes and nothing else, all pointing into the source at hand."""

    source: Source

    def find_class(self, module: str, name: str) -> Any:
        found = Span if name == "Span" else vars(ast).get(name)
        if not (isinstance(found, type) and issubclass(found, tuple)):
            raise pickle.UnpicklingError(name)
        return found

    def persistent_load(self, pid: object) -> Source:
        return self.source


class _Writer(pickle.Pickler):
    def persistent_id(self, obj: object) -> int | None:
        return 0 if isinstance(obj, Source) else None
