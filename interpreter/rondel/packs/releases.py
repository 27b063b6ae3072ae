"""Loads one release of a pack: as it is on disk, at a git tag, or as a lock file once pinned it."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from rondel.base.diagnostics import Diagnostic, Fault, RondelError, UsageError
from rondel.base.suggest import listing
from rondel.model.pack import Pack
from rondel.packs import git, store
from rondel.packs.addresses import is_remote, is_tag
from rondel.packs.files import is_rules, is_zip, real_path
from rondel.packs.finder import Finder, Found
from rondel.packs.folders import Folder, Sealed, Tree, bundled_folder
from rondel.packs.loader import Loaded, enclosing_pack, load_packs, no_such_path
from rondel.packs.lock import Pin
from rondel.packs.manifest import Dependency
from rondel.packs.reader import Contents, Reader
from rondel.packs.resolver import Resolver
from rondel.packs.source_spec import split_tag


class _AsLocked(Finder):
    """Takes each dependency as it was locked, if a copy was kept: its folder may have moved on since."""

    pins: Mapping[str, Pin] = {}

    def find(self, need: Dependency, chain: Sequence[Contents]) -> Found:
        pin = self.pins.get(need.name)
        kept = pin and self.kept(need.name, pin)
        return Found(kept, pin) if kept else super().find(need, chain)

    def kept(self, name: str, pin: Pin) -> Contents | None:
        for digest in filter(None, (store.own_files(pin.hash), pin.commit, pin.hash)):
            top = Sealed(Tree(" ".join(filter(None, (name, pin.version))), store.recall(digest) or {}))
            if self._holds(top, name, pin):
                return self._pick(name, top)
        return None


def as_pinned(name: str, pins: Mapping[str, Pin]) -> Pack | None:
    """None if this machine has no copy of it, or of all that it needs."""
    finder = _AsLocked(Reader())
    finder.pins = pins
    with suppress(Fault, RondelError):
        if contents := finder.kept(name, pins[name]):
            return Resolver(finder).resolve(contents).pack
    return None


def load_release(typed: str, other: str) -> Loaded:
    """A tag alone is of the repository that holds `other`, or the working folder. Raises RondelError."""
    finder = _AsLocked(Reader())
    if os.path.exists(typed) or bundled_folder(typed):
        folder = Folder(real_path(typed))
        if not folder.is_pack():
            return load_packs([typed])
        contents = finder.reader.pack(folder)
    else:
        finder.download = git.download
        contents = _tagged(typed, other, finder)
    finder.pins = contents.pins
    return Loaded([Resolver(finder).resolve(contents).pack])


def _tagged(typed: str, other: str, finder: Finder) -> Contents:
    address, tag = split_tag(typed)
    if tag is None:
        address, tag = other if os.path.exists(other) else ".", typed
    within = ""
    if os.path.exists(address):
        path = real_path(address)
        path = pack.path if (pack := enclosing_pack(path)) else path
        root = next((each for each in (path, *path.parents) if (each / ".git").exists()), None)
        if tag == typed and not (root and is_tag(tag) and not is_zip(tag) and not is_rules(tag)):
            raise no_such_path(typed)
        address, within = str(root or path), path.relative_to(root or path).as_posix()
    elif not (is_remote(address) or re.match("file:", address)):
        raise no_such_path(address)
    _, top = finder.commit(typed, address, tag, None)
    place = top.at(within)
    if is_rules(within) and place.exists():
        return finder.reader.lone(place.at(".."), Path(within).name)
    packs = finder.reader.packs_in(place) or finder.reader.packs_in(top)
    if packs[1:] and (here := enclosing_pack(real_path(other if os.path.exists(other) else "."))):
        packs = [each for each in packs if each.name == finder.reader.pack(here).name] or packs
    if len(packs) != 1:
        held = listing(f"`{each.name}`" for each in packs) or "no pack"
        hint = f"Run this in the folder of the pack that you mean, or write `FOLDER@{tag}`."
        raise UsageError(Diagnostic("path", f"{top} holds {held}.", hint=hint))
    return packs[0]
