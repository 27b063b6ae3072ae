"""Copies of fetched commits and added zips in the user's cache, so that loading works offline."""

from __future__ import annotations

from pathlib import Path

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.packs.cache import cache_folder
from rondel.packs.files import DISK


def _path(digest: str) -> Path:
    return cache_folder() / "packs" / f"{digest.replace(':', '-')}.zip"


def own_files(content_hash: str) -> str:
    """What a locked pack's own files are kept under, for saying later what an update changed."""
    return f"own-{content_hash}"


def recall(digest: str) -> dict[str, bytes] | None:
    """The files kept under a commit or a content hash. A damaged copy counts as none."""
    from rondel.packs.archive import unzip

    try:
        return unzip(DISK.read(_path(digest), limits.DOWNLOAD_BYTES), digest)
    except Fault:
        return None


def keep(digest: str, files: dict[str, bytes]) -> None:
    from rondel.packs.archive import make_zip
    from rondel.packs.saving import save

    save({_path(digest): make_zip(files)})
