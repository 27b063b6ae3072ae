"""Notices when rules change on disk. It polls, which works alike on every system and network drive."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from rondel.api import Rules, load_all
from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.packs.files import LOCK, MANIFEST, is_hidden, is_rules, is_zip, real_path
from rondel.packs.loader import enclosing_pack

_SECONDS = 0.25

Snapshot = dict[str, tuple[int, int]]


def check_on_every_change(paths: Sequence[str]) -> Iterator[tuple[list[Rules], list[Diagnostic]]]:
    """What `load_all` gives: now, and whenever these files or the packs that they use are saved."""
    watched: list[str] = []
    while True:
        before = _snapshot(paths)
        try:
            found, diagnostics = load_all(*paths)
        except UsageError as error:
            if not watched:
                raise
            found, diagnostics = [], list(error.diagnostics)
        used = (pack.sources[0].path for rules in found for pack in rules.program.packs if pack.sources)
        watched = list(dict.fromkeys([*paths, *watched, *used]))
        before = _snapshot(watched) | before
        yield found, diagnostics
        _wait_for_change(watched, before)


def _snapshot(paths: Iterable[str]) -> Snapshot:
    """The time and size of each file that checking these paths would read."""
    found = {}
    for root in {_with_its_pack(path) for path in paths}:
        for file in _files(root):
            with suppress(OSError):
                status = os.stat(file)
                found[file] = status.st_mtime_ns, status.st_size
    return found


def _wait_for_change(paths: list[str], before: Snapshot) -> None:
    while _snapshot(paths) == before:
        time.sleep(_SECONDS)
    # An editor may save in several moves.
    time.sleep(_SECONDS / 5)


def _with_its_pack(path: str) -> str:
    real = real_path(path)
    pack = enclosing_pack(real)
    return str(pack.path if pack else real)


def _files(root: str) -> Iterator[str]:
    if not os.path.isdir(root):
        yield root
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if not is_hidden(name)]
        for name in names:
            if not is_hidden(name) and (name in (MANIFEST, LOCK) or is_rules(name) or is_zip(name)):
                yield os.path.join(folder, name)
