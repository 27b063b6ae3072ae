"""Works out ahead of time whatever a scenario's set-up has fixed, for runs that are not traced.

Once the set-up has run, its things are known numbers and most fields never change again. So most
lookups of a field or tag have one answer, and most loops over copies have one turn or none.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from rondel.engine.operations import folded
from rondel.model import ir

Known: TypeAlias = dict[ir.Var, ir.Expr]

_MOST_VERSIONS = 6
"""Of one routine. Further calls share the version that knows no arguments."""
_MOST_UNROLLED = 4
_MOST_INLINED = 40
_MOST_STATEMENTS = 20_000


class Specialiser:
    def __init__(self, fixed: Known) -> None:
        self._fixed = fixed
        self._versions: dict[tuple[ir.Routine, tuple[object, ...]], ir.Routine] = {}
        self._counts: Counter[ir.Routine] = Counter()
        self._statements = 0

    def body(self, routine: ir.Routine, block: ir.Block, known: Known) -> None:
        """Give a routine this body, with what is known worked into it."""
        setting = tuple(ir.Assign(routine.span, var, value) for var, value in known.items())
        routine.body = _without_unread((*setting, *self._block(block, dict(known))))
        routine.calls = list(filter(None, map(ir.callee_of, ir.walk(routine.body))))

    def _version(
        self, routine: ir.Routine, args: tuple[ir.Expr, ...]
    ) -> tuple[ir.Routine, tuple[ir.Expr, ...]]:
        """The routine for the arguments that are known, and the arguments that are still passed."""
        pattern = tuple(arg if isinstance(arg, ir.Const) else None for arg in args)
        if routine.recursive or (
            (routine, pattern) not in self._versions and self._counts[routine] >= _MOST_VERSIONS
        ):
            pattern = (None,) * len(args)
        if (routine, pattern) not in self._versions:
            self._counts[routine] += 1
            pairs = list(zip(routine.params, pattern, strict=True))
            version = ir.Routine(
                routine.span, tuple(param for param, arg in pairs if arg is None), routine.pure
            )
            version.recursive = routine.recursive
            self._versions[routine, pattern] = version
            self.body(version, routine.body, {param: arg for param, arg in pairs if arg is not None})
        passed = tuple(arg for arg, fixed in zip(args, pattern, strict=True) if fixed is None)
        return self._versions[routine, pattern], passed

    # ------------------------------------------------------------ statements

    def _block(self, block: ir.Block, known: Known) -> ir.Block:
        done: list[ir.Statement] = []
        for statement in block:
            self._statements += 1
            done += self._statement(statement, known)
            if _ends(done):
                break
        return tuple(done)

    def _statement(self, s: ir.Statement, known: Known) -> ir.Block:
        def value(of: ir.Expr) -> ir.Expr:
            return self._value(of, known)

        match s:
            case ir.Assign():
                s = s._replace(value=value(s.value))
                _forget(known, s.var)
                if s.var.reach == "local" and _is_simple(s.value) and s.value is not s.var:
                    known[s.var] = s.value
                return (s,)
            case ir.If():
                return self._branch(s, known)
            case ir.For() | ir.Loop():
                return self._loop(s, known)
            case ir.Store():
                s = s._replace(key=value(s.key), value=s.value and value(s.value))
            case ir.Return():
                s = s._replace(value=value(s.value))
            case ir.Fail():
                s = s._replace(message=value(s.message))
            case ir.Throw():
                s = s._replace(dice=value(s.dice))
            case ir.Draw():
                s = s._replace(source=value(s.source), number=value(s.number))
            case ir.Invoke(span, var, routine, args):
                s = ir.Invoke(span, var, *self._version(routine, tuple(map(value, args))))
                if all(map(_is_simple, s.args)) and isinstance(answer := _only_answer(s.routine), ir.Const):
                    return self._statement(ir.Assign(span, var, answer), known) if var else ()
        _forget(known, ir.target_of(s))
        return (s,)

    def _branch(self, s: ir.If, known: Known) -> ir.Block:
        test = self._value(s.condition, known)
        if isinstance(test, ir.Const):
            return self._block(s.then if test.value else s.otherwise, known)
        states = dict(known), dict(known)
        arms = self._block(s.then, states[0]), self._block(s.otherwise, states[1])
        going = [state for state, arm in zip(states, arms, strict=True) if not _ends(arm)] or [{}]
        known.clear()
        known.update({var: value for var, value in going[0].items() if going[-1].get(var) == value})
        return (ir.If(s.span, test, *arms),)

    def _loop(self, s: ir.For | ir.Loop, known: Known) -> ir.Block:
        parts = list(ir.walk(s))
        if isinstance(s, ir.For):
            source = self._value(s.source, known)
            small = self._statements < _MOST_STATEMENTS and not any(isinstance(p, ir.Break) for p in parts)
            if isinstance(source, ir.Const) and len(source.value) <= _MOST_UNROLLED * small:
                turns = ((ir.Assign(s.span, s.var, ir.Const(e, s.var.type)), *s.body) for e in source.value)
                return self._block(tuple(line for turn in turns for line in turn), known)
            s = s._replace(source=source)
        for part in parts:
            _forget(known, ir.target_of(part))
        return (s._replace(body=self._block(s.body, dict(known))),)

    # ------------------------------------------------------------ expressions

    def _value(self, value: ir.Expr, known: Known) -> ir.Expr:
        match value:
            case ir.Var():
                return known.get(value) or self._fixed.get(value) or value
            case ir.Op(name, args, type_):
                return folded(ir.Op(name, tuple(self._value(arg, known) for arg in args), type_))
            case ir.Each():
                return self._each(value, known)
            case ir.Call(ir.Routine() as routine, args, type_):
                version, args = self._version(routine, tuple(self._value(arg, known) for arg in args))
                answer = _only_answer(version)
                if answer is not None and all(map(_is_simple, args)) and _is_small(answer):
                    return self._value(answer, dict(zip(version.params, args, strict=True)))
                return ir.Call(version, args, type_)
        return value

    def _each(self, each: ir.Each, known: Known) -> ir.Expr:
        source = self._value(each.source, known)

        def parts(entry: ir.Expr) -> list[ir.Expr]:
            inside = {**known, each.var: entry}
            return [self._value(part or ir.TRUE, inside) for part in (each.where, each.result, each.order)]

        if isinstance(source, ir.Const) and len(source.value) <= _MOST_UNROLLED and each.order is None:
            self._statements += len(source.value)
            entries = [parts(ir.Const(entry, each.var.type)) for entry in source.value]
            if all(isinstance(where, ir.Const) for where, _, _ in entries):
                kept = tuple(result for where, result, _ in entries if getattr(where, "value", False))
                return folded(ir.Op("tuple", kept, each.type))
        # A variable of its own, since an inlined function's list may sit inside another use of it.
        var = ir.Var(each.var.name, each.var.type)
        where, result, order = parts(var)
        return ir.Each(var, source, each.where and where, result, each.order and order, each.type)


def _is_simple(value: ir.Expr) -> bool:
    return isinstance(value, ir.Const) or (isinstance(value, ir.Var) and value.reach == "local")


def _is_small(value: ir.Expr) -> bool:
    return sum(1 for _ in ir.walk(value)) <= _MOST_INLINED


def _forget(known: Known, changed: ir.Var | None) -> None:
    if changed:
        for var in [var for var, value in known.items() if changed is var or changed is value]:
            del known[var]


def _ends(block: ir.Block | list[ir.Statement]) -> bool:
    return bool(block) and isinstance(block[-1], ir.Return | ir.Break | ir.Fail)


def _only_answer(routine: ir.Routine) -> ir.Expr | None:
    """What a routine gives, if giving it is all that the routine does."""
    only = routine.body[0] if len(routine.body) == 1 and not routine.recursive else None
    return only.value if isinstance(only, ir.Return) else None


def _without_unread(body: ir.Block) -> ir.Block:
    """Drop what only copies a value to a local that nothing reads. Anything that could fail is kept."""
    parts = list(ir.walk(body))
    read = Counter(part for part in parts if isinstance(part, ir.Var))
    read.subtract(part.var for part in parts if isinstance(part, ir.Assign))

    def pruned(block: ir.Block) -> Iterator[ir.Statement]:
        for s in block:
            if isinstance(s, ir.If):
                yield s._replace(then=tuple(pruned(s.then)), otherwise=tuple(pruned(s.otherwise)))
            elif isinstance(s, ir.For | ir.Loop):
                yield s._replace(body=tuple(pruned(s.body)))
            elif (
                not (isinstance(s, ir.Assign) and s.var.reach == "local" and _is_simple(s.value))
                or read[s.var]
            ):
                yield s

    return tuple(pruned(body))
