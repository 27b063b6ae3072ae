"""Unrolled dice: reading a literal such as `4d6ro1kh3`, combining dice, and saying what they mean.

Modifiers have one meaning and are written in the order they apply: reroll, explode, keep, count.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from rondel import limits
from rondel.diagnostics import Fault

Faces = tuple[int, ...]
"""The first and last face that a modifier applies to; empty when the term lacks that modifier."""


class Term(NamedTuple):
    """Some dice of one kind."""

    number: int
    sides: int
    fudge: bool = False
    reroll: Faces = ()
    reroll_repeats: bool = False
    explode: Faces = ()
    keep: str = ""
    """`kh`, `kl`, `dh`, `dl`, or empty."""
    keep_number: int = 0
    success: Faces = ()
    sign: int = 1
    rerolled: bool = False
    """These dice replace others, so they enter a pool already marked as rerolled."""

    @property
    def faces(self) -> range:
        return range(-1, 2) if self.fudge else range(1, self.sides + 1)

    def kept(self, thrown: int) -> int:
        """How many of `thrown` dice stay in the pool."""
        if self.keep in ("kh", "kl"):
            return min(thrown, self.keep_number)
        return max(0, thrown - self.keep_number)

    @property
    def keeps_high(self) -> bool:
        return self.keep in ("kh", "dl")

    def score(self, face: int) -> int:
        """What a die showing `face` adds to the total, before the sign."""
        return int(among(face, self.success)) if self.success else face


class Dice(NamedTuple):
    """An unrolled expression such as 2d6 + d4 - 1. Added terms come first, larger dice before smaller."""

    terms: tuple[Term, ...]
    flat: int = 0


def among(face: int, faces: Faces) -> bool:
    return bool(faces) and faces[0] <= face <= faces[1]


# Reading

_HEAD = re.compile(r"([0-9]*)d([0-9]+|%|f)")
_MODIFIER = re.compile(r"(kh|kl|dh|dl|ro|rr|cs|!!|!|[rkdx])(<=|>=|<|>|=)?([0-9]*)")
_STAGES = ("reroll", "explode", "keep or drop", "count")
_STAGE_OF = {"ro": 0, "rr": 0, "!": 1, "kh": 2, "kl": 2, "dh": 2, "dl": 2, "cs": 3}
_AMBIGUOUS = {
    "r": (("ro", "to reroll once"), ("rr", "to reroll until the die shows something else")),
    "k": (("kh", "to keep the highest"), ("kl", "to keep the lowest")),
    "d": (("dl", "to drop the lowest"), ("dh", "to drop the highest")),
    "x": (("!", "for dice that explode"),),
    "!!": (("!", "for explosions that each add a separate die"),),
}


def parse_dice(text: str) -> Dice:
    """Read one literal, which has no spaces."""
    text = text.lower()
    head = _HEAD.match(text)
    if not head:
        raise _bad(f"`{_brief(text)}` is not a roll of dice.", "Write dice like `d20`, `2d6`, `d%` or `4dF`.")
    size = head[2]
    sides = 100 if size == "%" else 3 if size == "f" else _whole(size)
    term = plain(_whole(head[1] or "1"), sides).terms[0]._replace(fudge=size == "f")
    for modifier in _modifiers(text, head.end()):
        term = _modified(term, modifier)
    return Dice((term,))


def _bad(message: str, hint: str | None = None) -> Fault:
    return Fault("bad-dice", message, hint)


def _brief(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:25]}...{text[-12:]}"


def _whole(digits: str) -> int:
    """Capped, because `int` refuses very long input; the cap is past every limit on dice."""
    digits = digits.lstrip("0") or "0"
    return int(digits) if len(digits) < len(str(limits.NUMBER)) else limits.NUMBER


def _respelt(modifier: re.Match[str], spelling: str) -> str:
    """The author's literal with one modifier replaced."""
    text = modifier.string[: modifier.start()] + spelling + modifier.string[modifier.end() :]
    return f"`{_brief(text.replace('df', 'dF', 1))}`"


