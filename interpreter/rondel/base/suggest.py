"""Finds the name that a misspelt one was meant to be."""

from collections.abc import Collection, Iterable
from heapq import nsmallest

_MEASURED = 200
"""The likeliest names that are measured in full."""


def closest(wrong: str, names: Iterable[str]) -> str | None:
    """The nearest name, if any is near enough to be a misspelling. Case, spaces and underscores are free."""
    plain = _plain(wrong)[:80]
    allowed = max(1, (len(plain) + 1) // 3)
    ranked: list[tuple[int, int, str]] = []
    # Each letter that only one of two words has costs an edit, which rules most names out unmeasured.
    letters = set(plain)
    others = {name: _plain(name)[:80] for name in names if name != wrong}
    if len(plain) == 1:  # `Y` may be a slip for `X` or for `y`, but not for `x`.
        others = {
            name: other
            for name, other in others.items()
            if other == plain or name.isupper() == wrong.isupper()
        }
    least = {
        name: max(abs(len(other) - len(plain)), len(letters.difference(other)), len(set(other) - letters))
        for name, other in others.items()
    }
    for bound, name in nsmallest(
        _MEASURED, ((bound, name) for name, bound in least.items() if bound <= allowed)
    ):
        if bound <= allowed and (distance := _distance(plain, others[name])) <= allowed:
            ranked.append((distance, _distance(wrong[:80], name[:80]), name))
            allowed = distance
    return min(ranked)[2] if ranked else None


def same_but_for_case(wrong: str, names: Iterable[str]) -> str | None:
    return min((name for name in names if _plain(name) == _plain(wrong)), default=None)


def did_you_mean(*meant: str | None, quote: str = "`") -> str | None:
    """The hint that offers these names, or none if there are none. Paths and versions go unquoted."""
    names = [f"{quote}{name}{quote}" for name in meant if name]
    return f"Did you mean {listing(names, 'or', 4)}?" if names else None


def choose_from(names: Collection[str]) -> str | None:
    return f"Choose from {listing(names, 'or')}." if names else None


def listing(names: Iterable[str], last: str = "and", most: int = 12) -> str:
    """`a, b and c`, cut short when there are many."""
    words = list(names)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def _plain(name: str) -> str:
    return name.casefold().replace(" ", "").replace("_", "").replace("-", "")


def _distance(a: str, b: str) -> int:
    """Edits between two words, where swapping neighbours is one edit."""
    before: list[int] = []
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            cost = min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y))
            if i > 1 and j > 1 and x == b[j - 2] and y == a[i - 2]:
                cost = min(cost, before[j - 2] + 1)
            row.append(cost)
        before, above = above, row
    return above[-1]
