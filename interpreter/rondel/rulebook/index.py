"""Who names whom in a program, and what each declaration is called in a book.

The checker's references are sorted by place, so those inside any stretch of source are found by bisection.
That links a declaration's code, tells who uses it, and shows which kinds are gear and which act.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, takewhile
from pathlib import PurePath

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.base.phrase import Link, Phrase, capitalised, words
from rondel.base.source import Source, Span
from rondel.base.suggest import closest, did_you_mean
from rondel.check.prose import Prose, given_fields, nodes_of
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.model.program import Program, Reference
from rondel.syntax import ast

_WORD = re.compile(r"(?:[A-Z]\.){2,}|[^\W\d_]{2,}")


def file_names(pack: Pack) -> dict[Source, str]:
    """Each file's path from the folder that holds them all."""
    paths = {source: PurePath(source.path).parts for source in pack.sources}
    levels = zip(*(parts[:-1] for parts in paths.values()), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return {source: "/".join(parts[shared:]) for source, parts in paths.items()}


def pack_title(pack: Pack) -> str:
    return pack.title or capitalised(words(pack.name))


def written(hooks: list[sym.Hook]) -> list[sym.Hook]:
    return [hook for hook in hooks if not hook.grants]


def granted(symbol: sym.Symbol) -> list[sym.Procedure]:
    """A tag's actions, in the order that they are written."""
    actions = symbol.actions if isinstance(symbol, sym.Tag) else []
    return sorted(actions, key=lambda action: (action.span.source.path, action.span.start))


class Index:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.prose = Prose(program, self.link)
        self.symbols = [symbol for symbol in program.symbols if symbol.sort != "test"]
        self.files = {
            source: f"{pack.name}/{name}"
            for pack in program.packs
            for source, name in file_names(pack).items()
        }
        self._namesakes = Counter((symbol.name, type(symbol)) for symbol in self.symbols)
        self.ids = _unique_ids(self.symbols)
        self._references = _by_place(each for each in program.references if each.symbol in self.ids)
        self.users: dict[sym.Symbol, dict[sym.Symbol, Span]] = defaultdict(dict)
        """For each symbol, the others that name it, and where they first do."""
        for user in self.symbols:
            for span, symbol in self.named_by(user):
                if symbol is not user:
                    self.users[symbol].setdefault(user, span)

    @cached_property
    def advisers(self) -> set[sym.Symbol]:
        """Scenarios, tactics, and the functions that only help to make choices: none is a rule of play."""
        found = {symbol for symbol in self.symbols if symbol.sort in ("scenario", "tactic")}
        helpers = {
            each
            for each in self.program.every(sym.Procedure)
            if each.sort == "function" and self.users[each] and not each.all_hooks()
        }
        ruling = [symbol for symbol in self.symbols if symbol not in found and symbol not in helpers]
        for symbol in ruling:
            weighing = [span for _, node in nodes_of(symbol) for span in advice(node)]
            for span, named in self.named_by(symbol):
                if named in helpers and not any(each.holds(span) for each in weighing):
                    helpers.remove(named)
                    ruling.append(named)
        return found | helpers

    @cached_property
    def games(self) -> set[Pack]:
        """The packs that are more than libraries."""
        return {symbol.pack for symbol in self.symbols if symbol.sort in ("action", "thing")}

    @cached_property
    def displayed(self) -> set[sym.Symbol]:
        """What is named outside every declaration and test, which is to say by a display."""
        spans = (node.span for symbol in self.program.symbols for _, node in nodes_of(symbol))
        changes = (node.span for symbol in self.symbols for _, node in symbol.changes)
        originals = (symbol.original.span for symbol in self.symbols)
        inside = {each for span in chain(spans, changes, originals) for each in self.within(span)}
        return {each.symbol for known in self._references.values() for each in known if each not in inside}

    @cached_property
    def _field_references(self) -> dict[Source, list[Reference]]:
        return _by_place(each for each in self.program.references if isinstance(each.symbol, sym.Field))

    @cached_property
    def changed_fields(self) -> set[sym.Symbol]:
        """Those that play may give a new value."""
        playing = (each for each in self.symbols if isinstance(each, sym.Owner | sym.Procedure))
        nodes = ast.walk(tuple(node for symbol in playing for _, node in nodes_of(symbol)))
        targets = (node.target.span for node in nodes if isinstance(node, ast.Change))
        return {each.symbol for span in targets for each in self.fields_within(span)}

    @cached_property
    def varying_fields(self) -> dict[sym.Kind, set[sym.Field]]:
        """For each kind, the fields that some thing of it is given a value for."""
        found: dict[sym.Kind, set[sym.Field]] = defaultdict(set)
        for thing in self.program.every(sym.Thing):
            found[thing.kind] |= given_fields(thing)
        return found

    @cached_property
    def gear_kinds(self) -> set[sym.Kind]:
        """Those that things of another kind wield or wear."""
        kinds = self.program.every(sym.Kind)
        holding = {(holder, held) for holder in kinds for _, _, held in holder.active_fields}
        return {k for k in kinds if any(k.is_a(held) and not holder.overlaps(k) for holder, held in holding)}

    @cached_property
    def acting_kinds(self) -> set[sym.Kind]:
        actions = (each for each in self.program.every(sym.Procedure) if each.sort == "action")
        takers = {param.var.type.symbol for action in actions for param in action.params[:1]}
        return {kind for kind in self.program.every(sym.Kind) if takers & {*kind.lineage()}} - self.gear_kinds

    @cached_property
    def hooked(self) -> dict[sym.Owner, list[sym.Procedure]]:
        """What each tag, rule or tactic attaches to."""
        found: dict[sym.Owner, list[sym.Procedure]] = defaultdict(list)
        for procedure in self.program.every(sym.Procedure):
            for hook in written(procedure.all_hooks()):
                found[hook.owner].append(procedure)
        return found

    @cached_property
    def _abbreviations(self) -> dict[str, str]:
        """Words that the quoted text only ever writes in capitals, by their spelling in a name."""
        nodes = ast.walk(tuple(node for symbol in self.symbols for _, node in nodes_of(symbol)))
        texts = (part for node in nodes if isinstance(node, ast.Text) for part in node.parts)
        written = _WORD.findall(" ".join(part for part in texts if isinstance(part, str)))
        plain = {word.lower() for word in written if not word.isupper()}
        found = {word.replace(".", "").lower(): word for word in written if word.isupper()}
        return {name: word for name, word in found.items() if name not in plain}

    def label(self, name: str) -> str:
        """`take_aim` is Take aim, and `max_hp` is Max HP where descriptions write HP."""
        return capitalised(" ".join(self._abbreviations.get(word, word) for word in words(name).split(" ")))

    def title(self, symbol: sym.Symbol) -> str:
        """A name that has its capitals already is left alone. `is_fresh` is Fresh, and `rank_of` Rank."""
        if isinstance(symbol.node.name, ast.Title):
            return symbol.name
        is_asked = symbol.sort in ("function", "table")
        return self.label(re.sub(r"^is_(?=.)|(?<=.)_of$", "", symbol.name) if is_asked else symbol.name)

    def spelling(self, symbol: sym.Symbol) -> str:
        """Its name in a rule: with its pack, if another pack has one like it."""
        return symbol.qualified if self._namesakes[symbol.name, type(symbol)] > 1 else symbol.name

    def within(self, span: Span) -> list[Reference]:
        return _within(self._references, span)

    def fields_within(self, span: Span) -> list[Reference]:
        return _within(self._field_references, span)

    def named_by(self, symbol: sym.Symbol) -> list[Reference]:
        """What a tag's actions name is theirs, not the tag's."""
        inner = {each for action in granted(symbol) for each in self.within(action.original.span)}
        return [each for _, node in nodes_of(symbol) for each in self.within(node.span) if each not in inner]

    def at(self, span: Span) -> sym.Symbol | None:
        """The declaration that a written name stands for."""
        found = self.within(span)
        return found[-1].symbol if found else None

    def link(self, symbol: sym.Symbol, text: str | None = None) -> Link:
        return Link(text or (self.title(symbol) if symbol.node else symbol.name), self.ids.get(symbol, ""))

    def code(self, span: Span) -> Phrase:
        """Source text as it is written, with each declared name linked."""
        text, at = span.source.text, span.start
        parts: list[str | Link] = []
        for name, symbol in self.within(span):
            if name.start >= at:
                parts += text[at : name.start], self.link(symbol, text[name.start : name.end])
                at = name.end
        return Phrase.of(*parts, text[at : span.end])

    def find(self, name: str) -> list[sym.Symbol]:
        """What a user means by `Rend`, `game.Rend`, `hit.damage`, a field or a member. Raises UsageError."""
        spellings: list[tuple[str, sym.Symbol]] = []
        inner: list[tuple[str, sym.Symbol]] = []
        for symbol in self.symbols:
            spellings += (symbol.name, symbol), (symbol.qualified, symbol)
            for part in _parts(symbol):
                inner += [
                    (f"{lead}{part}", symbol) for lead in ("", f"{symbol.name}.", f"{symbol.qualified}.")
                ]
        for candidates in spellings, inner:
            for form in str, _loose:
                if found := [symbol for spelling, symbol in candidates if form(spelling) == form(name)]:
                    return list(dict.fromkeys(found))
        meant = closest(name, (spelling for spelling, _ in spellings + inner))
        hint = did_you_mean(meant) or "Leave out the name to list what there is."
        raise UsageError(Diagnostic("target", f"{self.program.pack.name} has no `{name}`.", hint=hint))


def _by_place(references: Iterable[Reference]) -> dict[Source, list[Reference]]:
    found: dict[Source, list[Reference]] = defaultdict(list)
    for reference in sorted({each.span: each for each in references}.values(), key=lambda r: r.span.start):
        found[reference.span.source].append(reference)
    return found


def _within(references: dict[Source, list[Reference]], span: Span) -> list[Reference]:
    known = references[span.source]
    first, last = (bisect_left(known, at, key=lambda each: each.span.start) for at in span[1:])
    return [each for each in known[first:last] if span.holds(each.span)]


def advice(declaration: ast.Declaration) -> Iterator[Span]:
    """The stretches that only weigh or list the options of a choice."""
    for node in ast.walk(declaration):
        match node:
            case ast.Prefer(span):
                yield span
            case ast.Choose(by=score) | ast.May(by=score) | ast.Param(options=score) if score:
                yield score.span


def _loose(name: str) -> str:
    return words(name.strip("`")).casefold()


def _parts(symbol: sym.Symbol) -> list[str]:
    match symbol:
        case sym.Procedure():
            outputs = (local.name for site in symbol.sites.values() for local in site.outputs)
            return [*symbol.sites, *outputs, *symbol.roles, *(choice.name for choice in symbol.choices)]
        case sym.Kind() | sym.Record():
            return list(symbol.fields)
        case sym.Enum():
            return list(symbol.members)
        case sym.Duration():
            return [f"{symbol.name}s"]
    return []


def _unique_ids(symbols: list[sym.Symbol]) -> dict[sym.Symbol, str]:
    ids: dict[sym.Symbol, str] = {}
    taken: dict[str, int] = defaultdict(int)
    for symbol in symbols:
        slug = "-".join(re.findall(r"[^\W_]+", f"{symbol.sort} {symbol.name}".lower()))
        taken[slug] += 1
        ids[symbol] = slug if taken[slug] == 1 else f"{slug}--{taken[slug]}"
    return ids
