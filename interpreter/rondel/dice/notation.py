"""Reads a dice literal such as `4d6ro1kh3`.

Modifiers have one meaning and are written in the order they apply: reroll, explode, keep, count.
"""

from __future__ import annotations

import re

from rondel.base import limits
from rondel.dice.terms import Dice, Faces, Term, bad_dice, check_number, plain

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
        raise bad_dice(
            f"`{_brief(text)}` is not a roll of dice.", "Write dice like `d20`, `2d6`, `d%` or `4dF`."
        )
    size = head[2]
    sides = 100 if size == "%" else 3 if size == "f" else _whole(size)
    term = plain(_whole(head[1] or "1"), sides).terms[0]._replace(fudge=size == "f")
    for modifier in _modifiers(text, head.end()):
        term = _modified(term, modifier)
    return Dice((term,))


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
            raise bad_dice(
                f"`{_brief(text[position:])}` is not a dice modifier.",
                "The modifiers are `ro`, `rr`, `!`, `kh`, `kl`, `dh`, `dl` and `cs`.",
            )
        name = modifier[1]
        if name in _AMBIGUOUS:
            rest = modifier[0][len(name) :] or ("1" if name == "r" else "")
            offers = (f"{_respelt(modifier, right + rest)} {why}" for right, why in _AMBIGUOUS[name])
            raise bad_dice(f"Dice tools disagree on what `{name}` means.", f"Write {', or '.join(offers)}.")
        stage = _STAGE_OF[name]
        if stage in found:
            raise bad_dice(
                f"`{_brief(found[stage][0])}` and `{_brief(modifier[0])}` both say how to {_STAGES[stage]}.",
                "Use one of them." if stage == 2 else "Use one; it can cover several faces, as `<=2` does.",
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


def _modified(term: Term, modifier: re.Match[str]) -> Term:
    name, comparison, digits = modifier.groups()
    if name in ("kh", "kl", "dh", "dl"):
        if comparison:
            raise bad_dice(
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
        raise bad_dice(
            f"Every face of this {term.die} {what}, so the roll would never end.",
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
        raise bad_dice(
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
        raise bad_dice(f"No face of a {term.die} matches `{_brief(modifier[0])}`.", hint)
    return low, high
