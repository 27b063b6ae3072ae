"""Command NAME is the click command called `command` in NAME.py, imported only when it is used."""
