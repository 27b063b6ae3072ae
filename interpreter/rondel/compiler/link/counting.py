"""Which firings are counted, and which tags and actions a scenario has at all.

Usage counts only what happens in play. What is worked out to fill a menu, to answer `can` or to weigh an
option is left out, since short cuts skip much of that. So a function that tags modify has two routines: one
that counts, for play, and one that does not.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

from rondel.compiler.link import tags
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.ranking import reachable

if TYPE_CHECKING:
    from rondel.compiler.link.builder import Builder
    from rondel.compiler.link.linker import Linker

Counting: TypeAlias = Literal["nothing", "usage", "all"]
"""`usage` is the tags that fire and the actions that begin, in play. `all` is every rule and procedure."""


def is_counted(w: Builder, point: sym.Point) -> bool:
    if w.linker.counting == "usage":
        return w.in_play and point.owner.sort == ("action" if point.sort == "procedure" else "tag")
    return w.linker.counting == "all"


def counts_in(w: Builder, function: sym.Procedure) -> bool:
    """Could a tag fire in this call, in a way that usage counts?"""
    if not (w.in_play and w.linker.counting == "usage"):
        return False
    return any(tags.possible(w, tag) for tag in w.linker.modifiers.get(function, ()))


def modifiers(program: Program) -> dict[sym.Procedure, list[sym.Tag]]:
    """For each function, the tags that modify its answer, or that of a function which it calls."""
    callers: dict[object, list[sym.Procedure]] = {}
    modified: dict[sym.Tag, list[sym.Procedure]] = {}
    for function in (each for each in program.every(sym.Procedure) if each.sort == "function"):
        hooks = function.whole.hooks
        rules = tuple((hook.value, *(test.condition for test in hook.tests)) for hook in hooks)
        for call in (part for part in ir.walk((function.body, rules)) if isinstance(part, ir.Call)):
            callers.setdefault(call.callee, []).append(function)
        for tag in (hook.owner for hook in hooks if isinstance(hook.owner, sym.Tag)):
            modified.setdefault(tag, []).append(function)
    found: dict[sym.Procedure, list[sym.Tag]] = {}
    for tag, functions in modified.items():
        for function in reachable(functions, lambda each: callers.get(each, ())).union(functions):
            found.setdefault(function, []).append(tag)
    return found


def cast(linker: Linker) -> list[sym.Tag | sym.Procedure]:
    """The tags that something may carry, and the actions that may be offered or done."""
    actions = [*linker.known("actions planned"), *linker.known("actions done")]
    found = dict.fromkeys(tag for tag in linker.program.every(sym.Tag) if linker.known(("carried", tag)))
    found |= dict.fromkeys(tag for action in actions for tag, _ in action.tags)
    found |= dict.fromkeys(reachable(list(found), lambda tag: tag.counts_as))
    granted = (each for each in actions if not each.granted_by or each.granted_by in found)
    return [*found, *dict.fromkeys(granted)]
