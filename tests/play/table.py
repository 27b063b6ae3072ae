"""What the tests of matches share."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import rondel

YARD = (Path(__file__).parent / "yard.rules").read_text(encoding="utf-8")
EXAMPLES = Path(__file__).parents[2] / "examples"
SIDES = {
    "beyond_the_veil": ("party", "raiders"),
    "incunabuli": ("watch", "raiders"),
    "xorveil": ("investigators", "ambushers"),
}


@cache
def yard(more="", old="", new=""):
    assert old in YARD
    return rondel.loads(YARD.replace(old, new) + more)


@cache
def skirmish(game):
    return rondel.load(EXAMPLES / game / "skirmish.rules").scenario()


def texts(match):
    return [option.text for option in match.question.options]


def pick(match, *answers):
    for text in answers:
        match.answer(texts(match).index(text))
    return match


def story(match):
    return [line.text for line in match.story]


def sheet(match, name):
    return next(each for each in match.state().sheets if each.thing.name == name)


def at_random(question, whim):
    number, places = whim.randint(question.fewest, question.most), range(len(question.options))
    return whim.choices(places, k=number) if question.kind == "roll" else whim.sample(places, number)


def seen(match):
    events = [each._replace(span=each.span.text) for each in match.events]
    return match.question, match.results, match.story, events, match.state(), match.save()


def look(match):
    """Everything that only looks."""
    match.state()
    match.refusals()
    for at in range(min(2, len(match.question.options))):
        match.destination(at)
        with suppress(rondel.RondelError):
            match.preview(at, runs=5)
