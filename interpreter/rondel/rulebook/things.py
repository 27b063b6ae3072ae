"""The figures of a thing, as they stand in a table or on a card."""

from __future__ import annotations

from rondel.base.phrase import Phrase
from rondel.check.prose import given_fields, is_blank
from rondel.model import symbols as sym
from rondel.rulebook.index import Index


def stats(index: Index, thing: sym.Template) -> dict[str, Phrase]:
    """Its value for each field that things of its kind differ in. The rest only matter in play."""
    telling = index.varying_fields[thing.kind]
    own = given_fields(thing)
    in_table = thing.kind not in index.acting_kinds
    found = {}
    for name, field in thing.all_fields().items():
        counts = field.type.form == "number" or field.type.is_dice
        figure = in_table and counts and not is_blank(index.prose.default(field))
        if field.node and (field in telling or figure):
            unset = field.type.form == "text" and field not in own
            found[index.label(name)] = Phrase() if unset else index.prose.starting(thing, field)
    return found
