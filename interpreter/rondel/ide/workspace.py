"""The editor's open texts, and the packs that they belong to.

Each question loads the pack again, so it always sees the disk as it is now. That is cheap: a file is parsed
again only if its text has changed, and a pack is checked again only if one of its files has.
"""

from __future__ import annotations

import copy
import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError, in_order
from rondel.base.source import Source, Span
from rondel.check import check_pack
from rondel.model.pack import Pack
from rondel.model.program import Program
from rondel.packs import Loaded, load_packs, load_text
from rondel.packs.files import is_rules, shown
from rondel.syntax import ast
from rondel.syntax.parser import parse


class Document(NamedTuple):
    uri: str
    path: Path | None
    """Its real path; None for a text that is in no file."""
    text: str
    version: int
    is_copy: bool = False
    """It only shows a file that is inside an archive, so it is neither checked nor edited."""

    @property
    def name(self) -> str:
        """The `path` of its Source."""
        return shown(self.path) if self.path else self.uri


class Analysis:
    """One pack, checked on first need."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.contents = [
            (each.name, each.edition, each.sources, [used.name for used in each.uses])
            for each in pack.with_dependencies()
        ]

    @cached_property
    def program(self) -> Program:
        return check_pack(self.pack).program


class View(NamedTuple):
    """An open document within its pack."""

    source: Source
    analysis: Analysis
    loading_problems: list[Diagnostic]
    loaded: bool
    """If not, `analysis` is of the document alone, and its unknown names prove nothing."""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        found = self.analysis.program.diagnostics if self.loaded else parse(self.source).diagnostics
        return in_order([*self.loading_problems, *found])

    def quick_errors(self) -> list[Diagnostic]:
        """The answer to a keystroke: this file's errors, which do not depend on other files' tests."""
        errors = check_pack(without_tests(self.analysis.pack, self.source), warn=False).program.errors
        return [each for each in errors if each.span and each.span.source is self.source]


class Sources(dict[str, Source]):
    """The latest for each path."""

    def known(self, source: Source) -> Source:
        """The Source that already holds this text's parse, if there is one."""
        known = self.get(source.path)
        if known is None or known.text != source.text:
            known = self[source.path] = source
        return known


class Workspace:
    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}
        self.load: Callable[[Path], Loaded] = lambda path: load_packs([path], self._unsaved())
        """An editor whose files are not on disk has its own way."""
        self._sources = Sources()
        self._analyses: dict[str, Analysis] = {}

    def close(self, uri: str) -> None:
        self.documents.pop(uri, None)
        self._analyses.pop(uri, None)

    def view(self, uri: str) -> View:
        document = self.documents[uri]
        try:
            if document.path and is_rules(document.path.name):
                loaded = self.load(document.path)
            else:
                loaded = load_text(document.text, document.name)
            packs, problems = loaded.packs, loaded.diagnostics
        except RondelError as error:
            packs, problems = [], list(error.diagnostics)
        source = self._sources.known(Source(document.name, document.text))
        analysis = self._analyses[uri] = self._analysis(packs[0] if packs else Pack("rules", (source,)))
        return View(source, analysis, problems, bool(packs))

    def diagnostics(self) -> Iterator[tuple[Diagnostic, Span]]:
        """Those of every open pack, each with the place to show it at."""
        covered: set[str] = set()
        for uri, document in self.documents.items():
            if document.name not in covered and not document.is_copy:
                view = self.view(uri)
                covered.update(source.path for source in view.analysis.pack.sources)
                yield from ((each, each.span or Span(view.source, 0, 0)) for each in view.diagnostics)

    def is_writable(self, source: Source) -> bool:
        shown_in = [each for each in self.documents.values() if each.name == source.path]
        return not shown_in[0].is_copy if shown_in else os.path.isfile(source.path)

    def everything(self, paths: Iterable[Path]) -> Iterator[Analysis]:
        """The packs of the open documents, and all those at or under some paths."""
        yield from (view.analysis for view in map(self.view, self.documents) if view.loaded)
        for path in paths:
            with suppress(RondelError):
                yield from map(self._analysis, self.load(path).packs)

    def _unsaved(self) -> dict[Path, str]:
        return {each.path: each.text for each in self.documents.values() if each.path}

    def _analysis(self, pack: Pack) -> Analysis:
        fresh = Analysis(with_sources(pack, self._sources.known))
        return next((each for each in self._analyses.values() if each.contents == fresh.contents), fresh)


def with_sources(pack: Pack, change: Callable[[Source], Source | None]) -> Pack:
    """A copy of a pack and of all that it uses, with each Source for which `change` gives another."""
    copies: dict[Pack, Pack] = {}
    for each in pack.with_dependencies():
        sources = tuple(change(source) or source for source in each.sources)
        copies[each] = dataclasses.replace(
            each, sources=sources, uses=tuple(map(copies.__getitem__, each.uses))
        )
    return copies[pack]


def without_tests(pack: Pack, but: Source) -> Pack:
    """Nothing depends on a test, so what one file means can be known without the tests of the others."""

    def trim(source: Source) -> Source:
        parsed, trimmed = parse(source), copy.copy(source)
        kept = tuple(node for node in parsed.declarations if not isinstance(node, ast.Test))
        trimmed.parsed = parsed._replace(declarations=kept)
        return trimmed

    return with_sources(pack, lambda source: None if source is but else trim(source))
