"""What `rondel check` costs. Run: python benchmarks/check.py [warm] [scale]

Each figure is the best CPU time of several fresh processes, with Python's compiled modules cached as they
are after an install.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECK = [sys.executable, "-m", "rondel", "check", "--strict"]
HOMEBREW = 'use xorveil\n\ntag Barbed on weapon:\n    "+{0} damage."\n    hit.damage += {0}\n'
GAME = """\
enum location: legs, body, head
kind weapon:
    damage: number = 0
kind fighter:
    active hands: list of weapon
    armor: number per location
    wounds: number
action strike(attacker: fighter with weapon, target: fighter):
    step throw gives dice = roll 2d6
    value damage = sum(dice) + weapon.damage
    target.wounds += max(0, damage - target.armor[body])
"""
# Every sort of declaration, with all the tags meeting on the one action, as they do in a real game.
EXPANSION = """\
kind blade_N is weapon:
    edge: number = 1
table fate_N by d6:
    1 to 3: legs
    4 to 6: head
function bonus_N(weapon, size: number) gives number:
    if weapon is blade_N: return weapon.edge + size
    return size
procedure stagger_N(who: fighter):
    step pick gives spot = roll fate_N
    who may shrug by who.wounds > 3:
        who.armor[spot] -= 1
tag KeenN X on weapon:
    "Adds {X}."
    strike.damage += bonus_N(this, X) when target.armor[body] >= 2
    after strike.throw:
        attacker may reroll dice showing X
    after strike when 6 in dice:
        do stagger_N(target)
blade_N SwordN:
    tags KeenN 2
test "sword N":
    let sword = SwordN
    let hero = fighter with hands = [sword]
    let foe = fighter
    rolls 3, 4
    picks stagger_N.shrug = false
    do strike(hero, sword, foe)
    expect foe.wounds == 7
"""


def cost(command, tries, before=lambda attempt: None):
    """The least CPU seconds and peak memory of a command that must succeed."""
    costs = []
    for attempt in range(tries):
        before(attempt)
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        assert status == 0, command
        costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss))
    return tuple(map(min, zip(*costs, strict=True)))


def warm(folder):
    path = folder / "barbed.rules"
    path.write_text(HOMEBREW.format(1))
    base, _ = cost([sys.executable, "-c", "import lark, click"], 9)
    unchanged, _ = cost([*CHECK, path], 9)
    edited, _ = cost([*CHECK, path], 9, lambda attempt: path.write_text(HOMEBREW.format(attempt + 2)))
    print(
        f"One tag on Xor'Veil, against `import lark, click` ({base * 1000:.0f} ms); target 3x when unchanged"
    )
    print(f"  unchanged    {unchanged * 1000:5.0f} ms  {unchanged / base:.1f}x")
    print(f"  just edited  {edited * 1000:5.0f} ms  {edited / base:.1f}x")


def scale(folder):
    costs = {}
    for lines in (10_000, 100_000):
        path = folder / f"lines_{lines}.rules"
        copies = (EXPANSION.replace("N", str(n)) for n in range(lines // EXPANSION.count("\n")))
        path.write_text(GAME + "".join(copies))
        costs[lines] = cost([*CHECK, path], 2)
    (time, memory), (more_time, more_memory) = costs.values()
    print("100,000 lines against 10,000, neither cached; target 12x")
    print(f"  time    {more_time:5.1f} s against {time:.1f} s  {more_time / time:.1f}x")
    print(f"  memory  {more_memory / memory:.1f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ.update(RONDEL_CACHE=f"{name}/cache", PYTHONPYCACHEPREFIX=f"{name}/compiled")
        for part in sys.argv[1:] or ("warm", "scale"):
            {"warm": warm, "scale": scale}[part](Path(name))
