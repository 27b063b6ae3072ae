"""Writes a new pack. `templates/for_GAME.rules` is the starter for a bundled game."""

from __future__ import annotations

import os
from pathlib import Path

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.packs.files import MANIFEST
from rondel.packs.folders import bundled_names
from rondel.packs.manifest import name_from
from rondel.packs.saving import save
from rondel.syntax.grammar import reserved_words

RULES = "main.rules"

_TEMPLATES = Path(__file__).with_name("templates")
_MANIFEST = """\
name = "{name}"
version = "0.1.0"
edition = 1
description = "{description}"
# authors = ["Your name"]
# licence = "CC-BY-4.0"
"""
_README = """\
# {name}

{description} Its rules are in `main.rules`.

## For authors

| In this folder | What it does |
|---|---|
| `rondel check` | finds mistakes |
| `rondel test` | runs the tests |
| `rondel run main.rules` | plays the scenario and tells what happens |
| `rondel odds main.rules` | works out its exact odds |
| `rondel pack` | makes a zip to share |
"""


def games() -> list[str]:
    return [name for name in bundled_names() if (_TEMPLATES / f"for_{name}.rules").is_file()]


def pack_name(title: str) -> str:
    name = name_from(title)
    return f"my_{name}" if name in bundled_names() or name in reserved_words() else name


def starter_rules(game: str | None) -> str:
    return (_TEMPLATES / (f"for_{game}.rules" if game else "own_game.rules")).read_text("utf-8")


def write_starter(folder: Path, game: str | None) -> tuple[str, list[Path]]:
    """The pack's name and its files. Raises UsageError rather than overwrite anything."""
    game = game and _known_game(game)
    name = pack_name(os.path.basename(os.path.abspath(folder)))
    description = f"Homebrew for {game}." if game else "A small game."
    manifest = _MANIFEST.format(name=name, description=description)
    texts = {
        MANIFEST: manifest + (f'\n[dependencies]\n{game} = "^1.0"\n' if game else ""),
        RULES: starter_rules(game),
        "README.md": _README.format(name=name, description=description),
    }
    files = {folder / file: text.encode() for file, text in texts.items()}
    in_the_way = [str(path) for path in files if os.path.lexists(path)]
    if os.path.lexists(folder) and not folder.is_dir():
        in_the_way = [str(folder)]
    if in_the_way:
        message = f"A new pack here would overwrite {listing(in_the_way)}."
        raise UsageError(Diagnostic("path", message, hint="Nothing was changed. Name another folder."))
    save(files)
    return name, list(files)


def _known_game(typed: str) -> str:
    if typed in games():
        return typed
    hint = did_you_mean(closest(typed, games())) or f"The games are {listing(games())}."
    raise UsageError(Diagnostic("missing-pack", f"No bundled game is called `{typed}`.", hint=hint))
