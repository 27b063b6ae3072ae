"""What the coach found, in words and as JSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rondel.base.suggest import listing
from rondel.base.words import counted
from rondel.views.estimates import estimate_json, figure

if TYPE_CHECKING:
    from rondel.lab.coach.advice import Advice
    from rondel.lab.coach.replies import Coaching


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
    return f"Cut short and counted as lost: {counted(fights, 'fight')} that stalled or failed." * bool(fights)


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


def coaching_lines(coaching: Coaching) -> list[str]:
    """What each side was taught, and how far to trust it."""
    if not coaching.sides:
        return ["Nobody makes a choice that clearly bears on the result, so nobody was coached."]
    lines = [f"{side} does better by {gist}." for side, gist in coaching.changes.items()]
    replies = "; then ".join(coaching.left_out)
    ending = {
        "settled": "" if lines else f"Nothing clearly helps {listing(coaching.sides, 'or')}.",
        "circle": f"The best replies go round in a circle, so they are left out: {replies}.",
        "stall": f"The best replies stall the fight, so they are left out: {replies}.",
        "unsettled": "The best replies had not settled when coaching ended, and may go round in a circle.",
        "interrupted": "Coaching was stopped early.",
    }[coaching.ending]
    return [*lines, ending] if ending else lines


def coaching_json(coaching: Coaching | None) -> dict[str, object]:
    if not coaching:
        return {}
    found = {
        "sides": coaching.sides,
        "tactics": coaching.tactics or None,
        "ending": coaching.ending,
        "summary": " ".join(coaching_lines(coaching)),
        "fights": coaching.fights,
        "cut_short": coaching.cut_short,
    }
    return {"coaching": found}
