"""The fast path, for `sim` and exact odds. It explains nothing, and must give what the interpreter gives.

`link` weaves the rules that a scenario can meet into plain routines, in the small language of `ir`.
`optimise` works out ahead of time what is the same in every run. `emit` turns routines into Python functions,
and `machine` plays them.
"""
