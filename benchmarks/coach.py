"""What coaching costs. In a clone: python benchmarks/coach.py [time] [memory]

Each figure is a whole command in a process of its own, on one core. `time` sets the CPU time of coaching each
game's duel, with three seeds, against a `sim` of 6,000 of its fights. `memory` gives the peak at two sizes.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COACHED = {"beyond_the_veil": "Sellsword", "incunabuli": "Duellist", "xorveil": "Duellist"}
FIGHTS = 6_000
GROWING = (
    "sim examples/xorveil/duel.rules",
    "coach examples/xorveil/duel.rules --for Duellist --trials 100",
)


def measured(command, seed=1):
    """The CPU seconds, the peak in MB, and the JSON."""
    line = [sys.executable, "-m", "rondel", *command.split(), "--seed", str(seed), "--jobs", "1", "--json"]
    with subprocess.Popen(line, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        printed = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    assert status == 0, printed
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, json.loads(printed)


def time():
    for game, who in COACHED.items():
        duel = f"examples/{game}/duel.rules"
        allowed = min(measured(f"sim {duel} --runs {FIGHTS}")[0] for _ in range(2))
        print(f"{game}: {FIGHTS:,} fights take {allowed:.1f} s")
        for seed in 1, 2, 3:
            seconds, _, advice = measured(f"coach {duel} --for {who}", seed)
            found = f"{advice['before']['p']:.0%} to {advice['after']['p']:.0%}"
            print(
                f"  {seconds:5.1f} s, {seconds / allowed:.2f} of that; {advice['fights']:,} fights; {found}"
            )


def memory():
    for command in GROWING:
        peaks = (
            f"{runs:,} runs {measured(f'{command} --runs {runs}')[1]:.0f} MB" for runs in (10_000, 40_000)
        )
        print(f"{command.split()[0]}: {', '.join(peaks)}", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("time", "memory"):
        {"time": time, "memory": memory}[part]()
