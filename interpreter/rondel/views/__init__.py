"""Results shaped for people and programs, as data: rows, sentences, JSON documents and pages.

Nothing here prints or knows a terminal, so every front end tells the same thing. A view imports the lab only
for its types, which keeps commands that do not sample quick to start.
"""
