"""Runs a sliced routine over weighted states: the calls, branches and loops around rolls and draws."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from itertools import groupby
from typing import Any

from rondel.base import limits
from rondel.base.source import Span
from rondel.compiler import ir
from rondel.compiler.link import Linked
from rondel.compiler.optimise.partial_eval import PartialEvaluator
from rondel.compiler.optimise.scalarise import split_columns
from rondel.compiler.shortcuts import Shortcut
from rondel.model.program import NOWHERE
from rondel.odds.alike import fields_seen
from rondel.odds.branching import branching_step, chance_step
from rondel.odds.budget import Budget
from rondel.odds.context import ANSWER, BREAK, RETURN, Context, Leaving, Place, Step
from rondel.odds.deterministic import deterministic_step
from rondel.odds.folds import Folds, folds_of
from rondel.odds.slicing import Live, Piece, Pieces, Slice, Slicer, entering, statements_of
from rondel.odds.states import Layout, State, States, picker, together
from rondel.odds.tallies import tallies

_FEWEST_TURNS, _MOST_TURNS, _NEGLIGIBLE = 100, 1000, 10**9
_TURN = 20
"""The work of a loop's turn, however few its states."""
_SMALL_TALLY = 10**9


class Solver:
    def __init__(self, linked: Linked, depth: int | None, budget: Budget, shortcuts: Shortcut) -> None:
        self.linked = linked
        self.context = Context(linked.program, depth, budget, shortcuts)
        self._evaluator = PartialEvaluator(shortcuts)
        self._kept: list[ir.Routine] = []
        self._calls: dict[tuple[Slice, Folds], Callable[[State], States]] = {}

    def solve(self) -> States:
        """The odds of each tuple of results."""
        context, routine, shortcuts = self.context, self.linked.entry, self.context.shortcuts
        start = self._start()
        if start and Shortcut.PARTIAL_EVAL in shortcuts:
            mentioned = ir.Effects().mentioned(routine)
            known = {
                var: ir.Const({} if var.reach == "column" else start[var], var.type) for var in mentioned
            }
            routine = self._evaluator.entry(routine, known, changing=mentioned)
        if start and Shortcut.SCALARISING in shortcuts:
            split_columns(routine)
        entry = context.slicer.entry(routine)
        self._kept = [cut.whole for cut in context.slicer.slices.values() if cut.matters]
        # The uses of a field that kept it from being split may just have been dropped.
        if Shortcut.SCALARISING in shortcuts and split_columns(entry.routine):
            context.slicer = Slicer(Shortcut.SLICING not in shortcuts)
            entry = context.slicer.entry(entry.routine)
        if Shortcut.ALIKE_CARDS in shortcuts:
            context.fields_seen = cache(partial(fields_seen, self.linked.program, entry.routine))
        inputs = self.context.layout(entry.inputs)
        first = tuple(
            self.context.columns.empty if var.reach == "column" else start.get(var, ()) for var in inputs
        )
        return self._body_of(entry, None)(first).mapped(lambda state: state[0])

    def _start(self) -> dict[ir.Var, Any]:
        lines = self.linked.start.body
        if not lines:
            return {}
        shared = tuple(
            line.var for line in lines if isinstance(line, ir.Assign) and line.var.reach == "shared"
        )
        starting = self.context.function(NOWHERE, (), (*lines, ir.Return(NOWHERE, ir.Op("tuple", shared))))
        return dict(zip(shared, starting(()), strict=True))

    def variables_met(self) -> set[ir.Var | None]:
        """The variables of the routines that some result depends on."""
        assigned = self._evaluator.assigned
        return {
            var for each in self._kept for var in assigned.get(each) or map(ir.target_of, ir.walk(each.body))
        }

    def _body_of(self, cut: Slice, of_answer: Folds) -> Callable[[State], States]:
        """From the values of a routine's inputs to the odds of its answer and outputs."""
        if (cut, of_answer) not in self._calls:
            inputs, outputs = self.context.layout(cut.inputs), self.context.layout(cut.outputs)
            body = self._block(cut.pieces, inputs, cut.outputs, Place(cut, frozenset(), of_answer))

            def call(values: State) -> States:
                left: Leaving = {BREAK: [], RETURN: []}
                ended = body(States({values: 1}, 1), left).mapped(
                    lambda state: (None, *state[: len(outputs)])
                )
                return self._reduced(together([*left[RETURN], ended]), cut.whole.span)

            self._calls[cut, of_answer] = call
        return self._calls[cut, of_answer]

    def _reduced(self, states: States, span: Span) -> States:
        self.context.budget.cancel(states.denominator.bit_length(), span)
        return states.reduced()

    def _invoke(self, piece: Piece, s: ir.Invoke, callee: Slice, place: Place) -> Step:
        passed = dict(zip(callee.routine.params, s.args, strict=True))
        inputs = self.context.layout(callee.inputs)
        asked = tuple(passed.get(var, ir.NO_VALUE if var.reach == "local" else var) for var in inputs)
        nests = callee.whole.recursive
        of_answer = None
        if s.var and s.var.type.form in ("list", "pool", "own pool") and not nests:
            of_answer = folds_of(s, place.owner, place.of_answer, frozenset(), self.context.slicer)
        body = cache(lambda: self._body_of(callee, of_answer))

        def spread(values: State) -> States:
            if nests and self.context.nesting >= min(
                self.context.depth or limits.CALL_DEPTH, limits.CALL_DEPTH
            ):
                return States({}, 1)
            self.context.nesting += nests
            try:
                return body()(values)
            finally:
                self.context.nesting -= nests

        return branching_step(
            self.context, piece, asked, (s.var or ANSWER, *self.context.layout(callee.outputs)), spread
        )

    def _block(self, pieces: Pieces, layout: Layout, after: Live, place: Place) -> Step:
        """Takes states in `layout`, and gives them with the variables of `after`."""
        start = self.context.layout(entering(pieces, after))
        enter = None if start == layout else picker(layout, start)
        steps: list[Step] = []
        for random, group in groupby(pieces, lambda piece: piece.random):
            run = tuple(group)
            steps += (
                [self._random(piece, place) for piece in run]
                if random
                else [deterministic_step(self.context, run, place)]
            )

        def step(states: States, left: Leaving) -> States:
            states = states.mapped(enter) if enter else states
            for each in steps:
                if states.weights:
                    states = each(states, left)
            return states

        return step

    def _random(self, piece: Piece, place: Place) -> Step:
        match s := piece.statement:
            case ir.Throw() | ir.Draw():
                return chance_step(self.context, piece, s, place)
            case ir.Invoke() if piece.callee:
                return self._invoke(piece, s, piece.callee, place)
            case ir.If():
                return self._branch(piece, s, place)
            case ir.For():
                return self._for(piece, s, place._replace(on_break=piece.after))
        assert isinstance(s, ir.Loop)
        return self._loop(piece, s, place._replace(on_break=piece.after))

    def _grouping(self, piece: Piece, value: ir.Expr) -> Callable[[States], dict[Any, States]]:
        value_of = self.context.values(piece.statement.span, self.context.layout(piece.before), value)

        def group(states: States) -> dict[Any, States]:
            groups: dict[Any, dict[State, int]] = {}
            for state, weight in states.weights.items():
                groups.setdefault(value_of(state)[0], {})[state] = weight
            return {key: States(weights, states.denominator) for key, weights in groups.items()}

        return group

    def _branch(self, piece: Piece, s: ir.If, place: Place) -> Step:
        arms = [self._block(arm, self.context.layout(piece.before), piece.after, place) for arm in piece.arms]
        group = self._grouping(piece, ir.op("not", s.condition))
        return lambda states, left: together([arms[no](part, left) for no, part in group(states).items()])

    def _for(self, piece: Piece, s: ir.For, place: Place) -> Step:
        looping = self.context.layout(piece.looping)
        enter, leave = (
            picker(self.context.layout(piece.before), looping),
            picker(looping, self.context.layout(piece.after)),
        )
        body = self._block(piece.arms[0], (*looping, s.var), piece.looping, place)
        group = self._grouping(piece, s.source)

        def step(states: States, left: Leaving) -> States:
            inside: Leaving = {BREAK: [], RETURN: left[RETURN]}
            for entries, part in group(states).items():
                part = part.mapped(enter)
                for entry in entries:
                    bound = {(*state, entry): weight for state, weight in part.weights.items()}
                    part = body(States(bound, part.denominator), inside)
                    self.context.budget.spend(_TURN, s.span, looping, part.weights)
                inside[BREAK].append(part.mapped(leave))
            return together(inside[BREAK])

        return step

    def _loop(self, piece: Piece, s: ir.Loop, place: Place) -> Step:
        looping, pieces = self.context.layout(piece.looping), piece.arms[0]
        # The test is apart from the rest, so that a loop cut after N turns still sees the Nth one end it.
        certain = next(at for at, each in enumerate(pieces) if each.random)
        between = pieces[certain].before
        test = self._block(pieces[:certain], looping, between, place)
        body = self._block(pieces[certain:], self.context.layout(between), piece.looping, place)
        counters = tallies(statements_of(pieces[certain:]), between & piece.looping)
        if counters and Shortcut.TALLIES in self.context.shortcuts:
            body = self._remembering(Piece(s, between, piece.looping), body, self.context.layout(counters))

        def step(states: States, left: Leaving) -> States:
            inside: Leaving = {BREAK: [], RETURN: left[RETURN]}
            entering_with, turns = (sum(states.weights.values()), states.denominator), 0
            while (states := test(states, inside)).weights:
                if not s.counted and self._cuts(turns, states, entering_with):
                    break
                denominator = states.denominator
                states = body(states, inside)
                turns += states.denominator != denominator
                self.context.budget.spend(_TURN, s.span, looping, states.weights)
            return together(inside[BREAK])

        return step

    def _remembering(self, piece: Piece, turn: Step, tallies: Layout) -> Step:
        """Work a loop's turn out once for each state, whatever its tallies stand at."""
        before, after = self.context.layout(piece.before), self.context.layout(piece.after)
        asked = tuple(ir.ZERO if var in tallies else var for var in before)
        gains = {var: ir.Var(var.name, var.type) for var in tallies}
        widened = piece._replace(after=piece.after | set(gains.values()))
        spread = branching_step(
            self.context,
            widened,
            asked,
            tuple(gains.get(var, var) for var in after),
            lambda key: self._reduced(turn(States({key: 1}, 1), {RETURN: []}), piece.statement.span),
        )
        wide = self.context.layout(widened.after)
        pairs = [(wide.index(var), wide.index(gain)) for var, gain in gains.items()]
        narrow = picker(wide, after)

        def tallied(state: State) -> State:
            values = list(state)
            for at, gain in pairs:
                values[at] += values[gain]
            return narrow(tuple(values))

        came_in, went_out = ([layout.index(var) for var in tallies] for layout in (before, after))

        def step(states: States, left: Leaving) -> States:
            if all(abs(state[at]) < _SMALL_TALLY for at in came_in for state in states.weights):
                found = spread(states, left).mapped(tallied)
                if all(abs(state[at]) < limits.NUMBER for at in went_out for state in found.weights):
                    return found
            return turn(states, left)

        return step

    def _cuts(self, turns: int, states: States, at_first: tuple[int, int]) -> bool:
        """Only turns in which chance plays a part are counted."""
        if self.context.depth is not None:
            return turns >= self.context.depth
        if not _FEWEST_TURNS <= turns < _MOST_TURNS:
            return turns >= _MOST_TURNS
        return sum(states.weights.values()) * at_first[1] * _NEGLIGIBLE < at_first[0] * states.denominator
