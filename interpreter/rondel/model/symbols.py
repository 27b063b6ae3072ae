"""Everything that rules can name. The checker fills these in; afterwards they are only read."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

from rondel.base.source import Span
from rondel.model import ir
from rondel.model.pack import Pack
from rondel.model.ranking import by_rank, reachable
from rondel.model.types import NOTHING, NUMBER, TEXT, UNKNOWN, Type, list_of

Stacking = Literal["each copy", "once", "once per argument", "highest"]
Effect = Literal["begin", "finish", "count", "end"]


class Symbol:
    sort = "name"
    """What a designer calls it: tag, kind, setting and so on."""

    def __init__(self, name: str, span: Span, pack: Pack, node: Any = None) -> None:
        self.name = name
        self.span = span
        self.pack = pack
        self.qualified = f"{pack.name}.{name}"
        self.original = node
        self.node = node
        """The declaration in force, which is the last `replace` if there is one."""
        self.home = pack
        """The pack that wrote `node`."""
        self.extensions: list[tuple[Pack, Any]] = []
        self.changes: list[tuple[Pack, Any]] = []
        """Every `replace` and `disable` of it."""
        self.docs = ""
        self.broken = False
        """An error is reported in it, so what it lacks may only seem to be missing."""
        self.prepare()

    def prepare(self) -> None:
        """Set the empty values that the checker fills in."""

    def __repr__(self) -> str:
        return f"<{self.sort} {self.qualified}>"


class Local(Symbol):
    """A name inside a declaration. `sort` tells a parameter from a value, a step's output and so on."""

    def prepare(self) -> None:
        self.value: ir.Expr = ir.NO_VALUE
        self.changeable = False
        self.public = False
        """Other rules may see it."""


class Point(NamedTuple):
    """A rule or branch that tests can reach."""

    span: Span
    sort: Literal["rule", "branch", "requirement", "procedure"]
    owner: Symbol


# ---------------------------------------------------------------- data


class Enum(Symbol):
    sort = "enum"

    def prepare(self) -> None:
        self.members: dict[str, Member] = {}
        self.type = Type("enum", None, self)

    @cached_property
    def names(self) -> list[str]:
        return list(self.members)


class Member(Symbol):
    sort = "enum member"

    def prepare(self) -> None:
        self.value = ir.NO_VALUE


class Global(Symbol):
    """A setting, or a piece of state that belongs to no thing."""

    def prepare(self) -> None:
        self.var = ir.Var(self.name, UNKNOWN, "shared")
        self.initial: ir.Expr = ir.NO_VALUE


class Die(Symbol):
    sort = "die"

    def prepare(self) -> None:
        self.value = ir.NO_VALUE


class Field(Symbol):
    sort = "field"

    def prepare(self) -> None:
        self.column = ir.Var(self.name, UNKNOWN, "column")
        self.active = False
        self.default: ir.Expr | None = None
        """None when each thing must be given a value."""
        self.copy = ir.Var("copy", UNKNOWN)
        """For a tag's state: the copy whose arguments `default` reads."""

    @property
    def type(self) -> Type:
        return self.column.type


class Record(Symbol):
    sort = "record"

    def prepare(self) -> None:
        self.fields: dict[str, Field] = {}
        self.type = Type("record", None, self)
        self.orderable = True


