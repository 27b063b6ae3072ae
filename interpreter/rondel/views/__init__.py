"""Results shaped for people and programs, as data: rows, sentences, JSON documents and pages.

Nothing here prints or knows a terminal, so every front end tells the same thing. Only `charts` and `report`
are slow to import.
"""
