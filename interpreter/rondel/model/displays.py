"""What a player sees of a game. No display has any part in what happens."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from rondel.base.source import Span
from rondel.model import ir
from rondel.model.symbols import Symbol


class Line(NamedTuple):
    """`NAME = value when test`."""

    span: Span
    when: ir.Expr
    value: ir.Expr
    given: dict[str, ir.Var]
    """The names that it has besides those of its place, such as `this`."""


class Display(NamedTuple):
    """What all packs say of one subject. Of the lines for one name, the first whose `when` holds counts."""

    aspects: dict[str, list[Line]]
    rows: dict[str, list[Line]]


Displays: TypeAlias = dict[Symbol | None, Display]
"""By kind, record, enum, procedure, step or choice. None stands for the whole table."""