class Template(Symbol):
    """What things are made from. A thing is its template's `number` and a count, packed in one int."""

    def prepare(self) -> None:
        self.parent: Template | None = None
        self.children: list[Template] = []
        self.number = 0
        self.values: dict[Field, ir.Expr] = {}
        self.entries: list[tuple[Field, ir.Expr, ir.Expr]] = []
        self.tags: list[ir.Expr] = []

    def lineage(self) -> list[Template]:
        """This and its ancestors, nearest first."""
        found: list[Template] = [self]
        while found[-1].parent:
            found.append(found[-1].parent)
        return found

    def descendants(self) -> list[Template]:
        """This and all that is made from it."""
        found: list[Template] = [self]
        for template in found:
            found += template.children
        return found

    def is_a(self, other: Symbol | None) -> bool:
        return other in self.lineage()

    def is_broken(self) -> bool:
        return any(template.broken for template in self.lineage())

    def overlaps(self, other: Template) -> bool:
        return self.is_a(other) or other.is_a(self)

    @property
    def kind(self) -> Kind:
        return next(template for template in self.lineage() if isinstance(template, Kind))

    @property
    def type(self) -> Type:
        return Type("thing", None, self.kind)

    def recipe(
        self,
    ) -> tuple[dict[Field, ir.Expr | None], list[tuple[Field, ir.Expr, ir.Expr]], list[ir.Expr]]:
        """The values, entries and tags that a new thing starts with. A child's outweigh its parent's."""
        values = {field: field.default for field in self.all_fields().values()}
        values[self.all_fields()["name"]] = ir.Const(self.name, TEXT)
        entries: list[tuple[Field, ir.Expr, ir.Expr]] = []
        for each in reversed(self.lineage()):
            values |= each.values
            entries = [entry for entry in entries if entry[0] not in each.values] + each.entries
        return values, entries, [tag for each in reversed(self.lineage()) for tag in each.tags]

    def all_fields(self) -> dict[str, Field]:
        kinds = [template for template in reversed(self.lineage()) if isinstance(template, Kind)]
        return {name: field for kind in kinds for name, field in kind.fields.items()}


class Kind(Template):
    sort = "kind"

    def prepare(self) -> None:
        super().prepare()
        self.fields: dict[str, Field] = {}
        self.stacking: Stacking | None = None
        self.holders: list[Kind] = []
        """The kinds that declare an active field of this kind."""

    @cached_property
    def anyone(self) -> Local:
        """The role that `as any KIND` names."""
        role = Local(f"any {self.name}", self.span, self.pack)
        role.sort, role.value = "aura", ir.op("every", ir.Const(self), type=list_of(self.type))
        return role

    @property
    def default_stacking(self) -> Stacking:
        kinds = (each for each in self.lineage() if isinstance(each, Kind))
        return next((kind.stacking for kind in kinds if kind.stacking), "each copy")

    @cached_property
    def active_fields(self) -> list[tuple[Kind, Field, Kind]]:
        """Each active field that a thing of this kind may have: its owner, itself, the kind it holds."""
        return [
            (owner, field, field.type.innermost.kind)
            for owner in [*reversed(self.lineage()[1:]), *self.descendants()]
            if isinstance(owner, Kind)
            for field in sorted(owner.fields.values(), key=lambda field: field.name)
            if field.active and field.type.innermost.form == "thing"
        ]

    def fields_holding(self, wanted: Kind) -> list[Field]:
        """The active fields, on things of this kind, in which there may be a `wanted` at any depth."""
        return [field for _, field, held in self.active_fields if held.may_carry(wanted)]

    def may_carry(self, wanted: Kind) -> bool:
        """Could a thing of this kind be a `wanted`, or have one among its active items?"""
        return self.overlaps(wanted) or any(kind.overlaps(wanted) for kind in self._carried)

    @cached_property
    def _carried(self) -> set[Kind]:
        """Like `is_item`, asked only once every kind has its parent and fields."""
        found: set[Kind] = set()
        waiting = [self]
        while waiting:
            new = {held for _, _, held in waiting.pop().active_fields} - found
            found |= new
            waiting += new
        return found

    @cached_property
    def is_item(self) -> bool:
        """Do things of another kind hold these? Then one is not its own bearer."""
        relatives = (each for each in (*self.lineage(), *self.descendants()) if isinstance(each, Kind))
        owners = {owner for kind in relatives for owner in kind.holders}
        holders = (
            each for owner in owners for each in (owner.descendants() if self.is_a(owner) else [owner])
        )
        return any(isinstance(holder, Kind) and not holder.overlaps(self) for holder in holders)


def common_kind(kinds: Sequence[Kind]) -> Kind:
    """The nearest that all of them are."""
    return next(each for each in kinds[0].lineage() if all(kind.is_a(each) for kind in kinds)).kind


class Thing(Template):
    sort = "thing"


class TableRow(NamedTuple):
    span: Span
    low: int | None
    high: int | None
    value: ir.Expr

    def matches(self, key: int) -> bool:
        return (self.low is None or self.low <= key) and (self.high is None or key <= self.high)


