"""Shows diagnostics: with their source lines for people, or as annotations for GitHub."""

from __future__ import annotations

from collections.abc import Iterable

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Span
from rondel.cli.terminal import Styled, columns, echo, glyph, paragraph, safe, width

_COLOURS = {"error": "red", "warning": "yellow", "note": "blue"}


def show_problems(diagnostics: Iterable[Diagnostic], *, err: bool = False) -> None:
    """Print each, with a blank line after any that quotes source."""
    for diagnostic in diagnostics:
        _show(diagnostic, err)


def _show(diagnostic: Diagnostic, err: bool) -> None:
    colour = _COLOURS[diagnostic.severity]
    title = Styled(f"{diagnostic.severity}[{diagnostic.code}]: ", f"bold {colour}")
    paragraph(diagnostic.message, title, "bold", err=err)
    places = [(diagnostic.span, "", "^", colour)] if diagnostic.span else []
    places += [(label.span, label.message, "-", "cyan") for label in diagnostic.labels]
    margin = max((len(str(span.line)) for span, *_ in places), default=0) + 1
    for at, (span, message, mark, style) in enumerate(places):
        corner = glyph("├─", "|-") if at else glyph("┌─", ",-")
        echo(Styled(f"{'':{margin}} {corner} ", "dim"), f"{span}:{span.column}", err=err)
        _quote(span, message, mark, style, margin, err)
    if diagnostic.hint:
        paragraph(diagnostic.hint, Styled(f"{'':{margin}} hint: ", "bold cyan"), err=err)
    if places:
        echo(err=err)


def _quote(span: Span, message: str, mark: str, style: str, margin: int, err: bool) -> None:
    line, start = span.source.lines[span.line - 1], span.column - 1
    end = start + span.first_line.end - span.start
    room = columns(err) - margin - 3
    before, marked, after = _window(line[:start], line[start:end], line[end:], room)
    bar = glyph("│", "|")
    echo(Styled(f"{span.line:>{margin}} {bar} ", "dim"), before, Styled(marked, style), after, err=err)
    gutter = Styled(f"{'':{margin}} {bar} ", "dim")
    underline = " " * width(before) + mark * max(1, width(marked))
    if width(f"{underline} {message}") <= room or not message:
        echo(gutter, Styled(f"{underline} {message}".rstrip(), style), err=err)
    else:
        echo(gutter, Styled(underline, style), err=err)
        paragraph(message, gutter, style, err=err)


def _window(before: str, marked: str, after: str, room: int) -> tuple[str, str, str]:
    """As much of a line as fits, keeping the start of the marked part in view."""
    dots = glyph("…", "...")

    def fit(text: str, cells: int, *, keep_end: bool = False) -> str:
        if len(text) <= cells and width(text) <= cells:
            return text
        kept = ""
        for letter in reversed(text) if keep_end else text:
            if width(kept + letter + dots) > cells:
                break
            kept += letter
        return dots + kept[::-1] if keep_end else kept + dots

    rest = width((marked + after)[:room])
    wanted = min(rest, max(width(marked[:room]) + len(dots), room // 2), room * 3 // 4)
    before = fit(before, room - wanted, keep_end=True)
    left = room - width(before)
    shown = fit(marked, left - (len(dots) if after else 0))
    return before, shown, fit(after, left - width(shown)) if shown == marked else ""


def annotate(diagnostics: Iterable[Diagnostic]) -> None:
    """Print GitHub's workflow commands, which mark the lines in a pull request."""
    for each in diagnostics:
        place: dict[str, object] = {}
        if each.span:
            span = each.span.first_line
            end = span.column + span.end - span.start
            place = {"file": span.source.path, "line": span.line, "col": span.column, "endColumn": end}
        properties = ",".join(
            f"{key}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for key, value in {**place, "title": each.code}.items()
        )
        lines = [each.message, *(f"{label.span}: {label.message}" for label in each.labels), each.hint]
        level = "notice" if each.severity == "note" else each.severity
        echo(f"::{level} {properties}::" + _escape("\n".join(filter(None, lines))))


def _escape(text: str) -> str:
    return "%0A".join(safe(line).replace("%", "%25") for line in text.split("\n"))
