"""One pack, checked together with everything it uses."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Source, Span
from rondel.model import ir
from rondel.model.pack import Pack
from rondel.model.symbols import Choice, Field, Global, Hook, Kind, Point, Procedure, Site, Symbol, Tag
from rondel.model.types import TEXT

S = TypeVar("S", bound=Symbol)

BUILT_IN = Pack("rondel", ())
NOWHERE = Span(Source("<built in>", ""), 0, 0)


class Reference(NamedTuple):
    """A place where a symbol is named, its declaration included."""

    span: Span
    symbol: Symbol


class Program:
    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.packs = pack.with_dependencies()
        self.symbols: list[Symbol] = []
        """Everything declared at the top level, by pack and then by name."""
        self._by_class: dict[type, list[Any]] = {}
        self.points: dict[Point, None] = {}
        self.references: list[Reference] = []
        self.diagnostics: list[Diagnostic] = []
        self.thing = Kind("thing", NOWHERE, BUILT_IN)
        self.name_field = self.thing.fields["name"] = Field("name", NOWHERE, BUILT_IN)
        self.name_field.column.type = TEXT

    def add(self, symbol: Symbol) -> None:
        self.symbols.append(symbol)
        for sort in type(symbol).__mro__:
            self._by_class.setdefault(sort, []).append(symbol)

    def every(self, sort: type[S]) -> list[S]:
        return list(self._by_class.get(sort, ()))

    @cached_property
    def declared(self) -> dict[str, Tag | Procedure]:
        """What the name in a tag's or a plan's value stands for."""
        return {each.qualified: each for each in self.symbols if isinstance(each, Tag | Procedure)}

    @cached_property
    def globals(self) -> list[Global]:
        """In the order that they get their values: plans last, since their defaults may read the others."""
        return sorted(
            self.every(Global), key=lambda each: any(p.type.form == "plan" for p in ir.walk(each.initial))
        )

    @cached_property
    def attached(self) -> dict[Hook, tuple[Procedure, Site | Choice]]:
        """Where each rule is attached. Ask only once all are."""
        return {
            hook: (procedure, place)
            for procedure in self.every(Procedure)
            for place in procedure.places()
            for hook in place.hooks
        }

    def describe_place(self, span: Span) -> str:
        """The declaration that a place is in, such as "the tag Sharp"."""
        for symbol in self.symbols:
            if any(node.span.holds(span) for node in (symbol.node, *(n for _, n in symbol.extensions))):
                name = f'"{symbol.name}"' if symbol.sort == "test" else f"`{symbol.name}`"
                return f"the {symbol.sort} {name}"
        return "the expression"

    @property
    def errors(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]
