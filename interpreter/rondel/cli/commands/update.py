"""`rondel update`."""

import click

from rondel.cli.changes import report_changes
from rondel.cli.options import json_option


@click.command(short_help="Accept what this pack's dependencies hold now.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--tag", metavar="TAG", help="Move the one dependency named to this git tag.")
@json_option
def command(names: tuple[str, ...], tag: str | None, as_json: bool) -> None:
    """Accept and lock what the named dependencies, or all of them, hold now."""
    from rondel.api.project import update

    report_changes(update(names, tag=tag), as_json, if_none="Everything is up to date.")
