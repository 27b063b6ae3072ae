"""What the lab's commands write alike: progress, failures and files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rondel.cli.documents import print_json
from rondel.cli.problems import show_problems
from rondel.cli.progress import progress
from rondel.cli.terminal import echo, glyph
from rondel.views.simulation import failure_json, replay

if TYPE_CHECKING:
    from rondel import Comparison, FailedRun, Pricing, Simulation

ADDING = ", add the coached tactics to the rules and run"
_BAR = 24


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    full, empty = glyph("█", "#"), glyph("░", "-")

    def bar(share: float) -> str:
        return f"{(full * int(share * _BAR)).ljust(_BAR, empty)} {int(share * 100)}%"

    with progress(bar(0)) as update:
        yield lambda share: update(bar(share))


def show_tactics(text: str, err: bool = False) -> None:
    """Never wrapped, so that they can be pasted."""
    for line in ["", *text.splitlines()] if text else ():
        echo(line, err=err)


def show_failure(run: FailedRun, target: str, values: dict[str, str], as_json: bool) -> None:
    again = replay(target, values, run.seed, run.number)
    if as_json:
        print_json(failure_json(run, again))
    else:
        show_problems(run.diagnostics, err=True)
        echo(f"Run {run.number} is the first that fails. To replay it{ADDING * bool(run.tactics)}:", err=True)
        echo(f"  {again}", err=True)
        show_tactics(run.tactics, err=True)


def write_files(html: Path | None, pictures: Path | None, found: Simulation | Comparison | Pricing) -> None:
    from rondel.api.saving import write_texts
    from rondel.views import charts, report

    drawn = charts.draw(found)
    texts = {pictures / f"{chart.name}.svg": chart.svg for chart in drawn} if pictures else {}
    texts |= {html: report.page(found, drawn)} if html else {}
    write_texts(texts)
    for path in texts:
        echo(f"Wrote {path}", err=True)
