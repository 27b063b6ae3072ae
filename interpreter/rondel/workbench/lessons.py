"""The tutorial and the cookbook, made from the manual's own pages."""

from __future__ import annotations

import re
import shlex

from markdown_it import MarkdownIt

from rondel.base.resources import data_folder

_LESSONS = {"tutorial.md": "cruel.rules", "cookbook.md": "cookbook.rules"}
_PANELS = {"odds": "odds", "run": "story", "test": "tests", "compare": "lab"}
_FOR_A_TERMINAL = re.compile(r"^> \*\*In a terminal.*\n(>.*\n)*", re.MULTILINE)


def lessons() -> list[dict[str, object]]:
    return [_lesson(*each) for each in _LESSONS.items()]


def _lesson(page: str, file: str) -> dict[str, object]:
    """A page of the manual, cut at each block of rules and at each command that has a panel."""
    markdown = MarkdownIt("js-default")
    tokens = markdown.parse(_FOR_A_TERMINAL.sub("", (data_folder("docs") / page).read_text("utf-8")))
    parts: list[dict[str, object]] = []
    start = 3  # After the title.
    for at, token in enumerate(tokens):
        is_rules = token.type == "fence" and token.info in ("rules", "rules continued")
        shown = _shown(token.content) if token.type == "fence" and token.info == "shell-session" else None
        if is_rules or shown:
            html = markdown.renderer.render(tokens[start : at + 1], markdown.options, {})
            parts.append({"html": html, "rules": token.content if is_rules else None, "shown": shown})
            start = at + 1
    parts.append({"html": markdown.renderer.render(tokens[start:], markdown.options, {})})
    return {"title": tokens[1].content, "file": file, "parts": parts}


def _shown(session: str) -> dict[str, object] | None:
    """What a command in the manual looks at."""
    _, _, command, target, *rest = shlex.split(session.partition("\n")[0])
    given = dict(zip(rest[::2], rest[1::2], strict=False))
    if command not in _PANELS:
        return None
    return {
        "panel": _PANELS[command],
        "scenario": target.partition(":")[2] or None,
        "values": dict([given["--set"].split("=")]) if "--set" in given else {},
        "seed": int(given.get("--seed", 1)),
        "vary": given.get("--vary"),
    }
