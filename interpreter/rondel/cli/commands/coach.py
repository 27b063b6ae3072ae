"""`rondel coach`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.cli import lab_output
from rondel.cli.documents import print_json
from rondel.cli.lab_options import check_options, jobs_option, scheduler_option
from rondel.cli.main import FAILED, INTERRUPTED
from rondel.cli.options import json_option, new_file_option, seed_option, set_option, target_argument
from rondel.cli.terminal import Styled, echo, paragraph
from rondel.views.advice import advice_json, method, verdict


@click.command(epilog="TARGET is FILE.rules, FILE.rules:Scenario or PACK:Scenario.")
@target_argument
@click.option("--for", "who", required=True, metavar="NAME", help="Whom to coach, as results print the name.")
@click.option("--goal", metavar="TEST", help="What to play for, such as 'rounds<5'; by default, winner=NAME.")
@set_option
@click.option(
    "--trials",
    type=click.IntRange(100),
    metavar="N",
    help="About how many fights the search may take; by default, 2,200. More find smaller gains.",
)
@click.option(
    "--runs",
    type=click.IntRange(1),
    metavar="N",
    help="Fresh runs behind each figure; by default, 500, or more if they are short.",
)
@seed_option
@jobs_option
@scheduler_option
@json_option
@new_file_option("Also write the tactic to this new file.")
@click.pass_context
def command(
    context: click.Context,
    target: str,
    who: str,
    goal: str | None,
    values: dict[str, str],
    trials: int | None,
    runs: int | None,
    seed: int | None,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Search for a better way to play, and print it as a tactic."""
    from rondel import FailedRun
    from rondel.api.saving import write_texts
    from rondel.api.targets import find_scenario

    check_options(as_json, False, jobs, scheduler)
    scenario = find_scenario(target, values)
    try:
        with lab_output.progress_bar() as progress:
            advice = scenario.coach(
                who,
                goal,
                trials=trials,
                runs=runs,
                seed=seed,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
            )
    except FailedRun as run:
        lab_output.show_failure(run, target, values, as_json)
        context.exit(FAILED)
    if not as_json:
        echo(Styled(advice.name, "bold"))
        paragraph(verdict(advice))
        lab_output.show_tactics(advice.tactic or "")
        echo()
        paragraph(method(advice), style="dim")
    if output and advice.tactic:
        write_texts({output: advice.tactic})
    if output:
        echo(f"Wrote {output}" if advice.tactic else f"There is no tactic to write to {output}.", err=True)
    if as_json:
        print_json(advice_json(advice))
    if advice.interrupted:
        context.exit(INTERRUPTED)
