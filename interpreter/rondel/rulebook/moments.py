"""What a tag could do in a game, as lists to pick from: its gear, moments, changes and conditions.

The lists are made from the game's values and steps, and from what its own tags do there. They are generous:
whoever offers them asks the checker which lines are sound. `{N}` stands for a number that the user gives.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from rondel.base.phrase import capitalised, words
from rondel.base.suggest import listing
from rondel.check.declarations.declare import lines_of
from rondel.check.prose import block_of
from rondel.model import fit
from rondel.model import symbols as sym
from rondel.model.types import Type
from rondel.rulebook.index import Index, written
from rondel.syntax import ast

_ON_NUMBERS = (
    ("+= {N}", "Add {N}", "+{N} {what}", 2),
    ("-= {N}", "Take off {N}", "-{N} {what}", 1),
    ("+= roll d{N}", "Add a d{N}", "+d{N} {what}", 4),
    ("*= {N}", "Multiply by {N}", "{what} is multiplied by {N}", 2),
    ("/= {N} rounded down", "Divide by {N}, rounding down", "{what} is divided by {N}, rounding down", 2),
    ("= {N}", "Make it {N}", "{what} is {N}", 0),
    ("is at least {N}", "Make it at least {N}", "{what} is at least {N}", 3),
    ("is at most {N}", "Make it at most {N}", "{what} is at most {N}", 3),
)
_ON_POOLS = (
    ("reroll {pool} showing {N}", "Reroll dice that show {N}", "reroll each {N} in the {what}", 1),
    ("reroll {N} of {pool}", "Reroll the lowest {N}", "reroll the lowest {N} of the {what}", 1),
    ("{pool} += roll d{N}", "Roll an extra d{N}", "add a d{N} to the {what}", 6),
)


class Pick(NamedTuple):
    code: str
    label: str
    prose: str = ""
    """For the tag's description."""
    number: int | None = None
    """A first value for `{N}`."""
    group: str = ""
    about: str = ""


class Moment(NamedTuple):
    pick: Pick
    procedure: sym.Procedure
    site: sym.Site

    @property
    def pool(self) -> str | None:
        return next((each.name for each in self.site.outputs if each.value.type.form == "pool"), None)

    @property
    def is_step(self) -> bool:
        return self.site.sort == "step"

    @property
    def is_plain(self) -> bool:
        return self.site.var.type.form == "number" and self.site is not self.procedure.whole


ALWAYS = Pick("", "Always")


def bearers(index: Index) -> list[sym.Kind]:
    """The kinds that are worn, wielded or played; those with the most tags first."""
    tags = index.program.every(sym.Tag)
    kinds = (kind for kind in index.program.every(sym.Kind) if kind in index.gear_kinds | index.acting_kinds)
    return sorted(kinds, key=lambda kind: (kind not in index.gear_kinds, -sum(kind in t.kinds for t in tags)))


def moments(index: Index, kind: sym.Kind) -> list[Moment]:
    """First the numbers that tags on this kind change: the pack's own tags', and then the commonest."""
    found = []
    for procedure in index.program.every(sym.Procedure):
        is_function = procedure.sort == "function"
        for site in [procedure.whole] if is_function else procedure.sites.values():
            owners = [hook.owner for hook in written(site.hooks) if isinstance(hook.owner, sym.Tag)]
            if site.sort in ("value", "step") and (owners or not is_function):
                alike = [owner for owner in owners if fit.may_be_on(owner, kind)]
                group = "Changed by tags like it" if alike else "Everything else"
                moment = Moment(_described(index, procedure, site, owners, group), procedure, site)
                is_own = any(owner.pack is index.program.pack for owner in alike)
                found += [((not alike, not moment.is_plain, not is_own, -len(alike), -len(owners)), moment)]
    return [moment for _, moment in sorted(found, key=itemgetter(0)) if any(changes(moment))]


def _described(
    index: Index, procedure: sym.Procedure, site: sym.Site, owners: list[sym.Tag], group: str
) -> Pick:
    name, title = index.spelling(procedure), index.title(procedure)
    values = (each for each in block_of(procedure.node) if isinstance(each, ast.Value))
    value = next((each for each in values if each.name.text == site.name), None)
    own = value and (index.prose.text(value.docs, procedure) or f"It starts as `{value.value.span.text}`.")
    users = listing(dict.fromkeys(each.name for each in owners), most=4)
    about = f"{own or index.prose.description(procedure)} {users and f'Changed by {users}.'}".strip()
    if site is procedure.whole:
        return Pick(name, title, title.lower(), None, group, about)
    what = index.label(site.name).lower() + " roll" * (site.sort == "step")
    return Pick(f"{name}.{site.name}", f"{title}: {what}", what, None, group, about)


