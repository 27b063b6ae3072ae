"""What `run`, `roll` and `odds` say about a scenario and one play of it."""

from __future__ import annotations

from collections.abc import Iterable

from rondel import api
from rondel.base.source import Span
from rondel.cli.documents import events_json, value_json
from rondel.cli.terminal import Styled, paragraph
from rondel.dice.spelling import describe, spell
from rondel.dice.terms import Dice
from rondel.model import ir
from rondel.model import symbols as sym


def action_places(scenario: api.Scenario) -> set[Span]:
    procedures = scenario.rules.program.every(sym.Procedure)
    return {each.span for each in procedures if each.sort == "action"}


def readings(scenario: api.Scenario) -> dict[str, str]:
    """What each roll in a dice expression was taken to mean, since dice tools disagree."""
    if scenario.symbol.sort != "dice expression":
        return {}
    values = (part.value for part in ir.walk(scenario.symbol.body) if isinstance(part, ir.Const))
    return {spell(value): describe(value) for value in values if isinstance(value, Dice)}


def show_readings(read: Iterable[tuple[str, str]]) -> None:
    for dice, meaning in read:
        paragraph(f"{meaning}.", Styled(f"{dice} is ", "dim"), "dim")


def run_json(scenario: api.Scenario, run: api.Run) -> dict[str, object]:
    return {
        "scenario": scenario.name,
        "seed": run.seed,
        "results": {name: value_json(value) for name, value in run.results.items()},
        "events": events_json(run.events),
    }
