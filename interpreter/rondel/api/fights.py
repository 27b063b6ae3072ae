"""Saved fights on disk."""

from __future__ import annotations

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from rondel import api
from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, RondelError, UsageError
from rondel.packs import bundled_names
from rondel.packs.files import DISK, shown
from rondel.packs.saving import save
from rondel.play import saves
from rondel.play.match import Match
from rondel.views.commands import quoted


def is_save(target: str) -> bool:
    ending = Path(target).suffix.casefold()
    return ending == ".json" or (os.path.isfile(target) and ending not in (".rules", ".zip", ".toml"))


class SaveFile:
    """It is never written unless it is still as it was last seen, so no one else's work is lost."""

    def __init__(self, path: str | Path, is_spare: bool = False) -> None:
        self._path = Path(os.path.realpath(os.path.expanduser(path)))
        self.name = shown(self._path)
        self.is_spare = is_spare
        self._seen = b""

    @staticmethod
    def spare(match: Match) -> SaveFile:
        """For a fight that was given no file."""
        from platformdirs import user_state_path

        folder = os.environ.get("RONDEL_SAVES") or user_state_path("rondel", appauthor=False)
        name = re.sub(r"[^a-z0-9]+", "-", match.scenario.lower())[:40].strip("-") or "fight"
        return SaveFile(Path(folder, f"{name}-{secrets.token_hex(3)}.json"), is_spare=True)

    @property
    def is_written(self) -> bool:
        return bool(self._seen)

    def read(self) -> bytes:
        self._seen = DISK.read(self._path, limits.SAVE_BYTES)
        return self._seen

    def rules(self, named: str | None) -> api.Rules:
        """Those that it names, unless others are `named`. Raises RondelError."""
        if named:
            return api.load(named)
        written = saves.read(self._seen, self.name).rules
        path = os.path.normpath(os.path.join(self._path.parent, written))
        if written in bundled_names():
            return api.load(written)
        # Merely looking at a path on another machine would contact it.
        if not written or re.match(r"[/\\]{2}", written) or not os.path.exists(path):
            message = f"{self.name} was played under the rules at `{written}`, and they are not there."
            raise UsageError(Diagnostic("save", message, hint="Say where they are, with `--rules PATH`."))
        return api.load(shown(Path(path)))

    def write(self, match: Match, rules: str) -> None:
        """All of it or none. Raises RondelError."""
        try:
            self._write(match, rules)
        except Fault as fault:
            raise RondelError(fault.diagnostic) from None

    def _write(self, match: Match, rules: str) -> None:
        if os.path.lexists(self._path) and DISK.read(self._path, limits.SAVE_BYTES) != self._seen:
            if self._seen:
                raise Fault("unwritable", f"{self.name} has been changed by something else, and is left so.")
            hint = f"Name another file, or go on with a saved fight: `rondel play {quoted(self.name)}`."
            raise Fault("unwritable", f"{self.name} already exists.", hint)
        if os.path.exists(rules):
            rules = os.path.abspath(rules)
            with suppress(ValueError):  # On another drive, there is no relative way.
                rules = os.path.relpath(os.path.realpath(rules), self._path.parent)
            rules = "./" * (rules in bundled_names()) + Path(rules).as_posix()
        data = match.save(rules).encode()
        save({self._path: data})
        self._seen = data

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self._seen = b""
