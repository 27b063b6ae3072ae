"""Arranges a pack's entries into the chapters of a rulebook.

The book holds the pack's own declarations, those that it changes, and the tags and things that those rely on.
Each chapter in turn takes the entries for players that belong in it. The rest are the workings, which only
the authors' book has.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Literal

from rondel.base.phrase import Phrase, capitalised, words
from rondel.check.prose import block_of, is_blank
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.rulebook import wording
from rondel.rulebook.audience import Audience, is_marked
from rondel.rulebook.cards import Card, make_cards
from rondel.rulebook.describe import describe
from rondel.rulebook.entries import Entry
from rondel.rulebook.index import Index, granted, pack_title
from rondel.syntax import ast

Layout = Literal["entries", "rows", "changes"]


@dataclass
class Group:
    title: str
    entries: list[Entry]
    lead: Entry | None = None
    """The kind that the entries share, when the book holds it."""
    about: Phrase = field(default_factory=Phrase)
    meanings: dict[str, Phrase] = field(default_factory=dict)
    """For things, `about` describes their kind, and these its fields, by label."""

    @property
    def legend(self) -> list[tuple[str, Phrase]]:
        return [(label, self.meanings[label]) for label in self.columns if self.meanings.get(label)]

    @property
    def columns(self) -> list[str]:
        """The figures that are not blank all the way down."""
        stats = (item for entry in self.entries for item in entry.stats.items())
        filled = {label for label, value in stats if not is_blank(value)}
        return [label for label in self.entries[0].stats if label in filled] if self.entries else []


@dataclass
class Chapter:
    id: str
    title: str
    groups: list[Group]
    layout: Layout = "entries"
    for_players: bool = True


@dataclass
class Change:
    """Something that the pack does to a pack that it uses."""

    how: Literal["replaces", "extends", "switches off", "adds a rule to", "adds an action to"]
    subject: Phrase
    base: str
    before: Phrase = field(default_factory=Phrase)
    after: Phrase = field(default_factory=Phrase)


@dataclass
class Book:
    pack: Pack
    title: str
    changes: list[Change]
    chapters: list[Chapter]
    cards: list[Card]
    readmes: list[Pack]

    def entries(self) -> Iterator[Entry]:
        for group in (group for chapter in self.chapters for group in chapter.groups):
            yield from filter(None, [group.lead, *group.entries])

    @property
    def credits(self) -> list[str]:
        pack = self.pack
        parts = (
            ("Version", pack.version),
            ("By", ", ".join(pack.authors)),
            ("Licence:", pack.licence),
            ("Builds on", ", ".join(map(pack_title, pack.uses))),
            ("Home:", pack.homepage),
        )
        return [f"{label} {value}" for label, value in parts if value]

    def borrowed_from(self, entry: Entry) -> str:
        """The title of the pack that an entry comes from, unless that is the book's own."""
        others = self.pack.with_dependencies()[:-1]
        return next((pack_title(pack) for pack in others if pack.name == entry.pack), "")