class Table(Symbol):
    sort = "table"

    def prepare(self) -> None:
        self.key = NUMBER
        self.dice: ir.Const | None = None
        self.result = UNKNOWN
        self.rows: list[TableRow] = []
        """The first that matches wins; rows from extensions come first."""


# ---------------------------------------------------------------- procedures


class Param(NamedTuple):
    local: Local
    var: ir.Var
    used: bool
    options: ir.Expr | None = None
    default: ir.Expr | None = None


class View(NamedTuple):
    """What a rule attached at some place can see."""

    names: dict[str, Local]
    known: dict[object, Any]
    pure: str | None = None
    """Why nothing may be rolled or changed there, if so."""


class Site(Symbol):
    """A place in a procedure where rules attach. `sort` is parameter, value, step or procedure."""

    def prepare(self) -> None:
        self.var = ir.Var(self.name, UNKNOWN)
        self.base: ir.Expr | None = None
        self.bounds: list[tuple[str, ir.Expr]] = []
        self.outputs: list[Local] = []
        """The names that it makes known: a step's outputs, or the value itself."""
        self.always = False
        self.views: dict[str, View] = {}
        self.hooks: list[Hook] = []
        self.inherited: Site | None = None
        """The same place in the action's kind."""


class Choice(Symbol):
    sort = "choice"

    def prepare(self) -> None:
        self.form: Literal["one", "maybe", "some", "order", "yes/no"] = "yes/no"
        self.option = ir.Var("option", UNKNOWN)
        self.procedure: Procedure | None = None
        self.owner: Symbol = self
        self.view = View({}, {})
        self.default = ""
        """The tactic that holds when no rule has a preference, in words."""
        self.hooks: list[Hook] = []

    @property
    def title(self) -> str:
        return self.name if self.owner.name == self.name else f"{self.owner.name}.{self.name}"


def default_of(declared: Record | Procedure, at: int) -> ir.Expr:
    slots = list(declared.fields.values()) if isinstance(declared, Record) else declared.params
    return slots[at].default or ir.NO_VALUE


class RunningOrder(NamedTuple):
    """A procedure's lines, with those of its kind and the places of its rules, in the order that they run."""

    opening: ir.Block
    """All that a plan's values and a tactic's score need."""
    head: ir.Block
    """The opening, with all that may refuse the call."""
    body: ir.Block
    """It may be cancelled, or left early."""
    closing: ir.Block
    """It may be cancelled. The answer is worked out after it."""
    cleanup: ir.Block

    def up_to(self, site: Site) -> ir.Block:
        """The opening, as far as one of its values."""
        places = [getattr(line, "site", None) for line in self.opening]
        return self.opening[: places.index(site) + 1]


