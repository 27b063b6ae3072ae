"""Exact odds in words, as JSON and as rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import log10

from rondel.base import limits
from rondel.base.diagnostics import RondelError, place_json
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.base.words import counted, in_words
from rondel.odds.results import Assumption, Odds
from rondel.views.distribution import Weighed, is_number, percent
from rondel.views.documents import value_json

_LONGEST_FRACTION = 10**9


def summary(result: Weighed, mean: Fraction | None, cut: bool) -> str:
    """`cut` says that some paths were cut short."""
    outcomes = result.weights
    if len(outcomes) == 1 and not cut:
        return f"always {in_words(next(iter(outcomes)))}"
    if mean is None or not outcomes:
        return counted(len(outcomes), "outcome")
    if not result.is_numeric:
        return f"true {percent(mean)} of the time{_exactly(mean, cut)}"
    spread = f"deviation {_decimal(result.deviation())}, from {min(outcomes)} to {max(outcomes)}"
    return f"mean {_decimal(mean)}{_exactly(mean, cut)}, {spread}"


def cut_short(odds: Odds, advice: str = "A higher `--depth` follows them further.") -> str:
    if odds.never_ends:
        advice = (
            f"The loop at {odds.never_ends} can go on with no way out, and no depth brings those paths back."
        )
    return (
        f"Paths with a chance of {_small(odds.lost)} in all were cut short. They count in none of "
        f"the figures above, so each chance may be that much too low. {advice}"
    ).rstrip()


def how_chosen(assumed: Assumption) -> str:
    return assumed.default + (f"; weighed by {listing(assumed.tactics)}" if assumed.tactics else "")


def _decimal(number: Fraction | float) -> str:
    if 0 < abs(float(number)) < 0.1:
        return f"{float(number):.2g}"
    whole, hundredths = divmod(round(abs(Fraction(number)) * 100), 100)
    return f"{'-' * (number < 0)}{whole}.{hundredths:02}".rstrip("0").rstrip(".")


def _exactly(number: Fraction, cut: bool) -> str:
    return f" ({number})" if 1 < number.denominator < _LONGEST_FRACTION and not cut else ""


def _small(chance: Fraction) -> str:
    if chance >= Fraction(1, 10**4):
        return percent(chance)
    return f"under 1 in 10^{len(str(chance.denominator // chance.numerator)) - 1}"


def odds_json(odds: Odds, scenario: Span) -> dict[str, object]:
    """Raises RondelError, located at the scenario, if its fractions would take too long to write out."""
    chances = (p for result in odds.results.values() for p in result.outcomes.values())
    lengths = (part.bit_length() * log10(2) for p in chances for part in p.as_integer_ratio())
    if sum(digits * max(1, digits / limits.LONG_NUMBER) for digits in lengths) > limits.JSON_DIGITS:
        hint = "Use `--csv`, which gives every chance as a decimal."
        fault = limits.exceeded("digits in the exact chances of one JSON document", limits.JSON_DIGITS, hint)
        raise RondelError(fault.at(scenario.first_line))
    results = {
        name: {
            "mean": result.mean,
            "outcomes": [{"value": value_json(value), "p": p} for value, p in result.outcomes.items()],
        }
        for name, result in odds.results.items()
    }
    lost = {"lost": odds.lost} if odds.lost else {}
    stuck = {"never_ends": place_json(odds.never_ends)} if odds.never_ends else {}
    assumptions = [each._asdict() for each in odds.assumptions]
    return {"method": odds.method, **lost, **stuck, "results": results, "assumptions": assumptions}


def odds_rows(odds: Odds) -> Iterator[Sequence[object]]:
    """Chances are decimals, since a spreadsheet reads 1/2 as a date."""
    yield "result", "value", "exactly", "at_least", "at_most"
    for name, result in odds.results.items():
        weights, whole = Weighed.of(result.outcomes)
        below, total = 0, sum(weight for value, weight in weights.items() if is_number(value))
        for value, weight in weights.items():
            if is_number(value):
                yield name, value, weight / whole, (total - below) / whole, (below + weight) / whole
                below += weight
            else:
                yield name, in_words(value), weight / whole, "", ""
        if odds.lost:
            yield name, "(cut short)", float(odds.lost), "", ""
