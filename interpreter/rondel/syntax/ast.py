"""The syntax tree: immutable nodes, each with the span of text it came from."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias

from rondel.base.diagnostics import Diagnostic
from rondel.base.source import Span

# ---------------------------------------------------------------- names and types


class Word(NamedTuple):
    """A lower-case name, a tag's letter, or an operator."""

    span: Span
    text: str


class Title(NamedTuple):
    """A capitalised name, such as `Sword of Dawn` or `some_pack.Brutal`."""

    span: Span
    text: str
    pack: str | None


class Path(NamedTuple):
    span: Span
    words: tuple[Word, ...]


class TypeExpr(NamedTuple):
    span: Span
    form: Literal["named", "flag", "list", "deck", "tag", "optional", "per", "of"]
    inner: TypeExpr | None = None
    name: Path | None = None


# ---------------------------------------------------------------- expressions


class Constant(NamedTuple):
    span: Span
    value: int | bool | None


class Text(NamedTuple):
    """Quoted text: its plain stretches, and the expressions in braces between them."""

    span: Span
    parts: tuple[str | Expr, ...]

    @property
    def plain(self) -> str:
        return "".join(part if isinstance(part, str) else f"{{{part.span.text}}}" for part in self.parts)


class DiceLiteral(NamedTuple):
    span: Span
    text: str
    """Without `number`, and with each of `holes` as `hole` spells it. A group is `{}`."""
    number: Expr | None = None
    faces: tuple[Expr, ...] = ()
    holes: tuple[Expr, ...] = ()
    members: tuple[Expr, ...] = ()
    """The rolls of a group."""


class TagUse(NamedTuple):
    """A capitalised name and its arguments: a tag, or a thing when there are none."""

    span: Span
    name: Title
    arguments: tuple[Expr, ...]


class Unary(NamedTuple):
    span: Span
    op: Literal["-", "not", "can", "roll", "()"]
    operand: Expr


class Binary(NamedTuple):
    span: Span
    left: Expr
    op: Word
    right: Expr


class Conditional(NamedTuple):
    span: Span
    then: Expr
    condition: Expr
    otherwise: Expr


class Member(NamedTuple):
    span: Span
    owner: Expr
    name: Word


class Index(NamedTuple):
    span: Span
    owner: Expr
    key: Expr


class Init(NamedTuple):
    """`name = value`, in a call or after `with`."""

    span: Span
    target: Expr
    value: Expr


class Call(NamedTuple):
    span: Span
    callee: Expr
    arguments: tuple[Expr | Init, ...]


class ListLiteral(NamedTuple):
    span: Span
    items: tuple[Expr, ...]


class Query(NamedTuple):
    span: Span
    result: Expr | None
    name: Word
    source: Expr
    where: Expr | None
    order: Expr | None


class Draw(NamedTuple):
    span: Span
    number: Expr | None
    source: Expr


class Every(NamedTuple):
    span: Span
    name: Path
    owner: Expr | None


class WithFields(NamedTuple):
    span: Span
    base: Expr
    inits: tuple[Init, ...]


Expr: TypeAlias = (
    Word | Constant | Text | DiceLiteral | TagUse | Unary | Binary | Conditional | Member | Index | Call
    | ListLiteral | Query | Draw | Every | WithFields
)  # fmt: skip

# ---------------------------------------------------------------- lines that describe


class Field(NamedTuple):
    span: Span
    name: Word
    type: TypeExpr
    default: Expr | None
    docs: tuple[Text, ...]
    active: bool


class Tags(NamedTuple):
    span: Span
    uses: tuple[TagUse, ...]


class Stacks(NamedTuple):
    span: Span
    how: Word
    highest_first: Word | None


class CountsAs(NamedTuple):
    span: Span
    use: TagUse
    when: Expr | None


class Ranks(NamedTuple):
    span: Span
    how: Literal["precedes", "follows"]
    others: tuple[Title, ...]


class Tick(NamedTuple):
    """What an event does to a duration. With `start`, it counts only once that has happened."""

    span: Span
    how: Word
    event: Path
    when: Expr | None
    start: Path | None = None


class Bound(NamedTuple):
    span: Span
    op: Word
    value: Expr


class Value(NamedTuple):
    span: Span
    name: Word
    type: TypeExpr | None
    value: Expr
    bounds: tuple[Bound, ...]
    docs: tuple[Text, ...]


class Role(NamedTuple):
    span: Span
    name: Word
    value: Expr


class Output(NamedTuple):
    span: Span
    name: Word
    type: TypeExpr | None


