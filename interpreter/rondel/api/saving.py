"""Writes reports, rulebooks and imported rules: every file or none."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rondel.base.diagnostics import Fault
from rondel.base.source import decode
from rondel.packs.saving import save

__all__ = ["BOOK", "IMPORT", "save", "write_book", "write_texts"]


class Seal(NamedTuple):
    """A last line that holds the hash of the rest, so that only an untouched file is ever overwritten."""

    command: str
    comment: str

    def sealed(self, content: str) -> str:
        digest = hashlib.sha256(content.encode(errors="replace")).hexdigest()[:16]
        return content + self.comment.format(f"Written by rondel {self.command}: {digest}") + "\n"

    def is_on(self, text: str) -> bool:
        text = text.replace("\r\n", "\n")  # Git may have changed the line ends.
        return text == self.sealed(text[: -len(self.sealed(""))])

    def must_be_free(self, path: Path, hint: str) -> None:
        if path.is_symlink() or (
            path.exists() and not (path.is_file() and self.is_on(decode(path.read_bytes())))
        ):
            raise self.refusal(str(path), hint)

    def refusal(self, name: str, hint: str) -> Fault:
        message = f"{name} was not written by `rondel {self.command}`, or has been edited since."
        return Fault("unwritable", f"{message} Nothing was written.", hint)


BOOK, IMPORT = Seal("doc", "<!-- {} -->"), Seal("import", "# {}")


def write_texts(texts: Mapping[Path, str]) -> None:
    save({path: text.encode(errors="replace") for path, text in texts.items()})


def write_book(pages: Mapping[str, str], folder: Path) -> list[Path]:
    if folder.exists() and not folder.is_dir():
        raise Fault("unwritable", f"{folder} is a file, not a folder.", "Name a folder with -o.")
    texts = {folder / name: BOOK.sealed(page + "\n") for name, page in pages.items()}
    for path in texts:
        BOOK.must_be_free(path, "Move it away, or name another folder with -o.")
    write_texts(texts)
    return list(texts)
