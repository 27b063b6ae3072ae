"""The figures of a thing, as they stand in a table or on a card."""

from __future__ import annotations

from rondel.check.declarations.declare import lines_of
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.rulebook import wording
from rondel.rulebook.entries import Phrase
from rondel.rulebook.index import Index, given_fields, words
from rondel.syntax import ast

_ZEROS = {"number": "0", "fraction": "0", "dice": "0", "flag": "no", "list": "empty", "deck": "empty"}
_BLANK = ("0", "no", "none", "empty", "")


def is_blank(value: Phrase) -> bool:
    return str(value) in _BLANK


def stats(index: Index, thing: sym.Template) -> dict[str, Phrase]:
    """Its value for each field that things of its kind differ in. The rest only matter in play."""
    telling = index.varying_fields[thing.kind]
    own = given_fields(thing)
    in_table = thing.kind not in index.acting_kinds
    found = {}
    for name, field in thing.all_fields().items():
        figure = in_table and field.type.form in ("number", "dice") and not is_blank(default(index, field))
        if field.node and (field in telling or figure):
            unset = field.type.form == "text" and field not in own
            found[index.label(name)] = Phrase() if unset else value_of(index, thing, field)
    return found


def default(index: Index, field: sym.Field) -> Phrase:
    if field.node.default:
        return wording.value(index, field.node.default)
    of = field.type.item if field.type.form == "per" else field.type
    if of.form == "enum" and field.default is not None:
        return Phrase.of(words(next(iter(of.enum.members))))
    return Phrase.of("" if field.default is None or of.form == "text" else _ZEROS.get(of.form, "none"))


def value_of(index: Index, thing: sym.Template, field: sym.Field) -> Phrase:
    whole = default(index, field)
    entries: dict[str, Phrase] = {}
    for template in (each for each in reversed(thing.lineage()) if each.node):
        changes = [line for _, line in lines_of(template) if isinstance(line, ast.Change)]
        for line in changes:
            if isinstance(line.target, ast.Word) and line.target.text == field.name:
                whole, entries = wording.value(index, line.value), {}
        keys = (key for changed, key, _ in template.entries if changed is field)
        for line in changes:
            if isinstance(line.target, ast.Index) and line.target.owner.span.text == field.name:
                key = next(keys)
                member = field.type.enum.type.result(key.value) if isinstance(key, ir.Const) else None
                entries[member or line.target.key.span.text] = wording.value(index, line.value)
    if not entries:
        return whole
    each = dict.fromkeys(field.type.enum.members, whole) | entries
    listed = (Phrase.of(f"{words(member)} ", value) for member, value in each.items() if not is_blank(value))
    return Phrase.joined(listed) or Phrase.of("0")
