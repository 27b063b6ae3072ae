"""Rerolls that forget that each die is rerolled only once: a second line, or a loop."""

from __future__ import annotations

from collections.abc import Container
from typing import Any

from rondel.base.diagnostics import Label
from rondel.check.checker import Checker
from rondel.check.warnings.written import (
    Written,
    blocks_in,
    code_of,
    code_of_rule,
    lines_in,
    on_one_line,
    words_in,
)
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.syntax import ast


def warn(checker: Checker, written: Written) -> None:
    for symbol, node in written.saying("reroll"):
        # A test may well be about just that.
        for line in lines_in(node) if symbol.sort != "test" else ():
            for block in blocks_in(line):
                _in_turn(checker, block)
            if isinstance(line, ast.Loop):
                _loop(checker, written, line)
        _alone(checker, symbol, node)


def _alone(checker: Checker, symbol: sym.Symbol, node: Any) -> None:
    """`again` sounds like "over and over", which must be what is meant if nothing else rerolls the dice."""
    lines = list(lines_in(node))
    rerolls = [line for line in lines if isinstance(line, ast.Reroll) and not line.removes]
    if len(rerolls) != 1 or symbol.sort == "test" or any(isinstance(n, ast.Loop | ast.For) for n in lines):
        return
    if (line := rerolls[0]).again and line.showing and not line.repeats:
        hooks = symbol.hooks if isinstance(symbol, sym.Owner) else ()
        homes = {checker.program.attached[hook][0] for hook in hooks}
        homes |= {symbol} if isinstance(symbol, sym.Procedure) else set()
        code = tuple((code_of(home), *map(code_of_rule, home.all_hooks())) for home in homes)
        if sum(isinstance(part, ir.Update) and part.is_reroll for part in ir.walk(code)) <= 1:
            better = on_one_line(line.span.text.removesuffix("again")) + " repeatedly"
            hint = f"To go on until they show something else, write `{better}`."
            message = "This rerolls each die once: `again` only takes in those that another line rerolled."
            checker.note("spent-reroll", line.span, message, hint)


def _is_once(line: object) -> bool:
    return isinstance(line, ast.Reroll) and not (line.everything or line.again or line.removes)


def _again(line: ast.Reroll) -> str:
    return f"To take in the dice that were rerolled before, write `{on_one_line(line.span.text)} again`."


def _changes(node: Any) -> set[str]:
    """The places that may get fresh dice in it."""
    found = set()
    for line in lines_in(node):
        match line:
            case ast.Change(target=place) | ast.Let(name=place) | ast.For(over=ast.Query(name=place)):
                found.add(place.span.text)
            case ast.Reroll(pool=place) if line.everything or line.again:
                found.add(place.span.text)
    return found


def _faces(showing: ast.Expr) -> set[object]:
    """Whole numbers, and the text of whatever has to be worked out."""
    match showing:
        case ast.Constant(_, face):
            return {face}
        case ast.Binary(_, ast.Constant(_, int(low)), ast.Word(_, "to"), ast.Constant(_, int(high))):
            return set(range(low, high + 1)) if high - low < 100 else {showing.span.text}
        case ast.Binary(_, left, ast.Word(_, "or"), right):
            return _faces(left) | _faces(right)
        case ast.ListLiteral(_, items):
            return {face for item in items for face in _faces(item)}
    return {showing.span.text}


def _in_turn(checker: Checker, block: ast.Block) -> None:
    spent: dict[str, dict[object, ast.Reroll]] = {}
    """For each pool, the faces that only rerolled dice can show by now."""
    for line in block:
        if isinstance(line, ast.Reroll) and line.showing and _is_once(line):
            faces, earlier = _faces(line.showing), spent.setdefault(line.pool.span.text, {})
            if faces and faces <= earlier.keys():
                first = min((earlier[face].span for face in faces), key=lambda span: span.start)
                message = "This rerolls nothing: each die is rerolled only once."
                checker.note("spent-reroll", line.span, message, _again(line), Label(first, "rerolled here"))
            elif not (line.number or line.chooser):
                earlier |= dict.fromkeys(faces, line)
        elif isinstance(line, ast.Step):
            spent.clear()  # Its rules may add dice.
        elif spent:
            for place in _changes(line):
                spent.pop(place, None)


def _loop(checker: Checker, written: Written, loop: ast.Loop) -> None:
    changed: Container[str] = _changes(loop)
    rerolls = [line for line in lines_in(loop) if _is_once(line) and line.pool.span.text not in changed]
    waits = loop.form == "while"
    if waits and rerolls == list(loop.body) and _is_steady(written, loop.control):
        # The dice may fall as they lay, and then nothing can change any more.
        message = "This loop never ends if the new dice are no better: each die is rerolled only once."
        checker.warn("endless-loop", rerolls[0].span, message, _again(rerolls[0]))
        return
    for line in rerolls:
        if words_in(line.pool) <= words_in(loop.control) if waits else _has_fixed_faces(line):
            message = "However often this loop goes round, each die is rerolled only once."
            checker.note("spent-reroll", line.span, message, _again(line))


def _has_fixed_faces(line: ast.Reroll) -> bool:
    """Any other may be meant to pick different dice each time."""
    return bool(line.showing and not line.number and all(type(face) is int for face in _faces(line.showing)))


def _is_steady(written: Written, condition: ast.Expr) -> bool:
    """It neither rolls, draws nor does a procedure."""
    return not any(
        isinstance(part, ast.Draw)
        or (isinstance(part, ast.Unary) and part.op == "roll")
        or getattr(written.named.get(part.span), "sort", "") == "procedure"
        for part in ast.walk(condition)
    )
