"""Where a pack's files are: a folder on disk, or one inside an archive or a fetched commit."""

from __future__ import annotations

import os
import posixpath
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.base.resources import data_folder

MANIFEST = "pack.toml"
LOCK = "pack.lock"
VENDOR = "vendor"
"""The folder in which a pack carries copies of its dependencies."""

_NOTES = re.compile(r"(readme|licen[cs]e|copying|notice|changelog|credits)(\.md|\.txt)?", re.IGNORECASE)


def is_rules(name: str) -> bool:
    return name.lower().endswith(".rules")


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "node_modules")


def is_misnamed(name: str) -> bool:
    """Meant as rules or a manifest, but saved under a name that would be passed over in silence."""
    lower = name.lower()
    return lower.endswith(".rules.txt") or (lower in (MANIFEST, f"{MANIFEST}.txt") and name != MANIFEST)


def is_pack_file(name: str) -> bool:
    """Whether a file of this name belongs to a pack. No other is ever opened."""
    return is_rules(name) or name in (MANIFEST, LOCK) or is_misnamed(name) or bool(_NOTES.fullmatch(name))


def shown(path: Path) -> str:
    """An absolute path as the user would type it."""
    try:
        return str(path.relative_to(Path.cwd()))
    except (ValueError, OSError):
        return str(path)


def too_much(place: str, what: str, limit: int) -> Fault:
    return Fault("limit", f"{place} goes past the limit of {limit:,} {what}.")


def link_refused(place: str) -> Fault:
    return Fault(
        "unsafe-pack",
        f"{place} is a link, and a pack may not read through links.",
        "Put a copy there instead, or depend on the other pack with `rondel add`.",
    )


def unreadable(path: Path, error: OSError) -> Fault:
    return Fault("unreadable", f"{shown(path)} cannot be read: {error.strerror}.")


def read_file(path: Path, limit: int) -> bytes:
    try:
        status = path.stat()
        # Opening a pipe or a device could wait for ever.
        if not stat.S_ISREG(status.st_mode):
            raise Fault("unreadable", f"{shown(path)} is not an ordinary file.")
        if status.st_size > limit:
            raise too_much(shown(path), "bytes in one file", limit)
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from error


def walk(top: Path, *, follow_links: bool = False) -> Iterator[Path]:
    """The pack files under a folder. Of a pack further down, only its manifest is given."""
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as scan:
                entries = [entry for entry in scan if not is_hidden(entry.name)]
        except OSError as error:
            raise unreadable(folder, error) from error
        if folder != top and any(entry.name == MANIFEST for entry in entries):
            yield folder / MANIFEST
            continue
        for entry in entries:
            path = folder / entry.name
            if entry.is_dir(follow_symlinks=False) and not _is_junction(entry):
                folders.append(path)
            elif os.path.isdir(path):
                # What a link leads to within the folder is found there anyway.
                if not Path(os.path.realpath(path)).is_relative_to(top):
                    raise link_refused(shown(path))
            elif is_pack_file(entry.name):
                if entry.is_symlink() and not follow_links:
                    raise link_refused(shown(path))
                yield path


def _is_junction(entry: os.DirEntry[str]) -> bool:
    return os.name == "nt" and Path(os.path.realpath(entry.path)) != Path(entry.path)


@dataclass(frozen=True)
class Folder:
    """A folder on the user's own disk, by its real path."""

    path: Path
    bundled: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        return shown(self.path)

    def show(self, name: str) -> str:
        return shown(self.path / name)

    def is_pack(self) -> bool:
        return os.path.lexists(self.path / MANIFEST)

    def names(self) -> list[str]:
        """Its own pack files, and the manifests of the packs below it."""
        # Some installers make every file of a package a link.
        found = walk(self.path, follow_links=self.bundled)
        return [path.relative_to(self.path).as_posix() for path in found]

    def read(self, name: str) -> bytes:
        return read_file(self.path / name, limits.FILE_BYTES)

    def at(self, relative: str) -> Folder:
        return Folder(Path(os.path.realpath(self.path / relative)))


@dataclass(frozen=True, eq=False)
class Tree:
    """The pack files of an archive or a commit. They stay in memory, so no entry can name a place on disk."""

    label: str
    files: dict[str, bytes]
    local_repository: bool = False

    @cached_property
    def pack_folders(self) -> frozenset[str]:
        folders = [posixpath.dirname(name) for name in self.files if posixpath.basename(name) == MANIFEST]
        if len(folders) > limits.PACKS_TOGETHER:
            raise too_much(self.label, "packs", limits.PACKS_TOGETHER)
        return frozenset(folders)


@dataclass(frozen=True)
class Sealed:
    """A folder within a tree. It came from a stranger, and reaches nothing outside that tree."""

    tree: Tree
    folder: str = ""

    def __str__(self) -> str:
        return f"{self.tree.label}/{self.folder}".removesuffix("/")

    def show(self, name: str) -> str:
        return f"{self}/{name}"

    def is_pack(self) -> bool:
        return self.folder in self.tree.pack_folders

    def names(self) -> list[str]:
        """Its own pack files, and the manifests of the packs below it."""
        start = f"{self.folder}/" if self.folder else ""
        return [
            name.removeprefix(start)
            for name in self.tree.files
            if name.startswith(start) and not is_zip(name) and not self._in_another_pack(name)
        ]

    def _in_another_pack(self, name: str) -> bool:
        folder, base = posixpath.split(name)
        if base == MANIFEST and folder != self.folder:
            folder = posixpath.dirname(folder)
        while folder != self.folder:
            if folder in self.tree.pack_folders:
                return True
            folder = posixpath.dirname(folder)
        return False

    def read(self, name: str) -> bytes:
        return self.tree.files[posixpath.join(self.folder, name)]

    def at(self, relative: str) -> Sealed:
        folder = posixpath.normpath(posixpath.join(self.folder, relative))
        if leaves_its_folder(folder):
            raise Fault(
                "unsafe-pack",
                f"{self} asks for `{relative}`, which is outside it.",
                "Ask its author for a zip made with `rondel pack`, which carries everything it needs.",
            )
        return Sealed(self.tree, "" if folder == "." else folder)


Place = Folder | Sealed


def leaves_its_folder(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:", name)) or ".." in name.split("/")


def bundled_names() -> list[str]:
    """The packs that come with Rondel."""
    return sorted(path.parent.name for path in data_folder("stdlib_rules").glob(f"*/{MANIFEST}"))


def bundled_place(name: str) -> Folder | None:
    if name not in bundled_names():
        return None
    return Folder((data_folder("stdlib_rules") / name).resolve(), bundled=True)
