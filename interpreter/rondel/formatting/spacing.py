"""Spells the tokens of one row, with a space between each two unless they belong together."""

from __future__ import annotations

from itertools import pairwise

from rondel.syntax import ast
from rondel.syntax.lexer import Token, plain_title


class Spacing:
    """The tree tells `roll(x)` from `roll (x)`, a sign from a sum, and `yes/no` from a division."""

    def __init__(self, declarations: tuple[ast.Declaration, ...]) -> None:
        self._operators: set[int] = set()
        self._ends_before_bracket: set[int] = set()
        self._ends_of_counted_dice: set[int] = set()
        for node in ast.walk(declarations):
            match node:
                case ast.Binary(op=op):
                    self._operators.add(op.span.start)
                case (
                    ast.Call(callee=before)
                    | ast.Index(owner=before)
                    | ast.Procedure(name=before)
                    | ast.Duration(name=before)
                ):
                    self._ends_before_bracket.add(before.span.end)
                case ast.DiceLiteral() if node.number:
                    self._ends_of_counted_dice.add(node.span.end)

    def spell(self, row: list[Token]) -> str:
        rest = (("" if self._touch(a, b) else " ") + _spelling(b) for a, b in pairwise(row))
        return _spelling(row[0]) + "".join(rest)

    def _touch(self, left: Token, right: Token) -> bool:
        return (
            left.text in ("(", "[", ".")
            or right.text in (")", "]", ".", ",", ":")
            or (left.text in ("+", "-", "/") and left.start not in self._operators)
            or (right.text == "/" and right.start not in self._operators)
            or (right.text in ("(", "[") and left.end in self._ends_before_bracket)
            or (right.type == "DICE" and right.end in self._ends_of_counted_dice)
        )


def _spelling(token: Token) -> str:
    """Without what a word processor puts in: curly quotes, long dashes and odd spaces."""
    if token.type == "TEXT":
        return f'"{token.text[1:-1]}"'
    if token.type == "TITLE" and not token.text.endswith("`"):
        return plain_title(token.text)
    return token.text
