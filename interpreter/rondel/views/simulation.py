"""A simulation in words, as JSON and as rows. `target` is what a command line would call its scenario."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from rondel.base.words import counted
from rondel.views.advice import coaching_json
from rondel.views.commands import command_line
from rondel.views.documents import diagnostics_json
from rondel.views.estimates import estimate_json, figure, interval, results_json
from rondel.views.usage import usage_json

if TYPE_CHECKING:
    from rondel.lab.sampling import FailedRun, Found, Simulation


def method(simulation: Simulation) -> str:
    line = f"Sampled: {counted(simulation.runs, 'run')}, seed {simulation.seed}. ± is the 95% margin."
    if simulation.interrupted:
        return f"{line} Stopped early."
    return (
        f"{line} The runs ran out before the precision was reached." if simulation.precise is False else line
    )


def finding(found: Found) -> str:
    test = " and ".join(map(str, found.conditions))
    if found.first is None:
        return f"No run has {test}."
    return f"{test} in {counted(found.runs, 'run')} ({figure(found.chance, True)})."


def replay(target: str, values: Mapping[str, str], seed: int, number: int) -> str:
    return command_line("run", target, values, seed=seed, number=number)


def failure_json(run: FailedRun, command: str) -> dict[str, object]:
    failed = {"seed": run.seed, "number": run.number, "replay": command}
    failed |= {"tactics": run.tactics} if run.tactics else {}
    return {**diagnostics_json(run.diagnostics), "failed_run": failed}


def simulation_json(played: Simulation, target: str) -> dict[str, object]:
    document: dict[str, object] = {
        "scenario": played.name,
        "method": "sampled",
        "runs": played.runs,
        "seed": played.seed,
    }
    if played.interrupted:
        document["interrupted"] = True
    if played.precise is not None:
        document["precision_reached"] = played.precise
    document["results"] = results_json(played.results, sampled=True)
    document |= {"usage": usage_json(played.usage), **coaching_json(played.coaching)}
    if found := played.found:
        document["found"] = {
            "runs": found.runs,
            **estimate_json("p", found.chance, sampled=True),
            "first": found.first,
            "replay": None
            if found.first is None
            else replay(target, played.values, played.seed, found.first),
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
                *interval(estimate),
                played.runs,
                played.seed,
            ]
