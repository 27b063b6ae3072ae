"""Which bundled packs declare a name. Asked only when a name is unknown, to suggest a `use` line."""

from __future__ import annotations

from typing import Any

from rondel.base.source import Source
from rondel.model.pack import Pack
from rondel.syntax import ast
from rondel.syntax.cache import parse_cached

_SPACES = {
    "types": (ast.Enum, ast.Kind),
    "values": (ast.Global, ast.Table, ast.Die),
    "durations": (ast.Duration,),
    "calls": (ast.Procedure,),
    "titles": (ast.Thing, ast.Tag, ast.Rule, ast.Scenario),
}


def declaring(user: Pack, space: str, name: str, own: set[str]) -> list[str]:
    """Not those that declare any of the user's `own` kinds: they are other games, and would not fit."""
    return [
        pack
        for pack, sources in user.bundled().items()
        if any(_declares(node, space, name) for s in sources if name in s.text for node in _nodes(s))
        and not any(_is_among(node, own) for s in sources for node in _nodes(s))
    ]


def _is_among(node: ast.Declaration, own: set[str]) -> bool:
    return (
        isinstance(node, ast.Kind | ast.Duration) and ast.sort_of(node) != "record" and node.name.text in own
    )


def _nodes(source: Source) -> tuple[ast.Declaration, ...]:
    return parse_cached(source).declarations


def _declares(node: ast.Declaration, space: str, name: str) -> bool:
    if space == "values" and isinstance(node, ast.Enum):
        return any(member.text == name for member in node.members)
    declared: Any = node
    return isinstance(node, _SPACES[space]) and declared.name.text == name
