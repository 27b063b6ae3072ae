"""`rondel play` in a terminal: a `sitting` reads from the `keyboard`, and shows a match on the `board`."""
