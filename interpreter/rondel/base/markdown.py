"""Puts a stranger's text into Markdown, where it must not become a link, a picture or HTML."""

import re

# Inline marks; what would start a list, rule or heading; and what a reader would turn into a link.
_MARKS = re.compile(r"[\\`*_\[\]<>&|~#$@]|!$|^[-+=]|(?<=^ )[-+=]|:(?=//)|(?<=www)\.")
_NUMBERED = re.compile(r"^( ?\d+)([.)](?: |$))")


def escape(text: str) -> str:
    """One line that reads as the text does."""
    return _NUMBERED.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", re.sub(r"\s+", " ", text)))


def ticks_around(code: str, least: int) -> str:
    """A run of backticks longer than any in the code."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def fenced(code: str, language: str) -> str:
    fence = ticks_around(code, 3)
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"