def _modifiers(text: str, start: int) -> list[re.Match[str]]:
    found: dict[int, re.Match[str]] = {}
    position = start
    while position < len(text):
        modifier = _MODIFIER.match(text, position)
        if not modifier:
            raise _bad(
                f"`{_brief(text[position:])}` is not a dice modifier.",
                "The modifiers are `ro`, `rr`, `!`, `kh`, `kl`, `dh`, `dl` and `cs`.",
            )
        name = modifier[1]
        if name in _AMBIGUOUS:
            rest = modifier[0][len(name) :] or ("1" if name == "r" else "")
            offers = (f"{_respelt(modifier, right + rest)} {why}" for right, why in _AMBIGUOUS[name])
            raise _bad(f"Dice tools disagree on what `{name}` means.", f"Write {', or '.join(offers)}.")
        stage = _STAGE_OF[name]
        if stage in found:
            raise _bad(
                f"`{_brief(found[stage][0])}` and `{_brief(modifier[0])}` both say how to {_STAGES[stage]}.",
                "Use one of them." if stage == 2 else "Use one; it can cover several faces, as `<=2` does.",
            )
        found[stage] = modifier
        position = modifier.end()
    ordered = [found[stage] for stage in sorted(found)]
    if list(found) != sorted(found):
        right = text[:start].replace("df", "dF") + "".join(modifier[0] for modifier in ordered)
        raise _bad(
            "Dice modifiers apply in a fixed order: reroll, explode, keep or drop, count.",
            f"Write `{_brief(right)}`.",
        )
    return ordered


def _modified(term: Term, modifier: re.Match[str]) -> Term:
    name, comparison, digits = modifier.groups()
    if name in ("kh", "kl", "dh", "dl"):
        if comparison:
            raise _bad(
                f"`{name}` takes a number of dice, not a comparison.",
                f"Write {_respelt(modifier, name + digits)}. To compare the total, put a space before "
                f"`{comparison}`.",
            )
        number = _whole(digits or "1")
        check_number(number)
        return term._replace(keep=name, keep_number=number)
    faces = _condition(term, modifier)
    if name == "cs":
        return term._replace(success=faces)
    if name != "ro" and faces == (term.faces[0], term.faces[-1]):
        what = "explodes" if name == "!" else "is rerolled"
        raise _bad(
            f"Every face of this {_die(term)} {what}, so the roll would never end.",
            "Leave at least one face that stops it." if name == "!" else "Use `ro` to reroll once.",
        )
    if name == "!":
        return term._replace(explode=faces)
    return term._replace(reroll=faces, reroll_repeats=name == "rr")


def _condition(term: Term, modifier: re.Match[str]) -> Faces:
    name, comparison, digits = modifier.groups()
    first, last = term.faces[0], term.faces[-1]
    if not digits:
        if name == "!" and not comparison:
            return last, last
        example = f">={last}" if name in ("cs", "!") else "<0" if term.fudge else "1"
        raise _bad(
            f"`{modifier[0]}` does not say which faces it applies to.",
            f"Give a face or a comparison, as in {_respelt(modifier, name + example)}.",
        )
    face = _whole(digits)
    low, high = {
        "<": (first, face - 1),
        "<=": (first, face),
        ">": (face + 1, last),
        ">=": (face, last),
    }.get(comparison, (face, face))
    low, high = max(low, first), min(high, last)
    if low > high:
        hint = f"Its faces run from {first} to {last}."
        if comparison in ("<", ">") and face in term.faces:
            hint = f"`{comparison}` is strict. To include {face}, write "
            hint += _respelt(modifier, f"{name}{comparison}={face}") + "."
        raise _bad(f"No face of a {_die(term)} matches `{_brief(modifier[0])}`.", hint)
    return low, high


# Combining


def check_number(number: int) -> None:
    if number < 0:
        raise _bad(f"{number} dice cannot be rolled.", "Use `max(0, ...)` to stop at no dice.")
    if number > limits.DICE:
        raise limits.exceeded("dice in one pool", limits.DICE)


def plain(number: int, sides: int) -> Dice:
    check_number(number)
    if sides < 1:
        raise _bad(f"A die cannot have {sides} sides.", "A die has at least one side.")
    if sides > limits.SIDES:
        raise limits.exceeded("sides on one die", limits.SIDES)
    return Dice((Term(number, sides),))


def is_plain(term: Term) -> bool:
    return term == Term(term.number, term.sides)


def with_number(dice: Dice, number: int) -> Dice:
    """A literal with its count replaced, as in `(n)d6kh1`."""
    check_number(number)
    return Dice(tuple(term._replace(number=number) for term in dice.terms), dice.flat)


def gather(terms: Iterable[Term], flat: int = 0) -> Dice:
    """Merge like terms and order them, so that equal dice compare equal."""
    alike: dict[Term, int] = {}
    gathered = []
    for term in terms:
        if term.number and term.keep:
            gathered.append(term)
        elif term.number:
            kind = term._replace(number=0)
            alike[kind] = alike.get(kind, 0) + term.number
    gathered += [kind._replace(number=number) for kind, number in alike.items()]
    check_number(sum(term.number for term in gathered))
    gathered.sort(key=lambda term: (-term.sign, -term.sides, term))
    return shift(Dice(tuple(gathered)), flat)


def add(a: Dice, b: Dice) -> Dice:
    return gather(a.terms + b.terms, a.flat + b.flat)


def negate(dice: Dice) -> Dice:
    return gather((term._replace(sign=-term.sign) for term in dice.terms), -dice.flat)


