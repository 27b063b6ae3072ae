"""Works out what the SOURCE in `rondel add SOURCE` means."""

from __future__ import annotations

import os
import re
from pathlib import Path

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.base.suggest import listing
from rondel.packs import git
from rondel.packs.addresses import check_address, check_tag, is_remote
from rondel.packs.files import MANIFEST, is_zip
from rondel.packs.finder import Finder
from rondel.packs.folders import Folder, bundled_folder
from rondel.packs.loader import no_such_path
from rondel.packs.manifest import Dependency
from rondel.packs.reader import Reader


def dependency_on(source: str, tag: str | None, name: str | None, pack: Folder, finder: Finder) -> Dependency:
    """The line for a manifest that depends on a bundled pack, a folder, a zip or a git repository."""
    reader = finder.reader
    if tag is None and not os.path.exists(source):
        source, tag = _address_and_tag(source)
    on_disk = os.path.exists(source)
    if not on_disk and re.match(r"-|.{2,}:", source):
        check_address(source)
        if is_remote(source) and is_zip(source):
            raise _wrong("Rondel does not download zips.", "Download it yourself, and add that file.")
        written = address = source
    elif not on_disk:
        if tag is not None or (bundled := bundled_folder(source)) is None:
            raise no_such_path(source)
        version = reader.pack(bundled).manifest.version
        return Dependency(source, None, f"^{version}" if version else "*")
    else:
        place = Folder(Path(os.path.realpath(source)))
        if place.path.name == MANIFEST:
            place = place.at("..")
        written, address = _relative(place.path, pack.path), str(place.path)
        if os.path.isfile(place.path):
            if tag is not None or not is_zip(place.path.name):
                hint = f"Add a zip, or a folder that holds {MANIFEST}. Only a git repository has tags."
                raise _wrong(f"`{source}` is a file that cannot be added this way.", hint)
            return Dependency(_choose(reader, reader.archive(place), name), None, path=written)
        if tag is None and not _is_bare_repository(place):
            chosen = _choose(reader, place, name)
            inner = next(each.place for each in reader.packs_in(place) if each.name == chosen)
            assert inner is not None
            return Dependency(chosen, None, path=_relative(inner.path, pack.path))
    tag = git.newest_tag(address) if tag is None else tag
    check_tag(tag)
    _, top = finder.commit(name or source, address, tag, None)
    if not any(name in (None, each.name) for each in reader.packs_in(top)):
        finder.blame_submodule(top, name)
    return Dependency(_choose(reader, top, name), None, git=written, tag=tag)


def split_tag(source: str) -> tuple[str, str | None]:
    """`ADDRESS#TAG` or `ADDRESS@TAG`, minding the `@` in `git@host:pack.git` and `https://me@host/pack`."""
    split = (
        re.fullmatch(r"(.+)#(.+)", source)
        or re.fullmatch(r"(.+)@([^/:\\]+)", source)
        # A tag with a slash follows the host, and is not the rest of `/@team/pack` or `/me@work/pack.git`.
        or re.fullmatch(r"((?:\w+://[^/]*/|(?!\w+://)).*(?<![/\\]))@([^@:\\]+)(?<!/)(?<!\.git)", source)
    )
    return (split[1], split[2]) if split and split[1] else (source, None)


def _address_and_tag(source: str) -> tuple[str, str | None]:
    """`home/me@work/axes` may be a path as well as a tag of `home/me`, so see which is there."""
    address, tag = split_tag(source)
    if tag is None or "/" not in tag or "#" in source or os.path.exists(address):
        return address, tag
    is_whole = not re.match(r".{2,}:", source) or (not git.answers(address) and git.answers(source))
    return (source, None) if is_whole else (address, tag)


def _is_bare_repository(folder: Folder) -> bool:
    return os.path.isfile(folder.path / "HEAD") and os.path.isdir(folder.path / "objects")


def _relative(path: Path, pack: Path) -> str:
    """So that it holds when the two are moved together. Windows has no such path between drives."""
    return Path(os.path.relpath(path, pack) if path.anchor == pack.anchor else path).as_posix()


def _choose(reader: Reader, place: Folder, wanted: str | None) -> str:
    names = sorted({contents.name for contents in reader.packs_in(place)})
    if not names:
        hint = f'A pack has a file {MANIFEST}, which needs only a line like `name = "my_pack"`.'
        raise _wrong(f"{place} holds no pack.", hint)
    if wanted in names or (wanted is None and len(names) == 1):
        return wanted or names[0]
    raise _wrong(f"{place} holds {listing(f'`{name}`' for name in names)}.", "Say which with `--name`.")


def _wrong(message: str, hint: str) -> UsageError:
    return UsageError(Diagnostic("path", message, hint=hint))
