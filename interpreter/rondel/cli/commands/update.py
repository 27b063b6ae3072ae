"""`rondel update`."""

import click

from rondel.cli.documents import print_json
from rondel.cli.options import json_option
from rondel.cli.terminal import echo, paragraph


@click.command(short_help="Accept what this pack's dependencies hold now.")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--tag", metavar="TAG", help="Move the one dependency named to this git tag.")
@json_option
def command(names: tuple[str, ...], tag: str | None, as_json: bool) -> None:
    """Accept and lock what the named dependencies, or all of them, hold now, and say what changed in them."""
    from rondel.api.releases import locked, update
    from rondel.diff.notes import Diff, brief, changes_json

    updates = update(names, tag)
    if as_json:
        told = [
            each._asdict() | {"diff": changes_json(d) if isinstance(d, Diff) else None} for each, d in updates
        ]
        print_json({"changes": told})
        return
    for change, diff in updates:
        echo(f"{change}.")
        if isinstance(diff, Diff):
            for line in brief(diff):
                paragraph(line, "  ")
        elif diff:
            paragraph(f"What changed is not known, as {diff}.", "  ")
    if not updates:
        echo("Everything is up to date.")
        for name, pin in locked().items():
            if pin.tag and name in (names or [name]):
                echo(f"  {name} stays at the tag {pin.tag}. For a later one: rondel update {name} --tag TAG")
