"""A map laid out in characters, for a terminal of some width."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from math import atan2, pi, sqrt
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from rondel.play.state import Map, Marker, Space, State

Role: TypeAlias = Literal["yours", "theirs", "out", "ground", "offered", "suggested", "faint"]
Row: TypeAlias = list[tuple[str, Role]]

ARROWS, PLAIN_ARROWS = "→↘↓↙←↖↑↗", ">\\v/<\\^/"
_MOST_ROWS = 40
_MARGIN, _MARGIN_OF_A_MOVE = 1, 5


class Key(NamedTuple):
    marker: Marker
    mark: str
    role: Role


def keys_of(state: State) -> list[Key]:
    """Those who declare no mark get a letter of their own, from their name if one of those is free."""
    sheets = {sheet.thing: sheet for sheet in state.sheets}
    markers = state.map.markers if state.map else ()
    taken, keys = {marker.mark for marker in markers}, []
    for marker in markers:
        letters = (each for each in f"{marker.thing.name.upper()}ABCDEFGHJKLMNPQRSTUVWXYZ" if each.isascii())
        mark = marker.mark or next((each for each in letters if each.isalnum() and each not in taken), "?")
        taken.add(mark)
        sheet = None if marker.mark else sheets.get(marker.thing)
        role: Role = (
            "ground" if not sheet else "out" if sheet.is_out else "yours" if sheet.is_yours else "theirs"
        )
        keys.append(Key(marker, mark[0], role))
    return keys


def drawn(
    ground: Map, keys: list[Key], width: int, offered: Collection[Space], suggested: Space | None, arrows: str
) -> list[Row]:
    """A hex map's columns run aslant, so they have no heading, and an offered space shows its own column."""
    is_hex = ground.grid == "hex"
    cells: dict[Space, tuple[str, Role]] = {s: (str(s[0]) if is_hex else "o", "offered") for s in offered}
    for marker, mark, role in sorted(
        keys, key=lambda key: ("ground", "out", "theirs", "yours").index(key.role)
    ):
        arrow = arrows[_eighth(marker.towards, is_hex)] if marker.towards else ""
        for space in marker.spaces:
            cells[space] = mark + arrow, "offered" if role == "ground" and space in offered else role
    if suggested and cells.get(suggested, ("", "offered"))[1] == "offered":
        cells[suggested] = "*", "suggested"
    wanted = [key.marker.spaces[0] for key in keys if key.role in ("yours", "theirs")]
    wanted += [*filter(None, [suggested]), *(space for key in keys for space in key.marker.spaces)]
    label = max(len(str(number)) for space in (*wanted, *offered) for number in space) + 1
    cell = max(3 + is_hex, label + label % 2 * is_hex)
    margin = _MARGIN_OF_A_MOVE if offered else _MARGIN

    def lines(number_of: Callable[[Space], int], room: int) -> list[int]:
        """Where there is no room for all, those that hold something come first."""
        numbers = list(map(number_of, wanted))
        reach = [*map(number_of, offered), min(numbers) - _MARGIN, max(numbers) + _MARGIN]
        low, high = max(min(reach), min(numbers) - margin), min(max(reach), max(numbers) + margin)
        if high - low < room:
            return list(range(low, high + 1))
        near = (n + away for away in (0, 1, -1, 2, -2, 3, -3) for n in numbers)
        return sorted(list(dict.fromkeys(near))[:room])

    ys = lines(lambda space: space[1], _MOST_ROWS)
    xs = lines(lambda space: space[0] + space[1] // 2 * is_hex, max(3, (width - label - 2) // cell))
    empty: tuple[str, Role] = " " if ground.grid == "gridless" and not offered else ".", "faint"

    def row(y: int) -> Iterator[tuple[str, Role]]:
        yield f"{y:>{label}}" + (":" + " " * (y % 2 * cell // 2)) * is_hex, "faint"
        for x in xs:
            text, role = cells.get((x - y // 2 * is_hex, y), empty)
            yield f"{text:<2}".rjust(cell), role

    heading: Row = [(" " * (label - 1) + "".join(f"{x:>{cell}}" for x in xs), "faint")]
    has_gaps = any(each[-1] - each[0] >= len(each) for each in (xs, ys))
    note: Row = [("Some is left out, for lack of room.", "ground")]
    return [*[heading] * (not is_hex), *(list(row(y)) for y in ys), *[note] * has_gaps]


def _eighth(way: Space, is_hex: bool) -> int:
    """Which eighth of a turn a direction is nearest, clockwise from the right."""
    x, y = (way[0] + way[1] / 2, way[1] * sqrt(3) / 2) if is_hex else way
    return round(atan2(y, x) / (pi / 4)) % 8
