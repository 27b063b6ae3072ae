"""Which bundled packs declare a name. Asked only when a name is unknown, to suggest a `use` line."""

from __future__ import annotations

from typing import Any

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


def declaring(user: Pack, space: str, name: str) -> list[str]:
    return [
        pack
        for pack, sources in user.bundled().items()
        if any(
            _declares(node, space, name)
            for s in sources
            if name in s.text
            for node in parse_cached(s).declarations
        )
    ]


def _declares(node: ast.Declaration, space: str, name: str) -> bool:
    if space == "values" and isinstance(node, ast.Enum):
        return any(member.text == name for member in node.members)
    declared: Any = node
    return isinstance(node, _SPACES[space]) and declared.name.text == name
