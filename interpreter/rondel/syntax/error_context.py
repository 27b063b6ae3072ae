"""The place where the parser stopped, and a way to try out fixes of that line."""

from __future__ import annotations

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Source, Span
from rondel.syntax.lexer import Lexer, Token
from rondel.syntax.lookahead import Lookahead


class ErrorContext:
    def __init__(self, lexer: Lexer, table: Lookahead, source: Source, tokens: list[Token], at: int) -> None:
        self.lexer, self.table, self.source = lexer, table, source
        # An indent belongs to the line before it, whose colon it may show to be missing.
        last = at - 1 if at and tokens[at].type == "_INDENT" else at
        start = next((i + 1 for i in range(last - 1, -1, -1) if not tokens[i].text), 0)
        end = next(i for i in range(at, len(tokens)) if not tokens[i].text)
        opens_block = tokens[end].type == "_NL" and tokens[end + 1].type == "_INDENT"
        self.is_header = start == 0
        self.opening = tokens[0].text
        """The first word of the declaration."""
        self.line = tokens[start : end + 1 + opens_block]
        """The tokens of the line, with its end and any indent after it."""
        self.at = at - start
        self.token = tokens[at]
        self.colon_before = Span(source, *tokens[at - 2][2:]) if at > 1 else None
        """Where a block should have started: the last token of the line before."""
        self._before = table.through(table.start, tokens[: start + 1])[0]
        self.expected = table.expected(table.through(table.start, tokens[: at + 1])[0])

    @property
    def is_in_a_file(self) -> bool:
        """Rather than a lone value, as on a command line or in braces."""
        return self.line[-1].type != "$END"

    @property
    def words(self) -> list[Token]:
        return [token for token in self.line if token.text]

    def span(self, start: int, end: int | None = None) -> Span:
        return Span(self.source, self.line[start].start, self.line[start if end is None else end - 1].end)

    def here(self) -> Span:
        """The token that was refused or, at the end of the line, the last one."""
        at = self.at if self.token.text or not self.words else len(self.words) - 1
        return self.span(at)

    def keywords_at(self, at: int) -> set[str]:
        expected = self.table.expected(self.table.through(self._before, self.line[: at + 1])[0])
        return {text for text, name in self.lexer.keywords.items() if name in expected}

    def parses_with(self, start: int, end: int, text: str) -> bool:
        """Would the line be read if `text` stood in place of these tokens?"""
        added = (
            each for each in self.lexer.tokens(Source("", text)) if each.type not in ("NEWLINE", "COMMENT")
        )
        new = [*self.line[:start], *added, *self.line[end:], Token("$END", "", 0, 0)]
        return self.table.through(self._before, new)[1] == len(new) - 1

    def problem(self, message: str, hint: str | None = None, *, code: str = "syntax") -> Diagnostic:
        return Diagnostic(code, message, self.here(), hint)
