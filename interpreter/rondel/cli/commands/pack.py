"""`rondel pack`."""

from __future__ import annotations

import click

from rondel.base.diagnostics import RondelError
from rondel.base.words import counted
from rondel.cli.documents import print_json
from rondel.cli.main import FAILED
from rondel.cli.options import json_option
from rondel.cli.terminal import Styled, echo
from rondel.views.documents import diagnostics_json


@click.command(short_help="Check, test and zip a pack, to share it.")
@click.argument("folder", default=".", type=click.Path(readable=False), metavar="[DIR]")
@click.option(
    "-o",
    "--output",
    type=click.Path(readable=False),
    metavar="FILE",
    help="The zip to write; by default, NAME-VERSION.zip.",
)
@json_option
@click.pass_context
def command(context: click.Context, folder: str, output: str | None, as_json: bool) -> None:
    """Check and test a pack, then zip it with the packs that it needs.

    DIR is the pack's folder; by default, this one. The same rules give the same bytes.
    """
    from rondel.api import load_sound
    from rondel.api.project import own_pack, write_archive
    from rondel.base.suggest import listing
    from rondel.cli import testing
    from rondel.cli.problems import show_problems

    found = load_sound(own_pack(folder).path)
    warnings = [each for rules in found for each in rules.diagnostics]
    results = [result for rules in found for result in rules.test()]
    problems = [problem for result in results for problem in result.problems]
    if problems and as_json:
        raise RondelError(*problems)
    if not as_json:
        show_problems(warnings, err=True)
        testing.show_results(results)
        testing.show_tally(results)
    if problems:
        echo("Nothing was written, because a pack's tests must pass first.")
        context.exit(FAILED)
    archive = write_archive(folder, output)
    if as_json:
        written = {"archive": str(archive.path), "files": archive.files, "carried": archive.carried}
        print_json({**written, "passed": len(results), **diagnostics_json(warnings)})
    else:
        carried = f", with {listing(archive.carried)} inside" if archive.carried else ""
        echo(
            "Wrote ", Styled(str(archive.path), "bold"), f": {counted(len(archive.files), 'file')}{carried}."
        )
