"""Reads each file, archive and pack once, without yet looking for dependencies."""

from __future__ import annotations

import os
import posixpath
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.base.source import Source, Span, decode
from rondel.packs.files import (
    LOCK,
    MANIFEST,
    Folder,
    Place,
    Sealed,
    Tree,
    is_hidden,
    is_misnamed,
    is_pack_file,
    is_rules,
    read_file,
    too_much,
)
from rondel.packs.lock import Pin, read_lock
from rondel.packs.manifest import Dependency, Manifest, name_from, read_manifest

_SPACE = r"(?:[^\S\n]|[\u200b\u2060\ufeff])"
_WORD = re.compile(r"[^\W\d]\w*")
_USE = re.compile(
    rf"^use{_SPACE}+({_WORD.pattern}(?:{_SPACE}*,{_SPACE}*{_WORD.pattern})*){_SPACE}*(?:#.*)?$", re.MULTILINE
)


@dataclass(frozen=True, eq=False)
class Contents:
    """One pack's own files, by their paths within it. A lone file has a made-up manifest."""

    manifest: Manifest
    place: Place | None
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
    def hash(self) -> str:
        """Of the texts rather than the bytes, so that git's or an editor's line endings do not matter."""
        import hashlib

        digest = hashlib.sha256()
        for name, data in self.encoded().items():
            digest.update(b"%b\0%d\0%b" % (name.encode(errors="replace"), len(data), data))
        return f"sha256:{digest.hexdigest()}"

    def encoded(self) -> dict[str, bytes]:
        return {name: source.text.encode(errors="replace") for name, source in self.files.items()}


def lone_text(source: Source, name: str, place: Place | None) -> Contents:
    stem = name[: -len(".rules")] if is_rules(name) else name
    return Contents(Manifest(name_from(stem)), place, {f"{stem}.rules": source})


def real_path(path: str | Path) -> Path:
    """Absolute and without links, but for a file's own name: a link belongs to the pack it stands in."""
    path = Path(path)
    return (
        Path(os.path.realpath(path))
        if os.path.isdir(path)
        else Path(os.path.realpath(path.parent), path.name)
    )


def misnamed(place: str) -> Fault:
    name = os.path.basename(place)
    proper = MANIFEST if name.lower().startswith(MANIFEST) else name[: -len(".txt")]
    return Fault("misnamed-file", f"{place} cannot be read under that name.", f"Rename it to {proper}.")


class Reader:
    def __init__(self, unsaved: Mapping[Path, str]) -> None:
        self._unsaved = {real_path(path): text for path, text in unsaved.items()}
        self._sources: dict[tuple[Place, str], Source] = {}
        self._contents: dict[tuple[Place, str], Contents] = {}
        self._archives: dict[Place, Sealed] = {}
        self._nested_bytes = 0

    def exists(self, path: Path) -> bool:
        return path in self._unsaved or os.path.exists(path)

    def source(self, place: Place, name: str) -> Source:
        if (place, name) not in self._sources:
            text = self._unsaved.get(place.path / name) if isinstance(place, Folder) else None
            if text is None:
                text = decode(place.read(name))
            elif len(text) > limits.FILE_BYTES:
                raise too_much(place.show(name), "bytes in one file", limits.FILE_BYTES)
            self._sources[place, name] = Source(place.show(name), text)
        return self._sources[place, name]

    def names(self, place: Place) -> list[str]:
        """What `place.names` gives, and the files that an editor has yet to save there."""
        names = set(place.names())
        if isinstance(place, Folder):
            below = tuple(name.removesuffix(MANIFEST) for name in names if name.endswith(f"/{MANIFEST}"))
            for path in self._unsaved:
                if path.is_relative_to(place.path) and is_pack_file(path.name):
                    name = path.relative_to(place.path).as_posix()
                    if not name.startswith(below) and not any(map(is_hidden, name.split("/"))):
                        names.add(name)
        return sorted(names, key=lambda name: unicodedata.normalize("NFC", name))

    def lone(self, place: Place, name: str) -> Contents:
        if (place, name) not in self._contents:
            self._contents[place, name] = lone_text(self.source(place, name), name, place)
        return self._contents[place, name]

    def pack(self, place: Place) -> Contents:
        if (place, MANIFEST) not in self._contents:
            self._contents[place, MANIFEST] = self._read_pack(place)
        return self._contents[place, MANIFEST]

    def _read_pack(self, place: Place) -> Contents:
        names = self.names(place)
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

    def archive(self, file: Place) -> Sealed:
        """The top folder of the zip file at a place."""
        from rondel.packs.archive import unzip

        if file not in self._archives:
            if isinstance(file, Folder):
                files = unzip(read_file(file.path, limits.DOWNLOAD_BYTES), str(file))
            else:
                files = unzip(file.tree.files[file.folder], str(file))
                # Zips within zips share one allowance, or each level would multiply it.
                self._nested_bytes += sum(map(len, files.values()))
                if self._nested_bytes > limits.PACK_BYTES:
                    raise too_much(str(file), "bytes once unpacked", limits.PACK_BYTES)
            self._archives[file] = Sealed(Tree(str(file), files))
        return self._archives[file]

    def packs_in(self, place: Place) -> list[Contents]:
        """The pack at a place, or else the outermost packs below it."""
        if place.is_pack():
            return [self.pack(place)]
        manifests = [name for name in self.names(place) if posixpath.basename(name) == MANIFEST]
        return [self.pack(place.at(posixpath.dirname(name))) for name in manifests]
