"""Shows on standard error that long work is going on."""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rondel.cli.terminal import columns, echo, shorten

_SECONDS_ON_A_TERMINAL = 0.5
_SECONDS_IN_A_LOG = 5.0


@contextmanager
def progress(first: str = "Working") -> Iterator[Callable[[str], None]]:
    """Gives a cheap function that sets the message. Quick work shows nothing."""
    message, started, done = first, time.monotonic(), threading.Event()
    live = sys.stderr.isatty()

    def update(text: str) -> None:
        nonlocal message
        message = text

    def redraw(line: str) -> None:
        room = columns(err=True) - 1
        echo(shorten(line, room).ljust(room), err=True, end="\r")
        sys.stderr.flush()

    def tick() -> None:
        drawn = False
        with suppress(OSError):
            while not done.wait(_SECONDS_ON_A_TERMINAL if live else _SECONDS_IN_A_LOG):
                line = f"{message} ({time.monotonic() - started:.0f} s)"
                if live:
                    drawn = True
                    redraw(line)
                else:
                    echo(line, err=True)
            if drawn:
                redraw("")

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield update
    finally:
        done.set()
        ticker.join()
