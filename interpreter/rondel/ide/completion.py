"""What can be written at the cursor.

The grammar gives the keywords. For names, a placeholder is put at the cursor and the pack is checked: the
checker, which knows what could have stood there, reports it as unknown. So completion and errors agree.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple, NoReturn

from rondel.base.source import Span
from rondel.check import check_pack
from rondel.check.checker import Checker, Expected, fail
from rondel.check.expressions.builtins import FUNCTIONS
from rondel.check.spelling import spelt
from rondel.ide.hover import describe, describe_builtin, summary, type_of
from rondel.ide.recovery import TITLE, WORD, Cursor, could_follow, cursor_at, recovered
from rondel.ide.surroundings import Surroundings
from rondel.ide.workspace import View, with_sources, without_tests
from rondel.model import symbols as sym
from rondel.packs import bundled_names
from rondel.syntax import ast
from rondel.syntax.parser import parse, shared_parser

# The grammar lets any line stand in any block, so it cannot say which are of use where.
_WORKING = ["let", "if", "else", "for", "while", "repeat", "stop"]
_PLAYING = [*_WORKING, "do", "give", "take", "reroll", "remove", "say", "cancel", "expect"]
_RANKS = ["precedes", "follows"]
_RULES = ["before", "after", "instead of", *_RANKS]
_HEAD = ["value", "role", "requires", "step", "always step", "tags", *_PLAYING]
_LINE_WORDS = {
    "kind": ["active", "stacks", "tags"],
    "thing": ["tags"],
    "tag": [*_RULES, "prefer", "avoid", "stacks", "counts as", "ignores", "tags", "action"],
    "rule": _RULES,
    "tactic": ["prefer", "avoid", *_RANKS],
    "function": [*_WORKING, "return"],
    "procedure": [*_HEAD, "return"],
    "action": [*_HEAD, "return"],
    "action kind": _HEAD,
    "duration": ["counts before", "counts after", "counts from", "ends before", "ends after"],
    "scenario": ["input", "report", *_PLAYING],
    "test": ["rolls", "draws", "picks", "play", *_PLAYING],
}
_TRIES = 2


class Item(NamedTuple):
    label: str
    sort: str
    detail: str | None = None
    docs: str | None = None


class _Probe(Checker):
    candidates: tuple[Expected | None, list[str]] | None = None

    def unknown(
        self,
        what: str,
        name: str,
        span: Span,
        known: Iterable[str],
        hint: str | None = None,
        expected: Expected | None = None,
    ) -> NoReturn:
        if name.endswith((WORD, TITLE)) and not self.candidates:
            self.candidates = expected, list(known)
        fail("unknown-name", span, what)  # With an error, the checker spends no time on warnings.


def complete(view: View, offset: int) -> tuple[Span, list[Item]]:
    """The text to replace, and what could replace it, the likeliest first."""
    sources = (source for pack in view.analysis.pack.with_dependencies() for source in pack.sources)
    names = (getattr(node, "name", None) for source in sources for node in parse(source).declarations)
    cursor = cursor_at(view.source, offset, {name.text for name in names if isinstance(name, ast.Title)})
    if cursor is None:
        return Span(view.source, offset, offset), []
    items: dict[str, Item] = {}
    for item in _items(view, cursor):
        items.setdefault(item.label, item)
    return Span(view.source, cursor.start, offset), list(items.values())


def _items(view: View, cursor: Cursor) -> Iterator[Item]:
    if cursor.before and cursor.before[0].text == "use" and cursor.before[0].start == cursor.line_start:
        near = [pack.name for pack in view.analysis.pack.with_dependencies()[:-1]]
        yield from (Item(name, "pack") for name in [*near, *bundled_names()])
        return
    terminals, starts_line = could_follow(cursor)
    keywords = [text for text, terminal in shared_parser().lexer.keywords.items() if terminal in terminals]
    capitalised = bool(cursor.typed) and not cursor.typed[0].islower() and cursor.typed[0] != "_"
    only_titles = "NAME" not in terminals or cursor.previous in ("has", "no", "give")
    if capitalised or (only_titles and "TITLE" in terminals):
        placeholder = TITLE
    else:
        placeholder = f"{WORD}()" if cursor.previous in ("do", "can") else WORD
    found = _probe(view, cursor, placeholder) if terminals & {"NAME", "TITLE"} else None
    if found:
        checker, around = found
        if starts_line and cursor.start > cursor.line_start:
            keywords = _line_words(around)
        if fields := around.copy_fields():
            yield from (_item(around, name, field) for name, field in fields.items())
        elif checker.candidates:
            yield from _names(around, *checker.candidates, cursor, starts_line)
        elif placeholder == TITLE and isinstance(around.nodes[-1], ast.Give | ast.Take):
            yield from _titles(around, around.visible("titles"))
    if not capitalised:
        yield from (Item(word, "keyword") for word in sorted(keywords))


def _probe(view: View, cursor: Cursor, placeholder: str) -> tuple[_Probe, Surroundings] | None:
    found = None
    for source in islice(recovered(cursor, placeholder), _TRIES):
        pack = with_sources(view.analysis.pack, {view.source: source}.get)
        checker = check_pack(without_tests(pack, source), _Probe, warn=False)
        assert isinstance(checker, _Probe)
        found = checker, Surroundings(checker, Span(source, cursor.start, cursor.start + len(WORD)))
        if checker.candidates:
            break
    return found


def _line_words(around: Surroundings) -> list[str]:
    sort = ast.sort_of(around.nodes[0])
    if len(around.nodes) <= 2 or sort in ("table", "die"):
        return _LINE_WORDS.get(sort, [])
    if sort in ("function", "test"):
        return _LINE_WORDS[sort]
    return [*_PLAYING, *["return"] * (sort in ("procedure", "action"))]


def _names(
    around: Surroundings, expected: Expected | None, known: list[str], cursor: Cursor, starts_line: bool
) -> Iterator[Item]:
    titles = around.visible("titles")
    if around.span.text == TITLE:
        yield from _titles(around, {name: titles[name] for name in known if name in titles})
        return
    if expected == "durations":
        durations, plural = around.visible("durations"), "s" * (cursor.previous not in ("1", "duration"))
        yield from (_item(around, name + plural, durations[name]) for name in known if name in durations)
        return
    meanings = around.meanings()
    if cursor.closers == "}":
        faces = (name for name in known if isinstance(meanings.get(name), sym.Die | sym.Member))
        yield from (_item(around, name, meanings[name]) for name in faces)
        return
    if expected == "types":
        meanings |= around.visible("types")
    doing = cursor.previous in ("do", "can")
    for name in known:
        symbol = meanings.get(name)
        if expected == "expression" and name in ("true", "false", "none"):
            continue
        if (cursor.previous == "on" or isinstance(around.nodes[-1], ast.Tag)) and isinstance(
            symbol, sym.Enum | sym.Record
        ):
            continue
        if doing and getattr(symbol, "sort", None) not in ("action", "procedure"):
            continue
        if not (starts_line and expected == "expression" and isinstance(symbol, sym.Member | sym.Table)):
            yield _item(around, name, symbol)
    if doing:
        plans = (local for local in around.locals.values() if type_of(local).present.form == "plan")
        yield from (_item(around, local.name, local) for local in plans)
    elif expected == "expression" and not starts_line and cursor.previous != ".":
        yield from (_item(around, name, symbol) for name, symbol in around.visible("calls").items())
        yield from (
            Item(name, "function", FUNCTIONS[name].usage, describe_builtin(name)) for name in FUNCTIONS
        )
        if isinstance(around.nodes[-1], ast.Let | ast.WithFields):
            yield from (
                _item(around, n, s) for n, s in around.visible("types").items() if isinstance(s, sym.Kind)
            )
        yield from _titles(around, {n: s for n, s in titles.items() if isinstance(s, sym.Tag | sym.Thing)})


def _titles(around: Surroundings, titles: dict[str, sym.Symbol]) -> Iterator[Item]:
    return (_item(around, spelt(name), symbol) for name, symbol in titles.items() if around.fits(symbol))


def _item(around: Surroundings, label: str, symbol: sym.Symbol | None) -> Item:
    return (
        Item(label, symbol.sort, summary(symbol), describe(around.prose, symbol))
        if symbol
        else Item(label, "name")
    )