def shift(dice: Dice, amount: int) -> Dice:
    flat = dice.flat + amount
    if abs(flat) >= limits.NUMBER:
        raise limits.exceeded("for the size of a number", limits.NUMBER)
    return Dice(dice.terms, flat)


def multiply_dice(dice: Dice, times: int) -> Dice:
    """`times` as many dice, and the same flat part. A term that keeps or drops is repeated whole."""
    terms = [term for term in dice.terms if term.number]
    check_number(times * sum(term.number for term in terms))
    return gather((term for term in terms for _ in range(times)), dice.flat)


# Telling


def spell(dice: Dice) -> str:
    """The dice in notation."""
    parts = [(term.sign, _spell_term(term)) for term in dice.terms]
    if dice.flat or not parts:
        parts.append((dice.flat, str(abs(dice.flat))))
    text = "".join(f" {'-' if sign < 0 else '+'} {part}" for sign, part in parts)
    return ("-" if parts[0][0] < 0 else "") + text[3:]


def _die(term: Term) -> str:
    return "dF" if term.fudge else f"d{term.sides}"


def _spell_term(term: Term) -> str:
    text = ("" if term.number == 1 else str(term.number)) + _die(term)
    if term.reroll:
        text += ("rr" if term.reroll_repeats else "ro") + _spell_faces(term, term.reroll)
    if term.explode:
        text += "!" if term.explode[0] == term.faces[-1] else "!" + _spell_faces(term, term.explode)
    if term.keep:
        text += f"{term.keep}{term.keep_number}"
    if term.success:
        text += "cs" + _spell_faces(term, term.success)
    return text


def _spell_faces(term: Term, faces: Faces) -> str:
    low, high = faces
    if low == high:
        return "<0" if low < 0 else str(low)
    return f"<={high}" if low == term.faces[0] else f">={low}"


def describe(dice: Dice) -> str:
    """How the dice were read, in words."""
    parts = [(term.sign, _describe_term(term)) for term in dice.terms]
    if dice.flat or not parts:
        parts.append((dice.flat, str(abs(dice.flat))))
    gap = "; " if any("," in part for _, part in parts) else ", "
    text = "".join(f"{gap}{'minus' if sign < 0 else 'plus'} {part}" for sign, part in parts)
    return text.removeprefix(gap).removeprefix("plus ")


def _describe_term(term: Term) -> str:
    noun = "die" if term.number == 1 else "dice"
    words = [f"{term.number} Fudge {noun} (-1, 0 or +1)"]
    if not term.fudge:
        words = [f"{term.number} {noun} with {term.sides} side{'' if term.sides == 1 else 's'}"]
    if term.reroll:
        how_often = "until it shows something else" if term.reroll_repeats else "once"
        words.append(f"rerolling any {_describe_faces(term, term.reroll)} {how_often}")
    if term.explode:
        extra = "which can explode too" + (" but is not rerolled" if term.reroll else "")
        words.append(f"adding a separate die for each {_describe_faces(term, term.explode)} ({extra})")
    if term.keep:
        verb = "keeping" if term.keep[0] == "k" else "dropping"
        words.append(f"{verb} the {'highest' if term.keep[1] == 'h' else 'lowest'} {term.keep_number}")
    if term.success:
        words.append(f"counting the dice that show {_describe_faces(term, term.success)}")
    return ", ".join(words)


def _describe_faces(term: Term, faces: Faces) -> str:
    low, high = faces
    if low == high:
        return str(low)
    return f"{high} or less" if low == term.faces[0] else f"{low} or more"


def bounds(dice: Dice) -> tuple[int | None, int | None]:
    """The lowest and highest total; None where explosions leave no end.

    For dice that both explode and keep or drop, the ends hold but may not be reachable.
    """

    def end(direction: int) -> int | None:
        total = dice.flat
        for term in dice.terms:
            furthest = _furthest(term, direction * term.sign)
            if furthest is None:
                return None
            total += direction * furthest
        return total

    return end(-1), end(1)


def _furthest(term: Term, direction: int) -> int | None:
    """The greatest value of `direction` times the term's unsigned total."""
    if not term.number:
        return 0
    gain = {face: direction * term.score(face) for face in term.faces}
    first = [face for face in gain if not (term.reroll_repeats and among(face, term.reroll))]
    if not any(among(face, term.explode) for face in first):
        return term.kept(term.number) * max(gain[face] for face in first)
    if term.keep:
        best = max(gain.values())
        if best <= 0:
            return term.kept(term.number) * best
        return term.keep_number * best if term.keep[0] == "k" else None
    if any(gain[face] > 0 for face in gain if among(face, term.explode)):
        return None
    last = max(gain[face] for face in gain if not among(face, term.explode))
    return term.number * max(gain[face] + last * among(face, term.explode) for face in first)
