"""What hover and completion say about a symbol, a built-in function or some dice, in Markdown."""

from __future__ import annotations

import textwrap
from fractions import Fraction

from rondel.base.diagnostics import Fault
from rondel.base.markdown import escape, fenced
from rondel.base.source import Source, Span
from rondel.check.expressions.builtins import FUNCTIONS
from rondel.dice import notation, spelling, terms
from rondel.dice.odds import total_odds
from rondel.ide.navigation import named_at, nodes_at
from rondel.model import symbols as sym
from rondel.model.program import BUILT_IN, Program
from rondel.model.types import UNKNOWN, Type
from rondel.syntax import ast
from rondel.syntax.parser import parse

_QUOTED_LINES = 12
_EXPLOSIONS = 40
"""Deep enough to settle the two decimals that are shown."""


def hover(program: Program, source: Source, offset: int) -> tuple[Span, str] | None:
    nodes = nodes_at(parse(source).declarations, Span(source, offset, offset))
    if named := named_at(program, source, offset):
        span, symbol = named[0]
        uses = (node for node in nodes if isinstance(node, ast.TagUse) and node.name.span.holds(span))
        return span, describe(symbol, next((use.arguments for use in uses), ()))
    for node in nodes:
        if (
            isinstance(node, ast.Call)
            and offset <= node.callee.span.end
            and node.callee.span.text in FUNCTIONS
        ):
            return node.callee.span, describe_builtin(node.callee.span.text)
        if isinstance(node, ast.DiceLiteral | ast.Binary | ast.Unary) and (text := _describe_dice(node)):
            return node.span, text
    return None


def type_of(symbol: sym.Symbol | None) -> Type:
    match symbol:
        case sym.Local() | sym.Member():
            return symbol.value.type
        case sym.Global():
            return symbol.var.type
        case sym.Field() | sym.Template() | sym.Record():
            return symbol.type
        case sym.Procedure() | sym.Table():
            return symbol.result
    return UNKNOWN


def summary(symbol: sym.Symbol) -> str:
    """One line: a declaration's header, or a name with its type."""
    if isinstance(symbol, sym.Local | sym.Member | sym.Global | sym.Field):
        known = type_of(symbol) != UNKNOWN
        return f"{symbol.sort} {symbol.name}" + (f": {type_of(symbol)}" if known else "")
    if symbol.node is None or isinstance(symbol, sym.Site | sym.Choice):
        return f"{symbol.sort} {symbol.name}"
    return header(symbol.node)


def header(node: ast.Declaration) -> str:
    """A declaration's text up to its block."""
    inner = [*getattr(node, "body", ()), *getattr(node, "rows", ()), *getattr(node, "members", ())]
    end = min((part.span.start for part in inner), default=node.span.end)
    lines = node.span.source.text[node.span.start : end].split("\n")
    return " ".join(" ".join(line.partition("#")[0] for line in lines).split()).rstrip(":= ")


def describe(symbol: sym.Symbol, arguments: tuple[ast.Expr, ...] = ()) -> str:
    """A tag's text is shown with the arguments that it is given here."""
    docs = symbol.docs or _docs_in_place(symbol)
    if isinstance(symbol, sym.Tag):
        for (letter, _), argument in zip(symbol.params, arguments, strict=False):
            docs = docs.replace(f"{{{letter.name}}}", argument.span.text)
    parts = [_code(summary(symbol)), escape(docs), _contents(symbol)]
    if symbol.node is not None and symbol.pack is not BUILT_IN:
        changed = f", replaced by {symbol.home.name}" if symbol.home is not symbol.pack else ""
        disabled = ", and disabled" if getattr(symbol, "disabled", False) else ""
        parts.append(f"*From {escape(symbol.pack.name + changed)}{disabled}.*")
    return "\n\n".join(filter(None, parts))


def describe_builtin(name: str) -> str:
    return f"{_code(FUNCTIONS[name].usage)}\n\n{FUNCTIONS[name].meaning}"


def _docs_in_place(symbol: sym.Symbol) -> str:
    """The text after a `value` or a field."""
    nodes = nodes_at(parse(symbol.span.source).declarations, symbol.span)
    described = (n for n in nodes if isinstance(n, ast.Value | ast.Field) and n.name.span == symbol.span)
    return next((ast.docs_of(node.docs) for node in described), "")


def _contents(symbol: sym.Symbol) -> str:
    def names(label: str, found: list[str]) -> str:
        return f"**{label}:** {escape(', '.join(found))}" if found else ""

    match symbol:
        case sym.Procedure():
            sites = symbol.sites.values()
            values, steps = ([site.name for site in sites if site.sort == sort] for sort in ("value", "step"))
            return "\n\n".join(filter(None, [names("Values", values), names("Steps", steps)]))
        case sym.Enum():
            return names("Members", list(symbol.members))
        case sym.Kind():
            return names("Fields", list(symbol.all_fields()))
        case sym.Record():
            return names("Fields", list(symbol.fields))
        case sym.Global():
            return _code(f"= {symbol.node.value.span.text}")
        case sym.Owner() | sym.Thing():
            return _quoted([line.span for line in symbol.node.body if not isinstance(line, ast.Text)])
    return ""


def _quoted(spans: list[Span]) -> str:
    texts = (textwrap.dedent(s.source.text[s.start - s.column + 1 : s.end]) for s in spans)
    lines = [line for text in texts for line in text.split("\n")]
    return _code("\n".join(lines[:_QUOTED_LINES] + ["..."] * (len(lines) > _QUOTED_LINES))) if lines else ""


def _describe_dice(node: ast.Expr) -> str | None:
    """For an expression that is only dice and numbers."""
    try:
        dice = _dice(node)
        if dice is None or not dice.terms:
            return None
        low, high = terms.bounds(dice)
    except Fault:
        return None
    extent = f"{low} or more" if high is None else f"{high} or less" if low is None else f"{low} to {high}"
    extent = "Any total" if low is None and high is None else extent
    return f"{_code(spelling.spell(dice))}\n\n{escape(spelling.describe(dice))}\n\n**{extent}**{_mean(dice)}"


def _dice(node: ast.Expr) -> terms.Dice | None:
    match node:
        case ast.DiceLiteral(_, text, None):
            return notation.parse_dice(text)
        case ast.Constant(_, int(value)):
            return terms.gather((), value)
        case ast.Unary(_, "()" | "roll", operand):
            return _dice(operand)
        case ast.Binary(_, left, ast.Word(_, "+" | "-" as sign), right):
            if (second := _dice(right)) and (first := _dice(left)):
                return terms.add(first, second if sign == "+" else terms.negate(second))
    return None


def _mean(dice: terms.Dice) -> str:
    try:
        mean = Fraction(dice.flat)
        for term in dice.terms:
            weights, denominator = total_odds(terms.gather([term]), _EXPLOSIONS)
            mean += Fraction(sum(total * weight for total, weight in weights.items()), denominator)
            if term.explode and sum(weights.values()) * 10**6 < denominator * (10**6 - 1):
                return ""
    except Fault:
        return ""
    exact = not any(term.explode for term in dice.terms) and (mean * 100).denominator == 1
    return f", mean {'' if exact else 'about '}**{f'{float(mean):.2f}'.rstrip('0').rstrip('.')}**"


def _code(text: str) -> str:
    return fenced(text, "rondel")
