"""Writes files all together or not at all."""

from __future__ import annotations

import os
import secrets
import shutil
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rondel.base.diagnostics import Fault
from rondel.packs.files import shown

_WAITS = (0.01, 0.05, 0.2, 0.5)


def save(files: Mapping[Path, bytes]) -> None:
    """Write each beside its place, then move them in, in order. Any failure puts the old ones back."""
    token = secrets.token_hex(4)
    new = {path: path.with_name(f".{path.name}.{token}.new") for path in files}
    old = {path: path.with_name(f".{path.name}.{token}.old") for path in files}
    begun: list[Path] = []
    try:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with new[path].open("xb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if path.exists():
                shutil.copy2(path, old[path])
                shutil.copymode(path, new[path])
        for path in files:
            begun.append(path)
            _replace(new[path], path)
    except BaseException as error:
        for moved in begun:
            if new[moved].exists():
                continue
            if old[moved].exists():
                _replace(old[moved], moved)
            else:
                moved.unlink()
        if isinstance(error, OSError):
            # Windows refuses to replace a file that is open, and says only that access is denied.
            may_be_open = isinstance(error, PermissionError) and path in begun
            hint = "If another program has it open, close it there." if may_be_open else None
            raise Fault("unwritable", f"{shown(path)} cannot be written: {error.strerror}.", hint) from error
        raise
    finally:
        for leftover in (*new.values(), *old.values()):
            with suppress(OSError):
                leftover.chmod(0o600)  # Windows deletes nothing that is read-only.
            with suppress(OSError):
                leftover.unlink()


def _replace(source: Path, target: Path) -> None:
    """Windows refuses while either is open, as it is for a moment in a virus scanner or a watcher."""
    for seconds in _WAITS:
        with suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(seconds)
    os.replace(source, target)
