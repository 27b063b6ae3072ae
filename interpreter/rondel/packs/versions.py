"""Versions, and the ranges of them that a dependency accepts."""

from __future__ import annotations

import re

ANY = "*"
VERSION = re.compile(r"[0-9]{1,9}(\.[0-9]{1,9}){0,3}(-?(a|b|rc|alpha|beta|dev)\.?[0-9]{0,9})?")


def accepts(wanted: str, version: str | None) -> bool:
    """Whether a version is in a range. Raises ValueError if `wanted` is no range."""
    if wanted == ANY:
        return True
    from packaging.specifiers import SpecifierSet

    clauses = ",".join(_spelt_out(clause) for clause in wanted.split(","))
    return SpecifierSet(clauses).contains(version or "0", prereleases=True)


def _spelt_out(clause: str) -> str:
    clause = "".join(clause.split()).replace("≥", ">=").replace("≤", "<=")
    if not clause or len(clause) > 60 or clause.startswith("==="):
        raise ValueError(clause)
    lowest = clause.removeprefix("^")
    if VERSION.fullmatch(lowest):
        major = lowest.partition(".")[0]
        return f">={lowest},=={major}.*"
    return f"=={clause}" if clause[0].isdigit() else clause
