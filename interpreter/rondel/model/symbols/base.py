"""What every symbol has."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from rondel.base.source import Span
from rondel.model import ir
from rondel.model.pack import Pack


class Symbol:
    sort = "name"
    """What a designer calls it: tag, kind, setting and so on."""
    gives_way = False
    """A bundled pack gained it when homebrew could already have taken its name."""

    def __init__(self, name: str, span: Span, pack: Pack, node: Any = None) -> None:
        self.name = name
        self.span = span
        self.pack = pack
        self.qualified = f"{pack.name}.{name}"
        self.original = node
        self.node = node
        """The declaration in force, which is the last `replace` if there is one."""
        self.home = pack
        """The pack that wrote `node`."""
        self.extensions: list[tuple[Pack, Any]] = []
        self.changes: list[tuple[Pack, Any]] = []
        """Every `replace` and `disable` of it."""
        self.docs = ""
        self.broken = False
        """An error is reported in it, so what it lacks may only seem to be missing."""
        self.prepare()

    def prepare(self) -> None:
        """Set the empty values that the checker fills in."""

    def is_written_by(self, pack: Pack) -> bool:
        """Does the pack declare, replace, extend or switch it off?"""
        return self.pack is pack or any(by is pack for by, _ in self.changes + self.extensions)

    def __repr__(self) -> str:
        return f"<{self.sort} {self.qualified}>"


class Local(Symbol):
    """A name inside a declaration. `sort` tells a parameter from a value, a step's output and so on."""

    def prepare(self) -> None:
        self.value: ir.Expr = ir.NO_VALUE
        self.changeable = False
        self.public = False
        """Other rules may see it."""


class Point(NamedTuple):
    """A rule or branch that tests can reach."""

    span: Span
    sort: Literal["rule", "branch", "requirement", "procedure"]
    owner: Symbol
