"""A pack's README, made safe: no raw HTML, no images, and links only to the web."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from rondel.pack import Pack
from rondel.rulebook.index import pack_title

_WEB = re.compile(r"(https?://|mailto:)", re.IGNORECASE)
_RULINGS = re.compile(r"\brulings?\b", re.IGNORECASE)


class Prose(NamedTuple):
    """A chapter of running text, whose own headings start at the third level."""

    id: str
    title: str
    tokens: list[Token]


@cache
def parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def chapters(packs: list[Pack]) -> list[Prose]:
    """Sections headed Rulings make a chapter, and the rest of each README another."""
    rulings: list[Prose] = []
    about: list[Prose] = []
    for pack in packs:
        tokens = parser().parse(pack.readme or "")
        if tokens and tokens[0].tag == "h1":
            del tokens[:3]
        judged, rest = _split(tokens)
        name, suffix = pack_title(pack), f"-{pack.name}" if pack is not packs[0] else ""
        if judged:
            rulings.append(Prose(f"rulings{suffix}", f"Rulings: {name}" if suffix else "Rulings", judged))
        if rest:
            about.append(Prose(f"about{suffix}", f"About {name}", rest))
    return rulings + about


def _split(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    judged: list[Token] = []
    rest: list[Token] = []
    depth = skip = 0
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            level = int(token.tag[1])
            if not depth or level <= depth:
                depth = level if _RULINGS.search(tokens[at + 1].content) else 0
                if depth and not judged:
                    skip = at + 3  # The chapter's title takes this heading's place.
        if at >= skip:
            (judged if depth else rest).append(_tamed(token))
    return judged, rest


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
