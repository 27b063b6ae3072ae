"""Gives every top-level declaration a symbol, and settles which pack's version of it is in force."""

from __future__ import annotations

from itertools import compress
from operator import not_
from typing import Any

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check.checker import Abandoned, Checker, Space, an, fail
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.syntax import ast
from rondel.syntax.cache import parse_cached

_SORTS: dict[str, tuple[type[sym.Symbol], tuple[Space, ...]]] = {
    "enum": (sym.Enum, ("types",)),
    "kind": (sym.Kind, ("types",)),
    "record": (sym.Record, ("types", "calls")),
    "setting": (sym.Global, ("values",)),
    "state": (sym.Global, ("values",)),
    "table": (sym.Table, ("values",)),
    "die": (sym.Die, ("values",)),
    "duration": (sym.Duration, ("durations",)),
    "function": (sym.Procedure, ("calls",)),
    "procedure": (sym.Procedure, ("calls",)),
    "action": (sym.Procedure, ("calls",)),
    "action kind": (sym.Procedure, ("calls", "types")),
    "thing": (sym.Thing, ("titles",)),
    "tag": (sym.Tag, ("titles",)),
    "rule": (sym.Owner, ("titles",)),
    "tactic": (sym.Owner, ("titles",)),
    "scenario": (sym.Scenario, ("titles",)),
    "test": (sym.Scenario, ()),
}
_BUILT_IN_TYPES = ("number", "fraction", "text", "dice", "pool", "action", "thing")


def declare_all(checker: Checker) -> None:
    changes: list[tuple[Pack, Any]] = []
    words, unread = 0, list[Diagnostic]()
    for pack in checker.program.packs:
        nodes: list[ast.Declaration] = []
        for source in pack.sources:
            parsed = parse_cached(source)
            if (words := words + parsed.words) > limits.WORDS:
                checker.report(limits.exceeded("words and signs", limits.WORDS).at(Span(source, 0, 0)))
                raise Abandoned
            unread += parsed.diagnostics
            checker.unreadable |= parsed.unreadable
            nodes += parsed.declarations
        declared: list[sym.Symbol] = []
        for node in nodes:
            if isinstance(node, ast.Replace | ast.Extend | ast.Disable):
                changes.append((pack, node))
            elif isinstance(node, ast.Display):
                checker.displays.append((pack, node))
            elif not isinstance(node, ast.Use):
                with checker.attempt():
                    declared.append(_declare(checker, pack, node))
        _distinct_tests(checker, declared)
        for symbol in sorted(declared, key=lambda symbol: (symbol.name, symbol.sort)):
            checker.program.add(symbol)
    checker.report(*unread)  # Only now, since the names may show what was meant.
    # Which actions a tag grants is known only once its version is, and they can be replaced in their turn.
    titled = [isinstance(getattr(node, "new", node).name, ast.Title) for _, node in changes]
    _apply(checker, list(compress(changes, titled)))
    for tag in checker.program.every(sym.Tag):
        _declare_actions(checker, tag)
    _apply(checker, list(compress(changes, map(not_, titled))))


def _declare_actions(checker: Checker, tag: sym.Tag) -> None:
    """One that replaces the original's action of that name is still known to the original's pack."""
    first = {line.name.text for line in tag.original.body if isinstance(line, ast.Procedure)}
    written = [(pack, line) for pack, line in lines_of(tag) if isinstance(line, ast.Procedure)]
    checker.dropped |= dict.fromkeys(first - {line.name.text for _, line in written}, tag)
    for pack, line in sorted(written, key=lambda entry: entry[1].name.text):
        with checker.attempt():
            action = _declare(checker, tag.pack if line.name.text in first else pack, line)
            assert isinstance(action, sym.Procedure)
            action.home, action.granted_by = pack, tag
            tag.actions.append(action)
            checker.program.add(action)


def _distinct_tests(checker: Checker, declared: list[sym.Symbol]) -> None:
    """Results are told apart by file and name."""
    seen: dict[object, sym.Symbol] = {}
    for test in declared:
        if (
            test.sort == "test"
            and (other := seen.setdefault((test.span.source, test.name), test)) is not test
        ):
            with checker.attempt():
                fail(
                    "duplicate",
                    test.span,
                    "This file already has a test of this name.",
                    None,
                    Label(other.span, "the other test"),
                )


