"""Runs once under Pyodide, at an export: compiles every module, and fills the cache of parsed rules.

It finds the packages in /packages, as a worker will, and leaves two zips in /tmp. They are not compressed,
because the browser unpacks far faster than Python does there.
"""

from __future__ import annotations

import importlib.util
import marshal
import re
import sys
import zipfile
from pathlib import Path

_UNUSED = re.compile(
    r".*/$|(_pyrepl|doctest|imaplib|mailbox|multiprocessing|pdb|pydoc|unittest|wsgiref|xmlrpc)\b"
)
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)
"""The header of a compiled file that is trusted without a look at its source."""


def prepare() -> None:
    import rondel

    for pack in Path("/packages/rondel/stdlib_rules").iterdir():
        rondel.validate(pack)
    with zipfile.ZipFile(next(each for each in sys.path if each.endswith(".zip"))) as library:
        _write(
            "standard.zip",
            {name: library.read(name) for name in library.namelist() if not _UNUSED.match(name)},
        )
    paths = (path for top in ("/packages", "/cache") for path in Path(top).rglob("*") if path.is_file())
    _write("rondel.zip", {str(path)[1:]: path.read_bytes() for path in paths if path.suffix != ".pyc"})


def _write(name: str, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(Path("/tmp", name), "w") as archive:
        for path, data in sorted(files.items()):
            # The seal of the cache is made from the source of the parser.
            is_sealed = path.startswith(("packages/rondel/syntax/", "packages/rondel/base/limits"))
            if is_sealed or not path.endswith(".py"):
                archive.writestr(zipfile.ZipInfo(path), data)
            if path.endswith(".py"):
                code = compile(data, f"/{path}", "exec", dont_inherit=True, optimize=2)
                place = importlib.util.cache_from_source(path) if is_sealed else f"{path}c"
                archive.writestr(
                    zipfile.ZipInfo(place), importlib.util.MAGIC_NUMBER + _UNCHECKED + marshal.dumps(code)
                )
