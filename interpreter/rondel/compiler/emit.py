"""Turns linked routines into Python functions, with the lines that count their work and depth.

No text from a rules file reaches the Python source: every name in it is numbered, and every value but a whole
number or a yes/no is passed in a table of constants. It runs without Python's built-ins. Each line remembers
its place in the rules, so locating a fault costs nothing until there is one.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from types import CodeType
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, RondelError
from rondel.base.source import Span
from rondel.compiler import ir
from rondel.compiler.inline import spell
from rondel.compiler.intrinsics import linked_operations
from rondel.dice import pools
from rondel.dice.terms import Dice, is_plain
from rondel.model.program import Program
from rondel.model.symbols import Point
from rondel.model.types import Type
from rondel.runtime.faults import located
from rondel.runtime.meter import Meter, out_of_steps, too_deep
from rondel.runtime.numbers import whole
from rondel.runtime.operations import steps_to_keep
from rondel.runtime.printer import Printer

_FEW_DICE = 8
PARTS_PER_STEP = 40
_CALL, _ENTRY, _DIE, _FRACTION = 8, 20, 25, 120
"""What these weigh, in parts."""
_LIGHT = 200
"""A routine of no more parts, with those that it calls, is paid for by its callers."""


class Module:
    """The functions of one linked program, and the globals in which they keep a run's state.

    With `copying`, a column is never changed in place: `put` gives a new one.
    """

    def __init__(self, program: Program, copying: bool = False) -> None:
        self.program = program
        self.copying = copying
        self.meter = meter = Meter()
        self.printer = printer = Printer(program, meter)
        self.columns: list[ir.Var] = []
        self.counted: dict[Point, int] = {}
        """Where each is in the list `counts`."""
        self.light: dict[ir.Routine, int] = {}
        self._names: dict[object, str] = {}
        self._defined: set[ir.Routine] = set()
        self._depths: dict[Hashable, str] = {}
        self._spans: dict[str, list[Span]] = {}

        def each(entries: tuple[Any, ...], steps: float) -> tuple[Any, ...]:
            meter.left -= steps * len(entries)
            if meter.left < 0:
                out_of_steps()
            return entries

        def refused(names: dict[int, str], call: object, reason: str) -> str:
            return f"{printer.told(call, Type('plan'), names)} is refused: {reason}"

        operations = linked_operations(meter) | {"show": printer.text, "refused": refused}
        helpers = (
            each,
            whole,
            out_of_steps,
            too_deep,
            pools.throw_plain,
            Fault,
            tuple,
            sum,
            min,
            max,
            any,
            all,
        )
        self.globals: dict[str, Any] = {"__builtins__": {}, "meter": meter, "none": None}
        self.globals |= {helper.__name__: helper for helper in helpers}
        self.globals |= {f"op_{name.replace(' ', '_')}": function for name, function in operations.items()}

    def name(self, of: ir.Var | ir.Routine) -> str:
        if of not in self._names:
            self._names[of] = f"{'v' if isinstance(of, ir.Var) else 'f'}{len(self._names)}"
            if isinstance(of, ir.Var) and of.reach == "column":
                self.columns.append(of)
        return self._names[of]

    def constant(self, value: object) -> str:
        if type(value) in (int, bool) or (type(value) is tuple and not value):
            return str(value)
        name = "none" if value is None else f"k{len(self.globals)}"
        self.globals[name] = value
        return name

    def depth(self, counter: Hashable) -> str:
        """The global that counts the calls in progress of one procedure, in all its versions."""
        name = self._depths.setdefault(counter, f"d{len(self._depths)}")
        self.globals.setdefault(name, 0)
        return name

    def define(self, routine: ir.Routine) -> Callable[..., Any]:
        """The routine's function. All that it calls are defined first."""
        for each in ir.callees_first([routine], done=self._defined):
            exec(self._compile(_Function(self, each)), self.globals)
            self._defined.add(each)
        defined: Callable[..., Any] = self.globals[self.name(routine)]
        return defined

    def _compile(self, function: _Function) -> CodeType:
        file = f"<rules {len(self._spans)}>"
        self._spans[file] = [span for _, span in function.lines]
        try:
            return compile("\n".join(text for text, _ in function.lines), file, "exec")
        except (SyntaxError, MemoryError, RecursionError):
            hint = "Move the inner loops into a procedure."
            fault = limits.exceeded("blocks within blocks, with those of its rules", limits.BLOCK_DEPTH, hint)
            raise RondelError(fault.at(function.routine.span)) from None

    def unwind(self) -> None:
        """After a fault: the calls that it ended are no longer in progress."""
        self.globals.update(dict.fromkeys(self._depths.values(), 0))

    def locate(self, error: Fault | RecursionError, callers: Iterable[Span] = ()) -> Diagnostic:
        self.unwind()
        chain, traceback = list(callers), error.__traceback__
        while traceback:
            if spans := self._spans.get(traceback.tb_frame.f_code.co_filename):
                chain.append(spans[traceback.tb_lineno - 1])
            traceback = traceback.tb_next
        return located(self.program, error, chain[::-1])


