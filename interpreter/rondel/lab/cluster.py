"""A Dask cluster as an executor. The scheduler hands a lost worker's tasks to the others."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any, NoReturn, TypeVar

from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
from rondel.lab.executors import TASKS_EACH, Executor

T = TypeVar("T")

_SECONDS_TO_WAIT = 10
_SAME_VERSION = (
    "Install the same version of Rondel, with its `dask` extra, beside the scheduler and each worker."
)


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._executor = client.get_executor(pure=False)
        self._version = version("rondel")
        self.room = TASKS_EACH * max(1, len(client.nthreads()))

    def submit(self, task: Callable[..., T], *args: Any) -> Future[T]:
        future: Future[T] = self._executor.submit(_on_worker, self._version, task, *args)
        return future


def _on_worker(wanted: str, task: Callable[..., T], *args: Any) -> T:
    """Another version might play the same seed differently."""
    if (found := version("rondel")) != wanted:
        _fail(f"A worker has Rondel {found}, and this is {wanted}.", _SAME_VERSION)
    return task(*args)


def _fail(message: str, hint: str) -> NoReturn:
    raise RondelError(Diagnostic("cluster", message, hint=hint)) from None


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask logs one when the scheduler goes, which is reported here in plain words."""
    log = logging.getLogger("distributed.client")
    level = log.level
    log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        log.setLevel(level)


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    try:
        import distributed
    except ImportError:
        hint = "From Rondel's folder, run: pip install '.[dask]'"
        raise UsageError(Diagnostic("cluster", "A cluster needs the `dask` extra.", hint=hint)) from None
    dask: Any = distributed
    example = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    if not address.strip():
        raise UsageError(Diagnostic("cluster", "The scheduler's address is empty.", hint=example))
    try:
        client = dask.Client(address, timeout=_SECONDS_TO_WAIT, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        _fail(f"No Dask scheduler answers at {address}.", example)
    with _without_tracebacks(), client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT)
        except TimeoutError:
            _fail(f"The scheduler at {address} has no workers.", f"Start one: dask worker {address}")
        try:
            yield _Cluster(client)
        except (ImportError, RuntimeError, dask.KilledWorker) as error:
            _fail(f"The workers could not do their work: {error}", _SAME_VERSION)
        except (CancelledError, dask.comm.CommClosedError, dask.client.ClosedClientError):
            _fail(f"The scheduler at {address} went away.", "Start it again and repeat the command.")
