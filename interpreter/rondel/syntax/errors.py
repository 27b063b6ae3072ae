"""Says, in a designer's words, why the parser could not take a token."""

from __future__ import annotations

import unicodedata
from fractions import Fraction

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Source, Span
from rondel.base.suggest import listing
from rondel.syntax import fixits
from rondel.syntax.error_context import ErrorContext
from rondel.syntax.layout import CLOSERS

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
    "$END": "nothing more",
}
_OTHER_FORMATS = {
    "{\\rtf": "rich text",
    "PK\x03\x04": "a word processor's document or a zip",
    "ÐÏ\x11à": "a Word document",
    "%PDF-": "a PDF",
}


def not_text(source: Source) -> Diagnostic | None:
    """One error for a file that was saved in another format, in place of one for each of its lines."""
    form = next((name for mark, name in _OTHER_FORMATS.items() if source.text.startswith(mark)), None)
    if not form and source.text.count("\0", 0, 2000) < 4:
        return None
    message = f"This file is {form}, not plain text." if form else "This file is not text."
    return Diagnostic("unreadable", message, Span(source, 0, 1), "Save it as plain text, in UTF-8.")


def explain(context: ErrorContext) -> Diagnostic:
    for guess in (_indentation, _colon, _quotes, _brackets, _reserved, fixits.find, _unknown):
        if problem := guess(context):
            return problem
    found = (
        f"`{context.token.text}` does not belong here." if context.token.text else "This line ends too soon."
    )
    if context.is_header and context.at == 0 and "USE" in context.expected:
        return context.problem(
            found, "A line at the left margin starts a declaration, such as `tag`, `kind` or `test`."
        )
    return context.problem(found, _expected(context))


def _indentation(context: ErrorContext) -> Diagnostic | None:
    if context.token.type == "_INDENT":
        count = len(context.words)
        if count and context.parses_with(count, count, ":"):
            return fixits.missing_colon(context, count - 1)
        hint = "Only the lines after one that ends with a colon are indented further."
        if not count:
            hint = "A declaration starts at the left margin."
        elif context.is_header and (fixit := fixits.find(context)):
            return fixit
        return Diagnostic("indentation", "This line is indented too far.", context.span(context.at), hint)
    if "_INDENT" in context.expected:
        colon = context.colon_before or context.here()
        return Diagnostic(
            "indentation",
            "Nothing is indented under this line.",
            colon,
            "Indent the lines that belong to it.",
        )
    return None


def _colon(context: ErrorContext) -> Diagnostic | None:
    if not context.at or "COLON" not in context.expected:
        return None
    on_next_line = "\n" in context.source.text[context.line[context.at - 1].end : context.token.start]
    if on_next_line or (
        context.token.type == "_NL" and (context.at > 1 or context.parses_with(context.at, context.at, ":"))
    ):
        return fixits.missing_colon(context, context.at - 1)
    return None


def _quotes(context: ErrorContext) -> Diagnostic | None:
    if context.token.type == "UNKNOWN" and context.token.text in '"“”„`':
        hint = "Close it on the same line. Long text can go on in new quotes on the next line."
        return context.problem("This quote is never closed.", hint, code="unclosed")
    if context.token.type == "UNKNOWN" and context.token.text in "'‘’«»‚":
        return fixits.find(context) or context.problem(
            "This is not the quote that text takes.", 'Put text in double quotes: "like this".'
        )
    return None


def _brackets(context: ErrorContext) -> Diagnostic | None:
    opened: list[int] = []
    for at, earlier in enumerate(context.line[: context.at]):
        if earlier.text in CLOSERS:
            opened.append(at)
        elif earlier.text in CLOSERS.values():
            opened.pop()
    token = context.token
    if token.text in CLOSERS.values() and not opened:
        return context.problem(
            f"This `{token.text}` closes nothing.", "Remove it, or open it.", code="unclosed"
        )
    if not opened or token.text == (closer := CLOSERS[context.line[opened[-1]].text]):
        return None
    rest = [each.text for each in context.line[opened[-1] :]]
    if token.text in CLOSERS.values() or rest.count(rest[0]) > rest.count(closer):
        span = context.span(opened[-1])
        return Diagnostic("unclosed", f"This `{span.text}` is never closed.", span, f"Add `{closer}`.")
    return None


def _reserved(context: ErrorContext) -> Diagnostic | None:
    word = context.token.text
    if (
        word in context.table.reserved
        and context.parses_with(context.at, context.at + 1, "a")
        and not fixits.find(context)
    ):
        return context.problem(f"`{word}` is a reserved word.", "Choose another name.", code="reserved-word")
    return None


def _unknown(context: ErrorContext) -> Diagnostic | None:
    text = context.token.text
    if context.token.type == "DECIMAL":
        fix = f"({Fraction(text)})" if len(text) < 12 else None
        hint = fix and f"Write it as a fraction: `{fix}`."
        return context.problem("Numbers have no decimal point.", hint)._replace(fix=fix)
    if context.token.type != "UNKNOWN":
        return None
    if len(text) > 1:
        hint = "Dice are written like 2d6 or 4d6kh3, and names start with a letter."
        return context.problem(f"`{text}` is not a number, dice or a name.", hint)
    if text == "\ufffd":
        return context.problem(
            "This character was damaged when the file was saved.", "Type it again, and save as UTF-8."
        )
    if text == "\x1b":
        hint = "It comes with text that is copied from a terminal. Copy the text again without its colours."
        return context.problem("This is the start of a terminal's colour code.", hint)
    name = unicodedata.name(text, f"U+{ord(text):04X}").lower()
    hint = "A block starts with a colon, and is indented."
    opens_block = text == "{" and context.token == context.words[-1]
    return context.problem(f"This character ({name}) has no meaning here.", hint if opens_block else None)


def _expected(context: ErrorContext) -> str | None:
    if {"NUMBER", "LSQB"} <= context.expected:
        return "Expected a value."
    words, expected = context.keywords_at(context.at), context.expected
    # Whatever could only carry on the value or the tag before is not what was left out.
    if "OTHERWISE" in expected or {"OR", "HAS"} <= expected:
        words -= {"and", "or", "if", "in", "is", "has", "not", "to", "otherwise"}
    if "DOT" in expected:
        expected = expected - {"LPAR"}
    if "TRUE" in expected:
        words -= {"true", "false", "none"}
        expected = expected - {"NAME", "LETTER", "NUMBER", "DICE", "LPAR"}
    options = [f"`{word}`" for word in sorted(words)]
    options += [text for name, text in _DESCRIPTIONS.items() if name in expected]
    return f"Expected {listing(options, 'or')}." if options else None
