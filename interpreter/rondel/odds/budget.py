"""Stops exact odds before they outgrow memory or patience, and says what grew."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import islice

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.odds.states import SAMPLE_INSTEAD, Layout, State

_REMEMBERED_PER_STATE = 5
_FIELDS_PER_STATE = 15
_WORK_PER_STATE = 100
_STEPS_PER_WORK = 4
_WORK_PER_REPORT = 100_000
_FAIR_SHARE = 10
_SAMPLE = 50_000


class Budget:
    def __init__(self, max_states: int, progress: Callable[[int], None] | None) -> None:
        self.max_states = max_states
        self.most_remembered = max_states * _REMEMBERED_PER_STATE
        self.most_fields = max_states * _FIELDS_PER_STATE
        self.remembered = 0
        self.idle_steps = 0
        """Steps taken by code without chance, not yet counted as work."""
        self._progress = progress
        self._work = 0
        self._next_report = _WORK_PER_REPORT

    def take_idle_steps(self) -> int:
        work, self.idle_steps = divmod(self.idle_steps, _STEPS_PER_WORK)
        return work

    def spend(self, work: int, span: Span, layout: Layout, states: Collection[State]) -> None:
        self._work += work
        if self._work > self.max_states * _WORK_PER_STATE:
            raise self.exceeded(
                span, layout, states, f"{self.max_states * _WORK_PER_STATE:,} changes of state"
            )
        if self._progress and self._work >= self._next_report:
            self._next_report = self._work + _WORK_PER_REPORT
            self._progress(self._work)

    def outgrown(self, distinct: int, made: int, done: int, total: int) -> bool:
        """Are there too many states, or will there be, since none has merged in a fair share of the work?"""
        on_course = distinct == made > self.max_states // _FAIR_SHARE and done >= _FAIR_SHARE
        return distinct > self.max_states or (on_course and made * total > self.max_states * done)

    def exceeded(self, span: Span, layout: Layout, states: Collection[State], what: str = "") -> RondelError:
        columns = zip(*islice(states, _SAMPLE), strict=True)
        varied = sorted(
            zip((len(set(values)) for values in columns), layout, strict=False), key=lambda pair: -pair[0]
        )
        culprits = [
            f"{f'`{var.name}`' if var.name else 'what is rolled or drawn here'} ({count:,} values)"
            for count, var in varied[:3]
            if count > 1
        ]
        message = f"Exact odds would go past the limit of {what or f'{self.max_states:,} states'} here."
        because = f"The states differ most in {listing(culprits)}. " if culprits else ""
        return RondelError(Diagnostic("too-many-states", message, span.first_line, because + SAMPLE_INSTEAD))
