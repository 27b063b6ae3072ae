"""The user's own pack, which the commands that write work on."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rondel.base.diagnostics import Diagnostic, Fault, RondelError, UsageError
from rondel.packs.files import MANIFEST, real_path, shown
from rondel.packs.folders import Folder
from rondel.packs.loader import enclosing_pack, no_such_path


def own_pack(path: str | Path) -> Folder:
    """The pack that a folder or file is in."""
    if not os.path.exists(path):
        raise no_such_path(os.fspath(path))
    real = real_path(path)
    pack = enclosing_pack(real)
    if pack is None:
        where = "This folder" if shown(real) == "." else shown(real)
        hint = f"A pack is a folder that holds {MANIFEST}. Go to one, or start one with `rondel new`."
        raise UsageError(Diagnostic("path", f"{where} is not in a pack.", hint=hint))
    return pack


@contextmanager
def faults_as_errors() -> Iterator[None]:
    """Callers outside this package meet only RondelError."""
    try:
        yield
    except Fault as fault:
        raise RondelError(fault.diagnostic) from fault
