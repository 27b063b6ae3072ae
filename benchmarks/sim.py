"""How fast `rondel sim` plays. Run it on an idle machine:

    python -m venv ../d20-env && ../d20-env/bin/pip install d20
    python benchmarks/sim.py --d20 ../d20-env/bin/python [attack] [cores] [duels] [crowds]

`d20` needs an environment of its own, because it installs an old Lark over the one that Rondel uses.
Times are CPU seconds, best of several, but for `cores`, which is by the clock. Rondel's are of the whole
simulation, seeding and adding up included, once the rules are loaded.
"""

import argparse
import subprocess
import time
from itertools import count
from pathlib import Path
from random import random

from rondel import api
from rondel.compiler.machine import Machine
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.lab.executors import cores
from rondel.runtime.chance import Seeded
from rondel.runtime.faults import with_room

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"
GAMES = ("beyond_the_veil", "incunabuli", "xorveil")
HEAVY = {"grade": "heavy", "defence": "standard", "armor": 5, "tags": "Aggressive, Sharp 1, Dire, Rend"}
HEAVY_MEAN = 1065661 / 559872
HEAVY_DEVIATION = 4.6
REPEATS = 5
SEEDS = count(1)
"""A fight that was played again would find all its answers remembered."""
SPOTS = (0, 1, 1, 2, 3, 0)


def attack_by_hand():
    """The heavy row as one would write it for this case alone: the contest, the strike back and the hit."""
    lead = int(random() * 6) + 3 - int(random() * 6) - 1
    if lead >= 2:
        wounds = [0, 0, 0, 0]
        wounds[SPOTS[int(random() * 6)]] += int(random() * 6) + int(random() * 6) + 2
    if lead >= 0:
        return 0
    spot = SPOTS[int(random() * 6)]
    total, has_six = 0, False
    for _ in range(3):
        face = int(random() * 6) + 1
        if face == 1:
            face = int(random() * 6) + 1
        if face == 6:
            has_six = True
        total += face
    if has_six:
        total += int(random() * 6) + 1
    wounds = [0, 0, 0, 0]
    wounds[spot] += max(0, total + 3 - 5)
    return wounds[spot]


def heavy_row():
    return api.load(EXAMPLES / "xorveil" / "strike.rules").scenario(None, HEAVY)


def by_hand(runs):
    started = time.process_time()
    total = sum(attack_by_hand() for _ in range(runs))
    return time.process_time() - started, total / runs


def on_d20(python, runs):
    done = subprocess.run(
        [python, HERE / "sim_d20.py", str(runs)], capture_output=True, text=True, check=True
    )
    return tuple(map(float, done.stdout.split()))


def in_rondel(scenario, runs, result, jobs=1, clock=time.process_time):
    started = clock()
    played = scenario.sim(runs, seed=next(SEEDS), jobs=jobs)
    if played.interrupted:
        raise SystemExit("Interrupted.")
    return clock() - started, played.results[result].mean.value


def runs_in(seconds, scenario, result):
    """About how many runs fit. The first one also pays for linking."""
    in_rondel(scenario, 1, result)
    runs = 1
    while (taken := in_rondel(scenario, runs, result)[0]) < seconds / 8:
        runs *= 4
    return max(2, round(runs * seconds / taken))


def attack(options):
    scenario = heavy_row()
    ways = {
        "hand-written Python": (200_000, by_hand),
        "Rondel": (runs_in(0.5, scenario, "damage"), lambda runs: in_rondel(scenario, runs, "damage")),
    }
    if options.d20:
        ways["d20"] = 5_000, lambda runs: on_d20(options.d20, runs)
    best = dict.fromkeys(ways, float("inf"))
    for _ in range(REPEATS):
        for name, (runs, way) in ways.items():
            seconds, mean = way(runs)
            if abs(mean - HEAVY_MEAN) > 5 * HEAVY_DEVIATION / runs**0.5:
                raise SystemExit(f"{name} gives a mean of {mean}, so it is not playing the same attack.")
            best[name] = min(best[name], seconds / runs)
    print(f"{'The heavy attack':<22}{'µs each':>10}{'x by hand':>12}{'x Rondel':>12}")
    for name, each in best.items():
        ratios = each / best["hand-written Python"], each / best["Rondel"]
        print(f"  {name:<20}{each * 1e6:>10.2f}{ratios[0]:>12.2f}{ratios[1]:>12.2f}")
    if not options.d20:
        print("  d20 was left out: see --help.")


def two_cores(options):
    if cores() < 2:
        print("Two cores against one: this machine has only one.")
        return
    scenario = heavy_row()
    runs = runs_in(5, scenario, "damage")
    times = [
        [in_rondel(scenario, runs, "damage", jobs, time.perf_counter)[0] for jobs in (1, 2)] for _ in range(3)
    ]
    one, two = map(min, zip(*times, strict=True))
    print(f"{runs:,} heavy attacks: {one:.2f} s on one core, {two:.2f} s on two, {one / two:.2f}x")


def best_rate(scenario, result):
    """Seconds a run, and the mean of the result."""
    runs = runs_in(2, scenario, result)
    seconds, mean = min(in_rondel(scenario, runs, result) for _ in range(3))
    return seconds / runs, mean


def duels(options):
    print(f"{'Duels on one core':<22}{'a second':>10}{'rounds':>12}")
    for game in GAMES:
        seconds, rounds = best_rate(api.load(EXAMPLES / game / "duel.rules").scenario(), "rounds")
        print(f"  {game:<20}{1 / seconds:>10,.0f}{rounds:>12.1f}")


@with_room
def action_time(scenario, shortcuts):
    """In µs, over three seconds of fights."""
    machine = Machine(scenario.rules.program, scenario.symbol, shortcuts=shortcuts)
    started, actions = time.process_time(), 0
    while (taken := time.process_time() - started) < 3:
        actions += machine.play(Seeded(next(SEEDS)))[0]
    return taken / actions * 1e6


def crowds(options):
    """Duels repeat their situations and crowds do not, so growth shows best with nothing remembered."""
    for title, shortcuts in ("µs an action", ALL), ("Nothing remembered", ALL & ~Shortcut.REMEMBERING):
        print(f"{title:<22}{'of two':>10}{'of twenty':>12}{'ratio':>12}")
        for game in GAMES:
            rules = api.load(HERE / "crowds" / f"{game}.rules")
            two, twenty = (action_time(rules.scenario(None, {"pairs": n}), shortcuts) for n in (1, 10))
            print(f"  {game:<20}{two:>10.0f}{twenty:>12.0f}{twenty / two:>12.2f}")


PARTS = {"attack": attack, "cores": two_cores, "duels": duels, "crowds": crowds}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help="by default all")
    parser.add_argument("--d20", metavar="PYTHON", help="a Python that has d20 installed")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments)
        print()
