"""Turns spans into places that the editor can open."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import to_fs_path

from rondel.base.source import Source, Span, decode, normalise
from rondel.ide.workspace import Workspace
from rondel.lsp.positions import Positions
from rondel.packs.cache import cache_folder
from rondel.packs.files import real_path
from rondel.packs.saving import save


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return real_path(path) if path else None


def is_copy(path: Path | None) -> bool:
    return path is not None and path.is_relative_to(_copies())


def _copies() -> Path:
    return real_path(cache_folder()) / "opened"


class Locations:
    """Serves one request, since it remembers what it has read."""

    def __init__(self, workspace: Workspace, encoding: str, folder_uris: Sequence[str]) -> None:
        self._open = {document.name: document for document in workspace.documents.values()}
        self._encoding = encoding
        self._folder_uris = folder_uris
        self._positions: dict[Source, Positions] = {}

    def positions(self, source: Source) -> Positions:
        if source not in self._positions:
            self._positions[source] = Positions(source, self._text(source), self._encoding)
        return self._positions[source]

    def range(self, span: Span) -> types.Range:
        return self.positions(span.source).range(span)

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.source), self.range(span))

    def uri(self, source: Source) -> str:
        if source.path in self._open:
            return self._open[source.path].uri
        if os.path.isfile(source.path):
            return self._uri_of(Path(source.path).absolute())
        # An editor cannot open a file inside a zip, so it is shown a copy.
        data = source.text.encode(errors="replace")
        copy = _copies() / hashlib.sha256(data).hexdigest()[:16] / Path(source.path).name
        if not copy.exists():
            save({copy: data})
            copy.chmod(0o444)
        return copy.as_uri()

    def _uri_of(self, file: Path) -> str:
        """Reached as the editor reaches the nearest folder, since to it each URI is a file of its own."""
        for folder in file.parents:
            if folder in self._spellings:
                return f"{self._spellings[folder]}/{quote(os.fsencode(file.relative_to(folder).as_posix()))}"
        return file.as_uri()

    @cached_property
    def _spellings(self) -> dict[Path, str]:
        """The editor's URI, which may lead through links, for each real folder that it is known to reach."""
        spellings: dict[Path, str] = {}
        starts = [*(each.uri.rpartition("/")[0] for each in self._open.values()), *self._folder_uris]
        for uri in starts:
            uri = uri.removesuffix("/")
            while uri.count("/") > 2 and (folder := path_of(f"{uri}/")):
                spellings.setdefault(folder, uri)
                uri = uri.rpartition("/")[0]
        return spellings

    def _text(self, source: Source) -> str:
        text = source.text
        if source.path in self._open:
            text = self._open[source.path].text
        elif os.path.isfile(source.path):
            with suppress(OSError):
                text = decode(Path(source.path).read_bytes())
        return text if normalise(text) == source.text else source.text
