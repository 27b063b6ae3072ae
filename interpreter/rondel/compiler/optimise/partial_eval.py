"""Partial evaluation: rewrites routines for what a scenario's set-up has fixed.

Once the set-up has run, its things are known numbers, and so are their fields until chance changes them. So
most lookups of a field or tag have one answer, and most loops over copies have one turn or none. The lines
are followed in order with an `Env` of what is known, and a routine gets a version for each `Env` that it is
called in.

It is sound as long as the `Env` holds on every path: where paths meet it keeps only what they share, a loop
is tried until a turn keeps all that it assumed, and a call forgets whatever it may change.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from rondel.compiler import ir
from rondel.compiler.optimise.env import UNSURE, Cells, Env
from rondel.compiler.optimise.folding import LAZY, Args, Folder, deciding_operand
from rondel.compiler.optimise.tabulate import Tabulator
from rondel.compiler.optimise.tidy import without
from rondel.compiler.shortcuts import Shortcut
from rondel.model.types import UNKNOWN, Type
from rondel.runtime.meter import bulk

_MOST_VERSIONS = 16
"""Of one routine. Further calls share the version that knows nothing."""
_MOST_RECURSIVE_VERSIONS = 3
_MOST_UNROLLED = 4
_MOST_ATTEMPTS = 4
_MOST_INLINED = 40
_MOST_STATEMENTS = 10_000
"""Past this much work, the rest is left as it is."""
_MOST_NESTED = 30
_MOST_ENTRIES = 20_000
"""In a value or column that is followed. Each call compares and hashes what is known."""
_ANSWER = ir.Var("answer", UNKNOWN, "shared")


class _Version(NamedTuple):
    routine: ir.Routine
    exits: list[Env]
    """What holds at each `return`; empty while it is being made."""
    known: Env
    """What it was made for: its constant parameters, and the shared state that it mentions."""


class PartialEvaluator:
    def __init__(self, shortcuts: Shortcut, tabulates: bool = False) -> None:
        self._folds = Shortcut.FOLDING in shortcuts
        self._fold = Folder(self._folds).fold
        self._tabulator = Tabulator() if tabulates else None
        self._fixed: dict[ir.Var, ir.Const] = {}
        self._nested = 0
        self._too_deep: set[ir.Routine] = set()
        self._versions: dict[ir.Routine, list[_Version]] = {}
        self.effects = ir.Effects()
        self._exits: list[Env] = []
        self._breaks: list[Env] = []
        self._statements = 0
        self.assigned: dict[ir.Routine, Collection[ir.Var]] = {}
        """What each new routine sets, those variables included that it is then rid of."""

    @property
    def _has_time(self) -> bool:
        return self._statements < _MOST_STATEMENTS

    def entry(
        self, routine: ir.Routine, start: Mapping[ir.Var, ir.Const], changing: Collection[ir.Var]
    ) -> ir.Routine:
        """`start` holds the first value of each shared variable and column."""
        known = Env({}, {})
        for var, value in start.items():
            if var not in changing:
                self._fixed[var] = value
            elif var.reach == "column" and _can_follow(tuple(value.value.values())):
                known.columns[var] = value.value
            elif var.reach == "shared" and _can_follow(value.value):
                known.values[var] = value
        self._body(made := routine.like(()), routine.ended(), known)
        return made

    def _body(self, routine: ir.Routine, block: ir.Block, known: Env) -> list[Env]:
        """Give a routine this body, with what is known worked into it."""
        self._nested += 1
        outer, self._exits = self._exits, []
        passed = known.values.copy()
        survey = routine.fill(self._block(block, known)).survey
        self.assigned[routine] = survey.sets
        if unread := {var for var in survey.sets if var not in survey.reads and var.reach == "local"}:
            routine.fill(without(unread, routine.body))
        if needed := [var for var in passed if var in survey.reads and var.reach == "local"]:
            routine.fill((*[ir.Assign(routine.span, var, passed[var]) for var in needed], *routine.body))
        exits, self._exits = self._exits, outer
        self._nested -= 1
        return exits

    def _version(
        self, routine: ir.Routine, args: Sequence[ir.Expr], known: Env
    ) -> tuple[_Version, tuple[ir.Expr, ...]]:
        """The routine for what is known here, and the arguments that are still passed."""
        if self._nested > _MOST_NESTED or routine in self._too_deep:
            self._too_deep.add(routine)
            return _Version(routine, [], known), tuple(args)
        inside, passed = known.shared(self.effects.mentioned(routine)), {}
        for param, arg in zip(routine.params, args, strict=True):
            if type(arg) is ir.Const and _can_follow(arg.value):
                inside.values[param] = arg
            else:
                passed[param] = arg
        versions = self._versions.setdefault(routine, [])
        most = _MOST_RECURSIVE_VERSIONS if routine.recursive else _MOST_VERSIONS
        version = _made_for(inside, versions)
        if not version and not (self._has_time and len(versions) < most):
            inside, passed = Env({}, {}), dict(zip(routine.params, args, strict=True))
            version = _made_for(inside, versions)
        if not version:
            versions.append(version := _Version(routine.like(tuple(passed)), [], inside))
            version.exits.extend(self._body(version.routine, routine.ended(), inside.copy()))
        return version, tuple(passed.values())

    # ------------------------------------------------------------ statements

    def _block(self, block: ir.Block, known: Env) -> ir.Block:
        done: list[ir.Statement] = []
        for statement in block:
            self._statements += 1
            done += self._statement(statement, known)
            if done and type(done[-1]) in ir.ENDINGS:
                break
        return tuple(done)

    def _statement(self, s: ir.Statement, known: Env) -> ir.Block:
        # Here and in `_value`, `match` would take several times as long.
        value = self._value
        if type(s) is ir.Assign:
            var, assigned = s.var, value(s.value, known)
            if assigned is var:
                return ()
            known.forget(var)
            if _can_stand_for(var, assigned):
                known.values[var] = assigned
            return (s if assigned is s.value else ir.made(ir.Assign, (s.span, var, assigned)),)
        if type(s) is ir.Store:
            key, stored = value(s.key, known), s.value and value(s.value, known)
            _note_store(s.column, key, stored, known)
            return (ir.made(ir.Store, (s.span, s.column, key, stored)),)
        if type(s) is ir.If:
            return self._branch(s, known)
        if type(s) is ir.Return:
            answer = value(s.value, known)
            self._exits.append(known.copy())
            if type(answer) is ir.Const:
                self._exits[-1].values[_ANSWER] = answer
            return (ir.Return(s.span, answer),)
        match s:
            case ir.Invoke():
                return self._invoke(s, known)
            case ir.For() | ir.Loop():
                return self._loop(s, known)
            case ir.Break():
                self._breaks.append(known.copy())
            case ir.Fail():
                s = s._replace(message=value(s.message, known))
            case ir.Throw():
                s = s._replace(dice=value(s.dice, known))
            case ir.Choose():
                s = s._replace(asked=value(s.asked, known))
            case ir.Draw():
                s = s._replace(source=value(s.source, known), number=value(s.number, known))
        known.forget(ir.target_of(s))
        return (s,)

    def _invoke(self, s: ir.Invoke, known: Env) -> ir.Block:
        (routine, exits, _), args = self._version(
            s.routine, [self._value(arg, known) for arg in s.args], known
        )
        changed = self.effects.changed(s.routine)
        for var in (*changed, s.var):
            known.forget(var)
        after = exits[0].shared(changed | {_ANSWER}) if exits else Env({}, {})
        for other in exits[1:]:
            after.keep_common(other)
        answer = after.values.pop(_ANSWER, None)
        known.values |= after.values
        known.columns |= after.columns
        if answer is None:
            return (ir.Invoke(s.span, s.var, routine, args),)
        idle = _only_answer(routine) is not None and all(map(_is_simple, args))
        giving = self._statement(ir.Assign(s.span, s.var, answer), known) if s.var else ()
        return giving if idle else (ir.Invoke(s.span, None, routine, args), *giving)

    def _branch(self, s: ir.If, known: Env) -> ir.Block:
        test = self._value(s.condition, known)
        if isinstance(test, ir.Const):
            return self._block(s.then if test.value else s.otherwise, known)
        other = known.copy()
        then, otherwise = self._block(s.then, known), self._block(s.otherwise, other)
        if _ends(then):
            known.values, known.columns = other.values, other.columns
        elif not _ends(otherwise):
            known.keep_common(other)
        return (
            (ir.If(s.span, test, then, otherwise),) if then or otherwise else ir.for_its_faults(s.span, test)
        )

    def _loop(self, s: ir.For | ir.Loop, known: Env) -> ir.Block:
        parts = ir.walk(s)
        if isinstance(s, ir.For):
            source = self._value(s.source, known)
            small = self._has_time and not _stops(s.body)
            if (
                isinstance(source, ir.Const)
                and len(source.value or ()) <= _MOST_UNROLLED * small
                and not _pairs_lots(s.var, parts, known)
            ):
                turns = (
                    (ir.Assign(s.span, s.var, ir.Const(e, s.var.type)), *s.body) for e in source.value or ()
                )
                return self._block(tuple(line for turn in turns for line in turn), known)
            s = s._replace(source=source)
        outer, exits = self._breaks, len(self._exits)
        # Take all that is known to hold at each turn, and let go of what a turn does not keep.
        for attempt in count():
            if attempt >= _MOST_ATTEMPTS or not self._has_time:
                called = (self.effects.changed(p.routine) for p in parts if isinstance(p, ir.Invoke))
                for var in set(map(ir.target_of, parts)).union(*called):
                    known.forget(var)
            known.forget(ir.target_of(s))
            self._breaks, self._exits[exits:] = [], []
            body = self._block(s.body, after := known.copy())
            before = known.copy()
            if not _ends(body):
                known.keep_common(after)
            if known.is_like(before):
                break
        ends, self._breaks = self._breaks, outer
        if isinstance(s, ir.Loop) and ends:
            first = ends.pop()
            known.values, known.columns = first.values, first.columns
        for end in ends:
            known.keep_common(end)
        if body[:1] and isinstance(body[0], ir.Break):
            return ir.for_its_faults(s.span, s.source) if isinstance(s, ir.For) else ()
        return (s._replace(body=body),)

    # ------------------------------------------------------------ expressions

    def _value(self, value: ir.Expr, known: Env) -> ir.Expr:
        if type(value) is ir.Var:
            return known.values.get(value) or self._fixed.get(value) or value
        if type(value) is ir.Op:
            return self._operation(value, known)
        if type(value) is ir.Call:
            return self._call(value, known)
        return self._each(value, known) if type(value) is ir.Each else value

    def _call(self, call: ir.Call, known: Env) -> ir.Expr:
        (version, _, _), args = self._version(
            call.callee, [self._value(arg, known) for arg in call.args], known
        )
        answer = None if version is call.callee else _only_answer(version)
        if answer is not None and all(map(_is_simple, args)) and _is_small(answer):
            if type(answer) is ir.Const:
                return answer
            return self._value(answer, Env(dict(zip(version.params, args, strict=True)), {}))
        return ir.Call(version, args, call.type)

    def _operation(self, op: ir.Op, known: Env) -> ir.Expr:
        name, operands, type_ = op
        args: list[ir.Expr] = []
        reads_column = False
        for operand in operands:
            args.append(arg := operand if type(operand) is ir.Const else self._value(operand, known))
            if type(arg) is ir.Var:
                reads_column |= arg in known.columns
            elif name in LAZY and len(args) == 1 and type(arg) is ir.Const and self._folds:
                deciding = deciding_operand(name, arg.value)
                return self._value(operands[deciding], known) if deciding else arg
        if reads_column:
            return self._on_columns(name, tuple(args), type_, known.columns)
        folded = self._fold(name, tuple(args), type_)
        return self._tabulator.operation(folded) if self._tabulator and type(folded) is ir.Op else folded

    def _on_columns(self, name: str, args: Args, type_: Type, columns: dict[ir.Var, Cells]) -> ir.Expr:
        if name in ("field", "get") and type(args[0]) is ir.Var and type(key := args[1]) is ir.Const:
            if key.value not in columns[args[0]] and name == "get":
                return args[2]
            cell = columns[args[0]].get(key.value, UNSURE)
            return ir.Op(name, args, type_) if cell is UNSURE else ir.made(ir.Const, (cell, type_))
        read = {arg: columns[arg] for arg in args if type(arg) is ir.Var and arg in columns}
        if any(UNSURE in cells.values() for cells in read.values()):
            return self._fold(name, args, type_)
        whole = tuple([ir.Const(read[arg]) if type(arg) is ir.Var and arg in read else arg for arg in args])
        folded = self._fold(name, whole, type_)
        return folded if type(folded) is ir.Const else ir.Op(name, args, type_)

    def _each(self, each: ir.Each, known: Env) -> ir.Expr:
        source = self._value(each.source, known)

        def parts(entry: ir.Expr) -> list[ir.Expr]:
            inside = Env({**known.values, each.var: entry}, known.columns)
            return [self._value(part or ir.TRUE, inside) for part in (each.where, each.result, each.order)]

        if (
            isinstance(source, ir.Const)
            and source.value is not None
            and len(source.value) <= 2 * _MOST_UNROLLED * self._has_time
            and each.order is None
            and not _pairs_lots(each.var, ir.walk(each), known)
        ):
            self._statements += len(source.value)
            entries = [parts(ir.Const(entry, each.var.type)) for entry in source.value]
            if all(isinstance(where, ir.Const) for where, _, _ in entries):
                kept = tuple(result for where, result, _ in entries if getattr(where, "value", False))
                return self._fold("tuple", kept, each.type)
        # A variable of its own, since an inlined function's list may sit inside another use of it.
        var = ir.Var(each.var.name, each.var.type)
        where, result, order = parts(var)
        each = ir.Each(var, source, each.where and where, result, each.order and order, each.type)
        return self._tabulator.each(each) if self._tabulator else each


def _made_for(known: Env, versions: list[_Version]) -> _Version | None:
    for version in versions:
        if version.known.is_like(known):
            return version
    return None


def _note_store(column: ir.Var, key: ir.Expr, value: ir.Expr | None, known: Env) -> None:
    cells = known.columns.pop(column, None)
    if cells is not None and type(key) is ir.Const:
        cells = known.columns[column] = cells.copy()
        if value is None:
            cells.pop(key.value, None)
        else:
            cells[key.value] = value.value if type(value) is ir.Const and _can_follow(value.value) else UNSURE


def _can_follow(value: object) -> bool:
    return type(value) is not tuple or not value or bulk(value, _MOST_ENTRIES)[0] <= _MOST_ENTRIES


def _can_stand_for(var: ir.Var, value: ir.Expr) -> bool:
    """Later passes go by types, so one local stands for another only if it has the same.

    A pool keeps its own name, so that exact odds can see that it is not needed under the other.
    """
    if isinstance(value, ir.Const):
        return _can_follow(value.value)
    return (
        _is_simple(var) and _is_simple(value) and var.type in (value.type, UNKNOWN) and not var.type.is_pool
    )


def _stops(turn: ir.Block) -> bool:
    return any(type(s) is ir.Break or (type(s) is ir.If and _stops(s.then + s.otherwise)) for s in turn)


def _pairs_lots(counter: ir.Var, loop: list[object], known: Env) -> bool:
    """Exact odds can solve a loop over two rolls face by face or rank by rank, if it is still a loop."""
    if counter.type.form not in ("number", "enum"):
        return False
    unknown = {
        part for part in loop if type(part) is ir.Var and not isinstance(known.values.get(part), ir.Const)
    }
    return sum(var.type.is_pool or var.type.form == "list" for var in unknown) > 1


def _is_simple(value: ir.Expr) -> bool:
    return isinstance(value, ir.Const) or (isinstance(value, ir.Var) and value.reach == "local")


def _is_small(value: ir.Expr) -> bool:
    return type(value) is ir.Const or len(ir.walk(value)) <= _MOST_INLINED


def _ends(block: Sequence[ir.Statement]) -> bool:
    return bool(block) and type(block[-1]) in ir.ENDINGS


def _only_answer(routine: ir.Routine) -> ir.Expr | None:
    """What a routine gives, if giving it is all that the routine does."""
    only = routine.body[0] if len(routine.body) == 1 and not routine.recursive else None
    return only.value if isinstance(only, ir.Return) else None
