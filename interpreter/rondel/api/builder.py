"""The tag builder: from a few picks to the text of a tag, and a scenario that shows what it does.

Only the checker knows where a rule may stand. So every line that could be offered is written into a trial
tag, and those that it finds fault with are left out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from rondel import api
from rondel.base.phrase import capitalised
from rondel.base.source import Source, normalise
from rondel.check import check_pack
from rondel.check.spelling import spelt
from rondel.lab import grounds
from rondel.lab.conditions import refuse
from rondel.model import symbols as sym
from rondel.model.ranking import reachable
from rondel.rulebook import moments
from rondel.rulebook.index import Index
from rondel.rulebook.moments import ALWAYS, Moment, Pick

T = TypeVar("T")


class Step(NamedTuple):
    """One list to pick from, and what is picked."""

    name: str
    picks: Sequence[Pick]
    picked: Pick
    number: int | None


class Built(NamedTuple):
    steps: list[Step]
    title: str
    text: str
    kind: sym.Kind
    thing: sym.Thing | None
    """What the text gives the tag to."""


class Trial(NamedTuple):
    scenario: str
    values: dict[str, str]
    """Without the tag, and with it."""
    tagged: dict[str, str]
    is_ground: bool = False


def build(rules: api.Rules, name: str, picked: Mapping[str, str], numbers: Mapping[str, int]) -> Built:
    """Whatever is not picked, or no longer on offer, is the first of its list. Raises RondelError."""
    rules._must_be_sound()
    steps: list[Step] = []

    def ask(step: str, offered: Mapping[Pick, T]) -> tuple[Pick, T]:
        pick = next((each for each in offered if each.code == picked.get(step)), next(iter(offered)))
        number = None if pick.number is None else numbers.get(step, pick.number)
        steps.append(Step(step, list(offered), pick, number))
        code, prose = (text.replace("{N}", str(number)) for text in (pick.code, pick.prose))
        return pick._replace(code=code, prose=prose), offered[pick]

    _, gear = ask("gear", _gear(rules))
    places = _places(rules, gear.kind)
    if not places:
        refuse(f"No value or roll in this game can be changed by a tag on {gear.kind.name}.")
    _, moment = ask("moment", {each.pick: each for each in places})
    role, _ = ask("role", dict.fromkeys(places[moment]))
    changes, conditions = _choices(rules, gear.kind, moment, role)
    change, _ = ask("change", dict.fromkeys(changes))
    condition, _ = ask("condition", dict.fromkeys(conditions))
    title = spelt(_name(name))
    described = capitalised(" ".join(filter(None, (change.prose, role.prose, condition.prose))))
    described = described.translate(str.maketrans('"{}', "'()"))
    line = moments.line(moment, role, change, condition)
    text = f'tag {title} on {_index(rules).spelling(gear.kind)}:\n    "{described}."\n    {line}\n'
    if not isinstance(gear, sym.Thing):
        return Built(steps, title, text, gear.kind, None)
    giving = f"extend {gear.node.kind.span.text} {gear.original.name.span.text}:\n    tags {title}\n"
    return Built(steps, title, f"{text}\n{giving}", gear.kind, gear)


def trial(
    rules: api.Rules, built: Built, scenario: str | None, values: Mapping[str, str], in_fight: bool
) -> Trial:
    """The scenario at hand if the tag has a place in it; else another, or the proving ground.

    With `in_fight`, that ground. Raises UsageError.
    """
    own = sorted(() if in_fight else rules._own("scenario"), key=lambda each: each.name != scenario)
    others = [each for each in rules.program.every(sym.Scenario) if grounds.YARDSTICK in each.inputs]
    for each in (*own, *others):
        kept = dict(values) if each.name == scenario else {}
        if built.thing and each in own and _is_in(rules, built.thing, each):
            return Trial(each.name, kept, kept)
        if slot := next((name for name, kind in grounds.slots(each) if kind.is_a(built.kind)), None):
            return Trial(each.name, kept, grounds.with_tag(each, kept, slot, built.title), each in others)
    refuse(
        "No scenario here has a place for this tag, so there are no odds to show.",
        f"Pick gear that a scenario uses, or give one `input tags: list of tag on {built.kind.name} = []`.",
    )


def _is_in(rules: api.Rules, thing: sym.Symbol, scenario: sym.Scenario) -> bool:
    """Is it named there, or by a thing that is?"""
    users = _index(rules).users
    return scenario in reachable([thing], lambda each: users[each] if isinstance(each, sym.Thing) else ())


def with_text(rules: api.Rules, text: str) -> api.Rules:
    """As if the text were added to their pack. They may have errors."""
    return api.Rules(rules.pack.with_source(Source("<new tag>", text)))


def _name(typed: str) -> str:
    name = " ".join(normalise(typed).replace("`", "").split())
    if not name:
        refuse("The tag needs a name.")
    return " ".join(
        word if word in ("of", "the") else capitalised(word) for word in capitalised(name).split()
    )


@lru_cache(maxsize=1)
def _index(rules: api.Rules) -> Index:
    return Index(rules.program)


def _gear(rules: api.Rules) -> dict[Pick, sym.Template]:
    """First whatever the pack's own scenarios can show."""
    index, kinds = _index(rules), moments.bearers(_index(rules))
    if not kinds:
        refuse("These rules have nothing for a tag to go on.", "Start with a line such as `use GAME`.")
    own = rules._own("scenario")
    shown = {kind for each in own for _, kind in grounds.slots(each)}
    things = [each for kind in kinds for each in rules.program.every(sym.Thing) if each.kind is kind]
    shown_things = [each for each in things if any(_is_in(rules, each, scenario) for scenario in own)]
    gear: list[sym.Template] = [*(k for k in kinds if k in shown), *shown_things, *kinds]
    gear += (each for each in things if each.pack is rules.pack)
    return {
        Pick(
            each.qualified,
            f"Any {each.name}" if each is each.kind else f"{each.name} ({each.kind.name})",
            about=str(index.prose.description(each)),
        ): each
        for each in gear
    }


