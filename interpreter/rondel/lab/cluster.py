"""A Dask cluster as an executor. The scheduler hands a lost worker's tasks to the others."""

from __future__ import annotations

import hashlib
import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
from rondel.base.resources import data_folder
from rondel.lab.executors import TASKS_EACH, Executor

T = TypeVar("T")

_SECONDS_TO_WAIT = 10
_SECONDS_BETWEEN_COUNTS = 0.5
_SAME_VERSION = "Install the same copy of Rondel, with its `dask` extra, for each worker, and start it again."


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)
        self._workers = 1
        self._next_count = time.monotonic()

    @property
    def room(self) -> int:
        """Workers come and go."""
        if time.monotonic() >= self._next_count:
            # If the scheduler has gone, the tasks in hand say so.
            with suppress(OSError, RuntimeError, AttributeError):
                self._workers = max(1, len(self._client.nthreads()))
            self._next_count = time.monotonic() + _SECONDS_BETWEEN_COUNTS
        return TASKS_EACH * self._workers

    def submit(self, task: Callable[..., T], *args: Any) -> Future[T]:
        future: Future[T] = self._executor.submit(pickle.loads, pickle.dumps(_Call(task, args)))
        return future


class _Call:
    """Runs as it is unpickled, which is within the task: a worker dies of a task that it cannot unpickle."""

    def __init__(self, task: Callable[..., object], args: tuple[Any, ...]) -> None:
        self._pickled = pickle.dumps((task, args))

    def __reduce__(self) -> tuple[Any, ...]:
        return _run_if_same, (_identity(), self._pickled)


@cache
def _identity() -> str:
    """Two copies of one version may differ. Cached, as a process keeps the code that it first loaded."""
    package = Path(__file__).parents[1]
    files = {file.relative_to(package).as_posix(): file for file in package.rglob("*.py")}
    files["grammar"] = data_folder("grammar") / "rondel.lark"
    # Read as texts, so that Windows' line endings make no difference.
    texts = [(name, files[name].read_text("utf-8")) for name in sorted(files)]
    return f"{version('rondel')} (code {hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]})"


def _run_if_same(wanted: str, call: bytes) -> Any:
    """Other code might play the same seed differently."""
    if _identity() != wanted:
        # Not one of Rondel's errors, which another version might be unable to read.
        raise RuntimeError(f"A worker has Rondel {_identity()}, and this is {wanted}.")
    task, args = pickle.loads(call)
    return task(*args)


def _check_dask(client: Any) -> None:
    """Dask only warns, and then fails in ways that differ with each pair of versions."""
    found = client.get_versions()
    members = [
        ("The scheduler", found["scheduler"]),
        *(("A worker", each) for each in found["workers"].values()),
    ]
    own = found["client"]["packages"]["distributed"]
    for member, versions in members:
        if (other := versions["packages"]["distributed"]) != own:
            hint = f"Run `pip install distributed=={own}` on each machine, and start Dask again."
            _fail(f"{member} has Dask {other}, and this machine has {own}.", hint)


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
    # Made in two steps, so that one which fails half way can be asked why, and closed.
    client = dask.Client.__new__(dask.Client)
    try:
        with warnings.catch_warnings(action="ignore", category=dask.versions.VersionMismatchWarning):
            client.__init__(address, timeout=_SECONDS_TO_WAIT, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        _fail(f"No Dask scheduler answers at {address}.", example)
    except Exception:
        with closing(client):
            _check_dask(client)
        raise
    with _without_tracebacks(), client:
        _check_dask(client)
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT)
        except TimeoutError:
            _fail(f"The scheduler at {address} has no workers.", f"Start one: dask worker {address}")
        _check_dask(client)
        # Older versions of Dask lack it.
        closed = getattr(dask.client, "ClosedClientError", CancelledError)
        try:
            yield _Cluster(client)
        except (ImportError, AttributeError, RuntimeError, dask.KilledWorker) as error:
            is_foreign = isinstance(error, AttributeError) and _run_if_same.__name__ in str(error)
            reason = "One has another version of Rondel." if is_foreign else error
            _fail(f"The workers could not do their work: {reason}", _SAME_VERSION)
        except (CancelledError, dask.comm.CommClosedError, closed):
            _fail(f"The scheduler at {address} went away.", "Start it again and repeat the command.")
