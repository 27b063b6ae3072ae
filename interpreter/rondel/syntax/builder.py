"""Builds syntax nodes as the parser finishes each rule: one method for each name in the grammar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Span
from rondel.syntax import ast
from rondel.syntax.lexer import plain_title

Parts: TypeAlias = list[Any]
Maker: TypeAlias = Callable[["Builder", Parts], Any]

_TEXT_PIECE = re.compile(r"\\(.)|\{([^{}]*)\}|([{}])|[^\\{}]+")
_PACK = re.compile(r"(\w+)\.")
_DICE_PIECE = re.compile(r"([({])|([)}])|(?<=[<>=])[^\W\d]\w*$")


def _node(node: Callable[..., Any], *leading: object) -> Maker:
    """A rule whose parts are the node's fields, in order."""
    return lambda self, parts: node(self.span(), *leading, *parts)


def _command(word: Any) -> Maker:
    return lambda self, parts: ast.Command(self.span(), word, tuple(filter(None, parts)))


def _choose(form: Any) -> Maker:
    return lambda self, parts: ast.Choose(self.span(), form, parts[0], parts[-2], *parts[-1], *parts[1:-2])


def _must_be_short(span: Span) -> None:
    if span.end - span.start - 2 > limits.TEXT:
        raise RondelError(limits.exceeded("characters in a text", limits.TEXT).at(span))


def dice_pieces(span: Span) -> Iterator[tuple[str, Span | None]]:
    """Each stretch of notation, and what stands after it: in brackets or braces, or a name at the end."""
    source, start, opened, depth = span.source, span.start, span.start, 0
    # Not from the first letter, since in `a=d6` that follows a sign too.
    for sign in _DICE_PIECE.finditer(source.text, span.start + span.text[0].isalpha(), span.end):
        if not depth:
            opened = sign.start()
        depth += bool(sign[1]) - bool(sign[2])
        if not depth:
            edge = 1 if sign[2] else 0
            yield source.text[start:opened], Span(source, opened + edge, sign.end() - edge)
            start = sign.end()
    yield source.text[start : span.end], None


