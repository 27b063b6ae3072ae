"""Programs on which an engine can easily go wrong. `run`, `sim` and `odds` must all give the right answer."""

from fractions import Fraction
from textwrap import dedent, indent

import pytest

import rondel
from generated.agreement import assert_sim_agrees, compiled
from generated.replay import replayed_odds
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.model import ir

RULES = """
table bonus by number gives number:
    2 to 6: 1

kind unit:
    hits: number
    extra_die: dice or none
    extras: list of number or none
    mount: unit or none
    pile: deck of number = [0, 1, 2, 4]

kind rider:
    active steed: rider or none

tag Proud on rider:
    height += 1

tag Worn X on unit:
    left: number = floor(6 / X)

function height(who: rider) = 0

procedure shoot(who: unit, base: number):
    let needed = base
    requires base > 0 else "Nothing to hit."
    always step count_hits:
        let dice = roll 2d6
        needed += 1
        who.hits = count(die in dice where die >= needed)

procedure saves(save: number or none) gives number:
    let dice = roll 2d6
    return count(die in dice where die >= save) if save != none else 0

state handed = 0
state spare: number or none = 2

procedure hand_out(who: unit) gives unit:
    handed += 1
    return who

function down(n: number) gives number = 1 + down(n - 1) if n > 1 else 1

procedure rotate(turns: number, a: number, b: number, c: number) gives number:
    return a if turns == 0 else rotate(turns - 1, b, c, a)

record card:
    rank: number
    suit: number

procedure pace() gives number:
    role party = every unit
    value speed = 0
    return speed

tag Leader X on unit:
    stacks highest
    pace.speed = X as party
"""


def trial(lines):
    return rondel.loads(
        f"{RULES}\nscenario Trial:\n    let ann = unit\n{indent(dedent(lines), '    ')}"
    ).scenario()


MEANS = {
    # With a d4's base, each die hits with a chance of 5, 4, 3 or 2 in 6.
    "a count that reads what changes after the roll": (
        "do shoot(ann, roll d4)\nreport n = ann.hits",
        Fraction(7, 6),
    ),
    "a count behind a test for none": ("report n = saves(4 if roll d2 == 1 else none)", Fraction(1, 2)),
    "a sum behind a test that a table has the row": (
        "let dice = roll 2d6\nreport n = 0 if 1 in dice else sum(bonus[die] for die in dice)",
        2 * Fraction(25, 36),
    ),
    "a sum behind a test that an entry is there": (
        "let dice = roll 2d3\nreport n = 0 if 3 in dice else sum([10, 20][die] for die in dice)",
        30 * Fraction(4, 9),
    ),
    # Of the six hands, three have no 0: they give 4 + 2, 4 + 1 and 2 + 1.
    "a sum of cards behind a test for zero": (
        "let hand = draw 2 from ann.pile\nreport n = 0 if 0 in hand else sum(floor(4 / c) for c in hand)",
        Fraction(6 + 5 + 3, 6),
    ),
    "dice that the set-up leaves none": (
        "let n: number = roll d6\nif n == 6 and ann.extra_die != none: n += roll ann.extra_die\nreport n = n",
        Fraction(7, 2),
    ),
    "a list that the set-up leaves none": (
        "report n = sum(ann.extras) if roll d6 == 6 and ann.extras != none else 0",
        0,
    ),
    "a loop over a list that the set-up leaves none": (
        "let n = 0\nif roll d2 == 1 and ann.extras != none:\n"
        "    for each in ann.extras: n += each\nreport n = n",
        0,
    ),
    "a field of a thing that the set-up leaves none": (
        "report n = ann.mount.hits if roll d2 == 1 and ann.mount != none else 5",
        5,
    ),
    "items that hold each other": (
        "let a = rider with tags = Proud\nlet b = rider with steed = a, tags = Proud\n"
        "a.steed = b\nreport n = height(a)",
        2,
    ),
    "a tag's state, whose owner is worked out once": (
        "give Worn 2 to ann\nlet left = hand_out(ann)[Worn].left\nreport n = 10 * handed + left",
        13,
    ),
    "state that is tested before a procedure on its right": (
        "report n = spare != none and spare > hand_out(ann).hits",
        1,
    ),
    # The first roll counts its 2s and 3s, and the second its 3s.
    "a count that reads what the next turn of a loop changes": (
        "let dice = roll 2d3\nlet needed = 1\nlet n = 0\nwhile true:\n    needed += 1\n"
        "    n += count(die in dice where die >= needed)\n    if needed == 3: stop\n"
        "    dice = roll 2d3\nreport n = n",
        Fraction(4, 3) + Fraction(2, 3),
    ),
    # Half the time each die has to beat 2, and otherwise it cannot win.
    "a count that reads what a later call changes": (
        "handed = roll d2\nlet dice = roll 2d3\nann = hand_out(ann)\n"
        "report n = count(die in dice where die > handed)",
        Fraction(1, 3),
    ),
    # A die is the average of the three 1 time in 12, and is otherwise as often above it as below.
    "a count that compares each die with the whole roll": (
        "let dice = roll 3d6\nreport n = count(die in dice where 3 * die > sum(dice))",
        3 * Fraction(11, 24),
    ),
    "the size of a hand beside its highest card": (
        "let hand = draw 2 from ann.pile\nreport n = count(hand) + (max(hand) otherwise 0)",
        2 + Fraction(1 + 2 * 2 + 3 * 4, 6),
    ),
    "cards told apart only by `distinct`": (
        "report n = count(distinct(draw 2 from [card(1, 1), card(1, 1), card(1, 2)]))",
        Fraction(1 + 2 + 2, 3),
    ),
    "cards told apart only by what they sort": (
        "let cards: deck of card = [card(1, 1), card(1, 2)]\nlet dealt = [draw from cards, draw from cards]\n"
        "report n = first(seat in 1 to 2 sorted by dealt[seat]) otherwise 0",
        Fraction(3, 2),
    ),
    "a number that a loop multiplies": (
        "let n = 1\nrepeat 5 times: n *= roll d2\nreport n = n",
        Fraction(3, 2) ** 5,
    ),
    "an argument that matters only two calls further in": (
        "report n = rotate(roll d3 - 1, roll d2, 10 * roll d2, 100 * roll d2)",
        Fraction(3, 2) * 111 / 3,
    ),
    "a copy of a variable that then changes": (
        "let a = ann.hits + 2 * roll d2\nlet b = a\na += 10\nreport n = a + b",
        16,
    ),
    "a variable that a loop changes only as it stops": (
        "let n = 0\nfor each in 1 to roll d3:\n    if each == 3:\n        n = 6\n        stop\nreport n = n",
        2,
    ),
    "a field that is set on a thing picked by chance": (
        "let bob = unit\nlet hit = ann if roll d2 == 1 else bob\nhit.hits = 4\nreport n = ann.hits",
        2,
    ),
    "as many calls in progress as the limit allows": ("report n = down(98 + roll d2)", Fraction(199, 2)),
}


