"""What both homes are made of: the built page, its policy, and what it is told as it starts."""

from __future__ import annotations

import gzip
import hashlib
import json
import os
from contextlib import chdir
from pathlib import Path

from rondel.api import drafts
from rondel.api.desk import Desk
from rondel.api.gallery import gallery
from rondel.base.diagnostics import Fault
from rondel.workbench.lessons import lessons

PAGE = Path(__file__).with_name("page")
_LINKED = '<link rel="stylesheet" href="page.css" /><script type="module" src="page.js"></script>'


def built(name: str) -> bytes:
    if not (PAGE / name).is_file():
        raise Fault(
            "workbench",
            "The workbench's page was not built when Rondel was installed.",
            "Building it fetches packages from the npm registry, on Linux with glibc, macOS or Windows. "
            "Once that can be reached, install Rondel again with `pip install -v --force-reinstall`, "
            "which also shows why it failed. Or install a wheel that was built elsewhere.",
        )
    return (PAGE / name).read_bytes()


def page(scripts: str, connect: str, head: str = _LINKED, body: str = "") -> bytes:
    """The editor and the rulebook write their own styles. No script but the page's can run."""
    policy = (
        f"default-src 'none'; script-src {scripts}; style-src 'self' 'unsafe-inline'; img-src data:; "
        f"connect-src {connect}; worker-src data:; base-uri 'none'; form-action 'none'"
    )
    parts = built("index.html").decode().split("<!-- slot -->")
    head = f'<meta http-equiv="Content-Security-Policy" content="{policy}" />{head}'
    return "".join([parts[0], head, parts[1], body, parts[2]]).encode()


def given(path: str) -> dict[str, object]:
    """A copy of the rules at a path, which works anywhere. Raises RondelError."""
    desk = Desk.at(path)
    if desk:
        with chdir(desk.folder):
            files = drafts.Draft(desk.read(), on_disk=True).whole()
    else:
        files = drafts.copy_of(path)
    must_hold_rules(files, path)
    return {"title": title_of(path, desk), "files": files, "open": desk and desk.first, "id": _hashed(files)}


def must_hold_rules(files: dict[str, str], path: str) -> None:
    if not files:
        raise Fault(
            "path", f"`{path}` holds no rules of its own.", "Name a pack, or start one with `rondel new`."
        )


def title_of(path: str, desk: Desk | None) -> str:
    return desk.folder.name if desk and not desk.is_lone else Path(os.path.abspath(path)).stem


def start(**facts: object) -> bytes:
    return gzip.compress(
        json.dumps(facts | {"gallery": list(gallery()), "lessons": lessons()}).encode(), mtime=0
    )


def _hashed(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
