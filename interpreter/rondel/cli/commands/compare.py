"""`rondel compare`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rondel.cli.commands import _lab
from rondel.cli.documents import diagnostics_json, print_csv, print_json
from rondel.cli.frame import FAILED, INTERRUPTED
from rondel.cli.options import set_option, target_argument
from rondel.cli.problems import show_problems
from rondel.cli.terminal import Piece, Styled, columns, counted, echo, paragraph, plain, shorten, table, width

if TYPE_CHECKING:
    from rondel.lab.comparing import Cell, Comparison, Entry

_EXAMPLES = """TARGET is FILE.rules, FILE.rules:Scenario or PACK:Scenario.

\b
Ways to vary an input or a setting called x:
  --vary x=0..10                  a range; also 'x=0..10 by 2'
  --vary 'x=none, A, [A, B]'      a list; brackets keep several tags together
  --vary 'x=every KIND'           also 'every KIND of PACK', 'every ENUM', 'every tag'
  --vary x                        all that it can be, unless it is a number
"""


@click.command(epilog=_EXAMPLES)
@target_argument
@click.option("--vary", multiple=True, metavar="NAME=VALUES", help="An input to sweep. May be repeated.")
@click.option(
    "--toggle",
    multiple=True,
    metavar="NAME=TAG",
    help="Try an input without and with a tag. May be repeated.",
)
@set_option
@click.option(
    "--result",
    metavar="NAME",
    help="The result to compare: by default the first. A test such as 'winner=Orc' compares its chance.",
)
@click.option("--against", metavar="OPTION", help="What differences are taken from: by default the first.")
@click.option("--lower-is-better", is_flag=True, help="The result is a harm or a cost.")
@click.option(
    "--max-states",
    type=click.IntRange(0),
    metavar="N",
    help="Sample a cell whose exact odds need more situations than this. 0 samples every cell.",
)
@_lab.lab_options
@click.pass_context
def command(
    context: click.Context,
    target: str,
    vary: tuple[str, ...],
    toggle: tuple[str, ...],
    values: dict[str, str],
    result: str | None,
    against: str | None,
    lower_is_better: bool,
    max_states: int | None,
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
    """Sweep a scenario's inputs, and compare the results."""
    from rondel.cli.target import find_scenario
    from rondel.lab.comparing import AFFORDABLE_STATES, compare

    _lab.check_options(as_json, as_csv, jobs, scheduler)
    scenario = find_scenario(target, values)
    with _lab.progress_bar() as progress:
        comparison = compare(
            scenario,
            vary,
            toggle,
            result=result,
            against=against,
            lower_is_better=lower_is_better,
            max_states=AFFORDABLE_STATES if max_states is None else max_states,
            runs=runs,
            precision=precision,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if html or pictures:
        from rondel.lab import charts, report

        drawn = charts.of_comparison(comparison)
        _lab.write_files(html, pictures, drawn, lambda: report.of_comparison(comparison, scenario, drawn))
    failed = [entry.cell for entry in comparison.entries if entry.cell.failure]
    if as_json:
        problems = dict.fromkeys(problem for cell in failed for problem in cell.failure)
        print_json(_document(comparison, target) | (diagnostics_json(problems) if failed else {}))
    elif as_csv:
        print_csv(_rows(comparison))
    else:
        _show(comparison)
    if failed and not as_json:
        show_problems(failed[0].failure, err=True)
        echo(f"{counted(len(failed), 'cell')} failed. To see the first fail again:", err=True)
        echo(f"  {_again(failed[0], target)}", err=True)
    if failed or comparison.interrupted:
        context.exit(INTERRUPTED if comparison.interrupted else FAILED)


def _again(cell: Cell, target: str) -> str:
    """The command that gives this cell's results, or its failure."""
    values = cell.scenario.values
    if cell.seed is None:
        return _lab.command_line("odds", target, values)
    if cell.failure:
        return _lab.command_line("run", target, values, seed=cell.seed, number=cell.runs)
    return _lab.command_line("sim", target, values, seed=cell.seed, runs=cell.runs)


def _show(comparison: Comparison) -> None:
    from rondel.lab import wording

    echo(Styled(comparison.name, "bold"), f": {comparison.measure}")
    echo()
    layouts = _across(comparison), _down(comparison)
    rows, align = next((each for each in layouts if comparison.others and _fits(each[0])), layouts[1])
    table(rows, align, "  ")
    echo()
    for line in wording.methods(comparison):
        paragraph(line, style="dim")
    for line in wording.findings(comparison):
        paragraph(line)


def _fits(rows: list[list[Piece]]) -> bool:
    return (
        sum(max(width(plain(cell)) for cell in column) + 2 for column in zip(*rows, strict=True)) < columns()
    )


def _label(text: str) -> Styled:
    return Styled(shorten(text, max(12, columns() // 3)), "bold")


def _figures(comparison: Comparison, entry: Entry) -> list[Piece]:
    from rondel.lab import wording

    style = {1: "green", 0: "dim", -1: "red"}[wording.gain(comparison, entry)]
    return [wording.entry_figure(comparison, entry), Styled(wording.entry_change(comparison, entry), style)]


def _across(comparison: Comparison) -> tuple[list[list[Piece]], str]:
    """A column for each option, and beside it the difference."""
    options = comparison.options
    head: list[Piece] = [Styled(axis.name, "dim") for axis in comparison.others]
    for option in options.options:
        head.append(_label(f"{options.name} {option}" if options.is_numeric else option))
        head += [Styled("change", "dim")] * (option != comparison.baseline)
    rows = [head]
    for labels, row in comparison.rows.items():
        rows.append(list(map(_label, labels)))
        for option, entry in row.items():
            rows[-1] += _figures(comparison, entry)[: 1 if option == comparison.baseline else 2]
    return rows, ("<" * len(comparison.others)).ljust(len(head), ">")


def _down(comparison: Comparison) -> tuple[list[list[Piece]], str]:
    """A line for each cell."""
    names = [axis.name for axis in (*comparison.others, comparison.options)]
    head = [*names, "chance" if comparison.measure.is_chance else "mean", "change"]
    rows: list[list[Piece]] = [[Styled(title, "dim") for title in head]]
    for labels, row in comparison.rows.items():
        for at, (option, entry) in enumerate(row.items()):
            leading = [_label("" if at else label) for label in labels]
            rows.append([*leading, _label(option), *_figures(comparison, entry)])
    return rows, "<" * len(names) + ">>"


def _document(comparison: Comparison, target: str) -> dict[str, object]:
    axes = (*comparison.others, comparison.options)
    cells = []
    for labels, row in comparison.rows.items():
        for option, (cell, figure, change) in row.items():
            sampled = cell.seed is not None
            cells.append(
                {
                    "options": dict(zip((axis.name for axis in axes), (*labels, option), strict=True)),
                    "set": cell.scenario.values,
                    "method": cell.method,
                    **({"runs": cell.runs, "seed": cell.seed} if sampled else {}),
                    **({} if cell.precise is None else {"precision_reached": cell.precise}),
                    **_lab.estimate_json("figure", figure, sampled),
                    "difference": change and _lab.estimate_json("figure", change, change.is_sampled),
                    "results": _lab.results_json(cell.results, sampled),
                    "command": _again(cell, target),
                }
            )
    return {
        "scenario": comparison.name,
        "measure": str(comparison.measure),
        "seed": comparison.seed,
        **({"interrupted": True} if comparison.interrupted else {}),
        "axes": [{"name": axis.name, "options": list(axis.options)} for axis in axes],
        "compared": comparison.options.name,
        "against": comparison.baseline,
        "cells": cells,
        "never_better": [
            {"option": option, "than": by, "certain": certain}
            for option, by, certain in comparison.outclassed()
        ],
    }


def _rows(comparison: Comparison) -> Iterator[list[object]]:
    axes = (*comparison.others, comparison.options)
    figures = [str(comparison.measure), "low", "high", "difference", "difference low", "difference high"]
    yield [*(axis.name for axis in axes), "method", *figures, "runs", "seed"]
    for labels, row in comparison.rows.items():
        for option, (cell, figure, change) in row.items():
            pairs = zip(axes, (*labels, option), strict=True)
            yield [
                *(int(label) if axis.is_numeric else label for axis, label in pairs),
                cell.method,
                *(figure and figure.value, *_lab.interval(figure)),
                *(change and change.value, *_lab.interval(change)),
                cell.runs,
                cell.seed,
            ]