def make_book(index: Index, *, everything: bool, for_authors: bool) -> Book:
    """With `everything`, the packs that it uses are in the book too."""
    pack, symbols, audience = index.program.pack, _contents(index, everything), Audience(index)
    shown = [symbol for symbol in symbols if symbol not in audience.hidden]
    entries = {symbol: describe(index, symbol, None if for_authors else audience) for symbol in shown}

    def grouped(
        wanted: Callable[[sym.Symbol], bool], key: Callable[[sym.Symbol], sym.Symbol | str]
    ) -> list[Group]:
        """Take the wanted entries out of those left. A group under a kind takes that kind's entry too."""
        members: dict[sym.Symbol | str, list[Entry]] = {}
        for symbol in [symbol for symbol in entries if wanted(symbol)]:
            members.setdefault(key(symbol), []).append(entries.pop(symbol))
        return [
            Group(head, found) if isinstance(head, str) else _under(index, head, found, entries)
            for head, found in sorted(members.items(), key=lambda item: -len(item[1]))
        ]

    def of_sort(*sorts: str) -> Callable[[sym.Symbol], bool]:
        return lambda symbol: symbol.sort in sorts

    def of_kinds(kinds: set[sym.Kind]) -> Callable[[sym.Symbol], bool]:
        return lambda symbol: isinstance(symbol, sym.Thing) and symbol.kind in kinds

    tags = _tag_groups(entries)
    gear = grouped(of_kinds(index.gear_kinds), _kind)
    # An author's files are their topics, and each is written in an order that can be followed.
    rules = sorted(grouped(of_sort("rule", "procedure", "function"), _topic), key=lambda group: group.title)
    for group in rules:
        group.entries.sort(key=lambda entry: (entry.sources[0].within, entry.sources[0].line))
        group.title *= len(rules) > 1
    chapters = [
        Chapter("actions", "Actions", grouped(of_sort("action"), _family)),
        Chapter("rules", "Rules", rules),
        Chapter("gear", "Gear", gear, "rows"),
        Chapter("characters", "Characters", grouped(of_kinds(index.acting_kinds), _kind)),
        Chapter("things", "Other things", grouped(of_sort("thing"), _kind), "rows"),
        Chapter("tags", "Tags", tags),
        Chapter("durations", "Durations", grouped(of_sort("duration"), lambda _: "")),
        Chapter("dice", "Dice", grouped(of_sort("die"), lambda _: "")),
        Chapter("tables", "Tables", grouped(of_sort("table"), lambda _: "")),
        Chapter("settings", "Settings", grouped(of_sort("setting"), lambda _: "")),
        Chapter("terms", "Terms", grouped(of_sort("enum"), lambda _: "")),
    ]
    if for_authors:
        entries |= {symbol: describe(index, symbol) for symbol in symbols if symbol in audience.hidden}
        workings = sorted(grouped(lambda _: True, lambda each: plural(each.sort)), key=lambda g: g.title)
        chapters.append(Chapter("workings", "Workings", workings, for_players=False))
    if [group.title for group in chapters[0].groups] == ["Other actions"]:
        chapters[0].groups[0].title = ""
    changed = list(changes(index, () if for_authors else audience.hidden)) if index.games - {pack} else []
    by_id = {index.ids[symbol]: symbol for symbol in shown if isinstance(symbol, sym.Thing)}
    pieces = [by_id[entry.id] for group in gear for entry in group.entries]
    preface = [Chapter("changes", "What it changes", [], "changes")] if changed else []
    return Book(
        pack,
        pack_title(pack),
        changed,
        preface + [chapter for chapter in chapters if chapter.groups],
        list(make_cards(index, pieces, audience.hidden)),
        [each for each in (reversed(index.program.packs) if everything else [pack]) if each.readme],
    )


def _under(index: Index, head: sym.Symbol, found: list[Entry], left: dict[sym.Symbol, Entry]) -> Group:
    if not isinstance(head, sym.Kind):
        return Group(index.label(head.name), found, left.pop(head, None))
    fields = (each for each in head.all_fields().values() if each.node and not is_marked(each))
    meanings = {index.label(each.name): index.prose.text(each.node.docs, head) for each in fields}
    about = Phrase() if is_marked(head) else index.prose.description(head)
    return Group(index.label(head.name), found, None, about, meanings)


def plural(sort: str) -> str:
    return capitalised({"state": "state", "die": "dice"}.get(sort, f"{sort}s"))


def _topic(symbol: sym.Symbol) -> str:
    return capitalised(words(PurePath(symbol.node.span.source.path).stem))


def _kind(symbol: sym.Symbol) -> sym.Symbol | str:
    return symbol.kind if isinstance(symbol, sym.Template) else ""


def _family(symbol: sym.Symbol) -> sym.Symbol | str:
    return getattr(symbol, "family", None) or "Other actions"


def _tag_groups(entries: dict[sym.Symbol, Entry]) -> list[Group]:
    """Take each tag out of the entries, with its actions, and list them under every kind that it goes on."""
    groups: dict[str, list[Entry]] = {}
    for tag in [symbol for symbol in entries if isinstance(symbol, sym.Tag)]:
        found = [entries.pop(symbol) for symbol in (tag, *granted(tag)) if symbol in entries]
        for at, carrier in enumerate(dict.fromkeys(on.words[-1].text for on in tag.node.on)):
            title = "Marks on other tags" if carrier == "tag" else f"{capitalised(words(carrier))} tags"
            # Links lead to the first listing.
            listed = [replace(entry, id=f"{entry.id}--on-{at}") for entry in found] if at else found
            groups.setdefault(title, []).extend(listed)
    return [Group(*item) for item in sorted(groups.items(), key=lambda item: -len(item[1]))]


