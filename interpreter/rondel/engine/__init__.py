"""Plays checked rules: `link` weaves them together, `emit` makes them runnable, `machine` runs them."""
