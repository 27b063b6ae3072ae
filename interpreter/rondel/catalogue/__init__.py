"""What each code of an error, warning or note means. The entries are in the TOML files beside this one.

An example is the text of `example.rules`, which is checked and tested. It may instead name its files,
each under a line such as `# pack.toml`, and give commands, each on a line that starts with `$ `.
"""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

GROUPS = {
    "reading": "Reading a file",
    "meaning": "Names and types",
    "warnings": "Warnings",
    "notes": "Notes",
    "playing": "Playing and testing",
    "packs": "Packs",
    "commands": "Commands",
}


class Entry(NamedTuple):
    code: str
    group: str
    summary: str
    details: str
    given: str = ""
    """Rules that both examples start with."""
    wrong: str = ""
    """Empty where the cause lies outside the rules and the command, so that no example could show it."""
    right: str = ""


@cache
def entries() -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    for name, group in GROUPS.items():
        written = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
        for code, fields in written.items():
            texts = {key: text.strip("\n") for key, text in fields.items()}
            found[code] = Entry(code, group, **texts | {"details": " ".join(texts["details"].split())})
    return found
