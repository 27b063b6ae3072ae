"""From the paths that a user names to packs that are ready to check."""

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
from rondel.packs.files import (
    LOCK,
    MANIFEST,
    Folder,
    Place,
    Sealed,
    bundled_names,
    bundled_place,
    is_hidden,
    is_misnamed,
    is_rules,
    is_zip,
    too_much,
)
from rondel.packs.finder import Finder
from rondel.packs.reader import Contents, Reader, lone_text, misnamed, real_path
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
    roots = _Roots(Reader(unsaved))
    for path in paths:
        with roots.reporting():
            roots.add_path(os.fspath(path))
    return roots.load()


def load_text(text: str, path: str = "<text>") -> Loaded:
    """Load a lone text, which can use the bundled packs. `path` is only what messages call it."""
    roots = _Roots(Reader({}))
    with roots.reporting():
        if len(text) > limits.FILE_BYTES:
            raise too_much(path, "bytes in one file", limits.FILE_BYTES)
        roots.add(lone_text(Source(path, text), os.path.basename(path), None))
    return roots.load()


def enclosing_pack(real: Path) -> Folder | None:
    """The pack that holds a file or folder, given by its real path."""
    folder = real if real.is_dir() else real.parent
    for each in (folder, *folder.parents):
        if Folder(each).is_pack():
            return Folder(each)
        if is_hidden(each.name):
            break
    return None


def no_such_path(typed: str) -> UsageError:
    folder, name = os.path.split(typed.rstrip("/\\"))
    nearby = [] if folder else bundled_names()
    with suppress(OSError, ValueError):
        nearby += os.listdir(folder or ".")
    endings = [name + ending for ending in (".rules", ".zip", ".txt") if name + ending in nearby]
    meant = endings[0] if endings else closest(name, nearby)
    hint = did_you_mean(meant and os.path.join(folder, meant), quote="") or _WHAT_TO_GIVE
    return UsageError(Diagnostic("path", f"There is no file or folder `{typed}`.", hint=hint))


class _Roots:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader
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
            raise no_such_path(typed)
        path = real_path(typed)
        folder = Folder(path.parent)
        if not self.reader.exists(path):
            if (bundled := bundled_place(typed)) is None:
                raise no_such_path(typed)
            self.add(self.reader.pack(bundled))
        elif os.path.isdir(path):
            self.add_folder(Folder(path), typed)
        elif is_zip(path.name):
            self.search(self.reader.archive(Folder(path)), typed)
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
        pack = enclosing_pack(path)
        if pack is None:
            return False
        contents = self.reader.pack(pack)
        sources = [
            self.reader.source(pack, name)
            for name in self.reader.names(pack)
            if is_rules(name) and _is_within(pack.path / name, path)
        ]
        if sources:
            self.add(contents, sources)
        return bool(sources)

    def search(self, place: Place, typed: str) -> None:
        names = [MANIFEST] if place.is_pack() else self.reader.names(place)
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


def _is_within(file: Path, named: Path) -> bool:
    if file.is_relative_to(named):
        return True
    # Some disks take a name in any letter case.
    try:
        return file.name.lower() == named.name.lower() and file.samefile(named)
    except OSError:
        return False
