"""Loads the Lark grammar, and keeps its parse table in the user's cache."""

import contextlib
import hashlib
import re
from functools import cache
from pathlib import Path

from lark import Lark

from rondel.base.resources import cache_folder, data_folder

STARTS = ["declaration", "given"]


@cache
def grammar_text() -> str:
    return (data_folder("grammar") / "rondel.lark").read_text(encoding="utf-8")


@cache
def reserved_words() -> frozenset[str]:
    # Lark drops a terminal that no rule uses, so this one is read from the text.
    listed = grammar_text().partition("\nRESERVED:")[2].partition("\n\n")[0]
    return frozenset(re.findall(r'"(\w+)"', listed))


def load_parser(builder: object) -> Lark:
    """The table takes most of a second to build. A cached one is used only if it is whole."""

    def build(table: Path | None) -> Lark:
        cached = str(table) if table else False
        return Lark(
            grammar_text(), parser="lalr", lexer="basic", start=STARTS, transformer=builder, cache=cached
        )

    table = cache_folder() / f"grammar-{_digest(grammar_text().encode())[:16]}.lark"
    seal = table.with_suffix(".sha256")
    try:
        if not (table.exists() and seal.exists() and seal.read_bytes() == _seal_of(table)):
            table.parent.mkdir(parents=True, exist_ok=True)
            table.unlink(missing_ok=True)
    except OSError:
        return build(None)
    parser = build(table)
    with contextlib.suppress(OSError):
        if not seal.exists() or seal.read_bytes() != _seal_of(table):
            seal.write_bytes(_seal_of(table))
    return parser


def _seal_of(table: Path) -> bytes:
    return _digest(table.read_bytes()).encode()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
