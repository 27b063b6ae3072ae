"""`rondel show`."""

from __future__ import annotations

import os

import click

from rondel.base.source import normalise
from rondel.cli.documents import print_json
from rondel.cli.options import json_option


@click.command(short_help="List what a pack offers, or describe one part of it.")
@click.argument("pack", default=".", type=click.Path(readable=False), metavar="[PACK]")
@click.argument("words", nargs=-1, metavar="[NAME]")
@click.option("--all", "everything", is_flag=True, help="Also list what the packs that it uses offer.")
@click.option(
    "--source",
    "with_source",
    is_flag=True,
    help="Also print the source of an action, procedure, kind or table.",
)
@json_option
def command(pack: str, words: tuple[str, ...], everything: bool, with_source: bool, as_json: bool) -> None:
    """List what a pack offers, or with NAME (or PACK:NAME), describe one part of it.

    PACK is a bundled pack's name, a folder, a zip or a file of rules; by default, this folder. For an
    action you get its roles, values, steps and choices in running order, with the rules attached to each in
    firing order.
    """
    from rondel import load
    from rondel.cli import lookup
    from rondel.rulebook.overview import overview_json

    path, colon, start = pack.rpartition(":")
    if colon and path and not os.path.exists(pack) and not {"/", "\\"} & set(start):
        pack, words = path, (start, *words)
    name = normalise(" ".join(words)).strip()
    found = load(pack).show(name, everything=everything)
    if as_json:
        print_json(overview_json(found, only_entries=bool(name)))
    elif name:
        lookup.show_entries(found.entries, with_source=with_source)
    else:
        lookup.show_pack(found, pack)
