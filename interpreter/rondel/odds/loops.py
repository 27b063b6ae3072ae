"""Loops that have no list to go through: `while`, `repeat`, and rerolling `repeatedly`.

A loop is followed turn by turn. One that ends by itself is followed to its end, however little is left. One
that is seen to have no last turn is offered to `chains` at each turn, and failing that is followed until
what is left is negligible. An error in the negligible rest is cut off with it.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import count

from rondel.base.diagnostics import RondelError
from rondel.compiler import ir
from rondel.compiler.shortcuts import Shortcut
from rondel.odds.chains import Chain
from rondel.odds.context import BREAK, RETURN, Context, Leaving, Step
from rondel.odds.control import Watch, control_of
from rondel.odds.foresight import TurnForecast
from rondel.odds.negligible import NEGLIGIBLE, trimmed
from rondel.odds.pace import MANY_TURNS, Pace
from rondel.odds.slicing import Live, Piece, Pieces, statements_of
from rondel.odds.states import Layout, States, certain, together
from rondel.odds.tallies import Unread, can_leave

TURN = 20
"""The work of a loop's turn, however few its states."""
_WORK_FOR_ANY_CHAIN = 500_000
_WORK_FOR_A_LOOK = 20_000


def loop_step(
    context: Context, piece: Piece, s: ir.Loop, block: Callable[[Pieces, Layout, Live], Step]
) -> Step:
    loop = _Loop(context, piece, s, block)
    return loop.counted if s.counted else loop.open_ended


