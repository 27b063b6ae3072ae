"""Versions, and the ranges of them that a dependency accepts."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from packaging.version import Version

ANY = "*"
_BUILD = r"\+[0-9A-Za-z][0-9A-Za-z.-]{0,99}"
VERSION = re.compile(
    rf"[0-9]{{1,9}}(\.[0-9]{{1,9}}){{0,3}}(-?(a|b|rc|alpha|beta|dev)\.?[0-9]{{0,9}})?({_BUILD})?"
)
_FIRST_YEAR = 1000
"""A first number this large is a date, as in 20240101 or 2024.01."""


def accepts(wanted: str, version: str | None) -> bool:
    """Whether a version is in a range. Raises ValueError if `wanted` is no range."""
    if wanted == ANY:
        return True
    from packaging.specifiers import SpecifierSet

    clauses = ",".join(_spelt_out(clause) for clause in wanted.split(","))
    return SpecifierSet(clauses).contains(_without_build(version or "0"), prereleases=True)


def newest(tags: Iterable[str]) -> str | None:
    """The tag of the highest version. Dates count only if all are dates, and then so for pre-releases."""

    def rank(tag: str) -> tuple[bool, bool, Version, str]:
        version = parsed(tag)
        return version.major < _FIRST_YEAR, not version.is_prerelease, version, tag

    return max(
        (tag for tag in tags if VERSION.fullmatch(tag.lower().removeprefix("v"))), key=rank, default=None
    )


def parsed(version: str) -> Version:
    from packaging.version import Version

    return Version(_without_build(version))


def _without_build(version: str) -> str:
    """As in semver, a build is only a label."""
    return re.sub(rf"{_BUILD}$", "", version)


def _spelt_out(clause: str) -> str:
    clause = _without_build("".join(clause.split())).replace("≥", ">=").replace("≤", "<=")
    if not clause or len(clause) > 60 or clause.startswith("==="):
        raise ValueError(clause)
    lowest = clause.removeprefix("^")
    if VERSION.fullmatch(lowest):
        major = lowest.partition(".")[0]
        return f">={lowest},=={major}.*"
    return f"=={clause}" if clause[0].isdigit() else clause
