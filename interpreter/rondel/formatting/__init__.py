"""Writes rules in the one style. It settles spaces, indentation and blank lines, and keeps line breaks.

It works on tokens, not on the tree, so that comments and spellings survive. `lines` gives each row its indent
and blank lines, and `spacing` spells it, asking the tree only where a sign could mean two things. The result
is parsed again, and is refused unless its tree and its comments are the same.
"""

from __future__ import annotations

import re

from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Source, Span
from rondel.formatting.lines import laid_out
from rondel.syntax import ast
from rondel.syntax.parser import parse, shared_parser

__all__ = ["format_source", "without_spans"]


def format_source(source: Source) -> str:
    """The text in the one style. Raises RondelError if it cannot be parsed."""
    if problems := parse(source).diagnostics:
        raise RondelError(*problems)
    text = laid_out(source)
    if text != source.text and _content(Source(source.path, text)) != _content(source):
        message = "Formatting would change what this file says, so it is left as it is."
        hint = "This is a fault in Rondel. Please report it, with the file."
        raise RondelError(Diagnostic("formatter", message, Span(source, 0, 0), hint))
    return text


def _content(source: Source) -> object:
    parsed = parse(source)
    comments = [t.text.rstrip() for t in shared_parser().lexer.tokens(source) if t.type == "COMMENT"]
    return without_spans(parsed.declarations), parsed.diagnostics, comments


def without_spans(node: object) -> object:
    if isinstance(node, ast.DiceLiteral):
        node = node._replace(
            text=re.sub(r"\(.*?\)|\{.*\}", "()", node.text)
        )  # Its parts say what those hold.
    if not isinstance(node, tuple):
        return type(node), node
    return type(node), *(without_spans(part) for part in node if not isinstance(part, Span))
