"""Gives a fault in play its place in the rules, and gives play the room that its limits promise."""

from __future__ import annotations

import sys
from _thread import allocate_lock
from collections.abc import Callable, Sequence
from functools import wraps
from typing import ParamSpec, TypeVar

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, Label
from rondel.base.source import Span
from rondel.model.program import NOWHERE, Program
from rondel.runtime.meter import too_long_a_chain

P = ParamSpec("P")
T = TypeVar("T")

_FRAMES = 15 * limits.CALLS
_lock = allocate_lock()
_limits_before: list[int] = []


def located(program: Program, error: Fault | RecursionError, lines: Sequence[Span]) -> Diagnostic:
    """`lines` holds the line where it arose, and then that of each call that led there."""
    _drop_traceback(error)
    places = [span.first_line for span in dict.fromkeys(lines) if span != NOWHERE] or [NOWHERE]
    labels = [Label(span, f"reached from {program.describe_place(span)}") for span in places[1:8]]
    found = (error if isinstance(error, Fault) else too_long_a_chain()).at(places[0])
    if found.code == "limit":
        found = found._replace(message=f"{found.message[:-1]}, in {program.describe_place(places[0])}.")
    return found._replace(labels=(*found.labels, *labels))


def _drop_traceback(error: BaseException) -> None:
    """Innermost frame first. Python would free a long one by recursion, for which a browser has no room."""
    entries = [error.__traceback__]
    while last := entries[-1]:
        entries.append(last.tb_next)
        last.tb_next = None
    error.__traceback__ = None
    while entries:
        entries.pop()


def with_room(function: Callable[P, T]) -> Callable[P, T]:
    """Lets a function go as deep as the rules may."""

    @wraps(function)
    def roomy(*args: P.args, **kwargs: P.kwargs) -> T:
        # Python's limit is shared by all threads, so the last one out puts it back.
        with _lock:
            _limits_before.append(sys.getrecursionlimit())
            sys.setrecursionlimit(max(_limits_before[-1], _FRAMES))
        try:
            return function(*args, **kwargs)
        finally:
            with _lock:
                sys.setrecursionlimit(_limits_before.pop())

    # CPython maps and unmaps a small chunk of memory each time that calls cross the end of one, which can
    # double a run's time. A huge frame gets a chunk of 1 MB, and leaves half of it for those after it.
    roomy.__code__ = roomy.__code__.replace(co_stacksize=2**16)  # type: ignore[attr-defined]
    return roomy
