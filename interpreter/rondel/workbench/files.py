"""Files that come into the page, and go out of it."""

from __future__ import annotations

from base64 import b64decode, b64encode

from rondel.api import drafts
from rondel.workbench.requests import CHECKED, Request, problems_json


def read(request: Request) -> dict[str, str]:
    return drafts.opened(request["name"], b64decode(request["data"]))


def whole(request: Request) -> dict[str, str]:
    return request.draft.whole()


def zipped(request: Request) -> str:
    return b64encode(request.draft.zipped(request["title"])).decode()


def manifest(request: Request) -> str:
    return drafts.manifest_for(request["title"])


def kinds(request: Request) -> list[str]:
    from rondel.api.sheets import kinds_of

    return kinds_of(CHECKED.rules(request.draft, request["main"]))


def imported(request: Request) -> dict[str, object]:
    from rondel.api.sheets import import_into

    rules = CHECKED.rules(request.draft, request["main"])
    name, found = import_into(
        request.draft, rules, request["name"], b64decode(request["data"]), request["kind"]
    )
    return {
        "name": name,
        "text": found.text,
        "lines": found.told(name),
        "problems": problems_json(found.diagnostics),
    }


def exported(request: Request) -> dict[str, object]:
    from rondel.api.sheets import export_of

    found = export_of(request.rules, request["kind"], request["name"])
    return {"data": b64encode(found.data).decode(), "lines": found.told(request["name"])}


OPS = {each.__name__: each for each in (read, whole, zipped, manifest, kinds, imported, exported)}