class _Loop:
    def __init__(
        self, context: Context, piece: Piece, s: ir.Loop, block: Callable[[Pieces, Layout, Live], Step]
    ) -> None:
        self._context, self._span, self._looping = context, s.span, context.layout(piece.looping)
        pieces = piece.arms[0]
        # The test is apart from the rest, so that a loop cut after N turns still sees the Nth one end it.
        certain = next(at for at, each in enumerate(pieces) if each.random)
        test, body, between = pieces[:certain], pieces[certain:], pieces[certain].before
        self._between = context.layout(between)
        self._test = block(test, self._looping, between)
        self._body = block(body, self._between, piece.looping)
        in_body = Unread(context, Piece(s, between, piece.looping), statements_of(body))
        if Shortcut.TALLIES in context.shortcuts and in_body.has_one_exit and in_body.has_numbers:
            self._body = in_body.remembering(self._body)
        self._times = _countdown(s, self._looping)

        turned = s._replace(body=statements_of(body + test))
        self._control = cache(lambda: control_of(turned, self._between))
        in_turn = cache(lambda: Unread(context, Piece(s, between, between), turned.body))
        self._chain = cache(lambda _nesting: Chain(context, s.span, self._turn, in_turn().untallied))
        self._in_whole = cache(lambda: Unread(context, piece, (s,)))
        self._remembered = cache(lambda: self._in_whole().remembering(self._followed))
        self._has_no_last_turn = False

    def counted(self, states: States, left: Leaving) -> States:
        inside: Leaving = {BREAK: [], RETURN: left[RETURN]}
        forecast, budget = TurnForecast(self._context.budget), self._context.budget
        while (states := self._test(states, inside)).weights:
            states = self._played(states, inside)
            if self._times is not None:
                times = min((state[self._times] for state in states.weights), default=0)
                if forecast.cannot_finish(states, times):
                    raise budget.overworked(self._span, self._looping, states.weights)
        return together(inside[BREAK])

    def open_ended(self, states: States, left: Leaving) -> States:
        if self._has_no_last_turn and self._is_worth_remembering(states):
            return self._remembered()(states, left)
        return self._followed(states, left)

    def _is_worth_remembering(self, states: States) -> bool:
        """Do the states differ less in what the loop reads than in what it does not?"""
        whole = self._in_whole()
        if Shortcut.TALLIES not in self._context.shortcuts or not whole.has_one_exit:
            return False
        return 1 < len(states.weights) >= len(set(map(whole.rest_of, states.weights))) ** 2

    def _played(self, states: States, left: Leaving) -> States:
        states = self._body(states, left)
        self._context.budget.spend(TURN, self._span, self._looping, states.weights)
        return states

    def _turn(self, states: States) -> tuple[States, Leaving]:
        left: Leaving = {BREAK: [], RETURN: []}
        return self._test(self._played(states, left), left), left

    def _followed(self, entering: States, left: Leaving) -> States:
        at_once: Leaving = {BREAK: [], RETURN: []}
        ends, pace = [at_once], Pace(entering, self._context.turns)
        try:
            self._follow(entering, self._test(entering, at_once), ends, pace)
        except RondelError:
            self._context.budget.turns_reached = pace.turns if pace.has_thinned else 0
            raise
        except _StartAgain:
            return self._remembered()(entering, left)
        left[RETURN] += (part for each in ends for part in each[RETURN])
        return together(part for each in ends for part in each[BREAK])

    def _follow(self, entering: States, first: States, ends: list[Leaving], pace: Pace) -> None:
        """Adds the ways out to `ends`, turn by turn."""
        context, budget = self._context, self._context.budget
        states, watch, is_too_dear = first, Watch(self._control), False
        forecast, may_end = TurnForecast(budget), False
        enough = spent = 0  # The count of ends, and the work done, when the rest became negligible.
        while states.weights:
            is_cut = pace.is_far_enough(states)
            if not enough and context.trims and states.chance < NEGLIGIBLE:
                enough, spent = len(ends), budget.work
            if context.turns is None and not self._has_no_last_turn:
                self._has_no_last_turn = is_cut or watch.comes_back(len(ends), states)
                if self._has_no_last_turn and len(ends) < MANY_TURNS and self._is_worth_remembering(entering):
                    raise _StartAgain
            if self._has_no_last_turn:
                if found := self._solved(first, states, pace, is_too_dear):
                    ends[1:] = [found]
                    return
                is_cut |= bool(enough)
                if is_too_dear and not is_cut:
                    raise budget.overworked(self._span, self._between, states.weights)
                states = trimmed(states) if context.trims else states
            if is_cut:
                if pace.has_stalled and not enough:
                    self._look_for_a_trap(states)
                break
            before, work = states, budget.recurring
            try:
                states, left = self._turn(states)
            except RondelError:
                if enough:
                    budget.write_off(since=spent)
                    break
                raise
            ends.append(left)
            pace.note(before, states, budget.recurring - work)
            budget.has_depth |= pace.turns > 0
            is_too_dear = self._has_no_last_turn and budget.cannot_afford(pace.work_to_come)
            may_end |= any(left.values())
            # Where the loop's end is a matter of counting, one path shows whether it is near.
            if not (may_end or self._has_no_last_turn) and forecast.cannot_finish(states, pace.most_to_come):
                if self._goes_on(states, forecast.horizon):
                    raise budget.overworked(self._span, self._between, states.weights)
                may_end = True
            if self._is_stuck(watch, len(ends), before, states, left):
                break
        if enough and states.weights:
            del ends[enough:]

    def _is_stuck(self, watch: Watch, turn: int, before: States, after: States, left: Leaving) -> bool:
        is_stuck = bool(after.weights) and watch.is_stuck(turn, before, after, any(left.values()))
        if is_stuck and watch.saw_every_path:
            self._context.never_ends = self._span
        return is_stuck

    def _goes_on(self, states: States, turns: int) -> bool:
        """Does the likeliest path stay in the loop for so many turns?"""
        with suppress(RondelError), self._context.budget.attempt():
            return all((states := self._turn(_likeliest(states))[0]).weights for _ in range(turns))
        return False

    def _look_for_a_trap(self, states: States) -> None:
        """Follows the likeliest of the states that are cut off, to see whether it could ever have left."""
        watch, before = Watch(self._control), _likeliest(states)
        with suppress(RondelError), self._context.budget.attempt(_WORK_FOR_A_LOOK):
            for turn in count():
                after, left = self._turn(before)
                is_trapped = self._is_stuck(watch, turn, before, after, left)
                if is_trapped or any(left.values()) or not after.weights:
                    return
                before = after

    def _solved(self, first: States, states: States, pace: Pace, is_last_chance: bool) -> Leaving | None:
        if Shortcut.CHAINS not in self._context.shortcuts:
            return None
        followed = None if is_last_chance else states.weights
        work = _WORK_FOR_ANY_CHAIN + pace.work_to_come
        return self._chain(self._context.nesting).solved(first, followed, pace.turns, work)


class _StartAgain(Exception):
    """With each run of the loop worked out once for the values that it reads."""


def _likeliest(states: States) -> States:
    return certain(*max(states.weights, key=states.weights.__getitem__))


def _countdown(s: ir.Loop, layout: Layout) -> int | None:
    """For a `repeat` that nothing stops early, where in a state the number of turns to come is."""
    match s.body[0]:
        case ir.If(_, ir.Op("<=", (ir.Var() as times, _))) if s.counted and times in layout:
            return None if can_leave(s.body[1:]) else layout.index(times)
    return None
