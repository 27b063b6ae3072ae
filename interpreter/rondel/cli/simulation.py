"""A simulation for people, as JSON and as CSV."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from rondel.base.words import in_words
from rondel.cli import lab_output
from rondel.cli.bars import MOST_ROWS, show_chart
from rondel.cli.documents import diagnostics_json, print_json
from rondel.cli.problems import show_problems
from rondel.cli.terminal import Piece, Styled, columns, counted, echo, paragraph, shorten, table

if TYPE_CHECKING:
    from rondel.lab.results import Result
    from rondel.lab.sampling import Found, Simulation


def show_failure(played: Simulation, replay: str, as_json: bool) -> None:
    if as_json:
        failed = {"seed": played.seed, "number": played.runs, "replay": replay}
        print_json({**diagnostics_json(played.failure), "failed_run": failed})
        return
    show_problems(played.failure, err=True)
    echo(f"Run {played.runs} is the first that fails. To replay it:", err=True)
    echo(f"  {replay}", err=True)


def show_simulation(name: str, played: Simulation) -> None:
    from rondel.views import estimates

    echo(Styled(name, "bold"))
    paragraph(estimates.sampled(played), style="dim")
    for title, result in played.results.items():
        echo()
        if result.mean and result.sort == "number":
            echo(Styled(title, "bold"), ": mean ", Styled(estimates.figure(result.mean, False), "bold"))
        else:
            echo(Styled(title, "bold"))
        _show_outcomes(result)


def _show_outcomes(result: Result) -> None:
    from rondel.views.estimates import figure

    if not result.outcomes:
        echo(Styled("  It has too many different values to count each.", "dim"))
    elif result.sort == "number" or len(result.outcomes) > MOST_ROWS:
        show_chart({value: chance.value for value, chance in result.outcomes.items()})
    else:
        rows: list[list[Piece]] = [
            [Styled(shorten(in_words(value), columns() // 2), "bold"), figure(chance, True)]
            for value, chance in result.outcomes.items()
        ]
        table(rows, "<>", "  ")


def show_found(found: Found, replay: Callable[[int], str], err: bool) -> None:
    from rondel.views.estimates import figure

    test = " and ".join(map(str, found.conditions))
    echo(err=err)
    if found.first is None:
        echo(f"No run has {test}.", err=err)
        return
    share = figure(found.chance, True)
    echo(f"{test} in {counted(found.runs, 'run')} ({share}). To replay the first:", err=err)
    echo(f"  {replay(found.first)}", err=err)


def simulation_json(played: Simulation, replay: Callable[[int], str]) -> dict[str, object]:
    document: dict[str, object] = {"method": "sampled", "runs": played.runs, "seed": played.seed}
    if played.interrupted:
        document["interrupted"] = True
    if played.precise is not None:
        document["precision_reached"] = played.precise
    document["results"] = lab_output.results_json(played.results, sampled=True)
    if found := played.found:
        document["found"] = {
            "runs": found.runs,
            **lab_output.estimate_json("p", found.chance, sampled=True),
            "first": found.first,
            "replay": None if found.first is None else replay(found.first),
        }
    return document


def simulation_rows(played: Simulation) -> Iterator[list[object]]:
    yield ["result", "figure", "value", "estimate", "low", "high", "runs", "seed"]
    for name, result in played.results.items():
        figures = [("mean", None, result.mean)] if result.mean else []
        chances = [("chance", "none" if v is None else v, p) for v, p in result.outcomes.items()]
        for sort, value, estimate in (*figures, *chances):
            yield [
                name,
                sort,
                value,
                estimate.value,
                *lab_output.interval(estimate),
                played.runs,
                played.seed,
            ]
