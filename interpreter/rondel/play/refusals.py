"""Why an action is not on a menu, or not against some target."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from rondel.base.diagnostics import RondelError
from rondel.base.phrase import words as spaced
from rondel.engine import procedures, things
from rondel.engine.interpreter import Frame
from rondel.engine.tracer import Offer
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import PLAN, TEXT
from rondel.play.screen import Screen, capitalised, with_kind
from rondel.runtime.events import Thing

_MOST_TRIED = 200
_PLAN = ir.Var("plan", PLAN)
_REFUSAL = ir.op("refusal", _PLAN, type=TEXT)


class Refusal(NamedTuple):
    action: str
    target: Thing | None
    """None if the action is not on offer at all."""
    reason: str
    is_main: bool


def refusals_of(screen: Screen, offer: Offer) -> list[Refusal]:
    """Of the reasons that the ways to do an action give, the commonest."""
    if offer.of.form != "plan":
        return []
    kind, offered = offer.of.symbol, {(d.name, d.target) for d in map(screen.deed, offer.options)}
    actions = [
        each
        for each in screen.run.program.every(sym.Procedure)
        if each.sort == "action" and kind in (None, each, each.family) and _is_for(each, offer.chooser)
    ]
    has_main = any(screen.lines(with_kind(each), "main") for each in actions)
    found: list[Refusal] = []
    for action in actions:
        with suppress(RondelError), screen.aside():
            tried = screen.run.apart(lambda _, action=action: _tried(screen, offer, action), {})
            for (name, is_main), by_target in tried.items():
                reasons = {
                    target: each for target, each in by_target.items() if (name, target) not in offered
                }
                if all(name != each for each, _ in offered):
                    reasons = {None: sum(reasons.values(), Counter())}
                for target, each in reasons.items():
                    aim = None if target is None else screen.thing(target)
                    found.append(Refusal(name, aim, each.most_common(1)[0][0], is_main or not has_main))
    return found


def _is_for(action: sym.Procedure, who: int) -> bool:
    first = action.params[0].var.type.present if action.params else TEXT
    return first.form == "thing" and things.is_a(first.kind)(who)


def _tried(screen: Screen, offer: Offer, action: sym.Procedure) -> dict[Any, dict[int | None, Counter[str]]]:
    """By the action's name and whether it is a main one, and then by target: how often each reason is given."""
    run, source = screen.run, offer.line.options
    refusal = run.evaluator(_PLAN, offer.line.span, _REFUSAL)
    found = defaultdict[Any, defaultdict[int | None, Counter[str]]](lambda: defaultdict(Counter))
    lacking: list[sym.Param] = []
    ways = _ways(screen, action, action.menu_params, {action.params[0].var: offer.chooser}, lacking)
    for plan in (plans := list(islice(ways, _MOST_TRIED))):
        if isinstance(source, ir.Each) and source.where and source.var.type.form == "plan":
            belongs = run.evaluator((offer.choice, "where"), offer.line.span, source.where)
            if not belongs(offer.frame | {source.var: plan}):
                continue
        if reason := refusal({_PLAN: plan}):
            deed = screen.deed(plan)
            found[deed.name, bool(screen.of_plan(plan, "main"))][deed.target][reason] += 1
    if lacking and not plans and lacking[0] in action.declared_params:
        nothing = f"There is no {spaced(lacking[0].local.name)} for it."
        found[capitalised(spaced(action.name)), False][None][nothing] += 1
    return dict(found)


def _ways(
    screen: Screen, action: sym.Procedure, left: list[sym.Param], frame: Frame, lacking: list[sym.Param]
) -> Iterator[Any]:
    """As a menu fills them, but with every foe, whether or not its `from` lists them."""
    if not left:
        yield procedures.plan_in(action, frame)
        return
    run, (param, *later), actor = screen.run, left, frame[action.params[0].var]
    options = run.routine(
        (action, param.var), action.span, lambda: procedures.options_for(run, action, param)
    )(frame)
    if param.var.type.form == "thing" and not param.used and things.is_a(param.var.type.kind)(actor):
        own = screen.side(actor)
        foes = (
            each
            for each in run.things[param.var.type.kind]
            if each != actor and (not own or screen.side(each) not in (own, None))
        )
        options = tuple(
            dict.fromkeys((*options, *(each for each in foes if not screen.of_thing(each, "out").value)))
        )
    lacking += [param] * (not options)
    for option in options:
        run.meter.pay(1)
        yield from _ways(screen, action, later, frame | {param.var: option}, lacking)
