"""Asks Lark's parse table what the parser would do, without building anything.

Lark's own lexers cannot tell the keyword in `roll d6` from the name in `roll + 1`. Here a word that
could be either is a keyword only if the parser could then take the token after it too. A yielding one is a
name if the rest of its line can be read so.
"""

from __future__ import annotations

from typing import Any

from lark.parsers.lalr_analysis import Shift

from rondel.base import limits
from rondel.syntax.grammar import reserved_words, words_of
from rondel.syntax.lexer import Token

Stack = list[int]

DEEPEST_STACK = 20 * limits.NESTING
"""No rule of the grammar has twenty parts, so a deeper stack is nested past the limit."""


class Lookahead:
    def __init__(self, configuration: Any, keywords: dict[str, str]) -> None:
        self.states = configuration.states
        self.start: Stack = [configuration.start_state]
        self.end_state = configuration.end_state
        self.keywords = keywords
        self.reserved, self.yielding = reserved_words(), words_of("YIELDING")

    def after(self, stack: Stack, terminal: str) -> Stack | None:
        """The parser's stack if it took this terminal next, or None if it could not."""
        states = self.states
        while entry := states[stack[-1]].get(terminal):
            action, argument = entry
            if action is Shift:
                return [*stack, argument]
            stack = stack[: len(stack) - len(argument.expansion)]
            stack.append(states[stack[-1]][argument.origin.name][1])
            if stack[-1] == self.end_state and terminal == "$END":
                return stack
        return None

    def expected(self, stack: Stack) -> set[str]:
        return {name for name in self.states[stack[-1]] if name.upper() == name and self.after(stack, name)}

    def terminal(self, stack: Stack, tokens: list[Token], at: int) -> str:
        """What a token is read as, which for a lower-case word depends on its place."""
        token = tokens[at]
        keyword = self.keywords.get(token.text) if token.type == "NAME" else None
        if keyword is None or token.text in self.reserved:
            return keyword or token.type
        if not (as_keyword := self.after(stack, keyword)):
            return "NAME"
        if not (as_name := self.after(stack, "NAME")):
            return keyword
        if token.text in self.yielding and self._ends_line(as_name, tokens, at + 1):
            return "NAME"
        following = tokens[at + 1]
        types = [self.keywords.get(following.text, following.type)]
        if following.type == "NAME" and following.text not in self.reserved:
            types.append("NAME")
        if any(self.after(as_keyword, each) for each in types):
            return keyword
        return "NAME" if any(self.after(as_name, each) for each in types) else keyword

    def _ends_line(self, stack: Stack, tokens: list[Token], start: int) -> bool:
        taken: Stack | None = stack
        for at in range(start, len(tokens) - 1):
            if not taken or len(taken) > DEEPEST_STACK or tokens[at - 1].type == "_NL":
                break
            taken = self.after(taken, self.terminal(taken, tokens, at))
        return bool(taken)

    def through(self, stack: Stack, tokens: list[Token]) -> tuple[Stack, int]:
        """Read all but the last token. Gives the stack where it stopped, and how many it took."""
        for at in range(len(tokens) - 1):
            taken = self.after(stack, self.terminal(stack, tokens, at))
            if taken is None or len(taken) > DEEPEST_STACK:
                return stack, at
            stack = taken
        return stack, len(tokens) - 1
