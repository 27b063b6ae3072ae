"""Reads each file, archive and pack once, without yet looking for dependencies."""

from __future__ import annotations

import os
import posixpath
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property

from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.base.source import Cache, Source, Span, decode
from rondel.packs.cache import USER_CACHE
from rondel.packs.files import (
    DISK,
    LOCK,
    MANIFEST,
    Files,
    is_misnamed,
    is_rules,
    too_much,
)
from rondel.packs.folders import Folder, Sealed, Tree, bundled_folder, bundled_names
from rondel.packs.lock import Pin, read_lock
from rondel.packs.manifest import Dependency, Manifest, name_from, read_manifest

_SPACE = r"(?:[^\S\n]|[\u200b\u2060\ufeff])"
_WORD = re.compile(r"[^\W\d]\w*")
_ESTABLISHED = "established.txt"
_USE = re.compile(
    rf"^use{_SPACE}+({_WORD.pattern}(?:{_SPACE}*,{_SPACE}*{_WORD.pattern})*){_SPACE}*(?:#.*)?$", re.MULTILINE
)


@dataclass(frozen=True, eq=False)
class Contents:
    """One pack's own files, by their paths within it. A lone file has a made-up manifest."""

    manifest: Manifest
    place: Folder | None
    files: dict[str, Source]
    lock: Source | None = None

    @property
    def name(self) -> str:
        return self.manifest.name

    @property
    def is_lone(self) -> bool:
        return MANIFEST not in self.files

    @property
    def where(self) -> str:
        return next(iter(self.files.values())).path if self.is_lone else str(self.place)

    def rules(self, *, tests: bool) -> tuple[Source, ...]:
        return tuple(
            source
            for name, source in self.files.items()
            if is_rules(name) and (tests or not name.lower().startswith("tests/"))
        )

    def needs(self, *, tests: bool) -> list[Dependency]:
        """The manifest's dependencies, and the first `use` line for each other pack."""
        needs = {need.name: need for need in self.manifest.dependencies}
        for source in self.rules(tests=tests):
            for line in _USE.finditer(source.text):
                for word in _WORD.finditer(source.text, *line.span(1)):
                    if self.is_lone or word[0] != self.name:
                        needs.setdefault(word[0], Dependency(word[0], Span(source, *word.span())))
        return [needs[name] for name in sorted(needs)]

    @cached_property
    def pins(self) -> dict[str, Pin]:
        return read_lock(self.lock) if self.lock else {}

    @cached_property
    def established(self) -> frozenset[str] | None:
        """What a bundled pack declared in its first release."""
        place = None if self.is_lone else self.place
        if not place or place != bundled_folder(self.name, place.files):
            return None
        if not place.files.kind(place.path / _ESTABLISHED):
            return None
        data = place.read(_ESTABLISHED)
        return frozenset((data if isinstance(data, str) else decode(data)).splitlines())

    @cached_property
    def hash(self) -> str:
        """Of the texts rather than the bytes, so that git's or an editor's line endings do not matter."""
        import hashlib

        digest = hashlib.sha256()
        for name, data in self.encoded().items():
            digest.update(b"%b\0%d\0%b" % (name.encode(errors="replace"), len(data), data))
        return f"sha256:{digest.hexdigest()}"

    def encoded(self) -> dict[str, bytes]:
        return {name: source.text.encode(errors="replace") for name, source in self.files.items()}


def lone_text(source: Source, name: str, place: Folder | None) -> Contents:
    stem = name[: -len(".rules")] if is_rules(name) else name
    return Contents(Manifest(name_from(stem)), place, {f"{stem}.rules": source})


def misnamed(place: str) -> Fault:
    name = os.path.basename(place)
    proper = MANIFEST if name.lower().startswith(MANIFEST) else name[: -len(".txt")]
    return Fault("misnamed-file", f"{place} cannot be read under that name.", f"Rename it to {proper}.")


class Reader:
    def __init__(self, disk: Files = DISK, cache: Cache = USER_CACHE) -> None:
        self.disk = disk
        """Where the bundled packs are."""
        self.cache = cache
        self._sources: dict[tuple[Folder, str], Source] = {}
        self._contents: dict[tuple[Folder, str], Contents] = {}
        self._archives: dict[Folder, Sealed] = {}
        self._nested_bytes = 0

    def source(self, place: Folder, name: str) -> Source:
        if (place, name) not in self._sources:
            data = place.read(name)
            text = data if isinstance(data, str) else decode(data)
            # A cache that is itself in memory must not grow with every text that it is shown.
            is_kept = place.files is self.disk or self.cache is USER_CACHE
            self._sources[place, name] = Source(place.show(name), text, self.cache if is_kept else None)
        return self._sources[place, name]

    def lone(self, place: Folder, name: str) -> Contents:
        if (place, name) not in self._contents:
            self._contents[place, name] = lone_text(self.source(place, name), name, place)
        return self._contents[place, name]

    def pack(self, place: Folder) -> Contents:
        if (place, MANIFEST) not in self._contents:
            self._contents[place, MANIFEST] = self._read_pack(place)
        return self._contents[place, MANIFEST]

    def _read_pack(self, place: Folder) -> Contents:
        names = place.names()
        if len(names) > limits.PACK_FILES:
            raise too_much(str(place), "files", limits.PACK_FILES)
        files, size = {}, 0
        for name in names:
            if is_misnamed(posixpath.basename(name)):
                raise misnamed(place.show(name))
            if is_rules(name) or "/" not in name:
                source = files[unicodedata.normalize("NFC", name)] = self.source(place, name)
                size += len(source.text)
                if size > limits.PACK_BYTES:
                    raise too_much(str(place), "bytes in one pack", limits.PACK_BYTES)
        if MANIFEST not in files:
            raise Fault("unreadable", f"{place.show(MANIFEST)} is not an ordinary file.")
        lock = files.pop(LOCK, None)
        return Contents(read_manifest(files[MANIFEST]), place, files, lock)

    def archive(self, file: Folder) -> Sealed:
        """The top folder of the zip file at a place."""
        from rondel.packs.archive import unzip

        if file not in self._archives:
            data = file.files.read(file.path, limits.DOWNLOAD_BYTES)
            files = unzip(data if isinstance(data, bytes) else b"", str(file))
            if isinstance(file, Sealed):
                # Zips within zips share one allowance, or each level would multiply it.
                self._nested_bytes += sum(map(len, files.values()))
                if self._nested_bytes > limits.PACK_BYTES:
                    raise too_much(str(file), "bytes once unpacked", limits.PACK_BYTES)
            self._archives[file] = Sealed(Tree(str(file), files))
        return self._archives[file]

    def packs_in(self, place: Folder) -> list[Contents]:
        """The pack at a place, or else the outermost packs below it."""
        if place.is_pack():
            return [self.pack(place)]
        manifests = [name for name in place.names() if posixpath.basename(name) == MANIFEST]
        return [self.pack(place.at(posixpath.dirname(name))) for name in manifests]


@cache
def bundled_rules(trees: Cache) -> dict[str, tuple[Source, ...]]:
    """For hints only, so a pack that cannot be read is left out."""
    reader, found = Reader(cache=trees), {}
    for name in bundled_names():
        with suppress(Fault, RondelError):
            if folder := bundled_folder(name):
                found[name] = reader.pack(folder).rules(tests=False)
    return found
