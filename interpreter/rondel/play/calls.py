"""The calls in progress, which say what a roll or a choice is part of."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from rondel.engine.interpreter import Code, Frame
from rondel.engine.procedures import plan_in
from rondel.engine.tracer import Tracer
from rondel.model import symbols as sym
from rondel.model.types import TAG
from rondel.play.screen import Screen, with_kind


class Follower(Tracer):
    """A tracer that every call of a procedure passes through."""

    def call(self, procedure: sym.Procedure, do: Code, frame: Frame) -> Any:
        raise NotImplementedError


class Call(NamedTuple):
    procedure: sym.Procedure
    frame: Frame
    why: str | None = None
    """The step or rule of the caller that made it."""
    entries: int = 0
    events: int = 0
    """How many of each there were when it began."""

    def get(self, screen: Screen, aspect: str, again: bool = False) -> Any:
        subjects = with_kind(self.procedure)
        if not screen.lines(subjects, aspect):
            return None
        return screen.get(subjects, aspect, self.frame, plan=plan_in(self.procedure, self.frame), again=again)

    def of_step(self, screen: Screen, name: str, aspect: str, again: bool = False) -> Any:
        step = self.procedure.sites.get(name)
        steps = tuple(reversed(self.procedure.sites_for(step))) if step else ()
        return screen.get(steps, aspect, self.frame, again=again)


class Rule(NamedTuple):
    """A tag or a named rule, as it fires."""

    label: str
    hooks: list[sym.Hook]
    letters: dict[str, str]

    def filled(self, text: str) -> str:
        """Some of its source, with this copy's arguments in place of its letters."""
        return re.sub(r"\w+", lambda word: self.letters.get(word[0], word[0]), text)


def rule_at_work(screen: Screen, call: Call, name: str | None) -> Rule | None:
    procedures = (each for each in with_kind(call.procedure) if isinstance(each, sym.Procedure))
    hooks = [hook for each in procedures for hook in each.all_hooks() if hook.owner.name == name]
    if not hooks:
        return None
    tag, copy = hooks[0].owner, next((call.frame[h.copy] for h in hooks if h.copy in call.frame), None)
    if not (isinstance(tag, sym.Tag) and copy):
        return Rule(tag.name, hooks, {})
    letters = {
        local.name: screen.words(value, of) for (local, of), value in zip(tag.params, copy[0], strict=True)
    }
    return Rule(screen.words((tag.qualified, copy[0]), TAG), hooks, letters)
