"""Remembers what routines answered, from one run to the next, so that most menus and choices are looked up.

A routine that neither rolls, asks nor changes anything does the same whenever its arguments, and all that it
can see of the state, are the same. `decisions` makes such a routine of each choice. `sight` finds what a
routine can see, `keys` writes that as a key, and `memory` keeps the answers.

Each answer is kept with the steps and counts that it took, and looking it up takes those again. So nothing
but the clock can tell what a machine remembers, and it may forget anything at any time.
"""
