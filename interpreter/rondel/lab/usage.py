"""How often each tag fired and each action was taken."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from rondel.compiler.machine import Machine
from rondel.lab.variants import Variant
from rondel.model import symbols as sym


class Use(NamedTuple):
    """A tag or an action that could come into play."""

    name: str
    kind: str
    """`tag` or `action`."""
    is_standing: bool
    """A tag that can count without firing: it forbids, advises or stands for another, or rules ask for it."""
    per_run: float = 0.0


class Usage(NamedTuple):
    """Counts over some runs, each under a Use whose `per_run` is 0."""

    runs: int = 0
    counts: Counter[Use] = Counter()  # noqa: RUF012  (never changed)

    def merged(self, other: Usage) -> Usage:
        counts = self.counts.copy()
        counts.update(other.counts)  # Unlike `+`, this keeps those that are 0.
        return Usage(self.runs + other.runs, counts)

    def uses(self) -> tuple[Use, ...]:
        return in_order(use._replace(per_run=n / self.runs) for use, n in self.counts.items() if self.runs)


def in_order(uses: Iterable[Use]) -> tuple[Use, ...]:
    return tuple(sorted(uses, key=lambda use: (use.kind != "tag", -use.per_run, use.name)))


class Counted:
    """A scenario's machine, which counts usage."""

    def __init__(self, scenario: Variant) -> None:
        self.machine = Machine(scenario.checker.program, scenario.symbol, counting="usage")
        names, asked = Counter(each.name for each in self.machine.cast), scenario.checker.usage.asked
        self._uses: dict[sym.Symbol, Use] = {
            each: Use(
                each.name if names[each.name] == 1 else each.qualified,
                each.sort,
                isinstance(each, sym.Tag) and (each in asked or _is_standing(each)),
            )
            for each in self.machine.cast
        }

    def take_usage(self, runs: int) -> Usage:
        """Of the runs played since this was last asked."""
        counts = Counter(dict.fromkeys(self._uses.values(), 0))
        for point, times in self.machine.take_counts().items():
            counts[self._uses[point.owner]] += times
        return Usage(runs, counts)


def _is_standing(tag: sym.Tag) -> bool:
    forms = {hook.form for hook in tag.hooks}
    return tag.has_aliases or bool(tag.marks) or "requires" in forms or forms == {"prefer"}
