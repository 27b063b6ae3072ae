"""A game's proving grounds, and where in them a tag or a thing goes.

A proving ground is a scenario with a number input called `yardstick`. Its inputs that are lists of tags take
the tag being priced, and those that are a thing or none take the thing. It reports the `bearer` of that, and
the `winner`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
from rondel.base.source import Source, Span, normalise
from rondel.check.checker import Checker, Mistake
from rondel.lab import sweeps
from rondel.lab.conditions import refuse
from rondel.lab.variants import Variant
from rondel.model import fit, ir
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import NUMBER, Type
from rondel.syntax import ast
from rondel.syntax.parser import parse_values

YARDSTICK = "yardstick"
MOST_ITEMS = 1_000
_RANGES = "Write a tag as the rules would. An argument may be a range, as in `Bleed 1..3`."
_HOW = (
    "Declare a scenario with a number `input yardstick` and an input that is a list of tags, "
    "which reports the `bearer` of those and the `winner`."
)


class Item(NamedTuple):
    """What is priced: one tag with its arguments, several together, or a thing."""

    label: str
    tags: tuple[tuple[sym.Tag, str], ...]
    """Each with its spelling. It is empty if no arguments could be found for it."""
    thing: tuple[sym.Thing, str] | None = None
    """Then the tags are those that it carries."""

    def placed(self, ground: Variant) -> Variant | None:
        """The ground with each tag, or the thing, in the first input that it fits. Raises UsageError."""
        values = dict(ground.values)
        if self.thing:
            slot = _slot_for(self.thing[0], ground.symbol)
            return ground.with_values(values | {slot: self.thing[1]}) if slot else None
        for tag, spelling in self.tags:
            slot = next((name for name, kind in slots(ground.symbol) if fit.goes_on(tag, kind)), None)
            if slot is None or tag.giver:
                return None
            values = with_tag(ground.symbol, values, slot, spelling)
        try:
            return ground.with_values(values) if self.tags else None
        except UsageError as error:  # It would point at an input that nobody typed.
            refuse(f"`{self.label}` cannot be priced. {error.diagnostics[0].message}", _RANGES)


def slots(ground: sym.Scenario) -> Iterator[tuple[str, sym.Kind]]:
    """The inputs that are lists of tags, each with what those go on."""
    for name, local in ground.inputs.items():
        if local.value.type.form == "list" and local.value.type.item.form == "tag":
            yield name, local.value.type.item.kind


def _slot_for(thing: sym.Thing, ground: sym.Scenario) -> str | None:
    types = {name: local.value.type for name, local in ground.inputs.items()}
    return next(
        (name for name, of in types.items() if of.form == "optional" and thing.is_a(of.item.symbol)), None
    )


def with_tag(scenario: sym.Scenario, values: dict[str, str], slot: str, spelling: str) -> dict[str, str]:
    """The values, with a tag added to whatever one of the `slots` holds."""
    given = values.get(slot, scenario.inputs[slot].node.value.span.text)
    return values | {slot: ", ".join([*sweeps.listed(given), spelling])}


def _lacks(ground: sym.Scenario) -> Iterator[str]:
    if ground.inputs[YARDSTICK].value.type != NUMBER:
        yield "that input must be a whole number"
    if not any(slots(ground)):
        yield "no input is a list of tags"
    for name in "bearer", "winner":
        if name not in ground.reports:
            yield f"it does not report `{name}`"
        elif ground.reports[name].type.present.form != "thing":
            yield f"`{name}` must be a thing, such as a fighter"


def grounds(checker: Checker, values: Mapping[str, str]) -> list[Variant]:
    """Those that take the values: the nearest pack's first, and then by name. Raises RondelError."""
    program = checker.program
    declared = [each for each in program.every(sym.Scenario) if YARDSTICK in each.inputs]
    if not declared:
        refuse("These rules have no proving ground to price tags in.", _HOW)
    if YARDSTICK in values:
        refuse(f"`{YARDSTICK}` is what `price` varies, so it cannot be set.")
    found, refusals = [], []
    for ground in sorted(declared, key=lambda each: (-program.packs.index(each.pack), each.name)):
        if lack := next(_lacks(ground), None):
            message = f"{ground.name} has an input `{YARDSTICK}`, but is not yet a proving ground: {lack}."
            raise RondelError(Diagnostic("proving-ground", message, ground.node.name.span, _HOW))
        try:
            found.append(Variant.of(checker, ground, dict(values)))
        except UsageError as refusal:
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def items(checker: Checker, vary: Sequence[str]) -> list[Item]:
    """Those that are asked for, or else the pack's own tags, or else its things. Raises UsageError."""
    program = checker.program
    if vary:
        entries = (
            each
            for text in vary
            for entry in sweeps.entries(normalise(text))
            for each in sweeps.spread(entry)
        )
        found = [item for entry in dict.fromkeys(entries) for item in _read(entry, checker)]
    else:
        tags = [tag for tag in program.every(sym.Tag) if not tag.disabled]
        titles = sweeps.titles(tags, program, program.pack.name)
        found = [usual(tag, label, title, checker) for tag, (label, title) in titles.items()]
        found = found or _things(program.every(sym.Thing), program, program.pack.name)
    if not found:
        refuse(
            "There is no tag or thing here to price.",
            "Declare one, or name some with --vary, as in `--vary Keen`.",
        )
    if len(found) > MOST_ITEMS:
        refuse(f"That is {len(found):,} prices, past the limit of {MOST_ITEMS:,}.", "Name fewer with --vary.")
    return found


