"""`rondel remove`."""

import click

from rondel.cli.changes import report_changes
from rondel.cli.options import json_option


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@json_option
def command(names: tuple[str, ...], as_json: bool) -> None:
    """Make this pack stop depending on others."""
    from rondel.api.project import remove

    report_changes(remove(names), as_json)
