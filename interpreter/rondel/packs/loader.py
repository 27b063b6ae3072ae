"""From the paths that a user names to packs that are ready to check.

Each path is first made into roots: a file in a pack stands for that pack, and a folder or zip for every pack
and lone file in it. `reader` reads each file once, through `files.Files`, so all goes alike on disk and in
memory. `resolver` then joins each root to its dependencies. One root's failure does not stop the others.
Nothing is parsed yet, and nothing is fetched.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, RondelError, UsageError, in_order
from rondel.base.source import Source
from rondel.base.suggest import closest, did_you_mean
from rondel.model.pack import Pack
from rondel.packs.cache import READ_ONLY_CACHE
from rondel.packs.files import (
    DISK,
    LOCK,
    MANIFEST,
    Files,
    Memory,
    Unsaved,
    is_hidden,
    is_misnamed,
    is_rules,
    is_zip,
    leaves_its_folder,
    real_path,
    too_much,
)
from rondel.packs.finder import Finder
from rondel.packs.folders import Folder, Sealed, bundled_folder, bundled_names
from rondel.packs.reader import Contents, Reader, lone_text, misnamed
from rondel.packs.resolver import Resolver

_WHAT_TO_GIVE = f"Give a .rules file, a pack's folder (it holds {MANIFEST}), a zip or a folder of packs."


@dataclass
class Loaded:
    packs: list[Pack] = field(default_factory=list)
    """One for each pack or lone file named, but for those that failed to load."""

    diagnostics: list[Diagnostic] = field(default_factory=list)

    named: set[Source] = field(default_factory=set)
    """The rules that the paths name: all of a pack's, unless only some of its files were given."""


def load_packs(paths: Sequence[str | Path], unsaved: Mapping[Path, str] = MappingProxyType({})) -> Loaded:
    """Load files, packs, zips, folders of them, or bundled packs by name. `unsaved` overrides the disk.

    Raises UsageError if a path names none of those.
    """
    disk = Unsaved(unsaved) if unsaved else DISK
    roots = _Roots(Reader(disk), disk)
    for path in paths:
        with roots.reporting():
            roots.add_path(os.fspath(path))
    return roots.load()


def load_text(text: str, path: str = "<text>") -> Loaded:
    """Load a lone text, which can use the bundled packs. `path` is only what messages call it."""
    roots = _Roots(Reader(), DISK)
    with roots.reporting():
        if len(text) > limits.FILE_BYTES:
            raise too_much(path, "bytes in one file", limits.FILE_BYTES)
        roots.add(lone_text(Source(path, text), os.path.basename(path), None))
    return roots.load()


def load_files(files: Mapping[str, str | bytes], path: str = ".") -> Loaded:
    """Load `path` as if the working folder held only these files. Nothing is written, not even a cache.

    Raises UsageError if it names no rules, or if a file's name is not a plain relative path.
    """
    from rondel.syntax.parser import shared_parser

    for name in files:
        if leaves_its_folder(name) or {"", "."} & set(name.split("/")) or "\\" in name:
            hint = "Name each file from the top folder, as in `my_pack/main.rules`."
            raise UsageError(Diagnostic("path", f"`{name}` cannot be the name of a file here.", hint=hint))
    shared_parser(READ_ONLY_CACHE)
    roots = _Roots(Reader(cache=READ_ONLY_CACHE), Memory(files))
    with roots.reporting():
        roots.add_path(path)
    return roots.load()


def enclosing_pack(real: Path, files: Files = DISK) -> Folder | None:
    """The pack that holds a file or folder, given by its real path."""
    folder = real if files.kind(real) == "folder" else real.parent
    for each in (folder, *folder.parents):
        if Folder(each, files).is_pack():
            return Folder(each, files)
        if is_hidden(each.name):
            break
    return None


def no_such_path(typed: str, files: Files = DISK) -> UsageError:
    folder, name = os.path.split(typed.rstrip("/\\"))
    nearby = [] if folder else bundled_names()
    with suppress(ValueError):
        nearby += files.entries(files.resolve(folder))
    endings = [name + ending for ending in (".rules", ".zip", ".txt") if name + ending in nearby]
    meant = endings[0] if endings else closest(name, nearby)
    hint = did_you_mean(meant and os.path.join(folder, meant), quote="") or _WHAT_TO_GIVE
    return UsageError(Diagnostic("path", f"There is no file or folder `{typed}`.", hint=hint))