class Step(NamedTuple):
    span: Span
    name: Word
    outputs: tuple[Output, ...]
    when: Expr | None
    body: Block
    always: bool = False


class Param(NamedTuple):
    span: Span
    name: Word
    type: TypeExpr | None
    options: Expr | None = None
    default: Expr | None = None
    used: bool = False
    """Follows `with`: the item that the parameter before it uses."""


class Procedure(NamedTuple):
    span: Span
    form: Literal["function", "procedure", "action", "action kind"]
    name: Word
    params: tuple[Param, ...]
    result: TypeExpr | None
    family: Path | None
    body: Block


# ---------------------------------------------------------------- lines that are rules


class Anyone(NamedTuple):
    span: Span
    kind: Path


class Guard(NamedTuple):
    """`as ROLE when CONDITION`; either may be missing."""

    role: Word | Anyone | None = None
    when: Expr | None = None


class Requires(NamedTuple):
    span: Span
    target: Expr | None
    condition: Expr
    message: Text
    guard: Guard


class Change(NamedTuple):
    """An assignment in play, a field of a thing, or a modifier in a tag."""

    span: Span
    target: Expr
    op: Word
    value: Expr
    rounding: Word | None = None
    guard: Guard = Guard()


class Hook(NamedTuple):
    span: Span
    timing: Literal["before", "after", "instead"]
    target: Path
    guard: Guard
    body: Block


class Ignores(NamedTuple):
    span: Span
    during: Expr | None
    other: Title
    guard: Guard


class Prefer(NamedTuple):
    span: Span
    avoid: bool
    target: Path | Title
    by: Expr | None
    guard: Guard


# ---------------------------------------------------------------- lines that play


class Let(NamedTuple):
    span: Span
    form: Literal["let", "input", "report"]
    name: Word
    type: TypeExpr | None
    value: Expr
    docs: tuple[Text, ...] = ()


class Command(NamedTuple):
    """A keyword and the expressions after it."""

    span: Span
    word: Literal["do", "say", "return", "cancel", "stop", "rolls", "draws", "expect"]
    values: tuple[Expr, ...]


class If(NamedTuple):
    span: Span
    condition: Expr
    then: Block
    otherwise: Block


class For(NamedTuple):
    span: Span
    over: Query
    body: Block


class Loop(NamedTuple):
    span: Span
    form: Literal["while", "repeat"]
    control: Expr
    body: Block


class Until(NamedTuple):
    span: Span
    timing: Literal["before", "after", "this action"]
    event: Path | None
    whose: Expr | None


class Counted(NamedTuple):
    span: Span
    number: Expr
    unit: Path
    whose: Expr | None


class Give(NamedTuple):
    span: Span
    tag: Expr
    bearer: Expr
    giver: Expr | None
    duration: Until | Counted | None


class Take(NamedTuple):
    span: Span
    tag: TagUse
    bearer: Expr
    giver: Expr | None


class TakeThis(NamedTuple):
    span: Span


class Reroll(NamedTuple):
    """Also `remove`, which throws no dice in place of those that it picks."""

    span: Span
    pool: Expr
    number: Expr | None
    showing: Expr | None
    everything: bool
    chooser: Expr | None = None
    again: bool = False
    removes: bool = False
    repeats: bool = False


class May(NamedTuple):
    span: Span
    chooser: Expr
    name: Word | None
    by: Expr | None
    then: Block
    otherwise: Block


class Choose(NamedTuple):
    span: Span
    form: Literal["one", "maybe", "some", "order"]
    chooser: Expr
    name: Word
    options: Expr
    by: Expr | None
    most: Expr | None = None


class Play(NamedTuple):
    span: Span
    scenario: Title
    inputs: tuple[Init, ...]


class Picks(NamedTuple):
    span: Span
    choice: Path | Title
    value: Expr


class ExpectRefused(NamedTuple):
    span: Span
    call: Expr
    message: Text | None


class ExpectFired(NamedTuple):
    span: Span
    rule: Expr
    times: int | None


Line: TypeAlias = (
    Text | Field | Tags | Stacks | CountsAs | Ranks | Value | Role | Step | Requires | Change | Hook
    | Ignores | Prefer | Let | Command | If | For | Loop | Give | Take | Reroll | May | Choose | Play
    | Picks | ExpectRefused | ExpectFired | Tick | TakeThis | Procedure
)  # fmt: skip
Block: TypeAlias = tuple[Line, ...]

# ---------------------------------------------------------------- declarations


class Use(NamedTuple):
    span: Span
    packs: tuple[Word, ...]


class Enum(NamedTuple):
    span: Span
    name: Word
    members: tuple[Word, ...]


