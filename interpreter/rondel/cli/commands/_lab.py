"""What `sim` and `compare` share: their options, the progress bar, and ways to write figures out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from rondel.cli.documents import value_json
from rondel.cli.options import json_option, seed_option
from rondel.cli.progress import progress
from rondel.cli.terminal import echo, glyph

if TYPE_CHECKING:
    from rondel.lab.charts import Chart
    from rondel.lab.intervals import Estimate
    from rondel.lab.results import Result

F = TypeVar("F", bound=Callable[..., Any])

_BAR = 24


def _precision(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        margin = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        margin = 0
    if not (isfinite(margin) and margin > 0):
        raise click.BadParameter(f"`{text}` is not a margin above 0, such as 0.05 or 1%.")
    return margin


def _page(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    # A forgotten file name must not make the next word, perhaps the rules, the file to overwrite.
    if path and path.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter(f"`{path}` does not end in .html.")
    return path


_OPTIONS = (
    click.option(
        "--runs",
        type=click.IntRange(1),
        metavar="N",
        help="Runs to play: by default 10,000, or 2,000 a cell. With --precision, the most to play.",
    ),
    click.option(
        "--precision",
        metavar="MARGIN",
        callback=_precision,
        help="Play until the 95% margin is this small, such as 0.05, or 1% for a chance.",
    ),
    seed_option,
    click.option(
        "--jobs",
        type=click.IntRange(1, 1024),
        metavar="N",
        help="Processes to use: by default one for each core. It never changes a result.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Do the work on the Dask cluster at this address."),
    json_option,
    click.option("--csv", "as_csv", is_flag=True, help="Print rows for a spreadsheet."),
    click.option(
        "--html",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_page,
        help="Also write a report with charts, as one page.",
    ),
    click.option(
        "--pictures",
        type=click.Path(file_okay=False, path_type=Path),
        metavar="FOLDER",
        help="Also write each chart as an SVG file.",
    ),
)


def lab_options(command: F) -> F:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def check_options(as_json: bool, as_csv: bool, jobs: int | None, scheduler: str | None) -> None:
    if as_json and as_csv:
        raise click.UsageError("Give `--json` or `--csv`, not both.")
    if jobs is not None and scheduler is not None:
        raise click.UsageError("Give `--jobs` or `--scheduler`, not both: a cluster uses all its workers.")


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
