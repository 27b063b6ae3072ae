"""The book and its cards as web pages. Each is one file that runs no script and fetches nothing."""

from __future__ import annotations

from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pygments.token import STANDARD_TYPES, Comment, Keyword, Number, String, is_token_subtype

from rondel.base.phrase import Link, Phrase, capitalised
from rondel.check.prose import is_blank
from rondel.highlight import RondelLexer
from rondel.rulebook import readme
from rondel.rulebook.book import Book

_COLOURED = (Comment, Keyword, Number, String)


def pages(book: Book, *, unfolded: bool) -> dict[str, str]:
    known = {entry.id for entry in book.entries()}
    environment = Environment(
        loader=PackageLoader("rondel.rulebook"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "linked": partial(_linked, known),
        "highlighted": partial(_highlighted, known),
        "prose": _prose,
        "capitalised": capitalised,
    }
    environment.tests["blank"] = is_blank
    environment.tests["prose"] = lambda chapter: isinstance(chapter, readme.Prose)
    context = {"book": book, "unfolded": unfolded, "contents": readme.contents(book)}
    return {name: environment.get_template(name).render(context) for name in ("index.html", "cards.html")}


def _linked(known: set[str], phrase: Phrase) -> Markup:
    return Markup().join(_part(known, part) for part in phrase.parts)


def _part(known: set[str], part: str | Link) -> str:
    if isinstance(part, str):
        return part
    return (
        Markup('<a href="#{}">{}</a>').format(part.target, part.text) if part.target in known else part.text
    )


def _highlighted(known: set[str], code: Phrase) -> Markup:
    targets: dict[int, str] = {}
    at = 0
    for part in code.parts:
        if isinstance(part, Link):
            targets[at] = part.target
        at += len(part.text if isinstance(part, Link) else part)
    pieces = []
    for start, token, text in RondelLexer().get_tokens_unprocessed(str(code)):
        piece = _part(known, Link(text, targets.get(start, "")))
        style = next(
            (STANDARD_TYPES[family] for family in _COLOURED if is_token_subtype(token, family)), None
        )
        pieces.append(Markup('<span class="{}">{}</span>').format(style, piece) if style else piece)
    return Markup().join(pieces)


def _prose(prose: readme.Prose) -> Markup:
    parser = readme.parser()
    return Markup(parser.renderer.render(prose.tokens, parser.options, {}))
