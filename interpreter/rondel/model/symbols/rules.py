"""Tags, named rules and tactics, and the rules that they hold."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from rondel.base.source import Span
from rondel.model import ir
from rondel.model.ranking import reachable
from rondel.model.symbols.base import Local, Point, Symbol
from rondel.model.symbols.data import Field, Kind, Stacking
from rondel.model.types import UNKNOWN, Type

if TYPE_CHECKING:
    from rondel.model.symbols.procedures import Procedure


class Owner(Symbol):
    """A tag, named rule or tactic: something that holds rules and can be ranked."""

    def prepare(self) -> None:
        self.hooks: list[Hook] = []
        self.follows: dict[Owner, Span] = {}
        self.disabled = False
        self.marks: list[Tag] = []
        """The tags that this tag carries."""

    def answers_to(self, other: Owner) -> bool:
        return other is self or other in self.marks


class Alias(NamedTuple):
    """A tag's `counts as` or `ignores` line."""

    span: Span
    tag: Tag
    arguments: ir.Expr
    when: ir.Expr
    point: Point


class Tag(Owner):
    """A copy of a tag is held as (arguments, giver, expiry, serial), in the tag's own column."""

    sort = "tag"

    def prepare(self) -> None:
        super().prepare()
        self.on: Symbol | None = None
        """An action kind, or the nearest kind that all of `kinds` are."""
        self.kinds: list[Kind] = []
        self.actions: list[Procedure] = []
        self.goes_on: Literal["thing", "action", "tag", "unknown"] = "unknown"
        self.params: list[tuple[Local, Type]] = []
        self.giver: Type | None = None
        self.state: dict[str, Field] = {}
        self.own_stacking: Stacking | None = None
        self.highest_first = False
        """Otherwise the copies on one thing fire from the lowest arguments up."""
        self.counts_as: list[Tag] = []
        self.has_aliases = False
        self.is_counted = False
        self.marked: list[Tag] = []
        """The tags that carry this one."""
        self.counted_by: list[Alias] = []
        self.ignored_by: list[Alias] = []
        self.column = ir.Var(self.name, UNKNOWN, "column")
        self.timer = Field(self.name, self.span, self.pack)
        self.timer.default, self.timers = ir.NO_VALUE, self.timer.column
        self.this = ir.Var("this", UNKNOWN)
        self.copy = ir.Var("copy", UNKNOWN)
        """`this` and `copy` as the tag's aliases and the defaults of its state see them."""

    @cached_property
    def sources(self) -> set[Tag]:
        """The tags that count as this one, through any number of links. Ask only once all are checked."""
        return reachable([self], lambda tag: (alias.tag for alias in tag.counted_by))

    @cached_property
    def counted_state(self) -> list[Field]:
        """The state of the tags that this one counts as, through any number of links."""
        counted = sorted(reachable([self], lambda tag: tag.counts_as), key=lambda tag: tag.qualified)
        return [field for tag in counted for field in tag.state.values()]

    @property
    def place(self) -> str:
        """What it goes on, in words."""
        return " or ".join(kind.name for kind in self.kinds) or (self.on.name if self.on else self.goes_on)

    @property
    def adds_up(self) -> bool:
        """Could another equal copy make a difference? If not, none is added, so equal states stay equal."""
        return self.stacking == "each copy" and (bool(self.hooks) or self.has_aliases or self.is_counted)

    def ignorers(self) -> list[Alias]:
        """The `ignores` lines aimed at this tag, or at a mark that it carries."""
        marked = [alias for mark in self.marks for alias in mark.ignored_by if alias.tag is not self]
        return self.ignored_by + marked

    @property
    def is_ranked(self) -> bool:
        return self.highest_first or self.stacking == "highest"

    @property
    def stacking(self) -> Stacking:
        return self.own_stacking or (self.kinds[0].default_stacking if self.kinds else "each copy")


class Hook:
    """One rule: a line of a tag, or of a named rule, attached to a place."""

    def __init__(self, owner: Owner, span: Span, form: str, position: int) -> None:
        self.owner = owner
        self.span = span
        self.form = form
        """before, after, instead, requires, ignores, prefer, or a modifier's phase."""
        self.position = position
        self.point = Point(span, "rule", owner)
        self.role: Local | None = None
        self.widened = False
        """Written with `as`."""
        self.user: Local | None = None
        """Who uses the item in `role`."""
        self.this = ir.Var("this", UNKNOWN)
        self.bearer = ir.Var("bearer", UNKNOWN)
        self.copy = ir.Var("copy", UNKNOWN)
        self.tests: tuple[ir.Test, ...] = ()
        self.body: ir.Block = ()
        self.operation: str | None = None
        self.value: ir.Expr = ir.NO_VALUE
        self.message: ir.Expr = ir.NO_VALUE
        self.ignored: Owner | None = None
        self.grants = False
        """It is not written. It has a tag fire when an action that the tag grants is done."""

    @property
    def written_tests(self) -> list[ir.Test]:
        return [test for test in self.tests if test.span.text]

    @property
    def is_aura(self) -> bool:
        return self.role is not None and self.role.sort == "aura"

    @property
    def stacks_across(self) -> bool:
        """Do the copies of all its bearers stack as one bearer's would?"""
        return self.is_aura and isinstance(self.owner, Tag) and bool(self.owner.own_stacking)


PHASES = ("set", "add", "multiply", "at least", "at most", "always")