@lru_cache(maxsize=8)
def _places(rules: api.Rules, kind: sym.Kind) -> dict[Moment, list[Pick]]:
    """Each moment at which a tag on this kind can act, and for whom."""
    index = _index(rules)
    tried = [(at, role) for at in moments.moments(index, kind) for role in moments.roles(index, at, kind)]
    places: dict[Moment, list[Pick]] = {}
    for moment, role in _sound(rules, kind, tried, lambda at: (*at, next(moments.changes(at[0])), ALWAYS)):
        places.setdefault(moment, []).append(role)
    return places


@lru_cache(maxsize=8)
def _choices(rules: api.Rules, kind: sym.Kind, moment: Moment, role: Pick) -> tuple[list[Pick], list[Pick]]:
    changes = list(moments.changes(moment))
    conditions = {each.code: each for each in moments.conditions(_index(rules), moment)}.values()
    tried = [*((each, ALWAYS) for each in changes), *((changes[0], each) for each in conditions)]
    sound = _sound(rules, kind, tried, lambda picks: (moment, role, *picks))
    return list({change: None for change, _ in sound}), list({condition: None for _, condition in sound})


def _sound(
    rules: api.Rules,
    kind: sym.Kind,
    tried: Iterable[T],
    picks: Callable[[T], tuple[Moment, Pick, Pick, Pick]],
) -> list[T]:
    tried, on = list(tried), _index(rules).spelling(kind)
    lines = (moments.line(*picks(each)).replace("{N}", "2") for each in tried)
    source = Source(
        "<builder>", "".join(f"tag `Try {at}` on {on}:\n    {line}\n" for at, line in enumerate(lines))
    )
    program = check_pack(rules.pack.with_source(source), warn=False).program
    faulty = {
        (each.span.line - 1) // 2 for each in program.errors if each.span and each.span.source is source
    }
    return [each for at, each in enumerate(tried) if at not in faulty]
