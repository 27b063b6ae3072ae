"""Makes a pack into one zip that works wherever Rondel does."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.packs.archive import make_zip, unzip
from rondel.packs.files import LOCK, VENDOR, is_zip
from rondel.packs.finder import Finder
from rondel.packs.folders import Sealed, Tree, bundled_folder
from rondel.packs.lock import Pin, lock_text
from rondel.packs.project import faults_as_errors, own_pack
from rondel.packs.reader import Contents, Reader
from rondel.packs.resolver import Resolver
from rondel.packs.saving import save


class Archive(NamedTuple):
    path: Path
    files: list[str]
    carried: list[str]
    """The packs that it depends on and holds copies of: all but the bundled ones."""


@faults_as_errors()
def write_archive(pack: str | Path, output: str | Path | None = None) -> Archive:
    """Zip a pack. If `output` is a folder, or absent for the working one, the zip is `NAME-VERSION.zip`."""
    reader = Reader()
    root = reader.pack(own_pack(pack))
    path = Path(output or ".")
    if os.path.isdir(path):
        path /= "-".join(filter(None, (root.name, root.manifest.version))) + ".zip"
    elif not is_zip(path.name):
        message = f"The archive cannot be called `{path}`."
        raise UsageError(Diagnostic("path", message, hint="Give it a name that ends in .zip."))

    files, carried = with_dependencies(reader, root)
    data = make_zip(files)

    # Whatever a friend's Rondel would refuse is refused now, while its author can mend it.
    received = Sealed(Tree(str(path), unzip(data, str(path))))
    Resolver(Finder(reader)).resolve(reader.pack(received))
    save({path: data})
    return Archive(path, sorted(files), carried)


def with_dependencies(reader: Reader, root: Contents) -> tuple[dict[str, bytes], list[str]]:
    """A pack's files, with copies of the packs that it needs; and the names of those."""
    files, pins = root.encoded(), {}
    for name, (contents, pin) in Resolver(Finder(reader)).resolve(root).dependencies.items():
        if pin or contents.place != bundled_folder(name, reader.disk):
            pins[name] = pin or Pin(contents.hash, contents.manifest.version)
            files |= {f"{VENDOR}/{name}/{file}": data for file, data in contents.encoded().items()}
    if pins:
        files[LOCK] = lock_text(pins).encode()
    return files, sorted(pins)
