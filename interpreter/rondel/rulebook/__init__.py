"""A pack described for people.

`index` finds who names whom, and `describe` turns each declaration into an `Entry`: plain data, with no
markup. `overview` lists entries for `show`, and `book` arranges them into the chapters that `pages` lays out
as HTML and Markdown. All come from the same entries, so they cannot disagree. `audience` says which of them
players need, and `cards` fits each piece of gear, with the `conditions` that it leads to, on a playing card.
"""
