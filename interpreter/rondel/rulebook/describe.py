"""Turns one declaration into an entry."""

from __future__ import annotations

from collections.abc import Iterable

from rondel.check.declare import lines_of
from rondel.model import symbols as sym
from rondel.rulebook import things, wording
from rondel.rulebook.entries import Entry, Excerpt, Fact, Grid, Link, Phrase, Readers, Usage
from rondel.rulebook.index import Index, nodes_of, pack_title, title, words
from rondel.rulebook.outline import outline
from rondel.source import Span
from rondel.syntax import ast

_STACKING = {
    "each copy": "every copy counts",
    "once": "only one counts",
    "once per argument": "each different value counts once",
    "highest": "only the highest counts",
}


def describe(index: Index, symbol: sym.Symbol) -> Entry:
    entry = Entry(
        id=index.ids[symbol],
        name=symbol.name,
        title=wording.tag_name(symbol) if isinstance(symbol, sym.Tag) else title(symbol),
        sort=symbol.sort,
        pack=symbol.pack.name,
        heading=wording.opening(symbol.node),
        text=wording.description(index, symbol),
        sources=[_excerpt(index, node.span) for _, node in nodes_of(symbol)],
    )
    describer = _Describer(index, entry)
    match symbol:
        case sym.Owner():
            describer.owner(symbol)
        case sym.Procedure():
            describer.procedure(symbol)
        case sym.Template():
            describer.thing(symbol)
        case sym.Kind() | sym.Record():
            describer.shape(symbol)
        case sym.Table():
            entry.grid = _table(index, symbol)
        case sym.Enum():
            describer.fact("One of", map(words, symbol.members))
        case sym.Global():
            describer.fact("Value", [wording.value(index, symbol.node.value)])
        case sym.Scenario():
            describer.scenario(symbol)
    describer.context(symbol)
    return entry


def _excerpt(index: Index, span: Span) -> Excerpt:
    # From the margin, so that a `replace` is part of it.
    whole = span._replace(start=span.source.line_starts[span.line - 1])
    return Excerpt(span.source.path, span.line, index.files[span.source], index.code(whole))


