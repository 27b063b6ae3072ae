"""`rondel sim`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.cli import lab_output
from rondel.cli.documents import print_csv, print_json
from rondel.cli.lab_options import check_options, lab_options
from rondel.cli.main import FAILED, INTERRUPTED
from rondel.cli.options import TARGET_HELP, set_option, target_argument
from rondel.cli.simulation import show_failure, show_found, show_simulation, simulation_json, simulation_rows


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
@click.option("--result", metavar="NAME", help="The one result that --precision is about.")
@lab_options("10,000")
@click.pass_context
def command(
    context: click.Context,
    target: str,
    values: dict[str, str],
    find: tuple[str, ...],
    result: str | None,
    runs: int | None,
    precision: float | None,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    as_csv: bool,
    html: Path | None,
    pictures: Path | None,
) -> None:
    """Play a scenario many times, and sum up its results."""
    from rondel.api.targets import find_scenario
    from rondel.lab.sampling import simulate

    check_options(as_json, as_csv, jobs, scheduler)
    if result is not None and precision is None:
        raise click.UsageError("`--result` says what `--precision` is about, so it needs that too.")
    scenario = find_scenario(target, values)
    with lab_output.progress_bar() as progress:
        played = simulate(
            scenario,
            runs,
            seed=seed,
            precision=precision,
            result=result,
            find=find,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )

    def replay(number: int) -> str:
        return lab_output.command_line("run", target, values, seed=played.seed, number=number)

    if played.failure:
        show_failure(played, replay(played.runs), as_json)
        context.exit(FAILED)
    if html or pictures:
        from rondel.views import charts, report

        drawn = charts.of_results(played.results)
        lab_output.write_files(html, pictures, drawn, lambda: report.of_simulation(played, scenario, drawn))
    if as_json:
        print_json({"scenario": scenario.name, **simulation_json(played, replay)})
    elif as_csv:
        print_csv(simulation_rows(played))
    else:
        show_simulation(scenario.name, played)
    if played.found and not as_json:
        show_found(played.found, replay, err=as_csv)
    if played.interrupted:
        context.exit(INTERRUPTED)
