"""The differences between two releases, as sections of words, as Markdown and as JSON."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rondel.base.markdown import escape, fenced
from rondel.base.suggest import listing
from rondel.base.words import counted
from rondel.diff.changes import BUMPS, Bump, Change
from rondel.diff.odds import Figure, Shift
from rondel.model.pack import Pack
from rondel.packs import versions
from rondel.rulebook.index import pack_title
from rondel.views.documents import diagnostics_json
from rondel.views.estimates import estimate_json, figure

_MOST_FIGURES = 6
_MOST_LINES = 12
_REASONS = {
    "patch": "every name is as it was",
    "minor": "there is more to build on",
    "major": "a pack that builds on this one may stop working",
}


class Item(NamedTuple):
    name: str
    text: str
    lines: tuple[str, ...] = ()
    """Lines of rules."""


class Diff(NamedTuple):
    old: Pack
    new: Pack
    changes: list[Change]
    shifts: tuple[Shift, ...] = ()
    runs: int = 0
    seed: int = 0

    @property
    def bump(self) -> Bump:
        return max((change.bump for change in self.changes), key=BUMPS.index, default="none")

    @property
    def least_version(self) -> str | None:
        """That the new one should have. What comes before a release, such as a beta, has promised nothing."""
        if not self.old.version or self.bump == "none":
            return self.old.version
        numbers, at = _numbers(self.old.version), 3 - BUMPS.index(self.bump)
        if not versions.parsed(self.old.version).is_prerelease:
            numbers = [*numbers[:at], numbers[at] + 1, 0, 0]
        return ".".join(map(str, numbers[:3]))

    @property
    def is_enough(self) -> bool:
        return not self.least_version or _numbers(self.new.version or "0") >= _numbers(self.least_version)

    @property
    def title(self) -> str:
        was, now = self.old.version, self.new.version
        return pack_title(self.new) + (
            f" {now or ''}".rstrip() + f", since {was}" if was and was != now else ""
        )


def _numbers(version: str) -> list[int]:
    return [*versions.parsed(version).release, 0, 0, 0][:4]


def verdict(diff: Diff) -> str:
    if diff.bump == "none":
        return "Nothing has changed for those who use it."
    said = f"This needs a {diff.bump} version: {_REASONS[diff.bump]}."
    return said if diff.is_enough else f"{said} Change its version to {diff.least_version}."


def sections(diff: Diff) -> Iterator[tuple[str, list[Item]]]:
    """First those for players, and then those for authors."""
    shown = [each for each in diff.changes if each.for_players]
    found = {
        "Added": [_item(each) for each in shown if each.how == "added"],
        "Changed": [_item(each) for each in shown if each.how in ("changed", "renamed")],
        "Removed": [_item(each) for each in shown if each.how == "removed"],
        "Odds": list(_odds(diff)),
        "Behind the scenes": [_item(each, each.how) for each in diff.changes if not each.for_players],
        "May break other packs": [Item(_label(c), " ".join(c.breaks)) for c in diff.changes if c.breaks],
        "Works differently, but is described as before": [
            Item(_label(c), "" if c.lines else c.details[-1], _few(c.lines))
            for c in diff.changes
            if c.is_stale
        ],
    }
    return ((heading, items) for heading, items in found.items() if items)


def _label(change: Change) -> str:
    return f"{change.title} ({change.sort})"


def _item(change: Change, verb: str = "") -> Item:
    opening = [f"{verb.capitalize()}."] * (verb in ("added", "removed"))
    if change.how == "added":
        return Item(_label(change), " ".join(filter(None, [*opening, change.text, *change.details])))
    return Item(
        _label(change), " ".join([*opening, *change.details, *[f"Now: {change.text}"] * bool(change.text)])
    )


def _few(lines: tuple[str, ...]) -> tuple[str, ...]:
    return (
        lines
        if len(lines) <= _MOST_LINES
        else (*lines[:_MOST_LINES], f"  and {len(lines) - _MOST_LINES} more")
    )


def _odds(diff: Diff) -> Iterator[Item]:
    still: dict[bool, list[str]] = {False: [], True: []}
    for shift in diff.shifts:
        moved = [each for each in shift.figures if each.has_moved]
        if shift.failure:
            yield Item(shift.scenario, f"It cannot be played. {shift.failure[0]}")
        elif moved:
            chances = sorted((each for each in moved if each.is_chance), key=lambda each: -each.distance)
            told = [each for each in moved if each not in chances[_MOST_FIGURES:]]
            more = f"; and {len(moved) - len(told)} more" * (told != moved)
            yield Item(shift.scenario, "; ".join(map(_moved, told)) + f"{more}.")
        else:
            still[shift.method == "sampled"].append(shift.scenario)
    for is_sampled, names in still.items():
        if names:
            yield Item(
                "No clear change" if is_sampled else "No change", f"{listing(names, most=len(names))}."
            )
    if any(shift.method == "sampled" for shift in diff.shifts):
        yield Item(
            "Sampled",
            f"{counted(diff.runs, 'run')} each, seed {diff.seed}. ± is the 95% margin.",
        )


def _moved(each: Figure) -> str:
    return f"{each.label} {figure(each.after, each.is_chance)} (was {figure(each.before, each.is_chance)})"


def brief(diff: Diff) -> list[str]:
    """A line for each sort of change."""
    lines = [verdict(diff)] if diff.bump == "none" else []
    for verb in "added", "changed", "renamed", "removed":
        found = (each for each in diff.changes if each.how == verb and each.sort != "pack")
        if titles := [" to ".join(filter(None, (each.old_title, each.title))) for each in found]:
            lines.append(f"{verb.capitalize()}: {listing(titles)}.")
    lines += (f"{each.title}: {each.details[0]}" for each in diff.changes if each.sort == "pack")
    if broken := [each.old_title or each.title for each in diff.changes if each.breaks]:
        lines.append(f"Run `rondel check`, in case your rules rely on {listing(broken, 'or')}.")
    return lines


def markdown(diff: Diff) -> str:
    blocks = [f"# {escape(diff.title)}"]
    for heading, items in sections(diff):
        blocks += f"## {heading}", "\n".join(map(_bullet, items))
    return "\n\n".join([*blocks, escape(verdict(diff))]) + "\n"


def _bullet(item: Item) -> str:
    code = fenced("\n".join(item.lines), "diff").split("\n") if item.lines else []
    text = f": {escape(item.text)}" if item.text else ""
    return "\n  ".join([f"- **{escape(item.name)}**{text}", *code])


def changes_json(diff: Diff) -> dict[str, object]:
    return {"bump": diff.bump, "changes": [each._asdict() for each in diff.changes]}


def diff_json(diff: Diff) -> dict[str, object]:
    odds = [
        {
            "scenario": shift.scenario,
            "method": shift.method,
            "figures": [_figure_json(each, shift.method == "sampled") for each in shift.figures],
            **diagnostics_json(shift.failure),
        }
        for shift in diff.shifts
    ]
    return {
        "pack": diff.new.name,
        "old_version": diff.old.version,
        "new_version": diff.new.version,
        "least_version": diff.least_version,
        "version_is_enough": diff.is_enough,
        **changes_json(diff),
        "odds": odds,
        "runs": diff.runs,
        "seed": diff.seed,
    }


def _figure_json(each: Figure, sampled: bool) -> dict[str, object]:
    ends = {"before": each.before, "after": each.after}
    return {"label": each.label, "moved": each.has_moved} | {
        k: estimate_json("figure", v, sampled) for k, v in ends.items()
    }
