"""Which kinds of thing can hold which among their active items. Worked out once, as every rule asks."""

from __future__ import annotations

from functools import cached_property

from rondel.model import symbols as sym
from rondel.model.program import Program


class Containment:
    """Asked only once every kind has its parent and fields."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._carried: dict[sym.Kind, set[sym.Kind]] = {}

    @cached_property
    def _holdings(self) -> set[tuple[sym.Kind, sym.Kind]]:
        """Each kind that declares an active field, with the kind that the field holds."""
        found = set()
        for kind in self._program.every(sym.Kind):
            for field in kind.fields.values():
                held = field.type
                while held.inner:
                    held = held.inner
                if field.active and held.form == "thing":
                    found.add((kind, held.kind))
        return found

    def may_carry(self, holder: sym.Kind, wanted: sym.Kind) -> bool:
        """Could a `holder` be a `wanted`, or have one among its active items?"""
        if holder not in self._carried:
            kinds = [holder]
            for kind in kinds:
                kinds += {held for owner, held in self._holdings if owner.overlaps(kind)}.difference(kinds)
            self._carried[holder] = set(kinds)
        return any(kind.overlaps(wanted) for kind in self._carried[holder])

    def is_item(self, kind: sym.Kind) -> bool:
        """Do things of another kind hold these? Then one is not its own bearer."""
        owners = (owner for owner, held in self._holdings if held.overlaps(kind))
        holders = (
            each for owner in owners for each in (owner.descendants() if kind.is_a(owner) else [owner])
        )
        return any(isinstance(holder, sym.Kind) and not holder.overlaps(kind) for holder in holders)
