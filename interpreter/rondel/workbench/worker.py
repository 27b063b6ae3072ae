"""Answers the page. `python -m rondel.workbench.worker` does so on standard input and output.

A request names an `op`, such as `panels.odds`, and gets any number of `partial` answers and then a `result`
or `problems`. `web/src/protocol.ts` gives the shape of each.
"""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable
from importlib import import_module

from rondel.base.diagnostics import explained
from rondel.workbench.requests import Request, problems_json

_MODULES = {name: f"rondel.workbench.{name}" for name in ("panels", "lab", "table", "files", "editor")}


def start() -> None:
    sys.set_int_max_str_digits(0)  # Exact chances can be long. The rules' own numbers are limited.
    gc.set_threshold(100_000)  # A check makes many small objects, and few are garbage.


def receive(line: str, send: Callable[[str], object]) -> None:
    message = json.loads(line)

    def answer(key: str, value: object) -> None:
        send(json.dumps({"id": message.get("id"), key: value}, default=float))

    try:
        module, _, name = message["op"].partition(".")
        handler = import_module(_MODULES[module]).OPS[name]
        result = handler(Request(message, answer))
        if "id" in message:
            answer("result", result)
    except Exception as error:
        answer("problems", problems_json(explained(error, "Please report it, with your rules.")))


async def _serve() -> None:
    """The language server needs a running loop, for its timers."""
    import asyncio

    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        receive(line.decode(), lambda text: print(text, flush=True))


if __name__ == "__main__":
    import asyncio
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this.
    start()
    asyncio.run(_serve())
