"""Moves each choice, from listing its options to picking one, into a routine of its own.

One look-up can then stand for building and scoring a whole menu. It is sound because the lines that move only
set locals: they are passed all that they read, and hand back all that is mentioned elsewhere.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from rondel.compiler import ir
from rondel.model.types import UNKNOWN

_MOST_LINES = 30
_ONLY_LOOKING = frozenset({ir.Assign, ir.If, ir.For, ir.Count, ir.Op, ir.Each, ir.Call, ir.Var, ir.Const})


def set_decisions_apart(entry: ir.Routine) -> None:
    for routine in ir.callees_first([entry]):
        if not routine.recursive and any(map(_options_of, ir.statements(routine.body))):
            routine.fill(_Mover(routine).block(routine.body, set(routine.params)))


class _Mover:
    def __init__(self, routine: ir.Routine) -> None:
        self._mentions = _locals_in(routine.body)

    def block(self, block: ir.Block, ready: set[ir.Var | None]) -> ir.Block:
        """`ready` holds the locals that have a value on every path here."""
        done: list[ir.Statement] = []
        ready = ready.copy()
        for s in block:
            if type(s) is ir.If:
                s = s._replace(then=self.block(s.then, ready), otherwise=self.block(s.otherwise, ready))
            elif type(s) is ir.For or type(s) is ir.Loop:
                s = s._replace(body=self.block(s.body, ready | {ir.target_of(s)}))
            done.append(s)
            if (options := _options_of(s)) and (first := _last_to_set(options, done)) is not None:
                done[first:] = self._moved(tuple(done[first:]), ready)
            ready.update(_surely_set((s,)))
        return tuple(done)

    def _moved(self, lines: ir.Block, ready: set[ir.Var | None]) -> ir.Block:
        changed = ir.Survey(lines).sets
        params = tuple(dict.fromkeys(_needed(lines, set())))
        answers = [var for var in changed if self._mentions[var] > _locals_in(lines)[var]]
        if not (
            all(type(part) in _ONLY_LOOKING for part in ir.walk(lines))
            and all(var.reach == "local" for var in changed)
            and ready.issuperset(params)
            and changed.keys().isdisjoint(params)
            and set(_surely_set(lines)).issuperset(answers)
        ):
            return lines
        span, found = lines[-1].span, ir.Var("", UNKNOWN)
        ending = ir.Return(span, ir.op("tuple", *answers))
        decision = ir.Routine(span, params, pure=True).fill((_narrowed(lines[0]), *lines[1:], ending))
        unpacking = (ir.Assign(span, var, ir.item(found, at)) for at, var in enumerate(answers))
        return ir.Assign(span, found, ir.Call(decision, params)), *unpacking


def _narrowed(listing: ir.Statement) -> ir.Statement:
    """Options that are sifted from a menu can be remembered even where their scores cannot."""
    if type(listing) is not ir.Assign or type(listing.value) is not ir.Each:
        return listing
    params = tuple(dict.fromkeys(_read_by(listing.value)))
    routine = ir.Routine(listing.span, params, pure=True).fill((ir.Return(listing.span, listing.value),))
    return listing._replace(value=ir.Call(routine, params, listing.value.type))


def _options_of(s: ir.Statement) -> ir.Expr | None:
    if type(s) is ir.Assign and type(s.value) is ir.Op and s.value.name.startswith("pick_"):
        return s.value.args[0]
    return None


def _last_to_set(var: ir.Expr, lines: list[ir.Statement]) -> int | None:
    recent = range(len(lines) - 1)[::-1][:_MOST_LINES]
    return next((at for at in recent if ir.target_of(lines[at]) is var), None)


def _locals_in(code: object) -> Counter[ir.Var]:
    return Counter([part for part in ir.walk(code) if type(part) is ir.Var and part.reach == "local"])


def _surely_set(lines: ir.Block) -> list[ir.Var | None]:
    return [ir.target_of(s) for s in lines if type(s) is not ir.For]


def _needed(lines: ir.Block, given: set[ir.Var | None]) -> Iterator[ir.Var]:
    """The locals that some lines may read before they set them."""
    given = given.copy()
    for s in lines:
        if type(s) is ir.Assign:
            yield from (var for var in _read_by(s.value) if var not in given)
            given.add(s.var)
        elif type(s) is ir.If:
            yield from (var for var in _read_by(s.condition) if var not in given)
            yield from (*_needed(s.then, given), *_needed(s.otherwise, given))
        elif type(s) is ir.For:
            yield from (var for var in _read_by(s.source) if var not in given)
            yield from _needed(s.body, given | {s.var})


def _read_by(value: ir.Expr | None) -> list[ir.Var]:
    if type(value) is ir.Op or type(value) is ir.Call:
        return [var for arg in value.args for var in _read_by(arg)]
    if type(value) is ir.Each:
        inside = [*_read_by(value.where), *_read_by(value.order), *_read_by(value.result)]
        return _read_by(value.source) + [var for var in inside if var is not value.var]
    return [value] if type(value) is ir.Var and value.reach == "local" else []
