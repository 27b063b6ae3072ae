"""Reads written types, and decides which values fit where."""

from __future__ import annotations

import re

from rondel.base.source import Span
from rondel.check.checker import Checker, Mistake, an, fail
from rondel.dice.pools import EMPTY
from rondel.dice.terms import Dice
from rondel.model import ir, types
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.model.types import DICE, FLAG, FRACTION, NUMBER, POOL, TEXT, Type, list_of, optional
from rondel.syntax import ast

NAMED = {
    "number": NUMBER, "fraction": FRACTION, "text": TEXT, "dice": DICE, "pool": POOL, "action": Type("plan"),
}  # fmt: skip
_NOUNS = {
    "flag": "yes/no", "text": "text", "dice": "dice that are not rolled yet", "pool": "rolled dice",
    "none": "none", "nothing": "nothing",
}  # fmt: skip
NOT_A_FACE = "Its faces are numbers, members of an enum, or records of those and of yes/no."
SEQUENCES = ("list", "deck", "per")
NUMERIC = ("number", "fraction", "pool")


def noun(of: Type) -> str:
    if of.form.startswith("own"):
        return f"{_NOUNS[of.form.removeprefix('own ')]} ({of})"
    return _NOUNS.get(of.form) or an(of)


def resolve_type(checker: Checker, node: ast.TypeExpr, pack: Pack) -> Type:
    inner = resolve_type(checker, node.inner, pack) if node.inner else types.UNKNOWN
    if node.name is None:
        if node.form == "deck":
            checker.deferred.append(lambda: _deck_holds(node, inner))
            return Type("deck", inner)
        return {"flag": FLAG, "list": list_of(inner), "optional": optional(inner)}[node.form]
    if node.form == "of":
        return _dice_of(node.name, inner, node)
    if node.form == "per":
        return Type("per", inner, checker.find("types", sym.Enum, "enum", node.name, pack))
    if node.form == "tag":
        return Type("tag", None, checker.find("types", sym.Kind, "kind", node.name, pack))
    text = node.name.span.text
    if text in NAMED:
        return NAMED[text]
    if len(node.name.words) == 1 and not checker.lookup("types", text, node.span, pack):
        known = [*NAMED, *(symbol.name for symbol in checker.visible("types", pack))]
        hint = "The types are number, fraction, yes/no, text, dice, pool, and the kinds, enums and records."
        checker.missing("types", "type called", node.name.words[0], known, hint)
    symbol = checker.find("types", sym.Symbol, "type", node.name, pack)
    assert isinstance(symbol, sym.Procedure | sym.Enum | sym.Kind | sym.Record)
    return symbol.plan_type if isinstance(symbol, sym.Procedure) else symbol.type


def _dice_of(word: ast.Path, face: Type, node: ast.TypeExpr) -> Type:
    if word.span.text not in ("dice", "pool"):
        hint = "Only `list`, `deck`, `dice` and `pool` go before `of`."
        fail("unknown-name", word.span, f"There is no type called `{word.span.text} of`.", hint)
    if face.form not in ("number", "enum", "record"):
        fail("wrong-type", node.span, f"A die cannot show {noun(face)}.", NOT_A_FACE)
    return face.rolled if word.span.text == "pool" else face.unrolled


def _deck_holds(node: ast.TypeExpr, card: Type) -> None:
    if not orderable(card):
        fail("wrong-type", node.span, f"A deck cannot hold {noun(card)}.", "Use numbers, enums or records.")


def orderable(of: Type) -> bool:
    if of.form == "record":
        return of.record.orderable
    if of.form in SEQUENCES:
        return orderable(of.item)
    return of.form not in ("optional", "none", "plan", "tag")


def zero_of(of: Type) -> ir.Const | None:
    """The value that a field has when nothing is said, if its type has one."""
    if of.form == "per":
        each = zero_of(of.item)
        return each and ir.Const((each.value,) * len(of.enum.members), of)
    zeros = {"number": 0, "fraction": 0, "flag": False, "text": "", "list": (), "deck": (), "optional": None}
    zeros |= {
        "dice": Dice((), 0),
        "pool": EMPTY,
        "own dice": Dice((), 0),
        "own pool": EMPTY,
        "nothing": None,
        "unknown": None,
    }
    return ir.Const(zeros[of.form], of) if of.form in zeros else None


def is_subtype(found: Type, wanted: Type) -> bool:
    """Can a `found` stand for a `wanted` as it is?"""
    if found == wanted or found.form in ("nothing", "unknown") or wanted.form == "unknown":
        return True
    match found.form, wanted.form:
        case ("number", "fraction") | ("none", "optional"):
            return True
        case _, "optional":
            return is_subtype(found.present, wanted.item)
        case "thing", "thing":
            return found.kind.is_a(wanted.kind) or found.kind.is_broken()
        case "tag", "tag":
            return wanted.kind.is_a(found.kind) or wanted.kind.is_broken()
        case "plan", "plan":
            family, broken = getattr(found.symbol, "family", None), getattr(found.symbol, "broken", False)
            return broken or wanted.symbol in (None, family)
        case (("list" | "deck" | "per"), "list") | ("deck", "deck"):
            return is_subtype(found.item, wanted.item)
        case "per", "per":
            return found.symbol is wanted.symbol and is_subtype(found.item, wanted.item)
    return False


