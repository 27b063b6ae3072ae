"""`rondel test`."""

from __future__ import annotations

from collections.abc import Sequence

import click

from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.cli.documents import print_json
from rondel.cli.options import json_option, paths_argument
from rondel.cli.terminal import echo
from rondel.views.documents import tests_json


@click.command(short_help="Run the tests written in rules.")
@paths_argument
@click.option(
    "-k",
    "--match",
    multiple=True,
    metavar="TEXT",
    help="Run only the tests whose names hold this. May be repeated.",
)
@click.option(
    "-v", "--verbose", is_flag=True, help="List the tests that pass too, and tell long traces whole."
)
@click.option("--coverage", is_flag=True, help="List the rules and branches that no test reached.")
@json_option
@click.pass_context
def command(
    context: click.Context,
    paths: Sequence[str],
    match: Sequence[str],
    verbose: bool,
    coverage: bool,
    as_json: bool,
) -> None:
    """Run the tests written in rules.

    A PATH is a file, a pack, a zip, a folder of packs or a bundled pack's name; by default, this folder.
    """
    from rondel.api import load_sound
    from rondel.cli import testing
    from rondel.views.coverage import coverage_json, reach

    found = load_sound(*paths or ["."])
    results = [result for rules in found for result in rules.test(match)]
    for text in filter(None, match):
        if not any(text.casefold() in result.name.casefold() for result in results):
            raise UsageError(Diagnostic("usage", f"No test has `{text}` in its name."))
    covered = reach([rules.program for rules in found], results) if coverage else []
    if as_json:
        print_json(tests_json(results) | (coverage_json(covered) if coverage else {}))
    else:
        testing.show_results(results, verbose=verbose)
        testing.show_coverage(covered)
        if not results:
            echo('There are no tests here. One starts with `test "what it shows":`.')
        testing.show_tally(results)
    context.exit(int(not all(result.passed for result in results)))
