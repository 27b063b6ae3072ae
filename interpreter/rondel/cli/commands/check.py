"""`rondel check`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from rondel.cli.documents import diagnostics_json, print_json
from rondel.cli.options import json_option, paths_argument
from rondel.cli.problems import annotate, show_problems
from rondel.cli.terminal import Styled, counted, echo


@click.command(short_help="Find the mistakes in rules.")
@paths_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "github"]),
    default="text",
    help="`github` prints annotations for GitHub Actions.",
)
@json_option
@click.pass_context
def command(context: click.Context, paths: Sequence[str], strict: bool, form: str, as_json: bool) -> None:
    """Find the mistakes in rules, without playing them.

    A PATH is a file, a pack, a zip or a folder of packs; by default, this folder.
    """
    from rondel import api

    found, diagnostics = api.load_all(*paths or ["."])
    errors = sum(each.severity == "error" for each in diagnostics)
    failed = bool(diagnostics if strict else errors)
    if as_json:
        print_json(diagnostics_json(diagnostics))
    else:
        (annotate if form == "github" else show_problems)(diagnostics)
        counts = {"error": errors, "warning": len(diagnostics) - errors}
        if summary := " and ".join(counted(number, noun) for noun, number in counts.items() if number):
            echo(Styled(f"Found {summary}.", "bold red" if failed else "bold yellow"))
        else:
            files = counted(sum(len(rules.pack.sources) for rules in found), "file")
            echo(Styled(f"No problems in {files}.", "green"))
    context.exit(int(failed))
