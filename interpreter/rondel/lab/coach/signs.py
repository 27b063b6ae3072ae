"""What a tactic can ask about at an action or a choice: how it is written, and how a trial reads it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from rondel.check.checker import Checker, Space, older
from rondel.check.spelling import spelt
from rondel.model import fit, ir
from rondel.model import symbols as sym
from rondel.model.types import FLAG, NUMBER, TEXT, Type
from rondel.runtime.things import made_from

State: TypeAlias = Callable[[ir.Var], Any]
"""Gives a shared variable, or a column."""

Read: TypeAlias = Callable[[State, int, Any], Sequence[Any]]
"""Given the state, the chooser and an option: some values. A test holds if it does for any of them."""

_PLAIN = ("number", "fraction", "flag", "enum")


class Sign(NamedTuple):
    term: str
    type: Type
    read: Read
    var: ir.Var | None = None
    """What holds it, if it is a part of the state and not of the option."""
    distance: int = 0
    """0 for what the line names, 1 for an item that such a thing holds, and 2 for anyone else."""
    before: str = ""
    after: str = ""
    """With `before`, what a test of the term stands between."""
    opposite: str = ""
    """For a yes/no: how to say that it is not so."""

    @property
    def key(self) -> str:
        return f"{self.before}{self.term}{self.after}"


def quoted(text: str) -> str:
    return '"' + re.sub(r'["\\{}]', r"\\\g<0>", text) + '"'


def name_of(symbol: sym.Symbol, space: Space, checker: Checker) -> str:
    """As the pack that is being played has to write it."""
    pack = checker.program.pack
    name = spelt(symbol.name) if space == "titles" else symbol.name
    meanings = older(checker.all_named(space, symbol.name, pack), pack)
    return name if symbol.pack is pack or meanings == [symbol] else f"{symbol.pack.name}.{name}"


class Signs:
    """Those of one place, by their keys."""

    def __init__(self, checker: Checker, place: sym.Procedure | sym.Choice) -> None:
        self._checker, self._program = checker, checker.program
        self._names = (place.view if isinstance(place, sym.Choice) else place.whole.views["prefer"]).names
        found = self._of_choice(place) if isinstance(place, sym.Choice) else self._of_action(place)
        self.who, kind = self._actor(place)
        """The word for whoever chooses."""
        own = Sign(self.who, kind.type, lambda state, who, option: (who,))
        each = self._unused("other")
        templates = frozenset(template.number for template in kind.descendants())
        others = Sign(
            each, kind.type, partial(_others, self._program.name_field.column, templates), distance=2
        )
        listed = f" for {each} in every {name_of(kind, 'types', checker)} where {each} != {self.who})"
        things = self._of_thing(own), self._of_thing(others._replace(before="any(", after=listed))
        self.by_key = {sign.key: sign for part in (found, *things, self._of_game()) for sign in part}

    def spell(self, sign: Sign, relation: str, value: Any) -> str:
        of = sign.type.present
        if sign.type == FLAG:
            test = sign.term if value == (relation == "==") else sign.opposite or f"not {sign.term}"
        elif of.form == "plan":
            action = name_of(self._program.declared[value], "calls", self._checker)
            test = f"{sign.term} is {'not ' * (relation == '!=')}{action}"
        else:
            test = f"{sign.term} {relation} {self._value(of, value)}"
        return f"{sign.before}{test}{sign.after}"

    def _value(self, of: Type, value: Any) -> str:
        if value is None or isinstance(value, bool):
            return str(value).lower()
        if of.form == "enum":
            name = of.enum.names[value]
            return f"{of.enum.name}.{name}" if name in self._names else name
        return quoted(value) if of == TEXT else str(value).replace("/", " / ")

    def _unused(self, word: str) -> str:
        return self._unused(f"{word}_one") if word in self._names else word

    def _actor(self, place: sym.Procedure | sym.Choice) -> tuple[str, sym.Kind]:
        if isinstance(place, sym.Procedure):
            return place.params[0].local.name, place.params[0].var.type.present.kind
        assert place.chooser
        named = (name for name, local in self._names.items() if local.value is place.chooser)
        return next(named, "chooser"), place.chooser.type.present.kind

    def _of_choice(self, choice: sym.Choice) -> Iterator[Sign]:
        if choice.option.type.form == "plan":
            yield Sign("option", choice.option.type, lambda state, who, plan: plan[:1])
        elif choice.form != "yes/no":
            yield from self._of_value(Sign("option", choice.option.type, lambda state, who, it: (it,)))

    def _of_action(self, action: sym.Procedure) -> Iterator[Sign]:
        for at, param in enumerate(action.declared_params[1:], 1):
            # A tactic sees an argument as rules have modified it, and a plan holds it as it was.
            if not any(site.hooks and site.var is param.var for site in action.sites.values()):
                yield from self._of_value(Sign(param.local.name, param.var.type, partial(_argument, at)))
        for name, field in action.granted_by.state.items() if action.granted_by else ():
            if _can_read(field):
                yield Sign(name, field.type, partial(_granted_state, field), field.column)

    def _of_value(self, sign: Sign, inside: bool = True) -> Iterator[Sign]:
        """With `inside`, a thing's fields and tags too."""
        of = sign.type
        if of.present.form in _PLAIN or of.form == "optional":
            yield sign
        if of.form in ("list", "deck"):
            yield sign._replace(term=f"count({sign.term})", type=NUMBER, read=_each(sign.read, len))
        if of.form == "per" and of.item == NUMBER:
            yield sign._replace(term=f"sum({sign.term})", type=NUMBER, read=_each(sign.read, sum))
        if of.present.form == "thing" and inside:
            if of.form == "optional":
                sign = sign._replace(before=f"{sign.before}{sign.term} != none and ", type=of.present)
            name = partial(_field, sign.read, self._program.name_field)
            yield sign._replace(term=f"{sign.term}.name", type=TEXT, read=name)
            yield from self._of_thing(sign._replace(distance=int(sign.var is not None)))

    def _of_thing(self, thing: Sign) -> Iterator[Sign]:
        kind, term = thing.type.kind, thing.term
        for name, field in kind.all_fields().items():
            if name != field.name:
                continue  # It has given way to another.
            read = partial(_field, thing.read, field)
            sign = thing._replace(term=f"{term}.{name}", type=field.type, read=read, var=field.column)
            holds_items = field.active and not thing.distance
            yield from self._of_value(sign, inside=holds_items)
            if holds_items and field.type.form == "list" and field.type.item.form == "thing":
                item = self._unused("item")
                before, after = f"{sign.before}any(", f" for {item} in {sign.term}){sign.after}"
                yield from self._of_thing(Sign(item, field.type.item, _entries(read), None, 1, before, after))
        for tag in self._program.every(sym.Tag):
            # `has` would also look at its items, and at other tags.
            if fit.goes_on(tag, kind) and not (tag.counted_by or tag.ignorers() or _on_items(kind, tag)):
                yield from self._of_tag(thing, tag)

    def _of_tag(self, thing: Sign, tag: sym.Tag) -> Iterator[Sign]:
        term, title = thing.term, name_of(tag, "titles", self._checker)
        has, read = f"{term} has {title}", partial(_has, thing.read, tag)
        yield thing._replace(
            term=has, type=FLAG, read=read, var=tag.column, opposite=f"{term} has no {title}"
        )
        for name, field in tag.state.items():
            if _can_read(field):
                part = thing._replace(term=f"{term}[{title}].{name}", before=f"{thing.before}{has} and ")
                reading = partial(_tag_state, thing.read, tag, field)
                yield part._replace(type=field.type, read=reading, var=field.column)

    def _of_game(self) -> Iterator[Sign]:
        for each in self._program.every(sym.Global):
            if each.var.type.form in _PLAIN and each.name not in self._names:
                read = partial(_shared, each.var)
                yield Sign(name_of(each, "values", self._checker), each.var.type, read, each.var, 1)


