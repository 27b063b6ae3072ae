"""`rondel compare`."""

from __future__ import annotations

from pathlib import Path

import click

from rondel.base.words import counted
from rondel.cli import lab_output
from rondel.cli.comparison import show_comparison
from rondel.cli.documents import print_csv, print_json
from rondel.cli.lab_options import check_options, coach_option, lab_options
from rondel.cli.main import FAILED, INTERRUPTED
from rondel.cli.options import set_option, target_argument
from rondel.cli.problems import show_problems
from rondel.cli.terminal import echo
from rondel.views.comparison import coaching, command_for, comparison_json, comparison_rows
from rondel.views.usage import never_in_play

_EXAMPLES = """TARGET is FILE.rules, FILE.rules:Scenario or PACK:Scenario.

\b
Ways to vary an input or a setting called x:
  --vary x=0..10                  a range; also 'x=0..10 by 2'
  --vary 'x=none, A, [A, B]'      a list; brackets keep several tags together
  --vary 'x=Bleed 1..3'           a tag, with each number in a range
  --vary 'x=every KIND'           also 'every KIND of PACK', 'every ENUM', 'every tag'
  --vary x                        all that it can be, unless it is a number
"""


@click.command(epilog=_EXAMPLES)
@target_argument
@click.option(
    "--vary", multiple=True, metavar="NAME=VALUES", help="An input or setting to sweep. May be repeated."
)
@click.option(
    "--toggle",
    multiple=True,
    metavar="NAME=TAG",
    help="Try an input without and with a tag. May be repeated.",
)
@set_option
@click.option(
    "--result",
    multiple=True,
    metavar="NAME",
    help="The result to compare; by default, the first. A test such as 'winner=Orc' compares its chance. "
    "May be repeated.",
)
@click.option(
    "--against", metavar="OPTION", help="The option that differences are taken from; by default, the first."
)
@click.option("--lower-is-better", is_flag=True, help="The result is a harm or a cost.")
@click.option(
    "--max-states",
    type=click.IntRange(0),
    metavar="N",
    help="Sample a cell whose exact odds need more situations than this at once; by default, 5,000. "
    "0 samples every cell.",
)
@coach_option
@lab_options("2,000 for each sampled cell")
@click.pass_context
def command(
    context: click.Context,
    target: str,
    vary: tuple[str, ...],
    toggle: tuple[str, ...],
    values: dict[str, str],
    result: tuple[str, ...],
    against: str | None,
    lower_is_better: bool,
    max_states: int | None,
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
    """Sweep a scenario's inputs, and compare the results."""
    from rondel.api.targets import find_scenario

    as_csv = as_csv or output is not None
    check_options(as_json, as_csv, jobs, scheduler)
    scenario = find_scenario(target, values)
    with lab_output.progress_bar() as progress:
        comparison = scenario.compare(
            vary,
            toggle,
            result=result,
            against=against,
            lower_is_better=lower_is_better,
            max_states=max_states,
            runs=runs,
            precision=precision,
            seed=seed,
            coach=coach,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if html or pictures:
        lab_output.write_files(html, pictures, comparison)
    failed = [entry.cell for entry in comparison.entries if entry.cell.failure]
    if as_json:
        print_json(comparison_json(comparison, target))
    elif as_csv:
        print_csv(comparison_rows(comparison), output)
        for line in (*never_in_play(comparison), *coaching(comparison)):
            echo(line, err=True)
    else:
        show_comparison(comparison)
    if failed and not as_json:
        show_problems(failed[0].failure, err=True)
        echo(f"{counted(len(failed), 'cell')} failed. To see the first fail again:", err=True)
        echo(f"  {command_for(failed[0], target)}", err=True)
    if failed or comparison.interrupted:
        context.exit(INTERRUPTED if comparison.interrupted else FAILED)
