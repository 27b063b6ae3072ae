"""Shows a match: its story, map, sheets and menus."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence

from rich.columns import Columns
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from rondel import Prompt, Refusal, Sheet, State, StoryLine
from rondel.base.suggest import listing
from rondel.cli.terminal import columns, glyph, safe, wants_colour
from rondel.views import maps
from rondel.views.menus import Menu

_ROLES: dict[maps.Role, str] = {
    "yours": "bold cyan",
    "theirs": "bold red",
    "out": "dim strike",
    "ground": "yellow",
    "offered": "green",
    "suggested": "bold reverse green",
    "faint": "dim",
}
_LINES = {"roll": "dim", "overrule": "bold yellow"}
_MOST_ITEMS = 60
_HOW_TO_MOVE = "Type a marked space, as column,row; or a name to make for."


def _text(*pieces: str | tuple[str, str]) -> Text:
    """Whatever the rules say is only ever text."""
    return Text.assemble(
        *(safe(each) if isinstance(each, str) else (safe(each[0]), each[1]) for each in pieces)
    )


def _grid(rows: Iterable[Sequence[RenderableType]], *, numbered: bool = False) -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(justify="right" if numbered else "left", no_wrap=True, min_width=4 * numbered)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


class Board:
    def __init__(self, err: bool) -> None:
        self._err, coloured = err, wants_colour(err)
        self._console = Console(force_terminal=coloured, color_system="standard" if coloured else None)

    def show(self, *parts: RenderableType) -> None:
        self._console.width = columns(self._err)
        with self._console.capture() as captured:
            for part in parts:
                self._console.print(part)
        lines = captured.get().splitlines()
        (sys.stderr if self._err else sys.stdout).write("".join(f"{line.rstrip(' ')}\n" for line in lines))

    def say(self, text: str, style: str = "") -> None:
        self.show(_text((text, style)))

    def pairs(self, rows: Mapping[str, str]) -> None:
        self.show(_grid((_text((f"  {name}", "bold")), _text(value)) for name, value in rows.items()))

    def story(self, lines: Sequence[StoryLine], start: int) -> None:
        def row(number: int, line: StoryLine) -> tuple[Text, Text]:
            tags = f"  [{', '.join(line.tags)}]" if line.tags else ""
            return _text((str(number), "dim")), _text(
                (line.text, _LINES.get(line.kind, "")), (tags, "magenta")
            )

        if lines[start:]:
            self.show(
                _grid((row(at, line) for at, line in enumerate(lines[start:], start + 1)), numbered=True)
            )

    def map(self, state: State, prompt: Prompt | None) -> None:
        """With the spaces that the question offers. Its key goes beside it if there is room."""
        if not state.map:
            return
        spaces = [option.space for option in prompt.options] if prompt and prompt.kind == "space" else [None]
        keys, arrows = maps.keys_of(state), glyph(maps.ARROWS, maps.PLAIN_ARROWS)
        rows = maps.drawn(state.map, keys, columns(self._err), set(filter(None, spaces)), spaces[0], arrows)
        picture = Text("\n", no_wrap=True).join(
            _text(*((text, _ROLES[role]) for text, role in row)) for row in rows
        )
        gists = {sheet.thing: next(iter(sheet.rows.items()), None) for sheet in state.sheets}
        legend = {}
        for marker, mark, role in sorted(keys, key=lambda key: key.role == "ground"):
            gist = gists.get(marker.thing)
            place = f" {marker.spaces[0]}" * (len(marker.spaces) == 1)
            about = f"  {gist[0]} {gist[1]}" if gist and role != "ground" else ""
            legend[mark, marker.legend, place] = _text(
                (mark, _ROLES[role]), f" {marker.legend}", (place + about, "dim")
            )
        heading = [_text((", ".join(map(" ".join, state.rows.items())), "bold"))] * bool(state.rows)
        self.show("", Columns([picture, Text("\n").join([*heading, *legend.values()])], padding=(0, 3)))

    def sheet(self, sheet: Sheet, since: Sheet | None = None) -> None:
        """Its rows, or those that differ from an earlier one's."""
        role: maps.Role = "out" if sheet.is_out else "yours" if sheet.is_yours else "theirs"
        now, then = (each.rows | {"Tags": ", ".join(each.tags)} if each else {} for each in (sheet, since))
        rows = [
            (_text((f"  {label}", "dim")), _text(now.get(label) or "none"))
            for label in now | then
            if now.get(label, "") != then.get(label, "")
        ]
        if rows or not since:
            self.show(
                "", _text((sheet.thing.name, _ROLES[role]), (f" ({sheet.side})" * bool(sheet.side), "dim"))
            )
        if rows:
            self.show(_grid(rows))

    def menu(self, menu: Menu, refusals: Sequence[Refusal]) -> None:
        prompt = menu.prompt
        hint = _HOW_TO_MOVE if prompt.kind == "space" else menu.hint
        if menu.is_whole:
            self.show("", _text((prompt.text, "bold"), (f" {hint}" * bool(hint), "dim")))
        if prompt.kind != "choice":
            return
        items, rows = menu.items(), []
        if menu.is_of_numbers:
            rows.append(
                (Text(), _text(listing((item.text for item in items), "or" if menu.takes_one else "and", 40)))
            )
        for number, item in enumerate(() if menu.is_of_numbers else items[:_MOST_ITEMS], 1):
            cost = f"  {item.cost}" if item.cost else ""
            rows.append((_text((str(number), "bold")), _text(item.text, (cost, "dim"))))
        if len(items) > _MOST_ITEMS and not menu.is_of_numbers:
            rows.append(
                (Text(), _text((f"and {len(items) - _MOST_ITEMS} more: type words to narrow them", "dim")))
            )
        for each in (refusal for refusal in refusals if refusal.is_main):
            name = each.action + (f" {each.target.name}" if each.target else "")
            rows.append((_text(("-", "dim")), _text((f"{name}: {each.reason}", "dim"))))
        if others := [each.action for each in refusals if not each.is_main and not each.target]:
            text = f"Not now: {listing(dict.fromkeys(others), most=20)}. Type one to see why."
            rows.append((_text(("-", "dim")), _text((text, "dim"))))
        self.show(_grid(rows, numbered=True))
