"""The local home. It serves the page on loopback, and gives each of the page's sockets a worker process.

Every address starts with a secret, which keeps other programs and users out. A wrong `Host` is a name that
was pointed here from outside, and a wrong `Origin` is another site's script.
"""

from __future__ import annotations

import asyncio
import json
import secrets
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from subprocess import PIPE

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from rondel.api.desk import Desk
from rondel.base import limits
from rondel.base.diagnostics import Fault, RondelError
from rondel.workbench import home
from rondel.workbench.requests import problems_json

HOST, PORT = "127.0.0.1", 7663
"""A browser keeps work apart for each port, so the same one is used whenever it is free."""
_LONGEST_MESSAGE = 2 * limits.PACK_BYTES
_TYPES = {
    "": "text/html",
    "page.js": "text/javascript",
    "page.css": "text/css",
    "start.bin": "application/gzip",
}
_REFUSAL = "This workbench answers only its own page. Open the address that `rondel workbench` printed.\n"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Server:
    def __init__(self, path: str | None, port: int | None) -> None:
        """Raises RondelError and Fault."""
        self._files = {name: home.built(name) for name in ("page.js", "page.css")}
        self._desk = desk = Desk.at(path) if path else None
        self._folder = desk.folder if desk else Path.cwd().resolve()
        given = home.given(path) if path and not desk else None
        disk = None
        if path and desk:
            home.must_hold_rules(desk.read(), path)
            place = str(desk.folder / (desk.first or "") if desk.is_lone else desk.folder)
            disk = {
                "title": home.title_of(path, desk),
                "open": desk.first,
                "place": place,
                "isLone": desk.is_lone,
            }
        self._files["start.bin"] = home.start(root=self._folder.as_uri(), local=True, given=given, disk=disk)
        self._socket = _listening(port)
        self._hosts = [f"{name}:{self._socket.getsockname()[1]}" for name in (HOST, "localhost")]
        sockets = " ".join(f"ws://{host}" for host in self._hosts)
        self._files[""] = home.page("'self'", f"'self' {sockets}")
        self._token = secrets.token_urlsafe(16)
        self.address = f"http://{self._hosts[0]}/{self._token}/"

    def run(self, on_ready: Callable[[], None]) -> None:
        """Until Ctrl-C."""

        async def serving() -> None:
            async with serve(
                self._talk,
                sock=self._socket,
                process_request=self._admit,
                max_size=_LONGEST_MESSAGE,
                compression=None,
                ping_interval=None,
                close_timeout=1,
            ):
                on_ready()
                await asyncio.Future()

        asyncio.run(serving())

    def _admit(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets a socket be opened."""
        token, _, name = request.path.partition("?")[0].removeprefix("/").partition("/")
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        is_socket = name in ("worker", "disk")
        is_known = secrets.compare_digest(token.encode(errors="replace"), self._token.encode())
        is_here = len(hosts) == 1 and hosts[0] in self._hosts
        if not (is_known and is_here and (origins == [f"http://{hosts[0]}"] or not (origins or is_socket))):
            return connection.respond(HTTPStatus.FORBIDDEN, _REFUSAL)
        if is_socket:
            return None
        if name not in self._files:
            return connection.respond(HTTPStatus.NOT_FOUND, "There is nothing here.\n")
        body, kind = self._files[name], _TYPES[name]
        headers = type(request.headers)(_HEADERS | {"Content-Type": kind, "Content-Length": str(len(body))})
        return Response(HTTPStatus.OK, "OK", headers, body)

    async def _talk(self, connection: ServerConnection) -> None:
        assert connection.request
        with suppress(ConnectionClosed, ConnectionError):
            if connection.request.path.endswith("/disk"):
                async for message in connection:
                    await connection.send(self._on_disk(message))
            else:
                await self._work(connection)

    def _on_disk(self, text: str | bytes) -> str:
        """Here, and not in a worker, so that two tabs never write at once."""
        message, desk = json.loads(text), self._desk
        try:
            if not desk:
                raise RondelError(Fault("path", "This workbench was started without a folder.").diagnostic)
            is_write = message["op"] == "disk.write"
            result = desk.write(message["name"], message["text"], message["was"]) if is_write else desk.read()
        except RondelError as error:
            return json.dumps({"id": message["id"], "problems": problems_json(error.diagnostics)})
        return json.dumps({"id": message["id"], "result": result})

    async def _work(self, connection: ServerConnection) -> None:
        # -P keeps the folder off Python's path, where a stranger's pack could put a module.
        command = sys.executable, "-P", "-m", "rondel.workbench.worker"
        worker = await asyncio.create_subprocess_exec(
            *command, cwd=self._folder, stdin=PIPE, stdout=PIPE, limit=_LONGEST_MESSAGE
        )

        async def answer() -> None:
            assert worker.stdout
            with suppress(ConnectionClosed, ValueError):
                async for line in worker.stdout:
                    await connection.send(line, text=True)
            await connection.close()

        answering = asyncio.create_task(answer())
        try:
            assert worker.stdin
            while True:
                worker.stdin.write(await connection.recv(decode=False) + b"\n")
        finally:
            answering.cancel()
            with suppress(ProcessLookupError):
                worker.kill()
            await worker.wait()


def _listening(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, PORT))
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        message = f"Port {port} cannot be used: {error.strerror}."
        raise Fault("workbench", message, "Name another with --port, or leave that out.") from None
