"""Tags in use, refusals and headings, as a player would read them."""

from __future__ import annotations

import re
from collections.abc import Container

from rondel.base.phrase import Phrase, capitalised, words
from rondel.check.declarations.declare import lines_of
from rondel.check.prose import Arguments
from rondel.model import symbols as sym
from rondel.rulebook.entries import Usage
from rondel.rulebook.index import Index, granted
from rondel.syntax import ast


def refusal(index: Index, requirement: ast.Requires, procedure: sym.Procedure) -> Phrase:
    """A message that play fills in, with words in place of what is not known yet."""
    said = Phrase()
    for part in requirement.message.parts:
        if isinstance(part, str) or index.prose.is_fixed(part):
            said = Phrase.of(said, part if isinstance(part, str) else index.prose.value(part))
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
    return explained(index, tag, {param.name.text: index.prose.value(given) for param, given in pairs})


def explained(index: Index, tag: sym.Tag, arguments: Arguments) -> Usage:
    """An argument that is not given stays a letter."""
    sentences = [index.prose.description(tag, arguments)]
    for action in granted(tag):
        does = index.prose.description(action, arguments)
        sentences.append(Phrase.of("Grants the action ", index.link(action), ": " if does else ".", does))
    meaning = Phrase.of("Switched off.") if tag.disabled else Phrase.joined(filter(None, sentences), " ")
    return Usage(Phrase.of(index.link(tag, tag_name(tag, arguments))), meaning)


def carried(index: Index, holders: list[sym.Symbol], hidden: Container[sym.Symbol] = ()) -> list[Usage]:
    """The tags on the `tags` lines of some declarations."""
    lines = (line for holder in holders if holder.node for _, line in lines_of(holder))
    uses = (use for line in lines if isinstance(line, ast.Tags) for use in line.uses)
    return [found for use in uses if index.at(use.name.span) not in hidden and (found := usage(index, use))]


def faces(index: Index, die: ast.Die) -> Phrase:
    shown = [
        index.prose.value(face) or Phrase.of("blank") for face in die.faces if not isinstance(face, ast.Text)
    ]
    return Phrase.joined(shown, " · " if any("," in str(face) for face in shown) else ", ")


def tick(index: Index, line: ast.Tick, hidden: Container[sym.Symbol] = ()) -> Phrase:
    """When a duration counts or ends: `after End of round, when ...`."""
    start, event = (path and index.at(path.span) for path in (line.start, line.event))
    assert event
    how = Phrase.of("from ", index.link(start), " to") if start else line.how.text.split()[-1]
    when = Phrase.of(", when ", index.code(line.when.span)) if line.when else ""
    if line.when and any(each.symbol in hidden for each in index.within(line.when.span)):
        when = ", in some cases"
    return Phrase.of(how, " ", index.link(event), when)


def opening(node: ast.Line | ast.Declaration) -> str:
    """A declaration or rule on one line, without the block under it."""
    inside = next(filter(None, (getattr(node, part, ()) for part in ("body", "rows", "docs", "faces"))), None)
    span = node.span._replace(end=inside[0].span.start) if inside else node.span
    # A `#` inside quoted text starts no comment.
    bare = re.sub(r'("(?:\\.|[^"\\\n])*"|`[^`\n]*`)|#.*', r"\1", span.source.text[span.start : span.end])
    return " ".join(line.strip() for line in bare.split("\n") if line.strip()).rstrip(":=[ ")
