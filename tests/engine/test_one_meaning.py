"""Programs on which an engine can easily go wrong. `run`, `sim` and `odds` must all give the right answer."""

from fractions import Fraction
from textwrap import dedent, indent

import pytest

import rondel
from generated.agreement import assert_sim_agrees
from generated.replay import replayed_odds
from rondel.compiler.shortcuts import ALL, Shortcut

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


def test_a_claim_may_do_arithmetic_on_a_very_fine_chance():
    claim = "expect abs(chance(roll 40d6 == 240) - 1 / 1000) + 1 / 7 > 1 / 7"
    [result] = rondel.loads(f'test "it":\n    {claim}').test()
    assert result.problems == ()
