"""Joins a pack to everything it depends on: one pack for each name, in range, and no circles.

A depth-first search from the root. `finder` says which files each dependency means, and the first that is
found under a name is kept; a later one must have the same hash. The route to each is remembered, so that an
error deep in the graph names every `use` that led there. The search goes on after an error.
"""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Fault, Label, RondelError, in_order
from rondel.base.source import Source
from rondel.model.pack import Pack
from rondel.packs import versions
from rondel.packs.files import is_rules, too_much
from rondel.packs.finder import Finder, Found
from rondel.packs.manifest import Dependency
from rondel.packs.reader import Contents, bundled_rules


class Resolved(NamedTuple):
    pack: Pack
    dependencies: dict[str, Found]


class _Route(NamedTuple):
    """How a dependency was reached: `needs[i]` is written in `chain[i]`."""

    chain: tuple[Contents, ...]
    needs: tuple[Dependency, ...]

    def __str__(self) -> str:
        return " -> ".join([self.chain[0].name, *(need.name for need in self.needs)])

    def labels(self) -> tuple[Label, ...]:
        steps = zip(self.chain, self.needs, strict=True)
        return tuple(
            Label(need.span, f"`{user.name}` uses `{need.name}`") for user, need in steps if need.span
        )


class Resolver:
    """Resolves any number of roots, each by itself. Where two agree on a dependency they share its `Pack`."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        self._packs: dict[tuple[Contents, tuple[Source, ...], tuple[Pack, ...]], Pack] = {}

    def resolve(self, root: Contents) -> Resolved:
        """Raises RondelError with every problem found."""
        search = _Search(self)
        pack = search.visit((root,), ())
        if search.errors:
            raise RondelError(*in_order(search.errors))
        return Resolved(pack, search.found)

    def build(self, contents: Contents, uses: tuple[Pack, ...], *, tests: bool) -> Pack:
        sources, manifest = contents.rules(tests=tests), contents.manifest
        if (contents, sources, uses) not in self._packs:
            name = manifest.name
            if contents.is_lone:
                # A file may be called after the game that it adds to.
                taken = {pack.name for used in uses for pack in used.with_dependencies()}
                while name in taken:
                    name += "_file"
            readmes = (file for key, file in contents.files.items() if key.lower() in _READMES)
            self._packs[contents, sources, uses] = Pack(
                name,
                sources,
                uses,
                version=manifest.version,
                edition=manifest.edition,
                title=manifest.title,
                description=manifest.description,
                authors=manifest.authors,
                licence=manifest.licence,
                homepage=manifest.homepage,
                readme=next((file.text for file in readmes), None),
                papers=tuple(file for key, file in contents.files.items() if not is_rules(key)),
                established=contents.established,
                bundled=partial(bundled_rules, self.finder.reader.cache),
            )
        return self._packs[contents, sources, uses]


_READMES = ("readme.md", "readme.txt", "readme")


class _Search:
    def __init__(self, resolver: Resolver) -> None:
        self.resolver = resolver
        self.found: dict[str, Found] = {}
        self.routes: dict[str, _Route] = {}
        self.packs: dict[str, Pack] = {}
        self.errors: list[Diagnostic] = []

    def visit(self, chain: tuple[Contents, ...], needs: tuple[Dependency, ...]) -> Pack:
        contents, is_root = chain[-1], len(chain) == 1
        uses = []
        for need in contents.needs(tests=is_root):
            if len(self.errors) > limits.PACKS:
                break
            route = _Route(chain, (*needs, need))
            try:
                uses.append(self.follow(route))
            except Fault as fault:
                problem = fault.at(need.span)
                if not is_root and problem.code != "pack-cycle":
                    problem = problem._replace(message=f"{problem.message} It is needed through {route}.")
                before = _Route(chain[:-1], needs).labels()
                self.errors.append(problem._replace(labels=before + problem.labels))
            except RondelError as error:
                self.errors += error.diagnostics
        return self.resolver.build(contents, tuple(uses), tests=is_root)

    def follow(self, route: _Route) -> Pack:
        need = route.needs[-1]
        if any(user.name == need.name and not user.is_lone for user in route.chain):
            raise _circle(route)
        found = self.resolver.finder.find(need, route.chain)
        if found.contents in route.chain:
            raise _circle(route)
        first = self.found.setdefault(need.name, found)
        earlier = self.routes.setdefault(need.name, route)
        if len(self.found) > limits.PACKS:
            raise too_much("This", "packs", limits.PACKS)
        if first.contents is not found.contents and first.contents.hash != found.contents.hash:
            message = (
                f"Two different packs are called `{need.name}`: "
                f"{found.contents.where}, and {first.contents.where} ({earlier})."
            )
            raise Fault("pack-conflict", message, "Make both depend on the same one.", *earlier.labels())
        if first.pin is None:
            self.found[need.name] = first._replace(pin=found.pin)
        version = found.contents.manifest.version
        if not versions.accepts(need.version, version):
            message = (
                f"`{route.chain[-1].name}` needs `{need.name}` {need.version}, but the one at "
                f"{found.contents.where} {f'is version {version}' if version else 'states no version'}."
            )
            hint = "Use a version in that range, or widen the range."
            raise Fault("pack-conflict", message, hint, *(() if earlier is route else earlier.labels()))
        if need.name not in self.packs:
            self.packs[need.name] = self.visit((*route.chain, first.contents), route.needs)
        return self.packs[need.name]


def _circle(route: _Route) -> Fault:
    if len(route.chain) == 1:
        return Fault(
            "pack-cycle", f"`{route.needs[0].name}` depends on itself.", "Give it a name of its own."
        )
    hint = "Move what they share into a pack of its own."
    return Fault("pack-cycle", f"These packs depend on each other in a circle: {route}.", hint)