def _on_items(kind: sym.Kind, tag: sym.Tag) -> bool:
    return isinstance(tag.on, sym.Kind) and bool(kind.fields_holding(tag.on))


def _can_read(field: sym.Field) -> bool:
    """A copy's state that starts as a constant, or as one of its letters."""
    match field.default:
        case ir.Const() | ir.Op("item", (ir.Op("item", (ir.Var(), ir.Const(0))), ir.Const())):
            return field.type.present.form in _PLAIN
    return False


# ---------------------------------------------------------------- reading


def _each(read: Read, work_out: Callable[[Any], Any]) -> Read:
    return lambda state, who, option: [work_out(value) for value in read(state, who, option)]


def _entries(read: Read) -> Read:
    return lambda state, who, option: [entry for entries in read(state, who, option) for entry in entries]


def _argument(at: int, state: State, who: int, plan: Any) -> Sequence[Any]:
    return (plan[1][at],)


def _shared(var: ir.Var, state: State, who: int, option: Any) -> Sequence[Any]:
    value = state(var)
    return () if value == {} else (value,)


def _others(names: ir.Var, templates: frozenset[int], state: State, who: int, option: Any) -> Sequence[Any]:
    return [each for each in state(names) if each != who and made_from(each, templates)]


def _field(things: Read, field: sym.Field, state: State, who: int, option: Any) -> Sequence[Any]:
    column = state(field.column)
    return [column[thing] for thing in things(state, who, option) if thing in column]


def _has(things: Read, tag: sym.Tag, state: State, who: int, option: Any) -> Sequence[Any]:
    column = state(tag.column)
    return [thing in column for thing in things(state, who, option) if thing is not None]


def _tag_state(
    things: Read, tag: sym.Tag, field: sym.Field, state: State, who: int, option: Any
) -> list[Any]:
    column = state(tag.column)
    carriers = (thing for thing in things(state, who, option) if thing in column)
    return [_state_of((thing, column[thing][0]), field, state) for thing in carriers]


def _granted_state(field: sym.Field, state: State, who: int, plan: Any) -> Sequence[Any]:
    return (_state_of(plan[1][-1], field, state),)


def _state_of(held: tuple[int, Any], field: sym.Field, state: State) -> Any:
    start: Any = field.default
    first = start.value if isinstance(start, ir.Const) else held[1][0][start.args[1].value]
    return state(field.column).get(held, first)
