"""`rondel explain`."""

from __future__ import annotations

import re
from itertools import groupby
from typing import TYPE_CHECKING

import click

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.base.suggest import closest, did_you_mean
from rondel.cli.documents import print_json
from rondel.cli.options import json_option
from rondel.cli.terminal import Styled, echo, paragraph

if TYPE_CHECKING:
    from rondel.catalogue import Entry


def _complete(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from rondel.catalogue import entries

    return [code for code in entries() if code.startswith(typed)]


@click.command(short_help="Say what an error, warning or note means.")
@click.argument("code", required=False, shell_complete=_complete)
@json_option
def command(code: str | None, as_json: bool) -> None:
    """Say what an error, warning or note means, with a wrong and a right example.

    CODE is the word in its brackets, such as unknown-name. Without one, all are listed.
    """
    from rondel.catalogue import entries

    known = entries()
    if code is None and as_json:
        print_json({"codes": [entry._asdict() for entry in known.values()]})
    elif code is None:
        _list(list(known.values()))
    elif as_json:
        print_json(_find(code, known)._asdict())
    else:
        _show(_find(code, known))


def _find(typed: str, known: dict[str, Entry]) -> Entry:
    code = re.sub(r"^\w*\[|\]:?$", "", typed.strip()).lower().replace("_", "-")
    if code not in known:
        meant = closest(code, known) or next((each for each in known if code and code in each), None)
        hint = did_you_mean(meant) or "Run `rondel explain` to list them."
        raise UsageError(Diagnostic("usage", f"No error, warning or note has the code `{typed}`.", hint=hint))
    return known[code]


def _list(entries: list[Entry]) -> None:
    margin = max(len(entry.code) for entry in entries) + 2
    for group, members in groupby(entries, lambda entry: entry.group):
        echo(Styled(group, "bold"))
        for entry in members:
            paragraph(entry.summary, f"  {entry.code:{margin}}")
        echo()
    echo("Run `rondel explain CODE` for an example.")


def _show(entry: Entry) -> None:
    paragraph(entry.summary, Styled(f"{entry.code}: ", "bold"), "bold")
    echo()
    paragraph(entry.details)
    parts = (
        ("Given", entry.given, "bold"),
        ("Wrong", entry.wrong, "bold red"),
        ("Right", entry.right, "bold green"),
    )
    for title, text, style in parts:
        if text:
            echo()
            echo(Styled(f"{title}:", style))
            for line in text.split("\n"):
                echo(f"    {line}".rstrip())
