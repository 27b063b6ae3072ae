"""Turns linked routines into Python functions.

No text from a rules file reaches the Python source: every name in it is numbered, and every value but a
whole number or a yes/no is passed in a table of constants.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from types import CodeType, TracebackType
from typing import Any, NoReturn

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, Label, RondelError
from rondel.base.source import Span
from rondel.compiler.link import Linked
from rondel.dice import pools
from rondel.dice.terms import Dice, is_plain
from rondel.engine.tracer import Event
from rondel.model import ir
from rondel.model.program import NOWHERE
from rondel.model.types import POOL
from rondel.runtime import operations
from rondel.runtime.primitives import NAMESPACE
from rondel.runtime.printer import Printer

_PRELUDE = compile(
    """
def spend(entries):
    global steps
    steps -= len(entries)
    if steps < 0: out_of_steps()
    return entries

def bounded(value):
    global steps
    steps -= bulk(value)
    return value

def throw(dice):
    global steps
    for term in dice.terms: steps -= term.number
    return throw_with(dice, die)
""",
    "<prelude>",
    "exec",
)
_SHORT = frozenset({"tuple", "faces"})
_FEW_DICE = 8
_STEPS_PER_CALL = 5


def _out_of_steps() -> NoReturn:
    raise limits.exceeded("steps in one run", limits.STEPS, "Look for a loop that never ends.")


def too_deep() -> Fault:
    return limits.exceeded("calls within calls", limits.CALL_DEPTH, "Look for something that calls itself.")


class Module:
    """The functions of one linked program, and the globals in which they keep a run's state.

    With `copying`, a column is never changed in place: `put` gives a new one.
    """

    def __init__(self, linked: Linked, copying: bool = False) -> None:
        self.linked = linked
        self.copying = copying
        self.printer = Printer(linked.program)
        self.globals: dict[str, Any] = NAMESPACE | {
            "show": self.printer.text,
            "throw_with": pools.throw,
            "throw_plain": pools.throw_plain,
            "out_of_steps": _out_of_steps,
            "too_deep": too_deep,
            "Fault": Fault,
            "Event": Event,
        }
        self.columns: list[ir.Var] = []
        self._names: dict[object, str] = {}
        self._spans: dict[str, list[Span]] = {}
        self._wanted: list[ir.Routine] = []
        exec(_PRELUDE, self.globals)

    def name(self, of: ir.Var | ir.Routine) -> str:
        if of not in self._names:
            self._names[of] = f"{'v' if isinstance(of, ir.Var) else 'f'}{len(self._names)}"
            if isinstance(of, ir.Routine):
                self._wanted.append(of)
            elif of.reach == "column":
                self.columns.append(of)
        return self._names[of]

    def constant(self, value: object) -> str:
        if value is None or type(value) in (int, bool) or (type(value) is tuple and not value):
            return f"({value})"
        name = f"k{len(self.globals)}"
        self.globals[name] = value
        return name

    def define(self, routine: ir.Routine) -> Callable[..., Any]:
        """The routine's function. All that it calls are defined with it."""
        name = self.name(routine)
        while self._wanted:
            function = _Function(self, self._wanted.pop())
            exec(self._compile(function), self.globals)
        defined: Callable[..., Any] = self.globals[name]
        return defined

    def _compile(self, function: _Function) -> CodeType:
        file = f"<rules {len(self._spans)}>"
        self._spans[file] = [span for _, span in function.lines]
        try:
            # Python warns of such as `(3 is None)`, which is what is left where an argument is known.
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                return compile("\n".join(text for text, _ in function.lines), file, "exec")
        except (SyntaxError, MemoryError, RecursionError):
            hint = "Move the inner loops into a procedure."
            fault = limits.exceeded("blocks within blocks, with those of its rules", limits.BLOCK_DEPTH, hint)
            raise RondelError(fault.at(function.routine.span)) from None

    def locate(
        self, fault: Fault, traceback: TracebackType | None, callers: Iterable[Span] = ()
    ) -> Diagnostic:
        """The fault at the line where it arose, with the chain of rules that led there."""
        chain = list(callers)
        while traceback:
            if spans := self._spans.get(traceback.tb_frame.f_code.co_filename):
                chain.append(spans[traceback.tb_lineno - 1])
            traceback = traceback.tb_next
        places = [span.first_line for span in dict.fromkeys(reversed(chain)) if span != NOWHERE] or [NOWHERE]
        name_of = self.linked.program.describe_place
        labels = [Label(span, f"reached from {name_of(span)}") for span in places[1:8]]
        found = fault.at(places[0])
        message = (
            f"{found.message[:-1]}, in {name_of(places[0])}." if found.code == "limit" else found.message
        )
        return found._replace(message=message, labels=(*found.labels, *labels))


