"""Rules whose order matters but is left to their names, and rankings that order nothing."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter
from itertools import islice

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check.checker import Checker
from rondel.check.warnings.constraints import conditions_of, contradict
from rondel.check.warnings.footprints import OTHER, READ, Touch, footprint
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.syntax import ast
from rondel.syntax.cache import parse_cached

_LAST_WORD = ("set", "always", "instead")
"""Forms in which rules must agree or be ranked, whatever their roles."""
_RIVALS = 40
"""Rivals weighed for one rule, so that thousands of tags on one step cost no more than a few."""
_RESULT = ir.Var("result", ir.ZERO.type)


class _Ranking:
    """The rules that are ranked, earliest first. Sets of them are bits, so that long chains stay cheap."""

    def __init__(self, owners: list[sym.Owner]) -> None:
        self.order = list(TopologicalSorter({o: o.follows for o in owners if o.follows}).static_order())
        self._position = {owner: at for at, owner in enumerate(self.order)}
        self._earlier: dict[sym.Owner, int] = {}
        for owner in self.order:
            self._earlier[owner] = 0
            for other in owner.follows:
                self._earlier[owner] |= self._earlier[other] | 1 << self._position[other]

    def orders(self, a: sym.Owner, b: sym.Owner) -> bool:
        if a not in self._position or b not in self._position:
            return False
        return bool((self._earlier[a] >> self._position[b] | self._earlier[b] >> self._position[a]) & 1)


class _Meetings:
    """Two rules are the concern of the first pack in which they are both known."""

    def __init__(self, checker: Checker) -> None:
        program = checker.program
        self._writers = {source: pack for pack in program.packs for source in pack.sources}
        self._earlier = [checker.reach[pack] for pack in program.pack.uses]
        self._can_report = bool(program.pack.sources)

    def any_among(self, hooks: Iterable[sym.Hook]) -> bool:
        writers = {self._writers[hook.span.source] for hook in hooks}
        return self._can_report and not any(writers <= known for known in self._earlier)

    def is_new(self, one: sym.Hook, other: sym.Hook) -> bool:
        return self.any_among((one, other))


def warn(checker: Checker) -> None:
    meetings = _Meetings(checker)
    ranking = _Ranking(checker.program.every(sym.Owner))
    places: dict[sym.Owner, set[object]] = {}
    for procedure in checker.program.every(sym.Procedure):
        for site, shared in _sites(procedure):
            groups: dict[tuple[str, object], list[sym.Hook]] = {}
            for hook in site.hooks + (shared.hooks if shared and site.hooks else []):
                turn = hook.form, None if hook.form in _LAST_WORD else _role(hook, procedure)
                groups.setdefault(turn, []).append(hook)
                places.setdefault(hook.owner, set()).add((shared or site, turn))
            for (form, _), hooks in groups.items():
                if len(hooks) > 1 and meetings.any_among(hooks):
                    _unranked(checker, form, hooks, ranking, meetings)
    _idle_rankings(checker, places, ranking)


def _sites(procedure: sym.Procedure) -> Iterator[tuple[sym.Site, sym.Site | None]]:
    yield procedure.whole, procedure.family.whole if procedure.family else None
    yield from ((site, site.inherited) for site in procedure.sites.values())


def _role(hook: sym.Hook, procedure: sym.Procedure) -> int | None:
    """Equal for rules that run in the same role's turn."""
    role = hook.user or hook.role or next(iter(procedure.roles.values()), None)
    return id(role.value) if role else None


# ---------------------------------------------------------------- order that matters


def _unranked(
    checker: Checker, form: str, hooks: list[sym.Hook], ranking: _Ranking, meetings: _Meetings
) -> None:
    # This pack's rules come last, so that it hears of their meetings with those of the packs it uses.
    hooks = sorted(hooks, key=lambda hook: (checker.is_own(hook.span), hook.owner.qualified, hook.position))
    earlier: dict[tuple[ir.Var, object], dict[object, list[tuple[sym.Hook, Touch]]]] = {}
    for hook in hooks:
        touches = _touches(hook)
        clashing = (
            (other, touch)
            for touch in touches
            for how, others in earlier.get(touch[:2], {}).items()
            if how != touch.how or how == OTHER
            for other, theirs in others
            if None in (touch.part, theirs.part) or touch.part == theirs.part
        )
        rivals = {
            other: touch
            for other, touch in islice(clashing, _RIVALS)
            if meetings.is_new(hook, other)
            and not ranking.orders(hook.owner, other.owner)
            and _may_meet(hook, other)
        }
        if rivals:
            _report(checker, form, hook, rivals)
        for touch in touches:
            earlier.setdefault(touch[:2], {}).setdefault(touch.how, []).append((hook, touch))


def _touches(hook: sym.Hook) -> list[Touch]:
    """A modifier touches only its value, in a way that commutes with those that round alike."""
    if hook.form in ("before", "after"):
        return footprint(hook)
    if hook.form == "multiply":
        divides = isinstance(hook.value, ir.Op) and hook.value.name == "divide"
        rounds = (hook.operation or "").startswith("rounded")
        return [
            Touch(
                _RESULT, None, None, (hook.operation, divides or hook.value.type.form) if rounds else "times"
            )
        ]
    # Sets that may disagree only now and then are left to the error that play gives.
    if hook.form in _LAST_WORD and not hook.tests:
        if hook.form == "instead":
            return [Touch(_RESULT, None, None, OTHER)]
        if isinstance(hook.value, ir.Const):
            return [Touch(_RESULT, None, None, (hook.value.value,))]
    return []


