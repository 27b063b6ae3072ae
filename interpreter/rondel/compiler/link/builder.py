"""Writes the body of one routine, moving every roll, draw and procedure call into a statement of its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rondel.compiler.link import desugar
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import NUMBER, POOL, Type
from rondel.runtime import operations

if TYPE_CHECKING:
    from rondel.compiler.link.linker import Linker

_GROWING = frozenset({"tuple", "concat", "merge", "filled", "with_item", "with_nth"})


class Builder:
    def __init__(self, linker: Linker, routine: ir.Routine) -> None:
        self.linker = linker
        self.routine = routine
        self.tracing = linker.tracing
        self.span = routine.span
        self.calls: dict[ir.Routine, None] = {}
        self.procedure: sym.Procedure | None = None
        self.only_asking = False
        """Give the reason for a refusal, and do nothing."""
        self.leave: Callable[[], ir.Block] = tuple
        """What `cancel` does."""
        self.busy: list[ir.Var] = []
        self._out: list[ir.Statement] = []

    # ------------------------------------------------------------ statements

    def block(self, statements: ir.Block) -> ir.Block:
        outer, span, self._out = self._out, self.span, []
        self.write(*statements)
        written, self._out, self.span = tuple(self._out), outer, span
        return written

    def write(self, *statements: ir.Statement) -> None:
        for statement in statements:
            self.span = statement.span
            if (plain := self._plain(statement)) is not None:
                self._out.append(plain)

    def _plain(self, s: ir.Statement) -> ir.Statement | None:
        match s:
            case ir.Assign(span, var, value):
                if var.reach == "shared":
                    self.linker.learn(("changed", var))
                return ir.Assign(span, var, self.value(value))
            case ir.If(span, condition, then, otherwise):
                test = self.value(condition)
                if not isinstance(test, ir.Const):
                    then, otherwise = self.block(then), self.block(otherwise)
                    return ir.If(span, test, then, otherwise) if then or otherwise else None
                self.write(*(then if test.value else otherwise))
            case ir.For(span, var, source, body):
                entries = self.value(source)
                empty = isinstance(entries, ir.Const) and not entries.value
                return None if empty else ir.For(span, var, entries, self.block(body))
            case ir.Loop():
                return s._replace(body=self.block(s.body))
            case ir.Break():
                return s
            case ir.Return(span, value):
                return ir.Return(span, self.value(value))
            case ir.Fail():
                return s._replace(message=self.value(s.message))
            case ir.Store(span, column, key, value):
                key, *stored = self.values((key,) if value is None else (key, value))
                return ir.Store(span, column, key, stored[0] if stored else None)
            case ir.Note(span, kind, text) if self.tracing:
                parts = (part and self.value(part) for part in (s.rule, s.before, s.after))
                return ir.Note(span, kind, self.value(text), *parts)
            case ir.Signal() if self.tracing:
                return s._replace(args=self.values(s.args))
            case ir.Nested(span, body) if self.tracing:
                return ir.Nested(span, self.block(body))
            case ir.Nested(_, body):
                self.write(*body)
            case ir.Exclusive(span, flag, body):
                self.busy.append(flag)
                self.write(ir.Assign(span, flag, ir.TRUE), *body, ir.Assign(span, flag, ir.FALSE))
                self.busy.pop()
            case ir.Do(_, call):
                self.value(call)
            case ir.Note() | ir.Signal():
                pass
            case _:
                self.write(*desugar.statement(self, s))
        return None

    # ------------------------------------------------------------ expressions

    def keep(self, value: ir.Expr) -> ir.Expr:
        """Work a linked expression out now, so that later statements cannot change it."""
        if isinstance(value, ir.Const) or (isinstance(value, ir.Var) and value.reach == "column"):
            return value
        var = ir.Var("", value.type)
        self._out.append(ir.Assign(self.span, var, value))
        return var

    def pinned(self, value: ir.Expr) -> ir.Expr:
        """Link an expression so that it can be used several times, with nothing changing between."""
        linked = self.value(value)
        return linked if isinstance(linked, ir.Var) else self.keep(linked)

    def _apart(self, value: ir.Expr) -> tuple[ir.Block, ir.Expr]:
        """A linked expression, and the statements that must run before it."""
        outer, self._out = self._out, []
        linked = self.value(value)
        before, self._out = tuple(self._out), outer
        return before, linked

    def values(self, values: Sequence[ir.Expr]) -> tuple[ir.Expr, ...]:
        """Several expressions, worked out from left to right."""
        linked: list[ir.Expr] = []
        for value in values:
            before, plain = self._apart(value)
            if before:
                linked = [self.keep(earlier) for earlier in linked]
                self._out += before
            linked.append(plain)
        return tuple(linked)

    def value(self, value: ir.Expr) -> ir.Expr:
        match value:
            case ir.Const():
                return value
            case ir.Var():
                return self._variable(value)
            case ir.Call(ir.Routine() as routine, args, type_):
                return self._call(routine, self.values(args), type_)
            case ir.Each():
                return _bounded(self._each(value))
            case ir.Op("and" | "or" | "if" | "otherwise"):
                return self._lazy(value)
            case ir.Op("roll", (dice,), type_):
                return self._roll(self.value(dice), type_)
            case ir.Op("pick", args, type_):
                hand = ir.Var("", type_)
                self._out.append(ir.Draw(self.span, hand, *self.values(args)))
                self.write(ir.Note(self.span, "draw", ir.text_of((hand,))))
                return hand
            case ir.Op(name, args, type_) if name in operations.TEMPLATES:
                linked = operations.folded(ir.Op(name, self.values(args), type_))
                return _bounded(linked) if name in _GROWING else linked
        return self.value(desugar.expression(self, value))

    def _variable(self, var: ir.Var) -> ir.Expr:
        linker = self.linker
        if var.reach == "column":
            linker.learn(("read", var))
        elif var in linker.starting:
            start = self.value(linker.starting[var])
            if not linker.known(("changed", var)):
                return ir.Const(start.value, var.type) if isinstance(start, ir.Const) else start
            linker.initial[var] = start
        return var

    def _call(self, routine: ir.Routine, args: tuple[ir.Expr, ...], type_: Type) -> ir.Expr:
        self.calls[routine] = None
        if routine.pure:
            return ir.Call(routine, args, type_)
        result = ir.Var("", type_)
        self._out.append(ir.Invoke(self.span, result, routine, args))
        return result

    def _roll(self, dice: ir.Expr, type_: Type) -> ir.Expr:
        if not self.tracing:
            self._out.append(ir.Throw(self.span, result := ir.Var("", type_), dice))
            return result
        dice, pool = self.keep(dice), ir.Var("", POOL)
        self._out.append(ir.Throw(self.span, pool, dice))
        self.write(ir.Note(self.span, "roll", ir.text_of((dice,)), after=ir.text_of((pool,))))
        return pool if type_ == POOL else ir.op("total", pool, type=NUMBER)

    def _lazy(self, value: ir.Op) -> ir.Expr:
        """Operators that work out only the side they need."""
        first = self.value(value.args[0])
        sides = [self._apart(side) for side in value.args[1:]]
        if not any(before for before, _ in sides):
            return operations.folded(value._replace(args=(first, *(side for _, side in sides))))
        result = ir.Var("", value.type)
        arms = [(*before, ir.Assign(self.span, result, side)) for before, side in sides]
        if value.name != "if":
            self._out.append(ir.Assign(self.span, result, first))
            first = (
                result if value.name == "and" else ir.op("not" if value.name == "or" else "is_none", result)
            )
        self._out.append(ir.If(self.span, first, *arms))
        return result

    def _each(self, each: ir.Each) -> ir.Expr:
        source = self.value(each.source)
        (to_test, where), (to_order, order), (to_result, result) = (
            ((), None) if part is None else self._apart(part)
            for part in (each.where, each.order, each.result)
        )
        assert result is not None
        if not (to_test or to_order or to_result):
            return ir.Each(each.var, source, where, result, order, each.type)
        span, found, key = self.span, ir.Var("", each.type), ir.Var("", NUMBER)
        entry = result if order is None else ir.op("tuple", key, result)
        adding = (
            *to_order,
            *(() if order is None else (ir.Assign(span, key, order),)),
            *to_result,
            ir.Assign(span, found, ir.op("concat", found, ir.op("tuple", entry))),
        )
        body = adding if where is None else (*to_test, ir.If(span, where, adding))
        self._out += ir.Assign(span, found, ir.EMPTY), ir.For(span, each.var, source, body)
        return found if order is None else ir.op("by_key", found, type=each.type)


def _bounded(value: ir.Expr) -> ir.Expr:
    """Hold to a limit whatever can grow much faster than the steps that build it."""
    return operations.folded(ir.op("bounded", value, type=value.type)) if _nests(value.type, 0) else value


def _nests(of: Type, depth: int) -> bool:
    """Does it hold a list within anything, or any value three deep?"""
    of = of.present
    if of.form in ("list", "deck") and depth:
        return True
    parts = [field.type for field in of.record.fields.values()] if of.form == "record" else [of.inner]
    return any(depth >= 2 or _nests(part, depth + 1) for part in parts if part)
