"""What a match asks, and how a choice is worded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from rondel.base.phrase import Phrase, capitalised
from rondel.base.phrase import words as spaced
from rondel.check.prose import Arguments
from rondel.engine.tracer import Offer
from rondel.model import symbols as sym
from rondel.play.calls import Call, rule_at_work
from rondel.play.record import Entry
from rondel.play.screen import Screen
from rondel.play.state import Space
from rondel.runtime.events import Exporter, Thing


class Option(NamedTuple):
    text: str
    value: Any = None
    """As data, like the values of an event."""
    action: str | None = None
    target: Thing | None = None
    cost: str | None = None
    is_move: bool = False
    is_main: bool = False
    """These five are for an option that is a plan."""
    space: Space | None = None


class Prompt(NamedTuple):
    """A question that a match is waiting on. The answer is positions in `options`, from 0."""

    kind: Literal["choice", "space", "roll", "draw"]
    name: str
    who: Thing | None
    text: str
    hint: str | None
    """What a roll needs, or what the tag that offers a choice says."""
    options: tuple[Option, ...]
    fewest: int
    most: int
    ordered: bool = False
    default: tuple[int, ...] = ()
    """What the tactics would pick. A roll and a draw keep theirs to themselves."""


class Pending(NamedTuple):
    prompt: Prompt
    entry: Callable[[Sequence[int] | None], Entry]
    """What to record for an answer, or for the default."""
    offer: Offer | None = None
    plans: Sequence[Any] = ()
    """For each option, its plan if it is one."""


def choice_entry(screen: Screen, offer: Offer, picked: Sequence[int], by_person: bool) -> Entry:
    texts = tuple(screen.spelt(offer.listed[at], offer.of) for at in picked)
    return Entry(
        "choice", by_person, screen.run.names[offer.chooser], offer.choice.title, texts, tuple(picked)
    )


def given_names(offer: Offer, again: bool) -> dict[str, Any]:
    return {"chooser": offer.chooser, "options": offer.options, "suggested": offer.default, "again": again}


def ask_choice(screen: Screen, offer: Offer, again: bool, call: Call | None) -> Pending:
    choice, given = offer.choice, given_names(offer, again)

    def said(aspect: str, option: Any = None) -> Any:
        return screen.get((choice,), aspect, offer.frame | {choice.option: option}, **given)

    usual = offer.positions_of(offer.default) or ()
    exporter = Exporter(screen.declared, screen.run.names)
    options: dict[int | None, Option] = {}
    for at, value in enumerate(offer.listed):
        if choice.form == "yes/no":
            option = Option(said("accept" if value else "decline") or ("Yes" if value else "No"))
        elif offer.of.form == "plan":
            name, target, _, text = screen.deed(value)
            aim = None if target is None else screen.thing(target)
            cost, is_main = (screen.of_plan(value, aspect) for aspect in ("cost", "main"))
            is_move = screen.declared[value[0]] in screen.moves
            option = Option(said("option", value) or text, None, name, aim, cost, is_move, bool(is_main))
        elif text := said("option", value):
            option = Option(text)  # With no `space`, since its own words may name another.
        else:
            text = capitalised(screen.words(value, offer.of))
            option = Option(text, space=value if offer.of.is_space else None)
        options[at] = option._replace(value=exporter.data(value, offer.of))
    if not offer.takes_several:
        options = _distinct(screen, offer, options, usual)
    if choice.form == "maybe":
        options[None] = Option(said("decline") or ("Pass" if offer.of.form == "plan" else "None"))
    places, who = list(options), screen.thing(offer.chooser)
    default = tuple(map(places.index, usual or [None] * (choice.form == "maybe")))
    rule, hint = _rule(screen, choice, call)
    text = said("question") or _plain_question(offer, who.name, rule)
    fewest, most = offer.bounds if offer.takes_several else (1, 1)
    shown = tuple(options.values())
    prompt = Prompt(
        "choice", choice.title, who, text, hint, shown, fewest, most, choice.form == "order", default
    )

    def entry(picked: Sequence[int] | None) -> Entry:
        chosen = (places[at] for at in (default if picked is None else picked))
        return choice_entry(screen, offer, [at for at in chosen if at is not None], True)

    plans = [None if at is None else offer.listed[at] for at in places] if offer.of.form == "plan" else ()
    return Pending(prompt, entry, offer, plans)


def _distinct(
    screen: Screen, offer: Offer, options: dict[int | None, Option], usual: Sequence[int]
) -> dict[int | None, Option]:
    """Plans that are worded alike are one option; or if they name different things, they are numbered."""
    kept: dict[object, int | None] = {}
    for at, option in options.items():
        key: object = offer.listed[at or 0]
        if offer.of.form == "plan":
            action, frame = screen.action(key)
            key = (
                option.text,
                action,
                *(v for var, v in frame.items() if var.type.present.form in ("thing", "grant")),
            )
        if key not in kept or at in usual:
            kept[key] = at
    found: dict[int | None, Option] = {}
    seen = Counter[str]()
    for at in sorted(kept.values(), key=lambda at: not options[at].is_main):
        text = options[at].text
        seen[text] += 1
        found[at] = options[at]._replace(text=text + f" ({seen[text]})" * (seen[text] > 1))
    return found


def _rule(screen: Screen, choice: sym.Choice, call: Call | None) -> tuple[str | None, str | None]:
    """The tag or rule that offers a choice, and its description."""
    if not (call and (rule := rule_at_work(screen, call, choice.owner.name))):
        return None, None
    letters: Arguments = {letter: Phrase.of(shown) for letter, shown in rule.letters.items()}
    return rule.label, str(screen.prose.description(choice.owner, letters)) or None


def _plain_question(offer: Offer, who: str, rule: str | None) -> str:
    choice, (_, most) = offer.choice, offer.bounds
    name = None if choice.name == choice.owner.name and rule else spaced(choice.name)
    if choice.form == "yes/no":
        return f"Does {who} {name or f'use {rule}'}?"
    if choice.option.type.form == "plan" and not offer.takes_several:
        return f"What does {who} do{f' for {rule}' if rule else ''}?"
    wanted = {"order": "the order of ", "some": f"up to {most} " + "for " * bool(name)}.get(choice.form, "")
    return f"{who} chooses {wanted}{' '.join(filter(None, (name, rule and f'for {rule}')))}."


def ask_space(screen: Screen, chooser: int, call: Call, spaces: Sequence[Space]) -> Pending:
    """The first option leaves the way to the tactics. The referee finds out where that ends."""
    who, name = screen.thing(chooser), call.procedure.name
    text = call.get(screen, "question") or f"Where does {who.name} go?"
    options = (
        Option("Wherever the tactics would"),
        *(Option(f"({x}, {y})", (x, y), space=(x, y)) for x, y in spaces),
    )

    def entry(picked: Sequence[int] | None) -> Entry:
        space = options[picked[0]].space if picked else None
        return Entry("space", True, screen.run.names[chooser], name, at=space or ())

    return Pending(Prompt("space", name, who, text, None, options, 1, 1, default=(0,)), entry)
