"""The operations that linked code has beside those of the runtime."""

from __future__ import annotations

import operator
from typing import Any

from rondel.runtime import operations as runtime
from rondel.runtime.lists import Entries
from rondel.runtime.meter import Meter
from rondel.runtime.numbers import divisor
from rondel.runtime.operations import Operations

APPENDED_PER_STEP = 100

_FREE: Operations = {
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

NAMES = runtime.NAMES | {*_FREE, "append", "remove_drawn", "show", "refused"}
"""The last two need a printer, so `emit` supplies them."""


def linked_operations(meter: Meter) -> Operations:
    def appended(entries: Entries) -> Entries:
        """For a list that is still being built. Nothing else holds the old one, so this takes only time."""
        meter.left -= len(entries) // APPENDED_PER_STEP
        return entries

    def append(entries: Entries, entry: Any) -> Entries:
        return appended((*entries, entry))

    paying = runtime.operations(meter)
    return paying | _FREE | {"append": append, "appended": appended, "remove_drawn": paying["remove"]}
