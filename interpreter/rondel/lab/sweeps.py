"""Reads what to vary: ranges, lists, every thing of a kind, with and without a tag.

Each request becomes an axis, whose options are spelt as rules would spell them. A cell takes one option from
every axis, and is checked like any other change to a scenario's inputs.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import TypeAlias, TypeVar

from rondel.base.source import Source, Span, normalise
from rondel.lab.conditions import refuse, unknown
from rondel.lab.variants import Variant
from rondel.model import fit
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import Type
from rondel.syntax import ast
from rondel.syntax.parser import parse_values

S = TypeVar("S", bound=sym.Symbol)

MOST_CELLS = 10_000

Labels: TypeAlias = tuple[str, ...]
"""An option on each of several axes."""

_WHOLE = r"-?\d{1,18}"
_RANGE = re.compile(rf"({_WHOLE})\s*(?:\.\.|\sto\s)\s*({_WHOLE})(?:\s+by\s+(\d{{1,18}}))?")
_ARGUMENTS = re.compile(rf'{_RANGE.pattern}|`[^`]*`|"(?:\\.|[^"\\])*"')
EVERY = re.compile(r"every\s+(\w+)(?:\s+of\s+(\S+))?")
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|`[^`]*`|.', re.DOTALL)


@dataclass(frozen=True)
class Axis:
    """One thing that varies."""

    name: str
    """Its heading."""
    input: str
    options: dict[str, str]
    """Each option's label, and its spelling in rules."""
    adds_tag: bool = False

    @cached_property
    def is_numeric(self) -> bool:
        return all(re.fullmatch(_WHOLE, label) for label in self.options)


class Sweep:
    def __init__(self, scenario: Variant, vary: Sequence[str], toggle: Sequence[str]) -> None:
        """Raises UsageError."""
        if scenario.symbol.sort != "scenario":
            refuse("A dice expression has no inputs to vary.", "Give a scenario with an `input` line.")
        self.scenario = scenario
        self._program = scenario.checker.program
        self.axes = [*map(self._varied, map(normalise, vary)), *map(self._toggled, map(normalise, toggle))]
        names = [axis.name for axis in self.axes]
        if not names:
            inputs = ", ".join(scenario.symbol.inputs) or "none"
            refuse("Say what to compare, with --vary or --toggle.", f"The scenario's inputs: {inputs}.")
        if repeated := [name for name in names if names.count(name) > 1]:
            refuse(f"`{repeated[0]}` is varied twice.", "List all its values in one --vary, with commas.")
        _limit(prod(len(axis.options) for axis in self.axes))

    def cells(self) -> Iterator[tuple[Labels, Variant]]:
        """Every combination: its labels, and the scenario set up for it. Raises UsageError."""
        for labels in product(*(axis.options for axis in self.axes)):
            values = dict(self.scenario.values)
            for axis, label in zip(self.axes, labels, strict=True):
                spelling = axis.options[label]
                if axis.adds_tag:
                    spelling = self._tagged(axis, values.get(axis.input), wanted=bool(spelling))
                values[axis.input] = spelling
            yield labels, self.scenario.with_values(values)

    def _type(self, name: str) -> Type:
        inputs = self.scenario.symbol.inputs
        if name in inputs:
            return inputs[name].value.type
        settings = [each for each in self._program.every(sym.Global) if each.sort == "setting"]
        for setting in settings:
            if name in (setting.name, setting.qualified):
                return setting.var.type
        unknown("input or setting called", name, [*inputs, *(each.name for each in settings)])

    def _varied(self, text: str) -> Axis:
        name, given, values = (part.strip() for part in text.partition("="))
        of = self._type(name)
        if name in self.scenario.values:
            refuse(f"`{name}` is both set and varied.", "Drop one of the two.")
        if not given:
            options = all_values(of, self._program)
        else:
            options = {label: s for entry in entries(values) for label, s in self._expand(entry, of).items()}
        if not options:
            refuse(
                f"`{text}` gives no values to try.", f"List them, as in `{name}=1, 2, 5` or `{name}=0..10`."
            )
        return Axis(name, name, options)

    def _expand(self, entry: str, of: Type) -> dict[str, str]:
        if span := _RANGE.fullmatch(entry):
            return _words(map(str, _numbers(span)))
        if every := EVERY.fullmatch(entry):
            return self._every(every[1], every[2], of) or refuse(f"`{entry}` finds nothing to try.")
        is_list = entry.startswith("[") and entry.endswith("]")
        spelt = spread(entry) if _element(of).form in ("tag", "thing") else [entry]
        return {(each[1:-1].strip() or "none") if is_list else each: each for each in spelt}

    def _every(self, word: str, pack: str | None, of: Type) -> dict[str, str]:
        program = self._program
        packs = [each.name for each in program.packs]
        if pack is not None and pack not in packs:
            unknown("pack called", pack, packs)
        if word == "tag":
            return _tags(_element(of), program, pack)
        declared: list[sym.Kind | sym.Enum] = [*program.every(sym.Kind), *program.every(sym.Enum)]
        named = [each for each in declared if each.name == word]
        if not named:
            unknown("kind or enum called", word, ["tag", *(each.name for each in declared)])
        held = _element(of).symbol
        fitting = (k for k in named if k is held or (isinstance(k, sym.Kind) and k.is_a(held)))
        chosen = next(fitting, named[-1])
        return _things(chosen, program, pack) if isinstance(chosen, sym.Kind) else _words(chosen.members)

    def _toggled(self, text: str) -> Axis:
        name, _, tag = (part.strip() for part in text.partition("="))
        if not tag:
            refuse(f"`{text}` does not say which input gets which tag.", "Write it as INPUT=TAG.")
        of = self._type(name)
        is_list = of.form == "list" and of.item.form == "tag"
        if name not in self.scenario.symbol.inputs or not (is_list or of.present.form == "thing"):
            refuse(f"`{name}` cannot take a tag.", "Name an input that is a thing or a list of tags.")
        # A thing may have the tag already, and it cannot be taken off.
        return Axis(tag, name, {f"without {tag}" if is_list else "as it is": "", f"with {tag}": tag}, True)

    def _tagged(self, axis: Axis, base: str | None, wanted: bool) -> str:
        if base is None:
            base = self.scenario.symbol.inputs[axis.input].node.value.span.text
        tag = axis.name
        first, *_ = parse_values(Span(Source("--set", base), 0, len(base))) if base else (None,)
        if self._type(axis.input).present.form == "thing":
            if not (wanted and first):
                return base
            if base == "none":
                refuse(
                    f"`{axis.input}` is none, so it cannot take a tag.",
                    "Give it a value with --set or --vary.",
                )
            joint = "," if isinstance(first, ast.WithFields) else " with"
            return f"{first.span.text}{joint} tags = [{tag}]"
        if isinstance(first, ast.Query | ast.Binary):
            return f"({base}) - [{tag}]" + f" + [{tag}]" * wanted
        if isinstance(first, ast.ListLiteral):
            base = base[1:-1]
        others = [entry for entry in entries(base) if entry not in ("none", *entries(tag))]
        return ", ".join([*others, tag] if wanted else others) or "none"


