"""`rondel add`."""

import click

from rondel.cli.changes import report_changes
from rondel.cli.options import json_option


@click.command(short_help="Make this pack depend on another.")
@click.argument("source", type=click.Path(readable=False))
@click.option("--tag", metavar="TAG", help="The git tag to take; by default, the highest version.")
@click.option("--name", metavar="NAME", help="The pack to take, if SOURCE holds several.")
@json_option
def command(source: str, tag: str | None, name: str | None, as_json: bool) -> None:
    """Make the pack that you are in depend on another, and lock it.

    SOURCE is a bundled pack's name, a folder, a zip or a git address.
    """
    from rondel.api.project import add

    report_changes(add(source, tag=tag, name=name), as_json, if_none="This pack already depends on it.")
