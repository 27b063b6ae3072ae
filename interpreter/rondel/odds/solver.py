"""Runs a sliced routine over weighted states: the calls, branches and loops around rolls and draws."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from itertools import groupby
from typing import Any

from rondel.base import limits
from rondel.compiler.link import Linked
from rondel.compiler.machine import starting_routine
from rondel.compiler.optimise.env import Env
from rondel.compiler.optimise.partial_eval import PartialEvaluator
from rondel.compiler.optimise.scalarise import split_columns
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.odds import shortcuts
from rondel.odds.branching import branching_step, chance_step
from rondel.odds.budget import Budget
from rondel.odds.context import ANSWER, BREAK, RETURN, Context, Leaving, Place, Step
from rondel.odds.deterministic import deterministic_step
from rondel.odds.slicing import Live, Piece, Pieces, Slice, Slicer, entering, statements_of
from rondel.odds.states import Layout, State, States, picker, together

_FEWEST_TURNS, _MOST_TURNS, _NEGLIGIBLE = 100, 1000, Fraction(1, 10**9)


class Solver:
    def __init__(self, linked: Linked, depth: int | None, budget: Budget) -> None:
        self.context = Context(linked, depth, budget)
        self.specialiser = PartialEvaluator({})
        self._kept: list[ir.Routine] = []
        self._calls: dict[tuple[Slice, shortcuts.Folds], Callable[[State], States]] = {}

    def solve(self, scenario: sym.Scenario) -> States:
        """The odds of each tuple of results."""
        routine = self.context.linked.entries[scenario]
        start: dict[ir.Var, Any] = {}
        if self.context.linked.initial:
            self.context.guarded(self.context.module.define(starting_routine(self.context.linked)), ())
            start = {
                var: self.context.module.globals[self.context.module.name(var)]
                for var in self.context.linked.initial
            }
            routine = _specialised(self.specialiser, routine, start)
        entry = self.context.slicer.entry(routine)
        self._kept = [cut.whole for cut in self.context.slicer.slices.values() if cut.matters]
        # The uses of a field that kept it from being split may just have been dropped.
        if split_columns(entry.routine):
            self.context.slicer = Slicer()
            entry = self.context.slicer.entry(entry.routine)
        self.context.fields_seen = cache(
            partial(shortcuts.fields_seen, self.context.linked.program, entry.routine)
        )
        inputs = self.context.layout(entry.inputs)
        first = tuple(
            self.context.columns.empty if var.reach == "column" else start.get(var, ()) for var in inputs
        )
        return self._body_of(entry, None)(first).mapped(lambda state: state[0])

    def variables_met(self) -> set[ir.Var | None]:
        """The variables of the routines that some result depends on."""
        return {var for routine in self._kept for var in self.specialiser.assigned.get(routine, ())}

    def _body_of(self, cut: Slice, of_answer: shortcuts.Folds) -> Callable[[State], States]:
        """From the values of a routine's inputs to the odds of its answer and outputs."""
        if (cut, of_answer) not in self._calls:
            inputs, outputs = self.context.layout(cut.inputs), self.context.layout(cut.outputs)
            body = self._block(cut.pieces, inputs, cut.outputs, Place(cut, frozenset(), of_answer))

            def call(values: State) -> States:
                left: Leaving = {BREAK: [], RETURN: []}
                ended = body(States({values: 1}, 1), left).mapped(
                    lambda state: (None, *state[: len(outputs)])
                )
                return together([*left[RETURN], ended]).reduced()

            self._calls[cut, of_answer] = call
        return self._calls[cut, of_answer]

    def _invoke(self, piece: Piece, s: ir.Invoke, callee: Slice, place: Place) -> Step:
        passed = dict(zip(callee.routine.params, s.args, strict=True))
        inputs = self.context.layout(callee.inputs)
        asked = tuple(passed.get(var, ir.NO_VALUE if var.reach == "local" else var) for var in inputs)
        nests = callee.whole.recursive
        of_answer = None
        if s.var and s.var.type.form in ("list", "pool") and not nests:
            of_answer = shortcuts.folds_of(
                s.var, place.owner, place.of_answer, frozenset(), self.context.slicer
            )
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
        if tallies := shortcuts.tallies(statements_of(pieces[certain:]), between & piece.looping):
            body = self._remembering(Piece(s, between, piece.looping), body, self.context.layout(tallies))

        def step(states: States, left: Leaving) -> States:
            inside: Leaving = {BREAK: [], RETURN: left[RETURN]}
            entering_with, turns = _chance_of(states), 0
            while (states := test(states, inside)).weights:
                if not s.counted and self._cuts(turns, states, entering_with):
                    break
                denominator = states.denominator
                states = body(states, inside)
                turns += states.denominator != denominator
                # Long weights make every step slower, and a turn is never free.
                cost = 20 + len(states.weights) * (states.denominator.bit_length() >> 7)
                self.context.budget.spend(cost, s.span, looping, states.weights)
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
            lambda key: turn(States({key: 1}, 1), {RETURN: []}).reduced(),
        )
        wide = self.context.layout(widened.after)
        pairs = [(wide.index(var), wide.index(gain)) for var, gain in gains.items()]
        narrow = picker(wide, after)

        def tallied(state: State) -> State:
            values = list(state)
            for at, gain in pairs:
                values[at] += values[gain]
            return narrow(tuple(values))

        return lambda states, left: spread(states, left).mapped(tallied)

    def _cuts(self, turns: int, states: States, at_first: Fraction) -> bool:
        """Only turns in which chance plays a part are counted."""
        if self.context.depth is not None:
            return turns >= self.context.depth
        return turns >= _MOST_TURNS or (
            turns >= _FEWEST_TURNS and _chance_of(states) < at_first * _NEGLIGIBLE
        )


def _specialised(specialiser: PartialEvaluator, entry: ir.Routine, start: dict[ir.Var, Any]) -> ir.Routine:
    columns = (var for var in ir.Effects().mentioned(entry) if var.reach == "column")
    known = Env(
        {var: ir.Const(value, var.type) for var, value in start.items()}, {var: {} for var in columns}
    )
    routine = ir.Routine(entry.span, (), pure=False)
    specialiser.body(routine, entry.body, known)
    split_columns(routine)
    return routine


def _chance_of(states: States) -> Fraction:
    return Fraction(sum(states.weights.values()), states.denominator)
