"""Lines written as they are said aloud, or as other tools take them, and how the language puts each.

A pattern is tried on a line that was refused, and its rewriting is offered only if the line then parses.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic
from rondel.syntax.error_context import ErrorContext


class Idiom(NamedTuple):
    pattern: str
    rewriting: str
    """`{1}` is the pattern's first group."""
    message: str
    hint: str | None = None
    """Given where the author has more to decide. The rewriting is then no fix."""
    within: str | None = None
    """The first word of the only declarations that it is for."""


_LONGEST = 300
_PLACE = r"[a-z_][\w.]*"
_COUNT = rf"(?:\d+|[A-Z]\b|\([^()]*\)|{_PLACE})"
_DICE = r"(?:\b\d*|(?<=\)))d(?:\d+|\([^()]*\))"
_OUT = r"(?:remove|drop|discard)"
_PICKING = "Dice are picked out with `of`."
_FIELDS = "A tag and the fields that it starts with go in brackets."
_LASTING = "A counted duration is `for`, a number, and what is counted."
_SPACED = "Dice are written without spaces."
_WORKED_OUT = "A number that is worked out goes in brackets."

IDIOMS = (
    # declarations
    Idiom(r'(?<=\w )"([^"]+)"', "{1}", "A name has no quotes around it."),
    Idiom(
        r"(?<=^tag )(.+?) (\+?)(\d+)(?= on )",
        "{1} {2}X",
        "A tag is declared with a letter where its number will go.",
        "Write `{1} {2}X`. If the {3} is a part of its name, put that between backticks.",
    ),
    Idiom(r"(?<= on )(?:any|every|each|an?) (\w+)", "{1}", "The kind stands alone after `on`."),
    Idiom(r"^(die \w+) ?=", "{1}:", "The faces of a die follow a colon."),
    Idiom(r"^(counts|ends) (?:on |at |each |every )?(\w+)", "{1} after {2}", "Say `before` or `after`."),
    Idiom(r"^display (?!of )(?=\w)", "display of ", "What a display is about follows `of`."),
    Idiom(r"^[a-z]+(?= when |$)", "{0} = true", "A line of a display has a value.", within="display"),
    Idiom(r"^([A-Z][\w ]*?) ?[=:]", '"{1}" =', "The label of a row goes in quotes.", within="display"),
    # whose tag, and when
    Idiom(r"\bas (?:every|each) (\w+)|\bas all (\w+?)s?\b", "as any {1}{2}", "An aura is written `as any`."),
    Idiom(r"\b(when .+) (as (?:any )?[\w.]+)", "{2} {1}", "`as` comes before `when`."),
    Idiom(r"\bunless (.+?)(?=:|$)", "when not ({1})", "`unless` is not understood here."),
    # giving and taking
    Idiom(r"(?<=give )(.+?) (with .+?) (to \S+)", "({1} {2}) {3}", _FIELDS),
    Idiom(r"(?<=give )(.+?) (to .+?) (with .+?)(?= for | until |$)", "({1} {3}) {2}", _FIELDS),
    Idiom(r"(?<=give )(.+?) ?\((\w+ ?=.+)\)(?= to )", "({1} with {2})", _FIELDS),
    Idiom(r"(?<=give )(.+?) ((?:for|until) .+) (to .+)", "{1} {3} {2}", "How long it lasts comes last."),
    Idiom(
        rf"(?<=give )({_PLACE}) ([A-Z`].*?)(?= for | until | from |$)", "{2} to {1}", "The tag comes first."
    ),
    Idiom(r"(?<=give )((?:[A-Z]\w+ )+)(.+?)(?= to )", "{1}({2})", _WORKED_OUT),
    Idiom(r"\bfor (?:the )?next (?=[a-z_]+(?: of .*)?$)", "for 1 ", _LASTING),
    Idiom(rf"\b(?:for (?:the )?next |until )?({_COUNT} \w+s)(?= of |$)", "for {1}", _LASTING),
    Idiom(rf"\bfor ({_COUNT}) of ({_PLACE})['’]s (\w+)", "for {1} {3} of {2}", _LASTING),
    Idiom(r"\bfor (?=[a-z_]+[^s]$)", "for 1 ", _LASTING),
    Idiom(r"\bfor \d+$", "{0} a", _LASTING, "Say after the number what it counts."),
    Idiom(
        r"\buntil (?:the )?next (\w+)",
        "until {1}",
        "`until` already means the next one.",
        "Write `until {1}` for anyone's, or `until {1} of SOMEONE`.",
    ),
    Idiom(
        r"\b(?:take|remove) this(?: tag)?(?: from \S+)?$",
        "take this tag",
        "This is not how a tag ends itself.",
    ),
    Idiom(r"\bremove(?= [A-Z`]\S.* from )", "take", "`remove` is for dice."),
    Idiom(
        r"\b(?:take|remove) ([A-Z`].*)",
        "take {1} from a",
        "This does not say whose tag it is.",
        "Write `take {1} from SOMEONE`.",
    ),
    Idiom(r"\bgive [A-Z`].*", "{0} to a", "This does not say who gets it.", "Write `{0} to SOMEONE`."),
    # rerolling and removing
    Idiom(
        rf"\b{_OUT} (?:the )?(?:highest(?: die)?|max\(\S+\)) (?:of|from) ({_PLACE})",
        "remove 1 of {1} showing max({1})",
        _PICKING,
    ),
    Idiom(rf"\b{_OUT} (?:an? die|one die|one|(?:the )?lowest(?: die)?) (?:of|from)", "remove 1 of", _PICKING),
    Idiom(r"\breroll (?:an? die|one die|one|(?:the )?lowest(?: die)?) (?:of|from)", "reroll 1 of", _PICKING),
    Idiom(rf"\b{_OUT} ({_COUNT}) (?:die|dice) (?:of|from)", "remove {1} of", _PICKING),
    Idiom(
        rf"\b(?:{_OUT}|take) (\S+) from (\S+)",
        "{2} -= {1}",
        "`from` does not belong here.",
        "To take an entry out of a list, write `{2} -= {1}`. For that many dice, `remove {1} of {2}`.",
    ),
    Idiom(r"\b(?:drop|discard)\b", "remove", "`{0}` is not understood here."),
    Idiom(r"(?<=reroll )(.*?)\bagain (.+)", "{1}{2} again", "`again` comes last."),
    Idiom(rf"\b(reroll|remove) (\d+|[A-Z]) (?:(?:die |dice )?from )?(?={_PLACE})", "{1} {2} of ", _PICKING),
    # dice
    Idiom(r"(\b\d+|(?<=\)))d ?([a-z_]\w*|[A-Z]\b)", "{1}d({2})", _WORKED_OUT),
    Idiom(r"(\b\d*d) (\d+|\([^()]*\)|\{[^{}]*\})", "{1}{2}", _SPACED),
    Idiom(r"\b(\d+) (d\d\w*)", "{1}{2}", _SPACED),
    Idiom(rf"({_DICE}\S*) ((?:kh|kl|dh|dl|ro|rr)\d*\b|!+|cs(?=[<>=\d]))", "{1}{2}", _SPACED),
    Idiom(rf"({_DICE}\S*?(?:kh|kl|dh|dl|ro|rr)) (\d+)", "{1}{2}", _SPACED),
    Idiom(rf"({_DICE}\S*?(?:kh|kl|dh|dl|ro|rr)) ?({_PLACE}|[A-Z]\b)", "{1}({2})", _WORKED_OUT),
    Idiom(rf"({_PLACE}|\b[A-Z]) (d\d\w*)", "({1}){2}", _WORKED_OUT),
    # arithmetic
    Idiom(r"\b(\d+)([A-Z])\b", "{1} * {2}", "A number and a letter are multiplied with `*`."),
    Idiom(rf"({_COUNT}(?:\([^()]*\))?) ?% ?({_COUNT})", "mod({1}, {2})", "`%` is not understood here."),
    Idiom(
        r"\b(\d+) ?%",
        "({1} / 100)",
        "There are no percentages.",
        "Multiply by a fraction: {0} of something is `{1} / 100` times it.",
    ),
    Idiom(r"\{([^{}]*)\}", "[{1}]", "A list is written in square brackets."),
)


def find(context: ErrorContext) -> Iterator[Diagnostic]:
    words = context.words
    if not words or (line := context.span(0, len(words))).end - line.start > _LONGEST:
        return
    text = line.text
    # What is in quotes is not code.
    code = re.sub(r'"[^"]*"', lambda quoted: f'"{"~" * (len(quoted[0]) - 2)}"', text)
    for idiom in (each for each in IDIOMS if each.within in (None, context.opening)):
        for found in re.finditer(idiom.pattern, code):
            parts = [text[slice(*found.span(at))] for at in range(found.re.groups + 1)]
            new = idiom.rewriting.format(*parts)
            if context.parses_with(0, len(words), text[: found.start()] + new + text[found.end() :]):
                span = line._replace(start=line.start + found.start(), end=line.start + found.end())
                hint = idiom.hint.format(*parts) if idiom.hint else f"Write `{new.strip()}`."
                yield Diagnostic(
                    "syntax", idiom.message.format(*parts), span, hint, fix=None if idiom.hint else new
                )