class _Function:
    """The source of one routine: each line with the place in the rules that it came from."""

    def __init__(self, module: Module, routine: ir.Routine) -> None:
        self.module = module
        self.routine = routine
        self.tracing = module.linked.tracing
        self.lines: list[tuple[str, Span]] = []
        self.span = routine.span
        self.indent = 1
        self.level = 0
        self.changed = {"steps": None, "depth": None}
        self.leaving: list[str] = []
        self._body()
        header = f"def {module.name(routine)}({', '.join(map(module.name, routine.params))}):"
        self.lines[:0] = (header, routine.span), (f" global {', '.join(self.changed)}", routine.span)

    def _body(self) -> None:
        routine = self.routine
        # Only a routine that calls more than once can multiply the work without a loop.
        if sum(bool(ir.callee_of(part)) for part in ir.walk(routine.body)) > 1:
            self.count_step(_STEPS_PER_CALL)
        if routine.recursive:
            self.line(f"if depth >= {limits.CALL_DEPTH}: raise too_deep()")
            self.line("depth += 1")
            self.leaving.append("depth -= 1")
        if self.tracing:
            self.line("base = tracer.depth")
            self.leaving.append("tracer.depth = base")
            if routine.quiet:
                self.line("tracer.muted += 1")
                self.leaving.append("tracer.muted -= 1")
        self.statements((*routine.body, ir.Return(routine.span, ir.NO_VALUE)))

    def line(self, text: str) -> None:
        self.lines.append((" " * self.indent + text, self.span))

    def count_step(self, steps: int = 1) -> None:
        self.line(f"if (steps := steps - {steps}) < 0: out_of_steps()")

    def under(self, header: str, body: ir.Block, counted: bool = False) -> None:
        self.line(header)
        self.indent += 1
        if counted:
            self.count_step()
        elif not body:
            self.line("pass")
        self.statements(body)
        self.indent -= 1

    def target(self, var: ir.Var) -> str:
        if var.reach != "local":
            self.changed[self.module.name(var)] = None
        return self.module.name(var)

    def statements(self, block: ir.Block) -> None:
        for statement in block:
            self.span = statement.span
            if self.tracing and not isinstance(statement, ir.Note | ir.Nested | ir.Break):
                self.line(f"tracer.depth = base + {self.level}")
            self.statement(statement)

    def statement(self, s: ir.Statement) -> None:
        value, constant = self.value, self.module.constant
        match s:
            case ir.Assign(_, var, assigned):
                self.line(f"{self.target(var)} = {value(assigned)}")
            case ir.Store(_, column, key, stored) if self.module.copying:
                name = self.target(column)
                entry = value(key) if stored is None else f"{value(key)}, {value(stored)}"
                self.line(f"{name} = put({name}, {entry})")
            case ir.Store(_, column, key, stored):
                name, at = value(column), value(key)
                self.line(f"{name}.pop({at}, None)" if stored is None else f"{name}[{at}] = {value(stored)}")
            case ir.If(_, condition, (), otherwise):
                self.under(f"if not {value(condition)}:", otherwise)
            case ir.If(_, condition, then, otherwise):
                self.under(f"if {value(condition)}:", then)
                if otherwise:
                    self.under("else:", otherwise)
            case ir.For(_, var, source, body):
                self.under(f"for {self.target(var)} in {value(source)}:", body, counted=True)
            case ir.Loop():
                self.under("while True:", s.body, counted=True)
            case ir.Break():
                self.line("break")
            case ir.Return(_, answer) if self.leaving:
                self.line(f"answer = {value(answer)}; {'; '.join(self.leaving)}; return answer")
            case ir.Return(_, answer):
                self.line(f"return {value(answer)}")
            case ir.Fail(_, code, message, hint):
                self.line(f"raise Fault({constant(code)}, {value(message)}, {constant(hint)})")
            case ir.Throw(_, var, dice):
                self.line(f"{self.target(var)} = {self.throw(dice, var.type == POOL)}")
            case ir.Draw(_, var, source, number):
                arguments = f"spend({value(source)}), {value(number)}, {constant(var.type.item)}"
                self.line(f"{self.target(var)} = draw({arguments})")
            case ir.Invoke(_, var, routine, args):
                self.line(f"{self.target(var) if var else '_'} = {value(ir.Call(routine, args))}")
            case ir.Note(span, kind, text, rule, before, after):
                parts = ", ".join(
                    "None" if part is None else value(part) for part in (text, rule, before, after)
                )
                event = f"Event(base + {self.level}, {constant(span)}, {constant(kind)}, {parts})"
                self.line(f"if not tracer.muted: tracer.note({event})")
            case ir.Signal(_, method, args, result):
                call = f"tracer.{method}({', '.join(map(value, args))})"
                self.line(f"{self.target(result)} = {call}" if result else call)
            case ir.Nested(_, body):
                self.level += 1
                self.line("pass")
                self.statements(body)
                self.level -= 1
            case _:
                raise AssertionError(s)

    def throw(self, dice: ir.Expr, whole_pool: bool) -> str:
        if isinstance(dice, ir.Const) and len(dice.value.terms) == 1:
            fixed: Dice = dice.value
            term = fixed.terms[0]
            if is_plain(term) and 0 < term.number <= _FEW_DICE and not fixed.flat:
                plain = f"throw_plain({term.number}, {term.sides}, die)"
                return plain if whole_pool else " + ".join([f"die({term.sides})"] * term.number)
        return f"throw({self.value(dice)}){'' if whole_pool else '[0]'}"

    def value(self, value: ir.Expr, inside_sum: bool = False) -> str:
        match value:
            case ir.Var():
                return self.module.name(value)
            case ir.Const():
                return self.module.constant(value.value)
            case ir.Op():
                return self.operation(value, inside_sum)
            case ir.Call(ir.Routine() as routine, args):
                return f"{self.module.name(routine)}({', '.join(map(self.value, args))})"
            case ir.Each(var, source, where, result, order):
                entry = (
                    self.value(result) if order is None else f"({self.value(order)}, {self.value(result)})"
                )
                test = "" if where is None else f" if {self.value(where)}"
                entries = f"[{entry} for {self.value(var)} in spend({self.value(source)}){test}]"
                return f"tuple({entries})" if order is None else f"by_key({entries})"
        raise AssertionError(value)

    def operation(self, operation: ir.Op, inside_sum: bool) -> str:
        name, args, _ = operation
        is_sum = name in ("add", "subtract")
        spelled = [self.value(arg, is_sum or name in ("==", "!=", "<", "<=", ">", ">=")) for arg in args]
        if (at := operations.WALKS.get(name)) is not None and not _is_short(args[at]):
            spelled[at] = f"spend({spelled[at]})"
        text = operations.spell(name, spelled)
        if name in operations.BUILDS:
            return f"spend({text})"
        # Adding a constant cannot make a number large quickly, so only other sums are checked.
        grows = is_sum and not inside_sum and sum(isinstance(p, ir.Var | ir.Call) for p in ir.walk(args)) > 1
        return f"in_range({text})" if grows else text


def _is_short(entries: ir.Expr) -> bool:
    """Is it too short to count, or counted already?"""
    if isinstance(entries, ir.Const):
        return len(entries.value) < 100
    return isinstance(entries, ir.Each) or entries.type.form in ("per", "optional") or (
        isinstance(entries, ir.Op) and entries.name in _SHORT
    )  # fmt: skip
