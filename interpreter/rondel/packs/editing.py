"""Adds, updates, removes and fetches dependencies.

Each works out the new manifest and lock in memory, and writes them only once all has succeeded.
Commands on one pack take turns, so that each starts from what the last one wrote.
"""

from __future__ import annotations

import codecs
from collections.abc import Collection, Iterator, MutableMapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import tomlkit

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, RondelError, UsageError
from rondel.base.source import Source, decode
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.packs import git, store
from rondel.packs.cache import cache_folder
from rondel.packs.files import DISK, LOCK, MANIFEST, VENDOR
from rondel.packs.finder import SUBMODULE_HINT, Finder, Found
from rondel.packs.folders import Folder
from rondel.packs.lock import Pin, lock_text
from rondel.packs.manifest import Dependency, read_manifest
from rondel.packs.project import faults_as_errors, own_pack
from rondel.packs.reader import Contents, Reader
from rondel.packs.resolver import Resolver
from rondel.packs.saving import save
from rondel.packs.source_spec import dependency_on
from rondel.packs.toml import straighten

_SECONDS_TO_WAIT = 120
"""For another command on the same pack, which may be downloading, or stuck at git's password prompt."""


class Change(NamedTuple):
    action: Literal["added", "updated", "removed", "fetched", "skipped"]
    name: str
    """A pack's. What is skipped is a git submodule, called PACK/FOLDER."""
    version: str | None = None
    tag: str | None = None

    def __str__(self) -> str:
        if self.action == "skipped":
            return f"Skipped the git submodule {self.name}, and any rules in it. {SUBMODULE_HINT[:-1]}"
        words = (self.action.capitalize(), self.name, self.version, self.tag and f"(tag {self.tag})")
        return " ".join(filter(None, words))


@faults_as_errors()
def add(
    source: str, pack: str | Path = ".", *, tag: str | None = None, name: str | None = None
) -> list[Change]:
    """Depend on a bundled pack, a folder, a zip or a git repository. `name` picks one of several packs."""
    with _editing(pack) as draft:
        need = dependency_on(source, tag, name, draft.folder, draft.finder)
        if need.name == draft.original.name:
            message = f"This pack is itself called `{need.name}`, so it cannot depend on one of that name."
            raise UsageError(Diagnostic("pack-cycle", message, hint=f"Change its `name` in {MANIFEST}."))
        draft.state(need)
        return draft.settle(renewed=[need.name])


@faults_as_errors()
def update(names: Sequence[str] = (), pack: str | Path = ".", *, tag: str | None = None) -> list[Change]:
    """Accept what the named dependencies, or all, now hold. `tag` moves one to another git tag."""
    with _editing(pack) as draft:
        if names:
            _check_names(names, [*draft.stated, *draft.original.pins])
        if tag is not None:
            need = draft.stated.get(names[0]) if len(names) == 1 else None
            if need is None or need.git is None:
                message = "A tag can be given only for one dependency that comes from git."
                raise UsageError(Diagnostic("git", message, hint="Write `rondel update NAME --tag TAG`."))
            draft.state(need._replace(tag=tag))
        return draft.settle(renewed=names or list(draft.stated), afresh=not names)


@faults_as_errors()
def remove(names: Sequence[str], pack: str | Path = ".") -> list[Change]:
    """Stop depending on packs. This works offline, and however broken the dependencies are."""
    with _editing(pack, online=False) as draft:
        _check_names(names, draft.stated)
        old = draft.original.pins
        for name in set(names):
            del draft.document["dependencies"][name]
        try:
            needed: Collection[str] = draft.resolve()
        except RondelError:
            needed = old.keys() - set(names)
        pins = {name: pin for name, pin in old.items() if name in needed}
        # The manifest goes first here: a spare entry in a lock is harmless, and a missing one is not.
        save(dict(reversed(draft.changed_files(pins).items())))
        return [Change("removed", name) for name in sorted({*names, *(old.keys() - pins.keys())})]


@faults_as_errors()
def fetch(pack: str | Path = ".") -> list[Change]:
    """Download what the lock names and this machine lacks, and lock what is not locked yet."""
    with _editing(pack) as draft:
        return draft.settle(renewed=())


@contextmanager
def _editing(pack: str | Path, *, online: bool = True) -> Iterator[_Draft]:
    from filelock import FileLock, Timeout

    folder = own_pack(pack)
    # A folder has one number however its path is spelt.
    identity = folder.path.stat()
    turn = FileLock(cache_folder() / "editing" / f"{identity.st_dev}-{identity.st_ino}", _SECONDS_TO_WAIT)
    with ExitStack() as held:
        try:
            held.enter_context(turn)
        except Timeout:
            message = f"Another command is still changing {folder.show(MANIFEST)}."
            raise Fault("unwritable", message, "Let it finish, or stop it, and try again.") from None
        except (OSError, NotImplementedError):
            # With no cache to take turns in, a clash is still caught by `changed_files`.
            pass
        yield _Draft(folder, online=online)


