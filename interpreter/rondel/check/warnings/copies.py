"""Lines that seem to be about one copy of a tag, and reach another, all of them, or none."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from rondel.base.diagnostics import Label
from rondel.check.checker import Checker
from rondel.check.declarations.declare import lines_of
from rondel.check.warnings.auras import twins
from rondel.check.warnings.footprints import undoes_its_condition
from rondel.check.warnings.written import Written, blocks_in, lines_in, on_one_line, words_in
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.syntax import ast


def warn(checker: Checker, written: Written) -> None:
    given: set[sym.Symbol | None] = set()
    for symbol, node in written.saying("give "):
        given |= _given_in(written, node)
        if "]." in node.span.text:
            _set_after_giving(checker, written, node, is_fresh=isinstance(symbol, sym.Scenario))
    for symbol, node in written.saying("].giver", "take "):
        if not isinstance(symbol, sym.Scenario):
            _whoever_gave_it(checker, written, node)
    for tag in dict.fromkeys(symbol for symbol, _ in written.saying(" when ")):
        if isinstance(tag, sym.Tag) and tag.params and not tag.is_ranked and tag.stacking != "once":
            _lowest_first(checker, tag)
    endings = cache(lambda tag: list(_endings(written, tag)))
    for tag in checker.program.every(sym.Tag):
        if tag.state and (tag.adds_up or (tag in given and (tag.params or tag.giver))):
            for line, conditions in endings(tag):
                if isinstance(line, ast.Take) and not words_in(conditions).isdisjoint(tag.state):
                    message = f"When one copy of {tag.name} runs out, this takes the others too."
                    checker.note(
                        "every-copy", line.span, message, "To end only that one, write `take this tag`."
                    )
        for alias in tag.counted_by:
            for line, _ in endings(tag)[:1] if checker.is_own(alias.span) else ():
                message = f"{tag.name} ends itself, but here it cannot: it lasts as long as {alias.tag.name}."
                checker.note(
                    "counted-copy", alias.span, message, None, Label(line.span, "this cannot end it")
                )


def _given_in(written: Written, node: Any) -> set[sym.Symbol | None]:
    parts = (part for line in lines_in(node) if isinstance(line, ast.Give) for part in ast.walk(line.tag))
    return {written.named.get(part.name.span) for part in parts if isinstance(part, ast.TagUse)}


def _lowest_first(checker: Checker, tag: sym.Tag) -> None:
    """Copies with different numbers compete for something that may run out."""
    for hook in tag.hooks:
        letters = ir.item(hook.copy, 0)
        if hook.body and letters in ir.walk(hook.body) and undoes_its_condition(hook):
            message = f"One copy of {tag.name} can stop the next from firing, and the lowest goes first."
            hint = f"To start with the highest, write `stacks {tag.stacking}, highest first`."
            checker.note("copy-order", hook.span, message, hint)


def _whoever_gave_it(checker: Checker, written: Written, node: Any) -> None:
    """Each giver's copy of a tag is apart, so a line that names no giver may reach another's."""
    given = _given_in(written, node)
    for part in ast.walk(node):
        match part:
            case ast.Member(span, ast.Index(_, owner, ast.TagUse(_, name)), ast.Word(_, "giver")):
                hint = (
                    f"To ask about anyone's, write `{owner.span.text} has {name.span.text} given by SOMEONE`."
                )
                checker.note("older-copy", span, f"This reads only the first copy of {name.text}.", hint)
            case ast.Take(span, use, _, None) if (tag := written.named.get(use.name.span)) in given:
                if getattr(tag, "giver", None):
                    message = f"This takes every copy of {use.name.text}, whoever gave it."
                    checker.note(
                        "every-copy", span, message, f"For one giver's, write `{span.text} given by SOMEONE`."
                    )


def _endings(written: Written, tag: sym.Tag) -> Iterator[tuple[Any, tuple[object, ...]]]:
    """The lines with which a tag takes itself from its carrier, each with the conditions that it is under."""

    def search(line: Any, own: set[str], conditions: tuple[object, ...]) -> Iterator[Any]:
        if isinstance(line, ast.TakeThis):
            yield line, conditions
        elif isinstance(line, ast.Take):
            if line.bearer.span.text in own and written.named.get(line.tag.name.span) is tag:
                yield line, conditions
        elif isinstance(line, ast.If | ast.Hook):
            conditions += (line.condition if isinstance(line, ast.If) else line.guard.when,)
        for block in blocks_in(line):
            for inner in block:
                yield from search(inner, own, conditions)

    hooks = {hook.position: hook for hook in tag.hooks}
    for at, (_, line) in enumerate(() if tag.disabled else lines_of(tag)):
        roles = [role.name for word, _, role in twins(hooks[at]) if word == "this"] if at in hooks else []
        yield from search(line, {"this", "bearer", *roles}, ())


def _set_after_giving(checker: Checker, written: Written, node: Any, is_fresh: bool) -> None:
    """A scenario makes its own things, so there the first copy given is taken to be the only one."""
    times: dict[tuple[str, str], int] = {}
    minded: set[str] = set()
    for part in ast.walk(node):
        match part:
            case ast.Take(tag=use) | ast.Binary(op=ast.Word(_, "has" | "has no"), right=ast.TagUse() as use):
                minded.add(use.name.text)

    def search(block: ast.Block, repeats: bool) -> None:
        latest: dict[tuple[str, str], ast.Give] = {}
        for line in block:
            match line:
                case ast.Give(_, ast.TagUse(_, name), bearer) if name.text not in minded:
                    key = name.text, bearer.span.text
                    latest[key], times[key] = line, times.get(key, 0) + 1
                case ast.Change(_, ast.Member(_, ast.Index(_, owner, ast.TagUse(_, name))), ast.Word(_, "=")):
                    key = name.text, owner.span.text
                    if key in latest and (repeats or times[key] > 1):
                        _older_copy(checker, written.named.get(name.span), latest[key], line)
            for inner in blocks_in(line):
                search(inner, repeats or isinstance(line, ast.Loop))

    search(blocks_in(node)[0], not is_fresh)


def _older_copy(checker: Checker, tag: sym.Symbol | None, give: ast.Give, change: Any) -> None:
    if isinstance(tag, sym.Tag) and (tag.adds_up or tag.params or tag.giver or give.duration):
        rest = give.span.source.text[give.tag.span.end : give.span.end]
        field, value = change.target.name.text, change.value.span.text
        better = on_one_line(f"give ({give.tag.span.text} with {field} = {value}){rest}")
        message = f"If `{give.bearer.span.text}` had {tag.name} already, this changes the older copy."
        hint = f"Start the new copy with it instead: `{better}`."
        checker.note("older-copy", change.target.span, message, hint, Label(give.span, "this adds another"))
