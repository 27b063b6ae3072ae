"""Fetches Deno and Pyodide from the npm registry, as the page's lock file pins them.

The build hook loads this file by its path, so it imports nothing of Rondel's.
"""

from __future__ import annotations

import base64
import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import pooch

_CACHE = pooch.os_cache("rondel-npm")


def fetched(name: str, lock: Path, folder: Path) -> Path:
    """A package, unpacked in a folder. Raises OSError, and ValueError if its hash is wrong.

    Only the archive is cached, so its hash is always checked, and two users of it never meet.
    """
    pinned = json.loads(lock.read_text("utf-8"))["packages"].get(f"node_modules/{name}")
    if not pinned:
        raise OSError(f"npm has no {name}")
    algorithm, _, digest = pinned["integrity"].partition("-")
    registry = os.environ.get("NPM_CONFIG_REGISTRY", "https://registry.npmjs.org").rstrip("/")
    file = f"{name.rpartition('/')[2]}-{pinned['version']}.tgz"
    known = f"{algorithm}:{base64.b64decode(digest).hex()}"
    pooch.get_logger().setLevel("WARNING")
    place = folder / f".{file}"
    pooch.retrieve(f"{registry}/{name}/-/{file}", known, file, _CACHE, pooch.Untar(extract_dir=str(place)))
    return place / "package"


def deno(lock: Path, folder: Path, *arguments: str | Path) -> None:
    """Run it in a folder. Raises as `fetched` does, and CalledProcessError."""
    machine = platform.machine().lower()
    cpu = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}.get(machine, machine)
    package = fetched(f"@deno/{sys.platform}-{cpu}" + "-glibc" * (sys.platform == "linux"), lock, folder)
    program = next(package.glob("deno*"))
    program.chmod(0o755)
    settings = {"DENO_NO_UPDATE_CHECK": "1", "DENO_TLS_CA_STORE": "system,mozilla", "NO_COLOR": "1"}
    environment = {"DENO_DIR": str(_CACHE / "deno"), **settings, **os.environ}
    command = [program, *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, encoding="utf-8")
