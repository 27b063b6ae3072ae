"""What playing a skirmish takes. In a clone: python benchmarks/play.py [prompts] [time]

`prompts` presses Enter at every prompt of `rondel play`, for each side, and of `rondel run --ask`.

`time` gives the CPU time of each answer in the last quarter of a fight, and of its undo, as a share of a run
of that fight. For a `Match`, that is with `save` and `state`, against `Scenario.run`. In the terminal, it is
all the work from one prompt to the next, against the command `rondel run`.
"""

import io
import os
import subprocess
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from itertools import pairwise, product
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


def timed(*calls):
    start = process_time()
    for call in calls:
        call()
    return process_time() - start


def in_a_match(game, seed, side):
    """The time of a run, and those of the late answers and their undos by turns."""
    scenario = rondel.load(EXAMPLES / game / "skirmish.rules").scenario()
    match, took = scenario.match(seed, players=side), []
    while match.question:
        took += [timed(change, match.save, match.state) for change in (match.answer, match.undo)]
        match.answer()
    return min(timed(lambda: scenario.run(seed)) for _ in range(2)), took[len(took) * 3 // 8 * 2 :]


def in_the_terminal(game, seed, side):
    count = len(prompted("play", game, seed, "--as", side))
    early = count * 3 // 4
    typed = "\n" * early + "\nundo\n\n" * (count - early - 1) + "\n"
    times = [*prompted("play", game, seed, "--as", side, typed=typed)[early:], process_time()]
    command = [sys.executable, "-m", "rondel", "run", EXAMPLES / game / "skirmish.rules", "--seed", str(seed)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        used = os.wait4(process.pid, 0)[2]
    took = [after - before for at, (before, after) in enumerate(pairwise(times)) if at % 3 < 2]
    return used.ru_utime + used.ru_stime, took


def time():
    for (game, sides), measure in product(SIDES.items(), (in_a_match, in_the_terminal)):
        runs, answers, undos = [], [], []
        for seed in SEEDS[:4]:
            each_run, each_took = zip(*(measure(game, seed, sides[seed % 2]) for _ in range(2)), strict=True)
            runs.append(min(each_run))
            shares = [min(both) / runs[-1] for both in zip(*each_took, strict=True)]
            answers += shares[0::2]
            undos += shares[1::2]
        print(
            f"{game}, {measure.__name__.replace('_', ' ')}: a run takes {min(runs):.2f} to {max(runs):.2f} s"
        )
        for name, shares in ("an answer", answers), ("an undo", undos):
            print(f"  {name}: {median(shares):.2f} of that, and at most {max(shares):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["RONDEL_SAVES"]:
        for part in sys.argv[1:] or ("prompts", "time"):
            {"prompts": prompts, "time": time}[part]()
