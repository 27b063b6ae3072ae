"""Pictures of results, as SVG. Importing this loads matplotlib."""

from __future__ import annotations

import io
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rondel.base.words import Value, in_words
from rondel.lab.comparing import Comparison, Measured
from rondel.lab.intervals import Estimate
from rondel.lab.pricing import Pricing
from rondel.lab.results import Result
from rondel.lab.sampling import Simulation
from rondel.views.comparison import entry_figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
_MARKERS = "os^Dv"
_WIDTH = 9.0
_MOST_LINES = len(_COLOURS)
_MOST_BARS = 40
_MOST_PANELS = 12
_MOST_SQUARES = 40
"""Along each side of a heat map that still has labels on all."""
_LONGEST_LABEL = 32


class Chart(NamedTuple):
    name: str
    caption: str
    svg: str
    part: int = 0
    """Which of the results compared it is about."""


@contextmanager
def _style() -> Iterator[None]:
    settings = {
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "rondel",
        "font.family": "sans-serif",
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#e6e6e6",
    }
    with rc_context(settings), warnings.catch_warnings():  # type: ignore[arg-type]
        # The browser draws the letters, in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _figure(height: float) -> Figure:
    return Figure(figsize=(_WIDTH, height), layout="constrained")


def _chart(name: str, caption: str, figure: Figure) -> Chart:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Chart(name, caption, text.getvalue()[text.getvalue().index("<svg") :])


def _look(at: int) -> dict[str, Any]:
    """Markers are hollow and differ, so a line that lies on another still shows."""
    return {"color": _COLOURS[at % len(_COLOURS)], "marker": _MARKERS[at % len(_MARKERS)], "mfc": "none"}


