"""`rondel new`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.api.starter import RULES, games, write_starter
from rondel.cli.documents import print_json
from rondel.cli.options import json_option
from rondel.cli.terminal import Styled, echo, table
from rondel.views.commands import quoted


@click.command(short_help="Start a pack that already works.")
@click.argument("folder", type=click.Path(readable=False, path_type=Path), metavar="DIR")
@click.option(
    "--game",
    metavar="GAME",
    shell_complete=lambda context, option, typed: [game for game in games() if game.startswith(typed)],
    help=f"Make homebrew for a bundled game: {', '.join(games())}.",
)
@json_option
def command(folder: Path, game: str | None, as_json: bool) -> None:
    """Start a pack in DIR, with a tag, a thing that carries it, a test and a scenario.

    Without --game, it is a tiny game of your own. Nothing is ever overwritten.
    """
    name, files = write_starter(folder, game)
    if as_json:
        print_json({"name": name, "files": [str(file) for file in files]})
        return
    echo("Made the pack ", Styled(name, "bold"), f". Open {folder / RULES} in an editor, and try:")
    steps = {
        f"rondel test {quoted(str(folder))}": "run its tests",
        f"rondel run {quoted(str(folder / RULES))}": "watch its scenario",
        f"rondel odds {quoted(str(folder / RULES))}": "get its exact odds",
    }
    table([[line, Styled(f"# {why}", "dim")] for line, why in steps.items()], "<<", "  ")
