"""Resolves every name and checks every type, before anything runs.

The passes over declarations are in `declarations/`. They call on `statements/` and `expressions/`.

1. `declare` gives each declaration a symbol, and applies `replace` and `extend`.
2. `signatures` works out what needs no expression: members, fields, parents and parameters.
3. Bodies are checked, each on first need, so the order of declarations never matters.
4. `rules` attaches the rules of tags to the sites of procedures; `cycles` vets their order.
5. `descriptions` finds what the braces in quoted lines name, and `displays` checks what players see.
6. `warnings` looks over the sound program for rules that cannot do what they seem to.

A mistake abandons one line. Whatever that line would have declared gets the unknown type, and a line
that meets it is abandoned in silence, so that one mistake gives one error.
"""

from contextlib import suppress

from rondel.base.diagnostics import Diagnostic, in_order
from rondel.base.gc import gc_paused
from rondel.check import warnings
from rondel.check.checker import Abandoned, Checker
from rondel.check.declarations import (
    cycles,
    declare,
    descriptions,
    displays,
    procedures,
    rules,
    scenarios,
    signatures,
)
from rondel.check.declarations.bodies import complete
from rondel.model.pack import Pack
from rondel.model.symbols import Scenario


def check_pack(pack: Pack, checker_class: type[Checker] = Checker, *, warn: bool = True) -> Checker:
    """Check a pack with all that it uses. The result's `program.diagnostics` holds every problem.

    Without `warn`, the warnings that take the whole pack to work out are left out.
    """
    checker = checker_class(pack, complete)
    program = checker.program
    with gc_paused(), suppress(Abandoned):
        _check(checker)
        if warn:
            warnings.warn_all(checker)
    program.diagnostics = in_order(program.diagnostics)
    return checker


def _check(checker: Checker) -> None:
    program = checker.program
    declare.declare_all(checker)
    signatures.resolve_all(checker)
    for symbol in program.symbols:
        with checker.attempt():
            checker.need(symbol, symbol.span)
    with checker.attempt():
        procedures.defaults_must_end(checker)
    rules.attach_all(checker)
    cycles.refuse_all(checker)
    for scenario in program.every(Scenario):
        scenarios.check_scenario(checker, scenario)
    checker.run_deferred()
    descriptions.check_all(checker)
    displays.check_own(checker)
    if checker.skipped_a_line and not program.errors:
        # A line is skipped in silence only because of an error elsewhere. It must never just do nothing.
        message = "Rondel could not check one of these lines, and cannot tell why."
        checker.report(Diagnostic("internal", message, hint="Please report it, with your rules."))
