"""Enums, settings, dice, records, kinds, things and tables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from rondel.base.source import Span
from rondel.model import ir
from rondel.model.symbols.base import Local, Symbol
from rondel.model.types import NUMBER, TEXT, UNKNOWN, Type, list_of

Stacking = Literal["each copy", "once", "once per argument", "highest"]


class Enum(Symbol):
    sort = "enum"

    def prepare(self) -> None:
        self.members: dict[str, Member] = {}
        self.type = Type("enum", None, self)

    @cached_property
    def names(self) -> list[str]:
        return list(self.members)


class Member(Symbol):
    sort = "enum member"

    def prepare(self) -> None:
        self.value = ir.NO_VALUE


class Global(Symbol):
    """A setting, or a piece of state that belongs to no thing."""

    def prepare(self) -> None:
        self.var = ir.Var(self.name, UNKNOWN, "shared")
        self.initial: ir.Expr = ir.NO_VALUE


class Die(Symbol):
    sort = "die"

    def prepare(self) -> None:
        self.value = ir.NO_VALUE


class Field(Symbol):
    sort = "field"

    def prepare(self) -> None:
        self.column = ir.Var(self.name, UNKNOWN, "column")
        self.active = False
        self.default: ir.Expr | None = None
        """None when each thing must be given a value."""
        self.copy = ir.Var("copy", UNKNOWN)
        """For a tag's state: the copy whose arguments `default` reads."""

    @property
    def type(self) -> Type:
        return self.column.type


class Record(Symbol):
    sort = "record"

    def prepare(self) -> None:
        self.fields: dict[str, Field] = {}
        self.type = Type("record", None, self)
        self.orderable = True


class Template(Symbol):
    """What things are made from. A thing is its template's `number` and a count, packed in one int."""

    def prepare(self) -> None:
        self.parent: Template | None = None
        self.children: list[Template] = []
        self.number = 0
        self.values: dict[Field, ir.Expr] = {}
        self.entries: list[tuple[Field, ir.Expr, ir.Expr]] = []
        self.tags: list[ir.Expr] = []

    def lineage(self) -> list[Template]:
        """This and its ancestors, nearest first."""
        found: list[Template] = [self]
        while found[-1].parent:
            found.append(found[-1].parent)
        return found

    def descendants(self) -> list[Template]:
        """This and all that is made from it."""
        found: list[Template] = [self]
        for template in found:
            found += template.children
        return found

    def is_a(self, other: Symbol | None) -> bool:
        return other in self.lineage()

    def is_broken(self) -> bool:
        return any(template.broken for template in self.lineage())

    def overlaps(self, other: Template) -> bool:
        return self.is_a(other) or other.is_a(self)

    @property
    def kind(self) -> Kind:
        return next(template for template in self.lineage() if isinstance(template, Kind))

    @property
    def type(self) -> Type:
        return Type("thing", None, self.kind)

    def recipe(
        self,
    ) -> tuple[dict[Field, ir.Expr | None], list[tuple[Field, ir.Expr, ir.Expr]], list[ir.Expr]]:
        """The values, entries and tags that a new thing starts with. A child's outweigh its parent's."""
        values = {field: field.default for field in self.all_fields().values()}
        values[self.all_fields()["name"]] = ir.Const(self.name, TEXT)
        entries: list[tuple[Field, ir.Expr, ir.Expr]] = []
        for each in reversed(self.lineage()):
            values |= each.values
            entries = [entry for entry in entries if entry[0] not in each.values] + each.entries
        return values, entries, [tag for each in reversed(self.lineage()) for tag in each.tags]

    def all_fields(self) -> dict[str, Field]:
        kinds = [template for template in reversed(self.lineage()) if isinstance(template, Kind)]
        return {name: field for kind in kinds for name, field in kind.fields.items()}


class Kind(Template):
    sort = "kind"

    def prepare(self) -> None:
        super().prepare()
        self.fields: dict[str, Field] = {}
        self.stacking: Stacking | None = None
        self.holders: list[Kind] = []
        """The kinds that declare an active field of this kind."""

    @cached_property
    def anyone(self) -> Local:
        """The role that `as any KIND` names."""
        role = Local(f"any {self.name}", self.span, self.pack)
        role.sort, role.value = "aura", ir.op("every", ir.Const(self), type=list_of(self.type))
        return role

    @property
    def default_stacking(self) -> Stacking:
        kinds = (each for each in self.lineage() if isinstance(each, Kind))
        return next((kind.stacking for kind in kinds if kind.stacking), "each copy")

    @cached_property
    def active_fields(self) -> list[tuple[Kind, Field, Kind]]:
        """Each active field that a thing of this kind may have: its owner, itself, the kind it holds."""
        return [
            (owner, field, field.type.innermost.kind)
            for owner in [*reversed(self.lineage()[1:]), *self.descendants()]
            if isinstance(owner, Kind)
            for field in sorted(owner.fields.values(), key=lambda field: field.name)
            if field.active and field.type.innermost.form == "thing"
        ]

    def fields_holding(self, wanted: Kind) -> list[Field]:
        """The active fields, on things of this kind, in which there may be a `wanted` at any depth."""
        return [field for _, field, held in self.active_fields if held.may_carry(wanted)]

    def may_carry(self, wanted: Kind) -> bool:
        """Could a thing of this kind be a `wanted`, or have one among its active items?"""
        return self.overlaps(wanted) or any(kind.overlaps(wanted) for kind in self._carried)

    @cached_property
    def _carried(self) -> set[Kind]:
        """Like `is_item`, asked only once every kind has its parent and fields."""
        found: set[Kind] = set()
        waiting = [self]
        while waiting:
            new = {held for _, _, held in waiting.pop().active_fields} - found
            found |= new
            waiting += new
        return found

    @cached_property
    def is_item(self) -> bool:
        """Do things of another kind hold these? Then one is not its own bearer."""
        relatives = (each for each in (*self.lineage(), *self.descendants()) if isinstance(each, Kind))
        owners = {owner for kind in relatives for owner in kind.holders}
        holders = (
            each for owner in owners for each in (owner.descendants() if self.is_a(owner) else [owner])
        )
        return any(isinstance(holder, Kind) and not holder.overlaps(self) for holder in holders)


def common_kind(kinds: Sequence[Kind]) -> Kind:
    """The nearest that all of them are."""
    return next(each for each in kinds[0].lineage() if all(kind.is_a(each) for kind in kinds)).kind


class Thing(Template):
    sort = "thing"


class TableRow(NamedTuple):
    span: Span
    low: int | None
    high: int | None
    value: ir.Expr

    def matches(self, key: int) -> bool:
        return (self.low is None or self.low <= key) and (self.high is None or key <= self.high)


class Table(Symbol):
    sort = "table"

    def prepare(self) -> None:
        self.key = NUMBER
        self.dice: ir.Const | None = None
        self.result = UNKNOWN
        self.rows: list[TableRow] = []
        """The first that matches wins; rows from extensions come first."""
