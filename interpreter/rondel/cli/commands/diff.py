"""`rondel diff`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.cli.documents import print_json
from rondel.cli.lab_options import jobs_option
from rondel.cli.lab_output import progress_bar
from rondel.cli.options import json_option, new_file_option
from rondel.cli.terminal import Styled, echo, paragraph


@click.command(short_help="Say what changed between two releases of a pack.")
@click.argument("old", type=click.Path(readable=False))
@click.argument("new", type=click.Path(readable=False))
@click.option("--markdown", "as_markdown", is_flag=True, help="Print release notes in Markdown.")
@new_file_option("Write those notes to this new file instead.")
@click.option("--no-odds", is_flag=True, help="Do not play the scenarios that both have.")
@click.option(
    "--runs",
    type=click.IntRange(1),
    default=2_000,
    metavar="N",
    help="Runs of each scenario that is too large for exact odds; by default, 2,000.",
)
@click.option("--seed", type=int, default=1, metavar="N", help="For those runs; by default, 1.")
@jobs_option
@json_option
def command(
    old: str,
    new: str,
    as_markdown: bool,
    output: Path | None,
    no_odds: bool,
    runs: int,
    seed: int,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Say what was added, changed and removed, how the odds moved, and which version that needs.

    OLD and NEW are each a folder, a zip, a file of rules, a git tag of the pack's own repository, or
    ADDRESS@TAG.
    """
    from rondel.api.releases import diff
    from rondel.api.saving import write_texts
    from rondel.diff import notes

    if as_json and as_markdown:
        raise click.UsageError("Give `--json` or `--markdown`, not both.")
    with progress_bar() as progress:
        found = diff(old, new, runs=None if no_odds else runs, seed=seed, jobs=jobs, progress=progress)
    if output:
        write_texts({output: notes.markdown(found)})
        echo(f"Wrote {output}", err=True)
    if as_json:
        print_json(notes.diff_json(found))
    elif output:
        echo(notes.verdict(found))
    elif as_markdown:
        for line in notes.markdown(found).splitlines():
            echo(line)
    else:
        echo(Styled(found.title, "bold"))
        for heading, items in notes.sections(found):
            echo()
            echo(Styled(heading, "bold"))
            for item in items:
                paragraph(": ".join(filter(None, item[:2])), "  - ")
                for line in item.lines:
                    echo("      ", Styled(line, "green" if line.startswith("+") else "red"))
        echo()
        paragraph(notes.verdict(found))
