"""A comparison in words, as JSON and as rows. `target` is what a command line would call its scenario."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rondel.base.suggest import listing
from rondel.base.words import in_words, settings_in_words
from rondel.views.advice import coaching_json, coaching_lines
from rondel.views.commands import command_line
from rondel.views.documents import diagnostics_json
from rondel.views.estimates import estimate_json, figure, interval, results_json
from rondel.views.usage import averaged, never_in_play, usage_json

if TYPE_CHECKING:
    from rondel.lab.comparing import Cell, Comparison, Measured

_COLUMNS = ("low", "high", "difference", "difference low", "difference high")


def entry_figure(comparison: Comparison, entry: Measured) -> str:
    if entry.figure is None:
        return entry.cell.method if not entry.cell.results else "unknown"
    mark = "~" * (entry.cell.method == "truncated")
    return mark + figure(entry.figure, comparison.measure.is_chance)


def entry_change(comparison: Comparison, entry: Measured) -> str:
    if entry.change is None:
        return ""
    unclear = entry.change.is_sampled and not entry.change.sign
    return figure(entry.change, comparison.measure.is_chance, signed=True) + " ?" * unclear


def gain(comparison: Comparison, entry: Measured) -> int:
    """1 if it is clearly better than the baseline, -1 if clearly worse."""
    return entry.change.sign * comparison.better if entry.change else 0


def methods(comparison: Comparison) -> list[str]:
    """How the cells were filled, and how to tell them apart."""
    entries = comparison.entries
    cells = [entry.cell for entry in entries]

    def share(method: str) -> str:
        count = sum(cell.method == method for cell in cells)
        if count == len(cells):
            return "Every cell is"
        return f"{count:,} of {len(cells):,} cells {'is' if count == 1 else 'are'}" if count else ""

    lines = []
    if exact := share("exact"):
        lines.append(f"{exact} exact.")
    if truncated := share("truncated"):
        lines.append(f"{truncated} worked out but for a chance below one in a billion (marked ~).")
    if sampled := share("sampled"):
        runs = sorted({cell.runs or 0 for cell in cells if cell.method == "sampled"})
        each = f"{runs[0]:,}" + f" to {runs[-1]:,}" * (len(runs) > 1)
        lines.append(f"{sampled} sampled (± is the 95% margin): {each} runs each, seed {comparison.seed}.")
    if any(entry_change(comparison, entry).endswith("?") for entry in entries):
        lines.append("A difference marked ? may be chance alone.")
    if any(cell.precise is False for cell in cells) and not comparison.interrupted:
        lines.append("Some cells ran out of runs before they reached the precision.")
    if any(entry.cell.results and not entry.figure for entry in entries):
        lines.append("A figure is unknown where the result had too many different values to count.")
    if comparison.interrupted:
        lines.append("Stopped early: this is what was done by then.")
    return lines


def findings(comparison: Comparison) -> list[str]:
    """Which options are never the better pick, or why that cannot be said."""
    name, condition = comparison.measure.result, comparison.measure.condition
    results = [entry.cell.results[name] for entry in comparison.entries if entry.cell.results]
    seen = dict.fromkeys(value for result in results for value in result.outcomes)
    if condition and seen and not (comparison.better and any(map(condition.holds, seen))):
        values = f"It was {listing(map(in_words, seen), 'or')}."
        if comparison.better:
            return [f"No cell has {condition}. {values}"]
        return [f"To rank the options, say which {name} is wanted: --result {name}=VALUE. {values}"]
    grouped: dict[tuple[str, bool], list[str]] = {}
    for option, by, certain in comparison.outclassed():
        grouped.setdefault((by, certain), []).append(option)
    return [
        f"{listing((f'`{option}`' for option in options), most=len(options))} "
        f"{'are' if options[1:] else 'is'} never better than `{by}`"
        f"{'' if certain else ', as far as these runs can tell'}."
        for (by, certain), options in grouped.items()
    ]


def coaching(comparison: Comparison) -> list[str]:
    """What was found for the cells that were coached. Those with the same lessons share a line."""
    cells: dict[str, list[str]] = {}
    for cell in (entry.cell for entry in comparison.entries):
        if cell.coaching:
            cells.setdefault(" ".join(coaching_lines(cell.coaching)), []).append(
                f"`{', '.join(cell.labels)}`"
            )
    return [
        f"Coached for {'every cell' if len(labels) == len(comparison.entries) else listing(labels)}: {lesson}"
        for lesson, labels in cells.items()
    ]


def failures(comparison: Comparison) -> list[str]:
    cells = (entry.cell for entry in comparison.entries)
    lines = (f"{settings_in_words(cell.values)}: {problem}" for cell in cells for problem in cell.failure)
    return list(dict.fromkeys(lines))


def command_for(cell: Cell, target: str) -> str:
    """The command that gives this cell's results, or its failure."""
    if cell.seed is None:
        return command_line("odds", target, cell.values)
    if cell.failure:
        return command_line("run", target, cell.values, seed=cell.seed, number=cell.runs)
    return command_line("sim", target, cell.values, seed=cell.seed, runs=cell.runs)


