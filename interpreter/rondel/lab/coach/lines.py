"""The lines of a coached tactic, as plain data, and their text."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Container, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from rondel.check.spelling import spelt
from rondel.lab.coach.signs import quoted

AVOIDED = -(10**30)
"""What `avoid` adds to a score."""

RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">": operator.gt,
}
_WIDTH = 110


class Test(NamedTuple):
    sign: str
    relation: str
    value: Any
    text: str


class Line(NamedTuple):
    place: str
    """The action or choice, as it is written."""
    who: str
    """The word there for whoever chooses."""
    amount: int
    tests: tuple[Test, ...] = ()

    def __str__(self) -> str:
        """In a sentence, and without its amount, which follows from the other scores."""
        when = " and ".join(test.text for test in self.tests)
        doing = "avoiding" if self.amount == AVOIDED else "preferring"
        return f"{doing} `{self.place}`" + f" when `{when}`" * bool(when)


Lines: TypeAlias = tuple[Line, ...]


class Side(NamedTuple):
    """Things that are coached together, and their lines so far."""

    name: str
    members: tuple[str, ...]
    lines: Lines = ()

    @property
    def gist(self) -> str:
        return ", and ".join(dict.fromkeys(map(str, self.lines)))

    def tactic(self, taken: Container[str], description: str = "") -> str:
        """Its text, under a title that is not `taken`."""
        words = re.sub(r"[^\w' -]+", " ", self.name).split()
        plain = " ".join(["Coached", *(word[0].upper() + word[1:] for word in words)])
        title = next(each for n in count(1) if (each := plain + f" {n}" * (n > 1)) not in taken)
        body = [quoted(description)] * bool(description)
        body += [row for line in self.lines for row in self._rows(line)]
        return f"tactic {spelt(title)}:\n" + "".join(f"    {row}\n" for row in body)

    def _rows(self, line: Line) -> list[str]:
        names = ", ".join(map(quoted, self.members))
        whose = f"{line.who}.name in [{names}]" if self.members[1:] else f"{line.who}.name == {names}"
        amount = f" by {line.amount}" * (line.amount not in (1, AVOIDED))
        rows = [f"{'avoid' if line.amount == AVOIDED else 'prefer'} {line.place}{amount}"]
        for part in (f"when {whose}", *(f"and {test.text}" for test in line.tests)):
            fits = len(f"    {rows[-1]} {part}") <= _WIDTH
            rows[-1:] = [f"{rows[-1]} {part}"] if fits else [rows[-1], f"    {part}"]
        return rows


def tactics(sides: Sequence[Side], taken: Container[str]) -> str:
    return "\n".join(side.tactic(taken) for side in sides if side.lines)
