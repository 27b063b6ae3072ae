"""Semantic tokens, which colour rules in an editor that has no grammar for them."""

from __future__ import annotations

from lsprotocol import types
from pygments.token import Comment, Keyword, Name, Number, String, is_token_subtype

from rondel.base.source import Source
from rondel.highlight import styled
from rondel.lsp.positions import Positions

_TYPES = {
    Keyword: "keyword",
    Comment: "comment",
    Number: "number",
    String.Double: "string",
    Name.Class: "type",
    Name.Function: "function",
    Name.Variable: "parameter",
}
LEGEND = types.SemanticTokensLegend(list(_TYPES.values()), [])


def semantic_tokens(source: Source, positions: Positions) -> types.SemanticTokens:
    data: list[int] = []
    last = types.Position(0, 0)
    for offset, style, text in styled(source):
        number = next((at for at, family in enumerate(_TYPES) if is_token_subtype(style, family)), None)
        if number is not None:
            start, end = positions.position(offset), positions.position(offset + len(text))
            column = start.character - (last.character if start.line == last.line else 0)
            data += [start.line - last.line, column, end.character - start.character, number, 0]
            last = start
    return types.SemanticTokens(data)
