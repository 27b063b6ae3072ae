"""Loads the Lark grammar, and builds its parse table unless a cache has it."""

import io
import re
from functools import cache

import lark

from rondel.base.resources import data_folder
from rondel.base.source import Cache

STARTS = ["declaration", "given", "overrule"]


@cache
def grammar_text() -> str:
    return (data_folder("grammar") / "rondel.lark").read_text(encoding="utf-8")


@cache
def words_of(terminal: str) -> frozenset[str]:
    # Lark drops a terminal that no rule uses, so these are read from the text.
    listed = grammar_text().partition(f"\n{terminal}:")[2].partition("\n\n")[0]
    return frozenset(re.findall(r'"(\w+)"', listed))


def reserved_words() -> frozenset[str]:
    return words_of("RESERVED")


def load_parser(builder: object, tables: Cache | None) -> lark.Lark:
    """The table takes most of a second to build. `builder` is pickled with it."""
    entry = "grammar", __file__, lark.__version__
    if tables and (saved := tables.get(*entry)):
        return lark.Lark.load(io.BytesIO(saved))
    parser = lark.Lark(grammar_text(), parser="lalr", lexer="basic", start=STARTS, transformer=builder)
    if tables:
        buffer = io.BytesIO()
        parser.save(buffer)
        tables.put(*entry, buffer.getvalue())
    return parser
