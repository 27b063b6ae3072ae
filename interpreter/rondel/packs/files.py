"""The one interface through which packs are read, with its two homes: the disk and memory."""

from __future__ import annotations

import os
import posixpath
import re
import stat
import sys
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from rondel.base.diagnostics import Fault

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


def leaves_its_folder(name: str) -> bool:
    return bool(re.match(r"/|[A-Za-z]:", name)) or ".." in name.split("/")


def shown(path: Path) -> str:
    """An absolute path as the user would type it. One in the working folder is the same on every system."""
    try:
        return path.relative_to(Path.cwd()).as_posix()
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


Kind = Literal["file", "folder", "link"]


class Files(Protocol):
    """Every path is absolute, but for the one that `resolve` is given."""

    def resolve(self, path: str | Path) -> Path:
        """Absolute, and without links or `..`."""

    def show(self, path: Path) -> str:
        """As messages call it."""

    def kind(self, path: Path) -> Kind | None: ...

    def entries(self, folder: Path) -> list[str]:
        """All the names in a folder, if it can be listed."""

    def pack_files(self, folder: Path, *, follow_links: bool = False) -> list[str]:
        """The pack files at any depth, by their paths from `folder`. Of a pack below, only its manifest."""

    def read(self, path: Path, limit: int) -> bytes | str:
        """Raises Fault if it cannot be read, or is longer than `limit`."""


# ---------------------------------------------------------------- on disk


class Disk:
    def resolve(self, path: str | Path) -> Path:
        return Path(os.path.realpath(path))

    def show(self, path: Path) -> str:
        return shown(path)

    def kind(self, path: Path) -> Kind | None:
        try:
            mode = path.lstat().st_mode
        except (OSError, ValueError):
            return None
        return "link" if stat.S_ISLNK(mode) else "folder" if stat.S_ISDIR(mode) else "file"

    def entries(self, folder: Path) -> list[str]:
        with suppress(OSError, ValueError):
            return os.listdir(folder)
        return []

    def pack_files(self, folder: Path, *, follow_links: bool = False) -> list[str]:
        return [path.relative_to(folder).as_posix() for path in _walk(folder, follow_links)]

    def read(self, path: Path, limit: int) -> bytes:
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


DISK = Disk()


def _walk(top: Path, follow_links: bool) -> Iterator[Path]:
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
    if sys.platform == "win32":
        return entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    return False


# ---------------------------------------------------------------- in memory


class Memory:
    """Files by their paths from `top`, parted by `/`. No path in it names a place on disk."""

    def __init__(self, files: Mapping[str, bytes | str], top: Path = Path("/<memory>")) -> None:
        self.top = top
        self._files = {f"{top.as_posix()}/{name}": data for name, data in files.items()}

    def resolve(self, path: str | Path) -> Path:
        return Path(posixpath.normpath((self.top / path).as_posix()))

    def show(self, path: Path) -> str:
        return posixpath.relpath(path.as_posix(), self.top.as_posix())

    def kind(self, path: Path) -> Kind | None:
        if path.as_posix() in self._files:
            return "file"
        return "folder" if path == self.top or any(self._below(path)) else None

    def entries(self, folder: Path) -> list[str]:
        return sorted({name.partition("/")[0] for name in self._below(folder)})

    def pack_files(self, folder: Path, *, follow_links: bool = False) -> list[str]:
        paths = ((name, name.split("/")) for name in self._below(folder))
        return _outside_inner_packs(
            [name for name, parts in paths if is_pack_file(parts[-1]) and not any(map(is_hidden, parts))]
        )

    def read(self, path: Path, limit: int) -> bytes | str:
        data = self._files.get(path.as_posix())
        if data is None:
            raise Fault("unreadable", f"{self.show(path)} is not an ordinary file.")
        if len(data) > limit:
            raise too_much(self.show(path), "bytes in one file", limit)
        return data

    def _below(self, folder: Path) -> Iterator[str]:
        start = folder.as_posix().removesuffix("/") + "/"
        for at in range(bisect_left(self._names, start), len(self._names)):
            if not self._names[at].startswith(start):
                break
            yield self._names[at][len(start) :]

    @cached_property
    def _names(self) -> list[str]:
        return sorted(self._files)


class Unsaved(Memory):
    """An editor's texts, laid over the disk."""

    def __init__(self, texts: Mapping[Path, str]) -> None:
        super().__init__({})
        self._files = {real_path(path).as_posix(): text for path, text in texts.items()}

    def resolve(self, path: str | Path) -> Path:
        return DISK.resolve(path)

    def show(self, path: Path) -> str:
        return DISK.show(path)

    def kind(self, path: Path) -> Kind | None:
        return DISK.kind(path) or super().kind(path)

    def entries(self, folder: Path) -> list[str]:
        return sorted({*DISK.entries(folder), *super().entries(folder)})

    def pack_files(self, folder: Path, *, follow_links: bool = False) -> list[str]:
        saved = DISK.pack_files(folder, follow_links=follow_links) if DISK.kind(folder) else []
        return _outside_inner_packs({*saved, *super().pack_files(folder)})

    def read(self, path: Path, limit: int) -> bytes | str:
        return super().read(path, limit) if path.as_posix() in self._files else DISK.read(path, limit)


def _outside_inner_packs(names: Collection[str]) -> list[str]:
    inner = tuple(name.removesuffix(MANIFEST) for name in names if name.endswith(f"/{MANIFEST}"))
    return [name for name in names if not name.removesuffix(f"/{MANIFEST}").startswith(inner)]


def real_path(path: str | Path, files: Files = DISK) -> Path:
    """Absolute and without links, but for a file's own name: a link belongs to the pack it stands in."""
    path, whole = Path(path), files.resolve(path)
    return whole if files.kind(whole) == "folder" else files.resolve(path.parent) / path.name
