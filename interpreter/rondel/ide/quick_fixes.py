"""The fixes that diagnostics carry, each with a title to choose it by."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Span
from rondel.ide.workspace import View


class QuickFix(NamedTuple):
    title: str
    diagnostic: Diagnostic
    span: Span
    text: str


def quick_fixes(view: View, start: int, end: int) -> Iterator[QuickFix]:
    """Those that touch a stretch of the document."""
    for diagnostic in view.diagnostics:
        span, fix = diagnostic.span, diagnostic.fix
        if span is None or fix is None or span.source is not view.source:
            continue
        if span.start <= end and start <= span.end:
            title = f"Change to `{fix}`" if span.text else f"Add `{fix.strip()}`"
            yield QuickFix(title if fix else f"Remove `{span.text}`", diagnostic, span, fix)
