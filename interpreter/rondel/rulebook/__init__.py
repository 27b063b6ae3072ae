"""A pack described for people.

`describe` turns each declaration into an `Entry`, and `book` arranges entries into chapters. `rondel show`,
`html` and `markdown` only lay those out, so they cannot disagree.
"""
