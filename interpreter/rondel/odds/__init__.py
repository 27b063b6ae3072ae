"""Exact odds: run a routine over every state at once, each with a whole-number weight.

The scenario is linked and partially evaluated, as for `sim`. `slicing` then drops what no result depends on,
and finds what is still needed after each statement: a state holds only that. `solver` runs the rest statement
by statement, merging equal states and remembering every transition. `deterministic` makes one step of each
run of lines without chance, and `branching` one of each roll or draw. `lots`, `running_sums`, `late_answers`,
`tallies` and `apart` keep the states few, and `budget` ends the work before it outgrows memory or patience.

`loops` and `recursion` follow what could go on for ever. `control` sees that a loop has no last turn;
`chains` then solves it if its states come round again, and otherwise `negligible` drops the least likely.
`foresight` and `pace` see early that work cannot fit, and `advice` says what to try instead.
"""