def _may_meet(one: sym.Hook, other: sym.Hook) -> bool:
    a, b = one.owner, other.owner
    if a is b:
        return False
    if one.form in _LAST_WORD:
        # Two tags that set one value are often alternatives; a `rule` meets whatever else applies.
        return "rule" in (a.sort, b.sort)
    if isinstance(a, sym.Tag) and isinstance(b, sym.Tag):
        if any(alias.tag is y for x, y in ((a, b), (b, a)) for alias in x.ignorers()):
            return False
        on_one_item = one.role is other.role and not (one.widened or other.widened)
        if (
            on_one_item
            and isinstance(a.on, sym.Kind)
            and isinstance(b.on, sym.Kind)
            and not a.on.overlaps(b.on)
        ):
            return False
    return not contradict(_steady(one, other) + _steady(other, one))


def _steady(hook: sym.Hook, other: sym.Hook) -> list[ir.Expr]:
    """The parts of a rule's condition that the other rule cannot change."""
    changed = {touch.var for touch in footprint(other) if touch.how != READ}
    return [
        c for c in conditions_of(hook) if not any(p in changed for p in ir.walk(c) if isinstance(p, ir.Var))
    ]


def _report(checker: Checker, form: str, hook: sym.Hook, rivals: dict[sym.Hook, Touch]) -> None:
    name, names = hook.owner.name, list(dict.fromkeys(other.owner.name for other in rivals))
    if form in _LAST_WORD:
        message = (
            f"{name} and {listing(names, most=4)} disagree here, and nothing says which has the last word."
        )
    else:
        about = "the rounding" if form == "multiply" else next(iter(rivals.values())).name
        message = (
            f"The order of {name} and {listing(names, most=4)} matters for {about}, but nothing ranks them."
        )
    hint = f"In {name}, add the line `follows {names[0]}` or `precedes {names[0]}`."
    labels = (Label(other.span, f"the rule of {other.owner.name}") for other in islice(rivals, 4))
    is_homebrew = checker.program.pack.established is None
    if is_homebrew and all(hook.owner.gives_way or other.owner.gives_way for other in rivals):
        checker.note("unranked-newer", hook.span, message, hint, *labels)
    elif checker.is_own(hook.span):
        checker.warn("unranked", hook.span, message, hint, *labels)
    else:
        sort = "tag" if hook.owner.sort == "tag" else "rule"
        hint = f"Add `extend {sort} {name}:` with the line `follows {names[0]}` or `precedes {names[0]}`."
        checker.warn(
            "unranked",
            _where_packs_meet(checker),
            message,
            hint,
            Label(hook.span, f"the rule of {name}"),
            *labels,
        )


def _where_packs_meet(checker: Checker) -> Span:
    """The pack's last `use` line or, if its manifest names them all, its first line."""
    sources = checker.program.pack.sources
    uses = [node.span for s in sources for node in parse_cached(s).declarations if isinstance(node, ast.Use)]
    return uses[-1] if uses else Span(sources[0], 0, 0)


# ---------------------------------------------------------------- rankings without effect


def _first_by_role(checker: Checker, *owners: sym.Owner) -> str | None:
    """Which of two fires first, where they have rules of one form at one place."""
    for procedure in checker.program.every(sym.Procedure):
        for site, _ in _sites(procedure):
            for form in dict.fromkeys(hook.form for hook in site.hooks if hook.owner in owners):
                met = dict.fromkeys(
                    hook.owner for hook in procedure.rules_at(site, form) if hook.owner in owners
                )
                if len(met) > 1:
                    return f"{next(iter(met)).name} fires first in `{procedure.name}`"
    return None


def _idle_rankings(checker: Checker, places: dict[sym.Owner, set[object]], ranking: _Ranking) -> None:
    bits: dict[object, int] = {}
    own = {
        owner: sum(1 << bits.setdefault(at, len(bits)) for at in places.get(owner, ()))
        for owner in ranking.order
    }
    # The places of each rule together with those of all that are ranked before it, and after it.
    before, after = dict(own), dict(own)
    for later in ranking.order:
        for earlier in later.follows:
            before[later] |= before[earlier]
    for later in reversed(ranking.order):
        for earlier, span in later.follows.items():
            after[earlier] |= after[later]
            if not (after[later] & before[earlier] or later.disabled or earlier.disabled):
                message = (
                    f"{later.name} and {earlier.name} never fire at the same place, so this ranks nothing."
                )
                hint = "A ranking orders rules on one step or value, in one phase, for one role."
                if first := _first_by_role(checker, earlier, later):
                    message = (
                        f"{later.name} and {earlier.name} fire for different roles, so this ranks nothing."
                    )
                    hint = f"A ranking is for one role, and roles take turns in the order declared: {first}."
                    hint += " To swap them, attach the one that should be later to a later step."
                checker.warn("idle-ranking", span, message, hint)
