"""What the rules of an action, a choice or a tag have to do with, so that likely ideas are tried first."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from rondel.model import ir
from rondel.model import symbols as sym

_DEPTH = 2
"""How many calls are followed."""


class Reach:
    """The variables that some rules mention, in their own lines and in those that they call."""

    def __init__(self, lines: tuple[Any, ...], depth: int = _DEPTH) -> None:
        self.mentioned: dict[ir.Var, int] = {}
        self.changed: dict[ir.Var, int] = {}
        self.called: dict[sym.Symbol, int] = {}
        """Each with the number of calls that lead to it. A tag counts as called where it is given."""
        for calls in range(depth + 1):
            known = len(self.called)
            for part in ir.walk(lines):
                self._note(part, calls)
            lines = tuple(map(lines_of, [*self.called][known:]))

    def _note(self, part: Any, calls: int) -> None:
        changed: Iterable[Any] = ()
        match part:
            case ir.Var():
                self.mentioned.setdefault(part, calls)
            case ir.Const(sym.Tag() as tag):
                self.mentioned.setdefault(tag.column, calls)
            case ir.Call(sym.Procedure() as callee) | ir.Const(sym.Procedure() as callee):
                self.called.setdefault(callee, calls + 1)
            case ir.Update(_, place):
                changed = [each for each in ir.walk(place) if isinstance(each, ir.Var)][:1]
            case ir.Give(_, ir.Op("tag", (ir.Const(tag), *_))):
                changed = [tag.column]
                self.called.setdefault(tag, calls + 1)
            case ir.Take(_, tag):
                changed = [tag.column]
        for var in changed:
            self.changed.setdefault(var, calls)
            self.mentioned.setdefault(var, calls)


def lines_of(symbol: sym.Symbol) -> tuple[Any, ...]:
    """A tag's rules; or a procedure's own lines, with the rules on it."""
    own: tuple[Any, ...] = ()
    if isinstance(symbol, sym.Procedure):
        options = tuple(param.options for param in symbol.params)
        own, hooks = (options, symbol.values, symbol.head, symbol.body, symbol.answer), symbol.all_hooks()
    else:
        hooks = symbol.hooks if isinstance(symbol, sym.Owner) else []
    return own, tuple((hook.tests, hook.value, hook.body) for hook in hooks if hook.form != "prefer")


def home_of(place: sym.Procedure | sym.Choice) -> sym.Symbol:
    return place.owner if isinstance(place, sym.Choice) else place


class Novelty:
    """What a tag could change about the best way to play."""

    def __init__(self, tag: sym.Tag, attached: dict[sym.Hook, tuple[sym.Procedure, Any]]) -> None:
        self._tag, self._attached = tag, attached

    @cached_property
    def _tags(self) -> list[sym.Tag]:
        """It, and those that it stands for or gives."""
        found = [self._tag]
        for tag in found:
            given = Reach(tuple(map(lines_of, (tag, *tag.actions))), depth=0).called
            found += [
                each for each in (*tag.counts_as, *given) if isinstance(each, sym.Tag) and each not in found
            ]
        return found

    @cached_property
    def _reach(self) -> Reach:
        return Reach(tuple(lines_of(each) for tag in self._tags for each in (tag, *tag.actions)), depth=0)

    def bears_on(self, place: sym.Procedure | sym.Choice, reach: Reach, asked: list[ir.Var | None]) -> bool:
        """Does it have to do with a line at this place, whose tests ask about these variables?"""
        home, columns = home_of(place), {tag.column for tag in self._tags}
        hooks = [hook for tag in self._tags for hook in tag.hooks if hook in self._attached]
        wished = any(
            hook.form == "prefer" and self._attached[hook][1] in (place, getattr(place, "whole", None))
            for hook in hooks
        )
        if wished or home in self._tags or getattr(home, "granted_by", None) in self._tags:
            return True
        if any(var in columns or var in self._reach.changed for var in asked):
            return True
        ruled = {self._attached[hook][0] for hook in hooks}
        is_near = bool(ruled & {home, *reach.called}) or not columns.isdisjoint(reach.mentioned)
        return is_near and all(var in self._reach.mentioned for var in asked)
