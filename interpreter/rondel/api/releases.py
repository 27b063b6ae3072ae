"""Compares releases of a pack, for `diff` and for `update`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from rondel import api
from rondel.base.diagnostics import Fault, RondelError
from rondel.diff.changes import changes_between
from rondel.diff.notes import Diff
from rondel.diff.odds import shifts
from rondel.lab.sampling import Effort, Progress
from rondel.packs import editing
from rondel.packs.lock import Pin
from rondel.packs.project import faults_as_errors, own_pack
from rondel.packs.reader import Reader
from rondel.packs.releases import as_pinned, load_release


@faults_as_errors()
def diff(
    old: str, new: str, *, runs: int | None, seed: int, jobs: int | None, progress: Progress | None = None
) -> Diff:
    """With no `runs`, the odds are left out. Raises RondelError."""
    before, after = (api.Rules(api.only_pack(load_release(a, b), a)) for a, b in ((old, new), (new, old)))
    found = _between(before, after)
    if not (runs and any(change.affects_play for change in found.changes)):
        return found
    shared = [name for name in after.scenario_names if name in before.scenario_names]
    pairs = [(before.scenario(name)._variant(), after.scenario(name)._variant()) for name in shared]
    moved = shifts(pairs, Effort(seed, runs, None, jobs, None, progress))
    return found._replace(shifts=tuple(moved), runs=runs, seed=seed)


def _between(before: api.Rules, after: api.Rules) -> Diff:
    return Diff(before.pack, after.pack, changes_between(before._shipped, after._shipped))


def update(names: Sequence[str], tag: str | None) -> list[tuple[editing.Change, Diff | str | None]]:
    """Each pack that was updated comes with its differences, or with why they are not known."""
    old = locked()
    changes = editing.update(names, tag=tag)
    new = locked()
    return [(each, _update_of(each.name, old, new) if each.action == "updated" else None) for each in changes]


def locked() -> dict[str, Pin]:
    with suppress(Fault, RondelError):  # Updating reports it, or mends it.
        return Reader().pack(own_pack(".")).pins
    return {}


def _update_of(name: str, old: dict[str, Pin], new: dict[str, Pin]) -> Diff | str:
    before, after = (as_pinned(name, pins) if name in pins else None for pins in (old, new))
    if not (before and after):
        return "this machine has no copy of the old one"
    try:
        return _between(api.Rules(before), api.Rules(after))
    except RondelError:
        return "one of the two has errors"
