"""Every limit, with its reason. All are counts, so a pack meets them alike on every machine."""

from rondel.base.diagnostics import Fault

FILE_BYTES = 8_000_000
"""One file; about 200,000 lines."""

WORDS = 1_500_000
"""Words and signs in one pack and all that it uses; keeps a check under 1 GB."""

PLACES = 500
"""Parameters, values and steps of one procedure. Each keeps its own view of the names before it."""

ERRORS = 200
"""Errors in one check. Each costs a search for what was meant, and no one reads more."""

WAITING = 25
"""Declarations that each need the type of the next, because none states its own."""

NESTING = 60
"""Depth of one expression. Every later pass recurses over it."""

BLOCK_DEPTH = 12
"""Blocks within blocks."""

NUMBER = 10**18
"""Numbers stay below this, so that arithmetic takes constant time."""

DICE = 1_000
"""Dice in one pool, those added by explosions included."""

ROLLS = 1_000
"""Rolls of one `roll --times`. Each is told in full; `sim` sums up more."""

SIDES = 10_000
"""Faces of one die."""

OWN_FACES = 500
"""Faces of a game's own die, each field of a record counted. Every die in a pool remembers them all."""

FACE = 1_000_000
"""A number on such a face, or that dice are multiplied by; keeps the total of a pool within NUMBER."""

LIST = 10_000
"""Entries in one list or deck, and copies of one tag on one thing."""

BULK = 100_000
"""Entries at every depth of one list of lists."""

TEXT = 10_000
"""Characters in one text."""

THINGS = 10_000
"""Things made from one kind or template in one run."""

STEPS = 10_000_000
"""The work of one run, as `runtime.meter` counts it: a few seconds, and at most 800 MB."""

TRACE = 200_000
"""Lines in the trace of one run."""

CALL_DEPTH = 100
"""Calls of one procedure or function in progress at once."""

CALLS = 2_000
"""Calls in progress at once. Each takes several frames of Python's stack."""

STATES = 200_000
"""Different situations that exact odds keep at once; keeps memory under 1 GB."""

WORK = 60_000_000
"""Steps of arithmetic for the odds of all a scenario's rolls and draws: some seconds, and about 500 MB."""

DIGITS = 200_000_000
"""Digits in the denominators of all the exact chances of one scenario: about 500 MB as fractions."""

JSON_DIGITS = 200_000_000
"""Digits in the exact chances of one JSON document: some seconds to write out."""

LONG_NUMBER = 2_000
"""Writing out a number takes the square of its digits, so one of k times this many counts k times over."""

CHECKPOINTS = 5_000_000
"""Values that a match keeps to make its replays quick: about 300 MB. Past it, they are only slower."""

SAVE_BYTES = 32_000_000
"""One saved fight; a skirmish takes about 40,000."""

SHEET_ROWS = 20_000
"""Rows of one spreadsheet that hold anything. Their rules must also fit in one file."""

SHEET_CELLS = 2_000_000
"""Cells of one spreadsheet's tab, empty ones included: a few seconds to read."""

SHEET_BYTES = 40_000_000
"""One workbook, once unpacked."""

MANIFEST_TEXT = 50_000
"""Characters in one manifest or lock file."""

MANIFEST_LINE = 2_000
"""Characters in one line of those. Reading a line can take time in the square of its length."""

PACK_FILES = 20_000
"""Files in one pack, and entries of any sort in one archive or repository."""

PACK_BYTES = 64_000_000
"""All the text of one pack, archive or repository, once unpacked."""

DOWNLOAD_BYTES = 200_000_000
"""One archive or fetched commit, with the pictures and other files that are never read."""

PACKS = 100
"""Packs that one pack reaches through its dependencies."""

PACKS_TOGETHER = 500
"""Packs and lone files in one archive or repository. Each may search all the others by name."""


def exceeded(what: str, limit: int, hint: str | None = None) -> Fault:
    return Fault("limit", f"This goes past the limit of {limit:,} {what}.", hint)
