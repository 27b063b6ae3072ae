"""Why an action is not on a menu, or not against some target."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from rondel.base.diagnostics import RondelError
from rondel.engine import procedures, things
from rondel.engine.interpreter import Frame
from rondel.engine.tracer import Offer
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import PLAN, TEXT
from rondel.play.screen import Screen, with_kind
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
            tried = screen.run.apart(partial(_tried, screen, offer, action), {})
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


def _tried(
    screen: Screen, offer: Offer, action: sym.Procedure, _: Frame
) -> dict[Any, dict[int | None, Counter[str]]]:
    """How often each reason is given: by the action's name and whether it is main, and then by target."""
    run, span, source = screen.run, offer.line.span, offer.line.options
    found = defaultdict[Any, defaultdict[int | None, Counter[str]]](lambda: defaultdict(Counter))
    ways = _ways(screen, action, action.menu_params, {action.params[0].var: offer.chooser})
    for plan in islice(ways, _MOST_TRIED):
        if isinstance(source, ir.Each) and source.where and source.var.type.form == "plan":
            belongs = run.evaluator((offer.choice, "where"), span, source.where)
            if not belongs(offer.frame | {source.var: plan}):
                continue
        if reason := run.evaluator(_PLAN, span, _REFUSAL)({_PLAN: plan}):
            deed = screen.deed(plan)
            found[deed.name, bool(screen.of_plan(plan, "main"))][deed.target][reason] += 1
    return dict(found)


def _ways(screen: Screen, action: sym.Procedure, left: list[sym.Param], frame: Frame) -> Iterator[Any]:
    """As a menu fills them, but with every foe; and where it would find no thing, with any, to be refused."""
    if not left:
        yield procedures.plan_in(action, frame)
        return
    run, (param, *later), actor = screen.run, left, frame[action.params[0].var]
    listed = run.routine(
        (action, param.var), action.span, partial(procedures.options_for, run, action, param)
    )
    options, of = listed(frame), param.var.type
    if of.form == "thing" and not param.used and things.is_a(of.kind)(actor):
        foes = (each for each in run.things[of.kind] if each != actor and _is_a_foe(screen, actor, each))
        options = tuple(dict.fromkeys((*options, *foes)))
    elif of.form == "thing":
        options = options or run.things[of.kind][:1]
    for option in options:
        run.meter.pay(1)
        yield from _ways(screen, action, later, frame | {param.var: option})


def _is_a_foe(screen: Screen, actor: int, other: int) -> bool:
    side = screen.side(actor)
    return (not side or screen.side(other) not in (side, None)) and not screen.of_thing(other, "out").value
