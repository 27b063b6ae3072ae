"""Forms that the linker writes among checked code. The builder turns each into linked code."""

from __future__ import annotations

from collections.abc import Sequence

from rondel.base.source import Span
from rondel.compiler.ir import Routine
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import UNKNOWN, Type


def call(routine: Routine, args: Sequence[ir.Expr] = (), gives: Type = UNKNOWN) -> ir.Op:
    return ir.op("call", ir.Const(routine), *args, type=gives)


def store(span: Span, column: ir.Var, key: ir.Expr, value: ir.Expr) -> ir.Do:
    return ir.Do(span, ir.op("store", column, key, value))


def drop(span: Span, column: ir.Var, key: ir.Expr) -> ir.Do:
    return ir.Do(span, ir.op("store", column, key))


def append(span: Span, entries: ir.Var, entry: ir.Expr) -> ir.Assign:
    return ir.Assign(span, entries, ir.op("append", entries, entry, type=entries.type))


def fired(point: sym.Point) -> ir.Do:
    return ir.Do(point.span, ir.op("fired", ir.Const(point)))


def weighing(span: Span, body: ir.Block) -> ir.Block:
    """What fires in it is not usage."""
    return ir.Do(span, ir.op("in play", ir.FALSE)), *body, ir.Do(span, ir.op("in play", ir.TRUE))


def while_set(span: Span, flag: ir.Var, body: ir.Block) -> ir.Block:
    """The flag is true while the body runs, and is cleared if that is cancelled."""
    return ir.Do(span, ir.op("running", flag, ir.TRUE)), *body, ir.Do(span, ir.op("running", flag, ir.FALSE))
