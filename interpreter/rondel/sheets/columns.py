"""What the headings of a sheet mean, for things of one kind."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.base.suggest import choose_from, closest, did_you_mean, listing
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.sheets.formats import Row

Part = Literal["name", "kind", "parent", "field", "tags", "text", "comment"]

_HEADINGS: dict[Part, tuple[str, ...]] = {
    "name": ("name",),
    "kind": ("kind", "its kind"),
    "parent": ("based on", "is"),
    "tags": ("tags", "tag"),
    "text": ("text", "description", "its description"),
}
"""A field of the same name outweighs one of these, so there are spares."""


class Column(NamedTuple):
    part: Part
    target: str = ""
    """A field or an entry in one, as rules write it; or the heading of a column that is only a comment."""


NAME = Column("name")


def loose(heading: object) -> str:
    """`Dots (Athletics)` is `dots[athletics]`."""
    return re.sub(r"[\W_]", "", str(heading).casefold())


class Columns:
    def __init__(self, program: Program, wanted: str) -> None:
        """Raises UsageError if no kind has that name."""
        self.kind = _find_kind(program, wanted)
        self.kinds = [each for each in self.kind.descendants() if isinstance(each, sym.Kind)]
        fields: dict[str, Column] = {}
        for name, field in (item for kind in self.kinds for item in kind.all_fields().items()):
            members = field.type.enum.members if field.type.form == "per" else ()
            for target in name, *(f"{name}[{member}]" for member in members):
                fields[target if field.node else "shown name"] = Column("field", target)
        self._exact = fields
        self._loose = {loose(heading): column for heading, column in fields.items()}
        parts = {}
        for part, headings in _HEADINGS.items():
            free = [each for each in headings if loose(each) not in self._loose]
            self._loose |= dict.fromkeys(map(loose, free), Column(part))
            parts[Column(part)] = free[0]
        for spare in self.kind.name, f"{self.kind.name}s", f"{self.kind.name} name":
            self._loose.setdefault(loose(spare), NAME)
        ordered = [*parts.items()]
        self.headings = dict([*ordered[:3], *((c, heading) for heading, c in fields.items()), *ordered[3:]])
        """Of every column that there could be, in order."""
        self.usual = [
            parts[NAME],
            *(name for name in self.kind.all_fields() if name != "name"),
            *[*parts.values()][3:],
        ]

    def meaning(self, heading: object) -> Column | None:
        return self._exact.get(str(heading)) or self._loose.get(loose(heading))

    def likeness(self, row: Row) -> int:
        """A title may well be the kind's name, so that counts for less than a heading `name`."""
        found = set(map(self.meaning, row))
        return 2 * len(found - {None}) + ("name" in map(loose, row)) if NAME in found else 0


def _find_kind(program: Program, wanted: str) -> sym.Kind:
    kinds = program.every(sym.Kind)
    for spellings in (lambda k: [k.qualified, k.name], lambda k: [loose(k.name), loose(k.name) + "s"]):
        if found := [each for each in kinds if {wanted, loose(wanted)} & {*spellings(each)}]:
            return found[-1]
    names = sorted({each.name for each in kinds})
    hint = did_you_mean(closest(wanted, names)) or choose_from(names)
    games = [f"`--use {name}`" for name in program.pack.bundled() if name != "core"]
    hint = hint or f"Name the game that has it, such as {listing(games, 'or')}."
    raise UsageError(Diagnostic("target", f"These rules have no kind called `{wanted}`.", hint=hint))
