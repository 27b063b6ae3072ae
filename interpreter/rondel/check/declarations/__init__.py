"""Checks what stands at the top level of a file.

Every name is declared and every signature known before any body is read. `bodies.complete` then checks a
symbol when `Checker.need` first asks for it, so a type that is not stated is inferred on demand, and a
symbol met again while its own type is pending is a cycle. Rules come after procedures, because each is
checked in the view that its site recorded. Scenarios and tests, on which nothing depends, come last.
"""
