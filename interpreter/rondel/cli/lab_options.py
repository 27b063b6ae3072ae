"""The options that `sim`, `compare`, `coach` and `price` share."""

from __future__ import annotations

from collections.abc import Callable
from math import isfinite
from pathlib import Path

import click

from rondel.cli.options import (
    F,
    check_one_format,
    csv_file_option,
    csv_option,
    ending_in,
    json_option,
    seed_option,
)


def _precision(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        margin = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        margin = 0
    if not (isfinite(margin) and margin > 0):
        raise click.BadParameter(f"`{text}` is not a margin above 0, such as 0.05 or 1%.")
    return margin


jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes to use; by default, one for each core. It never changes a result.",
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Do the work on the Dask cluster at this address."
)
coach_option = click.option(
    "--coach", is_flag=True, help="First coach each side in turn, and play with the tactics that are found."
)
_OPTIONS = (
    click.option(
        "--precision",
        metavar="MARGIN",
        callback=_precision,
        help="Play until the 95% margin is this small, such as 0.05, or 1% for a chance.",
    ),
    seed_option,
    jobs_option,
    scheduler_option,
    json_option,
    csv_option,
    csv_file_option,
    click.option(
        "--html",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=ending_in(".html", ".htm"),
        help="Also write a report with charts, as one page.",
    ),
    click.option(
        "--pictures",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="DIR",
        help="Also write each chart as an SVG file.",
    ),
)


def lab_options(usual_runs: str) -> Callable[[F], F]:
    """`usual_runs` tells the help how many runs the command plays unless asked."""
    runs_option = click.option(
        "--runs",
        type=click.IntRange(1),
        metavar="N",
        help=f"Runs to play; by default, {usual_runs}. With --precision, the most to play.",
    )

    def decorate(command: F) -> F:
        for option in reversed((runs_option, *_OPTIONS)):
            command = option(command)
        return command

    return decorate


def check_options(as_json: bool, as_csv: bool, jobs: int | None, scheduler: str | None) -> None:
    check_one_format(as_json, as_csv)
    if jobs is not None and scheduler is not None:
        raise click.UsageError("Give `--jobs` or `--scheduler`, not both: a cluster uses all its workers.")
