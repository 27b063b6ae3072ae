"""The starters, examples and games that come with Rondel, each as texts that work anywhere."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from rondel.api import drafts, starter
from rondel.base.phrase import capitalised, words
from rondel.base.resources import data_folder
from rondel.base.source import Source
from rondel.packs.files import MANIFEST
from rondel.packs.folders import Folder
from rondel.packs.manifest import read_manifest
from rondel.packs.reader import Reader

_FIRST = "first_tag.rules"


def gallery() -> Iterator[dict[str, object]]:
    """The first is what a newcomer sees."""
    examples = data_folder("examples")
    games = {name: drafts.copy_of(name) for name in starter.games()}
    titles = {name: _of_pack("", files)["title"] for name, files in games.items()}
    yield from (_of_file("Start here", path) for path in examples.glob(f"*/{_FIRST}"))
    for game in (*games, None):
        title = f"Homebrew for {titles[game]}" if game else "A game of your own"
        about = "A tag, something to carry it, a scenario and a test."
        yield _entry("Start here", title, about, {"main.rules": starter.starter_rules(game)})
    for folder in sorted(examples.iterdir(), key=lambda each: (each.name not in games, each.name)):
        group = str(titles.get(folder.name, "More"))
        for manifest in sorted(folder.rglob(MANIFEST)):
            yield _of_pack(group, drafts.carried(Reader(), Folder(manifest.parent, bundled=True)))
        if not (folder / MANIFEST).exists():
            yield from (
                _of_file(group, path) for path in sorted(folder.glob("*.rules")) if path.name != _FIRST
            )
        if files := games.get(folder.name):
            yield _of_pack(group, files) | {"title": f"All the rules of {group}"}


def _entry(group: str, title: str, about: str, files: dict[str, str]) -> dict[str, object]:
    return {"group": group, "title": title, "about": about, "files": files}


def _of_file(group: str, path: Path) -> dict[str, object]:
    text = path.read_text("utf-8")
    described = re.search(r'^scenario .*\n +"(.*)"$', text, re.MULTILINE)
    return _entry(group, capitalised(words(path.stem)), described[1] if described else "", {path.name: text})


def _of_pack(group: str, files: dict[str, str]) -> dict[str, object]:
    manifest = read_manifest(Source(MANIFEST, files[MANIFEST]))
    return _entry(
        group, manifest.title or capitalised(words(manifest.name)), manifest.description or "", files
    )
