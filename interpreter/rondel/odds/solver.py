"""Runs a sliced routine over weighted states: the calls, branches and loops around rolls and draws."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import groupby
from operator import not_
from typing import Any

from rondel.compiler import ir
from rondel.compiler.link import Linked
from rondel.compiler.optimise.partial_eval import PartialEvaluator
from rondel.compiler.optimise.scalarise import split_columns
from rondel.compiler.shortcuts import Shortcut
from rondel.model import symbols as sym
from rondel.model.program import NOWHERE
from rondel.odds.branching import branching_step, in_parts, in_turn
from rondel.odds.budget import Budget
from rondel.odds.context import ANSWER, BREAK, RETURN, Context, Leaving, Place, Step
from rondel.odds.deterministic import deterministic_step
from rondel.odds.for_loops import for_step
from rondel.odds.late_answers import unrolled, with_late_answers
from rondel.odds.loops import loop_step
from rondel.odds.lots.alike import fields_seen
from rondel.odds.lots.code import is_lot
from rondel.odds.lots.entries import ODDS
from rondel.odds.lots.looks import Original
from rondel.odds.lots.postpone import Postponer
from rondel.odds.lots.simplify import Simplifier
from rondel.odds.lots.steps import Steps, with_draws_whole
from rondel.odds.lots.turns import Turn, takes_dice
from rondel.odds.recursion import nested
from rondel.odds.running_sums import add_up_early
from rondel.odds.slicing import Live, Piece, Pieces, Slice, Slicer, entering
from rondel.odds.states import Layout, State, States, certain, picker, together

_MANY_ROUTINES = 50


class Solver:
    def __init__(self, linked: Linked, depth: int | None, budget: Budget, shortcuts: Shortcut) -> None:
        self.linked = linked
        self.context = Context(linked.program, depth, budget, shortcuts)
        self._evaluator = PartialEvaluator(shortcuts)
        self._kept: list[ir.Routine] = []
        self._calls: dict[Slice, Callable[[State], States]] = {}

    def solve(self, wanted: Sequence[int] | None = None) -> States:
        """The odds of each tuple of results, or of those at the `wanted` places."""
        context, routine = self.context, self.linked.entry
        match routine.body[-1]:
            case ir.Return(span, ir.Op("tuple", reports)) if wanted is not None:
                some = ir.Return(span, ir.op("tuple", *[reports[at] for at in wanted]))
                routine.fill((*routine.body[:-1], some))
        start = self._start()
        entry = self._prepared(routine, start)
        if len(context.slicer.slices) > _MANY_ROUTINES:
            context.budget.when_slow = None  # A whole fight is no easier for one result than for all.
        self._steps = Steps(context, entry.routine)
        inputs = self.context.layout(entry.inputs)
        first = tuple(
            self.context.columns.empty if var.reach == "column" else start.get(var, ()) for var in inputs
        )
        results = self._body_of(entry)(first).mapped(lambda state: state[0])
        self._calls.clear()  # The steps lead back here, and a circle would wait for the garbage collector.
        return results

    def _prepared(self, routine: ir.Routine, start: dict[ir.Var, Any]) -> Slice:
        context, shortcuts = self.context, self.context.shortcuts
        if Shortcut.PARTIAL_EVAL in shortcuts and (start or _has_lots(routine)):
            mentioned = self._evaluator.effects.mentioned(routine)
            known = {
                var: ir.Const({} if var.reach == "column" else start[var], var.type) for var in mentioned
            }
            routine = self._evaluator.entry(routine, known, changing=mentioned)
        if start and Shortcut.SCALARISING in shortcuts:
            split_columns(routine)
        entry = context.slicer.entry(routine)
        self._kept = [cut.whole for cut in context.slicer.slices.values() if cut.matters]
        # The uses of a field that kept it from being split may just have been dropped.
        if start and Shortcut.SCALARISING in shortcuts and split_columns(entry.routine):
            entry = self._sliced(entry.routine)
        if Shortcut.ALIKE_CARDS in shortcuts:
            context.fields_seen = cache(partial(fields_seen, self.linked.program, entry.routine))
        if Shortcut.RUNNING_SUMS in shortcuts and add_up_early(entry.routine):
            entry = self._sliced(entry.routine)
        if Shortcut.POSTPONING in shortcuts and _has_lots(entry.routine):
            simplifier = Simplifier(solves_loops=context.turns is None and Shortcut.CHAINS in shortcuts)
            entry = self._sliced(simplifier.routine(entry.routine))
            original = Original(entry.routine, context.slicer, shortcuts)
            entry = self._sliced(Postponer(original, context.turns is not None).version(entry).routine)
        return entry

    def _sliced(self, routine: ir.Routine) -> Slice:
        self.context.slicer = Slicer(Shortcut.SLICING not in self.context.shortcuts)
        return self.context.slicer.entry(routine)

    def _start(self) -> dict[ir.Var, Any]:
        lines = self.linked.start.body
        setting = {s.var: s.value for s in lines if isinstance(s, ir.Assign) and s.var.reach == "shared"}
        plain = {var: value.value for var, value in setting.items() if isinstance(value, ir.Const)}
        if len(plain) == len(lines):
            return plain
        shared = tuple(setting)
        starting = self.context.function(NOWHERE, (), (*lines, ir.Return(NOWHERE, ir.Op("tuple", shared))))
        return dict(zip(shared, starting(()), strict=True))

    def choices_met(self) -> list[tuple[sym.Choice, list[sym.Owner]]]:
        """Those in the routines that some result depends on, each with whoever has a say in it."""
        assigned = self._evaluator.assigned
        met = {var for each in self._kept for var in assigned.get(each) or each.survey.sets}
        return [(choice, owners) for choice, (answer, owners) in self.linked.choices.items() if answer in met]

    def _body_of(self, cut: Slice) -> Callable[[State], States]:
        """From the values of a routine's inputs to the odds of its answer and outputs."""
        if cut not in self._calls:
            inputs, outputs = self.context.layout(cut.inputs), self.context.layout(cut.outputs)
            body = self._block(cut.pieces, inputs, cut.outputs, Place(cut, frozenset()))

            def call(values: State) -> States:
                left: Leaving = {BREAK: [], RETURN: []}
                ended = body(certain(*values), left).mapped(lambda state: (None, *state[: len(outputs)]))
                return self.context.reduced(together([*left[RETURN], ended]), cut.whole.span)

            self._calls[cut] = call
        return self._calls[cut]

    def _invoke(self, piece: Piece, s: ir.Invoke, callee: Slice) -> Step:
        passed = dict(zip(callee.routine.params, s.args, strict=True))
        inputs = self.context.layout(callee.inputs)
        asked = tuple(passed.get(var, ir.NO_VALUE if var.reach == "local" else var) for var in inputs)
        nests = callee.whole.recursive
        body = cache(lambda: self._body_of(callee))

        def spread(values: State) -> States:
            odds = body()(values)
            return self._steps.as_die(odds) if s.var and s.var.type is ODDS else odds

        written = (s.var or ANSWER, *self.context.layout(callee.outputs))
        if piece.is_late:
            return branching_step(self.context, piece, asked, written, unrolled(spread, self.context, s.span))
        return branching_step(
            self.context, piece, asked, written, nested(self.context, spread) if nests else spread
        )

    def _block(self, pieces: Pieces, layout: Layout, after: Live, place: Place) -> Step:
        """Takes states in `layout`, and gives them with the variables of `after`."""
        start = self.context.layout(entering(pieces, after))
        steps: list[Step] = [] if start == layout else [partial(_entered, picker(layout, start))]
        last: Piece | None = None
        if Shortcut.LATE_ANSWERS in self.context.shortcuts:
            pieces = with_late_answers(pieces)
        for random, group in groupby(with_draws_whole(pieces), lambda piece: piece.random):
            for run in [(piece,) for piece in group] if random else [tuple(group)]:
                step = self._random(run[0], place) if random else deterministic_step(self.context, run, place)
                lines = [step, *self._steps.merging(run, place.owner.routine)]
                if not random and last and isinstance(last.statement, ir.Throw | ir.Draw):
                    lines = [in_parts(self.context, last, steps.pop(), in_turn(lines))]
                steps += lines
                last = run[-1]
        return in_turn(steps)

    def _random(self, piece: Piece, place: Place) -> Step:
        match s := piece.statement:
            case ir.Throw():
                return self._steps.throw(piece, s, place.owner.routine)
            case ir.Draw():
                return self._steps.draw(piece, s, place.owner.routine)
            case ir.Invoke() if piece.callee:
                return self._invoke(piece, s, piece.callee)
            case ir.If():
                return self._branch(piece, s, place)
            case ir.For():
                return self._for(piece, s, place._replace(on_break=piece.after))
        assert isinstance(s, ir.Loop)
        return loop_step(
            self.context, piece, s, partial(self._block, place=place._replace(on_break=piece.after))
        )

    def _grouping(
        self, piece: Piece, value: ir.Expr, by: Callable[[Any], Any]
    ) -> Callable[[States], dict[Any, States]]:
        value_of = self.context.values(piece.statement.span, self.context.layout(piece.before), value)

        def group(states: States) -> dict[Any, States]:
            groups: dict[Any, dict[State, int]] = {}
            for state, weight in states.weights.items():
                groups.setdefault(by(value_of(state)[0]), {})[state] = weight
            return {key: States(weights, states.denominator) for key, weights in groups.items()}

        return group

    def _branch(self, piece: Piece, s: ir.If, place: Place) -> Step:
        arms = [self._block(arm, self.context.layout(piece.before), piece.after, place) for arm in piece.arms]
        group = self._grouping(piece, s.condition, not_)
        return lambda states, left: together([arms[no](part, left) for no, part in group(states).items()])

    def _for(self, piece: Piece, s: ir.For, place: Place) -> Step:
        if takes_dice(piece.arms[0][0]):
            turn: Step = Turn(self.context, self._steps.tray, piece, partial(self._block, place=place))
        else:
            turn = self._block(
                piece.arms[0], (*self.context.layout(piece.looping), s.var), piece.looping, place
            )
        return for_step(self.context, piece, self._grouping(piece, s.source, tuple), turn)


def _entered(narrowed: Callable[[State], State], states: States, _: Leaving) -> States:
    return states.mapped(narrowed)


def _has_lots(routine: ir.Routine) -> bool:
    return any(is_lot(var.type) for each in ir.callees_first([routine]) for var in each.survey.sets)