def comparison_json(comparison: Comparison, target: str) -> dict[str, object]:
    axes = (*comparison.others, comparison.options)
    cells = []
    for labels, row in comparison.rows.items():
        for option, (cell, estimate, change) in row.items():
            sampled = cell.seed is not None
            cells.append(
                {
                    "options": dict(zip((axis.name for axis in axes), (*labels, option), strict=True)),
                    "set": cell.values,
                    "method": cell.method,
                    **({"runs": cell.runs, "seed": cell.seed} if sampled else {}),
                    **({} if cell.precise is None else {"precision_reached": cell.precise}),
                    **estimate_json("figure", estimate, sampled),
                    "difference": change and estimate_json("figure", change, change.is_sampled),
                    "results": results_json(cell.results, sampled),
                    "usage": None if cell.usage is None else usage_json(cell.usage),
                    **coaching_json(cell.coaching),
                    "command": command_for(cell, target),
                }
            )
    problems = dict.fromkeys(problem for entry in comparison.entries for problem in entry.cell.failure)
    return {
        "scenario": comparison.name,
        "measure": str(comparison.measure),
        "seed": comparison.seed,
        **({"interrupted": True} if comparison.interrupted else {}),
        "axes": [{"name": axis.name, "options": list(axis.options)} for axis in axes],
        "compared": comparison.options.name,
        "against": comparison.baseline,
        "cells": cells,
        "usage": usage_json(averaged(entry.cell for entry in comparison.entries)),
        "never_in_play": never_in_play(comparison),
        "never_better": [
            {"option": option, "than": by, "certain": certain}
            for option, by, certain in comparison.outclassed()
        ],
        **(diagnostics_json(problems) if problems else {}),
        **({"also": [comparison_json(each, target) for each in comparison.also]} if comparison.also else {}),
    }


def comparison_rows(comparison: Comparison) -> Iterator[list[object]]:
    axes = (*comparison.others, comparison.options)
    head = [*(axis.name for axis in axes), "method", str(comparison.measure), *_COLUMNS, "runs", "seed"]
    for each in comparison.also:
        head += [str(each.measure), *(f"{each.measure} {column}" for column in _COLUMNS)]
    yield [*head]
    for labels, row in comparison.rows.items():
        for option, entry in row.items():
            pairs = zip(axes, (*labels, option), strict=True)
            yield [
                *(int(label) if axis.is_numeric else label for axis, label in pairs),
                entry.cell.method,
                *_figures(entry),
                entry.cell.runs,
                entry.cell.seed,
                *(value for each in comparison.also for value in _figures(each.rows[labels][option])),
            ]


def _figures(entry: Measured) -> list[object]:
    return [part for each in (entry.figure, entry.change) for part in (each and each.value, *interval(each))]
