"""`rondel roll`."""

from __future__ import annotations

import click

from rondel.base.words import in_words
from rondel.cli.documents import print_json
from rondel.cli.options import json_option, seed_option
from rondel.cli.terminal import Styled, echo


@click.command()
@click.argument("target", nargs=-1, required=True, metavar="EXPRESSION")
@seed_option
@json_option
def command(target: tuple[str, ...], seed: int | None, as_json: bool) -> None:
    """Roll a dice expression, such as '4d6kh3 + 2'."""
    from rondel import api
    from rondel.cli import playing
    from rondel.runtime.chance import Seeded
    from rondel.views.trace import Teller

    seed = api.fresh_seed() if seed is None else seed
    scenario = api.load_dice(" ".join(target).strip())
    readings = playing.readings(scenario)
    if as_json:
        print_json(playing.run_json(scenario, scenario.run(seed)) | {"read_as": readings})
        return
    playing.show_readings(readings.items())
    with Teller() as teller:
        run = scenario.run(seed, chance=teller.overhear(Seeded(seed)), on_event=teller.hear)
    echo("total: ", Styled(in_words(run.results["total"]), "bold"))