@pytest.mark.parametrize(("lines", "mean"), MEANS.values(), ids=MEANS)
def test_the_mean_is_right(lines, mean):
    scenario = trial(lines)
    replayed, problems = replayed_odds(scenario, 1000)
    assert (sum(value * p for value, p in replayed["n"].items()), problems) == (mean, [])
    assert scenario.odds().results["n"].outcomes == replayed["n"]
    assert_sim_agrees(scenario, range(20), (ALL, Shortcut(0)))


def test_a_guard_does_not_cost_the_short_cut():
    rules = RULES.replace("let dice = roll 2d6\n    return", "let dice = roll 40d6\n    return")
    scenario = rondel.loads(
        f"{rules}\nscenario Trial:\n    report n = saves(4 if roll d2 == 1 else none)"
    ).scenario()
    assert scenario.odds(max_states=1000).results["n"].mean == 10


BIG = 10**18 - 1
ERRORS = [
    (f"let big = {BIG}\nreport n = roll d6 + big", "limit"),
    (f"report n = (0 - roll d6) - {BIG} < 0", "limit"),
    (f"report n = roll (d6 + {BIG})", "limit"),
    (f"let dice = roll 2d6\ndice += {BIG}\nreport n = dice", "limit"),
    (f"let n = {BIG} - 1\nrepeat 2 times: n += roll d2\nreport n = n", "limit"),
    (f"report n = ceil({BIG} + 1 / (1 + roll d2))", "limit"),
    ("give Worn 0 to ann\nann[Worn].left += roll d2\nreport n = ann[Worn].left", "arithmetic"),
    (f"let n = ann.hits * roll d2 - {BIG}\nreport n = n + -1", "limit"),
    (f"let n = ann.hits * roll d2 + {BIG}\nreport n = n - -1", "limit"),
    ("report n = down(99 + roll d2)", "limit"),
    ("report n = 1 / (ann.hits * roll d2) > 1 and false", "arithmetic"),
    ("give Leader 1 to ann\nlet bob = unit with tags = Leader 2\nreport n = pace()", "clash"),
]
UNSEEN_BY_ODDS = [
    ('let at = 2 + roll d2\nsay "{[1, 2][at]}"\nreport n = 1', "no-entry"),
    ('if 1 / (ann.hits * roll d2) > 1: say "Never."\nreport n = 1', "arithmetic"),
    ("report n = ann has Worn (floor(roll d2 / ann.hits))", "arithmetic"),
]


@pytest.mark.parametrize(("lines", "code"), ERRORS + UNSEEN_BY_ODDS)
def test_an_error_is_met_alike(lines, code):
    scenario = trial(lines)
    ways = [
        lambda: scenario.run(1),
        lambda: scenario.sim(5, seed=1),
        *[scenario.odds] * ((lines, code) in ERRORS),
    ]
    problems = []
    for way in ways:
        with pytest.raises(rondel.RondelError) as raised:
            way()
        problems += raised.value.diagnostics
    assert [problem.code for problem in problems] == [code] * len(ways)
    assert problems[0] == problems[1]


def test_sim_places_an_error_inside_a_function_that_it_has_inlined():
    text = "function share(n: number) = floor(6 / n)\n"
    text += "scenario Trial:\n    let n = roll d2 - 1\n    report n = share(n)"
    with pytest.raises(rondel.FailedRun) as failed:
        rondel.loads(text).scenario().sim(20, seed=1)
    [problem] = failed.value.diagnostics
    assert (problem.span.line, [label.span.line for label in problem.labels]) == (1, [4])


def test_a_choice_before_the_first_roll_is_put_to_the_caller_in_every_run():
    scenario, answers = trial("ann chooses n from 1 to 3\nreport picked = n"), iter([3, 1, 2])
    choices = [line.choice for line in ir.walk(scenario.symbol.body) if isinstance(line, ir.Choose)]
    play, _ = compiled(scenario, overruled=choices, overrule=lambda *_: next(answers))
    assert [play(rondel.Seeded(0))["picked"] for _ in range(3)] == [3, 1, 2]


def test_a_claim_may_do_arithmetic_on_a_very_fine_chance():
    claim = "expect abs(chance(roll 40d6 == 240) - 1 / 1000) + 1 / 7 > 1 / 7"
    [result] = rondel.loads(f'test "it":\n    {claim}').test()
    assert result.problems == ()
