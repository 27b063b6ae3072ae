"""Refuses circles: of rules that follow one another, and of tags that depend on one another."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.check.checker import Checker, fail
from rondel.model import symbols as sym


def refuse_all(checker: Checker) -> None:
    owners = checker.program.every(sym.Owner)
    with checker.attempt():
        _no_circle({owner: owner.follows for owner in owners}, "follows", "Remove one of the rankings.")
    with checker.attempt():
        tags = checker.program.every(sym.Tag)
        needs: dict[sym.Owner, dict[sym.Owner, Span]] = {
            tag: {alias.tag: alias.span for alias in tag.counted_by + tag.ignorers()} for tag in tags
        }
        _no_circle(needs, "depends on", "Remove one of the `counts as` or `ignores` lines.")


def _no_circle(graph: dict[sym.Owner, dict[sym.Owner, Span]], verb: str, hint: str) -> None:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        links = [
            Label(graph[later][earlier], f"{later.name} {verb} {earlier.name}")
            for earlier, later in pairwise(error.args[1])
        ]
        message = f"These go round in a circle: {'; '.join(link.message for link in links)}."
        fail("cycle", links[0].span, message, hint, *links[1:])
