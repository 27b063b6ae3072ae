"""Joins the page's editor to the language server. Its messages come back as answers called `editor`."""

from __future__ import annotations

import json
import logging
from pathlib import Path

from rondel.api.drafts import Draft
from rondel.lsp.server import server
from rondel.workbench.requests import Request


class _Writer:
    def __init__(self, request: Request) -> None:
        self._request = request

    def write(self, data: bytes) -> None:
        self._request.answer("editor", data.decode())

    def close(self) -> None:
        pass


def project(request: Request) -> None:
    """Says what the files are. The texts that the editor has open are newer."""

    def latest() -> Draft:
        opened = {Path(each.name).as_posix(): each.text for each in server.texts.documents.values()}
        return Draft({**request.draft.files, **opened}, request.draft.on_disk)

    logging.disable()  # The page is told of each failure, and nobody reads a worker's log.
    server.texts.load = lambda path: latest().load(path.relative_to(Path.cwd()).as_posix())
    server.protocol.set_writer(_Writer(request), include_headers=False)
    server.refresh()


def message(request: Request) -> None:
    protocol = server.protocol
    protocol.handle_message(json.loads(request["text"], object_hook=protocol.structure_message))


OPS = {each.__name__: each for each in (project, message)}