def roles(index: Index, moment: Moment, kind: sym.Kind) -> list[Pick]:
    """Whose tag it may be. The way that other tags have at this moment comes first."""
    is_gear, procedure = kind in index.gear_kinds, moment.procedure
    found = [Pick("", "Whoever is using it")] * is_gear
    for name, role in procedure.roles.items():
        if (of := role.value.type).form == "thing" and not (is_gear and of.kind.overlaps(kind)):
            is_usual = not found and of.kind.overlaps(kind)
            code, prose = ("", "") if is_usual else (f" as {name}", f"as {_the(name)}")
            found.append(Pick(code, capitalised(_the(name)), prose))
    hooks = (hook for hook in written(moment.site.hooks) if isinstance(hook.owner, sym.Tag))
    usual = Counter(f" as {hook.role.name}" if hook.widened and hook.role else "" for hook in hooks)
    return sorted(found, key=lambda each: -usual[each.code])


def _the(name: str) -> str:
    return "the one who acts" if name == "who" else f"the {words(name)}"


def changes(moment: Moment) -> Iterator[Pick]:
    what, of = moment.pick.prose, moment.site.var.type
    forms: tuple[tuple[str, str, str, int], ...]
    if moment.is_step:
        forms = _ON_POOLS if moment.pool else ()
    else:
        forms = _ON_NUMBERS if of.form in ("number", "fraction") else _ON_NUMBERS[:2] * (of.form == "dice")
        for value, said in _values(of):
            yield Pick(f"= {value}", f"Make it {said}", f"{what} is {said}")
    for code, label, prose, number in forms:
        yield Pick(code.replace("{pool}", moment.pool or ""), label, prose.replace("{what}", what), number)


def _values(of: Type) -> list[tuple[str, str]]:
    if of.form == "enum":
        return [(name, words(name)) for name in of.enum.members]
    return [("true", "true"), ("false", "false")] * (of.form == "flag")


def conditions(index: Index, moment: Moment) -> Iterator[Pick]:
    yield Pick("roll d6 >= {N}", "A d6 shows {N} or more", "on a d6 roll of {N} or more", 5, "By luck")
    for hook in written(moment.site.hooks):
        when = getattr(getattr(lines_of(hook.owner)[hook.position][1], "guard", None), "when", None)
        if when and isinstance(hook.owner, sym.Tag):
            name, about = hook.owner.name, str(index.prose.description(hook.owner))
            said = f"when {name} would apply"
            yield Pick(when.span.text, f"Like {name}", said, None, "Like another tag", f"{name}: {about}")
    names = moment.site.views["after" if moment.is_step else "before"].names
    for name, local in names.items():
        if local.public:
            yield from _tests(name, f"the {words(name)}", local.value.type, "At that moment", local.docs)
    states = [tag for tag in index.program.every(sym.Tag) if not tag.params and tag.goes_on == "thing"]
    for name, role in moment.procedure.roles.items():
        if (of := role.value.type).form == "thing":
            group, who = f"About {_the(name)}", _the(name)
            # The rest is a game's bookkeeping.
            stats = {
                each
                for kind, fields in index.varying_fields.items()
                if kind.overlaps(of.kind)
                for each in fields
            }
            for field in (each for each in of.kind.all_fields().values() if each.docs or each in stats):
                whose = f"{index.label(field.name).lower()} of {who}"
                yield from _tests(f"{name}.{field.name}", whose, field.type, group, field.docs)
            for tag in (tag for tag in states if fit.goes_on(tag, of.kind)):
                if about := str(index.prose.description(tag)):
                    yield _test(
                        f"{name} has {tag.original.name.span.text}", f"{who} has {tag.name}", group, about
                    )


def _tests(code: str, said: str, of: Type, group: str, about: str) -> Iterator[Pick]:
    if of.form in ("number", "fraction"):
        yield _test(f"{code} >= {{N}}", f"{said} is {{N}} or more", group, about, 1)
        yield _test(f"{code} <= {{N}}", f"{said} is {{N}} or less", group, about, 0)
    elif of.form == "pool":
        yield _test(f"{{N}} in {code}", f"there is a {{N}} among {said}", group, about, 6)
        yield _test(f"sum({code}) >= {{N}}", f"the total of {said} is {{N}} or more", group, about, 10)
    elif of.form == "flag":
        said = said.removeprefix("the ")
        yield Pick(code, f"{capitalised(said)}: yes", f"when {said} holds", None, group, about)
        yield Pick(f"not {code}", f"{capitalised(said)}: no", f"unless {said} holds", None, group, about)
    else:
        yield from (_test(f"{code} == {value}", f"{said} is {it}", group, about) for value, it in _values(of))


def _test(code: str, said: str, group: str, about: str, number: int | None = None) -> Pick:
    return Pick(code, capitalised(said), f"when {said}", number, group, about)


def line(moment: Moment, role: Pick, change: Pick, condition: Pick) -> str:
    guard = role.code + (condition.code and f" when {condition.code}")
    place = moment.pick.code
    return f"after {place}{guard}: {change.code}" if moment.is_step else f"{place} {change.code}{guard}"
