"""A book as the texts of its files."""

from __future__ import annotations

import re
from typing import NamedTuple

from rondel.rulebook import html, markdown
from rondel.rulebook.book import make_book
from rondel.rulebook.index import Index

# Controls, and the marks that turn text around, could make a page read differently from the rules.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Rulebook(NamedTuple):
    pack: str
    title: str
    files: dict[str, str]
    """The texts of index.html, cards.html and rulebook.md."""
    entries: int
    cards: int


def lay_out(index: Index, *, everything: bool, unfolded: bool) -> Rulebook:
    """With `unfolded`, it is the authors' book, with the workings and each rule's source."""
    book = make_book(index, everything=everything, for_authors=unfolded)
    pages = html.pages(book, unfolded=unfolded) | {"rulebook.md": markdown.page(book, unfolded=unfolded)}
    files = {name: _UNSEEN.sub("\ufffd", page).rstrip("\n") + "\n" for name, page in pages.items()}
    declared = {(entry.pack, entry.sort, entry.name) for entry in book.entries()}
    return Rulebook(book.pack.name, book.title, files, len(declared), len(book.cards))
