"""`rondel roll`."""

from __future__ import annotations

import click

from rondel.base.words import in_words
from rondel.cli.documents import print_json
from rondel.cli.options import json_option, seed_option
from rondel.cli.terminal import Styled, echo
from rondel.views.documents import run_json


@click.command()
@click.argument("target", nargs=-1, required=True, metavar="EXPRESSION")
@seed_option
@json_option
def command(target: tuple[str, ...], seed: int | None, as_json: bool) -> None:
    """Roll a dice expression, such as '4d6kh3 + 2'."""
    from rondel import api
    from rondel.cli.playing import line_printer, show_readings
    from rondel.views.readings import readings
    from rondel.views.trace import Teller

    seed = api.fresh_seed() if seed is None else seed
    scenario = api.load_dice(" ".join(target).strip())
    read = readings(scenario.symbol)
    if as_json:
        run = scenario.run(seed)
        print_json(run_json(scenario.name, run.seed, run.results, run.events) | {"read_as": read})
        return
    show_readings(read)
    with Teller(line_printer()) as teller:
        run = scenario.run(seed, on_event=teller.hear)
    echo("total: ", Styled(in_words(run.results["total"]), "bold"))
