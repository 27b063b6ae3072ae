"""Whole commands beside release 1.0. In a clone: python benchmarks/release.py [run] [battle] [test]

The release is unpacked from git, and run by the same Python with a cache of its own. Each figure is the best
CPU time of four processes, after one that fills the cache. The two take turns, so both meet the same noise.
"""

import io
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "74b1ce6"
GAMES = ("beyond_the_veil", "incunabuli", "xorveil")
SEEDED = "--seed 1"

PARTS = {
    "run": [
        f"run examples/{game}/{fight}.rules {SEEDED}" for fight in ("duel", "skirmish") for game in GAMES
    ],
    # The release refuses the other two games' battles of this size, at its limit on steps.
    "battle": [f"run benchmarks/crowds/xorveil.rules --set pairs=50 {SEEDED}"],
    "test": ["test stdlib_rules examples"],
}
TRIES = 4


def unpack(folder):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def environment(tree, cache):
    env = os.environ | {"PYTHONPATH": str(tree / "interpreter"), "RONDEL_CACHE": str(cache)}
    return env | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(cache)}  # As when installed.


def timed(tree, cache, command):
    """The CPU seconds of one command."""
    env = environment(tree, cache)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    line = [sys.executable, "-m", "rondel", *command.split()]
    subprocess.run(line, cwd=tree, env=env, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(parts):
    with tempfile.TemporaryDirectory() as folder:
        released = unpack(Path(folder, "release"))
        sides = (released, Path(folder, "old")), (ROOT, Path(folder, "new"))
        print(f"{'':<50}{'1.0':>8}{'now':>8}{'ratio':>8}")
        for command in (command for part in parts for command in PARTS[part]):
            _, *tries = ([timed(*side, command) for side in sides] for _ in range(TRIES + 1))
            old, new = map(min, zip(*tries, strict=True))
            print(f"{command.partition(' --')[0]:<50}{old:>8.2f}{new:>8.2f}{new / old:>8.2f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
