"""A refusal comes early, says each thing once, and gives advice that works."""

import re
from textwrap import dedent, indent

import pytest

import rondel

WIDE_LOOP = """
    let a = 0
    let b = 0
    while roll d2 > 1:
        a += roll d20
        b += roll d20
    report area = a * b
"""
WIDE_ROLL = "let a: number = roll d100\nlet b: number = roll d100\nreport area = a * b + a"
BRANCHING = """
procedure grow() gives number:
    if roll d3 == 1: return roll d6 + 7 * grow()
    return 1
"""


def scenario(lines, rules=""):
    return rondel.loads(f"{rules}\nscenario Trial:\n{indent(dedent(lines), '    ')}").scenario()


def refusal(of, **options):
    with pytest.raises(rondel.RondelError) as caught:
        of.odds(**options)
    [problem] = caught.value.diagnostics
    assert problem.code == "too-many-states"
    return problem


def advised(option, problem):
    return int(re.search(rf"`{option} (\d+)`", problem.hint)[1])


@pytest.mark.parametrize(
    "make",
    [
        lambda: scenario(WIDE_LOOP),
        lambda: scenario("report size = grow()", BRANCHING),
        lambda: rondel.load_dice("d20! * d20!"),
        lambda: rondel.load_dice("{d20!,d20!}kh1 * {d20!,d20!}kh1"),
    ],
    ids=["loop", "recursion", "explosion", "explosion in a group"],
)
@pytest.mark.parametrize("depth", [None, 40])
def test_the_depth_that_is_named_works(make, depth):
    problem = refusal(make(), depth=depth, max_states=3000)
    assert make().odds(advised("--depth", problem), max_states=3000).lost < 0.9


def test_no_depth_is_named_where_it_is_not_the_trouble():
    waiting = "let die = roll d6\nwhile die == 1: die = roll d6\nreport face = die\n"
    for lines in WIDE_ROLL, waiting + WIDE_ROLL:
        assert "--depth" not in refusal(scenario(lines), max_states=1000).hint


def test_more_states_are_offered_only_where_they_lift_the_limit():
    problem = refusal(scenario(WIDE_ROLL), max_states=1000)
    assert scenario(WIDE_ROLL).odds(max_states=advised("--max-states", problem)).method == "exact"
    assert "--max-states" not in refusal(rondel.load_dice("1000d1000")).hint


def test_a_test_is_offered_no_option():
    [result] = rondel.loads('test "big":\n    let all = sum(roll 1000d1000)\n    expect mean(all) > 1').test()
    [problem] = result.problems
    assert problem.code == "too-many-states"
    assert "rondel sim" in problem.hint and "--" not in problem.hint


def test_nothing_is_said_twice():
    hint = refusal(rondel.load_dice("d30 * d30 * d30 + d30 * d30"), max_states=2000).hint
    assert hint.count("rolled or drawn") == hint.count("rondel sim") == 1


DUEL = """
    let ours = {health}
    let theirs = {health}
    let rounds = 0
    while ours > 0 and theirs > 0:
        rounds += 1
        if {hit}: ours -= {damage}
        if {hit}: theirs -= {damage}
    report length = rounds
"""
COUNTING = "let sum = 0\nlet n = 0\nwhile n < {}:\n    n += 1\n    sum += roll d100\nreport total = sum"
HOPELESS = {
    "repeat": "let sum = 0\nrepeat 1000 times: sum += roll d100\nreport total = sum",
    "for": "let sum = 0\nfor turn in 1 to 900: sum = max(0, sum + roll d20 - 10)\nreport total = sum",
    "counting": COUNTING.format(900),
    "while": DUEL.format(health=40, hit="roll d4 == 1", damage="roll d3"),
    "one roll": "let sum = 0\nrepeat 2 times: sum += roll d2000\nreport total = sum",
}


@pytest.mark.parametrize("lines", HOPELESS.values(), ids=HOPELESS)
def test_work_that_cannot_fit_is_refused_before_half_of_it_is_spent(lines):
    done = [0]
    problem = refusal(scenario(lines), max_states=20_000, progress=done.append)
    assert "2,000,000 changes" in problem.message
    assert done[-1] < 1_000_000


def test_a_loop_too_long_to_try_again_at_once_is_given_the_depth_that_it_reached():
    duel = scenario(DUEL.format(health=50, hit="roll d5 > 2", damage="roll d10"))
    problem = refusal(duel)
    assert "may be enough" in problem.hint
    assert duel.odds(advised("--depth", problem)).lost < 0.99


def test_a_long_count_of_turns_is_no_reason_to_refuse_a_fight_that_is_soon_over():
    lines = """
        let ours = 40
        let theirs = 40
        repeat 100 times:
            if ours > 0 and theirs > 0:
                ours -= roll d8
                theirs -= roll d8
        report won = ours > 0
    """
    assert scenario(lines).odds(max_states=20_000).method == "exact"


def test_nor_is_a_growing_loop_that_is_about_to_end():
    assert scenario(COUNTING.format(16)).odds(max_states=20_000).results["total"].mean == 808
