"""What all the steps of one exact solution share: compiled code, the order of variables, and the budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.base.source import Span
from rondel.compiler.emit import Module, too_deep
from rondel.compiler.link import Linked
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import UNKNOWN
from rondel.odds import shortcuts
from rondel.odds.budget import Budget
from rondel.odds.slicing import Live, Slice, Slicer
from rondel.odds.states import SAMPLE_INSTEAD, Columns, Layout, State, States, picker

ON, BREAK, RETURN = range(3)
Leaving: TypeAlias = dict[int, list[States]]
"""The states that have left by `stop` or `return`, for the loop or call around to collect."""
Step: TypeAlias = Callable[[States, Leaving], States]

ANSWER = ir.Var("", UNKNOWN)


class Place(NamedTuple):
    owner: Slice
    on_break: Live
    of_answer: shortcuts.Folds


class Context:
    def __init__(self, linked: Linked, depth: int | None, budget: Budget) -> None:
        self.linked = linked
        self.depth = depth
        self.budget = budget
        self.slicer = Slicer()
        self.module = Module(linked, copying=True)
        self.columns = Columns(budget.most_fields)
        self.module.globals["put"] = self.columns.put
        self._order: dict[ir.Var, int] = {ANSWER: -1}
        self._callers: list[Span] = []
        self.nesting = 0
        self.fields_seen: Callable[[sym.Record], int] = lambda record: len(record.fields)

    def layout(self, variables: Iterable[ir.Var]) -> Layout:
        return tuple(sorted(variables, key=lambda var: self._order.setdefault(var, len(self._order))))

    def function(self, span: Span, reads: Layout, body: ir.Block) -> Callable[[State], Any]:
        """Runs statements on the values of `reads`. It is compiled when first needed."""
        params = tuple(var if var.reach == "local" else ir.Var("", UNKNOWN) for var in reads)
        routine = ir.Routine(span, params, pure=False)
        loading = (
            ir.Assign(span, var, param) for var, param in zip(reads, params, strict=True) if var is not param
        )
        routine.body = (*loading, *body)
        compiled = cache(lambda: self.module.define(routine))
        return lambda values: self.guarded(compiled(), values)

    def guarded(self, function: Callable[..., Any], values: State) -> Any:
        state = self.module.globals
        state["steps"], state["depth"] = limits.STEPS, self.nesting
        try:
            return function(*values)
        except (Fault, RecursionError) as error:
            fault = error if isinstance(error, Fault) else too_deep()
            raise RondelError(self.module.locate(fault, error.__traceback__, self._callers)) from None
        finally:
            self.budget.idle_steps += limits.STEPS - state["steps"]

    def values(self, span: Span, layout: Layout, *values: ir.Expr) -> Callable[[State], State]:
        """The values of some expressions in a state."""
        if all(isinstance(value, ir.Var | ir.Const) for value in values):
            fixed = tuple(value for value in values if isinstance(value, ir.Const))
            constants, take = tuple(value.value for value in fixed), picker(layout + fixed, values)
            return (lambda state: take(state + constants)) if fixed else take
        reads = self.layout(self.slicer.uses(*values))
        pick, function = (
            picker(layout, reads),
            self.function(span, reads, (ir.Return(span, ir.Op("tuple", values)),)),
        )
        known: dict[State, State] = {}

        def evaluate(state: State) -> State:
            key = pick(state)
            if key not in known:
                known[key] = function(key)
                self.remember(1, span, reads, known)
            return known[key]

        return evaluate

    def remember(self, entries: int, span: Span, layout: Layout, known: dict[State, Any]) -> None:
        budget = self.budget
        budget.remembered += entries
        if budget.remembered + len(self.columns) > budget.most_remembered:
            raise budget.exceeded(span, layout, known, f"{budget.most_remembered:,} remembered states")
        budget.spend(entries + budget.take_idle_steps(), span, layout, known)

    def located(self, spread: Callable[[State], States], key: State, span: Span) -> States:
        self._callers.append(span)
        try:
            return spread(key)
        except Fault as fault:
            problem = self.module.locate(fault, None, self._callers)
            if problem.code == "limit":
                problem = problem._replace(code="too-many-states", hint=SAMPLE_INSTEAD)
            raise RondelError(problem) from None
        finally:
            self._callers.pop()
