"""What the rules of an action, a choice or a tag have to do with, so that likely ideas are tried first."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import Program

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
    """What some tags could change about the best way to play."""

    def __init__(self, program: Program, names: Sequence[str]) -> None:
        tags = [tag for tag in program.every(sym.Tag) if tag.qualified in names]
        for tag in tags:  # And those that they stand for or give.
            others = (*tag.counts_as, *_reach_of([tag]).called)
            tags += {each: None for each in others if isinstance(each, sym.Tag) and each not in tags}
        self._own = {*tags, *(action for tag in tags for action in tag.actions)}
        self._columns = {tag.column for tag in tags}
        self._reach = _reach_of(tags)
        self._ruled: set[sym.Symbol] = set()
        for hook in (hook for tag in tags for hook in tag.hooks if hook in program.attached):
            procedure = program.attached[hook][0]
            (self._own if hook.form == "prefer" else self._ruled).update([procedure, *procedure.members])

    def bears_on(self, home: sym.Symbol, reach: Reach, asked: list[ir.Var | None]) -> bool:
        """Is it so for a line about this action, or a choice in it, whose tests ask about these variables?"""
        if home in self._own or any(var in self._columns or var in self._reach.changed for var in asked):
            return True
        is_near = not (
            self._ruled.isdisjoint([home, *reach.called]) and self._columns.isdisjoint(reach.mentioned)
        )
        return is_near and all(var in self._reach.mentioned for var in asked)


def _reach_of(tags: list[sym.Tag]) -> Reach:
    return Reach(tuple(lines_of(each) for tag in tags for each in (tag, *tag.actions)), depth=0)
