"""Whether the bundled tactics let a benefit help and a drawback hurt.

    python benchmarks/tactics.py [GAME]... [--fighter NAME]... [--change TEXT]... [--all] [--coach]

Each sample fighter fights its twin, plainly and then with one change to the first twin, on the same seeds.
A cell is the change in that fighter's wins, with the 95% margin of the paired differences. It is sampled in
stages, until it is clear whether it goes more than 5 points the wrong way. Stopping early flatters the large
figures, and a margin makes no allowance for the number of cells: check a lone failure with another `--seed`.

`mirrors/GAME.toml` gives the `fighters`; the `rules` of a scenario with inputs `one` and `two`, which reports
`winner`, `bearer` and `rounds`; and `benefits` and `drawbacks`, each from an input to the values to try.
`except` lists, by fighter, the changes that are not pure for that one. A draw before `round_limit`,
if that is given, is not idle.

With `--coach`, the first of each pair of plain twins is coached instead, and fails if it then wins over 62%.
"""

import argparse
import sys
import tomllib
from math import sqrt
from pathlib import Path
from statistics import fmean, variance
from typing import NamedTuple

from rondel import api
from rondel.compiler.machine import Machine
from rondel.runtime.chance import Seeded
from rondel.runtime.faults import with_room

MIRRORS = Path(__file__).parent / "mirrors"
TOLERANCE = 5
MOST_COACHED = 0.62
# If none of 60 fights differs, fewer than 5 in 100 would.
STAGES = (60, 120, 200, 300, 450, 700, 1_000, 1_500, 2_200, 3_200)
WORST = 8


class Fight(NamedTuple):
    won: bool
    drawn: bool
    rounds: int


class Duel:
    """One scenario's fights, each played when it is first asked for."""

    def __init__(self, rules, values, seed, round_limit):
        scenario = rules.scenario(values=values).symbol
        self.machine, self.reports = Machine(rules.program, scenario), list(scenario.reports)
        self.seed, self.round_limit, self.fights = seed, round_limit, []

    def first(self, count):
        for number in range(len(self.fights), count):
            told = dict(zip(self.reports, self.machine.play(Seeded(self.seed, number)), strict=True))
            self.fights.append(
                Fight(told["winner"] == told["bearer"], told["winner"] is None, told["rounds"])
            )
        return self.fights[:count]

    def idles(self):
        fights = self.first(max(10, len(self.fights)))
        return 2 * sum(fight.drawn and fight.rounds >= self.round_limit for fight in fights) > len(fights)


class Cell(NamedTuple):
    wrong_way: float
    verdict: str
    line: str


def measure(plain, changed, sign, label):
    """`sign` is 1 for a benefit and -1 for a drawback."""
    for count in STAGES:
        if changed.idles():
            return Cell(100, "idle", f"{label}: mostly idles to a draw")
        before, after = plain.first(count), changed.first(count)
        if before == after:
            return Cell(0, "same", f"{label}: the same {count} fights")
        steps = [100 * (new.won - old.won) for old, new in zip(before, after, strict=True)]
        gain, margin = fmean(steps), 1.96 * sqrt(variance(steps) / count)
        if abs(sign * gain + TOLERANCE) > margin:
            verdict = "ok" if sign * gain > -TOLERANCE else "WRONG"
            break
    else:
        verdict = "close"
    wins = " to ".join(f"{fmean(fight.won for fight in fights):.0%}" for fights in (before, after))
    return Cell(-sign * gain, verdict, f"{label}: {wins}, {gain:+.1f} ±{margin:.1f} in {count} fights")


def changes(mirror, fighter, wanted):
    for sort, sign in ("benefits", 1), ("drawbacks", -1):
        for slot, values in mirror.get(sort, {}).items():
            for value in values:
                label = f"{slot}={value}"
                is_pure = not {slot, value, label} & set(mirror.get("except", {}).get(fighter, ()))
                if is_pure and (not wanted or any(text in label for text in wanted)):
                    yield sign, {slot: value}, f"{fighter}, {sort[:-1]} {label}"


def coach(game, mirror, asked):
    """Prints what the coach finds for each fighter, and says whether all of it is small."""
    rules, best = api.loads(mirror["rules"]), 0
    for fighter in asked.fighter or mirror["fighters"]:
        duel = rules.scenario(values={"one": fighter, "two": fighter})
        advice = duel.coach(duel.run(0).results["bearer"], seed=asked.seed)
        before, after = advice.before, advice.after
        print(f"{game}, {fighter}: {before.value:.0%} to {after.value:.0%} ±{100 * after.margin:.0f}")
        print(advice.tactic or "", end="", flush=True)
        best = max(best, after.value)
    return best <= MOST_COACHED


@with_room
def survey(game, mirror, asked):
    """Prints a game's figures, and says whether they pass."""
    rules, cells, fights = api.loads(mirror["rules"]), [], 0
    round_limit = mirror.get("round_limit", 0)
    for fighter in asked.fighter or mirror["fighters"]:
        twins = {"one": fighter, "two": fighter}
        plain = Duel(rules, twins, asked.seed, round_limit)
        if plain.idles():
            cells.append(Cell(100, "idle", f"{fighter}, unchanged: mostly idles to a draw"))
            continue
        for sign, change, label in changes(mirror, fighter, asked.change):
            changed = Duel(rules, twins | change, asked.seed, round_limit)
            cells.append(measure(plain, changed, sign, label))
            fights += len(changed.fights)
            if asked.all:
                print(f"  {cells[-1].verdict:5} {cells[-1].line}", flush=True)
        fights += len(plain.fights)
    failed = sum(cell.verdict in ("WRONG", "idle") or cell.wrong_way > TOLERANCE for cell in cells)
    print(f"{game}: {failed} of {len(cells)} cells fail; {fights:,} fights, seed {asked.seed}. The worst:")
    for cell in sorted(cells, reverse=True)[: max(WORST, failed)]:
        print(f"  {cell.verdict:5} {cell.line}")
    return not failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("games", nargs="*", default=sorted(path.stem for path in MIRRORS.glob("*.toml")))
    parser.add_argument("--fighter", action="append", help="only this fighter")
    parser.add_argument("--change", action="append", help="only changes whose INPUT=VALUE holds this text")
    parser.add_argument("--all", action="store_true", help="print every cell as it is settled")
    parser.add_argument("--coach", action="store_true", help="look for better tactics instead")
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    passed = [
        (coach if asked.coach else survey)(game, tomllib.loads((MIRRORS / f"{game}.toml").read_text()), asked)
        for game in asked.games
    ]
    sys.exit(not all(passed))
