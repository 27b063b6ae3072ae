"""The workbench: one page, whose source is in `web/`, with two homes.

The page talks to workers in lines of JSON, and may end a worker at any time, since it holds all the state
itself. `server` gives it processes for workers; `export` gives it the same `worker` under Pyodide.
"""