def _declare(checker: Checker, pack: Pack, node: Any) -> sym.Symbol:
    sort = ast.sort_of(node)
    symbol_class, spaces = _SORTS[sort]
    name = node.name.plain if isinstance(node, ast.Test) else node.name.text
    if getattr(node.name, "pack", None):
        hint = "To change another pack's declaration, use `replace` or `extend`."
        fail("misplaced", node.name.span, "A new name takes no pack before it.", hint)
    if "types" in spaces and name in _BUILT_IN_TYPES:
        fail("duplicate", node.name.span, f"`{name}` is a built-in type.", "Choose another name.")
    symbol = symbol_class(name, node.name.span, pack, node)
    symbol.sort, symbol.gives_way = sort, pack.added_later(f"{sort} {name}")
    for space in spaces:
        for other in checker.names[space].get(name, ()):
            there = Label(other.span, "declared here")
            if other.pack is pack:
                fail(
                    "duplicate",
                    symbol.span,
                    f"`{name}` is already {an(other.sort)} in this pack.",
                    None,
                    there,
                )
            if other.pack in checker.reach[pack] and sort != "scenario":
                message = f"This hides the {other.sort} `{name}` of {other.pack.name} without changing it."
                hint = "Choose another name."
                if other.sort == sort and sort not in ("record", "state", "action kind"):
                    word = "extend" if sort in ("kind", "enum") else "replace"
                    hint = f"To change that one, start with `{word}`. Otherwise choose another name."
                if other.gives_way:
                    checker.note("hides-newer", symbol.span, message, hint, there)
                else:
                    checker.warn("hides-name", symbol.span, message, hint, there)
    for space in spaces:
        checker.names[space].setdefault(name, []).append(symbol)
    return checker.refer(symbol.span, symbol)


def _apply(checker: Checker, changes: list[tuple[Pack, Any]]) -> None:
    replacements: dict[sym.Symbol, list[tuple[Pack, Any]]] = {}
    # By their text, so that the order of files and declarations changes nothing.
    changes.sort(key=lambda change: (checker.program.packs.index(change[0]), change[1].span.text))
    for pack, node in changes:
        with checker.attempt() as attempt:
            if isinstance(node, ast.Extend):
                _target(checker, pack, node.form, node.name).extensions.append((pack, node))
            elif isinstance(node, ast.Disable):
                owner = checker.find("titles", sym.Owner, "tag or rule", node.name, pack)
                replacements.setdefault(owner, []).append((pack, node))
            else:
                target = _target(checker, pack, ast.sort_of(node.new), node.new.name)
                # A later pack that replaced the tag has replaced the actions in it too.
                if target.home in (pack, target.pack) or pack not in checker.reach[target.home]:
                    replacements.setdefault(target, []).append((pack, node.new))
        if attempt.failed and isinstance(node, ast.Extend):
            added = (item.name if isinstance(item, ast.Field) else item for item in node.items)
            checker.unreadable.update(word.text for word in added if isinstance(word, ast.Word))
    for symbol, versions in replacements.items():
        with checker.attempt():
            symbol.changes = versions
            _replace(checker, symbol, versions)


def _target(checker: Checker, pack: Pack, sort: str, name: ast.Word | ast.Path | ast.Title) -> sym.Symbol:
    symbol_class, spaces = _SORTS[sort]
    written = ast.Path(name.span, (name,)) if isinstance(name, ast.Word) else name
    symbol = checker.find(spaces[0], symbol_class, sort, written, pack)
    if symbol.node is None or (symbol.sort != sort and {symbol.sort, sort} != {"rule", "tactic"}):
        found = an(symbol.sort) if symbol.node else "built in"
        fail("wrong-sort", name.span, f"`{symbol.name}` is {found}, not {an(sort)} that a pack declares.")
    return symbol


def _replace(checker: Checker, symbol: sym.Symbol, versions: list[tuple[Pack, Any]]) -> None:
    """The version whose pack uses all the others is the one in force."""
    for pack, node in versions:
        if pack is symbol.pack and not isinstance(node, ast.Disable):
            hint = "Edit the declaration itself."
            fail("duplicate", node.name.span, f"This pack replaces its own `{symbol.name}`.", hint)
    last = [(p, n) for p, n in versions if not any(o is not p and p in checker.reach[o] for o, _ in versions)]
    if len(last) > 1 and not all(isinstance(node, ast.Disable) for _, node in last):
        packs = list(dict.fromkeys(pack.name for pack, _ in last))
        labels = [Label(node.name.span, f"{pack.name} changes it here") for pack, node in last[:-1]]
        ways = "`replace` or `disable`" if isinstance(symbol, sym.Owner) else "`replace`"
        hint = f"Settle it in a pack that uses both: {ways} {symbol.name} there."
        message = f"`{symbol.name}` is replaced more than once, by {listing(packs)}."
        fail("clash", last[-1][1].name.span, message, hint if len(packs) > 1 else "Keep only one.", *labels)
    pack, node = last[0]
    if isinstance(node, ast.Disable) and isinstance(symbol, sym.Owner):
        symbol.disabled = True
    else:
        symbol.home, symbol.node = pack, node
        # What earlier packs added belonged to the version that is gone.
        symbol.extensions = [
            (p, n) for p, n in symbol.extensions if p is pack or p not in checker.reach[pack]
        ]


def lines_of(symbol: sym.Symbol) -> list[tuple[Pack, Any]]:
    """The lines of a symbol's declaration and then of its extensions, each with the pack that wrote it."""
    added = [(pack, line) for pack, extension in symbol.extensions for line in extension.items]
    return [(symbol.home, line) for line in symbol.node.body] + added
