"""Files that come into the page, and go out of it."""

from __future__ import annotations

from base64 import b64decode, b64encode

from rondel.api import drafts
from rondel.workbench.requests import Request


def read(request: Request) -> dict[str, str]:
    return drafts.opened(request["name"], b64decode(request["data"]))


def whole(request: Request) -> dict[str, str]:
    return request.draft.whole()


def zipped(request: Request) -> str:
    return b64encode(request.draft.zipped(request["title"])).decode()


def manifest(request: Request) -> str:
    return drafts.manifest_for(request["title"])


OPS = {each.__name__: each for each in (read, whole, zipped, manifest)}
