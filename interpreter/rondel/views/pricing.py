"""The prices of tags in words, as JSON and as rows."""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite, isinf
from typing import TYPE_CHECKING

from rondel.base.suggest import listing
from rondel.base.words import counted
from rondel.views.advice import coaching_json, coaching_lines, cut_short
from rondel.views.commands import command_line
from rondel.views.documents import diagnostics_json
from rondel.views.estimates import estimate_json, figure, interval
from rondel.views.usage import rate, usage_json

if TYPE_CHECKING:
    from rondel.lab.intervals import Estimate
    from rondel.lab.pricing import Ground, Price, Pricing
    from rondel.lab.usage import Use


def ranked(pricing: Pricing, ground: str) -> list[Price]:
    """Those of one ground, the most valuable first."""
    prices = (each for each in pricing.prices if each.ground == ground)
    return sorted(prices, key=lambda each: -each.change.value if each.change else 2)


def ground_lines(ground: Ground) -> list[str]:
    wins = (
        [f"With nothing added, the bearer wins {figure(ground.wins[0], True)}."] if 0 in ground.wins else []
    )
    if len(amounts := sorted(ground.wins)) > 1 and ground.wins[amounts[-1]][0] <= ground.wins[amounts[0]][0]:
        wins.append(
            "More of the yardstick did not help the bearer, so nothing can be weighed in it. "
            "Check that the ground gives it, and the tags, to the one that it reports as `bearer`."
        )
    is_notable = ground.coaching.changes or ground.coaching.ending != "settled"
    return wins + (coaching_lines(ground.coaching) if is_notable else [])


def sentence(price: Price, ground: Ground) -> str:
    """What follows the tag's name."""
    if not (price.change and price.worth):
        return f"no price, as most of its fights {'failed' if price.failure else 'never ended'}."
    usage = "".join(f"; {_usage(use, price)}" for use in price.usage)
    usage = usage or "; the ground gives it to nobody" * (not price.is_thing)
    if price.changed_nothing:
        return f"changed nothing in {counted(price.runs, 'fight')}{usage}."
    unclear = "" if price.change.sign else " ?"
    change = figure(price.change, True, signed=True)
    return f"{change}{unclear} of wins, {_worth(price.worth, ground)}{usage}."


def remarks(price: Price, ground: Ground) -> list[str]:
    coaching, base = price.coaching, ground.coaching
    lines = coaching_lines(coaching) if coaching and coaching[:3] != (*base[:2], "settled") else []
    return [
        line for line in (*lines, cut_short(price.cut_short)) if line and line not in coaching_lines(base)
    ]


def _usage(use: Use, price: Price) -> str:
    verb = "fired" if use.kind == "tag" else "taken"
    is_the_tag = use.kind == "tag" and sum(each.kind == "tag" for each in price.usage) == 1
    name = "" if is_the_tag and not price.is_thing else f"`{use.name}` "
    if use.is_standing and not use.per_run and not price.changed_nothing:
        return f"{name}counts without firing"
    return f"{name}{verb} {rate(use.per_run)} times a fight" if use.per_run else f"{name}never {verb}"


def _worth(worth: Estimate, ground: Ground) -> str:
    value, low, high = (f"{each:+g}" if each else "0" for each in (round(float(n), 1) for n in worth))
    if isinf(worth.value):
        furthest = (max if worth.value > 0 else min)(ground.wins)
        return f"{'more' if worth.value > 0 else 'worse'} than {furthest:+} {ground.unit}"
    if isinf(worth.low) and isinf(worth.high):
        return f"too little to weigh in {ground.unit}"
    ends = (
        f"at most {high}"
        if isinf(worth.low)
        else f"at least {low}"
        if isinf(worth.high)
        else f"{low} to {high}"
    )
    return f"about {value} {ground.unit} ({ends})"


def methods(pricing: Pricing) -> list[str]:
    lines = []
    if runs := max((each.runs for each in pricing.prices), default=0):
        lines.append(
            f"Sampled with coached play: {counted(runs, 'run')} each, seed {pricing.seed}. "
            "± and brackets give 95% intervals."
        )
    if any(each.change and not each.change.sign and not each.changed_nothing for each in pricing.prices):
        lines.append("A change marked ? may be chance alone.")
    if unplaced := [each.tag for each in pricing.prices if each.method == "unplaced"]:
        lines.append(
            f"No proving ground has a place for {listing(unplaced, 'or', most=len(unplaced))}. A ground "
            "needs an input that is a `list of tag on` the tag's kind, and takes no tag that has a giver. "
            "For a thing, it needs one that is `KIND or none`."
        )
    if pricing.interrupted:
        left = sum(each.method == "skipped" for each in pricing.prices)
        lines.append(f"Stopped early, with {counted(left, 'tag')} still to price.")
    return lines


def watching(price: Price, pricing: Pricing, pack: str) -> str:
    """The command that plays one of its fights, but for any coached tactics."""
    return command_line("run", f"{pack}:{price.ground}", price.values, seed=pricing.seed)


def _finite(estimate: Estimate | None) -> list[float | None]:
    """Its value and its ends."""
    return [float(each) if isfinite(each) else None for each in estimate] if estimate else [None] * 3


def pricing_json(pricing: Pricing, pack: str) -> dict[str, object]:
    tags = []
    for each in pricing.prices:
        worth, *ends = _finite(each.worth)
        unit = pricing.grounds[each.ground].unit if each.ground else None
        tags.append(
            {
                "name": each.tag,
                "method": each.method,
                "ground": each.ground,
                "set": each.values,
                "runs": each.runs,
                "cut_short": each.cut_short,
                "wins": each.wins and estimate_json("p", each.wins, sampled=True),
                "change": each.change and estimate_json("figure", each.change, sampled=True),
                "worth": each.worth and {"figure": worth, "ci95": ends, "unit": unit},
                "usage": usage_json(each.usage),
                "changed_nothing": each.changed_nothing,
                "summary": sentence(each, pricing.grounds[each.ground]) if each.ground else None,
                **coaching_json(each.coaching),
                "command": each.ground and watching(each, pricing, pack),
            }
        )
    grounds = [
        {
            "name": name,
            "unit": ground.unit,
            "summary": " ".join(ground_lines(ground)),
            "wins": [{"yardstick": n, **estimate_json("p", p, sampled=True)} for n, p in ground.wins.items()],
            **coaching_json(ground.coaching),
        }
        for name, ground in pricing.grounds.items()
    ]
    problems = dict.fromkeys(problem for each in pricing.prices for problem in each.failure)
    return {
        "pack": pricing.name,
        "seed": pricing.seed,
        **({"interrupted": True} if pricing.interrupted else {}),
        "tags": tags,
        "grounds": grounds,
        **(diagnostics_json(problems) if problems else {}),
    }


def pricing_rows(pricing: Pricing) -> Iterator[list[object]]:
    figures = [f"{name}{end}" for name in ("change", "worth") for end in ("", " low", " high")]
    yield ["tag", "method", "ground", *figures, "unit", "fired per run", "runs", "cut short", "seed"]
    for each in pricing.prices:
        fired = [use.per_run for use in each.usage if use.kind == "tag"]
        yield [
            each.tag,
            each.method,
            each.ground,
            each.change and each.change.value,
            *interval(each.change),
            *_finite(each.worth),
            each.ground and pricing.grounds[each.ground].unit,
            sum(fired) if fired else None,
            each.runs,
            each.cut_short,
            pricing.seed,
        ]
