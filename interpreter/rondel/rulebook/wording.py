"""Written values and descriptions, as a player would read them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping

from rondel.check.declarations.declare import lines_of
from rondel.model import symbols as sym
from rondel.rulebook.entries import Phrase, Usage
from rondel.rulebook.index import Index, capitalised, words
from rondel.syntax import ast

Arguments = Mapping[str, Phrase]

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}")


def value(index: Index, node: ast.Expr, arguments: Arguments | None = None) -> Phrase:
    """Constants are put into words; whatever play decides stays as it is written."""
    arguments = arguments or {}
    match node:
        case ast.Constant(_, bool(flag)):
            return Phrase.of("yes" if flag else "no")
        case ast.Text():
            return text(index, (node,), arguments)
        case ast.Word(_, name) if name in arguments:
            return arguments[name]
        case ast.Word(span, name):
            setting = index.at(span)
            if isinstance(setting, sym.Global) and setting.sort == "setting":
                return Phrase.of(index.link(setting, str(value(index, setting.node.value))))
            return Phrase.of(words(name))
        case ast.Unary(_, "()", inner) if is_fixed(index, inner, arguments):
            return value(index, inner, arguments)
        case ast.Binary(_, left, op, right):
            sides = [value(index, side, arguments) for side in (left, right)]
            if op.text in _ARITHMETIC and all(_WHOLE.fullmatch(str(side)) for side in sides):
                return Phrase.of(str(_ARITHMETIC[op.text](*(int(str(side)) for side in sides))))
            leaves_out = op.text == "-" and isinstance(left, ast.Every)
            return Phrase.joined(sides, " except " if leaves_out else f" {op.text} ")
        case ast.Unary(_, "()", inner):
            return Phrase.of("(", value(index, inner, arguments), ")")
        case ast.Unary(_, "-", inner):
            positive = value(index, inner, arguments)
            if _WHOLE.fullmatch(str(positive)):
                return Phrase.of(str(-int(str(positive))))
        case ast.DiceLiteral(span, _, number) if number and is_fixed(index, number, arguments):
            return Phrase.of(value(index, number, arguments), span.text.rpartition(")")[2])
        case ast.ListLiteral(_, items):
            return Phrase.joined(value(index, item, arguments) for item in items) or Phrase.of("empty")
        case ast.TagUse(_, name, ()) if named := index.at(name.span):
            return Phrase.of(index.link(named))
        case ast.Call(_, callee, given) if isinstance(record := index.at(callee.span), sym.Record):
            return Phrase.joined(
                _part(index, name, each, arguments) for name, each in zip(record.fields, given, strict=False)
            )
        case ast.Call(_, callee, ()) if listed := _named_list(index.at(callee.span)):
            return value(index, listed)
    return Phrase.of(node.span.text)


def _named_list(function: sym.Symbol | None) -> ast.ListLiteral | None:
    """The list that a function stands for, if that is all it does."""
    if isinstance(function, sym.Procedure) and not function.all_hooks():
        match [line for line in function.node.body if not isinstance(line, ast.Text)]:
            case [ast.Command(_, "return", (ast.ListLiteral(_, items) as listed,))]:
                return listed if all(isinstance(item, ast.Word) for item in items) else None
    return None


def _part(index: Index, name: str, given: ast.Expr | ast.Init, arguments: Arguments) -> Phrase:
    if isinstance(given, ast.Init):
        name, given = given.target.span.text, given.value
    return Phrase.of(f"{words(name)} ", value(index, given, arguments))


def is_fixed(index: Index, node: ast.Expr, arguments: Arguments | None = None) -> bool:
    """Is it made only of constants, settings and known arguments?"""
    for part in ast.walk(node):
        match part:
            case ast.Call() | ast.Member() | ast.Index() | ast.Draw() | ast.Unary(_, "roll"):
                return False
            case ast.Word(span, name) if name not in _ARITHMETIC and name not in (arguments or {}):
                if getattr(index.at(span), "sort", "") != "setting":
                    return False
    return True


def text(index: Index, lines: tuple[object, ...], arguments: Arguments | None = None) -> Phrase:
    """The quoted lines of a block as one paragraph, with what stands in braces filled in."""
    quoted = (line for line in lines if isinstance(line, ast.Text))
    sentences = (
        Phrase.of(*(part if isinstance(part, str) else value(index, part, arguments) for part in line.parts))
        for line in quoted
    )
    return Phrase.joined(sentences, " ")


def refusal(index: Index, requirement: ast.Requires, procedure: sym.Procedure) -> Phrase:
    """A message that play fills in, with words in place of what is not known yet."""
    said = Phrase()
    for part in requirement.message.parts:
        if isinstance(part, str) or is_fixed(index, part):
            said = Phrase.of(said, part if isinstance(part, str) else value(index, part))
        else:
            before = str(said).lower().split()[-1:]
            unknown = _unknown(part, requirement.condition, procedure, "".join(before))
            said = Phrase.of(said, unknown if said else capitalised(unknown))
    return said


def _unknown(part: ast.Expr, condition: ast.Expr, procedure: sym.Procedure, after: str) -> str:
    """Stands in for a value: "the target", "not standing", "that skill", or else its name in brackets."""
    name, has_article = part.span.text, after in ("the", "a", "an", "your")
    if role := procedure.roles.get(name):
        # Whoever acts is often just `who`, so they go by their kind.
        acting = any(role is param.local for param in procedure.params[:1])
        noun = words(str(role.value.type.present) if acting else role.name)
        return noun if has_article else f"the {noun}"
    match condition:
        case ast.Binary(_, left, op, ast.Word(_, wanted)) if op.text == "==" and left.span.text == name:
            if after in ("is", "are"):
                return f"not {words(wanted)}"
    is_member = any(param.local.name == name and param.var.type.form == "enum" for param in procedure.params)
    if is_member and not has_article:
        return "such" if after == "no" else f"that {words(name)}"
    return f"[{words((part.name if isinstance(part, ast.Member) else part).span.text)}]"


def description(index: Index, symbol: sym.Symbol, arguments: Arguments | None = None) -> Phrase:
    if isinstance(symbol, sym.Owner | sym.Template):
        return text(index, tuple(line for _, line in lines_of(symbol)), arguments)
    return Phrase.of(symbol.docs)


def tag_name(tag: sym.Tag, arguments: Arguments | None = None) -> str:
    """`Block +X (Z)`, or with arguments, `Block +5 (2)`."""
    pieces = [tag.name]
    for param in tag.node.params:
        shown, mark = str((arguments or {}).get(param.name.text, param.name.text)), param.span.text[0]
        signed = mark == "+" and not shown.startswith(("-", "+"))
        pieces.append(f"({shown})" if mark == "(" else f"+{shown}" if signed else shown)
    return " ".join(pieces)


def usage(index: Index, use: ast.TagUse) -> Usage | None:
    tag = index.at(use.name.span)
    if not isinstance(tag, sym.Tag):
        return None
    pairs = zip(tag.node.params, use.arguments, strict=False)
    arguments = {param.name.text: value(index, given) for param, given in pairs}
    meaning = Phrase.of("Switched off.") if tag.disabled else description(index, tag, arguments)
    return Usage(Phrase.of(index.link(tag, tag_name(tag, arguments))), meaning)


def carried(index: Index, holders: list[sym.Symbol]) -> list[Usage]:
    """The tags on the `tags` lines of some declarations."""
    lines = (line for holder in holders if holder.node for _, line in lines_of(holder))
    uses = (use for line in lines if isinstance(line, ast.Tags) for use in line.uses)
    return [found for use in uses if (found := usage(index, use))]


def opening(node: ast.Line | ast.Declaration) -> str:
    """A declaration or rule on one line, without the block under it."""
    inside = getattr(node, "body", None) or getattr(node, "rows", None) or getattr(node, "docs", None)
    span = node.span._replace(end=inside[0].span.start) if inside else node.span
    # A `#` inside quoted text starts no comment.
    bare = re.sub(r'("(?:\\.|[^"\\\n])*"|`[^`\n]*`)|#.*', r"\1", span.source.text[span.start : span.end])
    return " ".join(line.strip() for line in bare.split("\n") if line.strip()).rstrip(":= ")
