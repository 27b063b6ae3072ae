"""An action that is on a menu, and that no tactic would ever pick from it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from rondel.base.diagnostics import Label
from rondel.check.checker import Checker
from rondel.model import ir
from rondel.model import symbols as sym


def warn(checker: Checker) -> None:
    menus: dict[sym.Symbol | None, list[sym.Choice]] = {}
    """The choices among plans, by the action or kind that they offer; None stands for any."""
    for choice in (c for key, found in checker.choices.items() if isinstance(key, str) for c in found):
        if choice.option.type.form == "plan":
            menus.setdefault(choice.option.type.symbol, []).append(choice)

    @cache
    def wanted_by_way_of(offered: sym.Symbol | None) -> set[object]:
        """The actions, kinds and tags on actions that may score there; None stands for any."""
        choices = menus.get(offered, [])
        if any(
            choice.form != "maybe" or choice.default != "only what a tactic prefers" for choice in choices
        ):
            return {None}
        hooks = [hook for choice in choices for hook in choice.hooks]
        return set(_wished(hooks + (offered.whole.hooks if isinstance(offered, sym.Procedure) else [])))

    for action in checker.usage.in_menu:
        ways = (None, action.family, action)
        menu = next((menus[each][0] for each in ways if each in menus), None)
        if not menu or action.home is not checker.program.pack or any(checker.usage.callers.get(action, ())):
            continue
        if all(wanted_by_way_of(each).isdisjoint([*ways, *dict(action.tags)]) for each in ways):
            message = f"No tactic prefers `{action.name}`, so only a person or a test can pick it."
            home = "its tag" if action.granted_by else "a `tactic`"
            hint = (
                f"Give it a score in {home}: `prefer {action.name} by N when ...`. "
                "The highest wins, and `rondel show` lists the scores of each other action."
            )
            checker.note(
                "never-chosen",
                action.node.name.span,
                message,
                hint,
                Label(menu.span, "such actions are chosen here"),
            )


def _wished(hooks: Iterable[sym.Hook]) -> Iterator[object]:
    for hook in hooks:
        if hook.form != "prefer" or (isinstance(hook.value, ir.Const) and hook.value.value <= 0):
            continue
        only = hook.owner if getattr(hook.owner, "goes_on", "") == "action" else None
        for test in hook.tests:
            match test.condition:
                case ir.Op("is_plan", (ir.Var(name="option"), ir.Const(action))):
                    only = action
        yield only
