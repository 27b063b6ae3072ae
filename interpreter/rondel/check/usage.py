"""What the rules were seen to use while they were checked. The warnings are worked out from it."""

from __future__ import annotations

from typing import NamedTuple

from rondel.base.source import Span
from rondel.model import ir
from rondel.model import symbols as sym


class Comparison(NamedTuple):
    """A comparison, an `in`, or the `showing` of a reroll."""

    span: Span
    value: ir.Op
    owner: sym.Symbol
    procedure: sym.Procedure | None


class TagUse(NamedTuple):
    span: Span
    arguments: tuple[ir.Expr, ...]
    owner: sym.Symbol


class Usage:
    def __init__(self) -> None:
        self.callers: dict[sym.Procedure, dict[sym.Procedure | None, None]] = {}
        """What calls each procedure; None stands for anything outside a procedure."""
        self.has_menu = False
        self.in_menu: set[sym.Procedure] = set()
        self.read: set[Span] = set()
        """Where each parameter, value and letter that something reads is declared."""
        self.asked: set[sym.Symbol] = set()
        """Tags that something looks for."""
        self.comparisons: list[Comparison] = []
        self.tag_uses: dict[sym.Symbol, list[TagUse]] = {}
