"""Writes a book into a folder, over nothing but an untouched book."""

from __future__ import annotations

import hashlib
import re
from pathlib import Path

from rondel.base.diagnostics import Fault
from rondel.packs.saving import save
from rondel.rulebook import html, markdown
from rondel.rulebook.book import Book

# Controls, and the marks that turn text around, could make a page read differently from the rules.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def write_book(book: Book, folder: Path, *, unfolded: bool = False) -> list[Path]:
    """Write every file or none. With `unfolded`, each rule's source is shown, and so printed."""
    pages = html.pages(book, unfolded=unfolded) | {"rulebook.md": markdown.page(book, unfolded=unfolded)}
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
        content = _UNSEEN.sub("\ufffd", page).rstrip("\n").encode() + b"\n\n"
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
