"""Two last passes over a whole scenario, for the small change that specialising leaves behind."""

from __future__ import annotations

from collections import Counter
from collections.abc import Container
from typing import Any

from rondel.compiler import ir

_MOST_INLINED = 60
"""Statements. With the next, this keeps blocks within the depth that Python allows."""
_DEEPEST_CALL = 10
_HARMLESS = frozenset({ir.Assign, ir.If, ir.For, ir.Break, ir.Return, ir.Each, ir.Call, ir.Var, ir.Const})
_JUMPING = frozenset({ir.For, ir.Loop, ir.Return})


def drop_unread(entry: ir.Routine) -> None:
    """Drops what cannot fail, and gives nothing that is read. It is sound unless the caller can look."""
    routines = ir.callees_first([entry])
    read = {var for routine in routines for var in routine.survey.reads}
    harmless: set[ir.Routine] = set()
    for routine in routines:
        unread = {var for var in routine.survey.sets if var.reach != "column" and var not in read}
        routine.fill(without(unread, routine.body, harmless))
        if routine.pure and not routine.recursive and _is_harmless(routine, harmless):
            harmless.add(routine)


def _is_harmless(routine: ir.Routine, harmless: set[ir.Routine]) -> bool:
    parts = ir.walk(routine.body)
    return (
        all(var.reach == "local" for var in routine.survey.sets)
        and harmless.issuperset(routine.survey.calls)
        and all(part.name in ir.SAFE if type(part) is ir.Op else type(part) in _HARMLESS for part in parts)
    )


def without(unread: set[ir.Var], block: ir.Block, harmless: Container[ir.Routine] = ()) -> ir.Block:
    """Drop what only gives a value to a variable that nothing reads."""
    kept: list[ir.Statement] = []
    for s in block:
        if type(s) is ir.If:
            then, otherwise = without(unread, s.then, harmless), without(unread, s.otherwise, harmless)
            if then or otherwise or ir.may_fail(s.condition, harmless=harmless):
                kept.append(ir.If(s.span, s.condition, then, otherwise))
        elif type(s) is ir.For or type(s) is ir.Loop:
            body = without(unread, s.body, harmless)
            if body or type(s) is not ir.For or ir.may_fail(s.source, harmless=harmless):
                kept.append(s._replace(body=body))
        elif type(s) is not ir.Assign or s.var not in unread or ir.may_fail(s.value, harmless=harmless):
            kept.append(s)
    return tuple(kept)


def inline_lone_calls(entry: ir.Routine) -> None:
    """Writes a short procedure in place of its only call.

    It is sound because the procedure gets locals of its own, ends only at its last line, and cannot call
    itself, so that no limit counts its calls.
    """
    routines = [routine for routine in ir.callees_first([entry]) if not routine.pure]
    calls = {
        routine: [s.routine for s in ir.statements(routine.body) if type(s) is ir.Invoke]
        for routine in routines
    }
    times = Counter([callee for callees in calls.values() for callee in callees])
    short: set[ir.Routine] = set()
    for routine in routines:
        if not short.isdisjoint(calls[routine]):
            routine.fill(_inlined(routine.body, short, 0))
        if times[routine] == 1 and not routine.recursive:
            lines = ir.statements(routine.ended()[:-1])
            if len(lines) <= _MOST_INLINED and _JUMPING.isdisjoint(map(type, lines)):
                short.add(routine)


def _inlined(block: ir.Block, short: set[ir.Routine], depth: int) -> ir.Block:
    if depth > _DEEPEST_CALL:
        return block
    done: list[ir.Statement] = []
    for s in block:
        if type(s) is ir.If:
            then, otherwise = _inlined(s.then, short, depth + 1), _inlined(s.otherwise, short, depth + 1)
            done.append(ir.If(s.span, s.condition, then, otherwise))
        elif type(s) is ir.For or type(s) is ir.Loop:
            done.append(s._replace(body=_inlined(s.body, short, depth + 1)))
        else:
            done += _in_place(s) if type(s) is ir.Invoke and s.routine in short else (s,)
    return tuple(done)


def _in_place(call: ir.Invoke) -> ir.Block:
    params, (*lines, (span, answer)) = _with_new_locals((call.routine.params, call.routine.ended()), {})
    passing = (ir.Assign(call.span, param, arg) for param, arg in zip(params, call.args, strict=True))
    answering = (ir.Assign(span, call.var, answer),) if call.var else ir.for_its_faults(span, answer)
    return *passing, *lines, *answering


def _with_new_locals(node: Any, new: dict[ir.Var, ir.Var]) -> Any:
    if type(node) is ir.Var and node.reach == "local":
        return new.get(node) or new.setdefault(node, ir.Var(node.name, node.type))
    if type(node) is tuple or type(node) in ir.NODES:
        return ir.made(type(node), [_with_new_locals(part, new) for part in node])
    return node
