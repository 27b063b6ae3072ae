"""What the coach found, in words and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rondel.base.words import counted
from rondel.views.estimates import estimate_json, figure

if TYPE_CHECKING:
    from rondel.lab.coach.advice import Advice


def verdict(advice: Advice) -> str:
    before, after = (figure(each, True) if each else "" for each in (advice.before, advice.after))
    if not before:
        return "No fight was finished."
    if advice.tactic:
        return f"By {advice.gist}, {advice.aim} in {after} of runs, up from {before}."
    found = "Nothing clearly helps" if advice.has_choices else "No choice falls to"
    return f"{found} {advice.who}. As it is, {advice.aim} in {before} of runs."


def method(advice: Advice) -> str:
    lines = [
        f"Played {counted(advice.fights, 'fight')}, seed {advice.seed}.",
        "Stopped early: these figures are from the search itself, and may flatter it."
        if advice.interrupted
        else f"Each figure is from {counted(advice.runs, 'run')} that the search never saw.",
        "± is the 95% margin.",
        cut_short(advice.cut_short),
    ]
    return " ".join(filter(None, lines))


def cut_short(fights: int) -> str:
    were = "was cut short, and counts as lost" if fights == 1 else "were cut short, and count as lost"
    return f"{counted(fights, 'fight')} stalled or failed, {were}." if fights else ""


def advice_json(advice: Advice) -> dict[str, object]:
    return {
        "scenario": advice.name,
        "for": advice.who,
        "goal": str(advice.goal),
        "seed": advice.seed,
        **({"interrupted": True} if advice.interrupted else {}),
        "before": estimate_json("p", advice.before, sampled=True),
        "after": estimate_json("p", advice.after, sampled=True),
        "runs": advice.runs,
        "fights": advice.fights,
        "cut_short": advice.cut_short,
        "tactic": advice.tactic,
    }
