"""Command lines to paste into a shell, which give a result or a failure again. On Windows, PowerShell."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

TARGET_HELP = (
    "TARGET is FILE.rules, FILE.rules:Scenario, PACK:Scenario, or a dice expression such as '4d6kh3'."
)
WINDOWS = os.name == "nt"


def command_line(verb: str, target: str, values: Mapping[str, str], **options: int | None) -> str:
    words = ["rondel", verb, quoted(target)]
    for name, value in values.items():
        words += ["--set", quoted(f"{name}={_curled(value) if WINDOWS else value}")]
    for name, number in options.items():
        words += [] if number is None else [f"--{name}", str(number)]
    return " ".join(words)


def quoted(word: str) -> str:
    import shlex

    if not WINDOWS:
        return shlex.quote(word)
    if re.fullmatch(r"(?![\d-]|\.\d)[\w./\\:=-]+", word):
        return word
    # PowerShell 5.1 hands `a b\` on as `"a b\"`, whose last quote is then escaped.
    word = re.sub(r"^([^=]*)\\$", r"\1/", word)
    if word and not re.search(r'[$`"“”„]', word):
        return f'"{word}"'  # Command Prompt reads these too.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def _curled(value: str) -> str:
    """PowerShell 5.1 drops the straight quotes in an argument. Rules read curly ones the same."""
    if not value.startswith(('"', '["')) or re.search("[“”„]", value):
        return value
    return re.sub(r'"((?:[^"\\]|\\.)*)"', r"“\1”", value)
