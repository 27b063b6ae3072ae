"""Remembers what routines answered, from one run to the next, so that most menus and scores are looked up.

A routine that neither rolls, asks nor changes anything does the same whenever its arguments and all that it
can see of the state are the same. `sight` finds what it can see, and `memory` keeps its answers under that.

Each answer is kept with the steps and counts that it took, and looking it up takes those again. So nothing
but the clock can tell what a machine remembers, and it may forget anything at any time.
"""
