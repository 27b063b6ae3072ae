"""One declaration, without its place, its layout and its comments."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from typing import Any

from rondel.base.phrase import words
from rondel.base.source import Span
from rondel.check.declarations.declare import lines_of
from rondel.check.prose import given_fields, nodes_of, ungrouped
from rondel.formatting import without_spans
from rondel.model import symbols as sym
from rondel.rulebook import wording
from rondel.rulebook.describe import describe
from rondel.rulebook.index import Index
from rondel.syntax import ast
from rondel.syntax.parser import shared_parser

_BLOCKS = ("body", "docs", "rows", "faces", "then", "otherwise")
_SHOWN_NAME = "shown name"


class Portrait:
    def __init__(self, index: Index, symbol: sym.Symbol) -> None:
        self.index = index
        self.symbol = symbol

    @property
    def sort(self) -> str:
        return words(self.symbol.kind.name) if isinstance(self.symbol, sym.Thing) else self.symbol.sort

    @property
    def title(self) -> str:
        return (
            wording.tag_name(self.symbol)
            if isinstance(self.symbol, sym.Tag)
            else self.index.title(self.symbol)
        )

    @property
    def is_off(self) -> bool:
        return isinstance(self.symbol, sym.Owner) and self.symbol.disabled

    @cached_property
    def text(self) -> str:
        return str(self.index.prose.description(self.symbol))

    @cached_property
    def _parts(self) -> tuple[Any, ...]:
        """Its heading without its name, and its lines. The actions in a tag are declarations of their own."""
        node = self.symbol.node
        if not hasattr(node, "body"):
            return node._replace(name=None), *(
                item for _, each in self.symbol.extensions for item in each.items
            )
        lines = (line for _, line in lines_of(self.symbol) if not isinstance(line, ast.Procedure))
        return node._replace(name=None, body=()), *lines

    @cached_property
    def rules(self) -> object:
        """Equal for two that differ only in their words, or in an order that means nothing.

        The values of a thing and the rows of a table are left to `figures`, however they are written.
        """
        if isinstance(self.symbol, sym.Thing):
            return tuple(each.name for each in self.symbol.lineage()[1:])
        parts = _unworded(self._parts, is_block=True)
        if isinstance(self.symbol, sym.Kind):
            each = (use for part in parts for use in (part.uses if isinstance(part, ast.Tags) else [part]))
            return frozenset(map(without_spans, each))
        return without_spans(parts[0]._replace(rows=()) if isinstance(self.symbol, sym.Table) else parts)

    @cached_property
    def wording(self) -> list[str]:
        return [node.plain for node in ast.walk(self._parts) if isinstance(node, ast.Text)]

    @cached_property
    def descriptions(self) -> list[str]:
        """Its own, and those of its steps and values."""
        inner = (line for line in self._parts if isinstance(line, ast.Step | ast.Value | ast.Field))
        blocks = (line.body if isinstance(line, ast.Step) else line.docs for line in inner)
        return [
            text
            for text in (self.text, *(str(self.index.prose.text(b, self.symbol)) for b in blocks))
            if text
        ]

    @cached_property
    def lines(self) -> dict[tuple[str, ...], str]:
        """Its lines of rules, by their words and signs."""
        found: dict[tuple[str, ...], str] = {}
        for _, node in nodes_of(self.symbol):
            row = []
            for token in (*shared_parser().lexer.tokens(*node.span), None):
                if token and token.type != "NEWLINE":
                    row += [token] * (token.type != "COMMENT")
                elif row:
                    if row[0].type != "TEXT":
                        found[tuple(each.text for each in row)] = node.span.source.text[
                            row[0].start : row[-1].end
                        ]
                    row = []
        return found

    @cached_property
    def figures(self) -> dict[str, str]:
        """The numbers and the like that a rulebook prints for it, inherited ones included."""
        index, symbol = self.index, self.symbol
        if isinstance(symbol, sym.Template):
            fields = (field for field in symbol.all_fields().values() if field.node)
            lines = (line for each in reversed(symbol.lineage()) if each.node for _, line in lines_of(each))
            names = [
                line.value
                for line in lines
                if isinstance(line, ast.Change) and line.target.span.text == "name"
            ]
            found = {field.name: str(index.prose.starting(symbol, field)) for field in fields}
            return found | ({_SHOWN_NAME: str(index.prose.value(names[-1]))} if names else {})
        if isinstance(symbol, sym.Owner):
            return {}
        entry = describe(index, symbol)
        found = {label: str(value) for label, value in entry.stats.items()}
        found |= {fact.label: str(fact.value) for fact in entry.facts if fact.label in ("Value", "Faces")}
        for key, *cells in entry.grid.rows if entry.grid else ():
            shown = cells if isinstance(symbol, sym.Table) else cells[-2:-1]
            found |= dict.fromkeys(str(key).split(", "), ", ".join(map(str, shown)))
        return found

    @cached_property
    def stated(self) -> set[str]:
        """The figures that it gives itself. A new field of its kind is no news about a thing."""
        if isinstance(self.symbol, sym.Thing):
            return {field.name if field.node else _SHOWN_NAME for field in given_fields(self.symbol)}
        return set(self.symbol.fields if isinstance(self.symbol, sym.Kind) else self.figures)

    @cached_property
    def features(self) -> Counter[str]:
        """The tags that it carries, or an enum's members."""
        symbol = self.symbol
        if isinstance(symbol, sym.Enum):
            return Counter(map(words, symbol.members))
        holders = symbol.lineage() if isinstance(symbol, sym.Template) else [symbol]
        carriers: list[sym.Symbol] = [each for each in holders if hasattr(each.node, "body")]
        return Counter(str(usage.name) for usage in wording.carried(self.index, carriers))


def plain_dice(text: str) -> str:
    """`1D8` is `d8`."""
    return re.sub(r"\b(?:1|(\d*))[dD](?=[\d%F{])", r"\1d", text)


def _unworded(node: Any, *, is_block: bool = False) -> Any:
    """Without its descriptions, and without what it says in play."""
    node = ungrouped(node)
    if not isinstance(node, tuple) or isinstance(node, Span):
        return node
    if isinstance(node, ast.DiceLiteral):
        node = node._replace(text=plain_dice(node.text))
    if names := getattr(node, "_fields", None):
        pairs = zip(names, node, strict=True)
        parts: list[Any] = [
            name != "message" and _unworded(part, is_block=name in _BLOCKS) for name, part in pairs
        ]
        return type(node)(*parts)
    said = (isinstance(each, ast.Text) or getattr(each, "word", "") == "say" for each in node)
    return tuple(
        _unworded(each) for each, is_said in zip(node, said, strict=True) if not (is_block and is_said)
    )
