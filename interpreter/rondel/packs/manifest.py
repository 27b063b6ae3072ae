"""Reads and checks `pack.toml`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError
from rondel.base.source import Source, Span
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.packs import versions
from rondel.packs.files import too_much
from rondel.packs.toml import key_span, read_toml

FORMAT = 1
EDITION = 1
NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")

_KEYS = (
    *("name", "version", "edition", "title", "description", "authors"),
    *("licence", "license", "homepage", "dependencies", "format"),
)
_DEPENDENCY_KEYS = ("version", "path", "git", "tag")
_MOST_ERRORS = 20


class Dependency(NamedTuple):
    name: str
    span: Span | None
    version: str = versions.ANY
    path: str | None = None
    git: str | None = None
    tag: str | None = None


class Manifest(NamedTuple):
    name: str
    version: str | None = None
    edition: int = 1
    title: str | None = None
    description: str | None = None
    authors: tuple[str, ...] = ()
    licence: str | None = None
    homepage: str | None = None
    dependencies: tuple[Dependency, ...] = ()


def name_from(words: str) -> str:
    """The nearest thing to some words that is a pack's name."""
    letters = unicodedata.normalize("NFKD", words.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter) and letter not in "'’")
    name = "_".join(re.findall(r"[a-z0-9]+", plain))
    return (name if name[:1].isalpha() else f"pack_{name}")[:64].rstrip("_")


def read_manifest(source: Source) -> Manifest:
    """Raises RondelError with every mistake in it."""
    return _Checker(source).manifest(read_toml(source, "manifest"))


def _plain(text: str) -> str:
    return re.sub(r"[\u00a0\u2007\u202f]", " ", text).strip()


