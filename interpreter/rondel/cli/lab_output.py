"""What `sim` and `compare` write alike: progress and files."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rondel.cli.progress import progress
from rondel.cli.terminal import echo, glyph

if TYPE_CHECKING:
    from rondel import Comparison, Simulation

_BAR = 24


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    full, empty = glyph("█", "#"), glyph("░", "-")

    def bar(share: float) -> str:
        return f"{(full * int(share * _BAR)).ljust(_BAR, empty)} {int(share * 100)}%"

    with progress(bar(0)) as update:
        yield lambda share: update(bar(share))


def write_files(html: Path | None, pictures: Path | None, found: Simulation | Comparison) -> None:
    from rondel.api.saving import write_texts
    from rondel.views import charts, report

    drawn = charts.draw(found)
    texts = {pictures / f"{chart.name}.svg": chart.svg for chart in drawn} if pictures else {}
    texts |= {html: report.page(found, drawn)} if html else {}
    write_texts(texts)
    for path in texts:
        echo(f"Wrote {path}", err=True)
