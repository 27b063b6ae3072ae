"""A request from the page, which brings with it all the rules that it is about."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Any

from rondel import Event, api
from rondel.api.drafts import Checked, Draft
from rondel.base.diagnostics import Diagnostic, RondelError, place_json
from rondel.base.source import Span

MOST_LINES = 3_000
CHECKED = Checked()


class Request:
    def __init__(self, message: dict[str, Any], answer: Callable[[str, object], None]) -> None:
        self._message = message
        self.answer = answer

    def __getitem__(self, key: str) -> Any:
        return self._message.get(key)

    @property
    def draft(self) -> Draft:
        return Draft(self["files"], bool(self["onDisk"]))

    @cached_property
    def rules(self) -> api.Rules:
        """Raises RondelError if they have errors."""
        rules = CHECKED.rules(self.draft, self["main"])
        if rules.program.errors:
            raise RondelError(*rules.program.errors)
        return rules

    @property
    def scenario(self) -> api.Scenario:
        if self["dice"] is not None:
            return api.load_dice(self["dice"])
        return self.rules.scenario(self["scenario"], self["values"])


def problems_json(diagnostics: Iterable[Diagnostic]) -> list[dict[str, object]]:
    """The page has a field for each of these options of the command line."""

    def reworded(hint: str | None) -> str | None:
        return hint and re.sub(r"`--(goal|result|vary) '?([^`]*?)'?`", r"`\2`, under \1", hint)

    return [each._replace(hint=reworded(each.hint)).to_json() for each in diagnostics]


def trace_json(events: Iterable[Event], actions: Collection[Span] = (), **how: bool) -> dict[str, object]:
    """As `rondel run` tells it. Each line has the place in the rules that it came from."""
    from rondel.views.trace import Line, Teller

    lines: list[Line] = []
    with Teller(lines.append, actions, **how) as teller:
        for event in events:
            teller.hear(event)
    told = [
        {
            "level": line.level,
            "words": line.words(),
            "apart": line.stands_apart,
            **place_json(line.event.span),
        }
        for line in lines[:MOST_LINES]
    ]
    return {"lines": told, "more": len(lines) - len(told)}
