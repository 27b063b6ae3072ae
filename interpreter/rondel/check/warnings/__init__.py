"""Warnings: rules that are sound but cannot do what they seem to.

They are looked for only in the pack being checked, and only once it has no errors, since a line that
could not be checked may be the very one that uses, does or ranks something.
"""

from rondel.check.checker import Checker
from rondel.check.warnings import conditions, idle, order, waivers


def warn_all(checker: Checker) -> None:
    if not checker.program.errors:
        idle.warn(checker)
        conditions.warn(checker)
        order.warn(checker)
    waivers.apply(checker)
