"""Zip files to and from memory. Nothing is ever unpacked onto the disk."""

from __future__ import annotations

import io
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.packs.files import is_hidden, is_pack_file, is_zip, leaves_its_folder, link_refused, too_much

FORMAT = 1
_UNIX = 3
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DIRECTORY_ENTRY = b"PK\x01\x02"
_DIRECTORY_END, _DIRECTORY_END_64 = b"PK\x05\x06", b"PK\x06\x06"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_LONGEST_NAME = 500
_UNICODE_PATH = 0x7075


class Intake:
    """Decides which entries of a stranger's archive or commit are read, before any of them is."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.taken: set[str] = set()
        self.entries = 0
        self.size = 0

    def admit(self, entry: str, size: int, *, is_link: bool) -> str | None:
        """The name to keep an entry under, or None if it is no part of a pack."""
        self.entries += 1
        if self.entries > limits.PACK_FILES:
            raise too_much(self.label, "files", limits.PACK_FILES)
        entry = unicodedata.normalize("NFC", entry.replace("\\", "/"))
        if leaves_its_folder(entry):
            raise Fault("unsafe-pack", f"{self.label} has an entry outside itself: {entry[:200]!r}.")
        parts = [part for part in entry.split("/") if part not in ("", ".")]
        if not parts or entry.endswith("/") or any(map(is_hidden, parts)):
            return None
        name = "/".join(parts)
        # A link with no file ending may stand for a whole folder of rules.
        if is_link and (is_pack_file(parts[-1]) or "." not in parts[-1]):
            raise link_refused(f"{self.label}/{name}")
        # A small zip may be a dependency that the author keeps in the pack's folder.
        if is_link or not (is_pack_file(parts[-1]) or (is_zip(name) and size <= limits.FILE_BYTES)):
            return None
        if len(name) > _LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name):
            raise Fault("unsafe-pack", f"{self.label} has a file with an unusable name: {name[:200]!r}.")
        if name.casefold() in self.taken:
            message = f"{self.label} has two files called {name}, letter case aside."
            raise Fault("archive", message, "Rename one: many computers cannot keep both.")
        if size > limits.FILE_BYTES:
            raise too_much(f"{self.label}/{name}", "bytes in one file", limits.FILE_BYTES)
        self.size += size
        if self.size > limits.PACK_BYTES:
            raise too_much(self.label, "bytes once unpacked", limits.PACK_BYTES)
        self.taken.add(name.casefold())
        return name


def unzip(data: bytes, label: str, *, unicode_paths: bool = True) -> dict[str, bytes]:
    """Without `unicode_paths`, names are read as Rondel 1.0 read them under Python 3.11."""
    # Counted first, because merely listing millions of entries would exhaust memory.
    if data.count(_DIRECTORY_ENTRY) > limits.PACK_FILES:
        raise too_much(label, "files", limits.PACK_FILES)
    intake = Intake(label)
    files = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_format(archive.comment, label)
            if len(archive.infolist()) != _stated_count(data):
                raise zipfile.BadZipFile
            for entry in archive.infolist():
                is_link = stat.S_ISLNK(entry.external_attr >> 16)
                if name := intake.admit(_entry_name(entry, unicode_paths), entry.file_size, is_link=is_link):
                    files[name] = _read_entry(archive, entry, label)
                elif not entry.flag_bits & _ENCRYPTED and entry.compress_type in _METHODS:
                    # Opening compares the two copies of its name, lest damage be why it is skipped.
                    archive.open(entry).close()
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        OverflowError,
        NotImplementedError,
    ) as error:
        message = f"{label} is damaged, or is not a zip file."
        raise Fault("archive", message, "Download it again, or ask for another copy.") from error
    return files


def _stated_count(data: bytes) -> int:
    """Python does not notice when damage has cut the list of entries short."""
    end = data.rfind(_DIRECTORY_END)
    count = int.from_bytes(data[end + 10 : end + 12], "little")
    if count == 0xFFFF:
        end = data.rfind(_DIRECTORY_END_64, 0, end)
        count = int.from_bytes(data[end + 32 : end + 40], "little")
    return count


def _check_format(comment: bytes, label: str) -> None:
    stated = re.fullmatch(rb"rondel archive (\d{1,9})", comment)
    if stated and int(stated[1]) > FORMAT:
        message = f"{label} is in format {int(stated[1])}, but this Rondel only knows format {FORMAT}."
        raise Fault("edition", message, "Install a newer Rondel to use it.")


def _entry_name(entry: zipfile.ZipInfo, unicode_paths: bool) -> str:
    """Not `entry.filename`, which heeds the Unicode Path field only from Python 3.12."""
    name = ((unicode_paths and _unicode_path(entry)) or entry.orig_filename).partition("\0")[0]
    if not entry.flag_bits & _UTF8_NAME:
        # macOS writes names in UTF-8 without saying so, and Windows in its old code page.
        with suppress(UnicodeError):
            return name.encode("cp437").decode("utf-8")
    return name


def _unicode_path(entry: zipfile.ZipInfo) -> str | None:
    """The true name, which some programs put beside one in a local code page, with that one's checksum."""
    plain = entry.orig_filename.encode("utf-8" if entry.flag_bits & _UTF8_NAME else "cp437")
    heading = struct.pack("<BL", 1, zlib.crc32(plain))
    name, extra = None, entry.extra
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field.startswith(heading):
            name = field.removeprefix(heading).decode() or name
    return name


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, label: str) -> bytes:
    hint = "Unpack it with the program that made it, and use the folder."
    if entry.flag_bits & _ENCRYPTED:
        raise Fault("archive", f"{label} is locked with a password.", hint)
    # Python expands the other methods without bound, whatever size the entry claims.
    if entry.compress_type not in _METHODS:
        raise Fault("archive", f"{label} is compressed in an unusual way.", hint)
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def make_zip(files: Mapping[str, bytes]) -> bytes:
    """The same bytes on every machine: so no dates, and no compression, which varies with its library."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_STORED) as archive:
        archive.comment = b"rondel archive %d" % FORMAT
        for name, data in sorted(files.items()):
            entry = zipfile.ZipInfo(name, date_time=(1980, 1, 1, 0, 0, 0))
            entry.create_system = _UNIX
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, data)
    return buffer.getvalue()
