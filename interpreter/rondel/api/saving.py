"""Writes reports and rulebooks: every file or none."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path

from rondel.base.diagnostics import Fault
from rondel.packs.saving import save

__all__ = ["save", "write_book", "write_texts"]


def write_texts(texts: Mapping[Path, str]) -> None:
    save({path: text.encode(errors="replace") for path, text in texts.items()})


def write_book(pages: Mapping[str, str], folder: Path) -> list[Path]:
    """Each page is sealed with its hash, so that only an untouched book is ever overwritten."""
    if folder.exists() and not folder.is_dir():
        raise Fault("unwritable", f"{folder} is a file, not a folder.", "Name a folder with -o.")
    files = {}
    for name, page in pages.items():
        path = folder / name
        if path.is_symlink() or (path.exists() and not _is_untouched(path)):
            message = (
                f"{path} was not written by `rondel doc`, or has been edited since. Nothing was written."
            )
            raise Fault("unwritable", message, "Move it away, or name another folder with -o.")
        content = page.encode() + b"\n"
        files[path] = content + _seal(content)
    save(files)
    return list(files)


def _seal(content: bytes) -> bytes:
    return b"<!-- Written by rondel doc: %b -->\n" % hashlib.sha256(content).hexdigest()[:16].encode()


def _is_untouched(path: Path) -> bool:
    if not path.is_file():
        return False
    data = path.read_bytes().replace(b"\r\n", b"\n")  # Git may have changed the line ends.
    content = data[: -len(_seal(b""))]
    return data == content + _seal(content)
