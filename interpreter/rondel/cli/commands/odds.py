"""`rondel odds`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.base import limits
from rondel.base.gc import gc_paused
from rondel.base.words import settings_in_words
from rondel.cli.documents import print_csv, print_json
from rondel.cli.options import (
    check_one_format,
    csv_file_option,
    csv_option,
    json_option,
    set_option,
    target_argument,
)
from rondel.cli.terminal import Styled, echo
from rondel.views.commands import TARGET_HELP


@click.command(epilog=TARGET_HELP)
@target_argument
@set_option
@click.option(
    "--depth",
    type=click.IntRange(0),
    metavar="N",
    help="Cut loops, explosions and recursion short after N turns.",
)
@click.option(
    "--max-states",
    type=click.IntRange(1),
    default=limits.STATES,
    metavar="N",
    help=f"Give up past this many situations at once; by default, {limits.STATES:,}.",
)
@click.option("--all", "every_row", is_flag=True, help="List every outcome, however many there are.")
@json_option
@csv_option
@csv_file_option
def command(
    target: str,
    values: dict[str, str],
    depth: int | None,
    max_states: int,
    every_row: bool,
    as_csv: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """Work out the exact odds of a scenario or of dice."""
    from rondel.api.targets import find_scenario
    from rondel.cli.odds import show_odds
    from rondel.cli.playing import show_readings
    from rondel.cli.problems import show_problems
    from rondel.cli.progress import progress
    from rondel.views.odds import odds_json, odds_rows
    from rondel.views.readings import notes_json, readings

    as_csv = as_csv or output is not None
    check_one_format(as_json, as_csv)
    scenario = find_scenario(target, values)
    with progress("Working out the odds") as update, gc_paused(for_good=True):
        odds = scenario.odds(depth, max_states, lambda done: update(f"Working out the odds: {done:,} states"))
    if as_json:
        document, read = odds_json(odds, scenario.symbol.span), readings(scenario.symbol)
        document |= notes_json(scenario.notes)
        print_json({"scenario": scenario.name, **document, **({"read_as": read} if read else {})})
    elif as_csv:
        show_problems(scenario.notes, err=True)
        print_csv(odds_rows(odds), output)
    else:
        changed = settings_in_words(scenario.values)
        echo(
            Styled(scenario.name, "bold"), changed and f" with {changed}", Styled(f" ({odds.method})", "dim")
        )
        show_readings(scenario)
        show_odds(odds, every_row=every_row)
        if not odds.results:
            echo("This scenario reports nothing. Add a line such as `report total = ...`.")
