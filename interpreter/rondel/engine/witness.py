"""Watches a run, to say afterwards why a tag never fired on a thing that had it.

An interpreter has a witness only when that is asked for. It wraps each rule as its closures are built, and
notes how far the rule got for each carrier: its place was reached, someone filled its role, a copy was tried.
The reason is the furthest of these. Who holds what is read from the state at the end.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.model import symbols as sym
from rondel.runtime.things import things_in

if TYPE_CHECKING:
    from rondel.engine.firing import Attempt
    from rondel.engine.interpreter import Code, Frame, Interpreter

_MOST_REASONS = _MOST_NAMES = 3


class Unfired(NamedTuple):
    """A tag that never fired on some things, for one reason."""

    tag: str
    carriers: tuple[str, ...]
    reason: str
    span: Span


class Witness:
    def __init__(self, run: Interpreter, asked: Collection[sym.Symbol]) -> None:
        """`asked` are the tags that some rule looks for, which need no rules of their own."""
        self._run, self._asked = run, asked
        self._carriers: defaultdict[sym.Tag, dict[int, None]] = defaultdict(dict)
        self._counted: defaultdict[sym.Owner, set[int]] = defaultdict(set)
        self._present: defaultdict[sym.Hook, Counter[int]] = defaultdict(Counter)
        """For each rule: how often each thing had its tag when its place was reached."""
        self._reached: Counter[sym.Hook] = Counter()
        self._fillers: defaultdict[sym.Hook, dict[int, None]] = defaultdict(dict)
        self._fired: set[tuple[object, int | None]] = set()
        self._reasons: dict[tuple[object, int | None], tuple[bool, str]] = {}
        """The latest for each rule or tag, and whether it was met in play and not while weighing options."""

    # ------------------------------------------------------------ during the run

    def carries(self, tag: sym.Tag, thing: int) -> None:
        self._carriers[tag][thing] = None

    def passed_over(self, subject: object, thing: int | None, reason: str) -> None:
        in_play = not self._run.tracer.muted
        if in_play >= self._reasons.get((subject, thing), (False,))[0]:
            self._reasons[subject, thing] = in_play, reason

    def weighed(self, hook: sym.Hook, f: Frame, why_not: Code) -> None:
        """A `when` was false out of the trace's sight. Putting that in words must not cost the run steps."""
        thing, meter = f.get(hook.this), self._run.meter
        if thing is not None and (hook, thing) not in self._fired:
            left = meter.left
            self.passed_over(hook, thing, why_not(f))
            meter.left = left

    def aliased(self, alias: sym.Alias, other: sym.Tag, thing: int, holds: bool) -> None:
        """A `counts as` or `ignores` line about the `other` tag was tried."""
        if not holds:
            self.passed_over(alias.point, thing, f"the `when` of `{alias.span.first_line.text}` is false")
            return
        self._fired.add((alias.point, thing))
        if any(alias is each for each in other.counted_by):
            self.carries(other, thing)
            self._counted[other].add(thing)
        else:
            self.passed_over(other, thing, f"{alias.tag.name} ignores it")

    def at_place(self, hook: sym.Hook, tag: sym.Tag, code: Code) -> Code:
        def reach(f: Frame) -> Any:
            self._reached[hook] += 1
            self._present[hook].update(self._run.columns[tag.column].keys())
            return code(f)

        return reach

    def filled(self, hook: sym.Hook, bearers: list[int]) -> None:
        self._fillers[hook].update(dict.fromkeys(bearers))

    def for_copies(self, hook: sym.Hook, attempt: Attempt) -> Attempt:
        def watched(f: Frame, counted: set[Any], alike: Any) -> Any:
            thing, fired = f[hook.this], self._run.tracer.fired
            before = fired[hook.point]
            if hook.form == "instead":
                self.passed_over(hook, thing, "another rule had the last word")
            try:
                return attempt(f, counted, alike)
            finally:
                if fired[hook.point] > before:
                    self.fired(hook, thing)

        return watched

    def fired(self, subject: object, thing: int | None) -> None:
        self._fired.add((subject, thing))

    # ------------------------------------------------------------ afterwards

    def unfired(self) -> tuple[Unfired, ...]:
        """The tags of the pack that is being played come first."""
        run, program = self._run, self._run.program
        self._holders = self._find_holders()
        self._done = {event.span for event in run.tracer.events if event.kind == "do"}
        self._aliases: defaultdict[sym.Tag, list[tuple[sym.Alias, sym.Tag]]] = defaultdict(list)
        for other in program.every(sym.Tag):
            for alias in other.counted_by + other.ignored_by:
                self._aliases[alias.tag].append((alias, other))
        grouped: dict[tuple[sym.Tag, str], list[str]] = {}
        for tag in sorted(self._carriers, key=lambda tag: (tag.home is not program.pack, tag.name)):
            # Of several runs, an earlier one may have made things that the last did not.
            for thing in filter(run.names.__contains__, self._carriers[tag]):
                if reason := self._why(tag, thing):
                    grouped.setdefault((tag, reason), []).append(self._name(thing))
        return tuple(
            Unfired(tag.name, tuple(names), why, tag.node.span.first_line)
            for (tag, why), names in grouped.items()
        )

    def _find_holders(self) -> dict[int, tuple[int, sym.Field]]:
        """An active field outweighs any other. Only items are held: a thing that is merely named is not."""
        fields = [field for kind in self._run.program.every(sym.Kind) for field in kind.fields.values()]
        return {
            item: (holder, field)
            for field in sorted(fields, key=lambda field: field.active)
            if (held := field.type.innermost).form == "thing" and (field.active or held.kind.is_item)
            for holder, value in self._run.columns[field.column].items()
            for item in things_in(value)
        }

    def _name(self, thing: int) -> str:
        names = self._run.names
        return (
            f"{names[self._holders[thing][0]]}'s {names[thing]}" if thing in self._holders else names[thing]
        )

    def _why(self, tag: sym.Tag, thing: int) -> str | None:
        if tag.disabled:
            return "it is disabled"
        aliases = self._aliases[tag]
        # That a tag swayed a tactic does not show that it works.
        hooks = [hook for hook in tag.hooks if hook.form != "prefer"] or ([] if aliases else tag.hooks)
        parts = [*hooks, *(alias.point for alias, _ in aliases)]
        if not parts:
            is_marker = any(each in self._asked for each in (tag, *tag.marks))
            return None if is_marker else "it has no rules, and no rule asks for it"
        if any((part, thing) in self._fired for part in parts):
            return None
        reasons = [self._reasons[part, thing][1] for part in (tag, *parts) if (part, thing) in self._reasons]
        reasons = reasons or list(self._why_untried(hooks, thing))
        reasons = reasons or [
            f"no rule looked for {other.name} on it"
            if other in tag.counts_as
            else f"there was no {other.name} to ignore"
            for _, other in aliases
        ]
        return "; ".join(list(dict.fromkeys(reasons))[:_MOST_REASONS])

    def _why_untried(self, hooks: list[sym.Hook], thing: int) -> Iterator[str]:
        missed: dict[str, None] = {}
        for hook in hooks:
            procedure, place = self._run.program.attached[hook]
            name = f"`{procedure.name}`"
            if procedure.granter and hook.role is procedure.granter:
                if hook.grants:
                    yield f"its action {name} was never done{' with this one' * (hook in self._reached)}"
            elif hook not in self._reached:
                if isinstance(place, sym.Choice):
                    yield f"the choice `{place.title}` never came up"
                elif hook.form == "prefer":
                    yield f"{name} was never on offer"
                elif procedure.sort == "function":
                    yield f"nothing asked for {name}"
                elif self._done.isdisjoint(each.span for each in (procedure, *procedure.members)):
                    missed[name] = None
                elif place is procedure.whole:
                    yield f"{name} never got to its {'end' if hook.form == 'after' else 'start'}"
                else:
                    yield f"{name} never got to its {place.sort} `{place.name}`"
            elif thing in self._present[hook] or thing in self._counted[hook.owner]:
                yield self._why_not_bearer(hook, name, thing)
            else:
                yield f"while it had the tag, {name} never got to its rule"
        if missed:
            yield f"{listing(missed, most=_MOST_NAMES)} never happened"

    def _why_not_bearer(self, hook: sym.Hook, procedure: str, thing: int) -> str:
        assert hook.role
        chain, stowed = [thing], None
        while chain[-1] in self._holders and (holding := self._holders[chain[-1]])[0] not in chain:
            chain.append(holding[0])
            if not holding[1].active:
                stowed = stowed or f"it is in `{holding[1].name}`, which is not an `active` field"
        fillers = self._fillers[hook]
        others = [each for each in fillers if each not in chain]
        fits = thing in self._run.things[hook.bearer.type.kind]
        is_fleeting = 0 < self._present[hook][thing] < self._reached[hook]
        if hook.user:
            never = f"it was never the item used in {procedure}"
            others = [each for each in others if self._holders.get(each, (None,))[0] in chain] or others
        elif stowed and not fits:
            return stowed
        elif len(chain) == 1 and not fits:
            return "nobody holds it"
        elif not is_fleeting and any(each in fillers for each in chain):
            return f"it was not held when {procedure} got to its rule"
        elif hook.is_aura:
            never = f"neither it nor a holder was ever of the kind `{hook.bearer.type}` during {procedure}"
            others = []
        else:
            never = f"{'it' if fits else 'its holder'} was never `{hook.role.name}` in {procedure}"
        if is_fleeting:
            return f"while it had the tag, {never}"
        names = listing(dict.fromkeys(map(self._name, others)), most=_MOST_NAMES)
        return never + f": that was {names}" * bool(names) + f"; {stowed}" * bool(stowed and hook.user)
