"""What `rondel show` prints."""

from __future__ import annotations

import textwrap

from rondel.cli.terminal import Styled, columns, echo, paragraph, shorten, table, width
from rondel.rulebook.book import plural
from rondel.rulebook.entries import Entry, Outline, Place
from rondel.rulebook.overview import PLAYED, Overview
from rondel.views.commands import quoted

_DESCRIBED = (
    "action kind", "action", "procedure", "tag", "rule", "setting", "table", "die", "duration", "tactic",
    "scenario",
)  # fmt: skip
_NAMED = ("kind", "thing", "function", "enum", "record", "state")
# Moments that every procedure has. They are only worth a line when a rule is there.
_MOMENTS = ("on a menu", "ignoring", "added requirements", "start", "end")
_WIDEST_NAME = 28
# The source of these would only repeat what is shown.
_LAID_OUT = (*PLAYED, "kind", "record", "table")
_ADVICE = """\
A rule sees the names above its place, and `when TEST` makes it conditional.
A value also takes =, -=, *=, `is at least` and `is at most`; a step also `before` and `instead of`.
`as ROLE` makes a tag fire for whoever fills that role, from any of their active items.
`as any KIND` makes it an aura."""


def show_pack(pack: Overview, typed: str) -> None:
    echo(Styled(pack.title, "bold"), f" {pack.about['version'] or ''}")
    if description := pack.about["description"]:
        paragraph(str(description))
    if pack.uses:
        paragraph(f"Uses {', '.join(pack.uses)}.")
    if pack.changes:
        _heading("Changes")
        for change in pack.changes:
            after = f": {change.after}" if change.after else ""
            paragraph(f"{change.how} {change.subject} ({change.base}){after}", "  ")
    for sort in _DESCRIBED + _NAMED:
        found = sorted((entry for entry in pack.entries if entry.sort == sort), key=lambda entry: entry.name)
        if not found:
            continue
        _heading(plural(sort))
        if sort in _NAMED:
            _names([entry.name for entry in found])
            continue
        labels = [
            entry.heading.removeprefix(f"{sort} ") if sort in ("tag", "setting") else entry.name
            for entry in found
        ]
        room = min(max(map(width, labels)), _WIDEST_NAME)
        for label, entry in zip(labels, found, strict=True):
            gap = " " * max(room - width(label), 0)
            text = shorten(str(entry.text), max(columns() - width(label + gap) - 4, 10))
            echo("  ", Styled(label, "cyan"), gap, "  ", text)
    for used, names in pack.inherited.items():
        if names:
            _heading(f"Actions and procedures from {used}")
            _names(names)
    echo()
    if pack.inherited:
        paragraph("For all that the packs under it offer, add --all.", style="dim")
    paragraph(
        f"For one of these, and what a rule can attach to: rondel show {quoted(typed)} NAME", style="dim"
    )


def _names(names: list[str]) -> None:
    """Wrap a list without breaking any name."""
    joined = ", ".join(name.replace(" ", "\0") for name in names)
    for line in textwrap.wrap(joined, columns() - 2, break_long_words=False, break_on_hyphens=False):
        echo("  ", line.replace("\0", " "))


def show_entries(entries: list[Entry], *, with_source: bool) -> None:
    for at, entry in enumerate(entries):
        if at:
            echo()
        _entry(entry, with_source)


def _heading(text: str) -> None:
    echo()
    echo(Styled(text, "bold"))


def _entry(entry: Entry, with_source: bool) -> None:
    paragraph(entry.heading, style="bold")
    if entry.text:
        paragraph(str(entry.text))
    if entry.sort in _LAID_OUT:
        echo(Styled(f"{entry.sources[0].file}:{entry.sources[0].line}", "dim"))
    if entry.outline:
        _outline(entry.outline)
    else:
        _details(entry)
    if with_source or entry.sort not in _LAID_OUT:
        for source in entry.sources:
            _heading(f"{source.file}:{source.line}")
            for line in str(source.code).split("\n"):
                echo("  ", line)
    if entry.outline and entry.outline.example:
        _heading("To write a rule here")
        for line in entry.outline.example.split("\n"):
            echo("  ", line)
        echo()
        paragraph(_ADVICE, "  ", "dim")
    facts = [fact for fact in entry.facts if fact.readers != "players"]
    if facts:
        echo()
    for fact in facts:
        paragraph(str(fact.value), Styled(f"{fact.label}: ", "bold"))


def _details(entry: Entry) -> None:
    stats = [[label, str(value)] for label, value in entry.stats.items() if value]
    if stats:
        echo()
        table(stats, "<<", "  ")
    if entry.grid:
        echo()
        headings = [Styled(heading, "dim") for heading in entry.grid.headings]
        table(
            [headings, *([str(cell) for cell in row] for row in entry.grid.rows)], "<" * len(headings), "  "
        )
    if entry.tags or entry.variants:
        echo()
    for usage in entry.tags + entry.variants:
        carriers = f" ({usage.carriers})" if usage.carriers else ""
        paragraph(f"{usage.text}{carriers}", Styled(f"  {usage.name}: ", "cyan"))


def _outline(outline: Outline) -> None:
    if outline.roles:
        _heading("Roles")
        table([[Styled(role.name, "cyan"), role.type, role.note] for role in outline.roles], "<<<", "  ")
    _heading("In running order")
    places = [place for place in outline.places if place.rules or place.sort not in _MOMENTS]
    room = max((len(place.sort) for place in places), default=0)
    for place in places:
        _place(place, room)
    if following := dict.fromkeys(name for place in places for name in place.goes_on_to):
        echo()
        paragraph(", ".join(following), Styled("Goes on to: ", "bold"))


def _place(place: Place, room: int) -> None:
    indent = " " * (room + 6)
    outputs = ", ".join(f"{name}: {of}" for name, of in place.outputs.items())
    calls = ", ".join(place.goes_on_to)
    rest = [
        f"gives {outputs}" if outputs else "",
        place.code if place.sort != "goes on" else f"to {calls}",
        f"(from {place.origin})" if place.origin and place.origin != place.name else "",
    ]
    name = "" if place.sort in _MOMENTS else place.name
    typed = f": {place.type}" if place.type else ""
    more = " " * bool(name) + " ".join(filter(None, rest))
    echo("  ", Styled(place.sort.ljust(room), "dim"), "  ", Styled(name, "cyan"), typed, more)
    if place.text:
        paragraph(place.text, indent)
    if place.rolls:
        paragraph("; ".join(place.rolls), indent)
    if calls and place.sort != "goes on":
        paragraph(f"goes on to {calls}", indent)
    for number, rule in enumerate(place.rules, 1):
        echo(indent, f"{number}. ", Styled(rule.owner, "magenta"), f": {rule.code}")