class Global(NamedTuple):
    span: Span
    form: Literal["setting", "state"]
    name: Word
    type: TypeExpr | None
    value: Expr
    docs: tuple[Text, ...]


class Kind(NamedTuple):
    span: Span
    form: Literal["kind", "record"]
    name: Word
    parent: Path | None
    body: Block


class Thing(NamedTuple):
    span: Span
    kind: Path
    name: Title
    parent: Title | None
    body: Block


class RowKey(NamedTuple):
    """A name, or a stretch of numbers whose ends may be open."""

    span: Span
    name: Path | None
    low: int | None = None
    high: int | None = None


class Row(NamedTuple):
    span: Span
    keys: tuple[RowKey, ...]
    value: Expr


class Table(NamedTuple):
    span: Span
    name: Word
    key: Path | DiceLiteral
    type: TypeExpr | None
    rows: tuple[Text | Row, ...]


class Tag(NamedTuple):
    span: Span
    name: Title
    params: tuple[Param, ...]
    on: tuple[Path, ...]
    giver: Path | None
    body: Block


class Die(NamedTuple):
    span: Span
    name: Word
    faces: tuple[Expr, ...]
    """Its description is among them."""


class Duration(NamedTuple):
    span: Span
    name: Word
    params: tuple[Param, ...] | None
    body: Block


class Rule(NamedTuple):
    span: Span
    form: Literal["rule", "tactic"]
    name: Title
    body: Block


class Display(NamedTuple):
    span: Span
    subject: Path | Title | None
    """None for the whole table."""
    body: Block


class Scenario(NamedTuple):
    span: Span
    name: Title
    body: Block


class Test(NamedTuple):
    span: Span
    name: Text
    body: Block


class Replace(NamedTuple):
    span: Span
    new: Global | Table | Procedure | Tag | Rule | Thing | Die | Duration


class Disable(NamedTuple):
    span: Span
    name: Title


class Extend(NamedTuple):
    span: Span
    form: Literal["enum", "table", "kind", "tag", "rule", "thing", "duration"]
    name: Path | Title
    items: tuple[Any, ...]
    """Members, rows or lines, as in the declaration that it extends."""
    kind: Path | None = None


Declaration: TypeAlias = (
    Use | Enum | Global | Kind | Thing | Table | Procedure | Tag | Rule | Scenario | Test | Replace
    | Disable | Extend | Die | Duration | Display
)  # fmt: skip


class Parsed(NamedTuple):
    declarations: tuple[Declaration, ...]
    diagnostics: tuple[Diagnostic, ...]
    unreadable: frozenset[str]
    """Names that broken declarations may have declared. Using one is no further mistake."""
    words: int = 0


def walk(node: object) -> Iterator[Any]:
    """Every node at or under `node`, parents first."""
    pending = [node]
    while pending:
        item = pending.pop()
        if isinstance(item, tuple) and not isinstance(item, Span):
            if hasattr(item, "span"):
                yield item
            pending.extend(reversed(item))


def as_dice(node: Expr) -> DiceLiteral | None:
    """Dice, or a word such as `d20min10`, which is dice unless something has that name."""
    if isinstance(node, Word) and re.match(r"d(\d+|[fF])\w*?(m[ia][nx]?\d|cs\d+d?f)", node.text):
        return DiceLiteral(*node)
    return node if isinstance(node, DiceLiteral) else None


def labelled(node: object) -> Expr | None:
    """The `2d6` of `2d6[fire]`, or of the like. Only the checker can tell that from an index."""
    if not isinstance(node, Index):
        return None
    is_words = isinstance(node.key, Text | TagUse) or re.fullmatch(
        r"[^\W\d]\w*(-[^\W\d]+)*", node.key.span.text
    )
    if not is_words or isinstance(node.key, DiceLiteral | Constant):
        return None
    in_brackets = isinstance(node.owner, Unary) and any(isinstance(p, DiceLiteral) for p in walk(node.owner))
    return node.owner if in_brackets or as_dice(node.owner) or isinstance(node.owner, Constant) else None


def hole(inside: Span) -> str:
    """A worked-out number in dice notation, with no brackets within brackets."""
    return "(...)" if "(" in inside.text or ")" in inside.text else f"({inside.text})"


def docs_of(items: tuple[object, ...]) -> str:
    """The quoted lines of a block, as one paragraph."""
    return " ".join(item.plain for item in items if isinstance(item, Text))


def sort_of(node: object) -> str:
    """What a designer calls a declaration: tag, kind, setting and so on."""
    return getattr(node, "form", type(node).__name__.lower())
