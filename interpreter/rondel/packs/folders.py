"""A folder among some files: the user's own, a bundled pack's, or one in a stranger's archive or commit."""

from __future__ import annotations

import posixpath
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.base.resources import data_folder
from rondel.packs.files import DISK, MANIFEST, Files, Memory, leaves_its_folder, too_much


@dataclass(frozen=True)
class Folder:
    path: Path
    """Its real path."""
    files: Files = DISK
    bundled: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return self.files.show(self.path)

    def show(self, name: str) -> str:
        return self.files.show(self.path / name)

    def exists(self) -> bool:
        return self.files.kind(self.path) is not None

    def is_pack(self) -> bool:
        return self.files.kind(self.path / MANIFEST) is not None

    def names(self) -> list[str]:
        """Its own pack files, and the manifests of the packs below it."""
        # Some installers make every file of a package a link.
        found = self.files.pack_files(self.path, follow_links=self.bundled)
        return sorted(found, key=lambda name: unicodedata.normalize("NFC", name))

    def read(self, name: str) -> bytes | str:
        return self.files.read(self.path / name, limits.FILE_BYTES)

    def at(self, relative: str) -> Folder:
        return Folder(self.files.resolve(self.path / relative), self.files)


class Tree(Memory):
    """The pack files of an archive or a commit."""

    def __init__(self, label: str, contents: dict[str, bytes], *, local_repository: bool = False) -> None:
        super().__init__(contents)
        self.label = label
        self.contents = contents
        self.local_repository = local_repository

    def show(self, path: Path) -> str:
        return self.label if path == self.top else f"{self.label}/{super().show(path)}"

    @cached_property
    def pack_folders(self) -> frozenset[Path]:
        folders = [(self.top / name).parent for name in self.contents if posixpath.basename(name) == MANIFEST]
        if len(folders) > limits.PACKS_TOGETHER:
            raise too_much(self.label, "packs", limits.PACKS_TOGETHER)
        return frozenset(folders)


class Sealed(Folder):
    """A folder within a tree. It came from a stranger, and reaches nothing outside that tree."""

    files: Tree

    def __init__(self, tree: Tree, within: str = "") -> None:
        super().__init__(tree.top / within, tree)

    def is_pack(self) -> bool:
        return self.path in self.files.pack_folders

    def at(self, relative: str) -> Sealed:
        here = self.path.relative_to(self.files.top).as_posix()
        folder = posixpath.normpath(posixpath.join(here, relative))
        if leaves_its_folder(folder):
            raise Fault(
                "unsafe-pack",
                f"{self} asks for `{relative}`, which is outside it.",
                "Ask its author for a zip made with `rondel pack`, which carries everything it needs.",
            )
        return Sealed(self.files, folder)


def bundled_names() -> list[str]:
    """The packs that come with Rondel."""
    return sorted(path.parent.name for path in data_folder("stdlib_rules").glob(f"*/{MANIFEST}"))


def bundled_folder(name: str, disk: Files = DISK) -> Folder | None:
    if name not in bundled_names():
        return None
    return Folder((data_folder("stdlib_rules") / name).resolve(), disk, bundled=True)


def is_bundled(path: str) -> bool:
    return Path(path).absolute().is_relative_to(data_folder("stdlib_rules").resolve())
