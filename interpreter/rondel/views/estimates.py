"""Figures and findings in words, the same in a terminal and in a report."""

from __future__ import annotations

from math import floor, isinf, log10

from rondel.base.suggest import listing
from rondel.base.words import in_words
from rondel.lab.comparing import Comparison, Entry
from rondel.lab.intervals import Estimate
from rondel.lab.sampling import Simulation

_MOST_PLACES = 6


def figure(estimate: Estimate, is_chance: bool, signed: bool = False) -> str:
    """`7.25`, or `7.31 ±0.05` with the digits that the margin justifies."""
    scale, unit = (100, "%") if is_chance else (1, "")
    value, margin = float(estimate.value) * scale, estimate.margin * scale
    places = 1 if is_chance else 2
    if estimate.is_sampled and not isinf(margin):
        places = min(max(0, -floor(log10(margin / 3 or 1))), _MOST_PLACES)
    elif value:
        # What is only close to nothing, or to certain, must not be rounded to it.
        nearest = min(abs(value), (100 - abs(value) if is_chance else 0) or 100)
        places = min(max(places, -floor(log10(nearest))), _MOST_PLACES)
    text = f"{value:{'+' if signed and value else ''},.{places}f}{unit}"
    if not estimate.is_sampled:
        return text
    return f"{text} ±?" if isinf(margin) else f"{text} ±{margin:,.{places}f}"


def entry_figure(comparison: Comparison, entry: Entry) -> str:
    if entry.figure is None:
        return entry.cell.method if not entry.cell.results else "unknown"
    mark = "~" * (entry.cell.method == "truncated")
    return mark + figure(entry.figure, comparison.measure.is_chance)


def entry_change(comparison: Comparison, entry: Entry) -> str:
    if entry.change is None:
        return ""
    unclear = entry.change.is_sampled and not entry.change.sign
    return figure(entry.change, comparison.measure.is_chance, signed=True) + " ?" * unclear


def gain(comparison: Comparison, entry: Entry) -> int:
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


def sampled(simulation: Simulation) -> str:
    runs = f"{simulation.runs:,} run{'s' * (simulation.runs != 1)}"
    line = f"Sampled: {runs}, seed {simulation.seed}. ± is the 95% margin."
    if simulation.interrupted:
        return f"{line} Stopped early."
    return (
        f"{line} The runs ran out before the precision was reached." if simulation.precise is False else line
    )
