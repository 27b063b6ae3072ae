"""What the checker is given: texts grouped into packs. `rondel.packs` reads them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from rondel.base.source import Source


@dataclass(frozen=True, eq=False)
class Pack:
    name: str
    sources: tuple[Source, ...]
    """Its `.rules` files. Those under `tests/` are left out when the pack is only a dependency."""

    uses: tuple[Pack, ...] = ()
    """Direct dependencies, from the manifest and from `use` lines."""

    version: str | None = None
    edition: int = 1
    title: str | None = None
    """The name for people to read, with its capitals and punctuation."""

    description: str | None = None
    authors: tuple[str, ...] = ()
    licence: str | None = None
    homepage: str | None = None
    readme: str | None = None
    """The text of its README, a stranger's like everything else here."""

    papers: tuple[Source, ...] = ()
    """Its manifest, its README and the like."""

    established: frozenset[str] | None = None
    """For a bundled pack, what its first release declared. Its other names give way to homebrew's."""

    bundled: Callable[[], Mapping[str, tuple[Source, ...]]] = dict
    """The rules of each pack that a `use` line could add. Asked only for a hint about an unknown name."""

    def added_later(self, declaration: str) -> bool:
        return self.established is not None and declaration not in self.established

    def with_source(self, source: Source) -> Pack:
        return replace(self, sources=(*self.sources, source))

    def with_dependencies(self) -> list[Pack]:
        """Every pack this one reaches, each after those it uses, and otherwise by name."""
        ordered: dict[Pack, None] = {}

        def visit(pack: Pack) -> None:
            if pack not in ordered:
                for used in sorted(pack.uses, key=lambda used: used.name):
                    visit(used)
                ordered[pack] = None

        visit(self)
        return list(ordered)
