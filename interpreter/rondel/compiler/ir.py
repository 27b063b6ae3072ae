"""Linked code: routines of plain statements. An expression never rolls, and never changes anything.

Variables and constants are those of the checked model. There are no rules, tags or things here, only columns.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Hashable, Iterable
from itertools import repeat
from typing import Any, NamedTuple, TypeAlias, get_args

from rondel.base.source import Span
from rondel.model import symbols as sym
from rondel.model.ir import EMPTY as EMPTY
from rondel.model.ir import FALSE as FALSE
from rondel.model.ir import NO_VALUE as NO_VALUE
from rondel.model.ir import TRUE as TRUE
from rondel.model.ir import ZERO as ZERO
from rondel.model.ir import Const as Const
from rondel.model.ir import Var as Var
from rondel.model.types import UNKNOWN, Type


class Routine:
    def __init__(
        self, span: Span, params: tuple[Var, ...] = (), pure: bool = False, counter: Hashable = None
    ) -> None:
        self.span = span
        self.params = params
        self.pure = pure
        self.counter = counter
        """What it counts as for the limit on calls within calls; None for a helper of another routine."""
        self.recursive = False
        self._body: Block = ()
        self._survey: Survey | None = None

    def fill(self, body: Block) -> Routine:
        self._body, self._survey = body, None
        return self

    @property
    def body(self) -> Block:
        return self._body

    @property
    def survey(self) -> Survey:
        self._survey = self._survey or Survey(self._body)
        return self._survey

    @property
    def calls(self) -> Collection[Routine]:
        return self.survey.calls

    def ended(self) -> Block:
        """Its body, with the `return` that is implied at the end."""
        body = self._body
        return body if body and type(body[-1]) is Return else (*body, Return(self.span, NO_VALUE))

    def like(self, params: tuple[Var, ...]) -> Routine:
        """An empty routine that is to stand in for this one."""
        empty = Routine(self.span, params, self.pure, self.counter)
        empty.recursive = self.recursive
        return empty


# ---------------------------------------------------------------- expressions


class Op(NamedTuple):
    """One of `runtime.operations`, or of `compiler.intrinsics`."""

    name: str
    args: tuple[Expr, ...]
    type: Type = UNKNOWN


class Each(NamedTuple):
    var: Var
    source: Expr
    where: Expr | None
    result: Expr
    order: Expr | None
    type: Type


class Call(NamedTuple):
    """Of a pure routine."""

    callee: Routine
    args: tuple[Expr, ...]
    type: Type = UNKNOWN


Expr: TypeAlias = Var | Const | Op | Each | Call


made = tuple.__new__
"""For the hottest paths: `made(Op, (name, args, type))` takes half the time of `Op(name, args, type)`."""


def op(name: str, *args: Expr, type: Type = UNKNOWN) -> Op:
    return Op(name, args, type)


def item(of: Expr, position: int) -> Op:
    """A part of a tuple, counted from 0."""
    return Op("item", (of, Const(position)))


# ---------------------------------------------------------------- statements


class Assign(NamedTuple):
    span: Span
    var: Var
    value: Expr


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


class Choose(NamedTuple):
    """Let the caller overrule a choice. `asked` is (chooser, options, most, the tactics' pick, scores)."""

    span: Span
    var: Var
    choice: sym.Choice
    asked: Expr


class Count(NamedTuple):
    """A rule has fired, or a procedure has begun."""

    span: Span
    point: sym.Point


class Invoke(NamedTuple):
    span: Span
    var: Var | None
    routine: Routine
    args: tuple[Expr, ...]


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


Statement: TypeAlias = (
    Assign | Store | Throw | Draw | Choose | Count | Invoke | If | For | Loop | Break | Return | Fail
)
Block: TypeAlias = tuple[Statement, ...]

NODES = frozenset({*get_args(Statement), Op, Each, Call})
ENDINGS = frozenset({Return, Break, Fail})
"""Nothing after one of these in its block is reached."""
_SETTERS = frozenset({Assign, Store, Throw, Draw, Choose, Invoke, For})
"""Each has what it changes next to its span."""
SAFE = frozenset(
    {
        *("==", "!=", "<", "<=", ">", ">=", "not", "and", "or", "if", "otherwise", "is_none", "become"),
        *("negate", "abs", "min", "max", "add_score", "offset", "quotient", "total", "faces", "rerollable"),
        *("showing", "add_up_members", "renewed", "ticked", "is_too_soon"),
        *("tuple", "item", "at", "field", "get", "has_entry", "any_entry", "count", "first", "last"),
        *("in", "not in", "any", "all", "max_of", "min_of", "distinct", "sorted", "position", "by_key"),
        *("remove", "remove_drawn", "append", "followed_by", "if_present", "filled", "with_item"),
        *("first_few", "last_few", "highest", "lowest", "visited", "weighed"),
        *("made_from", "plan_among", "carriers", "has_copy"),
    }
)
"""The operations that cannot fail in a checked program."""


def walk(node: object) -> list[Any]:
    """Every statement, expression and variable at or under `node`, in written order."""
    found: list[Any] = []
    _gather((node,), found)
    return found


def _gather(parts: Any, found: list[Any]) -> None:
    for part in parts:
        sort = type(part)
        if sort is Var or sort is Const:
            found.append(part)
        elif sort is Op:
            found.append(part)
            _gather(part.args, found)
        elif sort in NODES:
            found.append(part)
            _gather(part, found)
        elif sort is tuple:
            _gather(part, found)


def statements(block: Block) -> list[Statement]:
    """Those of a block, and of every block within it."""
    found = list(block)
    for s in found:
        if type(s) is If:
            found += s.then + s.otherwise
        elif type(s) is For or type(s) is Loop:
            found += s.body
    return found


def may_fail(*values: Expr, harmless: Container[Routine] = ()) -> bool:
    """Could working these out end the run, other than by using up its steps?"""
    for value in values:
        if type(value) is Op:
            if value.name not in SAFE or may_fail(*value.args, harmless=harmless):
                return True
        elif type(value) is Call:
            if value.callee not in harmless or may_fail(*value.args, harmless=harmless):
                return True
        elif type(value) is Each and may_fail(*filter(None, value[1:-1]), harmless=harmless):
            return True
    return False


def for_its_faults(span: Span, *values: Expr) -> Block:
    """Work out values that nothing needs, if that can make a difference."""
    return tuple([Assign(span, Var("", value.type), value) for value in values if may_fail(value)])


def callee_of(part: object) -> Routine | None:
    """The routine that a statement or expression itself calls."""
    if type(part) is Invoke:
        return part.routine
    return part.callee if type(part) is Call else None


def target_of(part: Any) -> Var | None:
    """The variable that a statement itself changes."""
    return part[1] if type(part) in _SETTERS else None


class Survey:
    """What some code itself reads, sets and calls. Each is a set with a fixed order."""

    __slots__ = ("calls", "reads", "sets")

    def __init__(self, block: Block) -> None:
        self.reads: dict[Var, None] = {}
        self.sets: dict[Var, None] = {}
        self.calls: dict[Routine, None] = {}
        parts: list[Any] = list(block)
        for part in parts:
            sort = type(part)
            if sort is Var:
                self.reads[part] = None
            elif sort is Op:
                parts += part.args
            elif sort is Const:
                pass
            elif sort in _SETTERS:
                if part[1]:
                    self.sets[part[1]] = None
                parts += part[2:]
            elif sort is tuple or sort in NODES:
                parts += part
            elif sort is Routine:
                self.calls[part] = None


def walk_with_calls(node: object) -> list[Any]:
    """Like `walk`, and then once through each routine that is reached."""
    parts = walk(node)
    return parts + walk(tuple([each.body for each in callees_first(filter(None, map(callee_of, parts)))]))


def callees_first(starts: Iterable[Routine], done: Container[Routine] = ()) -> list[Routine]:
    """Each routine that is reached. It comes after those that it calls, unless they lead back to it."""
    ordered, seen = [], set()
    waiting = [(routine, False) for routine in starts]
    while waiting:
        routine, is_due = waiting.pop()
        if is_due:
            ordered.append(routine)
        elif routine not in seen and routine not in done:
            seen.add(routine)
            waiting.append((routine, True))
            waiting += zip(routine.calls, repeat(False))
    return ordered


class Effects:
    """The shared variables and columns that routines, with all that they call, touch."""

    def __init__(self) -> None:
        self._mentioned: dict[Routine, frozenset[Var]] = {}
        self._changed: dict[Routine, frozenset[Var]] = {}

    def mentioned(self, routine: Routine) -> frozenset[Var]:
        if routine not in self._mentioned:
            self._find(routine)
        return self._mentioned[routine]

    def changed(self, routine: Routine) -> frozenset[Var]:
        if routine not in self._changed:
            self._find(routine)
        return self._changed[routine]

    def _find(self, start: Routine) -> None:
        mentioned, changed = self._mentioned, self._changed
        reached = callees_first([start], done=mentioned)
        for each in reached:
            changed[each] = frozenset([var for var in each.survey.sets if var.reach != "local"])
            mentioned[each] = changed[each].union([var for var in each.survey.reads if var.reach != "local"])
        # Callees come first, so only a circle takes more than one round.
        is_growing, has_circle = True, any(each.recursive for each in reached)
        while is_growing:
            is_growing = False
            for each in reached:
                for callee in each.calls:
                    if not (mentioned[callee] <= mentioned[each] and changed[callee] <= changed[each]):
                        mentioned[each] |= mentioned[callee]
                        changed[each] |= changed[callee]
                        is_growing = has_circle
