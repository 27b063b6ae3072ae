"""Lists as plain loops, which Python starts several times as fast as comprehensions.

Where only one thing is wanted of a list, such as its first entry or its largest, the list is never built.
Expressions change nothing, so all that must be kept is which error comes first, and what is counted. So a
loop stops early only if the rest of it is quiet, and two loops become one only if one of them is.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rondel.compiler import ir
from rondel.runtime.lists import SHORT

if TYPE_CHECKING:
    from rondel.compiler.emit.function import Function

_FOLDS = {
    "count": ("0", "{0} += 1"),
    "sum": ("0", "{0} += {1}"),
    "any": ("False", "if {1}: {0} = True"),
    "all": ("True", "if not {1}: {0} = False"),
    "max_of": ("None", "if {0} is None or {1} > {0}: {0} = {1}"),
    "min_of": ("None", "if {0} is None or {1} < {0}: {0} = {1}"),
}
"""How each starts, and what it does with an entry."""


def folded(w: Function, op: ir.Op) -> str | None:
    """An operation on a list that is being built, if it can do without the list."""
    name, each = op.name, op.args[0]
    assert type(each) is ir.Each
    if name == "first" and each.order:
        return _least(w, each, each.order)
    if each.order:
        return None
    if name == "first" and _is_quiet(w, each):
        return _fold(w, each, "None", "{0} = {1}; break")
    if name not in _FOLDS:
        return None
    start, step = _FOLDS[name]
    stops = name in ("any", "all") and _is_quiet(w, each)
    found = _fold(w, each, start, f"{step}; break" if stops else step)
    return f"whole({found})" if name == "sum" else found


def built(w: Function, each: ir.Each, must_be_tuple: bool = True) -> str:
    is_short = w.extents.of(each) <= SHORT
    entries = each._replace(result=ir.op("tuple", each.order, each.result)) if each.order else each
    start, step = ("()", "{0} += ({1},)") if is_short else ("[]", "{0}.append({1})")
    found = _fold(w, entries, start, step, w.size_of_entry(each))
    if each.order:
        return f"op_by_key({found})"
    return f"tuple({found})" if must_be_tuple and not is_short else found


def _fold(w: Function, each: ir.Each, start: str, step: str, size: int = 0) -> str:
    found = w.temporary()
    w.line(f"{found} = {start}")

    def take() -> None:
        w.size += size
        w.line(step.format(found, w.named(w.value(each.result))))

    _for_each(w, each, take)
    return found


def _least(w: Function, each: ir.Each, order: ir.Expr) -> str:
    found, least = w.temporary(), w.temporary()
    w.line(f"{found} = {least} = None")

    def take() -> None:
        key = w.named(w.value(order))
        entry = w.named(w.value(each.result))
        w.line(f"if {least} is None or {key} < {least}: {least} = {key}; {found} = {entry}")

    _for_each(w, each, take)
    return found


def _for_each(w: Function, each: ir.Each, take: Callable[[], None], is_quiet_after: bool = True) -> None:
    """Writes `take` for each entry that passes. `is_quiet_after` is of the loops that this one feeds."""
    source, names = each.source, w.names

    def turn(entry: str) -> None:
        outer, w.names = w.names, {**names, each.var: entry}
        w.extents.forget(each.var)
        if each.where:
            w.under(f"if {w.value(each.where)}:", take)
        else:
            take()
        w.names = outer

    if type(source) is ir.Each and not source.order:
        is_quiet_after = is_quiet_after and _is_quiet(w, each.where, each.result, each.order)
        if is_quiet_after or _is_quiet(w, source):
            return _for_each(w, source, lambda: turn(w.named(w.value(source.result))), is_quiet_after)
    entries, entry = w.entries(source), w.temporary()
    w.loop(f"for {entry} in {entries}:", lambda: turn(entry), w.extents.of(source))


def _is_quiet(w: Function, *code: object) -> bool:
    """Does it neither fail nor count?"""
    for part in ir.walk(code):
        if type(part) in (ir.Fail, ir.Count, ir.Loop) or (type(part) is ir.Op and part.name not in ir.SAFE):
            return False
        if type(part) is ir.Call and not (part.callee in w.module.light and _is_quiet(w, part.callee.body)):
            return False
    return True