class _Roots:
    def __init__(self, reader: Reader, files: Files) -> None:
        self.reader = reader
        self.files = files
        self.named: dict[Contents, set[Source]] = {}
        self.diagnostics: list[Diagnostic] = []

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Note why one pack fails, and go on to the next."""
        try:
            yield
        except UsageError:
            raise
        except RondelError as error:
            self.diagnostics += error.diagnostics
        except Fault as fault:
            self.diagnostics.append(fault.diagnostic)

    def add(self, contents: Contents, sources: Sequence[Source] | None = None) -> None:
        self.named.setdefault(contents, set()).update(sources or contents.rules(tests=True))

    def add_path(self, typed: str) -> None:
        if not typed or "\0" in typed:
            raise no_such_path(typed, self.files)
        path = real_path(typed, self.files)
        folder, named = Folder(path.parent, self.files), Folder(path, self.files)
        kind = self.files.kind(self.files.resolve(path))
        if kind not in ("file", "folder"):
            if (bundled := bundled_folder(typed, self.reader.disk)) is None:
                raise no_such_path(typed, self.files)
            self.add(self.reader.pack(bundled))
        elif kind == "folder":
            self.add_folder(named, typed)
        elif is_zip(path.name):
            self.search(self.reader.archive(named), typed)
        elif path.name == MANIFEST or (path.name == LOCK and folder.is_pack()):
            self.add(self.reader.pack(folder))
        elif not is_rules(path.name):
            hint = misnamed(typed).diagnostic.hint if is_misnamed(path.name) else _WHAT_TO_GIVE
            raise UsageError(Diagnostic("path", f"`{typed}` is not a file of rules.", hint=hint))
        elif is_hidden(path.name) or not self.add_part_of_pack(path):
            self.add(self.reader.lone(folder, path.name))

    def add_folder(self, folder: Folder, typed: str) -> None:
        if folder.is_pack() or not self.add_part_of_pack(folder.path):
            self.search(folder, typed)

    def add_part_of_pack(self, path: Path) -> bool:
        """Add the pack around a file or folder, if any of that pack's rules are there."""
        pack = enclosing_pack(path, self.files)
        if pack is None:
            return False
        contents = self.reader.pack(pack)
        sources = [
            self.reader.source(pack, name)
            for name in pack.names()
            if is_rules(name) and self.is_within(pack.path / name, path)
        ]
        if sources:
            self.add(contents, sources)
        return bool(sources)

    def search(self, place: Folder, typed: str) -> None:
        names = [MANIFEST] if place.is_pack() else place.names()
        if isinstance(place, Sealed) and len(names) > limits.PACKS_TOGETHER:
            raise too_much(typed, "packs and lone files", limits.PACKS_TOGETHER)
        found = False
        for folder, name in map(posixpath.split, names):
            if name == MANIFEST or is_rules(name) or is_misnamed(name):
                found = True
                with self.reporting():
                    if is_misnamed(name):
                        raise misnamed(place.at(folder).show(name))
                    inner = place.at(folder)
                    self.add(self.reader.pack(inner) if name == MANIFEST else self.reader.lone(inner, name))
        if not found:
            raise UsageError(Diagnostic("path", f"`{typed}` holds no rules.", hint=_WHAT_TO_GIVE))

    def load(self) -> Loaded:
        resolver = Resolver(Finder(self.reader, list(self.named)))
        loaded = Loaded()
        for contents, sources in self.named.items():
            with self.reporting():
                loaded.packs.append(resolver.resolve(contents).pack)
                loaded.named |= sources
        loaded.diagnostics = in_order(self.diagnostics)
        return loaded

    def is_within(self, file: Path, named: Path) -> bool:
        # Some disks take a name in any letter case.
        if self.files is self.reader.disk and file.name.lower() == named.name.lower():
            with suppress(OSError):
                return file.samefile(named) or file.is_relative_to(named)
        return file.is_relative_to(named)
