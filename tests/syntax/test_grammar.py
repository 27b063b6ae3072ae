import re
from pathlib import Path

from lark import Lark

from rondel.syntax.grammar import STARTS, grammar_text, reserved_words


def test_the_grammar_has_no_conflicts():
    Lark(grammar_text(), parser="lalr", lexer="basic", start=STARTS, strict=True)


def test_the_manual_lists_the_reserved_words():
    manual = (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")
    assert set(re.search(r"Reserved words: `([^`]*)`", manual)[1].split()) == reserved_words()
