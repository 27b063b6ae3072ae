"""Exact odds for people, as JSON and as CSV."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from math import sqrt

from rondel.base.suggest import listing
from rondel.base.words import in_words
from rondel.cli.bars import as_weights, is_number, percent, show_chart
from rondel.cli.documents import value_json
from rondel.cli.terminal import Styled, counted, echo, paragraph
from rondel.odds.results import Distribution, Odds

_PERCENTILES = (5, 25, 50, 75, 95)
_LONGEST_FRACTION = 10**9


def show_odds(odds: Odds, *, every_row: bool) -> None:
    for name, result in odds.results.items():
        echo()
        paragraph(_summary(result, bool(odds.lost)), Styled(f"{name}: ", "bold"))
        if len(result.outcomes) > 1 and (ranks := percentiles(result)):
            paragraph(", ".join(f"{rank}th {value}" for rank, value in ranks.items()), "  percentiles: ")
        if len(result.outcomes) > 1 or odds.lost:
            show_chart(result.outcomes, every_row=every_row)
    if odds.lost:
        echo()
        paragraph(
            f"Paths with a chance of {_small(odds.lost)} in all were cut short. They count in none of "
            "the figures above, so each chance may be that much too low. "
            "A higher `--depth` follows them further.",
            style="yellow",
        )
    if odds.assumptions:
        echo()
        echo(Styled("Choices were made like this:", "bold"))
    for choice, default, tactics in odds.assumptions:
        paragraph(default + (f"; weighed by {listing(tactics)}" if tactics else ""), f"  {choice}: ")


def _summary(result: Distribution, cut: bool) -> str:
    outcomes, mean = result.outcomes, result.mean
    if len(outcomes) == 1 and not cut:
        return f"always {in_words(next(iter(outcomes)))}"
    if mean is None or not outcomes:
        return counted(len(outcomes), "outcome")
    if not all(map(is_number, outcomes)):
        return f"true {percent(mean)} of the time{_exactly(mean, cut)}"
    spread = f"deviation {_decimal(deviation(result))}, from {min(outcomes)} to {max(outcomes)}"
    return f"mean {_decimal(mean)}{_exactly(mean, cut)}, {spread}"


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


def deviation(result: Distribution) -> float:
    """The standard deviation of the outcomes that were reached."""
    weights, _ = as_weights(result.outcomes)
    total, first, second = (sum(value**power * w for value, w in weights.items()) for power in (0, 1, 2))
    return sqrt((second * total - first**2) / total**2)


def percentiles(result: Distribution) -> dict[int, object]:
    """For each rank, the least value that so many in a hundred results do not pass."""
    if not all(map(is_number, result.outcomes)):
        return {}
    weights, whole = as_weights(result.outcomes)
    found: dict[int, object] = {}
    for value, running in zip(weights, accumulate(weights.values()), strict=True):
        found |= {rank: value for rank in _PERCENTILES if rank not in found and running * 100 >= rank * whole}
    return found


def odds_json(odds: Odds) -> dict[str, object]:
    results = {
        name: {
            "mean": result.mean,
            "outcomes": [{"value": value_json(value), "p": p} for value, p in result.outcomes.items()],
        }
        for name, result in odds.results.items()
    }
    lost = {"lost": odds.lost} if odds.lost else {}
    assumptions = [each._asdict() for each in odds.assumptions]
    return {"method": odds.method, **lost, "results": results, "assumptions": assumptions}


def odds_rows(odds: Odds) -> Iterator[Sequence[object]]:
    """Chances are decimals, since a spreadsheet reads 1/2 as a date."""
    yield "result", "value", "exactly", "at_least", "at_most"
    for name, result in odds.results.items():
        weights, whole = as_weights(result.outcomes)
        below, total = 0, sum(weight for value, weight in weights.items() if is_number(value))
        for value, weight in weights.items():
            if is_number(value):
                yield name, value, weight / whole, (total - below) / whole, (below + weight) / whole
                below += weight
            else:
                yield name, in_words(value), weight / whole, "", ""
        if odds.lost:
            yield name, "(cut short)", float(odds.lost), "", ""
