"""A fight as it is told at the table, and the events behind each line of it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from rondel.base.phrase import capitalised
from rondel.base.phrase import words as spaced
from rondel.base.source import Span
from rondel.engine.procedures import plan_in
from rondel.engine.tracer import Typed
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import TAG
from rondel.play.calls import Call
from rondel.play.screen import Screen
from rondel.runtime.events import Event

Kind: TypeAlias = Literal["say", "action", "roll", "tag", "change", "overrule"]


class StoryLine(NamedTuple):
    kind: Kind
    text: str
    tags: tuple[str, ...]
    """Those that had a part in it."""
    event: int
    """Its position among the events."""
    entry: int | None = None
    """For a roll, its position in the record."""


class Narrator:
    """Says which events are worth a line, and words them."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        program = screen.run.program
        self.actions = {each.span for each in program.every(sym.Procedure) if each.sort == "action"}
        hooks = (
            hook
            for each in program.every(sym.Procedure)
            if each.sort != "function"
            for hook in each.all_hooks()
        )
        self._tag_rules = {hook.span for hook in hooks if isinstance(hook.owner, sym.Tag)}
        self._is_silent = cache(self._says_nothing)

    def _says_nothing(self, action: sym.Procedure) -> bool:
        has_a_say = action in self._screen.displays or any(
            isinstance(n, ir.Say) for n in ir.walk(action.body)
        )
        return action.sort == "action" and not has_a_say

    def of_call(self, call: Call) -> str | None:
        screen = self._screen
        if (story := call.get(screen, "story")) is not None or not self._is_silent(call.procedure):
            return str(story) if story else None
        plan, first = plan_in(call.procedure, call.frame), call.procedure.declared_params[:1]
        actor = "".join(f"{screen.words(call.frame[param.var], param.var.type)}: " for param in first)
        return f"{actor}{screen.deed(plan).text}."

    def of_event(self, event: Event, values: Typed) -> tuple[Kind, str] | None:
        """Changes to fields are told only in a game that declares no sheets."""
        screen, thing = self._screen, values.get("thing", (None,))[0]
        if thing is None or not screen.has_sheet(thing):
            return None
        if event.kind in ("give", "take"):
            verb = "gains" if event.kind == "give" else "loses"
            return "tag", f"{screen.name(thing)} {verb} {screen.words(values['tag'][0], TAG)}."
        if screen.has_sheets or event.before == event.after or not event.depth:
            return None
        before, after = (screen.words(*values[key]) for key in ("before", "value"))
        field = event.text.replace(f"{screen.run.names[thing]}.", f"{screen.name(thing)}'s ", 1)
        return "change", f"{capitalised(spaced(field))}: {before} to {after}."

    def tags_in(self, events: Sequence[Event]) -> tuple[str, ...]:
        """A rule that changed nothing is left out."""
        fired = (e for e in events if e.kind == "fire" or (e.kind == "modify" and e.before != e.after))
        return tuple(dict.fromkeys(e.rule for e in fired if e.rule and e.span in self._tag_rules))


def events_behind(
    story: Sequence[StoryLine], at: int, events: Sequence[Event], actions: Collection[Span]
) -> Sequence[Event]:
    """The whole of the action that a line is part of; or else what led up to it since the line before."""
    last = min(story[at].event, len(events) - 1)
    enclosing: list[int] = []
    for position in range(last, -1, -1):
        if not enclosing or events[position].depth < events[enclosing[-1]].depth:
            enclosing.append(position)
            event = events[position]
            if event.kind == "do" and event.span in actions:
                later = range(position + 1, len(events))
                return events[position : next((n for n in later if events[n].depth <= event.depth), None)]
    first = next((line.event + 1 for line in reversed(story[:at]) if line.kind != "roll"), 0)
    return [*(events[n] for n in reversed(enclosing) if n < first), *events[first : last + 1]]
