"""What playing a skirmish takes. In a clone: python benchmarks/play.py [prompts] [time]

`prompts` presses Enter at every prompt of `rondel play`, for each side, and of `rondel run --ask`. `time` gives
CPU time from one prompt to the next, with the saving and the drawing, for each answer in the last quarter of a
fight and for its undo. That is set against a `run` of the same fight in this process, with its rules loaded.
"""

import io
import os
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from statistics import median
from time import process_time

import rondel
from rondel.cli.main import invoke

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
SIDES = {
    "beyond_the_veil": ("party", "raiders"),
    "incunabuli": ("watch", "raiders"),
    "xorveil": ("investigators", "ambushers"),
}
SEEDS = range(1, 11)


class Typist(io.StringIO):
    """Notes when each line is asked for."""

    def __init__(self, text):
        super().__init__(text)
        self.times = []

    def readline(self, *limit):
        self.times.append(process_time())
        return super().readline(*limit)


def prompted(command, game, seed, *options, typed="\n" * 5000):
    sys.stdin = typist = Typist(typed)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        status = invoke([command, str(EXAMPLES / game / "skirmish.rules"), "--seed", str(seed), *options])
    assert status == 0
    return typist.times


def prompts():
    for game, sides in SIDES.items():
        asked = [len(prompted("run", game, seed, "--ask")) for seed in SEEDS]
        print(f"{game}: run --ask takes {min(asked)} to {max(asked)}")
        for side in sides:
            played = [len(prompted("play", game, seed, "--as", side)) for seed in SEEDS]
            shares = [ours / theirs for ours, theirs in zip(played, asked, strict=True)]
            print(
                f"  {side}: {min(played)} to {max(played)}; {sum(played) / sum(asked):.2f} of that"
                f" in all, and at most {max(shares):.2f}"
            )


def run_time(scenario, seed):
    start = process_time()
    scenario.run(seed)
    return process_time() - start


def time():
    for game, sides in SIDES.items():
        scenario = rondel.load(EXAMPLES / game / "skirmish.rules").scenario()
        runs, answers, undos = [], [], []
        for seed in SEEDS[:4]:
            side = "--as", sides[seed % 2]
            runs.append(run := min(run_time(scenario, seed) for _ in range(3)))
            count = len(prompted("play", game, seed, *side)) - 1  # The last answer leads to no prompt.
            early = count * 3 // 4
            typed = "\n" * early + "\nundo\n\n" * (count - early) + "quit\n"
            tries = [prompted("play", game, seed, *side, typed=typed)[early:] for _ in range(3)]
            took = [min(each[at + 1] - each[at] for each in tries) / run for at in range(len(tries[0]) - 1)]
            answers += took[0::3]
            undos += took[1::3]
        print(f"{game}: a run takes {min(runs):.2f} to {max(runs):.2f} s")
        for name, shares in ("an answer", answers), ("an undo", undos):
            print(f"  {name}: {median(shares):.2f} of that, and at most {max(shares):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RONDEL_SAVES"]:
        for part in sys.argv[1:] or ("prompts", "time"):
            {"prompts": prompts, "time": time}[part]()
