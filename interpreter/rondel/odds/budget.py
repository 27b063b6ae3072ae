"""Stops exact odds before they outgrow memory or patience, and says what grew."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from math import inf, log10

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.dice import weights
from rondel.odds.states import Layout, State
from rondel.runtime.meter import bulk

_REMEMBERED_PER_STATE = 5
_FIELDS_PER_STATE = 15
_WORK_PER_STATE = 40
"""A unit of work takes up to a microsecond."""
_MORE_WHEN_FEW = 2.5
_ENTRIES_PER_STATE = 50
_ENTRIES_PER_WORK = 80
_SQUARE_BITS_PER_WORK = 200_000
_WORK_PER_LOOK = 500
_WORK_PER_REPORT = 100_000
_WORK_IN_A_GLANCE, _ARITHMETIC_IN_A_GLANCE = 600_000, 0.075
_FAIR_SHARE = 10
_SAMPLE = 50_000


class PastAFixedLimit(RondelError):
    """More states would not help."""


class Budget:
    def __init__(
        self, max_states: int, progress: Callable[[int], None] | None, is_a_glance: bool = False
    ) -> None:
        """A glance has a small part of the work, for what is only worth having if it comes at once."""
        self.max_states = max_states
        self.most_remembered = max_states * _REMEMBERED_PER_STATE
        self.most_fields = max_states * _FIELDS_PER_STATE
        self._scale = max(1, max_states / limits.STATES)
        self.most_entries = int(limits.STATES * _ENTRIES_PER_STATE * self._scale)
        self.remembered = 0
        self.entries = 0
        self.steps = 0
        """Taken by code without chance, and not yet counted as work."""
        self.has_depth = False
        """Some of the work went on a loop, an explosion or a recursion that a depth would cut."""
        self.turns_reached = 0
        """By the loop that the work ran out in, if a fair share of its paths had left it."""
        self.when_slow: Callable[[], None] | None = None
        """Is called once the work has gone past that of a glance."""
        self._progress = progress
        self._most_work = _WORK_PER_STATE * max(
            max_states, min(int(max_states * _MORE_WHEN_FEW), limits.STATES)
        )
        if is_a_glance:
            self._most_work, self._scale = min(self._most_work, _WORK_IN_A_GLANCE), _ARITHMETIC_IN_A_GLANCE
        self._allowed = self._most_work
        self._attempted = 0
        self._is_attempting = False
        self.work = self._digits = 0
        self.recurring = 0
        """The work of moving states along transitions already known, which a like turn must do again."""
        self._next_look = _WORK_PER_LOOK
        self._next_report = _WORK_PER_REPORT

    def spend(self, work: int, span: Span, layout: Layout, states: Collection[State]) -> None:
        self.work += work
        if self.work < self._next_look:
            return
        # Long values slow every step down. The latest state is a fair sample of them.
        if isinstance(states, dict) and states:
            size = bulk(next(reversed(states)), limits.STEPS)[0]
            self.work += (self.work - self._next_look + _WORK_PER_LOOK) * (size // _ENTRIES_PER_WORK)
        self._next_look = self.work + _WORK_PER_LOOK
        if self.work > self._allowed:
            raise self.overworked(span, layout, states)
        if self.when_slow and self.work > _WORK_IN_A_GLANCE:
            self.when_slow()
        if self._progress and self.work >= self._next_report:
            self._next_report = self.work + _WORK_PER_REPORT
            self._progress(self.work)

    @contextmanager
    def attempt(self, work: float = inf) -> Iterator[None]:
        """For work that can be done without. Its allowance is its own, so it never costs an answer."""
        allowed, before, is_within_another = self._allowed, self.work, self._is_attempting
        spare = allowed - before if is_within_another else self._spare
        self._allowed = before + int(min(work, spare))
        self._is_attempting, recurring = True, self.recurring
        try:
            yield
        finally:
            self._allowed, self._is_attempting, self.recurring = allowed, is_within_another, recurring
            if not is_within_another:
                self._attempted += self.work - before
                self.work, self._next_look = before, before + _WORK_PER_LOOK

    def write_off(self, since: int) -> None:
        """Counts work whose result is thrown away as an attempt, as far as their allowance goes."""
        if not self._is_attempting:
            wasted = max(0, min(self.work - since, self._spare))
            self._attempted += wasted
            self.work, self._next_look = self.work - wasted, self._next_look - wasted

    @property
    def _spare(self) -> int:
        return self._most_work * 3 // 8 - self._attempted

    def cannot_afford(self, work: int) -> bool:
        """That is only a guess, so it is not acted on while little is spent."""
        is_late = self._is_attempting or self.work + self._attempted > self._most_work // 4
        return is_late and self.is_beyond(work)

    def is_beyond(self, work: int) -> bool:
        return self.work + work > self._allowed

    def overworked(self, span: Span, layout: Layout, states: Collection[State]) -> RondelError:
        return self.exceeded(span, layout, states, f"{self._most_work:,} changes of state")

    @property
    def is_half_full(self) -> bool:
        return 2 * self.remembered > self.most_remembered or 2 * self.entries > self.most_entries

    def cancel(self, bits: int, span: Span, times: int = 1) -> None:
        """Pay for putting fractions of this length in lowest terms."""
        self.spend(times * bits * bits // _SQUARE_BITS_PER_WORK, span, (), ())

    def hand_over(self, chances: int, denominator: int, span: Span) -> None:
        self._digits += chances * int(denominator.bit_length() * log10(2))
        if self._digits > (most := int(limits.DIGITS * self._scale)):
            raise self.exceeded(span, (), (), f"{most:,} digits in all their chances")

    @contextmanager
    def arithmetic(self) -> Iterator[weights.Budget]:
        """For one roll or draw. All of them together have as much as one alone, less the other work done."""
        whole = int(limits.WORK * self._scale)
        dice = weights.Budget(whole, spent=whole * self.work // self._most_work)
        given = dice.left
        yield dice
        spent = (given - dice.left) * self._most_work // whole
        self.work, self._next_look = self.work + spent, self._next_look + spent

    def outgrown(self, distinct: int, made: int, done: int, total: int) -> bool:
        """Are there too many states, or will there be, since none has merged in a fair share of the work?"""
        on_course = distinct == made > self.max_states // _FAIR_SHARE and done >= _FAIR_SHARE
        return distinct > self.max_states or (on_course and made * total > self.max_states * done)

    def exceeded(self, span: Span, layout: Layout, states: Collection[State], what: str = "") -> RondelError:
        columns = zip(*islice(states, _SAMPLE), strict=True)
        varied: dict[str, int] = {}
        for values, var in zip(columns, layout, strict=False):
            name = f"`{var.name}`" if var.name else "what is rolled or drawn here"
            varied[name] = max(varied.get(name, 1), len(set(values)))
        worst = sorted((name for name in varied if varied[name] > 1), key=lambda name: -varied[name])[:3]
        at_least = "at least " * (len(states) > _SAMPLE)
        culprits = [f"{name} ({at_least}{varied[name]:,} values)" for name in worst]
        message = f"Exact odds would go past the limit of {what or f'{self.max_states:,} states'} here."
        because = f"The states differ most in {listing(culprits)}." if culprits else None
        return RondelError(Diagnostic("too-many-states", message, span.first_line, because))