class _Checker:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.errors: list[Diagnostic] = []

    def error(self, keys: Iterable[str], message: str, hint: str | None, fix: str | None = None) -> None:
        self.errors.append(Diagnostic("manifest", message, key_span(self.source, *keys), hint, fix=fix))
        if len(self.errors) >= _MOST_ERRORS:
            raise RondelError(*self.errors)

    def manifest(self, table: dict[str, Any]) -> Manifest:
        # A later manifest may have keys unknown here, which are not the thing to complain of.
        self.generation(table, "format", FORMAT)
        edition = self.generation(table, "edition", EDITION)
        self.known_keys(table, _KEYS)
        if "name" not in table and not self.errors:
            self.error((), "This manifest does not name its pack.", 'Begin it with `name = "my_pack"`.')
        name = self.text(table, "name")
        if name is not None:
            self.pack_name(name, "name")
        version = self.text(table, "version")
        if version is not None and not versions.VERSION.fullmatch(version):
            self.error(["version"], f"`{version}` is not a version.", 'Write it like `version = "1.0.0"`.')
        if "licence" in table and "license" in table:
            self.error(["license"], "The licence is given twice.", "Keep either `licence` or `license`.")
        manifest = Manifest(
            name=name or "",
            version=version,
            edition=edition,
            title=self.text(table, "title"),
            description=self.text(table, "description"),
            authors=self.authors(table.get("authors", [])),
            licence=self.text(table, "licence") or self.text(table, "license"),
            homepage=self.text(table, "homepage"),
            dependencies=self.dependencies(table.get("dependencies", {})),
        )
        if self.errors:
            raise RondelError(*self.errors)
        return manifest

    def generation(self, table: dict[str, Any], key: str, latest: int) -> int:
        number = table.get(key, 1)
        if isinstance(number, str) and number.isdecimal():
            number = int(number)
        if type(number) is not int or number < 1:
            self.error([key], f"The {key} must be a whole number from 1.", f"Write `{key} = {latest}`.")
            return 1
        if number > latest:
            message = f"This pack is written in {key} {number}, but this Rondel only knows {key} {latest}."
            span = key_span(self.source, key)
            raise RondelError(Diagnostic("edition", message, span, "Install a newer Rondel to use it."))
        return number

    def known_keys(self, table: dict[str, Any], known: tuple[str, ...], *within: str) -> None:
        for key, value in table.items():
            if key in known:
                continue
            if meant := closest(key, known):
                hint = did_you_mean(meant)
            elif isinstance(value, dict) and "name" in value:
                hint = f"Remove the line `[{key}]`: `name` and the rest stand at the top, under no heading."
            else:
                hint = f"It can have {listing(f'`{each}`' for each in known if each != 'license')}."
            owner = "A dependency" if within else "A manifest"
            self.error([*within, key], f"{owner} has no `{key}`.", hint, meant)

    def text(self, table: dict[str, Any], key: str, *within: str) -> str | None:
        value = table.get(key)
        if value is None or isinstance(value, str):
            return _plain(value or "") or None
        self.error([*within, key], f"`{key}` must be a text.", f'Put it in quotes: `{key} = "..."`.')
        return None

    def pack_name(self, name: str, *keys: str) -> None:
        if not NAME.fullmatch(name):
            hint = f"Rules refer to it, so it has only small letters, digits and `_`: `{name_from(name)}`."
            self.error(keys, f"`{name}` cannot be the name of a pack.", hint)

    def authors(self, value: object) -> tuple[str, ...]:
        names: list[Any] = value if isinstance(value, list) else [value]
        if all(isinstance(name, str) for name in names):
            return tuple(map(_plain, names))
        self.error(["authors"], "`authors` must be a list of texts.", 'Write `authors = ["...", "..."]`.')
        return ()

    def dependencies(self, table: object) -> tuple[Dependency, ...]:
        if not isinstance(table, dict):
            hint = 'Write the line `[dependencies]`, and under it lines like `core = "*"`.'
            self.error(["dependencies"], "`dependencies` must be a heading.", hint)
            return ()
        if len(table) > limits.PACKS:
            span = key_span(self.source, "dependencies")
            raise RondelError(too_much("This", "dependencies", limits.PACKS).at(span))
        return tuple(self.dependency(name, value) for name, value in sorted(table.items()))

    def dependency(self, name: str, value: object) -> Dependency:
        keys = ("dependencies", name)
        span = key_span(self.source, *keys)
        if name in _KEYS and not isinstance(value, dict):
            self.error(keys, f"`{name}` is among the dependencies.", "Move it above `[dependencies]`.")
            return Dependency(name, span)
        self.pack_name(name, *keys)
        table: dict[str, Any] = value if isinstance(value, dict) else {"version": value}
        self.known_keys(table, _DEPENDENCY_KEYS, *keys)
        wanted, path, git, tag = (self.text(table, key, *keys) for key in _DEPENDENCY_KEYS)
        # A folder's name may really have an odd space in it.
        path, git = path and table["path"], git and table["git"]
        try:
            versions.accepts(wanted or versions.ANY, None)
        except ValueError:
            hint = 'Write `"*"` for any, `"1.2"` for 1.2 and later 1.x, or limits like `">=1.2, <3"`.'
            self.error(keys, f"`{wanted}` is not a range of versions.", hint)
        if path is not None and git is not None:
            self.error(keys, f"`{name}` has both a `path` and a `git` address.", "Keep one of the two.")
        elif ("git" in table) != ("tag" in table) and not self.errors:
            hint = f'Write `{name} = {{ git = "https://...", tag = "v1.0.0" }}`.'
            self.error(keys, f"`{name}` needs both a `git` address and a `tag`.", hint)
        for key in ("path", "git", "tag"):
            if isinstance(text := table.get(key), str) and not re.fullmatch(r"(?=.*\S)[^\x00-\x1f]+", text):
                hint = "Write it on one line, with `/` rather than `\\`."
                self.error([*keys, key], f"This `{key}` is empty or has a control character.", hint)
        return Dependency(name, span, wanted or versions.ANY, path and path.replace("\\", "/"), git, tag)
