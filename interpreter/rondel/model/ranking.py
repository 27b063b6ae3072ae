"""What `precedes` and `follows` mean: the order of rules at one place, and which has the last word."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rondel.model.symbols import Hook, Owner

T = TypeVar("T")


def reachable(starts: Iterable[T], links: Callable[[T], Iterable[T]]) -> set[T]:
    """All that is one link or more away from any of `starts`."""
    found: set[T] = set()
    waiting = list(starts)
    while waiting:
        new = set(links(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def followed_by(owners: Iterable[Owner]) -> set[Owner]:
    """All that any of these has the last word over."""
    return reachable(owners, lambda owner: owner.follows)


def by_rank(hooks: list[Hook]) -> list[Hook]:
    """Each time, the rules of the first owner by name that follows none of those left."""
    by_name = sorted(hooks, key=lambda hook: (hook.owner.qualified, hook.position))
    turns = {hook.owner: turn for turn, hook in enumerate(by_name)}
    sorter = TopologicalSorter({owner: owner.follows for owner in {*turns, *followed_by(turns)}})
    try:
        sorter.prepare()
    except CycleError:
        return by_name  # The checker reports it, but an editor still asks.
    free: list[tuple[int, int, Owner]] = []
    ranks: dict[Owner, int] = {}
    while sorter.is_active():
        for owner in sorter.get_ready():
            # An owner with no rule here only passes a ranking on, so it never has to wait its turn.
            heappush(free, (turns.get(owner, -1), id(owner), owner))
        owner = heappop(free)[2]
        ranks[owner] = len(ranks)
        sorter.done(owner)
    return sorted(by_name, key=lambda hook: ranks[hook.owner])
