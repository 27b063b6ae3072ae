"""Reads and writes `pack.lock`, which pins what each dependency held when it was added."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Source
from rondel.packs.toml import key_span, read_toml

FORMAT = 1
_HEADING = "# Written by Rondel. Keep it with your pack, and change it with `rondel update`.\n"


class Pin(NamedTuple):
    hash: str
    version: str | None = None
    git: str | None = None
    tag: str | None = None
    commit: str | None = None


def read_lock(source: Source) -> dict[str, Pin]:
    hint = "Restore it from a copy, or run `rondel update` to write it afresh."
    try:
        table = read_toml(source, "lock")
    except RondelError as error:
        raise RondelError(error.diagnostics[0]._replace(hint=hint)) from error
    number, packs = table.get("format"), table.get("packs", {})
    if isinstance(number, int) and number > FORMAT:
        message = f"This lock file is in format {number}, but this Rondel only knows format {FORMAT}."
        span = key_span(source, "format")
        raise RondelError(Diagnostic("edition", message, span, "Install a newer Rondel to use it."))
    if number != FORMAT or not isinstance(packs, dict):
        raise RondelError(Diagnostic("lock", "This lock file is damaged.", key_span(source, "format"), hint))
    for name, entry in packs.items():
        if not _is_pin(entry):
            span = key_span(source, "packs", name)
            raise RondelError(Diagnostic("lock", f"The entry for `{name}` is damaged.", span, hint))
    return {name: Pin(**entry) for name, entry in packs.items()}


def _is_pin(entry: object) -> bool:
    # Both digests become names of files in the cache, and the commit is passed to git.
    return (
        isinstance(entry, dict)
        and all(key in Pin._fields and isinstance(value, str) for key, value in entry.items())
        and re.fullmatch(r"sha256:[0-9a-f]{64}", entry.get("hash", "")) is not None
        and ("git" in entry) == ("tag" in entry) == ("commit" in entry)
        and ("commit" not in entry or re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", entry["commit"]) is not None)
    )


def lock_text(pins: Mapping[str, Pin]) -> str:
    # Laid out here rather than by a library, since archives hold it and must not vary by a byte.
    lines = [f"{_HEADING}format = {FORMAT}"]
    for name, pin in sorted(pins.items()):
        lines.append(f"\n[packs.{name}]")
        lines += [f"{key} = {_quoted(value)}" for key, value in pin._asdict().items() if value is not None]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f\x7f]', lambda found: f"\\u{ord(found[0]):04x}", text) + '"'
