"""Exact odds: run a routine over every state at once, each with a whole-number weight.

`slicing` drops what no result depends on, and finds what is still needed after each statement.
`shortcuts` finds rolls and draws whose single dice and cards are never told apart.
`solver` then runs statement by statement, merging equal states and remembering every transition.
"""
