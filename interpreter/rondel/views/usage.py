"""How often tags fired and actions were taken, in words and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from rondel.base.suggest import listing
from rondel.base.words import counted

if TYPE_CHECKING:
    from rondel.lab.comparing import Cell, Comparison
    from rondel.lab.usage import Use

_STANDING = "which can count without firing"


def rate(per_run: float) -> str:
    """What happened at all is never rounded to 0."""
    return (
        f"{per_run:,.1f}" if per_run >= 1 else f"{per_run:.2f}" if per_run >= 0.01 or not per_run else "<0.01"
    )


def usage_json(uses: Iterable[Use]) -> list[dict[str, object]]:
    return [
        {"name": use.name, "kind": use.kind, "per_run": use.per_run}
        | ({"standing": True} if use.is_standing else {})
        for use in uses
    ]


def unused(uses: Sequence[Use]) -> list[str]:
    """What never came into play."""
    lines = []
    for kind, is_standing, lead in (
        ("tag", False, "Never fired"),
        ("tag", True, "Never fired, but can count without firing"),
        ("action", False, "Never taken"),
    ):
        if names := [u.name for u in uses if (u.kind, u.is_standing, u.per_run) == (kind, is_standing, 0)]:
            lines.append(f"{lead}: {', '.join(names)}.")
    return lines


def averaged(cells: Iterable[Cell]) -> tuple[Use, ...]:
    """Each over the cells in which it could come into play."""
    from rondel.lab.usage import in_order

    rates: dict[Use, list[float]] = {}
    for use in (use for cell in cells for use in cell.usage or ()):
        rates.setdefault(use._replace(per_run=0.0), []).append(use.per_run)
    return in_order(use._replace(per_run=sum(each) / len(each)) for use, each in rates.items())


def usage_table(comparison: Comparison, most_columns: int) -> list[list[str]]:
    """A row for each that came into play; a column for each option, or one for them all."""
    rows, options = comparison.rows.values(), comparison.options
    columns = {option: [row[option].cell for row in rows] for option in options.options}
    if options.is_numeric or len(columns) > most_columns:
        columns = {"all cells": [entry.cell for entry in comparison.entries]}
    rates = [{use[:2]: rate(use.per_run) for use in averaged(cells)} for cells in columns.values()]
    used = [use for use in averaged(entry.cell for entry in comparison.entries) if use.per_run]
    body = [[use.name, use.kind, *(column.get(use[:2], "") for column in rates)] for use in used]
    return [["times a run", "", *columns], *body] if body else []


def never_in_play(comparison: Comparison) -> list[str]:
    """Says which of the things compared had no part in the figures."""
    cells = [entry.cell for entry in comparison.entries if entry.cell.usage is not None]
    having = [{use[:2] for use in cell.usage or ()} for cell in cells]
    lines = []
    for use in averaged(cells):
        with_it = [cell for cell, own in zip(cells, having, strict=True) if use[:2] in own]
        if not use.per_run and (len(with_it) < len(cells) or _is_named(use, comparison)):
            never = "never fired" if use.kind == "tag" else "was never taken"
            runs = counted(sum(cell.usage_runs for cell in with_it), "run")
            so = f", {_STANDING}," if use.is_standing else " never came into play: it"
            lines.append(f"`{use.name}`{so} {never} in {runs}.")
    return lines + list(_no_difference(comparison))


def _is_named(use: Use, comparison: Comparison) -> bool:
    axes = (comparison.options, *comparison.others)
    labels = (f"{label} " for axis in axes for each in axis.options.values() for label in each.split(","))
    return any(
        label.strip(" [`").startswith(f"{use.name} ") or label.strip(" []`") == use.name for label in labels
    )


def _no_difference(comparison: Comparison) -> Iterator[str]:
    """Exact figures show that by themselves."""
    rows, base = list(comparison.rows.values()), comparison.baseline

    def runs_alike(option: str) -> int:
        runs = 0
        for own, usual in ((row[option], row[base]) for row in rows):
            pairs = list(zip(own.cell.traces, usual.cell.traces, strict=False))
            is_doubtful = own.change and own.change.is_sampled
            if not (pairs and is_doubtful) or any(one != other for one, other in pairs):
                return 0
            runs += len(pairs)
        return runs

    alike = {option: runs for option in comparison.options.options if (runs := runs_alike(option))}
    if alike:
        prefix = f"{comparison.options.name} " * comparison.options.is_numeric
        options = listing((f"`{prefix}{option}`" for option in alike), most=len(alike))
        few = counted(min(alike.values()), "run")
        yield f"{options} made no difference: on the same dice, {few} went just as with `{prefix}{base}`."
