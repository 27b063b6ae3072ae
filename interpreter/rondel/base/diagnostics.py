"""Errors, warnings and notes as data. Nothing here prints."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from rondel.base.source import Source, Span


class Label(NamedTuple):
    """Another place involved in a problem."""

    span: Span
    message: str


class Diagnostic(NamedTuple):
    code: str
    message: str
    span: Span | None = None
    hint: str | None = None
    labels: tuple[Label, ...] = ()
    severity: Literal["error", "warning", "note"] = "error"
    """A warning is certain. A note is about something that may be meant, so it never fails a check."""
    fix: str | None = None
    """Text that mends the problem when it replaces `span`."""

    def to_json(self) -> dict[str, object]:
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            **place_json(self.span),
            "hint": self.hint,
            "related": [{"message": label.message, **place_json(label.span)} for label in self.labels],
        }

    def __str__(self) -> str:
        place = f"{self.span}:{self.span.column}: " if self.span else ""
        return f"{place}{self.message}" + (f" {self.hint}" if self.hint else "")


class RondelError(Exception):
    """The rules could not be loaded or played. `diagnostics` says where and why."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class UsageError(RondelError):
    """The request was wrong, not the rules: a missing path, an unknown scenario, a bad input."""


class Fault(Exception):
    """A problem met by code that does not know its place in the rules; its caller adds that."""

    def __init__(self, code: str, message: str, hint: str | None = None, *labels: Label) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(code, message, None, hint, labels)

    def at(self, span: Span | None) -> Diagnostic:
        return self.diagnostic._replace(span=span)


def explained(error: Exception, hint: str) -> tuple[Diagnostic, ...]:
    """What a front end says of any error. The hint is for one that is Rondel's own fault."""
    match error:
        case RondelError():
            return error.diagnostics
        case Fault():
            return (error.diagnostic,)
        case MemoryError():
            return (Diagnostic("limit", "This machine ran out of memory."),)
    return (
        Diagnostic("internal", f"Rondel itself went wrong ({type(error).__name__}: {error}).", hint=hint),
    )


def how_it_was_read(source: Source) -> list[Diagnostic]:
    """A note on a file that is not Unicode, at the first word that may have been misread."""
    letter = re.search(r"[^\x00-\x7f]\w{0,20}", source.text) if source.is_guessed else None
    if not letter:
        return []
    message = f"This file is not Unicode. It was read as Windows-1252 (Western), which gives `{letter[0]}`."
    hint = "Save it as UTF-8, above all if that is not what you wrote."
    return [Diagnostic("not-unicode", message, Span(source, *letter.span()), hint, severity="note")]


def place_json(span: Span | None) -> dict[str, object]:
    if span is None:
        return {"file": None, "line": None, "column": None}
    return {"file": span.source.path, "line": span.line, "column": span.column}


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sort by place, and drop repeats."""
    unique = {
        (d.span.source.path if d.span else "", d.span.start if d.span else 0, d.code, d.message): d
        for d in diagnostics
    }
    return [unique[key] for key in sorted(unique)]
