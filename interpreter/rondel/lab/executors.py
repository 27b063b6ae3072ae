"""Where tasks run: in this process, in others on this machine, or on a Dask cluster.

Nothing else below the front ends starts a process or a thread, and this does only for a caller who asks.
"""

from __future__ import annotations

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from rondel.base.diagnostics import Diagnostic, RondelError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

T = TypeVar("T")

_SECONDS_ALONE = 0.1
"""Work that is done in less time than this is not worth starting processes for."""

_MOST_PROCESSES = 61
"""As many as Windows can wait on; kept only there."""

TASKS_EACH = 3
"""Tasks handed out per worker, so that none waits for its next."""


class Executor(Protocol):
    @property
    def room(self) -> int:
        """How many tasks to keep handed out."""

    def submit(self, task: Callable[..., T], *args: Any) -> Future[T]: ...


def in_order(executor: Executor, task: Callable[..., T], calls: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """The task's result for each of some arguments, with the executor kept busy."""
    waiting: deque[Future[T]] = deque()
    for args in calls:
        waiting.append(executor.submit(task, *args))
        while len(waiting) >= executor.room:
            yield waiting.popleft().result()
    while waiting:
        yield waiting.popleft().result()


def cores() -> int:
    """Those this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_executor(jobs: int | None, scheduler: str | None) -> Iterator[Executor]:
    """A cluster if a scheduler's address is given, else `jobs` processes; None is one for each core."""
    if scheduler is not None:
        from rondel.lab.cluster import connect

        with connect(scheduler) as executor:
            yield executor
        return
    try:
        with ExitStack() as cleanup:
            yield _Local(jobs or cores(), cleanup)
    except BrokenExecutor:
        message = "A worker process ended before its work was done."
        hint = "It may have run out of memory. Try again with fewer --jobs."
        raise RondelError(Diagnostic("worker", message, hint=hint)) from None


class _Local:
    def __init__(self, jobs: int, cleanup: ExitStack) -> None:
        self._jobs = min(jobs, _MOST_PROCESSES) if os.name == "nt" else jobs
        self._cleanup = cleanup
        self._pool: ProcessPoolExecutor | None = None
        self._alone_until = time.perf_counter() + _SECONDS_ALONE

    @property
    def room(self) -> int:
        return self._jobs * TASKS_EACH if self._pool else 1

    def submit(self, task: Callable[..., T], *args: Any) -> Future[T]:
        if self._pool is None and self._jobs > 1 and time.perf_counter() > self._alone_until:
            self._pool = self._cleanup.enter_context(_processes(self._jobs))
        if self._pool:
            return self._pool.submit(task, *args)
        done: Future[T] = Future()
        done.set_result(task(*args))
        return done


@contextmanager
def _processes(jobs: int) -> Iterator[ProcessPoolExecutor]:
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children

    others = set(active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_become_worker)
    try:
        yield pool
    finally:
        # What they are still doing is not wanted, and may be long.
        for worker in set(active_children()) - others:
            worker.kill()
        pool.shutdown()


def _become_worker() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    from multiprocessing import parent_process
    from threading import Thread

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()
