"""The figures of a thing, as they stand in a table or on a card."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from rondel.base.phrase import Phrase, words
from rondel.check.prose import given_fields, is_blank
from rondel.model import symbols as sym
from rondel.rulebook.index import Index


def stats(index: Index, thing: sym.Template, hidden: Container[sym.Symbol] = ()) -> dict[str, Phrase]:
    """Its value for each field that things of its kind differ in. The rest only matter in play."""
    return {index.label(field.name): value for field, value in _values(index, thing, hidden)}


def figures(index: Index, thing: sym.Template, hidden: Container[sym.Symbol]) -> Iterator[tuple[str, Phrase]]:
    """Its `stats` for a card: in parts where they have any, and blank only where that is unusual."""
    split = {field for each in thing.lineage() for field, _, _ in each.entries if field.type.form == "per"}
    for field, value in _values(index, thing, hidden):
        label = index.label(field.name)
        if field in split:
            for member in field.type.enum.members:
                yield f"{label}: {words(member)}", index.prose.starting(thing, field, member)
        elif parts := _parts(field, value):
            yield from ((index.label(name), Phrase.of(part)) for name, part in parts)
        elif not is_blank(value) or (str(value) and not is_blank(index.prose.default(field))):
            yield label, value


def _parts(field: sym.Field, value: Phrase) -> list[tuple[str, str]]:
    """Of a record that is spelt out in full."""
    names = list(field.type.record.fields) if field.type.form == "record" else []
    found = re.fullmatch(", ".join(f"{re.escape(words(name))} ([^,]+)" for name in names), str(value))
    return (
        [(f"{field.name}: {name}", part) for name, part in zip(names, found.groups(), strict=True)]
        if found
        else []
    )


def _values(
    index: Index, thing: sym.Template, hidden: Container[sym.Symbol]
) -> Iterator[tuple[sym.Field, Phrase]]:
    telling = index.varying_fields[thing.kind]
    own = given_fields(thing)
    in_table = thing.kind not in index.acting_kinds
    for field in thing.all_fields().values():
        counts = field.type.form == "number" or field.type.is_dice
        figure = in_table and counts and not is_blank(index.prose.default(field))
        if field.node and field not in hidden and (field in telling or figure):
            unset = field.type.form == "text" and field not in own
            yield field, Phrase() if unset else index.prose.starting(thing, field)
