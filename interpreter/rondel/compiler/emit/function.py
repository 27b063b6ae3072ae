"""The source of one routine. Its size is reckoned in parts as it is written, and paid for in steps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import ceil, inf
from typing import TYPE_CHECKING

from rondel.base import limits
from rondel.base.source import Span
from rondel.compiler import ir
from rondel.compiler.emit import loops
from rondel.compiler.emit.extents import Extents
from rondel.compiler.emit.inline import spell
from rondel.compiler.optimise.folding import LAZY
from rondel.compiler.shortcuts import Shortcut
from rondel.dice.pools import throw_plain
from rondel.dice.terms import Dice, is_plain
from rondel.runtime.operations import steps_to_keep
from rondel.runtime.rolling import handfuls

if TYPE_CHECKING:
    from rondel.compiler.emit import Module

PARTS_PER_STEP = 40
_CALL, _ENTRY, _DIE, _FRACTION, _TURN = 8, 20, 25, 120, 10
"""What these weigh, in parts."""
_LIGHT = 200
"""A routine or loop of no more parts in all is paid for by what is around it."""
_FEW_DICE, _FEW_WAYS = 8, 6**4
_DEEP = 16
"""Python allows only 20 loops within loops, and 100 levels of indentation."""
_NEEDS_SECOND = {"and": "{0}", "or": "not {0}", "otherwise": "{0} is None"}


class Function:
    def __init__(self, module: Module, routine: ir.Routine) -> None:
        self.module = module
        self.routine = routine
        self.lines: list[tuple[str, Span]] = []
        """Each with the place in the rules that it came from."""
        self.size = 0
        """The parts written so far in the innermost loop, list or routine."""
        self.extents = Extents(routine, Shortcut.EXTENTS in module.shortcuts)
        self.names: dict[ir.Var, str] = {}
        """What stands for the entries of the lists that are being built."""
        self.may_assign = True
        """Python allows no `:=` in what a comprehension is built from."""
        self.may_write = Shortcut.PLAIN_LOOPS in module.shortcuts
        """Whether an expression may put lines before its own."""
        self._span = routine.span
        self._indent = 1
        self._temporaries = 0
        self._changed: dict[str, None] = {}
        self._leaving = ""

    def written(self) -> Function:
        module, routine = self.module, self.routine
        if routine.recursive and routine.counter:
            depth = module.depth(routine.counter)
            self.line(f"if ({depth} := {depth} + 1) > {limits.CALL_DEPTH}: raise too_deep()")
            self._changed[depth], self._leaving = None, f"{depth} -= 1"
        self._statements(routine.ended())
        if routine.recursive or self.size > _LIGHT:
            self._pay_at(0, routine.span, 1)
        else:
            module.light[routine] = self.size
        header = f"def {module.name(routine)}({', '.join(map(module.name, routine.params))}):"
        declaring = f" global {', '.join(self._changed)}" if self._changed else ""
        self.lines[:0] = (header, routine.span), (declaring, routine.span)
        return self

    # ------------------------------------------------------------ lines

    def line(self, text: str) -> None:
        self.lines.append((" " * self._indent + text, self._span))

    def under(self, header: str, write: Callable[[], None]) -> None:
        self.line(header)
        self._indent += 1
        write()
        self._indent -= 1

    def loop(self, header: str, write: Callable[[], None], most_turns: float) -> None:
        outer, span, first, self.size = self.size, self._span, len(self.lines) + 1, _TURN
        self.under(header, write)
        if most_turns * self.size <= _LIGHT:
            outer += int(most_turns) * self.size
        else:
            self._pay_at(first, span, self._indent + 1)
        self.size = outer

    def _pay_at(self, at: int, span: Span, indent: int) -> None:
        steps = _steps(self.size + _TURN)
        paying = f"meter.left = left = meter.left - {steps}", "if left < 0.0: out_of_steps()"
        self.lines[at:at] = [(" " * indent + text, span) for text in paying]

    def temporary(self) -> str:
        """A name that is free until the end of this statement."""
        self._temporaries += 1
        return f"t{self._temporaries}"

    def named(self, text: str) -> str:
        """Works an expression out now, on a line of its own."""
        if text.isalnum():
            return text
        self.line(f"{(name := self.temporary())} = {text}")
        return name

    # ------------------------------------------------------------ statements

    def _target(self, var: ir.Var) -> str:
        if var.reach != "local":
            self._changed[self.module.name(var)] = None
        return self.module.name(var)

    def _statements(self, block: ir.Block) -> None:
        if not block:
            self.line("pass")
        for statement in block:
            self._span, self._temporaries = statement.span, 0
            self._statement(statement)

    def _statement(self, s: ir.Statement) -> None:
        value, values, target, constant = self.value, self.values, self._target, self.module.constant
        if type(s) is ir.Assign:
            self.line(f"{target(s.var)} = {value(s.value)}")
            return self.extents.note(s.var, s.value)
        if type(s) is ir.If:
            return self._branch(s)
        match s:
            case ir.Return(_, answer) if self._leaving:
                self.line(f"answer = {value(answer)}; {self._leaving}; return answer")
            case ir.Return(_, answer):
                self.line(f"return {value(answer)}")
            case ir.Store():
                self._store(s)
            case ir.Invoke(_, var, routine, args):
                self.line(f"{target(var) if var else '_'} = {value(ir.Call(routine, args))}")
            case ir.For(_, var, source, body):
                header = f"for {target(var)} in {self.entries(source)}:"
                self.loop(header, lambda: self._statements(body), self.extents.of(source))
            case ir.Loop(_, body):
                self.loop("while True:", lambda: self._statements(body), inf)
            case ir.Break():
                self.line("break")
            case ir.Fail(_, code, message, hint):
                self.line(f"raise Fault({constant(code)}, {value(message)}, {constant(hint)})")
            case ir.Throw(_, var, dice):
                self.line(f"{target(var)} = {self._throw(dice, var)}")
            case ir.Draw(_, var, source, number):
                cards, many = values((source, number))
                self.line(f"{target(var)} = draw({cards}, {many}, {constant(var.type.item)})")
            case ir.Choose(_, var, choice, asked):
                self.line(f"{target(var)} = overrule({constant(choice)}, *{value(asked)})")
            case ir.Count(_, point):
                self.line(f"counts[{self.module.counted.setdefault(point, len(self.module.counted))}] += 1")

    def _branch(self, s: ir.If) -> None:
        test = self.value(s.condition)
        if not s.then:
            return self.under(f"if not {test}:", lambda: self._statements(s.otherwise))
        self.under(f"if {test}:", lambda: self._statements(s.then))
        if s.otherwise:
            self.under("else:", lambda: self._statements(s.otherwise))

    def _store(self, s: ir.Store) -> None:
        entry = self.values((s.key, s.value) if s.value else (s.key,))
        if self.module.copying:
            name = self._target(s.column)
            return self.line(f"{name} = put({name}, {', '.join(entry)})")
        name = self.value(s.column)
        self.size += PARTS_PER_STEP  # A new entry takes memory.
        self.line(f"{name}[{entry[0]}] = {entry[1]}" if s.value else f"{name}.pop({entry[0]}, None)")

    def _throw(self, dice: ir.Expr, var: ir.Var) -> str:
        whole_pool = var.type.is_pool
        match dice:
            case ir.Const(Dice((term,), 0)) if is_plain(term) and 0 < term.number <= _FEW_DICE:
                self.size += _DIE * term.number
                if not whole_pool:
                    self.extents.note(var, ir.Const(term.number * term.sides))
                return self._throw_plain(term.number, term.sides, whole_pool)
        return f"op_throw({self.value(dice)}, die){'' if whole_pool else '[0]'}"

    def _throw_plain(self, number: int, sides: int, whole_pool: bool) -> str:
        """A handful is sound because seeded faces are the digits of one number, however many go at once."""
        if 1 < sides < sides**number <= _FEW_WAYS and Shortcut.HANDFULS in self.module.shortcuts:
            pool = f"{self.module.constant(handfuls(number, sides))}[handful({sides}, {sides**number})]"
            return pool if whole_pool else f"{pool}[0]"
        if whole_pool and number == 1:
            return f"(n := die({sides})), (n,), {self.module.constant(throw_plain(1, sides, int)[2])}"
        if whole_pool:
            return f"throw_plain({number}, {sides}, die)"
        return " + ".join([f"die({sides})"] * number)

    # ------------------------------------------------------------ expressions

    @property
    def _writes_loops(self) -> bool:
        return self.may_write and self._indent < _DEEP

    def value(self, value: ir.Expr) -> str:
        self.size += 1
        if type(value) is ir.Var:
            return self.names.get(value) or self.module.name(value)
        if type(value) is ir.Const:
            return self.module.constant(value.value)
        if type(value) is ir.Op:
            return self._operation(value)
        if type(value) is ir.Call:
            self.size += _CALL + self.module.light.get(value.callee, 0)
            return f"{self.module.name(value.callee)}({', '.join(self.values(value.args))})"
        assert type(value) is ir.Each
        return loops.built(self, value) if self._writes_loops else self._comprehension(value)

    def entries(self, source: ir.Expr) -> str:
        """A list that is only to be gone through."""
        if type(source) is ir.Each and self._writes_loops:
            return loops.built(self, source, must_be_tuple=False)
        return self.value(source)

    def values(self, values: Sequence[ir.Expr]) -> list[str]:
        """From left to right: if one needs lines, then what may fail before it goes ahead of those."""
        texts: list[str] = []
        lines = self.lines
        for value in values:
            so_far = len(lines)
            text = self.value(value)
            if len(lines) > so_far:
                own, lines[so_far:] = lines[so_far:], ()
                texts = [self.named(t) if ir.may_fail(v) else t for t, v in zip(texts, values, strict=False)]
                lines += own
            texts.append(text)
        return texts

    def _operation(self, op: ir.Op) -> str:
        name, args, type_ = op
        if type_.form == "fraction" or "fraction" in [arg.type.form for arg in args]:
            self.size += _FRACTION
        if name in LAZY:
            return self._lazy(op)
        if args and type(args[0]) is ir.Each and self._writes_loops and (found := loops.folded(self, op)):
            return found
        return self._spelled(op, self.values(args))

    def _spelled(self, op: ir.Op, args: list[str]) -> str:
        if inline := spell(self, op, args):
            return inline
        self.size += _CALL
        return f"op_{op.name.replace(' ', '_')}({', '.join(args)})"

    def _lazy(self, op: ir.Op) -> str:
        """An operand that needs lines has them under a test."""
        first, lines, arms = self.value(op.args[0]), self.lines, []
        self._indent += 1
        for operand in op.args[1:]:
            self.lines = []
            arms.append((self.value(operand), self.lines))
        self._indent -= 1
        self.lines = lines
        if not any(own for _, own in arms):
            return self._spelled(op, [first, *[text for text, _ in arms]])
        self.line(f"{(found := self.temporary())} = {first}")
        headers = f"if {_NEEDS_SECOND.get(op.name, '{0}').format(found)}:", "else:"
        for header, (text, own) in zip(headers, arms, strict=False):
            self.line(header)
            lines += own
            self.line(f" {found} = {text}")
        return found

    def size_of_entry(self, each: ir.Each) -> int:
        kept = 0 if each.result is each.var else steps_to_keep(each.result.type)
        return _ENTRY * (1 + (each.order is not None)) + int(kept * PARTS_PER_STEP)

    def _comprehension(self, each: ir.Each) -> str:
        var, source, where, result, order, _ = each
        may_assign, may_write, names = self.may_assign, self.may_write, self.names
        self.may_assign = self.may_write = False
        entries = self.value(source)
        self.may_assign, self.names = may_assign, {**names, var: self.module.name(var)}
        self.extents.forget(var)
        outer, self.size = self.size, self.size_of_entry(each)
        entry = self.value(result) if order is None else f"({self.value(order)}, {self.value(result)})"
        test = "" if where is None else f" if {self.value(where)}"
        if isinstance(source, ir.Op) and source.name == "tuple":
            outer += len(source.args) * self.size
        else:
            entries = f"each({entries}, {_steps(self.size)})"
        self.size, self.may_write, self.names = outer + 3 * _CALL, may_write, names
        built = f"[{entry} for {self.module.name(var)} in {entries}{test}]"
        return f"tuple({built})" if order is None else f"op_by_key({built})"


def _steps(parts: int) -> float:
    return ceil(64 * parts / PARTS_PER_STEP) / 64
