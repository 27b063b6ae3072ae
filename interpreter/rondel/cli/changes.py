"""Reports what `add`, `update`, `remove` and `fetch` did."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rondel.cli.documents import print_json
from rondel.cli.terminal import echo

if TYPE_CHECKING:
    from rondel.api.project import Change


def report_changes(changes: Sequence[Change], as_json: bool, *, if_none: str = "Nothing changed.") -> None:
    if as_json:
        print_json({"changes": [change._asdict() for change in changes]})
    else:
        for line in [f"{change}." for change in changes] or [if_none]:
            echo(line)
