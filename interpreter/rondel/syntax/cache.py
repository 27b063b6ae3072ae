"""Keeps parsed files in the user's cache, so that a check parses only what has changed.

An entry is sealed with a hash of its text, of the code that parsed it, and of itself. Anything else
found in its place is ignored and overwritten, so no state of the cache can change a result.
"""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from rondel.base.resources import cache_folder, data_folder
from rondel.base.source import Source, Span
from rondel.syntax import ast

_SLOTS = 8192
"""A path has one of this many entries, so the cache needs no pruning."""
_LONGEST = 200_000
_SEAL_BYTES = 32


def parse_cached(source: Source) -> ast.Parsed:
    """The same as `parser.parse`, which is not even imported when every file is in the cache."""
    if isinstance(source.parsed, ast.Parsed):
        return source.parsed
    is_kept = not source.path.startswith("<") and len(source.text) <= _LONGEST
    if is_kept and (found := _read(source)):
        source.parsed = found
        return found
    from rondel.syntax.parser import parse

    parsed = parse(source)
    if is_kept and not parsed.diagnostics:
        _write(source, parsed)
    return parsed


def _entry(source: Source) -> Path:
    slot = zlib.crc32(os.path.abspath(source.path).encode(errors="replace")) % _SLOTS
    return cache_folder() / "parsed" / f"{slot:04x}"


@cache
def _parser_digest() -> bytes:
    here = Path(__file__).parent
    files = [
        *sorted(here.glob("*.py")),
        here.parent / "base/limits.py",
        data_folder("grammar") / "rondel.lark",
    ]
    return hashlib.sha256(b"".join([sys.version.encode(), *(file.read_bytes() for file in files)])).digest()


def _seal(source: Source, data: bytes) -> bytes:
    text = hashlib.sha256(source.text.encode(errors="surrogatepass")).digest()
    return hashlib.sha256(_parser_digest() + text + data).digest()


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


def _read(source: Source) -> ast.Parsed | None:
    with suppress(OSError, pickle.UnpicklingError):
        entry = _entry(source).read_bytes()
        seal, data = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
        if seal == _seal(source, data):
            reader = _Reader(io.BytesIO(data))
            reader.source = source
            parsed: ast.Parsed = reader.load()
            return parsed
    return None


def _write(source: Source, parsed: ast.Parsed) -> None:
    """A write that is cut short, or meets another, only breaks the seal."""
    with suppress(OSError):
        entry = _entry(source)
        entry.parent.mkdir(parents=True, exist_ok=True)
        with entry.open("wb") as file:
            buffer = io.BytesIO()
            _Writer(buffer).dump(parsed)
            file.write(_seal(source, buffer.getvalue()) + buffer.getvalue())
