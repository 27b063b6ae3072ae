"""Reads TOML as people save it, and finds the place of each key for messages."""

from __future__ import annotations

import re
import tomllib
from functools import lru_cache
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Source, Span
from rondel.packs.files import too_much

_ENDS_VALUE = r"(?=[^\S\n]*(?:[,\]}\#=]|$))"
_PIECE = re.compile(
    rf"""
    (?P<kept> \#.* | "{{3}}(?>(?s:\\.?|[^\\]))*?(?:"{{3,5}}|\Z) | '{{3}}(?s:.)*?(?:'{{3,5}}|\Z)
        | "(?:\\.|[^"\\\n])*" | '[^'\n]*' )
    | (?P<double> ["“”„«] .*? ["“”»] ) {_ENDS_VALUE}
    | (?P<single> ['‘’‚] .*? ['‘’] ) {_ENDS_VALUE}
    | (?P<space> [^\S\n\t ] | [\u200b\u2060\ufeff] )
    | ["'“”„«‘’‚].*
    """,
    re.VERBOSE | re.MULTILINE,
)
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)$")


def straighten(text: str) -> str:
    """Undo a word processor's quotes and spaces, outside texts and comments. Every offset stays the same."""

    def mend(piece: re.Match[str]) -> str:
        if piece.lastgroup in ("double", "single"):
            quote = '"' if piece.lastgroup == "double" else "'"
            return quote + piece[0][1:-1] + quote
        return " " if piece.lastgroup == "space" else piece[0]

    return _PIECE.sub(mend, text)


def read_toml(source: Source, code: str) -> dict[str, Any]:
    start = Span(source, 0, 0)
    if len(source.text) > limits.MANIFEST_TEXT:
        raise RondelError(too_much(source.path, "characters", limits.MANIFEST_TEXT).at(start))
    for offset, line in zip(source.line_starts, source.lines, strict=True):
        if len(line) > limits.MANIFEST_LINE:
            span = Span(source, offset, offset + 1)
            raise RondelError(too_much("This line", "characters", limits.MANIFEST_LINE).at(span))
    try:
        return tomllib.loads(straighten(source.text))
    except tomllib.TOMLDecodeError as error:
        raise RondelError(_explain(source, str(error), code)) from error
    except RecursionError as error:
        message = "A value in this file is too deeply nested to read."
        raise RondelError(Diagnostic(code, message, start)) from error


def _explain(source: Source, complaint: str, code: str) -> Diagnostic:
    position = _POSITION.search(complaint)
    if position and position[1]:
        offset = source.line_starts[int(position[1]) - 1] + int(position[2]) - 1
    else:
        offset = len(source.text.rstrip())
    span = Span(source, offset, min(offset + 1, len(source.text)))
    line = straighten(source.lines[span.line - 1])
    reason = _POSITION.sub("", complaint)
    hint = 'Each line is written like `name = "my_pack"`.'
    if reason.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        reason, hint = "it is given twice", "Keep one of the two."
    elif line.lstrip().startswith("```"):
        reason, hint = "it is a Markdown fence, copied along with the manifest", "Delete it and its partner."
    elif "\\" in line:
        hint = "Write paths with `/`, since `\\` has a special meaning between double quotes."
    elif line.count('"') % 2:
        reason, hint = "a text has no closing quote", 'End it with `"` on the same line.'
    elif bare := re.fullmatch(r"\s*([\w-]+)\s*[=:]\s*([^\s\"'\[{#][^\"#]*?)\s*", line[:300]):
        hint = f'Write `{bare[1]} = "{bare[2]}"`.'
    return Diagnostic(code, f"This line cannot be read: {reason[:1].lower()}{reason[1:]}.", span, hint)


def key_span(source: Source, *keys: str) -> Span:
    """Where a key is written, each key being looked for after the one before. TOML readers do not say."""
    text = _without_prose(source.text)
    span = Span(source, 0, 0)
    for key in keys:
        pattern = rf"""(?:^|[\[{{,.])[ \t]*["']?({re.escape(key)})["']?[ \t]*[=.\]]"""
        if found := re.compile(pattern, re.MULTILINE).search(text, span.end):
            span = Span(source, *found.span(1))
    return span


@lru_cache(maxsize=1)
def _without_prose(text: str) -> str:
    """Blank the comments and texts in which something could look like a key."""

    def blank(piece: re.Match[str]) -> str:
        return " " * len(piece[0]) if piece[0].startswith("#") or "=" in piece[0] else piece[0]

    return _PIECE.sub(blank, straighten(text))
