"""Writes the body of one routine, from checked code to linked code.

Every roll, draw and procedure call becomes a statement of its own. What stands to its left is first put in
a variable, so that the order of evaluation is kept. All that linked code lacks goes to `desugar`, which
answers in simpler checked code, helped by the operations below that only this module understands.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rondel.base.source import Span
from rondel.compiler import intrinsics
from rondel.compiler import ir as linked
from rondel.compiler.link import counting, desugar, procedures
from rondel.compiler.optimise.folding import LAZY, deciding_operand
from rondel.compiler.shortcuts import Shortcut
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import NUMBER, Type, list_of
from rondel.runtime import operations

if TYPE_CHECKING:
    from rondel.compiler.link.linker import Linker

Leaf = ir.Var | ir.Const


class Builder:
    def __init__(self, linker: Linker, routine: linked.Routine) -> None:
        self.linker = linker
        self.routine = routine
        self.span = routine.span
        self.procedure: sym.Procedure | None = None
        self.refuse: Callable[[Span, ir.Expr], ir.Statement] = ir.Return
        """What a requirement that fails does with its reason."""
        self.cancel: Callable[[], ir.Block] = tuple
        """What `cancel` does."""
        self.busy: list[ir.Var] = []
        """The flags of the rules whose bodies are being written."""
        self.in_play = not routine.pure
        """False in what only weighs up what might happen."""
        self._out: list[linked.Statement] = []

    # ------------------------------------------------------------ statements

    def block(self, statements: ir.Block) -> linked.Block:
        if not statements:
            return ()
        outer, self._out = self._out, []
        self.write(*statements)
        written, self._out = tuple(self._out), outer
        return written

    def finished(self) -> linked.Block:
        del self.refuse, self.cancel  # They lead back here: a circle would wait for the garbage collector.
        return tuple(self._out)

    def write(self, *statements: ir.Statement) -> None:
        # Here and in `value`, `match` would take several times as long.
        outer, out = self.span, self._out
        for s in statements:
            span = self.span = s.span
            if type(s) is ir.Assign:
                out.append(linked.made(linked.Assign, (span, s.var, self.value(s.value))))
            elif type(s) is ir.Do:
                self._do(s.call)
            elif type(s) is ir.If:
                self._branch(s)
            elif type(s) is ir.Return:
                out.append(linked.Return(span, self.value(s.value)))
            elif type(s) is ir.For:
                entries = self.value(s.source)
                if type(entries) is not ir.Const or entries.value:
                    out.append(linked.For(span, s.var, entries, self.block(s.body)))
            elif type(s) is ir.Loop:
                out.append(linked.Loop(span, self.block(s.body), s.counted))
            elif type(s) is ir.Break:
                out.append(linked.Break(span))
            elif type(s) is ir.Fail:
                out.append(linked.Fail(span, s.code, self.value(s.message), s.hint))
            elif simpler := desugar.statement(self, s):
                self.write(*simpler)
        self.span = outer

    def _branch(self, s: ir.If) -> None:
        test = self._just_set(self.value(s.condition))
        if type(test) is ir.Const:
            return self.write(*(s.then if test.value else s.otherwise))
        yes, no = self.block(s.then), self.block(s.otherwise)
        self._out += (linked.If(s.span, test, yes, no),) if yes or no else linked.for_its_faults(s.span, test)

    def _just_set(self, test: linked.Expr) -> linked.Expr:
        """The constant that the line before gave a variable, so that one arm need never be linked.

        That is sound because the two lines are in one block, and nothing jumps into the middle of a block.
        """
        last = self._out[-1] if self._out else None
        if type(last) is linked.Assign and last.var is test and type(last.value) is ir.Const:
            return last.value if Shortcut.DEAD_ARMS in self.linker.shortcuts else test
        return test

    def store(self, column: ir.Var, *entry: ir.Expr) -> None:
        """Given a key and a value, set that entry; given only a key, drop it."""
        key, value, *_ = *self.values(entry), None
        self._out.append(linked.made(linked.Store, (self.span, column, key, value)))

    def _do(self, value: ir.Expr) -> None:
        span, out = self.span, self._out
        match value[:2] if type(value) is ir.Op else ():
            case "store", (ir.Var() as column, *entry):
                self.store(column, *entry)
            case "fired", (ir.Const() as point,):
                out += [linked.Count(span, point.value)] if counting.is_counted(self, point.value) else ()
            case "in play", (ir.Const(in_play),):
                self.in_play = in_play
            case "running", (ir.Var() as flag, ir.Const() as starts):
                self.busy = [*self.busy, flag] if starts.value else self.busy[:-1]
                out.append(linked.Assign(span, flag, starts))
            case _:
                out += linked.for_its_faults(span, self.value(value))

    # ------------------------------------------------------------ expressions

    def keep(self, value: ir.Expr) -> Leaf:
        """Work an expression out now, so that later statements cannot change it."""
        return self._kept(self.value(value))

    def pinned(self, value: ir.Expr) -> Leaf:
        """Work an expression out once, for several uses with nothing changing between."""
        found = self.value(value)
        return found if isinstance(found, ir.Var) else self._kept(found)

    def _kept(self, value: linked.Expr) -> Leaf:
        if isinstance(value, ir.Const) or (isinstance(value, ir.Var) and value.reach == "column"):
            return value
        var = ir.Var("", value.type)
        self._out.append(linked.Assign(self.span, var, value))
        return var

    def _apart(self, value: ir.Expr) -> tuple[linked.Block, linked.Expr]:
        """A linked expression, and the statements that must run before it."""
        outer, self._out = self._out, []
        plain = self.value(value)
        before, self._out = tuple(self._out), outer
        return before, plain

    def values(self, values: Sequence[ir.Expr]) -> tuple[linked.Expr, ...]:
        """Several expressions, worked out from left to right."""
        done: list[linked.Expr] = []
        out, settled = self._out, 0
        for value in values:
            if type(value) is ir.Const or (type(value) is ir.Var and value.reach == "local"):
                done.append(value)
                continue
            so_far = len(out)
            plain = self.value(value)
            if len(out) > so_far:
                before, out[so_far:] = out[so_far:], ()
                done[settled:], settled = map(self._kept, done[settled:]), len(done)
                out += before
            done.append(plain)
        return tuple(done)

    def value(self, value: ir.Expr) -> linked.Expr:
        if type(value) is ir.Const:
            return value
        if type(value) is ir.Var:
            return value if value.reach == "local" else self._shared(value)
        if type(value) is ir.Op:
            return self._operation(value) if value.name in intrinsics.NAMES else self._form(value)
        if type(value) is ir.Each:
            return self._bounded("each", self._each(value))
        if type(value) is ir.Call and isinstance(value.callee, sym.Procedure):
            routine = procedures.run(self.linker, value.callee, counting.counts_in(self, value.callee))
            return self._call(routine, value.args, value.type)
        return self.value(desugar.expression(self, value))

    def _operation(self, operation: ir.Op) -> linked.Expr:
        name, written, type_ = operation
        args = self.values(written)
        is_with_empty = name in ("==", "!=") and any(type(a) is ir.Const and a.value == () for a in args)
        if name in operations.PREPARED and not is_with_empty:
            for at, each in enumerate(written):
                if paying := operations.preparation(name, each.type):
                    args = (*args[:at], linked.Op(paying, (args[at],), args[at].type), *args[at + 1 :])
        name = operations.variant(name, type_) if type_.form == "fraction" else name
        folded = self.linker.folder.fold(name, args, type_)
        return self._bounded(name, folded) if name in operations.BUILDING else folded

    def _form(self, form: ir.Op) -> linked.Expr:
        span, (name, args, type_) = self.span, form
        if name in LAZY:
            return self._lazy(form)
        match name, args:
            case "call", (ir.Const(routine), *given):
                return self._call(routine, given, type_)
            case "roll", (dice,):
                return self._result(type_, lambda var: linked.Throw(span, var, self.value(dice)))
            case "pick", _:
                return self._result(type_, lambda var: linked.Draw(span, var, *self.values(args)))
            case "overruled", (ir.Const(choice), asked):
                return self._result(type_, lambda var: linked.Choose(span, var, choice, self.value(asked)))
        return self.value(desugar.expression(self, form))

    def _call(self, routine: linked.Routine, args: Sequence[ir.Expr], gives: Type) -> linked.Expr:
        passed = self.values(args)
        if routine.pure:
            return linked.Call(routine, passed, gives)
        return self._result(gives, lambda var: linked.Invoke(self.span, var, routine, passed))

    def _bounded(self, name: str, value: linked.Expr) -> linked.Expr:
        if operations.is_bounded(name, value.type):
            return self.linker.folder.fold("bounded", (value,), value.type)
        return value

    def _result(self, of: Type, giving: Callable[[ir.Var], linked.Statement]) -> ir.Var:
        statement = giving(result := ir.Var("", of))
        self._out.append(statement)
        return result

    def _shared(self, var: ir.Var) -> linked.Expr:
        linker = self.linker
        if var.reach == "column":
            linker.learn(("read", var))
        elif var in linker.starting and not linker.may(("changed", var)):
            _, start = self._apart(linker.starting[var])
            return ir.Const(start.value, var.type) if isinstance(start, ir.Const) else var
        return var

    def _lazy(self, value: ir.Op) -> linked.Expr:
        """Operators that work out only the side they need."""
        first = self.value(value.args[0])
        if type(first) is ir.Const and Shortcut.DEAD_ARMS in self.linker.shortcuts:
            needed = deciding_operand(value.name, first.value)
            return self.value(value.args[needed]) if needed else first
        sides = [self._apart(side) for side in value.args[1:]]
        if not any(before for before, _ in sides):
            return self.linker.folder.fold(value.name, (first, *[side for _, side in sides]), value.type)
        result = ir.Var("", value.type)
        arms = [(*before, linked.Assign(self.span, result, side)) for before, side in sides]
        if value.name != "if":
            self._out.append(linked.Assign(self.span, result, first))
            first = (
                result
                if value.name == "and"
                else linked.op("not" if value.name == "or" else "is_none", result)
            )
        self._out.append(linked.If(self.span, first, *arms))
        return result

    def _each(self, each: ir.Each) -> linked.Expr:
        source = self.value(each.source)
        if type(source) is ir.Const and not source.value and Shortcut.DEAD_ARMS in self.linker.shortcuts:
            return ir.Const((), each.type)
        (to_test, where), (to_order, order), (to_result, result) = (
            ((), None) if part is None else self._apart(part)
            for part in (each.where, each.order, each.result)
        )
        assert result is not None
        if order is not None and (paying := operations.preparation("sorted", list_of(order.type))):
            order = linked.Op(paying, (order,), order.type)
        if not (to_test or to_order or to_result):
            return linked.Each(each.var, source, where, result, order, each.type)
        span, found, key = self.span, ir.Var("", each.type), ir.Var("", order.type if order else NUMBER)
        entry = result if order is None else linked.op("tuple", key, result)
        adding = (
            *to_order,
            *(() if order is None else (linked.Assign(span, key, order),)),
            *to_result,
            linked.Assign(span, found, linked.op("append", found, entry)),
        )
        body = adding if where is None else (*to_test, linked.If(span, where, adding))
        self._out += linked.Assign(span, found, ir.EMPTY), linked.For(span, each.var, source, body)
        return found if order is None else linked.op("by_key", found, type=each.type)
