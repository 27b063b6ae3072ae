"""Typed expressions and statements, with every name resolved.

The checker makes these. The engine's linker then rewrites the ones under "before linking" into the
rest, and moves every effect out of expressions, so that playing and exact odds need few cases.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, get_args

from rondel.base.source import Span
from rondel.model.types import FLAG, NUMBER, UNKNOWN, Type

if TYPE_CHECKING:
    from rondel.model.symbols import Choice, Field, Point, Procedure, Site, Symbol, Template


class Var:
    """A local of one call, a value shared by the whole run, or a column: one field of all things."""

    __slots__ = ("name", "reach", "type")

    def __init__(self, name: str, type: Type, reach: Literal["local", "shared", "column"] = "local") -> None:
        self.name = name
        self.type = type
        self.reach = reach

    def __repr__(self) -> str:
        return f"Var({self.name})"


class Routine:
    """A linked procedure or function."""

    def __init__(self, span: Span, params: tuple[Var, ...], pure: bool) -> None:
        self.span = span
        self.params = params
        self.pure = pure
        self.body: Block = ()
        self.calls: list[Routine] = []
        self.recursive = False
        self.quiet = False
        """It only weighs up what might happen, so the trace leaves it out."""

    def fill(self, body: Block) -> None:
        self.body = body
        self.calls = list(dict.fromkeys(filter(None, map(callee_of, walk(body)))))


# ---------------------------------------------------------------- expressions


class Const(NamedTuple):
    value: Any
    type: Type = UNKNOWN


class Op(NamedTuple):
    """One of `engine.operations`; before linking, also one that `engine.link.expanding` expands."""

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
    """After linking, the callee is a pure Routine."""

    callee: Symbol | Routine
    args: tuple[Expr, ...]
    type: Type = UNKNOWN


class New(NamedTuple):
    """Before linking only."""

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
    return Op("text", tuple(Const(word, Type("text")) if isinstance(word, str) else word for word in words))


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


class Note(NamedTuple):
    """A line of the trace. Linked only when tracing."""

    span: Span
    kind: str
    text: Expr
    rule: Expr | None = None
    before: Expr | None = None
    after: Expr | None = None


class Signal(NamedTuple):
    """Calls a method of the run's `Tracer`. Linked only when tracing."""

    span: Span
    method: str
    args: tuple[Expr, ...]
    result: Var | None = None


# ---------------------------------------------------------------- statements after linking only


class Store(NamedTuple):
    """Set one entry of a column, or with no value, drop it."""

    span: Span
    column: Var
    key: Expr
    value: Expr | None


class Throw(NamedTuple):
    """Roll dice into a pool or, when `var` is a number, into just their total."""

    span: Span
    var: Var
    dice: Expr


class Draw(NamedTuple):
    """Pick `number` entries of `source` at random, as an ascending tuple."""

    span: Span
    var: Var
    source: Expr
    number: Expr


class Invoke(NamedTuple):
    span: Span
    var: Var | None
    routine: Routine
    args: tuple[Expr, ...]


class Nested(NamedTuple):
    """Lines that the trace indents."""

    span: Span
    body: Block


# ---------------------------------------------------------------- statements before linking only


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


class Do(NamedTuple):
    span: Span
    call: Expr


class Require(NamedTuple):
    span: Span
    condition: Expr
    message: Expr
    point: Point


class SetValue(NamedTuple):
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


class Give(NamedTuple):
    span: Span
    tags: Expr
    bearer: Expr
    giver: Expr | None = None
    until: Until | None = None
    told: bool = True


class Take(NamedTuple):
    span: Span
    tag: Symbol
    arguments: Expr | None
    bearer: Expr


class Exclusive(NamedTuple):
    """Keeps `flag` true while its body runs, even if that is cancelled."""

    span: Span
    flag: Var
    body: Block


class Cancel(NamedTuple):
    span: Span


Statement: TypeAlias = (
    Assign | If | For | Loop | Break | Return | Fail | Note | Signal | Store | Throw | Draw | Invoke | Nested
    | Update | Do | Require | SetValue | RunStep | Choose | Give | Take | Exclusive | Cancel
)  # fmt: skip
Block: TypeAlias = tuple[Statement, ...]

LEAVES = (Const, Span, Type)
_SETTERS = frozenset({Assign, Throw, Draw, Invoke, For})
_BRANCHES = frozenset({*get_args(Statement), Op, Each, Call, New, Test, Until})


def walk(node: object) -> list[Any]:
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
        elif sort in _BRANCHES:
            found.append(part)
            pending += part[::-1]
    return found


def callee_of(part: object) -> Routine | None:
    """The routine that a linked statement or expression itself calls."""
    if type(part) is Invoke:
        return part.routine
    return part.callee if type(part) is Call and type(part.callee) is Routine else None


def target_of(part: object) -> Var | None:
    """The variable that a linked statement itself changes."""
    if type(part) is Store:
        return part.column
    return getattr(part, "var", None) if type(part) in _SETTERS else None


def walk_with_calls(node: object) -> Iterator[Any]:
    """Like `walk`, and then once through each routine that is reached."""
    pending, reached = [node], set()
    for body in pending:
        for part in walk(body):
            yield part
            if (callee := callee_of(part)) and callee not in reached:
                reached.add(callee)
                pending.append(callee.body)


class Effects:
    """The shared variables and columns that linked routines, with all that they call, touch."""

    def __init__(self) -> None:
        self._own: dict[Routine, tuple[frozenset[Var], frozenset[Var]]] = {}
        self._all: dict[Routine, tuple[frozenset[Var], frozenset[Var]]] = {}

    def mentioned(self, routine: Routine) -> frozenset[Var]:
        return self._of(routine)[0]

    def changed(self, routine: Routine) -> frozenset[Var]:
        return self._of(routine)[1]

    def _of(self, routine: Routine) -> tuple[frozenset[Var], frozenset[Var]]:
        if routine not in self._all:
            reached, seen = [routine], {routine}
            for each in reached:
                reached += [callee for callee in each.calls if callee not in seen]
                seen.update(each.calls)
                if each not in self._own:
                    parts = list(walk(each.body))
                    shared = frozenset(part for part in parts if type(part) is Var and part.reach != "local")
                    self._own[each] = shared, shared.intersection(map(target_of, parts))
            mentioned, changed = zip(*(self._own[each] for each in reached), strict=True)
            self._all[routine] = frozenset().union(*mentioned), frozenset().union(*changed)
        return self._all[routine]
