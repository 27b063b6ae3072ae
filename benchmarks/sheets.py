"""What `rondel import` and `export` cost for 500 rows and for 5,000. Run: python benchmarks/sheets.py

Each figure is the best CPU time, and the least peak memory, of three fresh processes. The rows are those of
examples/sheets/armoury.csv, repeated under new names and with a new description and price in each.
"""

import csv
import os
import sys
import tempfile
from contextlib import chdir
from itertools import cycle, islice
from pathlib import Path

import openpyxl

from check import cost

RONDEL = [sys.executable, "-m", "rondel"]
SAMPLE = Path(__file__).resolve().parent.parent / "examples/sheets/armoury.csv"


def write_sheets(count):
    headings, *sample = csv.reader(SAMPLE.read_text("utf-8-sig").splitlines())
    numbered = enumerate(islice(cycle(sample), count))
    rows = [[*headings, "Price"], *([f"{r[0]} {n}", *r[1:-1], f"{r[-1]} No. {n}.", n] for n, r in numbered)]
    with open("in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("in.xlsx")


def costs(count):
    write_sheets(count)
    found = {}
    for ending in "csv", "xlsx":
        common = ["--kind", "weapon", "--json", "-o"]
        found[f"import .{ending}"] = cost(
            [*RONDEL, "import", f"in.{ending}", "--use=xorveil", *common, "a.rules"], 3
        )
        found[f"export .{ending}"] = cost(
            [*RONDEL, "export", "a.rules", "--force", *common, f"out.{ending}"], 3
        )
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(RONDEL_CACHE=f"{folder}/cache", PYTHONPYCACHEPREFIX=f"{folder}/compiled")
        few, many = costs(500), costs(5_000)
    for case, (seconds, memory) in many.items():
        ratios = f"{seconds / few[case][0]:.1f}x the time and {memory / few[case][1]:.1f}x the memory of 500"
        print(f"{case}: 5,000 rows take {seconds:.1f} s and {memory / 1024:.0f} MB; {ratios}")
