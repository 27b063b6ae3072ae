"""Searches for a better way to play, with no hints from the game.

What it looks for is a few `lines` of a tactic. `signs` are all that such a line could ask about. `ideas`
watches some fights, makes a `study` of each action and choice, and lists the lines that would have changed a
decision. `search` races those in `trials`, and keeps the ones that clearly help. `advice` does so for one
thing, and `replies` for each side in turn.

A trial applies the lines in Python, since compiling each idea would cost more than trying it. The figures
that are reported come from the printed text, checked and compiled like any other.
"""
