"""What a pack offers, or what one name in it stands for."""

from __future__ import annotations

from typing import NamedTuple

from rondel.rulebook.book import Change, changes
from rondel.rulebook.describe import describe
from rondel.rulebook.entries import Entry, as_data
from rondel.rulebook.index import Index, pack_title

PLAYED = ("action", "action kind", "procedure")


class Overview(NamedTuple):
    pack: str
    title: str
    about: dict[str, str | tuple[str, ...] | None]
    """From its manifest: title, version, description, authors and licence."""
    uses: list[str]
    changes: list[Change]
    """What it does to the packs that it uses."""
    entries: list[Entry]
    inherited: dict[str, list[str]]
    """For each pack under it whose entries are left out, the names of its actions and procedures."""


def overview(index: Index, name: str, everything: bool) -> Overview:
    """Raises UsageError if nothing has the name."""
    own = index.program.pack
    listed = index.find(name) if name else [s for s in index.symbols if everything or s.pack is own]
    inherited: dict[str, list[str]] = {}
    for symbol in () if everything or name else index.symbols:
        if symbol.pack is not own:
            inherited.setdefault(symbol.pack.name, []).extend([symbol.name] * (symbol.sort in PLAYED))
    return Overview(
        pack=own.name,
        title=pack_title(own),
        about={key: getattr(own, key) for key in ("title", "version", "description", "authors", "licence")},
        uses=[each.name for each in own.uses],
        changes=[] if name else list(changes(index)),
        entries=[describe(index, symbol) for symbol in listed],
        inherited=inherited,
    )


def overview_json(found: Overview, *, only_entries: bool) -> dict[str, object]:
    about = {} if only_entries else {**found.about, "uses": found.uses, "changes": as_data(found.changes)}
    return {"pack": found.pack, **about, "entries": as_data(found.entries)}
