"""Finds what the braces in descriptions name, so that `prose` can fill them in and an editor follow them.

A description is read before play, so it can show only what is known by then: a tag's letters, a setting, a
field's starting value, and arithmetic on those. Anything else is printed as it is written, and gets a note.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NoReturn

from rondel.base import limits
from rondel.base.source import Span
from rondel.check import prose
from rondel.check.checker import Checker, Mistake, an, fail, older
from rondel.check.expressions.names import as_path
from rondel.check.scope import Scope
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.syntax import ast

_SHOWN = "A description can show a setting, a field's starting value, or a tag's letter."


def check_all(checker: Checker) -> None:
    found, is_sound, unshown = checker.program.diagnostics, not checker.program.errors, 0
    for symbol in checker.program.symbols:
        for pack, part in _in_braces(symbol) if symbol.sort != "test" else ():
            try:
                _Resolver(checker, symbol, pack).resolve(part)
            except Mistake as mistake:
                if is_sound and (why := mistake.diagnostic) and checker.is_own(part.span):
                    message = f"{why.message} So `{{{part.span.text}}}` is not filled in."
                    checker.note("unshown", why.span or part.span, message, why.hint, *why.labels)
                    found[-1] = found[-1]._replace(fix=why.fix)
                if (unshown := unshown + 1) >= limits.ERRORS:
                    return


def about_the_tag(text: ast.Text, scope: Scope) -> ast.Text:
    """Without the braces that show a field of some kind or thing, which no rule could read."""

    def is_template(owner: ast.Expr) -> bool:
        path = as_path(owner)
        is_kind = path and path.words[0].text not in scope.names and path.words[-1].text in types
        return bool(is_kind) or isinstance(owner, ast.TagUse)

    def names_one(part: object) -> bool:
        members = (node for node in ast.walk(part) if isinstance(node, ast.Member))
        return any(is_template(prose.ungrouped(node.owner)) for node in members)

    types = scope.checker.names["types"]
    return text._replace(parts=tuple(part for part in text.parts if not names_one(part)))


def _in_braces(symbol: sym.Symbol) -> Iterator[tuple[Pack, ast.Expr]]:
    """From its own description, and from those of its fields, values, steps and inputs."""
    nodes = prose.nodes_of(symbol)
    if symbol.changes and isinstance(symbol, sym.Global | sym.Die):
        nodes.append((symbol.pack, symbol.original))
    for pack, node in nodes:
        if node.span.source.text.find("{", node.span.start, node.span.end) < 0:
            continue
        for line in prose.block_of(node):
            is_described = isinstance(line, ast.Field | ast.Value | ast.Step | ast.Let)
            for text in prose.block_of(line) if is_described else [line]:
                if isinstance(text, ast.Text):
                    yield from ((pack, part) for part in text.parts if not isinstance(part, str))


def _fields(holder: sym.Symbol | None) -> dict[str, sym.Field]:
    match holder:
        case sym.Template():
            return holder.all_fields()
        case sym.Record():
            return holder.fields
        case sym.Tag():
            return holder.state
    return {}


def _only_in_play(span: Span) -> NoReturn:
    fail("unshown", span, f"`{span.text}` has no value before play.", _SHOWN)


class _Resolver:
    def __init__(self, checker: Checker, described: sym.Symbol, pack: Pack) -> None:
        self.checker = checker
        self.described = described
        self.holder = getattr(described, "granted_by", None) or described
        self.pack = pack

    def resolve(self, node: ast.Expr | ast.Init) -> sym.Symbol | None:
        """Record each name in it, and give the one that it is. Raises Mistake if it cannot be shown."""
        match node:
            case ast.Word() if ast.as_dice(node) and not (
                node.text in _fields(self.holder) or self._declared(node, self.pack)
            ):
                return None
            case ast.Word():
                return self._word(node)
            case ast.Index() if dice := ast.labelled(node):
                return self.resolve(dice)
            case ast.Member():
                return self._member(node)
            case ast.Index(_, owner, ast.Word() as key):
                field = self.resolve(owner)
                if not (isinstance(field, sym.Field) and field.type.form == "per"):
                    _only_in_play(node.span)
                self._part(field.type.enum, key)
                return None
            case ast.TagUse(_, name, ()):
                return self.checker.find("titles", sym.Symbol, "tag or thing", name, self.pack)
            case ast.Constant():
                parts: tuple[ast.Expr | ast.Init, ...] = ()
            case ast.Unary(_, "-" | "()", operand):
                parts = (operand,)
            case ast.Binary(_, left, op, right) if op.text in prose.SIGNS:
                parts = left, right
            case ast.Call(_, ast.Word(_, function), arguments) if function in prose.FUNCTIONS:
                parts = arguments
            case ast.DiceLiteral():
                parts = *filter(None, [node.number]), *node.faces, *node.members, *node.holes
            case _:
                fail("unshown", node.span, "Only plain arithmetic is worked out in a description.", _SHOWN)
        for part in parts:
            self.resolve(part)
        return None

    def _word(self, word: ast.Word) -> sym.Symbol:
        checker, holder = self.checker, self.holder
        letters = {local.name: local for local, _ in holder.params} if isinstance(holder, sym.Tag) else {}
        if word.text in letters:
            return checker.refer(word.span, letters[word.text])
        if word.text in _fields(holder):
            return self._part(holder, word)
        if declared := self._declared(word, self.pack):
            return declared
        if local := self._locals().get(word.text):
            checker.refer(word.span, local)
        if local or word.text in ("this", "bearer", "giver"):
            _only_in_play(word.span)
        settings = (each.name for each in checker.visible("values", self.pack) if each.sort == "setting")
        known = [*letters, *_fields(holder), *settings]
        checker.unknown("setting or field called", word.text, word.span, known, _SHOWN)

    def _declared(self, word: ast.Word, pack: Pack) -> sym.Symbol | None:
        checker = self.checker
        members = checker.all_named("members", word.text, pack)
        found = next(
            iter(older([checker.lookup("values", word.text, word.span, pack), *members], pack)), None
        )
        if found and checker.refer(word.span, found).sort in ("state", "table"):
            _only_in_play(word.span)
        return found

    def _locals(self) -> dict[str, sym.Local]:
        described = self.described
        if isinstance(described, sym.Procedure):
            outputs = (local for site in described.sites.values() for local in site.outputs)
            params = (param.local for param in described.declared_params)
            return {local.name: local for local in (*params, *described.roles.values(), *outputs)}
        return described.inputs if isinstance(described, sym.Scenario) else {}

    def _member(self, node: ast.Member) -> sym.Symbol:
        """`Axe.size`, `boat.size`, `some_pack.boat.size` or `some_pack.some_setting`."""
        checker, owner = self.checker, prose.ungrouped(node.owner)
        if isinstance(owner, ast.TagUse):
            return self._part(self.resolve(owner) or _only_in_play(node.span), node.name)
        if not (path := as_path(owner)):
            _only_in_play(node.span)
        root, pack = path.words[0], checker.pack_named(path.words[0].text, self.pack)
        if len(path.words) == 1 and not checker.lookup("types", root.text, root.span, self.pack):
            if pack and (declared := self._declared(node.name, pack)):
                return declared
            if not pack:
                self._word(root)
                _only_in_play(node.span)
            settings = (each.name for each in checker.visible("values", pack) if each.sort == "setting")
            checker.unknown("setting called", node.name.text, node.name.span, settings)
        if len(path.words) > 1 and not pack:
            _only_in_play(node.span)
        return self._part(checker.find("types", sym.Symbol, "kind", path, self.pack), node.name)

    def _part(self, owner: sym.Symbol, name: ast.Word) -> sym.Symbol:
        """A field that has a starting value, or an enum's member."""
        parts: dict[str, sym.Symbol] = (
            {**owner.members} if isinstance(owner, sym.Enum) else {**_fields(owner)}
        )
        if name.text not in parts:
            what = "member" if isinstance(owner, sym.Enum) else "field"
            self.checker.unknown(f"{what} of {owner.name} called", name.text, name.span, parts)
        part = self.checker.refer(name.span, parts[name.text])
        is_unset = isinstance(part, sym.Field) and part.node and part.default is None
        if is_unset and not (isinstance(owner, sym.Template) and part in prose.given_fields(owner)):
            whose = owner.name if isinstance(owner, sym.Thing) else an(owner.name)
            fail("unshown", name.span, f"The `{name.text}` of {whose} has no starting value.")
        return part
