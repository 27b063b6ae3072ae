"""`rondel export`."""

import click

from rondel.cli.documents import print_json
from rondel.cli.options import json_option
from rondel.cli.terminal import echo


@click.command(short_help="Write a pack's gear as a spreadsheet.")
@click.argument("pack", default=".", type=click.Path(readable=False), metavar="[PACK]")
@click.option("--kind", required=True, metavar="KIND", help="What to list, such as `weapon`.")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(readable=False),
    metavar="SHEET",
    help="The .xlsx or .csv file to write.",
)
@click.option("--force", is_flag=True, help="Write over SHEET if it is there.")
@json_option
def command(pack: str, kind: str, output: str, force: bool, as_json: bool) -> None:
    """Write a row for each of a pack's things of one kind, as `rondel import` reads them.

    PACK is a bundled pack's name, a folder, a zip or a file of rules; by default, this folder.
    """
    from rondel.api.sheets import export_file

    found = export_file(pack, kind, output, overwrite=force)
    if as_json:
        print_json({"file": output, "kind": found.kind, "rows": found.rows})
    else:
        echo(*found.told(output))