class Procedure(Symbol):
    """A function, procedure, action or action kind, as `sort` says."""

    def prepare(self) -> None:
        self.params: list[Param] = []
        self.result = NOTHING
        self.family: Procedure | None = None
        self.members: list[Procedure] = []
        self.roles: dict[str, Local] = {}
        self.whole = Site(self.name, self.span, self.pack)
        self.sites: dict[str, Site] = {}
        self.choices: list[Choice] = []
        self.values: ir.Block = ()
        self.head: ir.Block = ()
        self.body: ir.Block = ()
        self.cleanup: ir.Block = ()
        self.answer: ir.Expr | None = None
        self.if_cancelled: ir.Expr | None = None
        self.tags: list[tuple[Tag, tuple[Any, ...]]] = []
        self.first_return: Span | None = None
        """Its first `return` before the end."""
        self.ticks: list[Tick] = []
        self.granted_by: Tag | None = None
        """The tag that it is declared in. A last parameter, which is not written, then holds the copy."""
        self.granter: Local | None = None
        """The thing that has that copy."""
        self.admission: ir.Block = ()
        """Two lines: one refuses whoever lacks the copy, and one fails where nothing can be refused."""

    @property
    def declared_params(self) -> list[Param]:
        return self.params[:-1] if self.granted_by else self.params

    @property
    def menu_params(self) -> list[Param]:
        """Those that a menu fills, in that order."""
        return self.params[len(self.declared_params) :] + self.declared_params[1:]

    @property
    def plan_type(self) -> Type:
        return Type("plan", None, self)

    def all_hooks(self) -> list[Hook]:
        places: list[Site | Choice] = [self.whole, *self.sites.values(), *self.choices]
        return [hook for place in places for hook in place.hooks]

    @cached_property
    def running_order(self) -> RunningOrder:
        span, kind = self.span, self.family or Procedure("", self.span, self.pack)
        parameters = (ir.SetValue(span, site) for site in self.sites.values() if site.sort == "parameter")
        opening = ir.RunRules(span, "ignores"), *parameters, *kind.values, *self.values
        return RunningOrder(
            (*self.admission[1:], *opening),
            (*self.admission[:1], *opening, *self.head, *kind.head, ir.RunRules(span, "requires")),
            (ir.RunRules(span, "before"), *kind.body, *self.body),
            (ir.RunRules(span, "after"),),
            (*self.cleanup, *kind.cleanup),
        )

    def rules_in_play(self, place: Site | Choice, form: str) -> list[Hook]:
        """Like `rules_at`, but a tag on actions has a say only in those that list it."""
        hooks, listed = self.rules_at(place, form), dict(self.tags)
        return [
            hook for hook in hooks if hook.role or not isinstance(hook.owner, Tag) or hook.owner in listed
        ]

    def rules_at(self, place: Site | Choice, form: str) -> list[Hook]:
        """The rules of one form at a place, its kind's too, in firing order.

        That is by role, with auras last, then by ranking, then by name, then as written.
        """
        places = self.sites_for(place) if isinstance(place, Site) else [place]
        hooks = [hook for each in places for hook in each.hooks if hook.form == form]
        if len(hooks) < 2:
            return hooks
        fillers = [role.value for role in self.roles.values()]
        by_role: dict[int, list[Hook]] = {}
        for hook in hooks:
            role = hook.user or hook.role
            at = next((at for at, filler in enumerate(fillers) if role and filler is role.value), 0)
            by_role.setdefault(len(fillers) if hook.is_aura else at, []).append(hook)
        return [hook for at in sorted(by_role) for hook in by_rank(by_role[at])]

    def sites_for(self, site: Site) -> list[Site]:
        """A place in this action's kind and the action's own record of it, or just its own place."""
        if site is self.whole and self.family:
            return [self.family.whole, site]
        if site.inherited:
            return [site.inherited, site]
        return [site, *(own for own in self.sites.values() if own.inherited is site)]


class Duration(Symbol):
    sort = "duration"

    def prepare(self) -> None:
        self.whose: ir.Var | None = None
        """Its parameter: whoever it waits on."""


class Tick(NamedTuple):
    """What one event does to the copies of tags that were given for a duration."""

    span: Span
    duration: Duration
    timing: str
    effect: Effect
    when: ir.Expr
    is_personal: bool
    """It concerns only the copies that wait on the event's first parameter."""


# ---------------------------------------------------------------- rules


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
        self.counts_as: list[Tag] = []
        self.has_aliases = False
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
        return self.stacking == "each copy" and (bool(self.hooks) or self.has_aliases)

    def ignorers(self) -> list[Alias]:
        """The `ignores` lines aimed at this tag, or at a mark that it carries."""
        marked = [alias for mark in self.marks for alias in mark.ignored_by if alias.tag is not self]
        return self.ignored_by + marked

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


# ---------------------------------------------------------------- things to run


class Measure(NamedTuple):
    """A `mean(...)` or `chance(...)` in a test: what is sampled, and where the answer goes."""

    sample: ir.Var
    answer: ir.Var


class Scenario(Symbol):
    """A scenario, a test or a dice expression, as `sort` says."""

    def prepare(self) -> None:
        self.inputs: dict[str, Local] = {}
        self.reports: dict[str, ir.Var] = {}
        self.body: ir.Block = ()
        self.settings: dict[Global, ir.Expr] = {}
        """Settings that the person running it has changed."""
        self.measures: list[Measure] = []
        self.claims: ir.Block = ()
        """What a test expects of its measures."""
