"""`rondel fetch`."""

import click

from rondel.cli.changes import report_changes
from rondel.cli.options import json_option


@click.command(short_help="Download this pack's locked dependencies.")
@json_option
def command(as_json: bool) -> None:
    """Download what pack.lock names and this machine lacks. Run it after cloning a pack."""
    from rondel.api.project import fetch

    report_changes(fetch(), as_json, if_none="Everything is here already.")
