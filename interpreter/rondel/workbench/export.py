"""The static home: the page, with Pyodide, this package and the libraries that it needs.

Starting Python in a browser is slow if it has to compile its modules and parse the bundled packs. So that is
done here, once, by `preparing`. It must be the browser's own Python that does it, so Deno runs Pyodide.
"""

from __future__ import annotations

import gzip
import hashlib
import re
import subprocess
import tempfile
from base64 import b64encode
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from zipfile import ZipFile

from packaging.requirements import Requirement

from rondel.api.saving import save
from rondel.base.diagnostics import Fault
from rondel.base.resources import data_folder
from rondel.workbench import home, npm

_LIBRARIES = (
    "charset-normalizer", "jinja2", "lark", "markdown-it-py", "openpyxl", "packaging", "platformdirs",
    "pygls", "pygments", "tomlkit",
)  # fmt: skip
_UNWANTED = re.compile(
    r"\.\.|.*\.(pyc|pyi|so|pyd|c)$|.*/(RECORD|direct_url.json)$"
    r"|pygments/(formatters|lexers|styles)/(?!__init__|_mapping)"
    r"|rondel/(cli|docs|examples|web|workbench/page|stdlib_rules/\w+/tests)/"
)
_MARK = b'<meta name="generator" content="Rondel workbench" />'
_WASM = "'wasm-unsafe-eval'"


def export(path: str | None, place: Path, *, as_one_file: bool) -> list[Path]:
    """Only an earlier export is ever overwritten. Raises RondelError and Fault."""
    scripts = {name: home.built(name) for name in ("page.js", "page.css", "worker.js", "licences.txt")}
    index = place if as_one_file else place / "index.html"
    is_taken = place.exists() and (as_one_file or not place.is_dir() or any(place.iterdir()))
    if is_taken and not (index.is_file() and _MARK in index.read_bytes()):
        message = f"{place} holds something that is not an exported workbench. Nothing was written."
        raise Fault("unwritable", message, "Name a new or empty place.")
    start = home.start(root="file:///project", local=False, given=home.given(path) if path else None)
    # Packed here, since not every host would do it. `.gz` would make some unpack them on the way.
    packed = {"worker": scripts.pop("worker.js"), **_runtime()}
    assets = {f"{name}.bin": gzip.compress(data, 7, mtime=0) for name, data in packed.items()}
    assets["start.bin"] = start
    if as_one_file:
        files = {place: _one_file(scripts, assets)}
    else:
        page = home.page(f"'self' {_WASM}", "'self'")
        files = {place / name: data for name, data in {**scripts, **assets, "index.html": page}.items()}
    save(files)
    return list(files)


def _one_file(scripts: dict[str, bytes], assets: dict[str, bytes]) -> bytes:
    code, digest = (
        scripts["page.js"].decode(),
        b64encode(hashlib.sha256(scripts["page.js"]).digest()).decode(),
    )
    assets = assets | {"licences.txt": scripts["licences.txt"]}
    data = (
        f'<script type="text/plain" id="{n}">{b64encode(each).decode()}</script>'
        for n, each in assets.items()
    )
    style = f"<style>{scripts['page.css'].decode()}</style>"
    body = f'{"".join(data)}<script type="module">{code}</script>'
    return home.page(f"'sha256-{digest}' {_WASM}", "data:", style, body)


def _runtime() -> dict[str, bytes]:
    lock = data_folder("web") / "package-lock.json"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        with ZipFile(folder / "packages.zip", "w", strict_timestamps=False) as archive:
            for place, path in dict(_files()).items():
                archive.write(path, f"packages/{place}")
        (folder / "prepare.js").write_bytes(home.built("prepare.js"))
        try:
            npm.fetched("pyodide", lock, folder).rename(folder / "pyodide")
            npm.deno(lock, folder, "run", "--allow-read=.", "--allow-write=.", "--allow-env", "prepare.js")
        except (OSError, ValueError) as error:
            hint = "The first export needs the npm registry. To use a mirror, set NPM_CONFIG_REGISTRY."
            raise Fault("workbench", f"Pyodide or Deno could not be fetched: {error}", hint) from None
        except subprocess.CalledProcessError as error:
            raise Fault("workbench", f"Pyodide did not start: {error.stderr[-2000:]}") from None
        made = {"python": "pyodide/pyodide.asm.wasm", "standard": "standard.zip", "rondel": "rondel.zip"}
        return {name: (folder / file).read_bytes() for name, file in made.items()}


def _files() -> Iterator[tuple[str, Path]]:
    """Each that the workers need, by its place among their packages. Some may come twice."""
    package = Path(__file__).parent.parent
    folders = {
        "rondel": package,
        **{f"rondel/{each}": data_folder(each) for each in ("grammar", "stdlib_rules")},
    }
    for place, folder in folders.items():
        for path in folder.rglob("*"):
            name = f"{place}/{path.relative_to(folder).as_posix()}"
            if path.is_file() and not _UNWANTED.match(name):
                yield name, path
    wanted = list(_LIBRARIES)
    for library in wanted:
        needs = map(Requirement, metadata.requires(library) or ())
        wanted += (
            n.name
            for n in needs
            if n.name not in wanted and (not n.marker or n.marker.evaluate({"extra": ""}))
        )
    for library in ("rondel", *wanted):
        for file in metadata.files(library) or ():
            name = file.as_posix()
            if not _UNWANTED.match(name) and (library != "rondel" or name.endswith("/METADATA")):
                yield name, Path(file.locate())
