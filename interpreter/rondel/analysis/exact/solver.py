"""Runs a sliced routine over weighted states.

Statements without chance are joined into one function, made by the same emitter as in play. Only
rolls, draws, and the branches, loops and calls around them are run here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, partial
from itertools import groupby
from math import lcm
from typing import Any, NamedTuple, TypeAlias

from rondel import limits
from rondel.analysis.exact import outcomes, shortcuts
from rondel.analysis.exact.budget import SAMPLE_INSTEAD, Budget
from rondel.analysis.exact.slicing import (
    Live,
    Piece,
    Pieces,
    Slice,
    Slicer,
    entering,
    statements_of,
)
from rondel.analysis.exact.states import Columns, Layout, State, States, picker, together
from rondel.diagnostics import Fault, RondelError
from rondel.engine.cells import split_columns
from rondel.engine.emit import Module, too_deep
from rondel.engine.known import Known
from rondel.engine.link import Linked
from rondel.engine.machine import starting_routine
from rondel.engine.specialising import Specialiser
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import POOL, UNKNOWN
from rondel.source import Span

_ON, _BREAK, _RETURN = range(3)
Leaving: TypeAlias = dict[int, list[States]]
"""The states that have left by `stop` or `return`, for the loop or call around to collect."""
Step: TypeAlias = Callable[[States, Leaving], States]

_ANSWER = ir.Var("", UNKNOWN)
_FEWEST_TURNS, _MOST_TURNS, _NEGLIGIBLE = 100, 1000, Fraction(1, 10**9)


class _Place(NamedTuple):
    owner: Slice
    on_break: Live
    of_answer: shortcuts.Folds


class Solver:
    def __init__(self, linked: Linked, depth: int | None, budget: Budget) -> None:
        self.linked = linked
        self.depth = depth
        self.budget = budget
        self.slicer = Slicer()
        self.specialiser = Specialiser({})
        self.module = Module(linked, copying=True)
        self.columns = Columns()
        self.module.globals["put"] = self.columns.put
        self._order: dict[ir.Var, int] = {_ANSWER: -1}
        self._callers: list[Span] = []
        self._nesting = 0
        self._calls: dict[tuple[Slice, shortcuts.Folds], Callable[[State], States]] = {}

    def solve(self, scenario: sym.Scenario) -> States:
        """The odds of each tuple of results."""
        routine = self.linked.entries[scenario]
        start: dict[ir.Var, Any] = {}
        if self.linked.initial:
            self._guarded(self.module.define(starting_routine(self.linked)), ())
            start = {var: self.module.globals[self.module.name(var)] for var in self.linked.initial}
            routine = _specialised(self.specialiser, routine, start)
        entry = self.slicer.entry(routine)
        self._fields_seen = cache(partial(shortcuts.fields_seen, self.linked.program, entry.routine))
        inputs = self._layout(entry.inputs)
        first = tuple(self.columns.empty if var.reach == "column" else start.get(var, ()) for var in inputs)
        return self._body_of(entry, None)(first).mapped(lambda state: state[0])

    def variables_met(self) -> set[ir.Var | None]:
        """The variables of the routines that some result depends on."""
        kept = (cut.whole for cut in self.slicer.slices.values() if cut.matters)
        return {var for routine in kept for var in self.specialiser.assigned.get(routine, ())}

    def _layout(self, variables: Iterable[ir.Var]) -> Layout:
        return tuple(sorted(variables, key=lambda var: self._order.setdefault(var, len(self._order))))

    # ------------------------------------------------------------ code without chance

    def _function(self, span: Span, reads: Layout, body: ir.Block) -> Callable[[State], Any]:
        """Runs statements on the values of `reads`. It is compiled when first needed."""
        params = tuple(var if var.reach == "local" else ir.Var("", UNKNOWN) for var in reads)
        routine = ir.Routine(span, params, pure=False)
        loading = (
            ir.Assign(span, var, param) for var, param in zip(reads, params, strict=True) if var is not param
        )
        routine.body = (*loading, *body)
        compiled = cache(lambda: self.module.define(routine))
        return lambda values: self._guarded(compiled(), values)

    def _guarded(self, function: Callable[..., Any], values: State) -> Any:
        state = self.module.globals
        state["steps"], state["depth"] = limits.STEPS, self._nesting
        try:
            return function(*values)
        except (Fault, RecursionError) as error:
            fault = error if isinstance(error, Fault) else too_deep()
            raise RondelError(self.module.locate(fault, error.__traceback__, self._callers)) from None
        finally:
            self.budget.idle_steps += limits.STEPS - state["steps"]

    def _values(self, span: Span, layout: Layout, *values: ir.Expr) -> Callable[[State], State]:
        """The values of some expressions in a state."""
        if all(isinstance(value, ir.Var | ir.Const) for value in values):
            fixed = tuple(value for value in values if isinstance(value, ir.Const))
            constants, take = tuple(value.value for value in fixed), picker(layout + fixed, values)
            return (lambda state: take(state + constants)) if fixed else take
        reads = self._layout(self.slicer.uses(*values))
        pick, function = (
            picker(layout, reads),
            self._function(span, reads, (ir.Return(span, ir.Op("tuple", values)),)),
        )
        known: dict[State, State] = {}

        def evaluate(state: State) -> State:
            key = pick(state)
            if key not in known:
                known[key] = function(key)
                self._remember(1, span, reads, known)
            return known[key]

        return evaluate

    def _remember(self, entries: int, span: Span, layout: Layout, known: dict[State, Any]) -> None:
        budget = self.budget
        budget.remembered += entries
        if budget.remembered + len(self.columns) > budget.most_remembered:
            raise budget.exceeded(span, layout, known, f"{budget.most_remembered:,} remembered states")
        budget.spend(entries + budget.take_idle_steps(), span, layout, known)

    def _certain(self, pieces: Pieces, place: _Place) -> Step:
        span, before, body = pieces[0].statement.span, self._layout(pieces[0].before), statements_of(pieces)
        written, read = self._touched(pieces)
        written |= {_ANSWER}
        reads = self._layout(pieces[0].before & (read | written))
        ends = [pieces[-1].after, place.on_break, place.owner.outputs | {_ANSWER}]
        outputs = [self._layout(needed & written) for needed in ends]

        def leaving(how: int, answer: ir.Expr = ir.NO_VALUE) -> ir.Return:
            values = tuple(answer if var is _ANSWER else var for var in outputs[how])
            return ir.Return(span, ir.op("tuple", ir.Const(how), ir.Op("tuple", values)))

        function = self._function(span, reads, (*_with_exits(body, leaving, True), leaving(_ON)))
        pick = picker(before, reads)
        rebuild = cache(lambda how: picker(before + outputs[how], self._layout(ends[how])))
        known: dict[State, tuple[int, State, Callable[[State], State]]] = {}

        def step(states: States, left: Leaving) -> States:
            results: tuple[dict[State, int], ...] = ({}, {}, {})
            for state, weight in states.weights.items():
                key = pick(state)
                if (transition := known.get(key)) is None:
                    how, changed = function(key)
                    transition = known[key] = how, changed, rebuild(how)
                    self._remember(1, span, reads, known)
                how, changed, build = transition
                state, merged = build(state + changed), results[how]
                merged[state] = merged.get(state, 0) + weight
            self.budget.spend(len(states.weights), span, before, states.weights)
            for how in (_BREAK, _RETURN):
                if results[how]:
                    left[how].append(States(results[how], states.denominator))
            return States(results[_ON], states.denominator)

        return step

    def _touched(self, pieces: Pieces) -> tuple[set[ir.Var], set[ir.Var]]:
        """What some statements may write, and what they may read."""
        written: set[ir.Var] = set()
        read: set[ir.Var] = set()
        pending = list(pieces)
        for piece in pending:
            s = piece.statement
            pending += [inner for arm in piece.arms for inner in arm]
            written.update(filter(None, [ir.target_of(s)]), piece.callee.outputs if piece.callee else ())
            read |= self.slicer.uses(
                *(part for part in s if isinstance(part, ir.Var | ir.Op | ir.Each | ir.Call))
            )
            if piece.callee and isinstance(s, ir.Invoke):
                read |= self.slicer.uses(*s.args) | {
                    var for var in piece.callee.inputs if var.reach != "local"
                }
        return written, read

    # ------------------------------------------------------------ chance

    def _spreading(
        self, piece: Piece, asked: tuple[ir.Expr, ...], written: Layout, spread: Callable[[State], States]
    ) -> Step:
        """A statement that turns the values of `asked` into weighted values of `written`."""
        span, before, after = piece.statement.span, self._layout(piece.before), self._layout(piece.after)
        key_of, build = self._values(span, before, *asked), picker(before + written, after)
        names = tuple(each if isinstance(each, ir.Var) else _ANSWER for each in asked)
        by_nesting: dict[int, dict[State, States]] = {}

        def step(states: States, _: Leaving) -> States:
            known = by_nesting.setdefault(self._nesting if piece.callee else 0, {})
            found = []
            for state in states.weights:
                key = key_of(state)
                if (odds := known.get(key)) is None:
                    odds = known[key] = self._located(spread, key, span)
                    self._remember(len(odds.weights), span, names, known)
                found.append(odds)
            common = lcm(*{odds.denominator for odds in found})
            merged: dict[State, int] = {}
            for (state, weight), (weights, denominator) in zip(states.weights.items(), found, strict=True):
                weight *= common // denominator
                for changed, share in weights.items():
                    changed = build(state + changed)
                    merged[changed] = merged.get(changed, 0) + weight * share
                if len(merged) > self.budget.max_states:
                    raise self.budget.exceeded(span, after, merged)
                self.budget.spend(len(weights), span, after, merged)
            return States(merged, states.denominator * common)

        return step

    def _located(self, spread: Callable[[State], States], key: State, span: Span) -> States:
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

    def _chance(self, piece: Piece, s: ir.Throw | ir.Draw, place: _Place) -> Step:
        asked = (s.dice,) if isinstance(s, ir.Throw) else (s.source, s.number)
        if isinstance(s, ir.Throw) and s.var.type != POOL:
            return self._spreading(
                piece, asked, (s.var,), lambda key: outcomes.totals(key[0], self.depth, False)
            )
        folds = shortcuts.folds_of(s.var, place.owner, place.of_answer, piece.before, self.slicer)
        direct, others = shortcuts.plainly(folds), self._layout(shortcuts.extra_reads(folds, self.slicer))
        naming = (ir.Assign(s.span, name, s.var) for name in dict(folds or ()))
        folding = ir.Return(s.span, ir.Op("tuple", tuple(fold for _, fold in folds or ())))
        function = self._function(s.span, (s.var, *others), (*naming, folding))

        def spread(values: State) -> States:
            extra = values[len(asked) :]
            key = None if folds is None else lambda entries: function((entries, *extra))
            if isinstance(s, ir.Throw):
                only_total = direct == {"total"}
                return (
                    outcomes.totals(values[0], self.depth, True)
                    if only_total
                    else outcomes.pools(values[0], self.depth, key)
                )
            card = s.var.type.item
            fields = self._fields_seen(card.record) if card.form == "record" else None
            if direct - {"count"} in ({"max_of"}, {"min_of"}):
                return outcomes.extremes(values[0], values[1], "max_of" in direct, fields)
            return outcomes.hands(values[0], values[1], key, fields)

        return self._spreading(piece, asked + others, (s.var,), spread)

    # ------------------------------------------------------------ control

    def _body_of(self, cut: Slice, of_answer: shortcuts.Folds) -> Callable[[State], States]:
        """From the values of a routine's inputs to the odds of its answer and outputs."""
        if (cut, of_answer) not in self._calls:
            inputs, outputs = self._layout(cut.inputs), self._layout(cut.outputs)
            body = self._block(cut.pieces, inputs, cut.outputs, _Place(cut, frozenset(), of_answer))

            def call(values: State) -> States:
                left: Leaving = {_BREAK: [], _RETURN: []}
                ended = body(States({values: 1}, 1), left).mapped(
                    lambda state: (None, *state[: len(outputs)])
                )
                return together([*left[_RETURN], ended]).reduced()

            self._calls[cut, of_answer] = call
        return self._calls[cut, of_answer]

    def _invoke(self, piece: Piece, s: ir.Invoke, callee: Slice, place: _Place) -> Step:
        passed = dict(zip(callee.routine.params, s.args, strict=True))
        inputs = self._layout(callee.inputs)
        asked = tuple(passed.get(var, ir.NO_VALUE if var.reach == "local" else var) for var in inputs)
        nests = callee.whole.recursive
        of_answer = None
        if s.var and s.var.type.form in ("list", "pool") and not nests:
            of_answer = shortcuts.folds_of(s.var, place.owner, place.of_answer, frozenset(), self.slicer)
        body = cache(lambda: self._body_of(callee, of_answer))

        def spread(values: State) -> States:
            if nests and self._nesting >= min(self.depth or limits.CALL_DEPTH, limits.CALL_DEPTH):
                return States({}, 1)
            self._nesting += nests
            try:
                return body()(values)
            finally:
                self._nesting -= nests

        return self._spreading(piece, asked, (s.var or _ANSWER, *self._layout(callee.outputs)), spread)

    def _block(self, pieces: Pieces, layout: Layout, after: Live, place: _Place) -> Step:
        """Takes states in `layout`, and gives them with the variables of `after`."""
        start = self._layout(entering(pieces, after))
        enter = None if start == layout else picker(layout, start)
        steps: list[Step] = []
        for random, group in groupby(pieces, lambda piece: piece.random):
            run = tuple(group)
            steps += [self._random(piece, place) for piece in run] if random else [self._certain(run, place)]

        def step(states: States, left: Leaving) -> States:
            states = states.mapped(enter) if enter else states
            for each in steps:
                if states.weights:
                    states = each(states, left)
            return states

        return step

    def _random(self, piece: Piece, place: _Place) -> Step:
        match s := piece.statement:
            case ir.Throw() | ir.Draw():
                return self._chance(piece, s, place)
            case ir.Invoke() if piece.callee:
                return self._invoke(piece, s, piece.callee, place)
            case ir.If():
                return self._branch(piece, s, place)
            case ir.For():
                return self._for(piece, s, place._replace(on_break=piece.after))
        assert isinstance(s, ir.Loop)
        return self._loop(piece, s, place._replace(on_break=piece.after))

    def _grouping(self, piece: Piece, value: ir.Expr) -> Callable[[States], dict[Any, States]]:
        value_of = self._values(piece.statement.span, self._layout(piece.before), value)

        def group(states: States) -> dict[Any, States]:
            groups: dict[Any, dict[State, int]] = {}
            for state, weight in states.weights.items():
                groups.setdefault(value_of(state)[0], {})[state] = weight
            return {key: States(weights, states.denominator) for key, weights in groups.items()}

        return group

    def _branch(self, piece: Piece, s: ir.If, place: _Place) -> Step:
        arms = [self._block(arm, self._layout(piece.before), piece.after, place) for arm in piece.arms]
        group = self._grouping(piece, ir.op("not", s.condition))
        return lambda states, left: together([arms[no](part, left) for no, part in group(states).items()])

    def _for(self, piece: Piece, s: ir.For, place: _Place) -> Step:
        looping = self._layout(piece.looping)
        enter, leave = picker(self._layout(piece.before), looping), picker(looping, self._layout(piece.after))
        body = self._block(piece.arms[0], (*looping, s.var), piece.looping, place)
        group = self._grouping(piece, s.source)

        def step(states: States, left: Leaving) -> States:
            inside: Leaving = {_BREAK: [], _RETURN: left[_RETURN]}
            for entries, part in group(states).items():
                part = part.mapped(enter)
                for entry in entries:
                    bound = {(*state, entry): weight for state, weight in part.weights.items()}
                    part = body(States(bound, part.denominator), inside)
                inside[_BREAK].append(part.mapped(leave))
            return together(inside[_BREAK])

        return step

    def _loop(self, piece: Piece, s: ir.Loop, place: _Place) -> Step:
        looping, pieces = self._layout(piece.looping), piece.arms[0]
        # The test is apart from the rest, so that a loop cut after N turns still sees the Nth one end it.
        certain = next(at for at, each in enumerate(pieces) if each.random)
        between = pieces[certain].before
        test = self._block(pieces[:certain], looping, between, place)
        body = self._block(pieces[certain:], self._layout(between), piece.looping, place)
        if tallies := shortcuts.tallies(statements_of(pieces[certain:]), between & piece.looping):
            body = self._remembering(Piece(s, between, piece.looping), body, self._layout(tallies))

        def step(states: States, left: Leaving) -> States:
            inside: Leaving = {_BREAK: [], _RETURN: left[_RETURN]}
            entering_with, turns = _chance_of(states), 0
            while (states := test(states, inside)).weights:
                if not s.counted and self._cuts(turns, states, entering_with):
                    break
                denominator = states.denominator
                states = body(states, inside)
                turns += states.denominator != denominator
                # Long weights make every step slower, and a turn is never free.
                cost = 20 + len(states.weights) * (states.denominator.bit_length() >> 10)
                self.budget.spend(cost, s.span, looping, states.weights)
            return together(inside[_BREAK])

        return step

    def _remembering(self, piece: Piece, turn: Step, tallies: Layout) -> Step:
        """Work a loop's turn out once for each state, whatever its tallies stand at."""
        before, after = self._layout(piece.before), self._layout(piece.after)
        asked = tuple(ir.ZERO if var in tallies else var for var in before)
        gains = {var: ir.Var(var.name, var.type) for var in tallies}
        widened = piece._replace(after=piece.after | set(gains.values()))
        spread = self._spreading(
            widened,
            asked,
            tuple(gains.get(var, var) for var in after),
            lambda key: turn(States({key: 1}, 1), {_RETURN: []}).reduced(),
        )
        wide = self._layout(widened.after)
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
        if self.depth is not None:
            return turns >= self.depth
        return turns >= _MOST_TURNS or (
            turns >= _FEWEST_TURNS and _chance_of(states) < at_first * _NEGLIGIBLE
        )


