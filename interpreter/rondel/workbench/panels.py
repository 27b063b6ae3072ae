"""What follows the text as it is typed: problems, controls, odds, story, tests, book and builder."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING
from zlib import crc32

from rondel import api
from rondel.base.diagnostics import RondelError, place_json
from rondel.base.gc import gc_paused
from rondel.base.words import in_words
from rondel.workbench.requests import CHECKED, Request, problems_json, trace_json

if TYPE_CHECKING:
    from rondel import Event, Unfired

_QUICK_STATES, _QUICK_WORK = 5_000, 300_000
"""Past either, odds are sampled unless exact ones are asked for. Counts, so that every machine agrees."""
_QUICK_RUNS, _QUICK_SECONDS = 2_000, 1.5


class _TooSlow(Exception):
    pass


def check(request: Request) -> dict[str, object]:
    from rondel.api.inputs import scenarios_of

    rules = CHECKED.rules(request.draft, request["main"])
    texts = "".join(source.text for pack in rules.program.packs for source in pack.sources)
    return {
        "problems": problems_json(rules.program.diagnostics),
        "scenarios": None if rules.program.errors else [each._asdict() for each in scenarios_of(rules)],
        "version": crc32(texts.encode(errors="replace")),
    }


def odds(request: Request) -> dict[str, object]:
    from rondel.views.readings import readings

    scenario = request.scenario
    read = [f"{dice} is {meaning}." for dice, meaning in readings(scenario.symbol).items()]
    found = _series(scenario, request["seed"], request["method"])
    return found | {
        "readings": read + [f"{each.message} {each.hint or ''}".strip() for each in scenario.notes]
    }


def _series(scenario: api.Scenario, seed: int, method: object = None) -> dict[str, object]:
    """Unless a `method` is given, they are exact if that is quick, and otherwise sampled."""
    from rondel.views.series import exact_series, sampled_series

    def keep_it_quick(work: int) -> None:
        if work > _QUICK_WORK:
            raise _TooSlow

    def keep_it_short(share: float) -> None:
        if time.perf_counter() > deadline:
            raise KeyboardInterrupt

    with suppress(_TooSlow), gc_paused():
        try:
            if method == "exact":
                return exact_series(scenario.odds())
            if method != "sampled":
                return exact_series(scenario.odds(None, _QUICK_STATES, keep_it_quick))
        except RondelError as error:
            if method == "exact" or error.diagnostics[0].code not in ("too-many-states", "limit"):
                raise
    deadline = time.perf_counter() + _QUICK_SECONDS
    return sampled_series(scenario.sim(_QUICK_RUNS, seed=seed, progress=keep_it_short))


def story(request: Request) -> dict[str, object]:
    from rondel.views.trace import action_places

    scenario = request.scenario
    events: list[Event] = []
    unfired: list[Unfired] = []
    results, problems = {}, []
    try:
        run = scenario.run(request["seed"], on_event=events.append, on_unfired=unfired.append)
        results = {name: in_words(value) for name, value in run.results.items()}
    except RondelError as error:
        problems = problems_json(error.diagnostics)
    how = {"why": request["detail"] == "why", "brief": request["detail"] == "brief"}
    trace = trace_json(events, action_places(scenario.rules.program), **how)
    return {"trace": trace, "results": results, "problems": problems, "unfired": _unfired(unfired)}


def _unfired(unfired: list[Unfired] | tuple[Unfired, ...]) -> list[dict[str, object]]:
    return [{"text": f"{each.tag}: {each.reason}", **place_json(each.span)} for each in unfired]


def tests(request: Request) -> list[dict[str, object]]:
    from rondel.views.verdicts import how_near

    told: list[dict[str, object]] = []
    for result in request.rules.test():
        fired = sorted(
            (each for each in result.reached if each.sort == "rule"),
            key=lambda each: (
                each.span.source not in request.rules.pack.sources,
                each.span.source.path,
                each.span.start,
            ),
        )
        told.append(
            {
                "name": result.name,
                "passed": result.passed,
                **place_json(result.span),
                "note": how_near(result) if result.margin else "",
                "problems": problems_json(result.problems),
                "fired": [{"text": f"{p.owner.name}: {p.span.text}", **place_json(p.span)} for p in fired],
                "trace": trace_json(result.events, why=True),
                "unfired": _unfired(result.unfired),
            }
        )
    return told


def book(request: Request) -> dict[str, object]:
    return request.rules.doc(
        everything=bool(request["everything"]), unfolded=bool(request["unfolded"])
    )._asdict()


def source(request: Request) -> str:
    CHECKED.rules(request.draft, request["main"])
    return CHECKED.source(request["file"]).text


def builder(request: Request) -> dict[str, object]:
    """The lists and the text come first, as a partial answer, since the odds can take longer."""
    from rondel.api.builder import build, trial, with_text

    rules = request.rules
    built = build(rules, request["name"], request["picked"], request["numbers"])
    steps = [
        {**step._asdict(), "picks": [each._asdict() for each in step.picks], "picked": step.picked.code}
        for step in built.steps
    ]
    found: dict[str, object] = {"steps": steps, "text": built.text, "title": built.title}
    added = with_text(rules, built.text)
    if added.program.errors:
        return found | {"faults": problems_json(each._replace(span=None) for each in added.program.errors)}
    request.answer("partial", found)
    try:
        name, plain, tagged, is_ground = trial(
            rules, built, request["scenario"], request["values"], request["inFight"]
        )
        before = _untagged(rules, name, tuple(plain.items()), request["seed"])
        method = "sampled" if before["method"] == "sampled" else None
        after = _series(added.scenario(name, tagged), request["seed"], method)
    except RondelError as error:
        return found | {"problems": problems_json(error.diagnostics)}
    return found | {
        "trial": {"scenario": name, "isGround": is_ground, "values": tagged, "before": before, "after": after}
    }


@lru_cache(maxsize=1)
def _untagged(
    rules: api.Rules, name: str, values: tuple[tuple[str, str], ...], seed: int
) -> dict[str, object]:
    return _series(rules.scenario(name, dict(values)), seed)


OPS = {each.__name__: each for each in (check, odds, story, tests, book, source, builder)}
