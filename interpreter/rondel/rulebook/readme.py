"""A pack's README, sorted into chapters and made safe: no raw HTML, no images, and only web links."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rondel.model.pack import Pack
from rondel.rulebook.book import Book, Chapter
from rondel.rulebook.index import pack_title

_WEB = re.compile(r"(https?://|mailto:)", re.IGNORECASE)
_HEADINGS = {
    "authors": re.compile(r"^for (authors|developers)\b", re.IGNORECASE),
    "play": re.compile(r"^how (to play\b|.+ goes$)", re.IGNORECASE),
    "rulings": re.compile(r"\brulings?\b", re.IGNORECASE),
}


class Prose(NamedTuple):
    """A chapter of running text, whose own headings start at the third level."""

    id: str
    title: str
    tokens: list[Token]


@cache
def parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def contents(book: Book) -> list[Chapter | Prose]:
    """Every chapter in reading order, with those that the READMEs give."""
    prose: dict[str, list[Prose]] = defaultdict(list)
    for pack in book.readmes:
        for part, chapter in _chapters(pack, is_own=pack is book.pack).items():
            prose[part].append(chapter)
    return [
        *prose["play"],
        *(chapter for chapter in book.chapters if chapter.for_players),
        *prose["rulings"],
        *prose["about"],
        *(chapter for chapter in book.chapters if not chapter.for_players),
    ]


def _chapters(pack: Pack, *, is_own: bool) -> dict[str, Prose]:
    tokens = parser().parse(pack.readme or "")
    if tokens and tokens[0].tag == "h1":
        del tokens[:3]
    name, suffix = pack_title(pack), "" if is_own else f"-{pack.name}"
    chapters = {}
    for part, found in _split(tokens).items():
        title = f"About {name}"
        if part != "about":
            # The chapter's title takes the place of its first heading.
            heading = "".join(child.content for child in found[1].children or ())
            title, found = heading if is_own else f"{heading}: {name}", found[3:]
        if found:
            chapters[part] = Prose(part + suffix, title, found)
    return chapters


def _split(tokens: list[Token]) -> dict[str, list[Token]]:
    """A section goes where its heading says, or else with the section that it is in."""
    parts: dict[str, list[Token]] = defaultdict(list)
    inside = [(0, "about")]
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            level, heading = int(token.tag[1]), tokens[at + 1].content
            inside = [each for each in inside if each[0] < level]
            named = next((part for part, pattern in _HEADINGS.items() if pattern.search(heading)), None)
            if named and inside[-1][1] != "authors":
                inside.append((level, named))
        parts[inside[-1][1]].append(_tamed(token))
    parts.pop("authors", None)
    return parts


def _tamed(token: Token) -> Token:
    if token.type in ("heading_open", "heading_close"):
        return token.copy(tag=f"h{min(max(int(token.tag[1]) + 1, 3), 6)}")
    if token.type != "inline":
        return token
    children: list[Token] = []
    kept: list[bool] = []
    for child in token.children or ():
        if child.type == "link_open":
            # A link to one of the pack's files would lead nowhere from the book.
            kept.append(bool(_WEB.match(str(child.attrs["href"]))))
        if child.type == "image":
            children.append(Token("text", "", 0, content=child.content))
        elif child.type not in ("link_open", "link_close") or (kept[-1] if child.nesting > 0 else kept.pop()):
            children.append(child)
    return token.copy(children=children)