def _specialised(specialiser: Specialiser, entry: ir.Routine, start: dict[ir.Var, Any]) -> ir.Routine:
    columns = (var for var in ir.Effects().mentioned(entry) if var.reach == "column")
    known = Known(
        {var: ir.Const(value, var.type) for var, value in start.items()}, {var: {} for var in columns}
    )
    routine = ir.Routine(entry.span, (), pure=False)
    specialiser.body(routine, entry.body, known)
    split_columns(routine)
    return routine


def _chance_of(states: States) -> Fraction:
    return Fraction(sum(states.weights.values()), states.denominator)


def _with_exits(block: ir.Block, leaving: Callable[..., ir.Return], outermost: bool) -> ir.Block:
    """The statements, with each way out of them saying which it is."""

    def rewritten(s: ir.Statement) -> ir.Statement:
        match s:
            case ir.Return(span, value):
                return leaving(_RETURN, value)._replace(span=span)
            case ir.Break() if outermost:
                return leaving(_BREAK)
            case ir.If(span, condition, then, otherwise):
                return ir.If(
                    span, condition, *(_with_exits(arm, leaving, outermost) for arm in (then, otherwise))
                )
            case ir.For() | ir.Loop():
                return s._replace(body=_with_exits(s.body, leaving, False))
        return s

    return tuple(map(rewritten, block))