class _Describer:
    def __init__(self, index: Index, entry: Entry) -> None:
        self.index = index
        self.entry = entry

    def fact(
        self,
        label: str,
        values: Iterable[str | Link | Phrase],
        *,
        between: str = ", ",
        readers: Readers = "all",
    ) -> None:
        if value := Phrase.joined(dict.fromkeys(values), between):
            self.entry.facts.append(Fact(label, value, readers))

    def links(self, label: str, symbols: Iterable[sym.Symbol], *, readers: Readers = "all") -> None:
        spelt = (self.index.link(symbol, symbol.name if readers == "authors" else None) for symbol in symbols)
        self.fact(label, spelt, readers=readers)

    def context(self, symbol: sym.Symbol) -> None:
        """Who names it, and what other packs have done to it."""
        users = self.index.users[symbol]
        if isinstance(symbol, sym.Table | sym.Global):
            self.links("Used in", (user for user in users if user.sort not in ("scenario", "tactic")))
        else:
            self.links("Named in", users, readers="authors")
        if symbol.home is not symbol.pack:
            self.fact("Replaced by", [pack_title(symbol.home)])
        self.fact(
            "Extended by", (pack_title(pack) for pack, _ in symbol.extensions if pack is not symbol.home)
        )
        if isinstance(symbol, sym.Owner) and symbol.disabled:
            packs = (pack for pack, node in symbol.changes if isinstance(node, ast.Disable))
            self.fact("Switched off by", map(pack_title, packs))

    def owner(self, owner: sym.Owner) -> None:
        hooked = [
            procedure
            for procedure in self.index.program.every(sym.Procedure)
            if any(hook.owner is owner for hook in procedure.all_hooks())
        ]
        self.links("Affects", hooked)
        if isinstance(owner, sym.Tag):
            self._tag(owner)
        self.links("Applies after", owner.follows)

    def _tag(self, tag: sym.Tag) -> None:
        index = self.index
        self.entry.tags = wording.carried(index, [tag])
        variants: dict[str, tuple[Usage, list[Link]]] = {}
        carriers: list[sym.Symbol] = []
        givers: list[sym.Symbol] = []
        for user in index.users[tag]:
            for line in ast.walk(tuple(node for _, node in nodes_of(user))):
                for use in self._uses(line, tag) if user.sort != "scenario" else ():
                    (carriers if isinstance(line, ast.Tags | ast.Init) else givers).append(user)
                    fixed = use.arguments and all(self._is_literal(each) for each in use.arguments)
                    if fixed and (usage := wording.usage(index, use)):
                        variants.setdefault(str(usage.name), (usage, []))[1].append(index.link(user))
        for name in sorted(variants, key=lambda name: (len(name), name)):
            usage, links = variants[name]
            usage.carriers = Phrase.joined(dict.fromkeys(links))
            self.entry.variants.append(usage)
        self.fact("Copies", [_STACKING[tag.stacking]], readers="all" if tag.own_stacking else "authors")
        if not variants or {index.link(user) for user in carriers} - {
            link for _, links in variants.values() for link in links
        }:
            self.links("Found on", carriers)
        self.links("Comes from", givers)

    def _is_literal(self, node: ast.Expr) -> bool:
        is_member = isinstance(node, ast.Word) and any(
            node.text in enum.members for enum in self.index.program.every(sym.Enum)
        )
        return is_member or wording.is_fixed(self.index, node)

    def _uses(self, line: object, tag: sym.Tag) -> list[ast.TagUse]:
        """Where a line puts the tag on something, rather than asking about it."""
        match line:
            case (
                ast.Tags(_, put)
                | ast.Give(_, put)
                | ast.CountsAs(_, put)
                | ast.Init(_, ast.Word(_, "tags"), put)
            ):
                uses = (each for each in ast.walk(put) if isinstance(each, ast.TagUse))
                return [use for use in uses if self.index.at(use.name.span) is tag]
        return []

    def procedure(self, procedure: sym.Procedure) -> None:
        index, entry = self.index, self.entry
        entry.outline = outline(index, procedure)
        related = [each for each in (procedure.family, procedure) if each]
        entry.tags = wording.carried(index, list(related))
        if procedure.sort != "procedure":
            self._figures(related)
        requirements = (line for line in procedure.node.body if isinstance(line, ast.Requires))
        refusals = (Phrase.of("“", wording.text(index, (line.message,)), "”") for line in requirements)
        self.fact("Refused with", refusals, between=" ", readers="players")
        next_ones = {name for place in entry.outline.places for name in place.goes_on_to}
        named = (each.symbol for each in index.named_by(procedure) if isinstance(each.symbol, sym.Procedure))
        self.links(
            "Leads to",
            (each for each in named if each is not procedure and {each.name, each.qualified} & next_ones),
            readers="players",
        )
        self.links(
            "Tables", (each.symbol for each in index.named_by(procedure) if each.symbol.sort == "table")
        )
        hooks = [hook for hook in procedure.all_hooks() if hook.form != "prefer"]
        self.links(
            "Changed by",
            sorted((hook.owner for hook in hooks), key=lambda owner: owner.name),
            readers="players",
        )
        self.links("Actions", procedure.members)

    def _figures(self, related: list[sym.Procedure]) -> None:
        """Where the values that every action of a kind has, such as its cost, start for this one."""
        if related[0].sort != "action kind":
            return
        starts = {
            line.name.text: line.value
            for each in related
            for line in each.node.body
            if isinstance(line, ast.Value)
        }
        for name, site in related[0].sites.items():
            if site.sort == "value":
                start = starts[name]
                plain = isinstance(start, ast.Word) or self._is_literal(start)
                shown = wording.value(self.index, start) if plain else self._varying(start)
                self.entry.stats[things.label(name)] = shown

    def _varying(self, node: ast.Expr) -> Phrase:
        tables = [each.symbol for each in self.index.within(node.span) if each.symbol.sort == "table"]
        links = Phrase.joined(map(self.index.link, tables))
        return Phrase.of("varies, see ", links) if tables else Phrase.of("varies")

    def thing(self, thing: sym.Template) -> None:
        self.entry.stats = things.stats(self.index, thing)
        self.entry.tags = wording.carried(self.index, list(reversed(thing.lineage())))

    def shape(self, shape: sym.Kind | sym.Record) -> None:
        index = self.index
        rows = [
            [
                Phrase.of(name),
                Phrase.of("active " * field.active, str(field.type)),
                things.default(index, field),
                Phrase.of(field.docs),
            ]
            for name, field in shape.fields.items()
        ]
        self.entry.grid = Grid(["Field", "Type", "Starts as", "Meaning"], rows) if rows else None
        if isinstance(shape, sym.Kind):
            self.entry.tags = wording.carried(index, [shape])
            self.links("A kind of", (parent for parent in shape.lineage()[1:] if parent.node))
            changes = (line for _, line in lines_of(shape) if isinstance(line, ast.Change))
            self.fact("Starts with", (line.span.text for line in changes))
            self.links("Kinds", (child for child in shape.children if isinstance(child, sym.Kind)))
            self.links(
                "Takes the tags",
                (tag for tag in index.program.every(sym.Tag) if shape.is_a(tag.on)),
                readers="authors",
            )

    def scenario(self, scenario: sym.Scenario) -> None:
        rows = [
            [Phrase.of(name), Phrase.of(local.node.value.span.text), Phrase.of(local.docs)]
            for name, local in scenario.inputs.items()
        ]
        self.entry.grid = Grid(["Input", "Default", "Meaning"], rows) if rows else None
        self.fact("Reports", scenario.reports)


