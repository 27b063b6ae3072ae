"""Core's paths against a plain search, and its sight against plain geometry, on generated maps."""

import heapq
import random
import re
from fractions import Fraction
from itertools import pairwise, product
from math import floor, hypot

import pytest

from rondel import api

STRAIGHT = [(1, 0), (0, 1), (-1, 0), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
STEPS = {
    "square": STRAIGHT + DIAGONAL,
    "orthogonal": STRAIGHT,
    "hex": [*STRAIGHT, (1, -1), (-1, 1)],
    "gridless": STRAIGHT + DIAGONAL,
}
START, SIZE, ALLOWANCE = (0, 0), 4, 5
FIELD = [space for space in product(range(-SIZE, SIZE + 1), repeat=2) if space != START]

RULES = """
use core
state foes: list of point = []
state friends: list of point = []
state mud: list of point = []

rule Ground:
    is_barred = true when space in foes
    is_crowded = true when space in friends
    step_cost += 2 when space in mud

function listed(spaces: list of point) = "{[[space.x, space.y] for space in spaces]}"
"""


def written(spaces):
    return f"[{', '.join(f'point{space}' for space in spaces)}]"


def ask(style, walls, lines, **questions):
    reports = [f"report {name} = listed({question})" for name, question in questions.items()]
    setting = [f"map = {style}", f"let walls = wall with spaces = {written(walls)}", "let who = piece"]
    text = RULES + "scenario Map:" + "".join(f"\n    {line}" for line in (*setting, *lines, *reports))
    found = {}
    for name, told in api.loads(text).scenario().run(seed=0).results.items():
        numbers = [int(word) for word in re.findall(r"-?\d+", told)]
        found[name] = list(zip(numbers[::2], numbers[1::2], strict=True))
    return found


class Ground:
    def __init__(self, style, seed):
        self.style, spaces = style, random.Random(seed).sample(FIELD, len(FIELD))
        self.walls, self.foes, self.friends, self.mud = (
            spaces[:22],
            spaces[22:26],
            spaces[26:32],
            spaces[32:48],
        )
        self.goals = spaces[-6:]

    def price(self, here, there):
        """None if the step is not allowed."""
        step, sides = (there[0] - here[0], there[1] - here[1]), {(here[0], there[1]), (there[0], here[1])}
        squeezes = self.style != "hex" and step in DIAGONAL and sides <= set(self.walls)
        if step not in STEPS[self.style] or squeezes or there in self.walls + self.foes:
            return None
        return 3 if there in self.mud else 1

    def cheapest(self):
        costs, waiting = {}, [(0, START)]
        while waiting:
            cost, here = heapq.heappop(waiting)
            if here not in costs and max(map(abs, here)) <= 2 * SIZE:
                costs[here] = cost
                for there in ((here[0] + x, here[1] + y) for x, y in STEPS[self.style]):
                    if price := self.price(here, there):
                        heapq.heappush(waiting, (cost + price, there))
        return costs


@pytest.mark.parametrize(("style", "seed"), list(product(STEPS, range(6))))
def test_paths_are_legal_and_the_cheapest(style, seed):
    ground = Ground(style, seed)
    costs = ground.cheapest()
    lines = [f"{name} = {written(getattr(ground, name))}" for name in ("foes", "friends", "mud")]
    paths = {f"to_{at}": f"shortest_path(who, point{goal})" for at, goal in enumerate(ground.goals)}
    found = ask(style, ground.walls, lines, within=f"reachable(who, {ALLOWANCE})", **paths)
    near = {space for space, cost in costs.items() if cost <= ALLOWANCE and space not in ground.friends}
    if style == "gridless":
        near = {space for space in near if floor(hypot(*space) + 0.5) <= ALLOWANCE}
    assert sorted(found["within"]) == sorted(near)
    for name, goal in zip(paths, ground.goals, strict=True):
        path = [START, *found[name]]
        prices = [ground.price(*step) for step in pairwise(path)]
        assert None not in prices and path[-1] not in ground.friends
        assert (path[-1] == goal) == (goal in costs)
        assert sum(prices) == costs[path[-1]]


def meets_the_inside(end, square):
    """Whether the line from the start passes within a square: the parts inside each of its strips overlap."""
    low, high = Fraction(0), Fraction(1)
    for way, centre in zip(end, square, strict=True):
        if way:
            edges = sorted(Fraction(2 * centre + side, 2 * way) for side in (-1, 1))
            low, high = max(low, edges[0]), min(high, edges[1])
        elif centre:
            return False
    return low < high


@pytest.mark.parametrize("seed", range(6))
def test_a_wall_hides_just_what_lies_behind_its_square(seed):
    square = random.Random(seed).choice(FIELD)
    others = [space for space in product(range(-9, 10), repeat=2) if space != square]
    hidden = f"[space in {written(others)} where not in_sight(who.at, space)]"
    hidden_back = f"[space in {written(others)} where not in_sight(space, who.at)]"
    expected = [space for space in others if meets_the_inside(space, square)]
    assert ask("square", [square], [], there=hidden, back=hidden_back) == {
        "there": expected,
        "back": expected,
    }


@pytest.mark.parametrize("style", STEPS)
def test_nothing_is_seen_through_a_closed_ring(style):
    def radius(x, y):
        return max(abs(x), abs(y), abs(x + y)) if style == "hex" else abs(x) + abs(y)

    outside = written(space for space in FIELD if radius(*space) > 2)
    seen = f"[space in {outside} where in_sight(who.at, space)]"
    assert ask(style, [space for space in FIELD if radius(*space) == 2], [], seen=seen) == {"seen": []}
