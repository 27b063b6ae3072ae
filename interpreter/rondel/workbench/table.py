"""The table. The page keeps a fight as its save, so any worker can go on with it."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Iterator
from typing import Any

from rondel import Match, Prompt, Rules, State
from rondel.api.drafts import editable
from rondel.base.words import in_words
from rondel.views.maps import keys_of
from rondel.views.matches import parting_in_words, preview_in_words
from rondel.views.menus import Menu
from rondel.workbench.requests import Request, problems_json, trace_json

_MOST_MOVES = 6
_kept: dict[tuple[Rules, str], Match] = {}


def _match(request: Request) -> Match:
    """Taken out of keeping, since a request may fail when it has made some of its moves."""
    if not request["save"]:
        return request.scenario.match(
            request["seed"], players=request["players"], own_dice=request["ownDice"]
        )
    kept = _kept.pop((request.rules, request["save"]), None)
    return kept or request.rules.resume(request["save"], "This fight")


def play(request: Request) -> dict[str, object]:
    match = _match(request)
    parting = list(parting_in_words(match.parting)) if match.parting and not request["moves"] else []
    moves: dict[str, Any] = {
        "answer": match.answer,
        "undo": match.undo,
        "auto": match.auto,
        "overrule": match.overrule,
        "reopen": match.reopen,
    }
    for name, *arguments in request["moves"] or ():
        moves[name](*arguments)
        match.parting = None
    state, question, save = match.state(), match.question, match.save()
    told = {
        "save": save,
        "scenario": match.scenario,
        "answers": match.answers,
        "parting": parting,
        "problems": problems_json(match.problems),
        "story": [{"kind": each.kind, "text": each.text, "tags": each.tags} for each in match.story],
        "results": match.results and {name: in_words(value) for name, value in match.results.items()},
        "rows": state.rows,
        "sheets": [sheet._asdict() | {"thing": sheet.thing._asdict()} for sheet in state.sheets],
        "map": state.map and {"grid": state.map.grid, "markers": list(_markers(state))},
        "question": question and _question(match, question),
    }
    _kept.clear()
    _kept[request.rules, save] = match
    return told


def _markers(state: State) -> Iterator[dict[str, object]]:
    for marker, mark, role in keys_of(state):
        yield marker._asdict() | {"thing": marker.thing._asdict(), "mark": mark, "role": role}


def _question(match: Match, prompt: Prompt) -> dict[str, object]:
    menu = Menu.of(prompt)
    moves = [at for at, option in enumerate(prompt.options) if option.is_move][:_MOST_MOVES]
    refusals = [each for each in match.refusals() if each.is_main]
    return {
        **{key: getattr(prompt, key) for key in ("kind", "text", "fewest", "most", "ordered", "default")},
        "hint": menu.hint,
        "who": prompt.who and prompt.who.id,
        "options": [
            {
                "text": each.text,
                "cost": each.cost,
                "space": each.space,
                "target": each.target and each.target.id,
            }
            for each in prompt.options
        ],
        "menu": _items(menu) if menu.takes_one and prompt.kind == "choice" else None,
        "reach": [[at, [each.space for each in match.destinations(at)]] for at in moves],
        "refusals": [
            {"text": f"{each.action}: {each.reason}", "target": each.target and each.target.id}
            for each in refusals
        ],
    }


def _items(menu: Menu) -> list[dict[str, object]]:
    return [
        item._asdict() | {"items": _items(menu._replace(among=item.options)) if item.options[1:] else None}
        for item in menu.items()
    ]


def read(request: Request) -> str:
    """The text of a file, if it is a fight that these rules can go on with."""
    data = b64decode(request["data"])
    request.rules.resume(data, request["name"])
    return editable(data)


def weigh(request: Request) -> dict[int, str]:
    match, found = _match(request), {}
    for option in request["options"]:
        if preview := match.preview(option):
            found[option] = preview_in_words(preview)
            request.answer("partial", found)
    return found


def explain(request: Request) -> dict[str, object]:
    match = _kept[request.rules, request["save"]] = _match(request)
    return trace_json(match.explain(request["line"]))


def seats(request: Request) -> dict[str, object]:
    """Whom people can play; and whom the coach can, each with the goal that is a win for their side."""
    scenario = request.scenario
    sheets, winner = scenario.match(request["seed"]).state().sheets, scenario.symbol.reports.get("winner")
    teams = winner.type.present.enum.members if winner and winner.type.present.form == "enum" else {}
    return {
        "sides": list(dict.fromkeys(sheet.side or sheet.thing.name for sheet in sheets)),
        "goals": {each.thing.name: f"winner={each.side}" * (each.side in teams) for each in sheets},
    }


OPS = {each.__name__: each for each in (play, read, weigh, explain, seats)}
