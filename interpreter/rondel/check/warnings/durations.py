"""A tag that is given for some turns, or until an event, where nothing ever does the events it waits for."""

from __future__ import annotations

from functools import cache

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check.checker import Checker, an
from rondel.check.warnings.idle import happens, is_played
from rondel.check.warnings.written import Written, lines_in
from rondel.model import symbols as sym
from rondel.syntax import ast


def warn(checker: Checker, written: Written) -> None:
    lines: dict[sym.Symbol, dict[Span, list[sym.Procedure]]] = {}
    """For each duration, its `counts` lines, and the events that each needs."""
    for event in checker.program.every(sym.Procedure):
        for tick in event.ticks:
            if tick.effect != "end":
                lines.setdefault(tick.duration, {}).setdefault(tick.span, []).append(event)

    @cache
    def missing(duration: sym.Symbol) -> list[str]:
        undone = [
            [f"`{e.name}`" for e in events if not happens(checker, e)] for events in lines[duration].values()
        ]
        return sorted({name for names in undone for name in names}) if all(undone) else []

    for _, node in written.saying("give ") if is_played(checker) else ():
        for line in lines_in(node):
            match line.duration if isinstance(line, ast.Give) else None:
                case ast.Counted(span, _, unit):
                    # The name may have an s after it.
                    name = unit.words[-1].span
                    duration = written.named.get(name) or written.named.get(name._replace(end=name.end - 1))
                    if duration and duration in lines and (events := listing(missing(duration), "or")):
                        message = f"Nothing does {events}, so {an(duration.name)} is never counted."
                        label = Label(next(iter(lines[duration])), "this would count it")
                        checker.note("never-counted", span, message, None, label)
                case ast.Until(span, _, ast.Path(_, words)):
                    awaited = written.named.get(words[-1].span)
                    if isinstance(awaited, sym.Procedure) and not happens(checker, awaited):
                        message = f"Nothing does `{awaited.name}`, so this time never comes."
                        checker.note("never-counted", span, message)
