"""Tests on a run's results, such as `winner=Knight` or `damage>=10`."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple, NoReturn

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.base.source import normalise
from rondel.base.suggest import choose_from, closest, did_you_mean
from rondel.base.words import Value, in_words
from rondel.lab import intervals
from rondel.lab.intervals import Estimate
from rondel.lab.results import Result, sort_of
from rondel.lab.variants import Variant
from rondel.model.types import Type

_SHAPE = re.compile(r"\s*(\w+)\s*(==|!=|<=|>=|=|<|>)\s*(\S.*?)\s*", re.DOTALL)
_NUMBER = re.compile(r"[-+]?\d{1,30}(\.\d{1,30}|/0*[1-9]\d{0,30})?")
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


class Condition(NamedTuple):
    result: str
    relation: str
    value: Value

    def holds(self, value: Value) -> bool:
        if self.relation in _ORDERS:
            return value is not None and _ORDERS[self.relation](value, self.value)
        if isinstance(self.value, str):
            same = in_words(value).casefold() == self.value.casefold()
        else:
            same = value == self.value
        return same == (self.relation == "=")

    def chance(self, result: Result, runs: int | None) -> Estimate | None:
        """Exact without `runs`. None if the result had too many values to count."""
        if not result.outcomes:
            return None
        total = sum(p.value for value, p in result.outcomes.items() if self.holds(value))
        return (
            intervals.known(Fraction(total)) if runs is None else intervals.chance(round(total * runs), runs)
        )

    def __str__(self) -> str:
        return f"{self.result} {self.relation} {in_words(self.value)}"


def refuse(message: str, hint: str | None = None) -> NoReturn:
    raise UsageError(Diagnostic("option", message, hint=hint))


def unknown(what: str, name: str, known: list[str]) -> NoReturn:
    hint = did_you_mean(closest(name, known)) or choose_from(known)
    refuse(f"There is no {what} `{name}`.", hint)


def must_be_whole(name: str, value: object, least: float = -inf, most: float = inf) -> None:
    """For an option that a program gives, and may leave as None."""
    if value is None:
        return
    if not isinstance(value, int):
        refuse(f"`{name}` is a whole number, and {value!r} is not.")
    if not least <= value <= most:
        refuse(f"`{name}` has to be at {f'least {least}' if value < least else f'most {most:,}'}.")


def result_type(scenario: Variant, name: str) -> Type:
    reports = scenario.symbol.reports
    if name not in reports:
        unknown("result called", name, list(reports))
    return reports[name].type


def read_condition(text: str, scenario: Variant) -> Condition:
    """Raises UsageError."""
    match = _SHAPE.fullmatch(normalise(text))
    if not match:
        refuse(
            f"`{text}` is not a test of a result.", "Write it as RESULT=VALUE, or with !=, <, <=, > or >=."
        )
    name, relation, word = match.groups()
    of = result_type(scenario, name)
    if relation in _ORDERS and (sort_of(of) != "number" or word == "none"):
        refuse(f"`{text}` puts in order what is not a number.", "Use = or !=.")
    return Condition(name, relation.replace("==", "="), _value(word, name, of))


def _value(word: str, name: str, of: Type) -> Value:
    if word == "none" and of.form == "optional":
        return None
    match sort_of(of):
        case "number" if _NUMBER.fullmatch(word):
            return Fraction(word)
        case "number":
            refuse(f"`{name}` is a number, and `{word}` is not.")
        case "yes/no" if word.lower() in _FLAGS:
            return _FLAGS[word.lower()]
        case "yes/no":
            refuse(f"`{name}` is true or false, never `{word}`.")
    if of.present.form == "enum" and word.lower() not in of.present.enum.members:
        unknown(f"{of.present} called", word, list(of.present.enum.members))
    return word.strip('"`')
