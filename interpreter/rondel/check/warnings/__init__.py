"""Warnings and notes: rules that are sound, but cannot or may not do what they seem to.

They are looked for only in the pack being checked, and only once it has no errors, since a line that
could not be checked may be the very one that uses, does or ranks something. A note on how dice are spelt, or
on how a file was read, is given even so, since it may explain an error.

`idle` compares what is declared with what the check saw used. `conditions` looks for tests that can never
pass. `order` groups rules by site and turn, and reports a pair whose footprints do not commute when nothing
ranks them. Each of the others looks for one misreading of the language, and takes the author's own text for
its hints from `written`. Last, `waivers` drops those that an `# allow:` comment covers.
"""

from rondel.base.diagnostics import how_it_was_read
from rondel.check.checker import Checker
from rondel.check.warnings import (
    auras,
    carriers,
    conditions,
    copies,
    durations,
    idle,
    menus,
    order,
    other_tools,
    rerolls,
    totals,
    waivers,
)
from rondel.check.warnings.written import Written


def warn_all(checker: Checker) -> None:
    written = Written(checker)
    if not checker.program.errors:
        idle.warn(checker)
        conditions.warn(checker)
        order.warn(checker)
        menus.warn(checker)
        for misreading in (auras, carriers, copies, durations, rerolls, totals):
            misreading.warn(checker, written)
    totals.warn_of_spelling(checker, written)
    other_tools.warn(checker, written)
    for source in (*checker.program.pack.sources, *checker.program.pack.papers):
        checker.program.diagnostics += how_it_was_read(source)
    waivers.apply(checker)
