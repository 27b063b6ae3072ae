"""Gear as playing cards, each in the largest type that fits.

A page runs no script, so the sizes are chosen here, from the lengths in `cards.css` and an estimate of where
lines break. What does not fit at the smallest size goes on to a further card. Lengths are in points.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from rondel.model import symbols as sym
from rondel.rulebook import things, wording
from rondel.rulebook.conditions import Conditions
from rondel.rulebook.entries import Usage
from rondel.rulebook.index import Index, pack_title
from rondel.rulebook.typesetting import width, wrap

_WIDTH, _HEIGHT = 156, 225
"""Inside a card's margins."""
_LEADING = 1.22
_GAP = 0.45
"""Between blocks, in ems."""
_BOLD = 1.1
"""How much wider bold or sans-serif letters may be."""
_LABEL = 0.8
_FOOTER = 7
_TITLES = [size / 2 for size in range(44, 15, -1)]
_SIZES = [size / 4 for size in range(60, 27, -1)]
_ZOOMS = [2.3, 2.0, 1.8, 1.6, 1.45, 1.3, 1.2, 1.1, 1.0]


class Figure(NamedTuple):
    label: str
    value: str

    @property
    def is_short(self) -> bool:
        return width(self.value) <= 3.2 and any(map(str.isdigit, self.value))

    @property
    def scale(self) -> float:
        return 1.7 if self.is_short else 1.1

    @property
    def width(self) -> float:
        """In ems, with its padding and the gap beside it."""
        return _BOLD * max(_LABEL * width(self.label), self.scale * width(self.value)) + 1.05


class Paragraph(NamedTuple):
    style: Literal["about", "tag", "condition"]
    name: str
    text: str


