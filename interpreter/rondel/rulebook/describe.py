"""Turns one declaration into an entry.

Every entry has a heading, a description and its source. Each sort of declaration then adds its own facts,
and last come those that the index knows: what uses it, and which packs changed it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from rondel.base.phrase import Link, Phrase, words
from rondel.base.source import Span
from rondel.check.declarations.declare import lines_of
from rondel.check.prose import is_blank, nodes_of
from rondel.model import fit
from rondel.model import symbols as sym
from rondel.rulebook import things, wording
from rondel.rulebook.audience import Audience
from rondel.rulebook.entries import Entry, Excerpt, Fact, Grid, Readers, Usage
from rondel.rulebook.index import Index, granted, pack_title, written
from rondel.rulebook.outline import outline
from rondel.rulebook.tables import table_grid
from rondel.syntax import ast

_STACKING = {
    "each copy": "every copy counts",
    "once": "only one counts",
    "once per argument": "each different value counts once",
    "highest": "only the highest counts",
}


def describe(index: Index, symbol: sym.Symbol, audience: Audience | None = None) -> Entry:
    """With an `audience`, as players see it: it names nothing that their book leaves out."""
    entry = Entry(
        id=index.ids[symbol],
        name=symbol.name,
        title=wording.tag_name(symbol) if isinstance(symbol, sym.Tag) else index.title(symbol),
        sort=symbol.sort,
        pack=symbol.pack.name,
        heading=wording.opening(symbol.node),
        text=index.prose.description(symbol),
        sources=[_excerpt(index, node.span) for _, node in nodes_of(symbol)],
    )
    describer = _Describer(index, entry, audience)
    match symbol:
        case sym.Owner():
            describer.owner(symbol)
        case sym.Procedure():
            describer.procedure(symbol)
        case sym.Thing():
            describer.thing(symbol)
        case sym.Kind() | sym.Record():
            describer.shape(symbol)
        case sym.Table():
            entry.grid = table_grid(index, symbol)
        case sym.Enum():
            describer.fact("One of", map(words, symbol.members))
        case sym.Global():
            describer.fact("Value", [index.prose.value(symbol.node.value)])
        case sym.Die():
            describer.fact("Faces", [wording.faces(index, symbol.node)])
        case sym.Duration():
            describer.duration(symbol)
        case sym.Scenario():
            describer.scenario(symbol)
    describer.context(symbol)
    return entry


def _excerpt(index: Index, span: Span) -> Excerpt:
    # From the margin, so that a `replace` is part of it.
    whole = span._replace(start=span.source.line_starts[span.line - 1])
    return Excerpt(span.source.path, span.line, index.files[span.source], index.code(whole))


class _Describer:
    def __init__(self, index: Index, entry: Entry, audience: Audience | None) -> None:
        self.index = index
        self.entry = entry
        self.hidden = audience.hidden if audience else set()
        self.shown: Callable[[Iterable[sym.Symbol]], Iterable[sym.Symbol]] = (
            audience.standing_for if audience else list
        )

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
        shown = (symbol for symbol in symbols if symbol not in self.hidden)
        spelt = (self.index.link(symbol, symbol.name if readers == "authors" else None) for symbol in shown)
        self.fact(label, spelt, readers=readers)

    def context(self, symbol: sym.Symbol) -> None:
        """Who names it, and what other packs have done to it."""
        users = self.index.users[symbol]
        if isinstance(symbol, sym.Table | sym.Global | sym.Die | sym.Duration):
            self.links("Used in", self.shown(user for user in users if user not in self.index.advisers))
        elif not isinstance(symbol, sym.Kind):  # Nearly everything names a kind.
            self.links("Named in", users, readers="authors")
        if isinstance(symbol, sym.Owner | sym.Procedure):
            self._relies_on(symbol)
        if symbol.home is not symbol.pack:
            self.fact("Replaced by", [pack_title(symbol.home)])
        self.fact(
            "Extended by", (pack_title(pack) for pack, _ in symbol.extensions if pack is not symbol.home)
        )
        if isinstance(symbol, sym.Owner) and symbol.disabled:
            packs = (pack for pack, node in symbol.changes if isinstance(node, ast.Disable))
            self.fact("Switched off by", map(pack_title, packs))

    def _relies_on(self, symbol: sym.Symbol) -> None:
        """Its tables, dice and settings, and those of helpers with no description to send a player to."""
        named = [symbol]
        for user in named:
            is_helper = user.sort == "function" and not user.docs and user.pack is symbol.pack
            if user is symbol or (is_helper and user not in self.index.advisers):
                found = dict.fromkeys(each.symbol for each in self.index.named_by(user))
                named += [each for each in found if each not in named]
        self.links("Tables", (each for each in named if each.sort == "table"))
        self.links("Dice", (each for each in named if each.sort == "die"))
        settings = (
            Phrase.of(self.index.link(each), ": ", self.index.prose.value(each.node.value))
            for each in named
            if each.sort == "setting" and each not in self.hidden
        )
        self.fact("Settings", settings, between=" · ")

    def owner(self, owner: sym.Owner) -> None:
        self.links("Affects", self.index.hooked[owner], readers="authors" if owner.sort == "rule" else "all")
        if isinstance(owner, sym.Tag):
            self._tag(owner)
        self.links("Applies after", owner.follows)

    def _tag(self, tag: sym.Tag) -> None:
        index = self.index
        self.entry.tags = wording.carried(index, [tag], self.hidden)
        if len(tag.kinds) > 1:
            self.fact("Goes on", (words(kind.name) for kind in tag.kinds), between=" or ")
        self.links("Grants", granted(tag))
        auras = [hook for hook in tag.hooks if hook.is_aura]
        reaches = (
            f"acts from {words(hook.role.name)} that has it, whoever is acting" for hook in auras if hook.role
        )
        self.fact("Aura", reaches, between=" · ")
        variants: dict[str, tuple[Usage, list[Link]]] = {}
        carriers: list[sym.Symbol] = []
        givers: list[sym.Symbol] = []
        for user in index.users[tag]:
            for line in ast.walk(tuple(node for _, node in nodes_of(user))):
                for use in self._uses(line, tag) if user.sort != "scenario" else ():
                    (carriers if isinstance(line, ast.Tags | ast.Init) else givers).append(user)
                    fixed = use.arguments and all(self._is_literal(each) for each in use.arguments)
                    links = [index.link(each) for each in self.shown([user])]
                    if fixed and links and (usage := wording.usage(index, use)):
                        variants.setdefault(str(usage.name), (usage, []))[1].extend(links)
        for name in sorted(variants, key=lambda name: (len(name), name)):
            usage, links = variants[name]
            usage.carriers = Phrase.joined(dict.fromkeys(links))
            self.entry.variants.append(usage)
        among = ", the highest first" * tag.highest_first
        among += (
            "" if not auras else ", among all who have it" if tag.own_stacking else ", on each who has it"
        )
        self.fact(
            "Copies",
            [_STACKING[tag.stacking if tag.params or tag.stacking == "each copy" else "once"] + among],
            readers="all" if tag.own_stacking else "authors",
        )
        if not variants or {index.link(user) for user in self.shown(carriers)} - {
            link for _, links in variants.values() for link in links
        }:
            self.links("Found on", self.shown(carriers))
        self.links("Comes from", (each for each in self.shown(givers) if each is not tag or not self.hidden))

    def _is_literal(self, node: ast.Expr) -> bool:
        is_member = isinstance(node, ast.Word) and any(
            node.text in enum.members for enum in self.index.program.every(sym.Enum)
        )
        return is_member or self.index.prose.is_fixed(node)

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
        entry.tags = wording.carried(index, list(related), self.hidden)
        if (tag := procedure.granted_by) and tag not in self.hidden:
            self.fact("Granted by", [Phrase.of(index.link(tag), ", which is switched off" * tag.disabled)])
        if procedure.family:
            self._figures(related)
        requirements = (line for line in procedure.node.body if isinstance(line, ast.Requires))
        refusals = (wording.refusal(index, line, procedure) for line in requirements)
        self.fact("Refusals", refusals, between=" · ", readers="players")
        next_ones = {name for place in entry.outline.places for name in place.goes_on_to}
        named = (each.symbol for each in index.named_by(procedure) if isinstance(each.symbol, sym.Procedure))
        self.links(
            "Leads to",
            (each for each in named if each is not procedure and {each.name, each.qualified} & next_ones),
            readers="players",
        )
        hooks = [hook for hook in written(procedure.all_hooks()) if hook.form != "prefer"]
        self.links(
            "Changed by",
            sorted(self.shown(hook.owner for hook in hooks), key=lambda owner: owner.name),
            readers="players",
        )
        self.links("Durations", (tick.duration for each in related for tick in each.ticks), readers="players")
        self.links("Actions", procedure.members, readers="authors")

    def _figures(self, related: list[sym.Procedure]) -> None:
        """Where the values that every action of a kind has, such as its cost, start for this one."""
        starts = {
            line.name.text: line.value
            for each in related
            for line in each.node.body
            if isinstance(line, ast.Value)
        }
        for name, site in related[0].sites.items():
            if site.sort == "value" and starts[name].span.text != "false":
                start = starts[name]
                plain = isinstance(start, ast.Word) or self._is_literal(start)
                shown = self._fixed(start, related[-1].sites.get(name)) if plain else self._varying(start)
                self.entry.stats[self.index.label(name)] = shown

    def _fixed(self, node: ast.Expr, own: sym.Site | None) -> Phrase:
        """A plain start, with the tags and rules that change it for this action alone."""
        start = self.index.prose.value(node)
        hooks = own.hooks if own and own.inherited else []
        owners = dict.fromkeys(
            map(self.index.link, self.shown(h.owner for h in hooks if not h.owner.disabled))
        )
        if not owners:
            return start
        changers = Phrase.joined(owners, " or ")
        if is_blank(start):
            return Phrase.of("set by ", changers, ", otherwise ", start)
        return Phrase.of(start, ", unless changed by ", changers)

    def _varying(self, node: ast.Expr) -> Phrase:
        named = (each.symbol for each in self.index.within(node.span))
        tables = [each for each in named if each.sort == "table" and each not in self.hidden]
        links = Phrase.joined(map(self.index.link, tables))
        return Phrase.of("varies, see ", links) if tables else Phrase.of("varies")

    def thing(self, thing: sym.Thing) -> None:
        self.entry.stats = things.stats(self.index, thing, self.hidden)
        self.entry.tags = wording.carried(self.index, list(reversed(thing.lineage())), self.hidden)

    def shape(self, shape: sym.Kind | sym.Record) -> None:
        index = self.index
        fields = shape.all_fields() if isinstance(shape, sym.Kind) else shape.fields
        rows = [
            [
                Phrase.of(name),
                Phrase.of("active " * field.active, str(field.type)),
                index.prose.starting(shape, field)
                if isinstance(shape, sym.Kind)
                else index.prose.default(field),
                index.prose.text(field.node.docs, shape),
            ]
            for name, field in fields.items()
            if field.node
        ]
        self.entry.grid = Grid(["Field", "Type", "Starts as", "Meaning"], rows) if rows else None
        if isinstance(shape, sym.Kind):
            self.entry.tags = wording.carried(index, [shape])
            self.links("A kind of", (parent for parent in shape.lineage()[1:] if parent.node))
            self.links("Kinds", (child for child in shape.children if isinstance(child, sym.Kind)))
            self.links(
                "Takes the tags",
                (tag for tag in index.program.every(sym.Tag) if fit.goes_on(tag, shape)),
                readers="authors",
            )

    def duration(self, duration: sym.Duration) -> None:
        ticks = [line for _, line in lines_of(duration) if isinstance(line, ast.Tick)]
        for verb in "Counts", "Ends":
            lines = (line for line in ticks if line.how.text.startswith(verb.lower()))
            self.fact(verb, (wording.tick(self.index, line, self.hidden) for line in lines), between=" · ")

    def scenario(self, scenario: sym.Scenario) -> None:
        rows = [
            [
                Phrase.of(name),
                Phrase.of(local.node.value.span.text),
                self.index.prose.text(local.node.docs, scenario),
            ]
            for name, local in scenario.inputs.items()
        ]
        self.entry.grid = Grid(["Input", "Default", "Meaning"], rows) if rows else None
        self.fact("Reports", scenario.reports)
