"""Things as rows of a spreadsheet, and back.

`formats` turns a CSV or .xlsx file into cells, `columns` says what each heading means, and `cells` spells one
cell as rules would. `importing` joins those into a text, has the checker judge it, and carries each problem
back to its cell. `exporting` writes a value in its plainest form only if `cells` reads that back the same.
"""
