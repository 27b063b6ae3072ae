"""`rondel sim`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.cli import lab_output
from rondel.cli.documents import print_csv, print_json
from rondel.cli.lab_options import check_options, coach_option, lab_options
from rondel.cli.main import FAILED, INTERRUPTED
from rondel.cli.options import set_option, target_argument
from rondel.cli.problems import show_problems
from rondel.cli.terminal import echo
from rondel.views.advice import coaching_lines
from rondel.views.commands import TARGET_HELP
from rondel.views.simulation import finding, replay, simulation_json, simulation_rows


@click.command(epilog=TARGET_HELP)
@target_argument
@set_option
@click.option(
    "--find",
    multiple=True,
    metavar="TEST",
    help="Count the runs where a test such as 'winner=Orc' or 'rounds>9' holds, and say how to replay the "
    "first. If repeated, all must hold.",
)
@click.option(
    "--result", multiple=True, metavar="NAME", help="A result that --precision is about. May be repeated."
)
@coach_option
@lab_options("10,000")
@click.pass_context
def command(
    context: click.Context,
    target: str,
    values: dict[str, str],
    find: tuple[str, ...],
    result: tuple[str, ...],
    coach: bool,
    runs: int | None,
    precision: float | None,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    as_csv: bool,
    output: Path | None,
    html: Path | None,
    pictures: Path | None,
) -> None:
    """Play a scenario many times, and sum up its results."""
    from rondel import FailedRun
    from rondel.api.targets import find_scenario
    from rondel.cli.simulation import show_simulation
    from rondel.views.readings import notes_json

    as_csv = as_csv or output is not None
    check_options(as_json, as_csv, jobs, scheduler)
    if result and precision is None:
        raise click.UsageError("`--result` says what `--precision` is about, so it needs that too.")
    scenario = find_scenario(target, values)
    if not as_json:
        show_problems(scenario.notes, err=as_csv)
    try:
        with lab_output.progress_bar() as progress:
            played = scenario.sim(
                runs,
                seed=seed,
                precision=precision,
                result=result,
                find=find,
                coach=coach,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
            )
    except FailedRun as run:
        lab_output.show_failure(run, target, values, as_json)
        context.exit(FAILED)
    if html or pictures:
        lab_output.write_files(html, pictures, played)
    if as_json:
        print_json(simulation_json(played, target) | notes_json(scenario.notes))
    elif as_csv:
        print_csv(simulation_rows(played), output)
        for line in coaching_lines(played.coaching) if played.coaching else ():
            echo(line, err=True)
    else:
        show_simulation(played)
    if (found := played.found) and not as_json:
        echo(err=as_csv)
        adding = lab_output.ADDING if played.coaching and played.coaching.tactics else ""
        echo(finding(found), "" if found.first is None else f" To replay the first{adding}:", err=as_csv)
        if found.first is not None:
            echo(f"  {replay(target, values, played.seed, found.first)}", err=as_csv)
    if played.interrupted:
        context.exit(INTERRUPTED)