class _Function:
    """The source of one routine: each line with the place in the rules that it came from."""

    def __init__(self, module: Module, routine: ir.Routine) -> None:
        self.module = module
        self.routine = routine
        self.lines: list[tuple[str, Span]] = []
        self.span = routine.span
        self.indent = 1
        self.changed: dict[str, None] = {}
        self.leaving = ""
        self.size = 0
        """The parts written so far in the innermost loop, list or routine."""
        self.in_source = False
        """Python allows no `:=` in what a list is built from."""
        self._body()
        header = f"def {module.name(routine)}({', '.join(map(module.name, routine.params))}):"
        declaring = f" global {', '.join(self.changed)}" if self.changed else ""
        self.lines[:0] = (header, routine.span), (declaring, routine.span)

    def _body(self) -> None:
        routine = self.routine
        if routine.recursive and routine.counter:
            depth = self.module.depth(routine.counter)
            self.line(f"if ({depth} := {depth} + 1) > {limits.CALL_DEPTH}: raise too_deep()")
            self.changed[depth], self.leaving = None, f"{depth} -= 1"
        self.statements(routine.ended())
        if routine.recursive or self.size > _LIGHT:
            self.pay_at(0, routine.span)
        else:
            self.module.light[routine] = self.size

    def line(self, text: str) -> None:
        self.lines.append((" " * self.indent + text, self.span))

    def pay_at(self, at: int, span: Span) -> None:
        paying = (
            f"meter.left = left = meter.left - {1 + self.size // PARTS_PER_STEP}.0",
            "if left < 0.0: out_of_steps()",
        )
        self.lines[at:at] = [(" " * self.indent + text, span) for text in paying]

    def under(self, header: str, body: ir.Block) -> None:
        self.line(header)
        self.indent += 1
        if not body:
            self.line("pass")
        self.statements(body)
        self.indent -= 1

    def loop(self, header: str, body: ir.Block) -> None:
        outer, span, first, self.size = self.size, self.span, len(self.lines) + 1, 0
        self.under(header, body)
        self.indent += 1
        self.pay_at(first, span)
        self.indent -= 1
        self.size = outer

    def target(self, var: ir.Var) -> str:
        if var.reach != "local":
            self.changed[self.module.name(var)] = None
        return self.module.name(var)

    def statements(self, block: ir.Block) -> None:
        for statement in block:
            self.span = statement.span
            self.statement(statement)

    def statement(self, s: ir.Statement) -> None:
        value, constant = self.value, self.module.constant
        match s:
            case ir.Assign(_, var, assigned):
                self.line(f"{self.target(var)} = {value(assigned)}")
            case ir.Return(_, answer) if self.leaving:
                self.line(f"answer = {value(answer)}; {self.leaving}; return answer")
            case ir.Return(_, answer):
                self.line(f"return {value(answer)}")
            case ir.Store(_, column, key, stored) if self.module.copying:
                name = self.target(column)
                entry = value(key) if stored is None else f"{value(key)}, {value(stored)}"
                self.line(f"{name} = put({name}, {entry})")
            case ir.Store(_, column, key, stored):
                name, at = value(column), value(key)
                self.size += PARTS_PER_STEP  # A new entry takes memory.
                self.line(f"{name}.pop({at}, None)" if stored is None else f"{name}[{at}] = {value(stored)}")
            case ir.If(_, condition, (), otherwise):
                self.under(f"if not {value(condition)}:", otherwise)
            case ir.If(_, condition, then, otherwise):
                self.under(f"if {value(condition)}:", then)
                if otherwise:
                    self.under("else:", otherwise)
            case ir.For(_, var, source, body):
                self.loop(f"for {self.target(var)} in {value(source)}:", body)
            case ir.Loop():
                self.loop("while True:", s.body)
            case ir.Break():
                self.line("break")
            case ir.Fail(_, code, message, hint):
                self.line(f"raise Fault({constant(code)}, {value(message)}, {constant(hint)})")
            case ir.Throw(_, var, dice):
                self.line(f"{self.target(var)} = {self.throw(dice, var.type.is_pool)}")
            case ir.Draw(_, var, source, number):
                self.line(
                    f"{self.target(var)} = draw({value(source)}, {value(number)}, {constant(var.type.item)})"
                )
            case ir.Choose(_, var, choice, asked):
                self.line(f"{self.target(var)} = overrule({constant(choice)}, *{value(asked)})")
            case ir.Count(_, point):
                self.line(f"counts[{self.module.counted.setdefault(point, len(self.module.counted))}] += 1")
            case ir.Invoke(_, var, routine, args):
                self.line(f"{self.target(var) if var else '_'} = {value(ir.Call(routine, args))}")

    def throw(self, dice: ir.Expr, whole_pool: bool) -> str:
        match dice:
            case ir.Const(Dice((term,), 0)) if is_plain(term) and 0 < term.number <= _FEW_DICE:
                self.size += _DIE * term.number
                plain = f"throw_plain({term.number}, {term.sides}, die)"
                return plain if whole_pool else " + ".join([f"die({term.sides})"] * term.number)
        return f"op_throw({self.value(dice)}, die){'' if whole_pool else '[0]'}"

    def value(self, value: ir.Expr) -> str:
        self.size += 1
        if type(value) is ir.Var:
            return self.module.name(value)
        if type(value) is ir.Const:
            return self.module.constant(value.value)
        if type(value) is ir.Op:
            if "fraction" in [value.type.form, *[arg.type.form for arg in value.args]]:
                self.size += _FRACTION
            spelled = [self.value(arg) for arg in value.args]
            inline = spell(value, spelled, may_assign=not self.in_source)
            self.size += 0 if inline else _CALL
            return inline or f"op_{value.name.replace(' ', '_')}({', '.join(spelled)})"
        if type(value) is ir.Call:
            self.size += _CALL + self.module.light.get(value.callee, 0)
            return f"{self.module.name(value.callee)}({', '.join(map(self.value, value.args))})"
        assert type(value) is ir.Each
        return self.each(value)

    def each(self, each: ir.Each) -> str:
        var, source, where, result, order, _ = each
        was_in_source, self.in_source = self.in_source, True
        entries = self.value(source)
        self.in_source, outer, self.size = was_in_source, self.size, 0
        entry = self.value(result) if order is None else f"({self.value(order)}, {self.value(result)})"
        test = "" if where is None else f" if {self.value(where)}"
        steps = (_ENTRY * (1 + (order is not None)) + self.size) / PARTS_PER_STEP
        steps = round(steps * 64) / 64 + (0 if result is var else steps_to_keep(result.type))
        self.size = outer + 3 * _CALL
        if isinstance(source, ir.Op) and source.name == "tuple":
            self.size += int(len(source.args) * steps * PARTS_PER_STEP)
        else:
            entries = f"each({entries}, {steps})"
        built = f"[{entry} for {self.module.name(var)} in {entries}{test}]"
        return f"tuple({built})" if order is None else f"op_by_key({built})"
