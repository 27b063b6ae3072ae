"""What the names around a placeholder mean, and which tags and things fit in its place."""

from __future__ import annotations

from typing import Any

from rondel.base.source import Span
from rondel.check.checker import Checker, Space
from rondel.check.prose import Prose
from rondel.ide.hover import type_of
from rondel.ide.navigation import nodes_at
from rondel.model import symbols as sym
from rondel.model.fit import goes_on, may_be_on, may_have
from rondel.model.types import UNKNOWN, Type
from rondel.syntax import ast
from rondel.syntax.parser import parse

_SEE_THROUGH = (ast.Word, ast.Title, ast.Path, ast.TagUse, ast.ListLiteral)


class Surroundings:
    def __init__(self, checker: Checker, span: Span) -> None:
        self.checker = checker
        self.prose = Prose(checker.program)
        self.span = span
        nodes: list[Any] = nodes_at(parse(span.source).declarations, span)
        self.nodes = [node for node in nodes if not isinstance(node, (*_SEE_THROUGH, ast.Replace))]
        references = [each for each in checker.program.references if self.nodes[0].span.holds(each.span)]
        # An action in a tag is a declaration of its own.
        if any(isinstance(node, ast.Procedure) for node in self.nodes[1:2]):
            del self.nodes[0]
        name = getattr(self.nodes[0], "name", self.nodes[0])
        self.holder = next((symbol for place, symbol in references if name.span.holds(place)), None)
        line = self.nodes[:2][-1].span
        hooked = [s for place, s in references if isinstance(s, sym.Procedure) and line.holds(place)][:1]
        public = {
            name: local
            for procedure in hooked
            for site in (*procedure.sites.values(), procedure.whole)
            for view in site.views.values()
            for name, local in view.names.items()
        }
        own = [s for place, s in references if isinstance(s, sym.Local) and place.start <= span.start]
        tag = getattr(self.holder, "granted_by", None) or self.holder
        parts = (
            {**tag.state, **{each.name: each for each, _ in tag.params}} if isinstance(tag, sym.Tag) else {}
        )
        self.locals: dict[str, sym.Symbol] = {**public, **parts, **{local.name: local for local in own}}

    def visible(self, space: Space) -> dict[str, sym.Symbol]:
        return {symbol.name: symbol for symbol in self.checker.visible(space, self.checker.program.pack)}

    def meanings(self) -> dict[str, sym.Symbol]:
        """The symbol that each lower-case name would mean here."""
        found = (
            self.visible("types") | self.visible("calls") | self.visible("members") | self.visible("values")
        )
        found |= self.locals
        paths = [node for node in ast.walk(self.nodes[-1]) if isinstance(node, ast.Path)]
        owners: list[ast.Expr] = [
            p.words[-2] for p in paths if len(p.words) > 1 and p.words[-1].span == self.span
        ]
        match self.nodes[-1]:
            case ast.Member(owner=owner, name=name) if name.span == self.span:
                owners.append(owner)
            case ast.Init(target=target) | ast.Change(target=target) if target.span == self.span:
                found |= self._fields(self._being_filled())
            case _ if any(isinstance(node, ast.Text) for node in self.nodes):
                found |= self._fields(type_of(self.holder))
        for owner in owners:
            named = self.visible("calls").get(owner.span.text)
            if isinstance(named, sym.Procedure) and owner.span.text not in self.locals:
                found |= {choice.name: choice for choice in named.choices}
                found |= {n: s.outputs[0] if s.sort == "value" else s for n, s in named.sites.items()}
                found |= {param.local.name: param.local for param in named.params}
            found |= self._fields(self._type(owner))
        return found

    def copy_fields(self) -> dict[str, sym.Field]:
        """A tag's fields, in `give (Tag with ...)`, where the checker needs the rest of the line first."""
        match self.nodes[-2:]:
            case [ast.WithFields(base=ast.TagUse(name=name)), ast.Init(target=target)] if (
                target.span == self.span
            ):
                tag = self.visible("titles").get(name.text)
                return tag.state if isinstance(tag, sym.Tag) else {}
        return {}

    def fits(self, symbol: sym.Symbol) -> bool:
        """Could this tag or thing stand here? Where that cannot be told, it could."""
        tag = symbol if isinstance(symbol, sym.Tag) else None
        holder = self.holder
        match self.nodes[-1]:
            case ast.Tags() if isinstance(holder, sym.Procedure | sym.Tag):
                return bool(tag and goes_on(tag, holder))
            case ast.Tags():
                return _is_tag_for(symbol, type_of(holder)) and not (tag and tag.giver)
            case ast.CountsAs() if isinstance(holder, sym.Tag):
                return symbol is not holder and _is_tag_for(symbol, type_of(holder.on))
            case ast.Take(bearer=bearer) if (owner := self._type(bearer).present).form == "thing":
                return bool(tag and may_be_on(tag, owner.kind))
            case ast.Give(bearer=bearer) | ast.Take(bearer=bearer) if not bearer.span.holds(self.span):
                return _is_tag_for(symbol, self._type(bearer))
            case ast.Binary(left=left, op=op) if op.text.startswith("has") and op.span.end < self.span.start:
                owner = self._type(left).present
                return bool(tag and (owner.form not in ("thing", "plan") or may_have(owner, tag)))
            case ast.Binary(left=left, op=op) if op.text.startswith("is") and op.span.end < self.span.start:
                return not tag and _is_of(symbol, self._type(left))
            case (
                ast.Binary() | ast.Unary() | ast.If() | ast.Loop() | ast.Value() | ast.Hook() | ast.Requires()
            ):
                return False
        return _is_of(symbol, self._wanted())

    def _wanted(self) -> Type:
        match self.nodes[-1]:
            case ast.Init(target=target) | ast.Change(target=target):
                filled = self._being_filled()
                if filled.form == "thing" and target.span.text == "tags":
                    return Type("tag", None, filled.kind)
                field = self._fields(filled).get(target.span.text)
                return type_of(field) if field else self._type(target)
            case ast.Call(callee=callee, arguments=arguments):
                called = self.visible("calls").get(callee.span.text)
                for param, argument in zip(getattr(called, "params", ()), arguments, strict=False):
                    if argument.span.holds(self.span):
                        return type_of(param.local)
        return UNKNOWN

    def _being_filled(self) -> Type:
        """The thing whose field the innermost `name = value` sets."""
        outer = self.nodes[-2:][0]
        if isinstance(outer, ast.WithFields):
            name = outer.base.span.text
            return type_of(self.visible("types").get(name) or self.visible("titles").get(name))
        return type_of(self.holder) if isinstance(self.holder, sym.Template) else UNKNOWN

    def _type(self, node: ast.Expr) -> Type:
        """Read from the names alone, because the checker gave up on this line at the placeholder."""
        match node:
            case ast.Word(_, name):
                return type_of(
                    self.locals.get(name)
                    or self.visible("values").get(name)
                    or self.visible("types").get(name)
                )
            case ast.Member(_, ast.Word(_, root), name) if root not in self.locals:
                site = getattr(self.visible("calls").get(root), "sites", {}).get(name.text)
                return site.var.type if site else UNKNOWN
            case ast.Member(_, owner, name):
                return type_of(self._fields(self._type(owner)).get(name.text))
            case ast.Index(_, owner, _):
                return self._type(owner).item
            case ast.Call(_, callee, _):
                return type_of(self.visible("calls").get(callee.span.text))
        return UNKNOWN

    def _fields(self, owner: Type) -> dict[str, sym.Symbol]:
        owner = owner.present
        if owner.form == "thing":
            return {**owner.kind.all_fields()}
        return {**owner.record.fields} if owner.form == "record" else {}


def _is_tag_for(symbol: sym.Symbol, bearer: Type) -> bool:
    if not isinstance(symbol, sym.Tag):
        return False
    return (
        goes_on(symbol, bearer.present.kind) if bearer.present.form == "thing" else symbol.goes_on == "thing"
    )


def _is_of(symbol: sym.Symbol, wanted: Type) -> bool:
    wanted = wanted.innermost
    if wanted.form == "tag":
        return _is_tag_for(symbol, wanted.kind.type)
    if wanted.form == "thing":
        return isinstance(symbol, sym.Thing) and symbol.is_a(wanted.kind)
    return wanted == UNKNOWN