def _label(text: str) -> str:
    """Short, and free of what XML cannot hold."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def draw(found: Simulation | Comparison | Pricing) -> list[Chart]:
    with _style():
        if isinstance(found, Simulation):
            return list(_of_results(found.results))
        if isinstance(found, Pricing):
            return list(_of_prices(found))
        return [
            chart._replace(name=f"{chart.name}-{part + 1}" if part else chart.name, part=part)
            for part, each in enumerate((found, *found.also))
            if any(entry.figure for entry in each.entries)
            for chart in (*_figures(each), *_heat_map(each), *_distributions(each))
        ]


def _of_results(results: Mapping[str, Result]) -> Iterator[Chart]:
    for name, result in results.items():
        if result.outcomes:
            figure = _figure(3)
            _distribution(figure.subplots(), name, {name: result})
            yield _chart(f"distribution-{name}", f"The distribution of {name}.", figure)


def _of_prices(pricing: Pricing) -> Iterator[Chart]:
    changes = [(each.tag, each.change) for each in pricing.prices if each.change]
    if changes:
        figure = _figure(1 + 0.26 * len(changes))
        _bars(
            plot := figure.subplots(),
            dict(sorted(changes, key=lambda each: -each[1].value)),
            "change in wins",
        )
        plot.axvline(0, color="#555555", linewidth=0.8)
        plot.xaxis.set_major_formatter(PercentFormatter(1))
        yield _chart(
            "prices", "What each tag adds to its bearer's wins. Whiskers span the 95% intervals.", figure
        )


# ---------------------------------------------------------------- curves and bars


def _figures(comparison: Comparison) -> Iterator[Chart]:
    """Curves along a numeric axis, or else bars; of the figures, and then of their differences."""
    axes = [comparison.options, *comparison.others]
    along = next((at for at, axis in enumerate(axes) if axis.is_numeric and len(axis.options) > 1), None)
    points = {
        (option, *labels): entry for labels, row in comparison.rows.items() for option, entry in row.items()
    }
    names = [f"{axis.name} " if axis.is_numeric else "" for axis in axes]
    measure = str(comparison.measure)
    base = names[0] + comparison.baseline
    for name, title, caption in (
        ("figures", measure, f"The {measure}."),
        ("differences", f"difference from {_label(base)}", f"The {measure}, less that of {base}."),
    ):
        lines: dict[str, dict[str, Estimate]] = {}
        for labels, entry in points.items():
            if estimate := entry.figure if name == "figures" else entry.change:
                rest = [names[at] + label for at, label in enumerate(labels) if at != along]
                lines.setdefault(", ".join(rest), {})["" if along is None else labels[along]] = estimate
        if not lines:
            continue
        most = _MOST_BARS if along is None else _MOST_LINES
        if len(lines) > most:
            caption += f" The first {most} of {len(lines):,} are drawn."
        if any(each.is_sampled for line in lines.values() for each in line.values()):
            caption += " Whiskers span the 95% intervals."
        shown = dict(list(lines.items())[:most])
        figure = _figure(1 + 0.26 * len(shown) if along is None else 3.6)
        plot = figure.subplots()
        if along is None:
            _bars(plot, {label: line[""] for label, line in shown.items()}, title)
        else:
            every_line = [", ".join(names[at] + x for at, x in enumerate(k) if at != along) for k in points]
            _curves(plot, shown, list(dict.fromkeys(every_line)), axes[along].name, title)
        if name == "differences":
            (plot.axvline if along is None else plot.axhline)(0, color="#555555", linewidth=0.8)
        if comparison.measure.is_chance:
            (plot.xaxis if along is None else plot.yaxis).set_major_formatter(PercentFormatter(1))
        yield _chart(name, caption, figure)


def _whiskers(estimates: Sequence[Estimate]) -> list[list[float]] | None:
    if not any(each.is_sampled for each in estimates):
        return None
    below = [max(0.0, float(each.value) - each.low) for each in estimates]
    above = [max(0.0, each.high - float(each.value)) for each in estimates]
    return None if float("inf") in above else [below, above]


def _bars(plot: Axes, bars: dict[str, Estimate], title: str) -> None:
    estimates = list(bars.values())
    plot.barh(
        range(len(bars)), [float(e.value) for e in estimates], xerr=_whiskers(estimates), color=_COLOURS[0]
    )
    plot.set_yticks(range(len(bars)), list(map(_label, bars)))
    plot.invert_yaxis()
    plot.set_xlabel(title)
    plot.grid(axis="x")


def _curves(
    plot: Axes, lines: dict[str, dict[str, Estimate]], order: list[str], along: str, title: str
) -> None:
    """`order` lists every line of the sweep, so that each keeps its colour from chart to chart."""
    keys = []
    for label, line in lines.items():
        look = _look(order.index(label))
        places = sorted(line, key=int)
        estimates = [line[place] for place in places]
        heights = [float(each.value) for each in estimates]
        plot.errorbar(list(map(int, places)), heights, _whiskers(estimates), **look)
        keys.append(Line2D([], [], **look))
    if any(lines):
        plot.legend(keys, list(map(_label, lines)), loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    plot.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    plot.set(xlabel=_label(along), ylabel=title)
    plot.grid()


# ---------------------------------------------------------------- the heat map


def _heat_map(comparison: Comparison) -> Iterator[Chart]:
    if not comparison.others:
        return
    options, rows = list(comparison.options.options), comparison.rows
    grid: list[list[Measured]] = [[row[option] for row in rows.values()] for option in options]
    sides = [(options, comparison.options.name)]
    sides.append(([", ".join(labels) for labels in rows], ", ".join(a.name for a in comparison.others)))
    if len(rows) > max(14, len(options)):
        grid, sides = [list(line) for line in zip(*grid, strict=True)], sides[::-1]
    (down, down_name), (across, across_name) = sides
    figure = _figure(1.3 + 0.34 * min(len(down), _MOST_SQUARES))
    plot = figure.subplots()
    values = [[float(e.figure.value) if e.figure else float("nan") for e in line] for line in grid]
    mesh = plot.pcolormesh(values, cmap="viridis_r" if comparison.better < 0 else "viridis")
    bar = figure.colorbar(mesh, format=PercentFormatter(1) if comparison.measure.is_chance else None)
    bar.set_label(_label(str(comparison.measure)))
    for axis, labels in ((plot.xaxis, across), (plot.yaxis, down)):
        places = range(0, len(labels), ceil(len(labels) / _MOST_SQUARES))
        axis.set_ticks([at + 0.5 for at in places], [_label(labels[at]) for at in places])
    if max(map(len, across)) * len(across) > 80:
        for text in plot.get_xticklabels():
            text.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
    plot.invert_yaxis()
    plot.set(xlabel=_label(across_name), ylabel=_label(down_name))
    if len(across) <= 14 and len(down) <= _MOST_SQUARES:
        colours = mesh.to_rgba(mesh.get_array())  # type: ignore[arg-type]
        for y, line in enumerate(grid):
            for x, entry in enumerate(line):
                is_dark = entry.figure and sum(colours[y][x][:2]) < 0.85
                words = entry_figure(comparison, entry).replace(" ±", "\n±")
                ink = "white" if is_dark else "black"
                plot.text(x + 0.5, y + 0.5, words, ha="center", va="center", size=8, color=ink)
    caption = f"The {comparison.measure} in every cell." + " Lighter is better." * bool(comparison.better)
    yield _chart("heat-map", caption, figure)


# ---------------------------------------------------------------- distributions


def _distributions(comparison: Comparison) -> Iterator[Chart]:
    name = comparison.measure.result
    panels = {
        ", ".join(
            f"{axis.name} {label}" for axis, label in zip(comparison.others, labels, strict=True)
        ): found
        for labels, row in comparison.rows.items()
        if (found := {k: e.cell.results[name] for k, e in row.items() if _has_outcomes(e, name)})
    }
    if not panels:
        return
    options = list(comparison.options.options)[:_MOST_LINES]
    titles = list(panels)[:: ceil(len(panels) / _MOST_PANELS)]
    across = min(3, len(titles)) if len(titles) != 4 else 2
    down = ceil(len(titles) / across)
    figure = _figure(1.2 + 2.0 * down)
    plots = list(figure.subplots(down, across, squeeze=False, sharey=True).flat)
    for plot, title in zip(plots, titles, strict=False):
        _distribution(plot, name, {option: panels[title].get(option) for option in options})
        plot.set_title(_label(title), size=9)
        plot.set_ylabel("" if plots.index(plot) % across else "chance")
    if next(iter(panels[titles[0]].values())).sort == "number":
        ends = [end for plot in plots[: len(titles)] for end in plot.get_xlim()]
        for plot in plots:
            plot.set_xlim(min(ends), max(ends))
    for plot in plots[len(titles) :]:
        plot.remove()
    keys = [Line2D([], [], **_look(at)) for at in range(len(options))]
    prefix = f"{comparison.options.name} " * comparison.options.is_numeric
    labels = [_label(prefix + option) for option in options]
    figure.legend(keys, labels, loc="outside upper center", ncols=min(4, len(keys)), frameon=False)
    caption = f"The distribution of {name}."
    if len(titles) < len(panels) or len(options) < len(comparison.options.options):
        caption += " Only some cells are drawn."
    yield _chart("distributions", caption, figure)


def _has_outcomes(entry: Measured, name: str) -> bool:
    return name in entry.cell.results and bool(entry.cell.results[name].outcomes)


def _distribution(plot: Axes, name: str, series: Mapping[str, Result | None]) -> None:
    """Bars for names or a single series; otherwise lines, which can be told apart where they overlap."""
    drawn = [(result, _look(at)) for at, result in enumerate(series.values()) if result]
    values = list(dict.fromkeys(value for result, _ in drawn for value in result.outcomes))
    numbers = [float(value) for value in values if value is not None and not isinstance(value, str | bool)]
    if values and len(numbers) == len(values):
        width = _bin_width(numbers)
        for result, look in drawn:
            bins = defaultdict[int, float](float)
            for value, chance in result.outcomes.items():
                bins[int((float(value or 0) - min(numbers)) / width)] += float(chance.value)
            filled = range(min(bins), max(bins) + 1)
            places = [min(numbers) + at * width + (width / 2 if width != 1 else 0) for at in filled]
            if len(series) == 1:
                plot.bar(places, [bins[at] for at in filled], width * 0.85, color=look["color"])
            else:
                plot.plot(places, [bins[at] for at in filled], markersize=4, linewidth=1, **look)
        plot.xaxis.set_major_locator(MaxNLocator("auto", integer=width >= 1, min_n_ticks=1))
        name += f", in steps of {width:g}" * (width != 1)
    else:
        values = _likeliest(values, [result for result, _ in drawn])
        width = 0.8 / max(1, len(drawn))
        for at, (result, look) in enumerate(drawn):
            heights = [float(result.outcomes[v].value) if v in result.outcomes else 0 for v in values]
            plot.bar(
                [x - 0.4 + width * (at + 0.5) for x in range(len(values))],
                heights,
                width,
                color=look["color"],
            )
        words = [_label(in_words(value)) for value in values]
        crowded = sum(map(len, words)) > 24 and len(words) > 2
        plot.set_xticks(range(len(values)), words, rotation=30 * crowded, ha="right" if crowded else "center")
    plot.set(xlabel=_label(name), ylabel="chance")
    plot.yaxis.set_major_formatter(PercentFormatter(1))
    plot.update_datalim([(plot.dataLim.x0, 0)])
    plot.grid(axis="y")


def _bin_width(numbers: list[float]) -> float:
    spread = max(numbers) - min(numbers)
    if all(number.is_integer() for number in numbers):
        return ceil((spread + 1) / (2 * _MOST_BARS))
    return spread / _MOST_BARS or 1


def _likeliest(values: list[Value], results: list[Result]) -> list[Value]:
    """As many as fit, in their own order."""
    weights = {v: sum(r.outcomes[v].value for r in results if v in r.outcomes) for v in values}
    kept = set(sorted(values, key=lambda value: -weights[value])[:_MOST_BARS])
    return [value for value in values if value in kept]
