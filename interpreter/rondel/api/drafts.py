"""Rules that are being edited in a page: how they load, and how they come and go as files."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from rondel import api
from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, UsageError
from rondel.base.source import Source, decode
from rondel.ide.workspace import Analysis, Sources, with_sources
from rondel.packs import Loaded, load_files, load_packs
from rondel.packs.files import DISK, MANIFEST, Unsaved, is_rules, is_zip, too_much
from rondel.packs.folders import Folder, Sealed, Tree
from rondel.packs.project import faults_as_errors
from rondel.packs.reader import Reader


class Draft(NamedTuple):
    """With a manifest, its files are one pack. Without, each stands alone."""

    files: Mapping[str, str]
    on_disk: bool = False
    """The texts lie over those of the working folder. If not, they can reach nothing of the user's."""

    def target(self, name: str) -> str:
        """What a command would call the pack that one of its files belongs to."""
        return "." if MANIFEST in self.files else name

    def load(self, name: str) -> Loaded:
        """Raises UsageError."""
        target = self.target(name)
        return load_packs([target], self._by_path()) if self.on_disk else load_files(self.files, target)

    @faults_as_errors()
    def whole(self) -> dict[str, str]:
        """Its files, with copies of the packs that it needs, so that they work anywhere."""
        if not (self.on_disk and MANIFEST in self.files):
            return dict(self.files)
        disk = Unsaved(self._by_path())
        return carried(Reader(disk), Folder(disk.resolve("."), disk))

    def zipped(self, title: str) -> bytes:
        """One lone file goes as a pack, since only a pack can be depended on."""
        from rondel.packs.archive import make_zip

        files = self.whole()
        if len(files) == 1 and MANIFEST not in files:
            files[MANIFEST] = manifest_for(title)
        return make_zip({name: text.encode(errors="replace") for name, text in files.items()})

    def _by_path(self) -> dict[Path, str]:
        return {Path(name): text for name, text in self.files.items()}


class Checked:
    """Checks drafts, but parses no text and checks no pack twice running."""

    def __init__(self) -> None:
        self._sources = Sources()
        self._last: tuple[object, api.Rules] | None = None

    def rules(self, draft: Draft, name: str) -> api.Rules:
        """They may have errors. Raises RondelError if they cannot even be loaded."""
        pack = with_sources(api.only_pack(draft.load(name), name), self._sources.known)
        self._sources = Sources(
            {each.path: each for part in pack.with_dependencies() for each in part.sources}
        )
        contents = Analysis(pack).contents, draft.files.get(MANIFEST), draft.files.get("README.md")
        if not self._last or self._last[0] != contents:
            self._last = contents, api.Rules(pack)
            self._last[1].path = draft.target(name)
        return self._last[1]

    def source(self, path: str) -> Source:
        """One of those last loaded, and never any other file. Raises UsageError."""
        for source in self._sources.values():
            if os.path.abspath(source.path) == os.path.abspath(path):
                return source
        raise UsageError(Diagnostic("path", f"`{path}` is not among the files of these rules."))


def manifest_for(title: str) -> str:
    from rondel.api.starter import pack_name

    return f'name = "{pack_name(title)}"\nversion = "0.1.0"\nedition = 1\n'


def editable(data: bytes | str) -> str:
    """As an editor holds it: with no byte-order mark, and one kind of line end."""
    text = data if isinstance(data, str) else decode(data)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@faults_as_errors()
def opened(name: str, data: bytes) -> dict[str, str]:
    """The texts in a file that someone has picked: rules, a manifest or a zip. Raises RondelError."""
    if is_zip(name):
        return _unzipped(name, data)
    if not (is_rules(name := name.removesuffix(".txt")) or name == MANIFEST):
        hint = "Open .rules files, or a pack's zip. A spreadsheet comes in under Sheets."
        raise Fault("path", f"{name} is not a file of rules.", hint)
    if len(data) > limits.FILE_BYTES:
        raise too_much(name, "bytes in one file", limits.FILE_BYTES)
    return {name: editable(data)}


def texts_in(folder: Folder) -> dict[str, str]:
    """Its own pack files, without those of the packs below it."""
    names = (name for name in folder.names() if not name.endswith(f"/{MANIFEST}"))
    return {name: editable(folder.read(name)) for name in names}


@faults_as_errors()
def copy_of(path: str) -> dict[str, str]:
    """The texts of a zip on disk, or of a bundled pack by its name. Raises RondelError."""
    from rondel.packs.folders import bundled_folder
    from rondel.packs.loader import no_such_path

    if os.path.isfile(path):
        return opened(Path(path).name, DISK.read(Path(path), limits.DOWNLOAD_BYTES))
    if folder := bundled_folder(path):
        return texts_in(folder)
    raise no_such_path(path)


def _unzipped(name: str, data: bytes) -> dict[str, str]:
    from rondel.packs.archive import unzip

    files = unzip(data, name)
    if not any(map(is_rules, files)):
        raise Fault("path", f"{name} holds no rules.")
    top = Sealed(Tree(name, files))
    packs = [MANIFEST] if top.is_pack() else [each for each in top.names() if each.endswith(f"/{MANIFEST}")]
    if packs[1:]:
        raise Fault("path", f"{name} holds several packs.", "Unpack it, and zip the one that you want.")
    within = posixpath.dirname(packs[0]) if packs else ""
    if packs and any(map(is_zip, files)):  # A zip is no text, so it is opened into a copy.
        return carried(Reader(), top.at(within))
    start = f"{within}/" if within else ""
    inside = (each for each in files if each.startswith(start) and not is_zip(each))
    return {each.removeprefix(start): editable(files[each]) for each in inside}


def carried(reader: Reader, folder: Folder) -> dict[str, str]:
    """A pack's texts, with copies of the packs that it needs."""
    from rondel.packs.sharing import with_dependencies

    return {name: data.decode() for name, data in with_dependencies(reader, reader.pack(folder))[0].items()}
