"""Duels beside release 1.0, on that release's own packs. In a clone: python benchmarks/duels.py [RUNS]

Both sides play `rondel sim` of each game's duel on one core, and must report the same results. Each is a
whole process, with a warm cache, and the two run at once on the same core, so that both meet the same noise.
The times are CPU seconds. `Play` leaves out the time of the same command with one run: starting and linking.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from release import GAMES, ROOT, environment, unpack

RUNS = 4000
QUIET = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}


def start(tree, game, runs):
    command = f"sim examples/{game}/duel.rules --runs {runs} --jobs 1 --seed 1 --json"
    line = [sys.executable, "-m", "rondel", *command.split()]
    return subprocess.Popen(line, cwd=tree, env=environment(tree, tree / "cache"), **QUIET)


def finish(process):
    """Its CPU seconds, and its results."""
    printed = process.stdout.read()
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{' '.join(process.args)} failed.")
    return used.ru_utime + used.ru_stime, json.loads(printed)["results"]


def side_by_side(old, new, game, runs):
    """Today's code plays again and again until the release has finished, and gives its mean time."""
    released, times = start(old, game, runs), []
    while not times or not os.waitid(os.P_PID, released.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        seconds, results = finish(start(new, game, runs))
        times.append(seconds)
    then, expected = finish(released)
    if results != expected:
        raise SystemExit(f"The results of {game} differ:\n{expected}\n{results}")
    return then, sum(times) / len(times)


def main(runs):
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        old, new = unpack(Path(folder, "old")), unpack(Path(folder, "new"))
        for part in "interpreter", "grammar":
            shutil.rmtree(new / part)
            shutil.copytree(ROOT / part, new / part)
        print(f"{f'{runs:,} duels':<18}{'1.0':>8}{'today':>8}{'faster':>8}{'play':>8}")
        for game in GAMES:
            side_by_side(old, new, game, 1)
            (old_start, new_start), (then, now) = (side_by_side(old, new, game, n) for n in (1, runs))
            play = (then - old_start) / (now - new_start)
            print(f"{game:<18}{then:>8.2f}{now:>8.2f}{then / now:>8.2f}{play:>8.2f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else RUNS)
