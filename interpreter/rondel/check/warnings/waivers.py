"""`# allow: CODE` waives a warning or note on its line, on the next, or in the declaration that it heads."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Source, Span
from rondel.base.suggest import closest, did_you_mean
from rondel.check.checker import Checker
from rondel.syntax.cache import parse_cached

WAIVABLE = (
    "empty-tag", "endless-loop", "hides-name", "idle-ranking", "impossible-roll", "never-done", "never-fires",
    "unranked", "unused-parameter",
)  # fmt: skip
NOTES = (
    "changes-total", "compares-total", "copy-order", "counted-copy", "every-copy", "hides-newer",
    "idle-carrier", "idle-label", "never-chosen", "never-counted", "not-unicode", "older-copy",
    "other-reading", "same-bearer", "spent-reroll", "split-explosion", "unranked-newer", "unshown",
)  # fmt: skip

_WAIVER = re.compile(
    r"""^(?:[^"“”„`\#\n]|["“”„](?:[^"“”\\\n]|\\.)*+["“”]|`[^`\n]*+`)*+
        \#\s*allow:[^\S\n]*(?P<codes>[\w-]+(?:,[^\S\n]*[\w-]+)*)""",
    re.MULTILINE | re.VERBOSE,
)


def apply(checker: Checker) -> None:
    program = checker.program
    covering: dict[tuple[Source, int, str], list[Span]] = {}
    idle: dict[Span, None] = {}
    for source in program.pack.sources:
        for code, lines in _waivers(source):
            idle[code] = None
            for line in lines:
                covering.setdefault((source, line, code.text), []).append(code)
    kept: list[Diagnostic] = []
    for problem in program.diagnostics:
        span = problem.span if problem.severity != "error" else None
        waivers = covering.get((span.source, span.line, problem.code), []) if span else []
        for waiver in waivers:
            idle.pop(waiver, None)
        if not waivers:
            kept.append(problem)
    program.diagnostics = kept
    for code in () if program.errors else idle:
        if code.text in WAIVABLE:
            checker.warn(
                "idle-waiver", code, f"There is no `{code.text}` warning here to allow.", "Remove it."
            )
        elif code.text in NOTES:
            # Only a note, or a pack would start to fail when Rondel learns that a note was needless.
            checker.note("idle-waiver", code, f"There is no `{code.text}` note here to allow.", "Remove it.")
        else:
            hint = did_you_mean(closest(code.text, WAIVABLE + NOTES)) or "`rondel explain` lists them."
            checker.warn("idle-waiver", code, f"No warning or note is called `{code.text}`.", hint)


def _waivers(source: Source) -> Iterator[tuple[Span, range]]:
    """Each waived code, and the numbers of the lines that it covers."""
    if "allow:" not in source.text:
        return
    ends = {node.span.line: source.position(node.span.end)[0] for node in parse_cached(source).declarations}
    for waiver in _WAIVER.finditer(source.text):
        line = bisect_right(source.line_starts, waiver.start())
        while line < len(source.lines) and source.lines[line - 1].lstrip().startswith("#"):
            line += 1
        for code in re.compile(r"[\w-]+").finditer(source.text, *waiver.span("codes")):
            yield Span(source, *code.span()), range(line, ends.get(line, line) + 1)
