"""Turns linked routines into Python functions, with the lines that count their work and depth.

No text from a rules file reaches the Python source: every name in it is numbered, and every value but a whole
number or a yes/no is passed in a table of constants. It runs without Python's built-ins. Each line remembers
its place in the rules, so locating a fault costs nothing until there is one.

`function` writes one routine, with `inline` for operations and `loops` for lists.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from types import CodeType
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, RondelError
from rondel.base.source import Span
from rondel.compiler import ir
from rondel.compiler.emit.function import Function
from rondel.compiler.intrinsics import linked_operations
from rondel.compiler.shortcuts import NONE, Shortcut
from rondel.dice import pools
from rondel.model.program import Program
from rondel.model.symbols import Point
from rondel.model.types import Type
from rondel.runtime.faults import located
from rondel.runtime.meter import Meter, out_of_steps, too_deep
from rondel.runtime.numbers import whole
from rondel.runtime.printer import Printer


class Module:
    """The functions of one linked program, and the globals in which they keep a run's state.

    With `copying`, a column is never changed in place: `put` gives a new one.
    """

    def __init__(self, program: Program, shortcuts: Shortcut = NONE, copying: bool = False) -> None:
        self.program = program
        self.shortcuts = shortcuts
        self.copying = copying
        self.meter = meter = Meter()
        self.printer = printer = Printer(program, meter)
        self.columns: list[ir.Var] = []
        self.counted: dict[Point, int] = {}
        """Where each is in the list `counts`."""
        self.light: dict[ir.Routine, int] = {}
        """The size in parts of each routine that its callers pay for."""
        self._names: dict[object, str] = {}
        self._constants: dict[int, str] = {}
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
        helpers = each, whole, out_of_steps, too_deep, pools.throw_plain, Fault
        built_in = tuple, len, sum, min, max, any, all
        self.globals: dict[str, Any] = {"__builtins__": {}, "meter": meter, "none": None}
        self.globals |= {helper.__name__: helper for helper in (*helpers, *built_in)}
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
        name = "none" if value is None else self._constants.setdefault(id(value), f"k{len(self.globals)}")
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
            exec(self._compile(Function(self, each).written()), self.globals)
            self._defined.add(each)
        defined: Callable[..., Any] = self.globals[self.name(routine)]
        return defined

    def _compile(self, function: Function) -> CodeType:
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