def _table(index: Index, table: sym.Table) -> Grid:
    """Rows come from the checked table, so one that an extension overrides is not shown."""
    written = [row for _, node in nodes_of(table) for row in ast.walk(node) if isinstance(row, ast.Row)]
    results: dict[ast.Row, list[tuple[int | None, int | None]]] = {}
    taken: list[tuple[int | None, int | None]] = []
    for row in table.rows:
        source = next(each for each in written if each.span.holds(row.span))
        left = [(row.low, row.high)]
        for gone in taken:
            left = [rest for stretch in left for rest in _without(stretch, gone)]
        taken.append((row.low, row.high))
        if left:
            results.setdefault(source, []).extend(left)
    ordered = sorted(results.items(), key=lambda item: min(map(_start, item[1])))
    rows = [
        [
            Phrase.joined(_keys(table, *stretch) for stretch in sorted(stretches, key=_start)),
            wording.value(index, row.value),
        ]
        for row, stretches in ordered
    ]
    key = table.node.key.span.text
    return Grid([key if table.dice else things.label(key), "Result"], rows)


def _start(stretch: tuple[int | None, int | None]) -> float:
    return float("-inf") if stretch[0] is None else stretch[0]


def _without(
    stretch: tuple[int | None, int | None], gone: tuple[int | None, int | None]
) -> list[tuple[int | None, int | None]]:
    """What is left of a stretch of keys, where None is an open end."""
    (low, high), (first, last) = stretch, gone
    left: list[tuple[int | None, int | None]] = []
    if first is not None and (low is None or low < first):
        left.append((low, first - 1 if high is None else min(high, first - 1)))
    if last is not None and (high is None or high > last):
        left.append((last + 1 if low is None else max(low, last + 1), high))
    return left


def _keys(table: sym.Table, low: int | None, high: int | None) -> str:
    if table.key.form == "enum":
        return ", ".join(map(words, list(table.key.enum.members)[low : None if high is None else high + 1]))
    if low is None or high is None:
        return f"{high} or less" if low is None else f"{low} or more"
    return str(low) if low == high else f"{low}–{high}"
