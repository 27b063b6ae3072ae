"""`rondel sim`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rondel.cli.charts import MOST_ROWS, show_chart, spell
from rondel.cli.commands import _lab
from rondel.cli.documents import diagnostics_json, print_csv, print_json
from rondel.cli.frame import FAILED, INTERRUPTED
from rondel.cli.options import TARGET_HELP, set_option, target_argument
from rondel.cli.problems import show_problems
from rondel.cli.terminal import Piece, Styled, columns, counted, echo, paragraph, shorten, table

if TYPE_CHECKING:
    from rondel.lab.results import Result
    from rondel.lab.sampling import Found, Simulation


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
@_lab.lab_options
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
    from rondel.cli.target import find_scenario
    from rondel.lab.sampling import simulate

    _lab.check_options(as_json, as_csv, jobs, scheduler)
    if result is not None and precision is None:
        raise click.UsageError("`--result` says what `--precision` is about, so it needs that too.")
    scenario = find_scenario(target, values)
    with _lab.progress_bar() as progress:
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
        return _lab.command_line("run", target, values, seed=played.seed, number=number)

    if played.failure:
        _show_failure(played, replay(played.runs), as_json)
        context.exit(FAILED)
    if html or pictures:
        from rondel.lab import charts, report

        drawn = charts.of_results(played.results)
        _lab.write_files(html, pictures, drawn, lambda: report.of_simulation(played, scenario, drawn))
    if as_json:
        print_json({"scenario": scenario.name, **_document(played, replay)})
    elif as_csv:
        print_csv(_rows(played))
    else:
        _show(scenario.name, played)
    if played.found and not as_json:
        _show_found(played.found, replay, err=as_csv)
    if played.interrupted:
        context.exit(INTERRUPTED)


def _show_failure(played: Simulation, replay: str, as_json: bool) -> None:
    if as_json:
        failed = {"seed": played.seed, "number": played.runs, "replay": replay}
        print_json({**diagnostics_json(played.failure), "failed_run": failed})
        return
    show_problems(played.failure, err=True)
    echo(f"Run {played.runs} is the first that fails. To replay it:", err=True)
    echo(f"  {replay}", err=True)


def _show(name: str, played: Simulation) -> None:
    from rondel.lab import wording

    echo(Styled(name, "bold"))
    paragraph(wording.sampled(played), style="dim")
    for title, result in played.results.items():
        echo()
        if result.mean and result.sort == "number":
            echo(Styled(title, "bold"), ": mean ", Styled(wording.figure(result.mean, False), "bold"))
        else:
            echo(Styled(title, "bold"))
        _show_outcomes(result)


def _show_outcomes(result: Result) -> None:
    from rondel.lab.wording import figure

    if not result.outcomes:
        echo(Styled("  It has too many different values to count each.", "dim"))
    elif result.sort == "number" or len(result.outcomes) > MOST_ROWS:
        show_chart({value: chance.value for value, chance in result.outcomes.items()})
    else:
        rows: list[list[Piece]] = [
            [Styled(shorten(spell(value), columns() // 2), "bold"), figure(chance, True)]
            for value, chance in result.outcomes.items()
        ]
        table(rows, "<>", "  ")


def _show_found(found: Found, replay: Callable[[int], str], err: bool) -> None:
    from rondel.lab.wording import figure

    test = " and ".join(map(str, found.conditions))
    echo(err=err)
    if found.first is None:
        echo(f"No run has {test}.", err=err)
        return
    share = figure(found.chance, True)
    echo(f"{test} in {counted(found.runs, 'run')} ({share}). To replay the first:", err=err)
    echo(f"  {replay(found.first)}", err=err)


def _document(played: Simulation, replay: Callable[[int], str]) -> dict[str, object]:
    document: dict[str, object] = {"method": "sampled", "runs": played.runs, "seed": played.seed}
    if played.interrupted:
        document["interrupted"] = True
    if played.precise is not None:
        document["precision_reached"] = played.precise
    document["results"] = _lab.results_json(played.results, sampled=True)
    if found := played.found:
        document["found"] = {
            "runs": found.runs,
            **_lab.estimate_json("p", found.chance, sampled=True),
            "first": found.first,
            "replay": None if found.first is None else replay(found.first),
        }
    return document


def _rows(played: Simulation) -> Iterator[list[object]]:
    yield ["result", "figure", "value", "estimate", "low", "high", "runs", "seed"]
    for name, result in played.results.items():
        figures = [("mean", None, result.mean)] if result.mean else []
        chances = [("chance", "none" if v is None else v, p) for v, p in result.outcomes.items()]
        for sort, value, estimate in (*figures, *chances):
            yield [name, sort, value, estimate.value, *_lab.interval(estimate), played.runs, played.seed]
