"""`rondel import`."""

import click

from rondel.cli.documents import print_json
from rondel.cli.options import json_option
from rondel.cli.problems import show_problems
from rondel.cli.terminal import paragraph
from rondel.views.documents import diagnostics_json


@click.command(short_help="Turn a spreadsheet into a file of rules.")
@click.argument("sheet", type=click.Path(readable=False))
@click.option("--kind", required=True, metavar="KIND", help="What each row is, such as `weapon`.")
@click.option(
    "--use",
    "uses",
    multiple=True,
    type=click.Path(readable=False),
    metavar="PACK",
    help="The game or pack that has the kind and the tags, unless FILE's own pack does. May be repeated.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(readable=False),
    metavar="FILE",
    help="The .rules file to write.",
)
@click.option("--tab", metavar="NAME", help="The tab to read, if a workbook has several lists.")
@json_option
def command(
    sheet: str, kind: str, uses: tuple[str, ...], output: str, tab: str | None, as_json: bool
) -> None:
    """Write each row of SHEET, a CSV or .xlsx file, as a thing of one kind.

    The headings are `name`, `text`, `tags` and the kind's fields. FILE is only overwritten if this command
    wrote it and it has not been edited.
    """
    from rondel.api.sheets import import_file

    found = import_file(sheet, kind, tab, uses, output)
    if as_json:
        written = {"file": output, "kind": found.kind, "rows": len(found.names), "replaced": found.replaced}
        print_json(written | diagnostics_json(found.diagnostics))
        return
    show_problems(found.diagnostics, err=True)
    for line in found.told(output):
        paragraph(line)
