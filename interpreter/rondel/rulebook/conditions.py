"""The tags that a piece of gear can lead to, such as what its own tags inflict.

They are found by following what each tag gives, counts as, grants and calls. An argument is carried along
while it is known, and goes back to being a letter if two ways to a tag disagree on it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from rondel.base.phrase import Phrase
from rondel.base.source import Span
from rondel.check.declarations.declare import lines_of
from rondel.check.prose import FUNCTIONS, SIGNS, nodes_of
from rondel.model import symbols as sym
from rondel.model.ranking import reachable
from rondel.rulebook import wording
from rondel.rulebook.entries import Usage
from rondel.rulebook.index import Index, advice, granted
from rondel.syntax import ast

_Known = dict[str | Span, Phrase]
_QUESTIONS = ("has", "has no", "==", "!=", "in", "not in")


class _Lead(NamedTuple):
    to: sym.Symbol
    arguments: dict[str, ast.Expr]
    is_carried: bool = False


class Conditions:
    def __init__(self, index: Index, hidden: set[sym.Symbol]) -> None:
        self.index = index
        self.hidden = hidden
        self._leads: dict[sym.Symbol, list[_Lead]] = {}
        self._repeats: dict[sym.Symbol, set[sym.Symbol]] = {}

    def of(self, thing: sym.Thing) -> list[Usage]:
        """Each once, nearest first, without those that it carries."""
        own = [lead for each in reversed(thing.lineage()) if each.node for lead in self._leads_from(each)]
        fields: _Known = {
            f"this.{name}": self.index.prose.starting(thing, field)
            for name, field in thing.all_fields().items()
            if field.node and field not in self.index.changed_fields
        }
        found: dict[sym.Symbol, _Known] = {}
        for lead in own:
            for symbol, known in self._followed(lead, fields):
                found[symbol] = _agreed(found.get(symbol, known), known)
        carried = [(lead.to, self._arguments(lead, {})) for lead in own if lead.is_carried]
        return [
            wording.explained(self.index, tag, known)
            for tag, known in found.items()
            if isinstance(tag, sym.Tag) and tag.docs + "".join(action.docs for action in tag.actions)
            if tag not in self.hidden and (tag, known) not in carried
        ]

    def _followed(self, start: _Lead, fields: _Known) -> Iterator[tuple[sym.Symbol, _Known]]:
        found: dict[sym.Symbol, _Known] = {}
        repeats = self._repeated_by(start.to)
        on_it = {start.to, *granted(start.to)} if start.is_carried else set()
        waiting = deque([(start.to, self._arguments(start, {}))])
        while waiting:
            symbol, known = waiting.popleft()
            known = _agreed(found.get(symbol, known), known)
            if found.get(symbol) == known or (start.is_carried and symbol is start.to and found):
                continue
            found[symbol] = known
            if not getattr(symbol, "disabled", False):
                waiting += ((action, known) for action in granted(symbol))
                scope = known | fields if symbol in on_it else known
                leads = (lead for lead in self._leads_from(symbol) if lead.to not in repeats)
                waiting += ((lead.to, self._arguments(lead, scope)) for lead in leads)
        yield from list(found.items())[start.is_carried :]

    def _repeated_by(self, tag: sym.Symbol) -> set[sym.Symbol]:
        """The actions that set a tag off. If it has one of them done again, that is no news."""
        if tag not in self._repeats:
            hooked = self.index.hooked[tag] if isinstance(tag, sym.Tag) else []
            callers = reachable(hooked, self._callers) | {*hooked}
            self._repeats[tag] = {each for each in callers if each.sort == "action" and not each.granted_by}
        return self._repeats[tag]

    def _callers(self, procedure: sym.Procedure) -> list[sym.Procedure]:
        return [user for user in self.index.users[procedure] if isinstance(user, sym.Procedure)]

    def _arguments(self, lead: _Lead, known: _Known) -> _Known:
        given = lead.arguments.items()
        return {name: self.index.prose.value(node, known) for name, node in given if self._knows(node, known)}

    def _knows(self, node: ast.Expr | ast.Init, known: _Known) -> bool:
        match node:
            case _ if node.span.text in known:
                return True
            case ast.Word(span) | ast.Member(span) if isinstance(self.index.prose.at(span), sym.Member):
                return True
            case ast.Unary(_, "-" | "()", inner):
                return self._knows(inner, known)
            case ast.Binary(_, left, op, right):
                return op.text in SIGNS and self._knows(left, known) and self._knows(right, known)
            case ast.Call(_, callee, given) if callee.span.text in FUNCTIONS:
                return all(self._knows(each, known) for each in given)
            case ast.DiceLiteral(number=number, holes=holes):
                return all(self._knows(each, known) for each in filter(None, (number, *holes)))
            case ast.Word() | ast.Member() | ast.Constant() | ast.Text():
                return self.index.prose.is_fixed(node)
        return False

    def _leads_from(self, symbol: sym.Symbol) -> list[_Lead]:
        if symbol not in self._leads:
            self._leads[symbol] = list(self._read(symbol))
        return self._leads[symbol]

    def _read(self, symbol: sym.Symbol) -> Iterator[_Lead]:
        """A tag that is named, but not asked about, is given: here, or by whatever it is handed to."""
        nodes = tuple(node for _, node in nodes_of(symbol))
        idle = [*(span for node in nodes for span in advice(node)), *_questions(nodes)]
        idle += (action.original.span for action in granted(symbol))
        lines = (line for _, line in lines_of(symbol)) if isinstance(symbol, sym.Template | sym.Tag) else ()
        carried = {use for line in lines if isinstance(line, ast.Tags) for use in line.uses}
        for node in ast.walk(nodes):
            if not isinstance(node, ast.TagUse | ast.Call | ast.Word) or any(
                s.holds(node.span) for s in idle
            ):
                continue
            match node:
                case ast.TagUse(_, name, given) if isinstance(tag := self.index.at(name.span), sym.Tag):
                    if node not in carried or isinstance(symbol, sym.Template):
                        letters = (param.name.text for param in tag.node.params)
                        yield _Lead(tag, dict(zip(letters, given, strict=False)), node in carried)
                case ast.Call(_, callee) if isinstance(to := self.index.prose.at(callee.span), sym.Procedure):
                    yield _Lead(to, _by_name(to, node))
                case ast.Word(span) if (table := self.index.at(span)) and table.sort == "table":
                    yield _Lead(table, {})


def _questions(nodes: tuple[ast.Declaration, ...]) -> Iterator[Span]:
    for node in ast.walk(nodes):
        match node:
            case ast.Text(span) | ast.Take(span) | ast.Unary(span, "can") | ast.Requires(span):
                yield span
            case ast.Call(span, ast.Word(_, "foreseen")):
                yield span
            case ast.Index(key=ast.TagUse(span)):
                yield span
            case ast.Binary(_, left, op, right) if op.text in _QUESTIONS:
                sides = (side for side in (left, right) if isinstance(side, ast.TagUse | ast.ListLiteral))
                yield from (side.span for side in sides)


def _by_name(procedure: sym.Procedure, call: ast.Call) -> dict[str, ast.Expr]:
    params = procedure.node.params
    given = {param.name.text: param.default for param in params if param.default}
    for param, each in zip(params, call.arguments, strict=False):
        given |= (
            {each.target.span.text: each.value} if isinstance(each, ast.Init) else {param.name.text: each}
        )
    return given


def _agreed(one: _Known, other: _Known) -> _Known:
    return {name: value for name, value in one.items() if name in other and str(other[name]) == str(value)}
