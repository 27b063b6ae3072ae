"""Command lines to paste into a shell, which give a result or a failure again."""

from __future__ import annotations

import os
from collections.abc import Mapping

TARGET_HELP = (
    "TARGET is FILE.rules, FILE.rules:Scenario, PACK:Scenario, or a dice expression such as '4d6kh3'."
)


def command_line(verb: str, target: str, values: Mapping[str, str], **options: int | None) -> str:
    import shlex
    from subprocess import list2cmdline

    words = ["rondel", verb, target]
    for name, value in values.items():
        words += ["--set", f"{name}={value}"]
    for name, number in options.items():
        words += [] if number is None else [f"--{name}", str(number)]
    return list2cmdline(words) if os.name == "nt" else shlex.join(words)
