"""Reads a dice literal such as `4d6ro1kh3`.

Modifiers have one meaning and are written in the order they apply: reroll, explode, keep, count.
Brackets stand for numbers that are worked out in play. It is then no mistake if a modifier matches no face.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rondel.base import limits
from rondel.base.diagnostics import Fault
from rondel.dice.terms import Dice, Faces, Term, among, bad_dice, check_number, plain

_HOLE = r"\([^()]*\)"
_HEAD = re.compile(rf"({_HOLE}|[0-9]*)d({_HOLE}|\{{[^{{}}]*\}}|[0-9]+|%|f)")
_MODIFIER = re.compile(rf"(kh|kl|dh|dl|ro|rr|cs|!!|!|[rkdx])(<=|>=|<|>|=)?({_HOLE}|[0-9]*)")
_NOTATION = re.compile(rf"({_HOLE}|\{{[^{{}}]*\}})|[A-Z]")
_STAGES = ("reroll", "explode", "keep or drop", "count")
_STAGE_OF = {"ro": 0, "rr": 0, "!": 1, "!!": 1, "kh": 2, "kl": 2, "dh": 2, "dl": 2, "cs": 3}
_AMBIGUOUS = {
    "r": (("ro", "to reroll once"), ("rr", "to reroll until the die shows something else")),
    "k": (("kh", "to keep the highest"), ("kl", "to keep the lowest")),
    "d": (("dl", "to drop the lowest"), ("dh", "to drop the highest")),
    "x": (("!", "for dice that explode"),),
}


def parse_dice(text: str, own: Term | None = None, numbers: Sequence[int] | None = None) -> Dice:
    """Read one literal. `own` is the die in its braces, and `numbers` what its brackets hold.

    Without those numbers, only what does not depend on them is checked.
    """
    text = _NOTATION.sub(lambda part: part[1] or part[0].lower(), text)
    head = _HEAD.match(text)
    if not head or head[2].startswith("{") != bool(own):
        raise bad_dice(
            f"`{_brief(text)}` is not a roll of dice.", "Write dice like `d20`, `2d6`, `d%` or `4dF`."
        )
    holes, size = iter(numbers or ()), head[2]
    number = _number(head[1] or "1", holes, 1)
    sides = own.sides if own else {"%": 100, "f": 3}.get(size) or _number(size, holes, limits.SIDES)
    term = plain(number, sides).terms[0]._replace(fudge=size == "f")
    term = own._replace(number=number) if own else term
    for modifier in _modifiers(text, head.end(), sides):
        if numbers is not None or "(" not in modifier[3] or term.symbols:
            term = _modified(term, modifier, holes, is_written_out="(" not in size + modifier[3])
    return Dice((term,))


def _number(written: str, holes: Iterator[int], unknown: int = 0) -> int:
    return next(holes, unknown) if written.startswith("(") else _whole(written)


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


def _modifiers(text: str, start: int, sides: int) -> list[re.Match[str]]:
    found: dict[int, re.Match[str]] = {}
    position = start
    while position < len(text):
        modifier = _MODIFIER.match(text, position)
        if not modifier:
            raise bad_dice(
                f"`{_brief(text[position:])}` is not a dice modifier.",
                "The modifiers are `ro`, `rr`, `!`, `!!`, `kh`, `kl`, `dh`, `dl` and `cs`.",
            )
        name = modifier[1]
        if name == "x" and not modifier[2] and modifier[3] and modifier.end() == len(text):
            times = f"`{_brief(text[: modifier.start()])} * {modifier[3]}`"
            hint = f"Write {times} to multiply"
            # Whoever means an explosion names a face that the die has.
            if _whole(modifier[3]) <= sides if modifier[3].isdigit() else True:
                hint += f", or {_respelt(modifier, '!' + modifier[3])} for dice that explode"
            raise bad_dice("Dice tools disagree on what `x` means.", f"{hint}.")
        if name in _AMBIGUOUS:
            rest = modifier[0][len(name) :] or ("1" if name == "r" else "")
            offers = (f"{_respelt(modifier, right + rest)} {why}" for right, why in _AMBIGUOUS[name])
            raise bad_dice(f"Dice tools disagree on what `{name}` means.", f"Write {', or '.join(offers)}.")
        stage = _STAGE_OF[name]
        if stage in found:
            several = f"Use one; it can cover several faces, as `{name}{'>=5' if stage else '<=2'}` does."
            raise bad_dice(
                f"`{_brief(found[stage][0])}` and `{_brief(modifier[0])}` both say how to {_STAGES[stage]}.",
                "Use one of them." if stage == 2 else several,
            )
        found[stage] = modifier
        position = modifier.end()
    ordered = [found[stage] for stage in sorted(found)]
    if list(found) != sorted(found):
        right = text[:start].replace("df", "dF") + "".join(modifier[0] for modifier in ordered)
        raise bad_dice(
            "Dice modifiers apply in a fixed order: reroll, explode, keep or drop, count.",
            f"Write `{_brief(right)}`.",
        )
    return ordered


def _modified(term: Term, modifier: re.Match[str], holes: Iterator[int], is_written_out: bool) -> Term:
    name, comparison, digits = modifier.groups()
    if name in ("kh", "kl", "dh", "dl"):
        if comparison:
            raise bad_dice(
                f"`{name}` takes a number of dice, not a comparison.",
                f"Write {_respelt(modifier, name + digits)}. To compare the total, put a space before "
                f"`{comparison}`.",
            )
        number = max(0, _number(digits or "1", holes))
        check_number(number)
        return term._replace(keep=name, keep_number=number)
    if term.symbols:
        hint = "Roll them first. Then `reroll ... showing` a face, or count faces with `sum`."
        raise bad_dice(f"`{name}` goes by numbers, and a {term.die} shows none.", hint)
    ends = term.reach if name == "cs" else (term.faces[0], term.faces[-1])
    faces = _condition(term, modifier, _number(digits, holes) if digits else None, *ends)
    if faces[0] > faces[1] or (term.shows and not term.compounds and not _any_face(term, faces)):
        if is_written_out:
            raise _no_match(term, modifier)
        return term._replace(success=(ends[1] + 1, ends[1] + 1)) if name == "cs" else term
    if name == "cs":
        return term._replace(success=faces)
    if name != "ro" and faces == ends:
        what = "is rerolled" if name == "rr" else "explodes"
        raise bad_dice(
            f"Every face of this {term.die} {what}, so the roll would never end.",
            f"Write {_respelt(modifier, 'ro' + modifier[0][2:])} to reroll once."
            if name == "rr"
            else "Leave at least one face that stops it.",
        )
    if name[0] == "!":
        return term._replace(explode=faces, compounds=name == "!!")
    return term._replace(reroll=faces, reroll_repeats=name == "rr")


def _any_face(term: Term, faces: Faces) -> bool:
    return any(among(face, faces) for face in term.faces)


def _condition(term: Term, modifier: re.Match[str], face: int | None, first: int, last: int) -> Faces:
    name, comparison, _ = modifier.groups()
    if face is None:
        if name[0] == "!" and not comparison:
            return last, last
        example = f">={term.faces[-1]}" if name in ("cs", "!", "!!") else "<0" if term.fudge else "1"
        raise bad_dice(
            f"`{modifier[0]}` does not say which faces it applies to.",
            f"Give a face or a comparison, with no spaces, as in {_respelt(modifier, name + example)}.",
        )
    low, high = {
        "<": (first, face - 1),
        "<=": (first, face),
        ">": (face + 1, last),
        ">=": (face, last),
    }.get(comparison, (face, face))
    return max(low, first), min(high, last)


def _no_match(term: Term, modifier: re.Match[str]) -> Fault:
    name, comparison, digits = modifier.groups()
    hint = None if term.shows else f"Its faces run from {term.faces[0]} to {term.faces[-1]}."
    if comparison in ("<", ">") and (face := _whole(digits)) in term.faces:
        hint = f"`{comparison}` is strict. To include {face}, write "
        hint += _respelt(modifier, f"{name}{comparison}={face}") + "."
    return bad_dice(f"No face of a {term.die} matches `{_brief(modifier[0])}`.", hint)
