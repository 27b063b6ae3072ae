"""The operations that linked code has beside those of the runtime."""

from __future__ import annotations

import operator
from typing import Any

from rondel.runtime.lists import Entries
from rondel.runtime.meter import Meter
from rondel.runtime.numbers import divisor
from rondel.runtime.operations import Operations, operations

_COPIED_PER_STEP = 100


def linked_operations(meter: Meter) -> Operations:
    runtime = operations(meter)

    def append(entries: Entries, entry: Any) -> Entries:
        """For a list that is still being built. Nothing else holds the old one, so this takes only time."""
        meter.left -= len(entries) // _COPIED_PER_STEP
        return entries + (entry,)  # noqa: RUF005  (twice as fast)

    return runtime | {
        "append": append,
        "remove_drawn": runtime["remove"],
        "add_score": operator.add,
        "offset": operator.sub,
        "quotient": operator.floordiv,
        "floor_divide": lambda a, b: a // divisor(b),
        "ceil_divide": lambda a, b: -(-a // divisor(b)),
        "field": operator.getitem,
        "get": lambda column, key, default: column.get(key, default),
        "has_entry": operator.contains,
        "any_entry": bool,
        "if_present": lambda value: () if value is None else (value,),
        "followed_by": operator.add,
        "plan_among": lambda plan, actions: plan is not None and plan[0] in actions,
    }