@dataclass
class Card:
    title: str
    footer: tuple[str, str]
    title_size: float
    figures: list[Figure] = field(default_factory=list)
    paragraphs: list[Paragraph] = field(default_factory=list)
    size: float = _SIZES[-1]
    zoom: float = 1
    """How much larger the figures are than the text."""

    @property
    def rows(self) -> list[list[Figure]]:
        """As few as hold the figures, and as even as they can be."""
        room, count = _WIDTH / (self.size * self.zoom), len(self.figures)
        rows = _packed(self.figures, room, count)
        even = _packed(self.figures, room, -(-count // len(rows))) if rows else []
        return even if len(even) == len(rows) else rows

    def shares(self, row: list[Figure]) -> list[float]:
        """Of a row's width: equal, if that leaves room for each."""
        is_roomy = max(each.width for each in row) * len(row) * self.size * self.zoom <= _WIDTH
        return [1 if is_roomy else round(each.width, 2) for each in row]

    def fits(self) -> bool:
        size, large = self.size, self.size * self.zoom
        height = _lines(self.title, self.title_size * _BOLD) * self.title_size * 1.15 + 4.5
        height += _lines(" ".join(self.footer), _FOOTER * _BOLD, _WIDTH - 8) * _FOOTER * _LEADING
        height += size * _GAP
        for row in self.rows:
            room = _WIDTH - large * 0.7
            if any(_breaks_a_word(each, room / large) for each in row) and size * self.zoom > _SIZES[-1]:
                return False
            labels = max(_lines(each.label, large * _LABEL * _BOLD, room) for each in row) * _LABEL
            values = max(_lines(each.value, large * each.scale * _BOLD, room) * each.scale for each in row)
            height += large * ((labels + values) * 1.15 + 0.4) + 2 + size * _GAP
        for each in self.paragraphs:
            height += size * (len(_wrapped(each, size)) * _LEADING + _GAP)
        return height <= _HEIGHT


def make_cards(index: Index, gear: list[sym.Thing], hidden: set[sym.Symbol]) -> Iterator[Card]:
    conditions = Conditions(index, hidden)
    for thing in gear:
        title, about = index.title(thing), _plain(index.prose.description(thing))
        carried = wording.carried(index, list(reversed(thing.lineage())), hidden)
        paragraphs = [
            *[Paragraph("about", "", about)] * bool(about),
            *(_paragraph("tag", usage) for usage in carried),
            *(_paragraph("condition", usage) for usage in conditions.of(thing)),
        ]
        figures = [Figure(label, _plain(value)) for label, value in things.figures(index, thing, hidden)]
        footer = index.label(thing.kind.name), pack_title(index.program.pack)
        whole = Card(title, footer, _title_size(title), figures, paragraphs)
        yield from map(_enlarged, [whole] if whole.fits() else _continued(whole))


def _plain(text: object) -> str:
    return " ".join(str(text).split())


def _paragraph(style: Literal["tag", "condition"], usage: Usage) -> Paragraph:
    return Paragraph(style, f"{usage.name}{'.' * bool(usage.text)}", _plain(usage.text))


def _lines(text: str, em: float, room: float = _WIDTH) -> int:
    return len(wrap(text, room / em))


def _wrapped(paragraph: Paragraph, size: float) -> tuple[str, ...]:
    room = _WIDTH / size - 0.7 * (paragraph.style == "condition")
    return wrap(f"{paragraph.name} {paragraph.text}".strip(), room, width(paragraph.name) * (_BOLD - 1))


def _breaks_a_word(figure: Figure, room: float) -> bool:
    return any(width(word) * figure.scale * _BOLD > room for word in figure.value.split())


def _packed(figures: list[Figure], room: float, most: int) -> list[list[Figure]]:
    rows: list[list[Figure]] = []
    for figure in figures:
        if not rows or len(rows[-1]) == most or sum(each.width for each in (*rows[-1], figure)) > room:
            rows.append([])
        rows[-1].append(figure)
    return rows


def _largest(sizes: Sequence[float], fits: Callable[[float], bool]) -> float:
    """Or else the last, which is the smallest."""
    return sizes[bisect_left(sizes, True, hi=len(sizes) - 1, key=fits)]


def _title_size(title: str) -> float:
    """On one line while that leaves it large, and then in as little height as two such lines take."""
    size = _largest(_TITLES, lambda size: _lines(title, size * _BOLD) == 1)
    return size if size >= 14 else _largest(_TITLES, lambda size: size * _lines(title, size * _BOLD) <= 28)


def _enlarged(card: Card) -> Card:
    sizes = [size for size in _SIZES if size <= max(card.title_size * 0.8, 10)]
    card.size = _largest(sizes, lambda size: replace(card, size=size).fits())
    card.zoom = next((zoom for zoom in _ZOOMS if replace(card, zoom=zoom).fits()), 1)
    return card


def _continued(whole: Card) -> list[Card]:
    """Deal what is on one card over several, which are numbered."""
    # The longest number is allowed for while they are filled.
    blank = replace(whole, footer=(f"{whole.footer[0]} · 00/00", whole.footer[1]), figures=[], paragraphs=[])
    if not replace(blank, paragraphs=[Paragraph("tag", "", "x " * 200)]).fits():
        return [whole]  # Its name alone fills a card, which will grow to hold the rest.
    cards = [blank]
    about = sum(each.style == "about" for each in whole.paragraphs)
    waiting: list[Figure | Paragraph] = [*whole.paragraphs[:about], *whole.figures, *whole.paragraphs[about:]]
    waiting.reverse()
    while waiting:
        part = waiting.pop()
        if (fuller := _with(cards[-1], part)).fits():
            cards[-1] = fuller
        elif (fresh := _with(blank, part)).fits():
            cards.append(fresh)
        else:
            start, rest = _split(cards[-1], part if isinstance(part, Paragraph) else Paragraph("tag", *part))
            cards[-1:] = _with(cards[-1], start) if start.name or start.text else cards[-1], blank
            waiting += [rest] * bool(rest.name or rest.text)
    kind, game = whole.footer
    cards = [card for card in cards if card is not blank]
    return [replace(card, footer=(f"{kind} · {at}/{len(cards)}", game)) for at, card in enumerate(cards, 1)]


def _with(card: Card, part: Figure | Paragraph) -> Card:
    if isinstance(part, Figure):
        return replace(card, figures=[*card.figures, part])
    return replace(card, paragraphs=[*card.paragraphs, part])


def _split(card: Card, paragraph: Paragraph) -> tuple[Paragraph, Paragraph]:
    """The lines that a card still has room for, and the rest."""
    lines = _wrapped(paragraph, card.size)

    def cut(count: int) -> tuple[Paragraph, Paragraph]:
        style, name, text = paragraph
        at = len("".join(lines[:count]))
        into = max(0, at - len(name) - bool(name))
        return Paragraph(style, name[:at], text[:into].strip()), Paragraph(style, name[at:], text[into:])

    counts = range(1, len(lines) + 1)
    return cut(bisect_left(counts, True, key=lambda count: not _with(card, cut(count)[0]).fits()))
