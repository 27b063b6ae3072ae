"""The user's cache folder, and the trees and parse table that are kept in it.

An entry is sealed with a hash of its key, of the parser's code, and of itself. Anything else found in its
place is ignored and overwritten, so no state of the cache can change a result.
"""

from __future__ import annotations

import hashlib
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from rondel.base.resources import data_folder
from rondel.syntax import cache as syntax_cache

_SLOTS = 8192
"""A name has one of this many entries, so the cache needs no pruning."""
_SEAL_BYTES = 32


def cache_folder() -> Path:
    """The user's own cache, never the shared temporary folder. It may not exist yet."""
    if chosen := os.environ.get("RONDEL_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("rondel", appauthor=False)


class DiskCache:
    def get(self, shelf: str, name: str, key: str) -> bytes | None:
        with suppress(OSError):
            entry = _entry(shelf, name).read_bytes()
            if entry[:_SEAL_BYTES] == _seal(key, entry[_SEAL_BYTES:]):
                return entry[_SEAL_BYTES:]
        return None

    def put(self, shelf: str, name: str, key: str, data: bytes) -> None:
        """A write that is cut short, or meets another, only breaks the seal."""
        with suppress(OSError):
            entry = _entry(shelf, name)
            entry.parent.mkdir(parents=True, exist_ok=True)
            entry.write_bytes(_seal(key, data) + data)


class ReadOnlyCache(DiskCache):
    """What the disk lacks is kept only for as long as the process lasts."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str, str], bytes] = {}

    def get(self, shelf: str, name: str, key: str) -> bytes | None:
        return self._kept.get((shelf, name, key)) or super().get(shelf, name, key)

    def put(self, shelf: str, name: str, key: str, data: bytes) -> None:
        self._kept[shelf, name, key] = data


USER_CACHE = syntax_cache.table_cache = DiskCache()
READ_ONLY_CACHE = ReadOnlyCache()


def _entry(shelf: str, name: str) -> Path:
    slot = zlib.crc32(os.path.abspath(name).encode(errors="replace")) % _SLOTS
    return cache_folder() / shelf / f"{slot:04x}"


@cache
def _parser_digest() -> bytes:
    syntax = Path(syntax_cache.__file__).parent
    files = [
        *sorted(syntax.glob("*.py")),
        syntax.parent / "base/limits.py",
        data_folder("grammar") / "rondel.lark",
    ]
    return hashlib.sha256(b"".join([sys.version.encode(), *(file.read_bytes() for file in files)])).digest()


def _seal(key: str, data: bytes) -> bytes:
    hashed = hashlib.sha256(key.encode(errors="surrogatepass")).digest()
    return hashlib.sha256(_parser_digest() + hashed + data).digest()
