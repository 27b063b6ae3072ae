"""`rondel doc`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.base.words import counted
from rondel.cli.documents import print_json
from rondel.cli.options import json_option
from rondel.cli.terminal import Styled, echo, table


@click.command(short_help="Make a pack's rulebook and gear cards.")
@click.argument("pack", default=".", type=click.Path(readable=False), metavar="[PACK]")
@click.option(
    "-o",
    "--output",
    default="rulebook",
    type=click.Path(readable=False),
    metavar="DIR",
    help="The folder to write in; by default, rulebook.",
)
@click.option("--all", "everything", is_flag=True, help="Take in the packs that it uses, as it changes them.")
@click.option("--source", "unfolded", is_flag=True, help="For authors: add the workings and all source.")
@json_option
def command(pack: str, output: str, everything: bool, unfolded: bool, as_json: bool) -> None:
    """Write a pack as a rulebook in HTML and Markdown, with printable gear cards.

    PACK is a bundled pack's name, a folder, a zip or a file of rules; by default, this folder. A file in
    DIR is only overwritten if this command wrote it and it has not been edited.
    """
    from rondel import load
    from rondel.api.saving import write_book

    if not output:
        raise click.BadParameter("it is empty.", param_hint="-o")
    book = load(pack).doc(everything=everything, unfolded=unfolded)
    files = [str(path) for path in write_book(book.files, Path(output))]
    if as_json:
        print_json({"pack": book.pack, "files": files, "entries": book.entries, "cards": book.cards})
        return
    echo("Wrote the rulebook of ", Styled(book.title, "bold"), ":")
    notes = (
        f"{counted(book.entries, 'entry', 'entries')}; open it in a browser",
        counted(book.cards, "gear card"),
        "Markdown",
    )
    table(list(zip(files, notes, strict=True)), "<<", "  ")