def _limit(cells: int) -> None:
    if cells > MOST_CELLS:
        refuse(f"That makes {cells:,} cells, past the limit of {MOST_CELLS:,}.", "Vary less at once.")


def entries(text: str) -> list[str]:
    """The parts between commas that are outside brackets and quotes."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in ("(", "[")) - (token in (")", "]"))
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def listed(text: str) -> list[str]:
    """The entries of a list, which may be written without its brackets, or as `none`."""
    is_bracketed = text.startswith("[") and text.endswith("]")
    return [entry for entry in entries(text[1:-1] if is_bracketed else text) if entry != "none"]


def spread(entry: str) -> list[str]:
    """`Bleed 1..3` is `Bleed 1`, `Bleed 2` and `Bleed 3`. Several ranges give every combination."""
    parts: list[Sequence[object]] = []
    at = 0
    for span in _ARGUMENTS.finditer(entry):
        if span[1]:
            parts += [entry[at : span.start()]], _numbers(span)
            at = span.end()
    _limit(prod(map(len, parts)))
    return ["".join(map(str, each)) for each in product(*parts, [entry[at:]])]


def _numbers(span: re.Match[str]) -> range:
    start, end, step = int(span[1]), int(span[2]), int(span[3] or 1)
    if not step:
        refuse(f"`{span[0]}` would never get anywhere.", "Step by 1 or more.")
    numbers = range(start, end + 1, step) if start <= end else range(start, end - 1, -step)
    _limit(abs(end - start) // step + 1)  # `len` stops at 32 bits in a browser.
    return numbers


def _element(of: Type) -> Type:
    return of.item if of.form in ("list", "optional") else of


def _words(words: Iterable[str]) -> dict[str, str]:
    return {word: word for word in words}


def all_values(of: Type, program: Program) -> dict[str, str]:
    element = _element(of)
    match element.form:
        case "flag":
            found = _words(["false", "true"])
        case "enum":
            found = _words(element.enum.members)
        case "thing":
            found = _things(element.kind, program, None)
        case "tag":
            found = _tags(element, program, None)
        case _:
            return {}
    return found if element is of else {"none": "none"} | found


def _things(kind: sym.Kind, program: Program, pack: str | None) -> dict[str, str]:
    things = [thing for thing in program.every(sym.Thing) if thing.is_a(kind)]
    return dict(titles(things, program, pack).values())


def _tags(of: Type, program: Program, pack: str | None) -> dict[str, str]:
    """Those that fit and need no arguments."""
    if of.form != "tag":
        return {}
    tags = [tag for tag in program.every(sym.Tag) if not tag.params and fit.goes_on(tag, of.kind)]
    return dict(titles(tags, program, pack).values())


def titles(symbols: Sequence[S], program: Program, pack: str | None) -> dict[S, tuple[str, str]]:
    """Each one's label, and its title as rules spell it; with its pack where another has the same name.

    A pack's are those that it declares, replaces or extends.
    """
    uses = Counter(symbol.name for symbol in program.symbols)
    found = {}
    for symbol in symbols:
        changes = (*symbol.changes, *symbol.extensions)
        authors = [symbol.pack, *(each for each, node in changes if not isinstance(node, ast.Disable))]
        if pack in (None, *(each.name for each in authors)):
            shared = uses[symbol.name] > 1
            title = symbol.original.name.span.text
            found[symbol] = (
                symbol.qualified if shared else symbol.name,
                f"{symbol.pack.name}.{title}" if shared and symbol.pack is not program.pack else title,
            )
    return found
