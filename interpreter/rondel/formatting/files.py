"""Formats files on disk, each in the encoding and with the line endings that it has."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, RondelError, UsageError
from rondel.base.source import Source, decode
from rondel.formatting import format_source
from rondel.packs.files import DISK, is_rules, shown, too_much
from rondel.packs.folders import Folder
from rondel.packs.loader import no_such_path
from rondel.packs.saving import save

_ENCODINGS = (
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (b"", "utf-16-le"),
    (b"", "utf-16-be"),
    (b"", "cp1252"),
)


class Formatted(NamedTuple):
    name: str
    before: str
    after: str
    data: bytes
    """`after`, encoded as the original was."""


def rules_under(paths: Iterable[str]) -> list[Path]:
    """The real path of each file that is named, or is in a folder that is named. Raises UsageError."""
    found: dict[Path, None] = {}
    for typed in paths:
        if not os.path.exists(typed):
            raise no_such_path(typed)
        path = Path(os.path.realpath(typed))
        files = list(_in_folder(path)) if path.is_dir() else [path] if is_rules(typed) else []
        if not files:
            problem = "holds no rules" if path.is_dir() else "is not a file of rules"
            raise UsageError(
                Diagnostic("path", f"`{typed}` {problem}.", hint="Give .rules files or folders.")
            )
        found |= dict.fromkeys(files)
    return list(found)


def _in_folder(folder: Path) -> Iterator[Path]:
    for name in Folder(folder).names():
        if is_rules(name):
            yield folder / name
        elif "/" in name and Folder((folder / name).parent).is_pack():
            yield from _in_folder((folder / name).parent)


def format_files(paths: Iterable[str], writing: bool) -> tuple[list[Formatted], list[Diagnostic]]:
    """The files that could be formatted, and why the others could not. Raises UsageError."""
    results: list[Formatted] = []
    problems: list[Diagnostic] = []
    for path in rules_under(paths):
        try:
            result = format_file(path)
            if writing and result.after != result.before:
                save({path: result.data})
            results.append(result)
        except RondelError as error:
            problems += error.diagnostics
        except Fault as fault:
            problems.append(fault.diagnostic)
    return results, problems


def format_stream(name: str, stream: BinaryIO) -> Formatted:
    data = stream.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise too_much(name, "bytes in one file", limits.FILE_BYTES)
    return format_data(name, data)


def format_file(path: Path) -> Formatted:
    """Raises Fault if it cannot be read, and RondelError if it cannot be parsed."""
    return format_data(shown(path), DISK.read(path, limits.FILE_BYTES))


def format_data(name: str, data: bytes) -> Formatted:
    before = decode(data)
    after = with_endings_of(before, format_source(Source(name, before)))
    if after == before:
        return Formatted(name, before, after, data)
    if found := encoding_of(data):
        return Formatted(name, before, after, found[0] + after.encode(found[1]))
    raise Fault("unreadable", f"{name} holds bytes that are not text.", "Save it as UTF-8.")


def encoding_of(data: bytes) -> tuple[bytes, str] | None:
    """The byte-order mark and the encoding that would write a file's text back as it is."""
    text = decode(data)
    return next((each for each in _ENCODINGS if each[0] + text.encode(each[1], "replace") == data), None)


def with_endings_of(original: str, text: str) -> str:
    """Git and editors on Windows choose CRLF, and that is no matter of style."""
    return text.replace("\n", "\r\n") if original.count("\r\n") * 2 > original.count("\n") else text
