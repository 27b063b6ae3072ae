"""One HTML page that needs nothing else: no script, no link, and its pictures inside it."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape
from typing import TYPE_CHECKING

from rondel.api import Scenario
from rondel.base.words import in_words, settings_in_words
from rondel.lab.comparing import Comparison
from rondel.lab.sampling import Simulation
from rondel.views import estimates

if TYPE_CHECKING:
    from rondel.views.charts import Chart

_MOST_OUTCOMES = 60
_QUOTED, _STRONG = re.compile("`([^`]*)`"), r"<strong>\1</strong>"
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 60rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin-top: 2.5rem }
figure { margin: 2rem 0; break-inside: avoid } img { width: 100% }
figcaption { font-weight: 600 } .note, small { color: #595959 }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .9rem; text-align: right; vertical-align: top; border-bottom: 1px solid #ddd }
td { white-space: nowrap } thead th { border-bottom: 2px solid #555; vertical-align: bottom }
small { display: block } .better { color: #00664a } .worse { color: #a33a00 }
"""


def of_comparison(comparison: Comparison, scenario: Scenario, charts: Sequence[Chart]) -> str:
    head = [axis.name for axis in comparison.others]
    prefix = f"{comparison.options.name} " * comparison.options.is_numeric
    rows = []
    for labels, row in comparison.rows.items():
        cells = [f'<th scope="row">{escape(label)}</th>' for label in labels]
        for entry in row.values():
            verdict = {1: "better", 0: "level", -1: "worse"}[estimates.gain(comparison, entry)]
            change = f'<small class="{verdict}">{estimates.entry_change(comparison, entry)}</small>'
            cells.append(
                f'<td title="{entry.cell.method}">{estimates.entry_figure(comparison, entry)}{change}</td>'
            )
        rows.append(cells)
    failures = dict.fromkeys(
        f"{settings_in_words(entry.cell.scenario.values)}: {problem}"
        for entry in comparison.entries
        for problem in entry.cell.failure
    )
    return _page(
        f"{comparison.name}: {comparison.measure}",
        _note(settings_in_words(scenario.values)),
        _note(" ".join(estimates.methods(comparison))),
        *(f"<p>{_QUOTED.sub(_STRONG, escape(line))}</p>" for line in estimates.findings(comparison)),
        *map(_figure, charts),
        "<h2>Every cell</h2>",
        _note(f"Under each figure is its difference from {prefix}{comparison.baseline}."),
        _table([*head, *(prefix + option for option in comparison.options.options)], rows),
        *map(_note, failures),
    )


def of_simulation(simulation: Simulation, scenario: Scenario, charts: Sequence[Chart]) -> str:
    drawn = {chart.name: _figure(chart) for chart in charts}
    parts = []
    for name, result in simulation.results.items():
        parts.append(f"<h2>{escape(name)}</h2>")
        if result.mean and result.sort == "number":
            parts.append(f"<p><strong>Mean {estimates.figure(result.mean, is_chance=False)}</strong></p>")
        parts.append(drawn.get(f"distribution-{name}", ""))
        if 0 < len(result.outcomes) <= _MOST_OUTCOMES:
            rows = [
                [f'<th scope="row">{escape(in_words(value))}</th>', f"<td>{estimates.figure(p, True)}</td>"]
                for value, p in result.outcomes.items()
            ]
            parts.append(_table([name, "chance"], rows))
    notes = settings_in_words(scenario.values), estimates.sampled(simulation)
    return _page(scenario.name, *map(_note, notes), *parts)


def _page(title: str, *parts: str) -> str:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>",
    )
    return "\n".join(filter(None, (*head, *parts, "</html>\n")))


def _note(text: str) -> str:
    return text and f'<p class="note">{escape(text)}</p>'


def _figure(chart: Chart) -> str:
    caption, data = escape(chart.caption), b64encode(chart.svg.encode()).decode()
    image = f'<img alt="Chart. {caption}" src="data:image/svg+xml;base64,{data}">'
    return f"<figure><figcaption>{caption}</figcaption>{image}</figure>"


def _table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The rows are HTML already."""
    headings = "".join(f'<th scope="col">{escape(text)}</th>' for text in head)
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<div class="wide"><table>\n<thead><tr>{headings}</tr></thead>\n{body}\n</table></div>'
