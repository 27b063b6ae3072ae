"""A scenario in a form that can travel to a worker.

A job carries the text of its rules, so a worker needs no shared disk. It checks that text once, and keeps
what it has made for its latest jobs.
"""

from __future__ import annotations

import json
import threading
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from rondel.base.source import Source
from rondel.check import check_pack, requests
from rondel.lab.variants import Variant
from rondel.model import symbols as sym
from rondel.model.pack import Pack

T = TypeVar("T")

ONE_AT_A_TIME = threading.Lock()
"""The parser, the checker and a machine all hold state, and a Dask worker has threads."""

# The scenario that this process last checked. A forked worker inherits it.
_checked: dict[bytes, Variant] = {}


class Job(NamedTuple):
    texts: bytes
    """The files of its packs, which of them declares it, and its name. Dice are their own name."""
    values: tuple[tuple[str, str], ...]

    @staticmethod
    def of(scenario: Variant) -> Job:
        texts = _texts(scenario.checker.program.pack, scenario.declared)
        _keep(texts, scenario)
        return Job(texts, tuple(scenario.values.items()))

    @property
    def scenario(self) -> Variant:
        return _prepared(self)[0]

    def made(self, make: Callable[[Variant], T]) -> T:
        """What `make` gives for the scenario, such as a machine. The two are forgotten together."""
        scenario, kept = _prepared(self)
        if make not in kept:
            kept[make] = make(scenario)
        found: T = kept[make]
        return found


def _sources(packs: list[Pack]) -> list[Source]:
    return [source for pack in packs for source in pack.sources]


@lru_cache(maxsize=1)
def _texts(pack: Pack, declared: sym.Scenario) -> bytes:
    packs = pack.with_dependencies()
    plain = [
        [
            each.name,
            each.edition,
            each.established and sorted(each.established),
            [(source.path, source.text) for source in each.sources],
            [packs.index(used) for used in each.uses],
        ]
        for each in packs
    ]
    home = None if declared.sort == "dice expression" else _sources(packs).index(declared.span.source)
    return zlib.compress(json.dumps([plain, home, declared.name]).encode(), level=1)


def _check(texts: bytes) -> Variant:
    plain, home, name = json.loads(zlib.decompress(texts))
    parsed = {
        (source.path, source.text): source
        for last in _checked.values()
        for source in _sources(last.checker.program.packs)
    }
    packs: list[Pack] = []
    for pack_name, edition, first_had, files, uses in plain:
        sources = tuple(parsed.get((path, text)) or Source(path, text) for path, text in files)
        used, established = tuple(packs[at] for at in uses), first_had and frozenset(first_had)
        packs.append(Pack(pack_name, sources, used, edition=edition, established=established))
    checker = check_pack(packs[-1], warn=False)
    if home is None:
        return Variant.of(checker, requests.dice_scenario(checker, name), {})
    return Variant.named(checker, name, _sources(packs)[home], {})


def _keep(texts: bytes, scenario: Variant) -> None:
    _checked.clear()
    _checked[texts] = scenario


@lru_cache(maxsize=16)
def _prepared(job: Job) -> tuple[Variant, dict[object, Any]]:
    if job.texts not in _checked:
        _keep(job.texts, _check(job.texts))
    known = _checked[job.texts]
    values = dict(job.values)
    return known if values == known.values else known.with_values(values), {}
