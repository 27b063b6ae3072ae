"""Works backwards from the results, keeping only the statements and variables that can affect them.

A statement is kept if it sets what a kept one reads, decides whether one runs, or is a refusal, an `expect`
or a loop that may not end. That is sound for every path that ends without an error. An error in a dropped
line, such as a division by zero, is not met.
"""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from rondel.compiler import ir

Live: TypeAlias = frozenset[ir.Var]
NOTHING: Live = frozenset()
_ONLY_SETTING = frozenset({ir.Assign, ir.Store, ir.Throw, ir.Draw})


class Piece(NamedTuple):
    """A statement that is kept, with the variables needed on either side of it."""

    statement: ir.Statement
    before: Live
    after: Live
    random: bool = False
    arms: tuple[Pieces, ...] = ()
    looping: Live = NOTHING
    """For a loop: what is needed between its turns."""
    callee: Slice | None = None
    is_late: bool = False
    """For a call: its answer is left unrolled. See `late_answers`."""


Pieces: TypeAlias = tuple[Piece, ...]


class Slice:
    """A routine, cut down to what one kind of caller needs from it."""

    def __init__(self, whole: ir.Routine, gives_answer: bool, outputs: Live) -> None:
        self.whole = whole
        self.gives_answer = gives_answer
        self.outputs = outputs
        """The shared variables that it may change, and that are needed afterwards."""
        self.inputs = outputs
        self.random = False
        self.matters = False
        self.pieces: Pieces = ()
        self.routine = whole.like(())


class _Exits(NamedTuple):
    owner: Slice
    on_break: Live = NOTHING


def statements_of(pieces: Pieces) -> ir.Block:
    return tuple(piece.statement for piece in pieces)


def entering(pieces: Pieces, after: Live) -> Live:
    return pieces[0].before if pieces else after


