"""What a person can change in a scenario, for a page to make controls from."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from rondel import api
from rondel.check.checker import Checker
from rondel.lab import grounds, sweeps
from rondel.model import fit
from rondel.model import symbols as sym


class Input(NamedTuple):
    name: str
    about: str
    sort: Literal["number", "flag", "one", "several", "text"]
    usual: str
    """Its default, as it is written."""
    options: dict[str, str]
    """From each label to its spelling in rules."""


class Offered(NamedTuple):
    name: str
    about: str
    is_own: bool
    """If not, it is the game's, such as a proving ground."""
    inputs: list[dict[str, object]]
    reports: list[str]


def scenarios_of(rules: api.Rules) -> Iterator[Offered]:
    own = rules._own("scenario")
    every = (each for each in rules.program.every(sym.Scenario) if each.sort == "scenario")
    for each in {each.name: each for each in (*own, *every, *own)}.values():
        inputs = [found._asdict() for found in _inputs(each, rules._checker)]
        yield Offered(each.name, each.docs, each in own, inputs, list(each.reports))


def _inputs(scenario: sym.Scenario, checker: Checker) -> Iterator[Input]:
    for name, local in scenario.inputs.items():
        of, usual = local.value.type, local.node.value.span.text
        is_tags = of.form == "list" and of.item.form == "tag"
        options = _tags(of.item.kind, checker) if is_tags else sweeps.all_values(of, checker.program)
        if of.form == "list" and options:
            yield Input(name, local.docs, "several", usual, {k: v for k, v in options.items() if v != "none"})
        elif of.form == "number" and usual.removeprefix("-").isdecimal():
            yield Input(name, local.docs, "number", usual, {})
        elif of.form == "flag" and usual in options:
            yield Input(name, local.docs, "flag", usual, options)
        else:
            yield Input(name, local.docs, "one" if options else "text", usual, options)


def _tags(kind: sym.Kind, checker: Checker) -> dict[str, str]:
    """Those that fit, each with its usual arguments."""
    tags = [tag for tag in checker.program.every(sym.Tag) if fit.goes_on(tag, kind) and not tag.giver]
    titles = sweeps.titles(tags, checker.program, None)
    items = (grounds.usual(tag, label, title, checker) for tag, (label, title) in titles.items())
    return dict(sorted((item.label, item.tags[0][1]) for item in items if item.tags))
