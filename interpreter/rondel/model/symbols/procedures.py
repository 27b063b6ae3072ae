"""Functions, procedures and actions: their places, their running order, and the durations that they count."""

from __future__ import annotations

from functools import cached_property
from typing import Any, Literal, NamedTuple

from rondel.base.source import Span
from rondel.model import ir
from rondel.model.ranking import by_rank
from rondel.model.symbols.base import Local, Symbol
from rondel.model.symbols.data import Record
from rondel.model.symbols.rules import Hook, Tag
from rondel.model.types import NOTHING, UNKNOWN, Type

Effect = Literal["begin", "finish", "count", "end"]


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
        self.forecast: Procedure | None = None
        """The function that `foreseen` calls for this value."""


class Choice(Symbol):
    sort = "choice"

    def prepare(self) -> None:
        self.form: Literal["one", "maybe", "some", "order", "yes/no"] = "yes/no"
        self.option = ir.Var("option", UNKNOWN)
        self.procedure: Procedure | None = None
        self.owner: Symbol = self
        self.chooser: ir.Expr | None = None
        """None if it takes chance or a procedure to say who that is."""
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
        self.is_forecast = False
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

    def places(self) -> list[Site | Choice]:
        return [self.whole, *self.sites.values(), *self.choices]

    def all_hooks(self) -> list[Hook]:
        return [hook for place in self.places() for hook in place.hooks]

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
        if not self.family:
            return [site]
        if site is self.whole:
            return [self.family.whole, site]
        if site.inherited:
            return [site.inherited, site]
        return [site, *(own for own in self.sites.values() if own.inherited is site)]


class Duration(Symbol):
    sort = "duration"

    def prepare(self) -> None:
        self.whose: ir.Var | None = None
        """Its parameter: whoever it waits on."""
        self.bounds: list[Procedure] = []
        """The events of theirs that it is counted `from` and `to`."""


class Tick(NamedTuple):
    """What one event does to the copies of tags that were given for a duration."""

    span: Span
    duration: Duration
    timing: str
    effect: Effect
    when: ir.Expr
    is_personal: bool
    """It concerns only the copies that wait on the event's first parameter."""
