"""What each long call of a procedure left behind, so that a replay need not play it again.

A replay makes the same calls in the same order, so a call is known by its number. Its checkpoint holds for as
long as the record is unchanged up to where the call ended. So a replay plays only the calls in progress.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from rondel.base import limits
from rondel.engine.interpreter import Interpreter
from rondel.runtime.chance import Seeded

_STEPS_WORTH_KEEPING = 300
_COPIES_PER_STEP = 5


class Snapshot(NamedTuple):
    """The state of play. Values are immutable, so only what holds them is copied."""

    shared: dict[Any, Any]
    made: dict[Any, int]
    holders: tuple[dict[Any, Any], ...]

    @staticmethod
    def of(run: Interpreter) -> Snapshot:
        holders = tuple({key: held.copy() for key, held in each.items() if held} for each in _holders(run))
        return Snapshot(dict(run.shared), dict(run.made), holders)

    def restore(self, run: Interpreter) -> None:
        """In place, since closures hold on to each part."""
        run.shared.update(self.shared)
        run.made.clear()
        run.made.update(self.made)
        for now, then in zip(_holders(run), self.holders, strict=True):
            for held in now.values():
                held.clear()
            for key, kept in then.items():
                (now[key].extend if isinstance(kept, list) else now[key].update)(kept)


def _holders(run: Interpreter) -> tuple[dict[Any, Any], ...]:
    return run.columns, run.things, run.expiring


class Checkpoint(NamedTuple):
    result: Any
    state: Snapshot
    dice: Seeded
    meter: tuple[float, frozenset[object]]
    calls: int
    """How many had been made when it ended."""
    began: int
    entries: int
    """How many entries of the record had been used when it began, and when it ended."""
    events: list[Any]
    story: list[Any]
    size: int


class Checkpoints:
    def __init__(self) -> None:
        self.by_call: dict[int, Checkpoint] = {}
        self._kept = 0

    def room_for(self, run: Interpreter, steps: float, told: int) -> int | None:
        """The size of a checkpoint taken now, if that is less work than the call, and there is room."""
        if steps < _STEPS_WORTH_KEEPING:
            return None
        size = told + sum(map(len, run.columns.values())) + 10 * len(run.columns)
        return size if size < _COPIES_PER_STEP * steps and self._kept + size <= limits.CHECKPOINTS else None

    def keep(self, call: int, checkpoint: Checkpoint) -> None:
        self.by_call[call] = checkpoint
        self._kept += checkpoint.size

    def forget_after(self, entries: int) -> None:
        self.by_call = {call: each for call, each in self.by_call.items() if each.entries <= entries}
        self._kept = sum(each.size for each in self.by_call.values())
