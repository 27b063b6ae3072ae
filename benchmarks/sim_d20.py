"""The heavy Xor'Veil reference attack on the `d20` library. `sim.py` starts this in d20's own environment.

It prints the CPU seconds and the mean damage of as many attacks as its argument says.
"""

import sys
import time

import d20

ARMOUR = 5
REND = 3


def attack():
    lead = d20.roll("1d6+3").total - d20.roll("1d6+1").total
    if lead >= 2:
        wounds = [0] * 7
        wounds[d20.roll("1d6").total] += d20.roll("2d6").total
    if lead >= 0:
        return 0
    wounds = [0] * 7
    spot = d20.roll("1d6").total
    # Ones are rerolled once; then one more die if any shows a 6.
    wounds[spot] += max(0, d20.roll("3d6ro1ra6").total + REND - ARMOUR)
    return wounds[spot]


if __name__ == "__main__":
    runs = int(sys.argv[1])
    attack()
    started = time.process_time()
    total = sum(attack() for _ in range(runs))
    print(time.process_time() - started, total / runs)
