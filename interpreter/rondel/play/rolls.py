"""Who rolls or draws, what for, and what they need."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rondel.base.phrase import words as spaced
from rondel.engine.tracer import Tracer
from rondel.model import ir
from rondel.play.calls import Call, Rule, rule_at_work
from rondel.play.screen import Screen

_LOOKED_BACK = 50


class Occasion(NamedTuple):
    roller: int | None
    purpose: str | None
    needed: str | None

    def sentence(self, screen: Screen, verb: str, what: str) -> str:
        subject = verb.capitalize() if self.roller is None else f"{screen.name(self.roller)} {verb}s"
        return " ".join(filter(None, (subject, what, self.purpose)))


def occasion(screen: Screen, tracer: Tracer, calls: Sequence[Call], told: int = 0) -> Occasion:
    """The outermost step or call that says has the last word, though none outside a rule that is firing.

    `told` is 1 if the roll is already the last event.
    """
    said: dict[str, Any] = {}
    whys = [*(call.why for call in calls[1:]), tracer.context.why]
    end = len(tracer.events) - told
    recent = tracer.events[max(calls[-1].events, end - _LOOKED_BACK) : end] if calls else ()
    again = any(event.kind in ("roll", "draw") and event.why == whys[-1] for event in recent)
    for call, why in zip(reversed(calls), reversed(whys), strict=False):
        if rule := rule_at_work(screen, call, why):
            return _of_rule(screen, rule, Occasion(tracer.context.who, None, None)._replace(**said))
        for aspect in Occasion._fields:
            found = call.of_step(screen, (why or "").partition(".")[2], aspect, again)
            if (found := call.get(screen, aspect, again) if found is None else found) is not None:
                said[aspect] = found
    procedure, _, part = spaced(tracer.context.why or "").partition(".")
    plain = f"for {procedure}{f' ({part})' * bool(part)}" if procedure else None
    return Occasion(tracer.context.who, plain, None)._replace(**said)


def _of_rule(screen: Screen, rule: Rule, inner: Occasion) -> Occasion:
    tests = (t for hook in rule.hooks if hook not in screen.run.busy for t in hook.tests if ir.is_chance(t))
    needed = next((rule.filled(test.span.text) for test in tests), None)
    if needed and (plain := re.fullmatch(r"roll \w+ ([<>])= (\w+)", needed)):
        needed = f"{plain[2]} or {'more' if plain[1] == '>' else 'less'}"
    return Occasion(inner.roller, f"for {rule.label}", inner.needed or needed)
