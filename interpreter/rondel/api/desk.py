"""The real files that a page edits. None outside them is touched, and none is overwritten unseen."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rondel.api.drafts import editable, texts_in
from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.formatting.files import encoding_of, with_endings_of
from rondel.packs.files import DISK, MANIFEST, is_hidden, is_pack_file, is_rules, real_path, too_much
from rondel.packs.folders import Folder, is_bundled
from rondel.packs.loader import enclosing_pack
from rondel.packs.project import faults_as_errors
from rondel.packs.saving import save

_UNFIT = re.compile(r'[\\:*?"<>|\x00-\x1f\ud800-\udfff]')


class Desk(NamedTuple):
    folder: Path
    first: str | None
    """The file to show first."""
    is_lone: bool
    """Then that is the only file, since its folder may be anything, such as all the user's downloads."""

    @staticmethod
    def at(typed: str) -> Desk | None:
        """None for what cannot be edited in place, such as a zip or a bundled pack."""
        path = Path(os.path.realpath(typed))
        if is_bundled(str(path)) or not (path.is_dir() or (path.is_file() and is_pack_file(path.name))):
            return None
        pack = enclosing_pack(path)
        folder = pack.path if pack else path if path.is_dir() else path.parent
        first = None if path.is_dir() else path.relative_to(folder).as_posix()
        return Desk(folder, first, not pack and bool(first))

    @faults_as_errors()
    def read(self) -> dict[str, str]:
        if self.is_lone and self.first:
            path = self._place(self.first)
            return {self.first: editable(DISK.read(path, limits.FILE_BYTES))} if path.exists() else {}
        return texts_in(Folder(self.folder))

    @faults_as_errors()
    def write(self, name: str, text: str, was: str | None) -> bool:
        """Only if the file still holds what it `was`, which is None for a new one. Raises RondelError."""
        path = self._place(name)
        old = DISK.read(path, limits.FILE_BYTES) if path.exists() else None
        if was != (None if old is None else editable(old)):
            return False
        data = _encoded_like(old or b"", text, name)
        if len(data) > limits.FILE_BYTES:
            raise too_much(name, "bytes in one file", limits.FILE_BYTES)
        save({path: data})
        return True

    def _place(self, name: str) -> Path:
        parts, path = name.split("/"), self.folder / name
        is_plain = all(parts) and not any(map(is_hidden, parts)) and not _UNFIT.search(name)
        is_ours = name == self.first if self.is_lone else is_plain and is_pack_file(parts[-1])
        if is_ours and real_path(path) == path and not path.is_symlink():
            between = (self.folder.joinpath(*parts[:depth]) for depth in range(1, len(parts)))
            if not any((folder / MANIFEST).exists() for folder in between):
                return path
        hint = "Name a file such as `gear.rules`." if not is_rules(name) else None
        raise Fault("unwritable", f"`{name}` cannot be a file of these rules.", hint)


def _encoded_like(old: bytes, text: str, name: str) -> bytes:
    """In the file's own encoding and line ends; or in UTF-8, if that encoding cannot hold the text."""
    mark, encoding = encoding_of(old) or (b"", "")
    if not encoding and "\ufffd" in editable(old):
        raise Fault("unwritable", f"{name} holds bytes that are not text.", "Save it as UTF-8.")
    text = with_endings_of(old.decode(encoding or "utf-8", "replace"), text)
    with suppress(UnicodeError):
        return mark + text.encode(encoding or "utf-8")
    return text.encode(errors="replace")
