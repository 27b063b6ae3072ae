"""Says, in a designer's words, why the parser could not take a token."""

from __future__ import annotations

import unicodedata

from rondel.diagnostics import Diagnostic
from rondel.source import Source, Span
from rondel.suggest import closest, listing
from rondel.syntax.grammar import reserved_words
from rondel.syntax.layout import CLOSERS
from rondel.syntax.lexer import Token

_DESCRIPTIONS = {
    "NAME": "a name in lower case",
    "TITLE": "a Capitalised Name",
    "LETTER": "a capital letter",
    "NUMBER": "a number",
    "TEXT": "text in quotes",
    "DICE": "dice",
    "COLON": "`:`",
    "COMMA": "`,`",
    "EQUAL": "`=`",
    "LPAR": "`(`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    "_NL": "the end of the line",
}


def explain(source: Source, tokens: list[Token], at: int, expected: set[str], words: set[str]) -> Diagnostic:
    """`expected` holds the terminals that could have stood at `tokens[at]`; `words` the keywords."""
    token = tokens[at]
    line_start = max((i + 1 for i in range(at) if not tokens[i].text), default=0)
    line = tokens[line_start:at]
    here = Span(source, token.start, token.end)
    if token.type in ("UNKNOWN", "DECIMAL"):
        return _unknown(token, here)
    if problem := _indentation(source, tokens, at, expected) or _brackets(source, line, token):
        return problem
    ends_line = not token.text or (line and "\n" in source.text[line[-1].end : token.start])
    if ends_line and line and "COLON" in expected and len(line) > 1:
        last = Span(source, line[-1].start, line[-1].end)
        hint = "A line that starts a block ends with a colon."
        return Diagnostic("missing-colon", "A colon is missing here.", last, hint, fix=f"{last.text}:")
    if token.text == "=" and "IN" in expected and "PLUS" in expected:
        hint = "Write `==` to compare; `=` changes a value."
        return Diagnostic("equals", "This `=` is where a comparison belongs.", here, hint, fix="==")
    if token.text in reserved_words() and "NAME" in expected and "NUMBER" not in expected:
        hint = "Choose another name."
        return Diagnostic("reserved-word", f"`{token.text}` is a reserved word.", here, hint)
    if token.type == "NAME" and "TITLE" in expected and "NAME" not in expected:
        fix = token.text.replace("_", " ").title()
        return Diagnostic("syntax", "This name needs a capital letter.", here, f"Write `{fix}`.", fix=fix)
    if meant := closest(token.text, words) if token.type in ("NAME", "TITLE") else None:
        message = f"`{token.text}` is not understood here."
        return Diagnostic("syntax", message, here, f"Did you mean `{meant}`?", fix=meant)
    if not token.text and line:
        here = Span(source, line[-1].start, line[-1].end)
    found = f"`{token.text}` does not belong here." if token.text else "This line ends too soon."
    return Diagnostic("syntax", found, here, f"Expected {_describe(expected, words)}.")


def _unknown(token: Token, span: Span) -> Diagnostic:
    if token.type == "DECIMAL":
        hint = "Write a fraction, such as 3/2, and round it with floor, ceil or round."
        return Diagnostic("syntax", "Numbers have no decimal point.", span, hint)
    if token.text in '"“”„`':
        hint = "Close it on the same line. Long text can go on in new quotes on the next line."
        return Diagnostic("unclosed", "This quote is never closed.", span, hint)
    if len(token.text) > 1:
        hint = "Dice are written like 2d6 or 4d6kh3, and names start with a letter."
        return Diagnostic("syntax", f"`{token.text}` is not a number, dice or a name.", span, hint)
    name = unicodedata.name(token.text, f"U+{ord(token.text):04X}").lower()
    return Diagnostic("syntax", f"This character ({name}) has no meaning here.", span)


def _indentation(source: Source, tokens: list[Token], at: int, expected: set[str]) -> Diagnostic | None:
    token = tokens[at]
    here = Span(source, token.start, token.end)
    if token.type == "_INDENT" and at and tokens[at - 2].text != ":" and _could_open_block(tokens, at):
        last = Span(source, tokens[at - 2].start, tokens[at - 2].end)
        hint = "A line that starts a block ends with a colon."
        return Diagnostic("missing-colon", "A colon is missing here.", last, hint, fix=f"{last.text}:")
    if token.type == "_INDENT":
        hint = "Only the lines after one that ends with a colon are indented further."
        return Diagnostic("indentation", "This line is indented too far.", here, hint)
    if "_INDENT" in expected:
        colon = Span(source, tokens[at - 2].start, tokens[at - 2].end)
        hint = "Indent the lines that belong to it."
        return Diagnostic("indentation", "Nothing is indented under this line.", colon, hint)
    return None


def _could_open_block(tokens: list[Token], at: int) -> bool:
    """A declaration's first line may stand alone, so its colon is missed only at the indent."""
    return all(token.text for token in tokens[: at - 1])


def _brackets(source: Source, line: list[Token], token: Token) -> Diagnostic | None:
    opened: list[Token] = []
    for earlier in line:
        if earlier.text in CLOSERS:
            opened.append(earlier)
        elif earlier.text in CLOSERS.values():
            opened.pop()
    if token.text in CLOSERS.values() and not opened:
        span = Span(source, token.start, token.end)
        return Diagnostic("unclosed", f"This `{token.text}` closes nothing.", span, "Remove it, or open it.")
    if not opened or token.text == CLOSERS[opened[-1].text]:
        return None
    on_next_line = "\n" in source.text[line[-1].end : token.start] and line[-1].text != ","
    if on_next_line or token.text in ("", ":", *CLOSERS.values()):
        span = Span(source, opened[-1].start, opened[-1].end)
        return Diagnostic(
            "unclosed", f"This `{span.text}` is never closed.", span, f"Add `{CLOSERS[span.text]}`."
        )
    return None


def _describe(expected: set[str], words: set[str]) -> str:
    if {"NUMBER", "LSQB"} <= expected:
        return "a value"
    if "STAR" in expected:
        words = words - {"and", "or", "if", "in", "is", "has", "not", "to", "otherwise"}
    options = [f"`{word}`" for word in sorted(words)]
    options += [text for name, text in _DESCRIPTIONS.items() if name in expected]
    return listing(options, "or") or "nothing more"
