"""The state of a run, and the calls that lead through it."""

from __future__ import annotations

from collections import ChainMap, Counter, defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.base.source import Span
from rondel.engine import expressions, statements
from rondel.engine.tracer import Tracer
from rondel.engine.witness import Witness
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE, Program
from rondel.runtime.chance import Chance
from rondel.runtime.events import Exporter
from rondel.runtime.faults import located, with_room
from rondel.runtime.meter import Meter, out_of_steps, too_deep, too_long_a_chain
from rondel.runtime.operations import operations
from rondel.runtime.printer import Printer

Frame: TypeAlias = dict[Any, Any]
Code: TypeAlias = Callable[[Frame], Any]


class Interpreter:
    """Plays one run at a time, so each thread needs its own. `covering` records the lines reached."""

    chance: Chance
    tracer: Tracer
    witness: Witness | None = None
    around: Callable[[sym.Procedure, Code], Code] | None = None
    """Wraps each procedure and action. Set both before the first run, since closures are built for them."""

    # The ways to turn checked code into closures.
    expression, several, located = expressions.expression, expressions.several, expressions.located
    operation, block = expressions.operation, statements.block

    def __init__(self, program: Program, covering: bool = False) -> None:
        self.program = program
        self.covering = covering
        self.meter = Meter()
        self.operations = operations(self.meter)
        self.printer = Printer(program, self.meter)

        # Closures hold on to these, so a new run empties them and does not replace them.
        self.shared: dict[ir.Var, Any] = {}
        self.columns: defaultdict[ir.Var, dict[Any, Any]] = defaultdict(dict)
        """For each field, tag and field of a tag: its value on each thing."""
        self.names = self.columns[program.name_field.column]
        self.made: Counter[sym.Template] = Counter()
        self.things: defaultdict[sym.Template, list[int]] = defaultdict(list)
        self.expiring: defaultdict[str, set[sym.Tag]] = defaultdict(set)
        """For each moment, the tags that have been given until it."""
        self.busy: set[sym.Hook] = set()
        self.answers: dict[Hashable, Any] | None = None
        """What functions have answered, for as long as options are being weighed."""
        self.unrepeatable = 0
        """Counts what a remembered answer would leave out: rules that fire, and calls within themselves."""

        self.line = NOWHERE
        """The line whose closures are being built."""
        self._routines: dict[Hashable, Code] = {}
        self._calls = 0
        self._trail: list[Span] = []
        self._is_placed = False

    def play(self, scenario: sym.Scenario, chance: Chance, tracer: Tracer) -> dict[str, Any]:
        """The scenario's results. Raises RondelError."""
        frame = self.run(scenario, scenario.body, {}, chance, tracer)
        results = {name: (frame[var], var.type) for name, var in scenario.reports.items()}
        return {
            name: self.names[value] if value is not None and of.present.form == "thing" else of.result(value)
            for name, (value, of) in results.items()
        }

    @with_room
    def run(
        self, scenario: sym.Scenario, lines: ir.Block, frame: Frame, chance: Chance, tracer: Tracer
    ) -> Frame:
        """Play some of a scenario's lines, from the state in which nothing has happened yet."""
        states: list[Any] = [*self.columns.values(), *self.things.values(), self.made, self.expiring]
        for state in states:
            state.clear()
        self.chance, self.tracer, self._trail, self._is_placed = chance, tracer, [], False
        self.meter.left, self.meter.paid_for, self.answers = limits.STEPS, frozenset(), None
        names = ChainMap(self.names)
        tracer.start(self.printer, Exporter(self.program.declared, names), self.names, self.meter)
        try:
            for each in self.program.globals:
                key, start = (each, each in scenario.settings and scenario), scenario.settings.get(each)
                self.shared[each.var] = self.evaluator(key, each.span, start or each.initial)({})
            self.routine((scenario, lines is scenario.body), scenario.span, lambda: self.block(lines))(frame)
        except (Fault, RecursionError) as error:
            raise RondelError(located(self.program, error, self._trail)) from None
        finally:
            names.maps = [dict(self.names)]  # The events outlive the run.
        return frame

    def apart(self, code: Code, frame: Frame) -> Any:
        """Play what is no part of the scenario, in the state that it has reached. Raises RondelError."""
        outer, self._trail, self._is_placed = (self._trail, self._is_placed), [], False
        try:
            return code(frame)
        except (Fault, RecursionError) as error:
            raise RondelError(located(self.program, error, self._trail)) from None
        finally:
            self._trail, self._is_placed = outer

    def routine(self, key: Hashable, span: Span, build: Callable[[], Code]) -> Code:
        """Code that runs in a frame of its own. It is built when first called, so it may call itself."""
        if key in self._routines:
            return self._routines[key]
        code: Code | None = None
        in_progress, meter = 0, self.meter

        def call(frame: Frame) -> Any:
            nonlocal code, in_progress
            in_progress += 1
            self._calls += 1
            try:
                if in_progress > 1:
                    self.unrepeatable += 1
                    meter.left -= 2  # Deep stacks are slow.
                    if in_progress > limits.CALL_DEPTH:
                        raise too_deep()
                if self._calls > limits.CALLS:
                    raise too_long_a_chain()
                meter.left -= 0.4
                if meter.left < 0:
                    out_of_steps()
                if code is None:
                    code = build()
                return code(frame)
            except (Fault, RecursionError):
                self.failed_at(span)
                self._is_placed = False
                raise
            finally:
                in_progress -= 1
                self._calls -= 1

        self._routines[key] = call
        return call

    def evaluator(self, key: Hashable, span: Span, value: ir.Expr) -> Code:
        """A routine for an expression that is written apart from where it is used, such as a default."""
        if isinstance(value, ir.Const):
            return self.expression(value)
        return self.routine(key, span, lambda: self.located(span, value))

    def fire(self, point: sym.Point) -> None:
        self.tracer.fired[point] += 1
        self.unrepeatable += 1

    def failed_at(self, span: Span) -> None:
        """On a fault's way out, note the innermost line of each call."""
        if not self._is_placed:
            self._trail.append(span)
        self._is_placed = True