def _things(things: list[sym.Thing], program: Program, pack: str | None) -> list[Item]:
    def carried(thing: sym.Thing) -> Iterator[tuple[sym.Tag, str]]:
        uses = (part for use in thing.recipe()[2] for part in ir.walk(use) if isinstance(part, ir.Const))
        return ((use.value, "") for use in uses if isinstance(use.value, sym.Tag))

    titles = sweeps.titles(things, program, pack)
    return [Item(label, tuple(carried(each)), (each, title)) for each, (label, title) in titles.items()]


def _read(entry: str, checker: Checker) -> list[Item]:
    text, program = ", ".join(sweeps.listed(entry)), checker.program
    if every := sweeps.EVERY.fullmatch(text):
        things = [each for each in program.every(sym.Thing) if every[1] in (k.name for k in each.lineage())]
        return _things(things, program, every[2]) or refuse(f"`{entry}` finds nothing to price.")
    if things := [each for each in program.every(sym.Thing) if each.name == text.strip("`")]:
        return _things(things, program, None)
    tags: list[tuple[sym.Tag, str]] = []
    hint = "Name tags, as in `--vary 'Keen, Bleed 1..3'`. To change an input, use --set."
    if not text or "=" in text.split("`")[0].split('"')[0]:
        refuse(f"`{entry}` is not a tag.", hint)
    if re.search(r"\s\d+-\d+$", text):
        refuse(f"`{entry}` is not a tag.", _RANGES)
    try:
        for node in parse_values(Span(Source("--vary", text), 0, len(text))):
            if not isinstance(node, ast.TagUse):
                meant = (t.name for t in checker.program.every(sym.Tag) if t.name.lower() == node.span.text)
                refuse(f"`{node.span.text}` is not a tag.", next((f"Write `{m}`." for m in meant), hint))
            tag = checker.fork().find("titles", sym.Tag, "tag", node.name, checker.program.pack)
            plain = None if node.arguments else usual(tag, node.span.text, node.span.text, checker).tags
            tags += plain or [(tag, node.span.text)]
    except Mistake as mistake:
        raise UsageError(*filter(None, [mistake.diagnostic])) from None
    except RondelError as error:
        raise UsageError(*error.diagnostics) from None
    return [Item(", ".join(spelling for _, spelling in tags), tuple(tags))]


def usual(tag: sym.Tag, label: str, title: str, checker: Checker) -> Item:
    """With the arguments that the rules give it most often, or else the plainest."""
    uses = [
        use for use in checker.usage.tag_uses.get(tag, ()) if all(type(a) is ir.Const for a in use.arguments)
    ]
    written = Counter(_arguments(use.span) for use in [u for u in uses if u.owner.sort != "test"] or uses)
    plainest = [_plainest(of) for _, of in tag.params]
    if not written and not all(plainest):
        return Item(label, ())
    arguments = written.most_common(1)[0][0] if written else " ".join(plainest)
    return Item(f"{label} {arguments}".strip(), ((tag, f"{title} {arguments}".strip()),))


def _arguments(use: Span) -> str:
    (node,) = parse_values(use)
    assert isinstance(node, ast.TagUse)
    return use.source.text[node.name.span.end : use.end].strip()


def _plainest(of: Type) -> str:
    if of.form == "enum":
        return of.enum.names[0]
    return {"number": "1", "fraction": "1", "dice": "d6", "flag": "true", "optional": "none"}.get(of.form, "")
