"""`rondel run`."""

import click

from rondel.cli.options import seed_option, set_option, target_argument
from rondel.cli.terminal import echo


@click.command()
@target_argument
@set_option
@seed_option
@click.option("--why", is_flag=True)
def command(target: str, values: dict[str, str], seed: int | None, why: bool) -> None:
    """Play a scenario once."""
    from rondel.cli.story import tell
    from rondel.cli.target import find_scenario

    run = find_scenario(target, values).run(seed, on_event=lambda event: tell([event], why=why))
    echo(str(run.results))