def total_of(pool: ir.Expr) -> ir.Expr:
    """Pushed down to the roll itself, so that the engine can skip the single dice."""
    match pool:
        case ir.Op("roll", args):
            return ir.Op("roll", args, NUMBER)
        case ir.Op("join", (left, right)):
            return ir.op("add", total_of(left), total_of(right), type=NUMBER)
        case ir.Op("shift_pool", (left, right)):
            return ir.op("add", total_of(left), right, type=NUMBER)
    return ir.op("total", pool, type=NUMBER)


def settled(value: ir.Expr) -> ir.Expr:
    """Rolled dice as their total; anything else as it is."""
    return total_of(value) if value.type == POOL else value


def convert(value: ir.Expr, wanted: Type) -> ir.Expr | None:
    found = value.type
    if is_subtype(found, wanted):
        return value
    match found.form, wanted.form:
        case "optional", _:
            return None
        case _, "optional":
            return convert(value, wanted.item)
        case "pool", ("number" | "fraction"):
            return total_of(value)
        case (("pool" | "own pool"), "list") if is_subtype(found.face, wanted.item):
            return ir.op("faces", value, type=list_of(found.face))
        case "number", "pool":
            return ir.op("shift_pool", ir.Const(EMPTY), value, type=POOL)
        case "number", "dice":
            return ir.op("shift_dice", ir.Const(Dice((), 0)), value, type=DICE)
        case "list", "deck" if is_subtype(found.item, wanted.item):
            return ir.op("sorted", value, type=wanted)
        case _, "per" if each := convert(value, wanted.item):
            return ir.op("filled", each, ir.Const(len(wanted.enum.members)), type=wanted)
    return None


def rolled(dice: str) -> str:
    return f"roll {dice}" if re.fullmatch(r"[^-][^ ]*", dice) else f"roll ({dice})"


def fit(value: ir.Expr, wanted: Type, span: Span, lenient: bool = False, pure: str | None = None) -> ir.Expr:
    """`pure` is why nothing may be rolled here, if so."""
    if (fitted := convert(value, wanted)) is not None:
        return fitted
    found, text = value.type, span.text
    if found.form == "optional" and convert(ir.Op("same", (value,), found.item), wanted) is not None:
        may_be_none(span, lenient)
    hint = None
    if found.form == "fraction" and wanted.present.form in NUMERIC:
        hint = f"Round it: `floor({text})`, `ceil({text})` or `round({text})`."
    elif (found == DICE and wanted.present.form in NUMERIC) or (found.is_dice and wanted == found.rolled):
        hint = pure or f"Write `{rolled(text)}`."
    elif wanted == FLAG and isinstance(value, ir.Const):
        hint = "Write `true` or `false`." if text in ("0", "1") else None
    elif wanted == FLAG and found.form in NUMERIC:
        hint = f"Compare it, as in `{text} > 0`."
    elif found.form == "per" and is_subtype(found.item, wanted):
        hint = f"Say which one, as in `{text}[{next(iter(found.enum.members))}]`."
    elif wanted == FLAG and found.form == "enum":
        hint = f"Compare it, as in `{text} == {next(iter(found.enum.members))}`."
    elif wanted == FLAG and found.form == "optional":
        hint = f"Write `{text} != none`."
    elif wanted.form in ("list", "deck") and is_subtype(found, wanted.item):
        hint = f"For a list of one, write `[{text}]`."
    elif found.form == wanted.form == "tag":
        fail("wrong-kind", span, f"`{text}` goes on {an(found.kind.name)}, not on {an(wanted.kind.name)}.")
    elif found.form == wanted.present.form == "thing" and wanted.present.kind.is_a(found.kind):
        if lenient:
            raise Mistake
        hint = f"Test it first: `{text} is {wanted.present.kind.name}`."
    fail("wrong-type", span, f"Expected {noun(wanted)}, but `{text}` is {noun(found)}.", hint)


def may_be_none(span: Span, lenient: bool) -> None:
    if lenient:
        raise Mistake
    hint = f"Test `{span.text} != none` first, or give a stand-in: `({span.text} otherwise ...)`."
    fail("may-be-none", span, f"`{span.text}` may be none.", hint)


def common_type(a: Type, b: Type) -> Type | None:
    """The narrowest type that both can become."""
    if is_subtype(b, a) or is_subtype(a, b):
        return a if is_subtype(b, a) else b
    forms = {a.form, b.form}
    if "none" in forms:
        return optional(b if a.form == "none" else a)
    if "optional" in forms:
        inner = common_type(a.present, b.present)
        return (
            optional(inner)
            if inner and is_subtype(a.present, inner) and is_subtype(b.present, inner)
            else None
        )
    if forms <= set(NUMERIC):
        return FRACTION if "fraction" in forms else NUMBER
    if forms == {"dice", "number"}:
        return DICE
    if forms == {"thing"}:
        return next(kind for kind in a.kind.lineage() if b.kind.is_a(kind)).type
    if forms == {"plan"}:
        families = {getattr(each.symbol, "family", None) or each.symbol for each in (a, b)}
        return Type("plan", None, families.pop() if len(families) == 1 else None)
    if forms <= set(SEQUENCES) and (item := common_type(a.item, b.item)):
        return list_of(item) if is_subtype(a.item, item) and is_subtype(b.item, item) else None
    return None


def storable(value: ir.Expr, span: Span, lead: str) -> Type:
    """The type of a name that is declared from this value alone. `lead` would come before a written one."""
    if value.type.innermost.form in ("none", "nothing"):
        example = "number or none" if value.type.form == "none" else "list of number"
        hint = f"Give it a type, as in `{lead} {example}`."
        fail("needs-type", span, f"`{span.text}` does not say what will be kept here.", hint)
    family = getattr(value.type.symbol, "family", None)
    return family.plan_type if family else value.type