class Builder:
    def __init__(
        self, span: Callable[[], Span], parse_inside: Callable[[Span], tuple[ast.Expr, ...]]
    ) -> None:
        self.span = span
        self._parse_inside = parse_inside

    # ------------------------------------------------------------ words and lists

    def several(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(parts)

    def joined(self, parts: Parts) -> tuple[Any, ...]:
        return tuple(item for part in parts for item in part)

    def word(self, parts: Parts) -> ast.Word:
        return ast.Word(self.span(), parts[0].text)

    def words(self, parts: Parts) -> ast.Word:
        return ast.Word(self.span(), " ".join(part.text for part in parts))

    def path(self, parts: Parts) -> ast.Path:
        return ast.Path(self.span(), tuple(parts))

    def title(self, parts: Parts) -> ast.Title:
        pack = _PACK.match(parts[0].text)
        name = parts[0].text[pack.end() if pack else 0 :].strip("`")
        return ast.Title(self.span(), plain_title(name), pack[1] if pack else None)

    def number(self, parts: Parts) -> ast.Constant:
        digits = parts[0].text.lstrip("0") or "0"
        if len(digits) >= len(str(limits.NUMBER)):
            raise RondelError(limits.exceeded("for a number", limits.NUMBER).at(self.span()))
        return ast.Constant(self.span(), int(digits))

    def negative_number(self, parts: Parts) -> ast.Constant:
        return ast.Constant(self.span(), -parts[0].value)

    def constant(self, parts: Parts) -> ast.Constant:
        return ast.Constant(self.span(), {"true": True, "false": False, "none": None}[parts[0].text])

    def dice(self, parts: Parts) -> ast.DiceLiteral:
        span, text = self.span(), ""
        faces: tuple[ast.Expr, ...] = ()
        members: tuple[ast.Expr, ...] = ()
        holes: list[ast.Expr] = []
        _must_be_short(span)
        for plain, inside in dice_pieces(span):
            text += plain
            if inside and not text:
                members, text = self._parse_inside(inside), "{}"
            elif inside and span.source.text[inside.start - 1] == "{":
                faces, text = self._parse_inside(inside), f"{text}{{{inside.text}}}"
            elif inside:
                holes.append(self._one_inside(inside, "Brackets in dice"))
                text += ast.hole(inside)
        return ast.DiceLiteral(span, text, None, faces, tuple(holes), members)

    def _one_inside(self, span: Span, holders: str) -> ast.Expr:
        first, *others = self._parse_inside(span)
        if others:
            raise RondelError(Diagnostic("syntax", f"{holders} hold one value each.", others[0].span))
        return first

    def text(self, parts: Parts) -> ast.Text:
        span = self.span()
        _must_be_short(span)
        pieces: list[str | ast.Expr] = []
        for piece in _TEXT_PIECE.finditer(span.source.text, span.start + 1, span.end - 1):
            if piece[3]:
                place = Span(span.source, *piece.span())
                hint = f"Braces hold a value to show, as in {{X}}. For the brace itself write \\{piece[3]}."
                raise RondelError(Diagnostic("unclosed", "This brace has no partner.", place, hint))
            if piece[2] is not None:
                pieces.append(self._one_inside(Span(span.source, *piece.span(2)), "Braces"))
            else:
                pieces.append(piece[1] if piece[1] and piece[1] in '"“”{}\\' else piece[0])
        return ast.Text(span, tuple(pieces))

    # ------------------------------------------------------------ types

    flag_type = _node(ast.TypeExpr, "flag")
    named_type = _node(ast.TypeExpr, "named", None)
    tag_type = _node(ast.TypeExpr, "tag", None)
    list_type = _node(ast.TypeExpr, "list")
    deck_type = _node(ast.TypeExpr, "deck")
    optional_type = _node(ast.TypeExpr, "optional")
    per_type = _node(ast.TypeExpr, "per")

    def dice_type(self, parts: Parts) -> ast.TypeExpr:
        return ast.TypeExpr(self.span(), "of", parts[1], ast.Path(parts[0].span, (parts[0],)))

    # ------------------------------------------------------------ expressions

    binary = _node(ast.Binary)
    conditional = _node(ast.Conditional)
    negate = _node(ast.Unary, "-")
    not_expr = _node(ast.Unary, "not")
    can = _node(ast.Unary, "can")
    roll = _node(ast.Unary, "roll")
    group = _node(ast.Unary, "()")
    draw = _node(ast.Draw)
    every = _node(ast.Every)
    member = _node(ast.Member)
    index = _node(ast.Index)
    call = _node(ast.Call)
    init = _node(ast.Init)
    query = _node(ast.Query)
    with_fields = _node(ast.WithFields)

    def counted_dice(self, parts: Parts) -> Any:
        return parts[1]._replace(span=self.span(), number=parts[0])

    def labelled(self, parts: Parts) -> ast.Index:
        span, label = self.span(), parts[1]
        words = ast.Text(span._replace(start=label.start), (label.text[1:-1],))
        return ast.Index(span, parts[0], words)

    def list_literal(self, parts: Parts) -> ast.ListLiteral:
        return ast.ListLiteral(self.span(), tuple(parts))

    def tag_use(self, parts: Parts) -> ast.TagUse:
        return ast.TagUse(self.span(), parts[0], tuple(parts[1:]))

    def filter_query(self, parts: Parts) -> ast.Query:
        match parts[0]:
            case ast.Binary(_, ast.Word() as name, ast.Word(_, "in"), source):
                return ast.Query(self.span(), None, name, source, *parts[1:])
        hint = f"Write `item in {parts[0].span.text}`, and use `item` in what follows."
        raise RondelError(Diagnostic("syntax", "The entries of this list need a name.", parts[0].span, hint))

    def sort_query(self, parts: Parts) -> ast.Query:
        return self.filter_query([parts[0], None, parts[1]])

    # ------------------------------------------------------------ lines

    stacks = _node(ast.Stacks)
    counts_as = _node(ast.CountsAs)
    bound = _node(ast.Bound)
    value = _node(ast.Value)
    role = _node(ast.Role)
    output = _node(ast.Output)
    added_requirement = _node(ast.Requires)
    change_line = _node(ast.Change)
    ignores = _node(ast.Ignores, None)
    ignores_during = _node(ast.Ignores)
    prefer = _node(ast.Prefer, False)
    before = _node(ast.Hook, "before")
    after = _node(ast.Hook, "after")
    instead = _node(ast.Hook, "instead")
    let = _node(ast.Let, "let")
    input = _node(ast.Let, "input")
    while_line = _node(ast.Loop, "while")
    repeat = _node(ast.Loop, "repeat")
    give = _node(ast.Give)
    take = _node(ast.Take)
    take_this = _node(ast.TakeThis)
    until_before = _node(ast.Until, "before")
    until_after = _node(ast.Until, "after")
    this_action = _node(ast.Until, "this action", None, None)
    counted = _node(ast.Counted)
    tick_line = _node(ast.Tick)
    anyone = _node(ast.Anyone)
    picks = _node(ast.Picks)
    expect_refused = _node(ast.ExpectRefused)
    do = _command("do")
    say = _command("say")
    return_line = _command("return")
    cancel = _command("cancel")
    stop = _command("stop")
    expect = _command("expect")
    choose_one = _choose("one")
    choose_maybe = _choose("maybe")
    choose_some = choose_up_to = _choose("some")
    choose_order = _choose("order")

    def guard(self, parts: Parts) -> ast.Guard:
        return ast.Guard(*parts)

    def counts_between(self, parts: Parts) -> ast.Tick:
        return ast.Tick(self.span(), ast.Word(self.span(), "counts after"), parts[1], parts[2], parts[0])

    def field(self, parts: Parts) -> ast.Field:
        return ast.Field._make([self.span(), *parts, False])

    def active_field(self, parts: Parts) -> ast.Field:
        return self.field(parts)._replace(active=True)

    def tags(self, parts: Parts) -> ast.Tags:
        return ast.Tags(self.span(), tuple(parts))

    def precedes(self, parts: Parts) -> ast.Ranks:
        return ast.Ranks(self.span(), "precedes", tuple(parts))

    def follows(self, parts: Parts) -> ast.Ranks:
        return ast.Ranks(self.span(), "follows", tuple(parts))

    def requires(self, parts: Parts) -> ast.Requires:
        return ast.Requires(self.span(), None, parts[0], parts[1], ast.Guard())

    def bound_line(self, parts: Parts) -> ast.Change:
        target, bound, guard = parts
        return ast.Change(self.span(), target, bound.op, bound.value, None, guard)

    def avoid(self, parts: Parts) -> ast.Prefer:
        return ast.Prefer(self.span(), True, parts[0], None, parts[1])

    def step(self, parts: Parts) -> ast.Step:
        return ast.Step(self.span(), parts[0], (), parts[1], parts[2])

    def always_step(self, parts: Parts) -> ast.Step:
        return self.step(parts)._replace(always=True)

    def giving_step(self, parts: Parts) -> ast.Step:
        return ast.Step(self.span(), parts[0], parts[1], None, parts[2])

    def short_step(self, parts: Parts) -> ast.Step:
        name, output, written_type, value = parts
        assignment = ast.Change(output.span.through(value.span), output, ast.Word(output.span, "="), value)
        outputs = (ast.Output(output.span, output, written_type),)
        return ast.Step(self.span(), name, outputs, None, (assignment,))

    def if_line(self, parts: Parts) -> ast.If:
        return ast.If(self.span(), parts[0], parts[1], parts[2] or ())

    def may(self, parts: Parts) -> ast.May:
        return ast.May._make([self.span(), *parts[:4], parts[4] or ()])

    def for_line(self, parts: Parts) -> ast.For:
        name, source, where, order, body = parts
        span = name.span.through((order or where or source).span)
        return ast.For(self.span(), ast.Query(span, None, name, source, where, order), body)

    def reroll_some(self, parts: Parts) -> ast.Reroll:
        number, pool, showing, again = parts
        repeats = bool(again) and again.text == "repeatedly"
        return ast.Reroll(
            self.span(), pool, number, showing, everything=False, again=bool(again), repeats=repeats
        )

    def remove(self, parts: Parts) -> ast.Reroll:
        return self.reroll_some([*parts, None])._replace(again=True, removes=True)

    def reroll_all(self, parts: Parts) -> ast.Reroll:
        return self.reroll_some([None, parts[0], None, parts[1]])._replace(everything=True, again=False)

    def may_reroll(self, parts: Parts) -> Any:
        return parts[1]._replace(span=self.span(), chooser=parts[0])

    def report(self, parts: Parts) -> ast.Let:
        return ast.Let(self.span(), "report", parts[0], None, parts[1])

    def play(self, parts: Parts) -> ast.Play:
        return ast.Play(self.span(), parts[0], parts[1] or ())

    def rolls(self, parts: Parts) -> ast.Command:
        return ast.Command(self.span(), "rolls", parts[0])

    def draws(self, parts: Parts) -> ast.Command:
        return ast.Command(self.span(), "draws", parts[0])

    def expect_fired(self, parts: Parts) -> ast.ExpectFired:
        return ast.ExpectFired(self.span(), parts[0], parts[1] and parts[1].value)

    def expect_unfired(self, parts: Parts) -> ast.ExpectFired:
        return ast.ExpectFired(self.span(), parts[0], 0)

    # ------------------------------------------------------------ declarations

    use = _node(ast.Use)
    enum = _node(ast.Enum)
    setting = _node(ast.Global, "setting")
    state = _node(ast.Global, "state")
    kind = _node(ast.Kind, "kind")
    thing = _node(ast.Thing)
    table = _node(ast.Table)
    named_key = _node(ast.RowKey)
    plain_param = tag_param = _node(ast.Param)
    tag = _node(ast.Tag)
    die = _node(ast.Die)
    duration = _node(ast.Duration)
    rule = _node(ast.Rule, "rule")
    tactic = _node(ast.Rule, "tactic")
    display = _node(ast.Display)
    scenario = _node(ast.Scenario)
    test = _node(ast.Test)
    replace = _node(ast.Replace)
    disable = _node(ast.Disable)
    extend_enum = _node(ast.Extend, "enum")
    extend_table = _node(ast.Extend, "table")
    extend_kind = _node(ast.Extend, "kind")
    extend_tag = _node(ast.Extend, "tag")
    extend_rule = _node(ast.Extend, "rule")
    extend_duration = _node(ast.Extend, "duration")

    def extend_thing(self, parts: Parts) -> ast.Extend:
        return ast.Extend(self.span(), "thing", parts[1], parts[2], parts[0])

    def record(self, parts: Parts) -> ast.Kind:
        return ast.Kind(self.span(), "record", parts[0], None, parts[1])

    def param(self, parts: Parts) -> tuple[ast.Param, ...]:
        return (parts[0],) if parts[1] is None else (parts[0], parts[1]._replace(used=True))

    def function(self, parts: Parts) -> ast.Procedure:
        return ast.Procedure(self.span(), "function", parts[0], parts[1], parts[2], None, parts[3])

    def short_function(self, parts: Parts) -> ast.Procedure:
        *header, value, docs = parts
        return self.function([*header, (*docs, ast.Command(value.span, "return", (value,)))])

    def procedure(self, parts: Parts) -> ast.Procedure:
        return self.function(parts)._replace(form="procedure")

    def action(self, parts: Parts) -> ast.Procedure:
        return ast.Procedure(self.span(), "action", parts[0], parts[1], None, parts[2], parts[3])

    def action_kind(self, parts: Parts) -> ast.Procedure:
        return ast.Procedure(self.span(), "action kind", parts[0], parts[1], None, None, parts[2])

    def row(self, parts: Parts) -> ast.Row:
        return ast.Row(self.span(), tuple(parts[:-1]), parts[-1])

    def range_key(self, parts: Parts) -> ast.RowKey:
        return ast.RowKey(self.span(), None, parts[0].value, parts[-1].value)

    one_key = range_key

    def more_key(self, parts: Parts) -> ast.RowKey:
        return ast.RowKey(self.span(), None, parts[0].value, None)

    def less_key(self, parts: Parts) -> ast.RowKey:
        return ast.RowKey(self.span(), None, None, parts[0].value)
