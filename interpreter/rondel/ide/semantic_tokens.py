"""Semantic tokens, which colour rules in an editor that has no grammar for them."""

from __future__ import annotations

from collections.abc import Iterator

from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype

from rondel.base.source import Source, Span
from rondel.highlight import styled

_TYPES = {
    Keyword: "keyword",
    Comment: "comment",
    Number: "number",
    String.Double: "string",
    Name.Class: "type",
    Name.Function: "function",
    Name.Variable: "parameter",
}
TYPES = list(_TYPES.values())


def semantic_tokens(source: Source) -> Iterator[tuple[Span, str]]:
    """In order, each with one of TYPES."""
    for offset, style, text in styled(source):
        if name := next((_TYPES[family] for family in _TYPES if is_token_subtype(style, family)), None):
            yield Span(source, offset, offset + len(text)), name
