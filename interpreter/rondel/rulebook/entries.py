"""The description of a pack: plain data, with no markup in it."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Literal

from rondel.base.phrase import Phrase

Readers = Literal["all", "players", "authors"]
"""A book leaves out what only authors of rules need, and `show` what its outline says more exactly."""


@dataclass
class Fact:
    label: str
    value: Phrase
    readers: Readers = "all"


@dataclass
class Grid:
    headings: list[str]
    rows: list[list[Phrase]]


@dataclass
class Usage:
    """A tag as something carries it, with its arguments filled in."""

    name: Phrase
    text: Phrase
    carriers: Phrase = field(default_factory=Phrase)


@dataclass
class Excerpt:
    file: str
    line: int
    within: str
    """The file, named from its pack rather than from the disk."""
    code: Phrase


@dataclass
class Attached:
    """One rule at a place."""

    owner: str
    when: str
    """before, after, instead, requires, ignores, prefer, or a modifier's phase."""
    code: str
    file: str
    line: int


@dataclass
class Role:
    name: str
    type: str
    note: str


@dataclass
class Place:
    """Something that happens in a procedure, and the rules that fire there, in order."""

    sort: str
    name: str
    type: str = ""
    code: str = ""
    text: str = ""
    origin: str = ""
    """The action kind that it comes from, or the tag or rule that offers a choice."""
    outputs: dict[str, str] = field(default_factory=dict)
    rolls: list[str] = field(default_factory=list)
    """The rolls and draws written in a step, which a test has to script."""
    goes_on_to: list[str] = field(default_factory=list)
    rules: list[Attached] = field(default_factory=list)
    example: str = ""


@dataclass
class Outline:
    """What rules can attach to in a procedure."""

    roles: list[Role]
    places: list[Place]
    example: str


@dataclass
class Entry:
    id: str
    name: str
    title: str
    sort: str
    pack: str
    heading: str
    """The first line of its declaration."""
    text: Phrase
    facts: list[Fact] = field(default_factory=list)
    stats: dict[str, Phrase] = field(default_factory=dict)
    """A thing's fields, by label."""
    tags: list[Usage] = field(default_factory=list)
    variants: list[Usage] = field(default_factory=list)
    grid: Grid | None = None
    outline: Outline | None = None
    sources: list[Excerpt] = field(default_factory=list)

    @property
    def player_facts(self) -> list[Fact]:
        return [fact for fact in self.facts if fact.readers != "authors"]

    @property
    def tag_names(self) -> Phrase:
        return Phrase.joined(tag.name for tag in self.tags)


def as_data(value: object) -> object:
    """Any part of a description, ready for JSON."""
    if isinstance(value, Phrase):
        return str(value)
    if is_dataclass(value):
        return {each.name: as_data(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, dict):
        return {key: as_data(each) for key, each in value.items()}
    return [as_data(each) for each in value] if isinstance(value, list) else value