def _check_names(names: Sequence[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            hint = did_you_mean(closest(name, known)) or f"It has {listing(sorted(set(known))) or 'none'}."
            raise UsageError(Diagnostic("missing-pack", f"This pack has no dependency `{name}`.", hint=hint))


class _Draft:
    def __init__(self, folder: Folder, *, online: bool) -> None:
        self.folder = folder
        self.finder = Finder(Reader(), download=git.download if online else None)
        self.original = self.finder.reader.pack(folder)
        self.stated = {need.name: need for need in self.original.manifest.dependencies}
        self.unedited = straighten(self.original.files[MANIFEST].text).removesuffix("\n") + "\n"
        self.document: Any = tomlkit.parse(self.unedited)

    def state(self, need: Dependency) -> None:
        if self.folder.at(f"{VENDOR}/{need.name}").is_pack() and need.path != f"{VENDOR}/{need.name}":
            message = f"This pack carries its own copy of `{need.name}`, which would be used instead."
            raise Fault("pack-conflict", message, f"Delete the folder {VENDOR}/{need.name} first.")
        table = self.document.setdefault("dependencies", tomlkit.table())
        keys = {key: value for key in ("path", "git", "tag") if (value := getattr(need, key))}
        entry = table.get(need.name)
        if not keys:
            table[need.name] = entry if isinstance(entry, str) else need.version
        elif isinstance(entry, MutableMapping):
            # Changed where it stands, to keep its range and its comments.
            for key in {"path", "git", "tag"} - keys.keys():
                entry.pop(key, None)
            entry.update(keys)
        else:
            pairs = ", ".join(f"{key} = {tomlkit.item(value).as_string()}" for key, value in keys.items())
            table[need.name] = tomlkit.value(f"{{ {pairs} }}")

    def resolve(self, *, afresh: bool = False) -> dict[str, Found]:
        """Only the manifest counts, since the rules may well `use` packs that have yet to be added."""
        source = Source(self.folder.show(MANIFEST), tomlkit.dumps(self.document))
        lock = None if afresh else self.original.lock
        root = Contents(read_manifest(source), self.folder, {MANIFEST: source}, lock)
        return Resolver(self.finder).resolve(root).dependencies

    def settle(self, renewed: Collection[str], *, afresh: bool = False) -> list[Change]:
        try:
            old = self.original.pins
        except RondelError as error:
            if not afresh or error.diagnostics[0].code == "edition":
                raise
            old = {}
        self.finder.renewed = renewed
        found = self.resolve(afresh=afresh)
        pins = {name: pin for name, (_, pin) in found.items() if pin}
        for commit, files in self.finder.downloaded.items():
            store.keep(commit, files)
        save(self.changed_files(pins))
        spares = {store.own_files(pins[name].hash): found[name].contents.encoded() for name in pins}
        for digest, files in (self.finder.zips | spares).items():
            # Only a spare, for the day that a zip is tidied away or a folder has changed.
            with suppress(Fault):
                store.keep(digest, files)

        changes = [Change("removed", name) for name in sorted(old.keys() - found.keys())]
        for name, (contents, pin) in sorted(found.items()):
            change = Change("fetched", name, contents.manifest.version, pin.tag if pin else None)
            if pin != old.get(name) or (name in renewed and name not in self.stated and name not in old):
                changes.append(change._replace(action="updated" if name in old else "added"))
            elif pin and pin.commit in self.finder.downloaded and not renewed:
                changes.append(change)
            changes += [Change("skipped", f"{name}/{each}") for each in self.finder.submodules_in(contents)]
        return changes

    def changed_files(self, pins: dict[str, Pin]) -> dict[Path, bytes]:
        files = {}
        lock = self.original.lock
        if (pins or lock) and (lock is None or lock.text != lock_text(pins)):
            files[self.folder.path / LOCK] = lock_text(pins).encode()
        if (text := tomlkit.dumps(self.document)) != self.unedited:
            path = self.folder.path / MANIFEST
            files[path] = _saved_like(DISK.read(path, limits.FILE_BYTES), text)
        if files and _written(Reader().pack(self.folder)) != _written(self.original):
            message = f"{self.folder.show(MANIFEST)} or its {LOCK} was changed while this command ran."
            raise Fault("unwritable", message, "That change is kept. Run this command again.")
        return files


def _written(pack: Contents) -> tuple[str, str | None]:
    return pack.files[MANIFEST].text, pack.lock.text if pack.lock else None


def _saved_like(before: bytes, text: str) -> bytes:
    """UTF-8, with the line endings of the old file, and a mark if its editor may need one to tell."""
    if "\r\n" in decode(before):
        text = text.replace("\n", "\r\n")
    marked = before.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return text.encode("utf-8-sig" if marked else "utf-8")
