"""Every short cut that the compiler and exact odds take. Tests leave each out, and must get the same."""

from enum import Flag, auto


class Shortcut(Flag):
    """Each is named with the module that says when it is sound."""

    PRUNING = auto()  # compiler.link.linker
    DEAD_ARMS = auto()  # compiler.link.builder
    SIFTING = auto()  # compiler.link.plans
    FOLDING = auto()  # compiler.optimise.folding
    SET_UP = auto()  # compiler.optimise.set_up
    PARTIAL_EVAL = auto()  # compiler.optimise.partial_eval
    SCALARISING = auto()  # compiler.optimise.scalarise
    TABULATING = auto()  # compiler.optimise.tabulate
    UNREAD = auto()  # compiler.optimise.tidy
    INLINING = auto()  # compiler.optimise.tidy
    EXTENTS = auto()  # compiler.emit.extents
    PLAIN_LOOPS = auto()  # compiler.emit.loops
    HANDFULS = auto()  # compiler.emit.function
    REMEMBERING = auto()  # compiler.remember
    SLICING = auto()  # odds.slicing
    FOLDS = auto()  # odds.lots.folds
    EXTREMES = auto()  # odds.lots.folds
    ALIKE_CARDS = auto()  # odds.lots.alike
    RUNNING_LISTS = auto()  # odds.lots.folds
    CLASSES = auto()  # odds.lots.classes
    POSTPONING = auto()  # odds.lots.postpone
    GLIMPSES = auto()  # odds.lots.glimpses
    RUNNING_SUMS = auto()  # odds.running_sums
    LATE_ANSWERS = auto()  # odds.late_answers
    RESULTS_APART = auto()  # odds.apart
    SWEEPS = auto()  # odds.lots.sweeps
    TALLIES = auto()  # odds.tallies
    CHAINS = auto()  # odds.chains
    TRIMMING = auto()  # odds.negligible
    UNMARKING = auto()  # odds.lots.classes


NONE = Shortcut(0)
ALL = ~NONE
