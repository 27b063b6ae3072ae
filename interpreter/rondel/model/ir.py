"""Typed expressions and statements, with every name resolved: the code of a checked program.

The interpreter plays these as they are. The compiler translates them into its own `compiler.ir`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, get_args

from rondel.base.source import Span
from rondel.model.types import FLAG, NUMBER, TEXT, UNKNOWN, Type

if TYPE_CHECKING:
    from rondel.model.symbols import Choice, Duration, Field, Point, Procedure, Site, Symbol, Tag, Template


class Var:
    """A local of one call, a value shared by the whole run, or a column: one field of all things."""

    __slots__ = ("name", "reach", "type")

    def __init__(self, name: str, type: Type, reach: Literal["local", "shared", "column"] = "local") -> None:
        self.name = name
        self.type = type
        self.reach = reach

    def __repr__(self) -> str:
        return f"Var({self.name})"


# ---------------------------------------------------------------- expressions


class Const(NamedTuple):
    value: Any
    type: Type = UNKNOWN


class Op(NamedTuple):
    """One of `runtime.operations`, or one that needs the state of play, such as `roll` or `has`."""

    name: str
    args: tuple[Expr, ...]
    type: Type = UNKNOWN


class Each(NamedTuple):
    """The list of `result` for each entry of `source` that passes `where`, sorted by `order`."""

    var: Var
    source: Expr
    where: Expr | None
    result: Expr
    order: Expr | None
    type: Type


class Call(NamedTuple):
    """Of a function, procedure or table."""

    callee: Symbol
    args: tuple[Expr, ...]
    type: Type = UNKNOWN


class New(NamedTuple):
    template: Template
    values: tuple[tuple[Field, Expr], ...]
    entries: tuple[tuple[Field, Expr, Expr], ...]
    tags: tuple[Expr, ...]
    type: Type


Expr: TypeAlias = Var | Const | Op | Each | Call | New
Words: TypeAlias = tuple[str | Expr, ...]
"""A message: plain text, and values to show by their types."""

TRUE = Const(True, FLAG)
FALSE = Const(False, FLAG)
ZERO = Const(0, NUMBER)
ONE = Const(1, NUMBER)
EMPTY = Const(())
NO_VALUE = Const(None)


def op(name: str, *args: Expr, type: Type = UNKNOWN) -> Op:
    return Op(name, args, type)


def item(of: Expr, position: int, type: Type = UNKNOWN) -> Op:
    """A part of a tuple, counted from 0."""
    return Op("item", (of, Const(position)), type)


def text_of(words: Words) -> Op:
    return Op("text", tuple(Const(word, TEXT) if isinstance(word, str) else word for word in words), TEXT)


# ---------------------------------------------------------------- statements


class Assign(NamedTuple):
    span: Span
    var: Var
    value: Expr


class If(NamedTuple):
    span: Span
    condition: Expr
    then: Block
    otherwise: Block = ()


class For(NamedTuple):
    span: Span
    var: Var
    source: Expr
    body: Block


class Loop(NamedTuple):
    span: Span
    body: Block
    counted: bool = False
    """It ends after a set number of turns, so exact odds need not cut it short."""


class Break(NamedTuple):
    span: Span


class Return(NamedTuple):
    span: Span
    value: Expr


class Fail(NamedTuple):
    span: Span
    code: str
    message: Expr
    hint: str | None = None


class Say(NamedTuple):
    span: Span
    text: Expr


class Reach(NamedTuple):
    """Marks a branch or procedure, for coverage."""

    span: Span
    point: Point


class Script(NamedTuple):
    """A test lays down a roll, a card, or its answer to any of `choices`."""

    span: Span
    word: str
    value: Expr
    choices: tuple[Choice, ...] = ()


class Test(NamedTuple):
    """One part of an `and`, with what to say when it is false."""

    span: Span
    setup: tuple[Assign, ...]
    condition: Expr
    found: Words


class Update(NamedTuple):
    """Change a place: to `value`, or to `operation(old, value)`."""

    span: Span
    place: Expr
    operation: str | None
    value: Expr
    told: bool
    is_reroll: bool = False


class Do(NamedTuple):
    span: Span
    call: Expr


class Require(NamedTuple):
    span: Span
    condition: Expr
    message: Expr
    point: Point


class RunRules(NamedTuple):
    """The rules of one form on the whole procedure: ignores, requires, before or after."""

    span: Span
    form: str


class SetValue(NamedTuple):
    """Give a value its start, and apply its modifiers. A parameter has its start already."""

    span: Span
    site: Site


class RunStep(NamedTuple):
    span: Span
    site: Site
    body: Block
    when: Expr


class Choose(NamedTuple):
    span: Span
    choice: Choice
    result: Var
    chooser: Expr
    options: Expr
    score: Expr
    most: Expr | None = None


class Until(NamedTuple):
    timing: Literal["before", "after", "this action"]
    event: Procedure | None
    whose: Expr | None


class Counted(NamedTuple):
    duration: Duration
    number: Expr
    whose: Expr | None
    """Without it, a duration that waits on someone waits on whoever is given the tag."""


class Give(NamedTuple):
    span: Span
    tags: Expr
    bearer: Expr
    giver: Expr | None = None
    until: Until | Counted | None = None
    told: bool = True
    state: tuple[tuple[Field, Expr], ...] = ()


class Take(NamedTuple):
    span: Span
    tag: Tag
    arguments: Expr | None
    bearer: Expr
    copy: Expr | None = None
    """The only one to take."""
    giver: Expr | None = None


class Cancel(NamedTuple):
    span: Span


class Leave(NamedTuple):
    """A procedure's `return` before its end. The value is worked out after the procedure's `after` rules."""

    span: Span
    value: Expr


Statement: TypeAlias = (
    Assign | Update | If | For | Loop | Break | Return | Cancel | Fail | Do | Say | Give | Take | Choose
    | Require | RunRules | SetValue | RunStep | Reach | Script | Leave
)  # fmt: skip
Block: TypeAlias = tuple[Statement, ...]

_EXPRESSIONS = frozenset({Op, Each, Call, New, Test, Until, Counted})
_BRANCHES = _EXPRESSIONS | frozenset(get_args(Statement))


def walk(node: object, branches: frozenset[type] = _BRANCHES) -> list[Any]:
    """Every statement, expression and variable at or under `node`, in written order."""
    found: list[Any] = []
    pending: list[Any] = [node]
    while pending:
        part = pending.pop()
        sort = type(part)
        if sort is Var or sort is Const:
            found.append(part)
        elif sort is tuple:
            pending += part[::-1]
        elif sort in branches:
            found.append(part)
            pending += part[::-1]
    return found


def expressions_of(node: Statement | Expr) -> list[Any]:
    """Like `walk`, but not into the statements under `node`."""
    return walk(node if isinstance(node, Expr) else tuple(node), _EXPRESSIONS)


def is_chance(node: object) -> bool:
    """Does it roll or draw in its own lines?"""
    return any(type(part) is Op and part.name in ("roll", "draw", "pick") for part in walk(node))
