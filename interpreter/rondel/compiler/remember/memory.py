"""Puts a table of answers in front of each routine that is called often, for as long as that pays."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, ClassVar

from rondel.base.diagnostics import Fault
from rondel.compiler import ir
from rondel.compiler.emit import PARTS_PER_STEP, Module
from rondel.compiler.inline import spell
from rondel.compiler.remember.sight import HOLE, Look, Sight, Sights
from rondel.model.types import UNKNOWN

OFTEN = 24
"""Calls before a routine gets a table."""
LOOK_UP = 1.0
"""The time that it takes, in steps, with a short key."""
CREDIT = 6000.0
"""The steps' worth of time that a table may lose, beyond a small share of the work, before it is given up."""
MOST_HELD = 1_000_000
"""Entries of keys and answers in all the tables of a process: some 15 MB."""
_MOST_TABLES = 1000
_MOST_THINGS = 32
_LARGE = 4000
"""Entries in one key or answer."""
_PER_ANSWER = 20


class Memory:
    def __init__(self, module: Module, entry: ir.Routine) -> None:
        self.module, self.sights = module, Sights()
        routines = ir.callees_first([entry])
        self._things = {
            column: tuple(things)
            for column in module.columns
            if column.type != UNKNOWN
            and len(things := module.globals.get(module.name(column), ())) <= _MOST_THINGS
            and all(type(thing) is int for thing in things)
        }
        """Those that the set-up gave each field. There are seldom more."""
        costly = [
            routine
            for routine in routines[:-1]
            if module.light.get(routine, CREDIT) >= 2 * LOOK_UP * PARTS_PER_STEP and not routine.recursive
        ]
        module.globals |= {"entries": _entries, "len": len, "unfit": (LookupError, TypeError, Fault)}
        self.tables = [_Table(self, routine) for routine in costly[:_MOST_TABLES]]

    def spelled(self, look: Look) -> list[str]:
        """As parts of a key."""
        module, (var, key, view, at_entries) = self.module, look
        name = module.name(var)

        def seen(value: str, part: ir.Expr = view) -> str:
            if type(part) is not ir.Op:
                return value if part is HOLE else module.constant(part.value)  # type: ignore[union-attr]
            args = [seen(value, arg) for arg in part.args]
            return spell(part, args, may_assign=True) or f"op_{part.name}({', '.join(args)})"

        if not at_entries:
            return [seen(name)]
        things = self._things.get(var, ())
        if key is None:
            others = (
                f"len({name}) == {len(things)} or entries({name})"
                if things
                else f"entries({name}) if {name} else 0"
            )
            return [*(seen(f"{name}[{thing}]") for thing in things), f"({others})"]
        at = module.name(key) if type(key) is ir.Var else module.constant(key.value)  # type: ignore[union-attr]
        if type(key) is ir.Const and key.value in things:
            return [seen(f"{name}[{at}]")]
        return [f"({seen(f'{name}[{at}]')} if {at} in {name} else unfit)"]


class _Table:
    _filled: ClassVar[list[dict[Any, Any]]] = []
    _held = 0

    def __init__(self, memory: Memory, routine: ir.Routine) -> None:
        self._memory, self._routine = memory, routine
        self._state, self._meter = memory.module.globals, memory.module.meter
        self._name = memory.module.name(routine)
        self._hits = f"hits_{self._name}"
        self._work_out: Callable[..., Any] = self._state[self._name]
        self._unpaid = memory.module.light.get(routine, 0) / PARTS_PER_STEP
        self._answers: dict[object, tuple[Any, ...]] = {}
        self._places: list[int] = []
        self._calls = 0
        self._credit = CREDIT
        self._state[self._name] = self._counting

    def _counting(self, *args: Any) -> Any:
        self._calls += 1
        if self._calls >= OFTEN:
            self._give_up()
            if sight := self._memory.sights.of(self._routine):
                self._open(sight)
        return self._work_out(*args)

    def _open(self, sight: Sight) -> None:
        module, name = self._memory.module, self._name
        params = [module.name(param) for param in self._routine.params]
        seen = [part for look in sight.looks for part in self._memory.spelled(look)]
        seen += ["meter.paid_for" if each == "paid for" else module.depth(each) for each in sight.hidden]
        self._places = [module.counted[point] for point in sight.points]
        listed = "".join(f"{param}, " for param in params)
        key = listed + "".join(f"{part}, " for part in seen)
        lines = (
            f"def {name}({listed}):",
            f" global {self._hits}",
            f" try: found = {module.constant(self._answers)}.get(key := ({key}))",
            " except unfit: key = found = None",
            " if found is not None and (left := meter.left - found[1]) >= 0.0:",
            f"  meter.left = left; {self._hits} += 1",
            "  for at, times in found[2]: counts[at] += times" * bool(self._places),
            "  return found[0]",
            f" return {module.constant(self._missing)}(key, ({listed}))",
        )
        self._state[self._hits] = 0
        exec("\n".join(lines), self._state)

    def _missing(self, key: tuple[Any, ...] | None, args: tuple[Any, ...]) -> Any:
        state, meter = self._state, self._meter
        size = _size(key or (), _LARGE)
        if size > _LARGE:
            for table in self._memory.tables:  # Each might take long to find that out for itself.
                table._give_up()
            return self._work_out(*args)
        left, paid_for, counts = meter.left, meter.paid_for, state["counts"]
        before = self._places and [counts[at] for at in self._places]
        answer = self._work_out(*args)
        steps = left - meter.left
        gain = steps + self._unpaid - LOOK_UP * (1 + size / 6)
        held = _PER_ANSWER + size + (_size(answer, _LARGE) if type(answer) is not int else 0)
        if key is not None and gain >= 0 and held < _LARGE and meter.paid_for is paid_for:
            counted = before and [(at, counts[at] - n) for at, n in zip(self._places, before, strict=True)]
            self._keep(key, (answer, steps, counted and tuple([each for each in counted if each[1]])), held)
        self._credit += state[self._hits] * gain + steps / 20 - 8 - size / 2
        state[self._hits] = 0
        if self._credit < 0:
            self._give_up()
        return answer

    def _keep(self, key: object, found: tuple[Any, ...], size: int) -> None:
        _Table._held += size
        if _Table._held > MOST_HELD:
            filled, _Table._filled, _Table._held = _Table._filled, [], size
            for answers in filled:
                answers.clear()
        if not self._answers:
            _Table._filled.append(self._answers)
        self._answers[key] = found

    def _give_up(self) -> None:
        self._state[self._name] = self._work_out
        self._answers.clear()


def _entries(column: Mapping[Any, Any]) -> tuple[Any, ...]:
    if len(column) > _MOST_THINGS:
        raise LookupError
    return tuple(column.items())


def _size(value: Any, most: int) -> int:
    """Roughly the words of memory that a value holds, and the work of hashing it. It stops past `most`."""
    if not isinstance(value, tuple):
        if type(value) is Fraction:
            return 30 + value.denominator.bit_length() // 30
        return len(value) // 8 if type(value) is str else 0
    size = len(value)
    for part in value:
        if type(part) is not int and type(part) is not bool and part is not None:
            if size > most:
                break
            size += _size(part, most - size)
    return size
