"""The table as a player sees it: the map, and a sheet for each of those who take part."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from rondel.base.phrase import capitalised
from rondel.base.phrase import words as spaced
from rondel.base.words import counted
from rondel.model import symbols as sym
from rondel.model.displays import Line
from rondel.model.types import TAG, Type
from rondel.play.screen import Screen, Shown, Subjects, is_blank
from rondel.runtime.events import Thing
from rondel.runtime.things import things_in

Space: TypeAlias = tuple[int, int]


class Sheet(NamedTuple):
    thing: Thing
    side: str | None
    is_yours: bool
    is_out: bool
    rows: dict[str, str]
    tags: tuple[str, ...]


class Marker(NamedTuple):
    """Someone or something on the map."""

    thing: Thing
    spaces: tuple[Space, ...]
    towards: Space | None
    mark: str | None
    legend: str


class Map(NamedTuple):
    grid: Literal["square", "hex", "gridless"]
    markers: tuple[Marker, ...]


class State(NamedTuple):
    rows: dict[str, str]
    """About the whole fight, such as its round."""
    sheets: tuple[Sheet, ...]
    map: Map | None
    """None if nothing has a place."""


def state_of(screen: Screen, is_yours: Callable[[int], bool]) -> State:
    things = list(screen.run.names)
    sheets = tuple(_sheet(screen, thing, is_yours(thing)) for thing in things if screen.has_sheet(thing))
    markers = tuple(marker for thing in things if (marker := _marker(screen, thing)))
    is_hex, is_gridless = (screen.get((None,), aspect, {}) for aspect in ("hexagonal", "gridless"))
    ground = Map("hex" if is_hex else "gridless" if is_gridless else "square", markers)
    return State(_rows(screen, (None,), {}), sheets, ground if markers else None)


def spaces_in(shown: Shown) -> tuple[Space, ...]:
    return () if shown.value is None else (shown.value,) if shown.of.is_space else shown.value


def _marker(screen: Screen, thing: int) -> Marker | None:
    if not (spaces := spaces_in(screen.of_thing(thing, "place"))):
        return None
    towards, mark, legend = (screen.of_thing(thing, each).value for each in ("towards", "mark", "legend"))
    return Marker(screen.thing(thing), spaces, towards, mark, legend or screen.name(thing))


def _sheet(screen: Screen, thing: int, is_yours: bool) -> Sheet:
    rows = (
        _rows(screen, screen.kinds(thing), {"this": thing}) if screen.has_sheets else _fields(screen, thing)
    )
    is_out = bool(screen.of_thing(thing, "out").value)
    return Sheet(screen.thing(thing), screen.side(thing), is_yours, is_out, rows, tuple(_tags(screen, thing)))


def _rows(screen: Screen, subjects: Subjects, given: dict[str, Any]) -> dict[str, str]:
    lines: dict[str, list[Line]] = {}
    for display in (screen.displays[each] for each in reversed(subjects) if each in screen.displays):
        lines |= {label: own + lines.get(label, []) for label, own in display.rows.items()}
    shown = {label: screen.first_of(each, {}, given) for label, each in lines.items()}
    # A number is shown even when it is 0, since its line can say otherwise with `when`.
    kept = {
        label: each
        for label, each in shown.items()
        if each.of.form in ("number", "flag") or not is_blank(*each)
    }
    return {label: _worded(screen, *each) for label, each in kept.items() if each.value is not None}


def _fields(screen: Screen, thing: int) -> dict[str, str]:
    """The plain sheet: whatever is not blank, and every number."""
    fields = [each for each in screen.template(thing).all_fields().values() if each.name != "name"]
    values = {field: screen.run.columns[field.column][thing] for field in fields}
    return {
        capitalised(spaced(field.name)): _worded(screen, value, field.type)
        for field, value in values.items()
        if not field.gives_way and (field.type.form == "number" or not is_blank(value, field.type))
    }


def _worded(screen: Screen, value: Any, of: Type) -> str:
    """An item comes with its tags and its note."""
    if of.innermost.form != "thing" or of.present.form == "per":
        return screen.words(value, of)
    items = []
    for thing in things_in(value):
        about = (
            [] if screen.has_sheet(thing) else [*_tags(screen, thing), screen.of_thing(thing, "note").value]
        )
        said = ", ".join(filter(None, about))
        items.append(screen.name(thing) + f" ({said})" * bool(said))
    return ", ".join(items)


def _tags(screen: Screen, thing: int) -> Iterator[str]:
    columns = screen.run.columns
    for tag in screen.run.program.every(sym.Tag):
        for copy in columns.get(tag.column, {}).get(thing, ()):
            text = screen.words((tag.qualified, copy[0]), TAG)
            if timer := columns.get(tag.timers, {}).get((thing, copy)):
                text += f" for {counted(timer[0], spaced(copy[2][0].rpartition('.')[2]))}"
            yield text
