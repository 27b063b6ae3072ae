"""The types of values, and how each is held while playing.

number: int · fraction: int or Fraction · flag: bool · text: str · enum: its member's position from 0 ·
thing: an int (see `symbols.Template`) · record, list, per: a tuple · deck: an ascending tuple ·
dice, pool: see `rondel.dice` · tag, plan: (qualified name, arguments) · none: None ·
own dice, own pool: the same, with an enum's members or records for faces · grant: (thing, copy of a tag)
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rondel.model.ranking import reachable

if TYPE_CHECKING:
    from rondel.model.symbols import Enum, Kind, Record, Symbol

Form = Literal[
    "number", "fraction", "flag", "text", "dice", "pool", "enum", "thing", "record", "list", "deck",
    "per", "optional", "tag", "plan", "none", "nothing", "unknown", "own dice", "own pool", "grant", "face",
]  # fmt: skip


class Type(NamedTuple):
    form: Form
    inner: Type | None = None
    symbol: Symbol | None = None

    @property
    def item(self) -> Type:
        """What a list, deck, per or optional holds."""
        return self.inner or UNKNOWN

    @property
    def kind(self) -> Kind:
        return self.symbol  # type: ignore[return-value]

    @property
    def enum(self) -> Enum:
        return self.symbol  # type: ignore[return-value]

    @property
    def record(self) -> Record:
        return self.symbol  # type: ignore[return-value]

    @property
    def is_dice(self) -> bool:
        return self.form in ("dice", "own dice")

    @property
    def is_pool(self) -> bool:
        return self.form in ("pool", "own pool")

    @property
    def is_space(self) -> bool:
        """A record of two numbers, which a display can put on a map."""
        return self.form == "record" and [each.type for each in self.record.fields.values()] == [NUMBER] * 2

    @property
    def face(self) -> Type:
        """What one of these dice shows."""
        return self.enum.type if self.symbol else NUMBER

    @property
    def on_a_die(self) -> Type:
        """For showing that face: a record then names its fields, and leaves out those that are 0."""
        return Type("face", None, self.symbol) if self.face.form == "record" else self.face

    @property
    def rolled(self) -> Type:
        return Type("own pool", None, self.symbol) if self.symbol else POOL

    @property
    def unrolled(self) -> Type:
        """The dice that give this pool, or that show this face."""
        return Type("own dice", None, self.symbol) if self.symbol else DICE

    @property
    def present(self) -> Type:
        """This type without `or none`."""
        return self.item if self.form == "optional" else self

    @property
    def innermost(self) -> Type:
        """What is left without any list, deck, per or `or none` around it."""
        return self.inner.innermost if self.inner else self

    @property
    def depth(self) -> int:
        return self.inner.depth + 1 if self.inner else 0

    def all_parts(self) -> set[Type]:
        """This, and each type that its lists and records hold at any depth."""

        def parts(of: Type) -> list[Type]:
            fields = of.record.fields.values() if of.form == "record" else ()
            return [field.type for field in fields] + ([of.inner] if of.inner else [])

        return {self} | reachable([self], parts)

    def result(self, value: Any) -> Any:
        """A reported value as callers see it: an enum's member by its name."""
        if value is not None and self.present.form == "enum":
            return self.present.enum.names[value]
        return value

    def __str__(self) -> str:
        """As it is written in rules."""
        name = self.symbol.name if self.symbol else ""
        inner = f"({self.item})" if self.item.form in ("optional", "per") else self.inner
        match self.form:
            case "list" if self.item.form == "nothing":
                return "empty list"
            case "list" | "deck":
                return f"{self.form} of {inner}"
            case "per":
                return f"{inner} per {name}"
            case "optional":
                return f"{inner} or none"
            case "tag":
                return f"tag on {name}"
            case "own dice" | "own pool":
                return f"{self.form.removeprefix('own ')} of {name}"
            case "flag":
                return "yes/no"
            case "plan":
                return name or "action"
        return name or self.form


NUMBER = Type("number")
FRACTION = Type("fraction")
FLAG = Type("flag")
TEXT = Type("text")
DICE = Type("dice")
POOL = Type("pool")
NONE = Type("none")
THING, TAG, PLAN = Type("thing"), Type("tag"), Type("plan")
"""For showing a value, whatever its kind."""
NOTHING = Type("nothing")
"""What an empty list holds, and what a procedure without `gives` gives."""
UNKNOWN = Type("unknown")
"""Fits everywhere. Stands in after an error, and for the engine's own values."""


def list_of(item: Type) -> Type:
    return Type("list", item)


def optional(inner: Type) -> Type:
    if inner.form == "nothing":
        return NONE
    return inner if inner.form in ("optional", "none", "unknown") else Type("optional", inner)
