"""The figures of a thing, as they stand in a table or on a card."""

from __future__ import annotations

from rondel.check.declare import lines_of
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.rulebook import wording
from rondel.rulebook.entries import Phrase
from rondel.rulebook.index import Index, capitalised, words
from rondel.syntax import ast

_ZEROS = {"number": "0", "fraction": "0", "dice": "0", "flag": "no"}
_BLANK = ("0", "no", "none", "")


def is_blank(value: Phrase) -> bool:
    return str(value) in _BLANK


def label(name: str) -> str:
    return capitalised(words(name))


def acts(index: Index, kind: sym.Kind) -> bool:
    """Can a thing of this kind take an action? Otherwise it is gear."""
    actions = (each for each in index.program.every(sym.Procedure) if each.sort == "action" and each.params)
    takers = (action.params[0].var.type for action in actions)
    held = (held for each in index.program.every(sym.Kind) for _, _, held in each.active_fields())
    return any(of.form == "thing" and kind.is_a(of.kind) for of in takers) and not any(map(kind.is_a, held))


def stats(index: Index, thing: sym.Mould) -> dict[str, Phrase]:
    """Its value for each field that things of its kind differ in. The rest only matter in play."""
    telling = {
        field
        for other in thing.kind.descendants()
        if isinstance(other, sym.Template) and other.kind is thing.kind
        for mould in other.lineage()
        for field in _given(mould)
    }
    own = {field for mould in thing.lineage() for field in _given(mould)}
    is_gear = not acts(index, thing.kind)
    found = {}
    for name, field in thing.all_fields().items():
        figure = is_gear and field.type.form in ("number", "dice") and not is_blank(default(index, field))
        if field.node and (field in telling or figure):
            unset = field.type.form == "text" and field not in own
            found[label(name)] = Phrase() if unset else _value(index, thing, field)
    return found


def _given(mould: sym.Mould) -> list[sym.Field]:
    return [*mould.values, *(field for field, _, _ in mould.entries)]


def default(index: Index, field: sym.Field) -> Phrase:
    if field.node.default:
        return wording.value(index, field.node.default)
    of = field.type.item if field.type.form == "per" else field.type
    if of.form == "enum" and field.default is not None:
        return Phrase.of(words(next(iter(of.enum.members))))
    return Phrase.of("" if field.default is None or of.form == "text" else _ZEROS.get(of.form, "none"))


def _value(index: Index, thing: sym.Mould, field: sym.Field) -> Phrase:
    whole = default(index, field)
    entries: dict[str, Phrase] = {}
    for mould in reversed(thing.lineage()[:-1] if thing.lineage()[-1].node is None else thing.lineage()):
        changes = [line for _, line in lines_of(mould) if isinstance(line, ast.Change)]
        for line in changes:
            if isinstance(line.target, ast.Word) and line.target.text == field.name:
                whole, entries = wording.value(index, line.value), {}
        keys = (key for changed, key, _ in mould.entries if changed is field)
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
