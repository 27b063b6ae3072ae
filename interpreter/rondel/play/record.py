"""Every choice, roll and overrule of a fight, in order."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["choice", "space", "roll", "draw", "overrule", "reopen"]


class Entry(NamedTuple):
    """The tactics' choices are kept too, so a saved fight outlasts a change of tactics."""

    kind: Kind
    by_person: bool
    who: str = ""
    what: str = ""
    """The choice, the die, or an overrule's line."""
    picked: tuple[str, ...] = ()
    at: tuple[int, ...] = ()
    """Where those were among the options; a space's two numbers; or which of `set_aside` a reopening made."""


class Record(NamedTuple):
    entries: tuple[Entry, ...] = ()
    set_aside: tuple[tuple[Entry, ...], ...] = ()
    """What had followed each roll that the GM reopened, so that this can be undone."""

    @property
    def answers(self) -> int:
        return sum(entry.by_person for entry in self.entries)

    def with_entry(self, entry: Entry) -> Record:
        return self._replace(entries=(*self.entries, entry))

    def reopened(self, at: int) -> Record:
        """Back to just before an entry, which a person must then give."""
        at -= at > 0 and self.entries[at - 1].kind == "reopen"
        mark = Entry("reopen", True, at=(len(self.set_aside),))
        return Record((*self.entries[:at], mark), (*self.set_aside, self.entries[at:]))

    def undone(self) -> Record:
        """Without the last thing that a person did. A reopened roll and its new faces are one thing."""
        at = max(at for at, entry in enumerate(self.entries) if entry.by_person)
        if at and self.entries[at - 1].kind == "reopen" and self.entries[at].kind != "overrule":
            at -= 1
        if self.entries[at].kind != "reopen":
            return self._replace(entries=self.entries[:at])
        (which,) = self.entries[at].at
        return Record(self.entries[:at] + self.set_aside[which], self.set_aside[:which])

    def shared_with(self, other: Record) -> int:
        """How many entries the two begin with alike."""
        pairs = enumerate(zip(self.entries, other.entries, strict=False))
        differing = (at for at, (one, two) in pairs if one is not two and one != two)
        return next(differing, min(len(self.entries), len(other.entries)))