def _contents(index: Index, everything: bool) -> list[sym.Symbol]:
    """The pack's own declarations, those that it changes, and what players need to follow those."""
    pack = index.program.pack
    chosen = [symbol for symbol in index.symbols if everything or symbol.is_written_by(pack)]
    seen = set(chosen)
    for symbol in chosen:
        granter = getattr(symbol, "granted_by", None)
        named = (each.symbol for each in index.named_by(symbol))
        relied_on: list[sym.Symbol] = [*granted(symbol), *filter(None, [granter])]
        if granter or isinstance(symbol, sym.Owner | sym.Thing):
            relied_on += (each for each in named if each.sort in ("tag", "thing", "die", "duration"))
        chosen += (each for each in dict.fromkeys(relied_on) if each not in seen)
        seen.update(relied_on)
    return sorted(chosen, key=lambda symbol: (symbol.name.casefold(), symbol.qualified))


def changes(index: Index, hidden: Container[sym.Symbol] = ()) -> Iterator[Change]:
    pack = index.program.pack
    for symbol in index.symbols:
        if symbol.pack is pack:
            continue
        subject, base = Phrase.of(index.link(symbol)), pack_title(symbol.pack)
        for node in (node for by, node in symbol.changes if by is pack and symbol not in hidden):
            before = _summary(index, symbol.original, None)
            if isinstance(node, ast.Disable):
                yield Change("switches off", subject, base, before)
            else:
                yield Change("replaces", subject, base, before, _summary(index, node, symbol))
        added = [item for by, node in symbol.extensions if by is pack for item in node.items]
        after = Phrase.joined(_additions(index, added, symbol, hidden), "; ")
        if after and (symbol not in hidden or symbol.sort == "kind"):
            yield Change("extends", subject, base, after=after)
        # What a game does to a library is no news to its players.
        if isinstance(symbol, sym.Procedure) and symbol.pack in index.games:
            owners = (hook.owner for hook in symbol.all_hooks() if hook.owner.sort == "rule")
            for owner in dict.fromkeys(
                owner for owner in owners if owner.pack is pack and owner not in hidden
            ):
                yield Change("adds a rule to", subject, base, after=_named(index, owner))
            for action in (each for each in symbol.members if each.pack is pack and each not in hidden):
                yield Change("adds an action to", subject, base, after=_named(index, action))


def _named(index: Index, symbol: sym.Symbol) -> Phrase:
    return Phrase.joined(filter(None, [index.link(symbol), index.prose.description(symbol)]), ": ")


def _summary(index: Index, node: ast.Declaration, holder: sym.Symbol | None) -> Phrase:
    match node:
        case ast.Global():
            return index.prose.value(node.value)
        case ast.Die():
            return wording.faces(index, node)
    return index.prose.text(block_of(node), holder)


def _additions(
    index: Index,
    items: Iterable[ast.Line | ast.Row | ast.Word],
    holder: sym.Symbol,
    hidden: Container[sym.Symbol],
) -> Iterator[str | Phrase]:
    for_players = bool(hidden)
    for item in items:
        match item:
            case ast.Field() | ast.Procedure() if index.prose.at(item.name.span) in hidden:
                pass
            case ast.Prefer() if for_players:
                pass
            case ast.Tags() if for_players:
                uses = (use for use in item.uses if index.at(use.name.span) not in hidden)
                names = Phrase.joined(found.name for use in uses if (found := wording.usage(index, use)))
                yield from [Phrase.of("Adds ", names)] * bool(names)
            case ast.Requires() if for_players and all(isinstance(part, str) for part in item.message.parts):
                yield item.message.plain
            case ast.Field():
                docs = str(index.prose.text(item.docs, holder)).rstrip(".")
                yield f"Adds {words(item.name.text)}" + (f" ({docs})" if docs else "")
            case ast.Text():
                yield index.prose.text([item], holder)
            case ast.Procedure() if action := index.at(item.name.span):
                yield Phrase.of("Grants the action ", _named(index, action))
            case ast.Word():
                yield index.prose.value(item)
            case ast.Row():
                yield item.span.text
            case _:
                yield wording.opening(item)