class Slicer:
    def __init__(self, keeps_all: bool) -> None:
        self._keeps_all = keeps_all
        self.slices: dict[tuple[ir.Routine, bool, Live], Slice] = {}
        self._effects = ir.Effects()
        self._uses: dict[int, tuple[ir.Expr, Live]] = {}
        self._done: dict[Slice, bool] = {}
        self._guessed: set[Slice] = set()
        self._stable = False

    def entry(self, routine: ir.Routine, gives_answer: bool = True) -> Slice:
        """A routine that calls itself is first taken to need nothing, and sliced until that guess holds."""
        while True:
            self._done, self._guessed, self._stable = {}, set(), True
            found = self._slice(routine, gives_answer, NOTHING)
            if self._stable:
                return found

    def uses(self, *values: ir.Expr | None) -> Live:
        found: set[ir.Var] = set()
        for value in values:
            if type(value) is ir.Var:
                found.add(value)
            elif value is not None and type(value) is not ir.Const:
                if id(value) not in self._uses:
                    self._uses[id(value)] = value, self._uses_in(value)
                found |= self._uses[id(value)][1]
        return frozenset(found)

    def _uses_in(self, value: ir.Expr) -> Live:
        if type(value) is ir.Op:
            return self.uses(*value.args)
        if type(value) is ir.Call:
            return self.uses(*value.args) | self._effects.mentioned(value.callee)
        assert type(value) is ir.Each
        return self.uses(value.source) | (self.uses(value.where, value.result, value.order) - {value.var})

    # ------------------------------------------------------------ slicing

    def _slice(self, routine: ir.Routine, gives_answer: bool, outputs: Live) -> Slice:
        key = routine, gives_answer, outputs
        cut = self.slices.get(key) or self.slices.setdefault(key, Slice(*key))
        if cut in self._done:
            if not self._done[cut]:
                self._guessed.add(cut)
            return cut
        self._done[cut] = False
        cut.pieces = self._block(routine.ended(), outputs, _Exits(cut), at_end=True)
        known = cut.inputs, cut.random, cut.matters
        cut.inputs |= entering(cut.pieces, outputs).union(routine.params if self._keeps_all else ())
        cut.random |= any(piece.random for piece in cut.pieces)
        cut.matters |= bool(cut.pieces)
        if cut in self._guessed and known != (cut.inputs, cut.random, cut.matters):
            self._stable = False
        cut.routine.params = tuple(param for param in routine.params if param in cut.inputs)
        cut.routine.fill(statements_of(cut.pieces))
        self._done[cut] = True
        return cut

    def _block(self, block: ir.Block, after: Live, exits: _Exits, at_end: bool) -> Pieces:
        """`at_end` says that nothing is kept between the end of this block and that of its routine."""
        kept: list[Piece] = []
        for statement in reversed(block):
            if piece := self._statement(statement, after, exits, at_end and not kept):
                if type(statement) in ir.ENDINGS:
                    kept.clear()
                kept.append(piece)
                after = piece.before
        return tuple(reversed(kept))

    def _statement(self, s: ir.Statement, after: Live, exits: _Exits, at_end: bool) -> Piece | None:
        if type(s) in _ONLY_SETTING and ir.target_of(s) not in after and not self._keeps_all:
            return None
        match s:
            case ir.Assign(_, var, value) | ir.Throw(_, var, value):
                return Piece(s, (after - {var}) | self.uses(value), after, random=type(s) is ir.Throw)
            case ir.Store(_, column, key, value):
                return Piece(s, after | self.uses(column, key, value), after)
            case ir.Draw(_, var, source, number):
                return Piece(s, (after - {var}) | self.uses(source, number), after, random=True)
            case ir.Invoke():
                return self._invoke(s, after)
            case ir.If(span, condition, then, otherwise):
                yes, no = (self._block(arm, after, exits, at_end) for arm in (then, otherwise))
                if yes or no or self._keeps_all:
                    before = entering(yes, after) | entering(no, after) | self.uses(condition)
                    kept = ir.If(span, condition, statements_of(yes), statements_of(no))
                    return Piece(kept, before, after, any(piece.random for piece in yes + no), (yes, no))
            case ir.For() | ir.Loop():
                return self._loop(s, after, exits)
            case ir.Break():
                return Piece(s, exits.on_break, after)
            case ir.Return(span, value) if exits.owner.gives_answer:
                return Piece(s, exits.owner.outputs | self.uses(value), after)
            case ir.Return(span) if not at_end:
                return Piece(ir.Return(span, ir.NO_VALUE), exits.owner.outputs, after)
            case ir.Fail():
                return Piece(s, self.uses(s.message), after)
        return None

    def _invoke(self, s: ir.Invoke, after: Live) -> Piece | None:
        callee = self._slice(
            s.routine, s.var in after or self._keeps_all, after & self._effects.changed(s.routine)
        )
        if not callee.matters:
            return None
        args = tuple(
            arg for arg, param in zip(s.args, s.routine.params, strict=True) if param in callee.inputs
        )
        shared = {var for var in callee.inputs if var.reach != "local"}
        before = (after - {s.var}) | shared | self.uses(*args)
        kept = ir.Invoke(s.span, s.var if callee.gives_answer else None, callee.routine, args)
        return Piece(kept, before, after, callee.random, callee=callee)

    def _loop(self, s: ir.For | ir.Loop, after: Live, exits: _Exits) -> Piece | None:
        is_for = isinstance(s, ir.For)
        own = {s.var} if isinstance(s, ir.For) else set()
        looping = after if is_for else NOTHING
        while True:
            body = self._block(s.body, looping, exits._replace(on_break=after), at_end=False)
            needed = entering(body, looping) - own
            if needed <= looping:
                break
            looping |= needed
        if is_for and not (body or self._keeps_all):
            return None
        before = looping | self.uses(s.source) if isinstance(s, ir.For) else looping
        random = any(piece.random for piece in body)
        return Piece(s._replace(body=statements_of(body)), before, after, random, (body,), looping)
