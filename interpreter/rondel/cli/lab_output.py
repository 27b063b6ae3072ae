"""What `sim` and `compare` write alike: progress, commands to paste, files and figures."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING

from rondel.cli.documents import value_json
from rondel.cli.progress import progress
from rondel.cli.terminal import echo, glyph

if TYPE_CHECKING:
    from rondel.lab.intervals import Estimate
    from rondel.lab.results import Result
    from rondel.views.charts import Chart

_BAR = 24


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    full, empty = glyph("█", "#"), glyph("░", "-")

    def bar(share: float) -> str:
        return f"{(full * int(share * _BAR)).ljust(_BAR, empty)} {int(share * 100)}%"

    with progress(bar(0)) as update:
        yield lambda share: update(bar(share))


def command_line(verb: str, target: str, values: Mapping[str, str], **options: int | None) -> str:
    """A command to paste into a shell."""
    import shlex
    from subprocess import list2cmdline

    words = ["rondel", verb, target]
    for name, value in values.items():
        words += ["--set", f"{name}={value}"]
    for name, number in options.items():
        words += [] if number is None else [f"--{name}", str(number)]
    return list2cmdline(words) if os.name == "nt" else shlex.join(words)


def write_files(
    html: Path | None, pictures: Path | None, charts: Sequence[Chart], page: Callable[[], str]
) -> None:
    from rondel.packs.saving import save

    texts = {pictures / f"{chart.name}.svg": chart.svg for chart in charts} if pictures else {}
    texts |= {html: page()} if html else {}
    save({path: text.encode(errors="replace") for path, text in texts.items()})
    for path in texts:
        echo(f"Wrote {path}", err=True)


def interval(estimate: Estimate | None) -> list[float | None]:
    """Its ends. An exact figure has none, and neither has the mean of a single run."""
    if estimate and estimate.is_sampled and isfinite(estimate.low):
        return [estimate.low, estimate.high]
    return [None, None]


def estimate_json(key: str, estimate: Estimate | None, sampled: bool) -> dict[str, object]:
    ends = interval(estimate)
    return {key: estimate and estimate.value} | ({"ci95": None if None in ends else ends} if sampled else {})


def results_json(results: Mapping[str, Result], sampled: bool) -> dict[str, object]:
    return {
        name: {
            **estimate_json("mean", result.mean, sampled),
            "outcomes": [
                {"value": value_json(value), **estimate_json("p", chance, sampled)}
                for value, chance in result.outcomes.items()
            ],
        }
        for name, result in results.items()
    }
