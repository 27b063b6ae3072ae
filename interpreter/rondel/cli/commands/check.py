"""`rondel check`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from rondel.base.diagnostics import Diagnostic
from rondel.base.suggest import listing
from rondel.base.words import counted
from rondel.cli.documents import print_json
from rondel.cli.options import json_option, paths_argument
from rondel.cli.problems import annotate, show_problems
from rondel.cli.terminal import Styled, echo
from rondel.views.documents import diagnostics_json

if TYPE_CHECKING:
    from rondel.api import Rules


@click.command(short_help="Find the mistakes in rules.")
@paths_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too. Notes never fail.")
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "github"]),
    default="text",
    help="`github` prints annotations for GitHub Actions.",
)
@json_option
@click.pass_context
def command(
    context: click.Context, paths: Sequence[str], strict: bool, watch: bool, form: str, as_json: bool
) -> None:
    """Find the mistakes in rules, without playing them.

    A PATH is a file, a pack, a zip, a folder of packs or a bundled pack's name; by default, this folder.
    """
    from rondel.api import load_all

    def report(found: list[Rules], diagnostics: list[Diagnostic]) -> bool:
        failing = ("error", "warning") if strict else ("error",)
        failed = any(each.severity in failing for each in diagnostics)
        if as_json:
            print_json(diagnostics_json(diagnostics))
        else:
            (annotate if form == "github" else show_problems)(diagnostics)
            _sum_up(found, diagnostics, failed)
        return failed

    paths = paths or ["."]
    if watch:
        from rondel.api.watching import check_on_every_change

        for checked in check_on_every_change(paths):
            if not as_json:
                click.clear()
            report(*checked)
            echo(Styled("Watching for changes. Press Ctrl-C to stop.", "dim"), err=True)
            sys.stderr.flush()
    context.exit(int(report(*load_all(*paths))))


def _sum_up(found: list[Rules], diagnostics: list[Diagnostic], failed: bool) -> None:
    counts = Counter[str](each.severity for each in diagnostics)
    if counts["error"] or counts["warning"]:
        summary = listing(
            counted(counts[noun], noun) for noun in ("error", "warning", "note") if counts[noun]
        )
        echo(Styled(f"Found {summary}.", "bold red" if failed else "bold yellow"))
    else:
        files = counted(sum(len(rules.pack.sources) for rules in found), "file")
        notes = f" Found {counted(counts['note'], 'note')}." if counts["note"] else ""
        echo(Styled(f"No problems in {files}.", "green"), notes)
