"""Tells what players need from what only authors do.

Most declarations are part of play as they stand. Others are *dependants*, which count only if play reaches
them: by following names from the rest, but never through advice on a choice. A rule on a function is reached
with the function, not with its tag. Of what is reached, the book leaves out what has nothing to tell a
player, and what is *marked* by a description that starts with "For authors".
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath

from rondel.base.source import Source, Span
from rondel.check.prose import nodes_of
from rondel.lab.grounds import YARDSTICK
from rondel.model import symbols as sym
from rondel.model.ranking import reachable
from rondel.rulebook.index import Index, advice, granted, written
from rondel.syntax import ast

_FOR_AUTHORS = re.compile(r"for (authors|developers)\b", re.IGNORECASE)
_MACHINERY = ("scenario", "tactic", "state", "kind", "record")
_DATA = ("table", "setting", "die", "duration")


def is_marked(symbol: sym.Symbol) -> bool:
    return bool(_FOR_AUTHORS.match(symbol.docs))


class Audience:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._advice = {
            symbol: [span for _, node in nodes_of(symbol) for span in advice(node)]
            for symbol in index.symbols
        }
        self._needs = self._links()
        self._sizes = Counter(symbol.pack for symbol in index.symbols)
        props = set(self._props())
        roots = (
            symbol
            for symbol in index.symbols
            if symbol not in props and symbol.sort not in ("scenario", "tactic", "state", "record")
        )
        starts = [symbol for symbol in roots if not self._is_dependant(symbol)]
        self.in_play = {*starts, *reachable(starts, self._needs.__getitem__)}
        """With the helpers that have no description."""
        # A number may be a rule though it only settles a choice, and a small game may be all in a scenario.
        starts += (each for each in index.symbols if each.sort == "scenario" and not _is_proving_ground(each))
        needed = self.in_play | {each for each in reachable(starts, self._named) if each.sort in _DATA}
        self.hidden = {symbol for symbol in index.symbols if symbol not in needed or self._is_mute(symbol)}
        """What the players' book leaves out, fields included."""
        self.hidden |= set(self._bookkeeping_fields())

    def standing_for(self, symbols: Iterable[sym.Symbol]) -> list[sym.Symbol]:
        """In place of a helper, what calls it; in place of a bookkeeping tag, the tags that give it."""
        found = list(dict.fromkeys(symbols))
        seen = set(found)
        for symbol in found:
            if symbol in self.hidden and isinstance(symbol, sym.Procedure | sym.Tag):
                users = (user for user in self.index.users[symbol] if symbol in self._needs[user])
                is_tag = isinstance(symbol, sym.Tag)
                fresh = [user for user in users if user not in seen and (user.sort == "tag" or not is_tag)]
                found += fresh
                seen.update(fresh)
        return [symbol for symbol in found if symbol not in self.hidden]

    def _links(self) -> dict[sym.Symbol, set[sym.Symbol]]:
        """What each declaration needs, to be played."""
        needs: dict[sym.Symbol, set[sym.Symbol]] = defaultdict(set)
        attached = self.index.program.attached
        for symbol in self.index.symbols:
            hooks = written(symbol.hooks) if isinstance(symbol, sym.Owner) and symbol.sort != "tactic" else []
            targets = ((hook.span, attached[hook][0]) for hook in hooks if hook in attached)
            on_functions = [(span, target) for span, target in targets if target.sort == "function"]
            needs[symbol].update(granted(symbol))
            for span, named in self.index.named_by(symbol):
                is_worn = isinstance(symbol, sym.Template) and self._is_temperament(named)
                if not is_worn and not self._is_advice(symbol, span):
                    user = next((target for rule, target in on_functions if rule.holds(span)), symbol)
                    needs[user].add(named)
        return needs

    def _is_advice(self, symbol: sym.Symbol, span: Span) -> bool:
        return any(each.holds(span) for each in self._advice[symbol])

    def _named(self, symbol: sym.Symbol) -> list[sym.Symbol]:
        """What it needs, and what its advice names."""
        weighing = (each.symbol for span in self._advice[symbol] for each in self.index.within(span))
        return [*self._needs[symbol], *weighing]

    def _is_dependant(self, symbol: sym.Symbol) -> bool:
        if is_marked(symbol):
            return True
        if symbol.pack not in self.index.games and symbol.pack is not self.index.program.pack:
            # A game uses only some of a library.
            return not isinstance(symbol, sym.Owner)
        if symbol.sort == "function" or symbol.sort in _DATA:
            hooks = symbol.all_hooks() if isinstance(symbol, sym.Procedure) else []
            owners = {hook.owner for hook in hooks}
            return bool(self.index.users[symbol].keys() - owners) or symbol in self.index.displayed
        return self._is_temperament(symbol) or bool(getattr(symbol, "granted_by", None))

    def _is_temperament(self, symbol: sym.Symbol) -> bool:
        """A tactic in the form of a tag: all that it does is to sway its bearer's own choices."""
        return (
            isinstance(symbol, sym.Tag)
            and bool(symbol.hooks)
            and all(hook.form == "prefer" and not hook.widened for hook in symbol.hooks)
            and not (symbol.has_aliases or self.index.gear_kinds.intersection(symbol.kinds))
        )

    def _is_mute(self, symbol: sym.Symbol) -> bool:
        """Has it nothing to tell a player, even if play reaches it?"""
        if is_marked(symbol):
            return True
        if isinstance(symbol, sym.Tag) and not symbol.docs and not symbol.actions:
            users = self.index.users[symbol]
            return bool(users) and not any(
                isinstance(user, sym.Template) or symbol.name in user.docs for user in users
            )
        return symbol.sort in _MACHINERY or (symbol.sort in ("procedure", "function") and not symbol.docs)

    def _props(self) -> Iterator[sym.Symbol]:
        """What seems to be there only for the scenarios or tests in its file."""
        files: dict[Source, set[sym.Symbol]] = defaultdict(set)
        for symbol in self.index.symbols:
            files[symbol.span.source].add(symbol)
        for source, declared in files.items():
            scenarios = [each for each in declared if each.sort == "scenario"]
            grounds = [each for each in scenarios if _is_proving_ground(each)]
            if PurePath(source.path).stem.lower() == "tests" and not self._is_whole(declared):
                yield from declared
            elif scenarios and self._is_given_over(declared, scenarios):
                yield from declared if grounds == scenarios else filter(self._is_cast, declared)
            for ground in grounds:
                yield from declared.intersection(self._measures(ground))

    def _is_given_over(self, declared: set[sym.Symbol], scenarios: list[sym.Symbol]) -> bool:
        used = reachable(scenarios, lambda symbol: (each.symbol for each in self.index.named_by(symbol)))
        return not self._is_whole(declared) and all(
            each.sort in ("scenario", "tactic") or (each in used and each.sort not in ("kind", "action"))
            for each in declared
        )

    def _is_whole(self, declared: set[sym.Symbol]) -> bool:
        return self._sizes[next(iter(declared)).pack] == len(declared)

    def _is_cast(self, symbol: sym.Symbol) -> bool:
        return isinstance(symbol, sym.Thing) and symbol.kind not in self.index.gear_kinds

    def _measures(self, ground: sym.Symbol) -> Iterator[sym.Symbol | None]:
        """A proving ground's dummies, and the tag that is its yardstick."""
        yield from filter(self._is_cast, (each.symbol for each in self.index.named_by(ground)))
        for use in (node for node in ast.walk(ground.node) if isinstance(node, ast.TagUse)):
            if any(YARDSTICK in each.span.text for each in use.arguments):
                yield self.index.at(use.name.span)

    def _bookkeeping_fields(self) -> Iterator[sym.Symbol]:
        """Those that are marked, and switches that only sway choices."""
        played: set[sym.Symbol] = set()
        weighed: set[sym.Symbol] = set()
        for symbol in (each for each in self.index.symbols if not isinstance(each, sym.Template)):
            for span, field in chain(*(self.index.fields_within(node.span) for _, node in nodes_of(symbol))):
                if symbol in self.in_play and not self._is_advice(symbol, span):
                    played.add(field)
                elif symbol.sort != "scenario":
                    weighed.add(field)
        for kind in self.index.program.every(sym.Kind):
            for field in kind.fields.values():
                is_switch = field.type.form == "flag" and field in weighed and field not in played
                if is_switch or is_marked(field):
                    yield field


def _is_proving_ground(symbol: sym.Symbol) -> bool:
    return isinstance(symbol, sym.Scenario) and YARDSTICK in symbol.inputs
