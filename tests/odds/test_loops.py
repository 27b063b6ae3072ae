"""Loops and recursion that could go on for ever: solved where they cycle, and otherwise honestly cut."""

from fractions import Fraction
from functools import cache
from math import comb
from textwrap import dedent, indent

import pytest

import rondel
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.odds.results import exact_odds


def odds(lines, rules="", **options):
    text = f"{dedent(rules)}\nscenario Trial:\n{indent(dedent(lines), '    ')}"
    return rondel.loads(text).scenario().odds(**options)


def exactly(lines, rules="", **options):
    found = odds(lines, rules, **options)
    assert (found.method, found.never_ends) == ("exact", None)
    return next(iter(found.results.values()))


NO_ONES = """
    let die = roll d6
    while die == 1: die = roll d6
    report face = die
"""


def test_a_die_rerolled_until_it_is_not_a_one():
    assert exactly(NO_ONES).outcomes == dict.fromkeys(range(2, 7), Fraction(1, 5))


def test_a_depth_cuts_even_a_loop_that_could_be_solved():
    assert odds(NO_ONES, depth=3).lost == Fraction(1, 6**4)


def test_a_pool_rerolled_repeatedly():
    found = exactly("let dice = roll 6d6\nreroll dice showing 1 repeatedly\nreport total = sum(dice)")
    assert (found.mean, found.outcomes[36]) == (24, Fraction(1, 5**6))


def test_a_rule_that_asks_which_dice_were_rerolled_is_still_told():
    lines = """
        let dice = roll 1d3
        reroll dice showing 1 repeatedly
        reroll dice showing 2
        report face = sum(dice)
    """
    # Only a 2 on the very first throw may be thrown again.
    assert exactly(lines).outcomes[1] == Fraction(1, 9)


def test_a_roll_off_until_there_is_no_tie():
    lines = """
        let ours = 0
        let theirs = 0
        while ours == theirs:
            ours = roll d8
            theirs = roll d6
        report won = ours > theirs
    """
    assert exactly(lines).mean == Fraction(27, 48 - 6)


def test_craps():
    rules = """
        procedure shoot() gives yes/no:
            let point: number = roll 2d6
            if point in [2, 3, 7, 11, 12]: return point in [7, 11]
            while true:
                let next: number = roll 2d6
                if next == point: return true
                if next == 7: stop
            return false
    """
    assert exactly("report won = shoot()", rules).mean == Fraction(244, 495)


@pytest.mark.parametrize(("start", "goal"), [(3, 10), (40, 300)])
def test_the_gamblers_ruin(start, goal):
    lines = f"""
        let purse = {start}
        while purse > 0 and purse < {goal}:
            if roll d20 <= 11: purse += 1
            else: purse -= 1
        report won = purse > 0
    """
    against = Fraction(9, 11)
    assert exactly(lines).mean == (1 - against**start) / (1 - against**goal)


def test_a_duel_of_thousands_of_states_in_which_both_can_miss():
    lines = """
        let ours = 45
        let theirs = 50
        while ours > 0 and theirs > 0:
            if roll d2 == 2: theirs -= roll d4
            if theirs > 0 and roll d3 == 3: ours -= roll d6
        report won = ours > 0
    """

    @cache
    def wins(ours, theirs):
        """Of six rounds, we hit in three, only they hit in one, and both miss in two."""
        if ours <= 0:
            return 0
        hitting = sum(replied(ours, theirs - damage) for damage in range(1, 5)) / Fraction(4)
        return (3 * hitting + struck(ours, theirs)) / 4

    def replied(ours, theirs):
        return 1 if theirs <= 0 else (2 * wins(ours, theirs) + struck(ours, theirs)) / 3

    @cache
    def struck(ours, theirs):
        return sum(wins(ours - damage, theirs) for damage in range(1, 7)) / Fraction(6)

    assert exactly(lines).mean == [wins(ours, 50) for ours in range(46)][-1]


def test_taking_turns_around_a_table():
    lines = "let seat = 0\nwhile roll d6 != 6: seat = mod(seat + 1, 3)\nreport winner = seat"
    assert exactly(lines).outcomes == {0: Fraction(36, 91), 1: Fraction(30, 91), 2: Fraction(25, 91)}


def test_a_loop_within_a_loop():
    lines = """
        let die = 6
        while die == 6:
            die = roll d6
            while die == 1: die = roll d6
        report face = die
    """
    assert exactly(lines).outcomes == dict.fromkeys(range(2, 6), Fraction(1, 4))


def test_a_count_that_stops_growing_is_solved():
    found = exactly("let run = 0\nwhile roll d6 == 1: run = min(run + 1, 50)\nreport longest = run")
    assert found.outcomes[50] == Fraction(1, 6**50)


def test_a_loop_is_solved_once_whatever_else_differs():
    lines = f"let aside: number = roll d1000\n{dedent(NO_ONES).replace('= die', '= die * aside')}"
    assert exactly(lines, max_states=7000).mean == 4 * Fraction(1001, 2)


def test_a_loop_that_ends_by_itself_is_exact_however_thin_its_tail():
    found = exactly("let run = 0\nwhile run < 90 and roll d20 == 1: run += 1\nreport longest = run")
    assert found.outcomes[90] == Fraction(1, 20**90)


def test_so_is_one_with_too_many_states_to_solve_as_a_chain():
    lines = """
        let run = 0
        let total = 0
        while run < 40 and roll d20 == 1:
            run += 1
            total += roll d20 + 20
        report score = total
    """
    assert exactly(lines).outcomes[1600] == Fraction(1, 400**40)


def test_so_is_a_recursion():
    rules = "procedure climb(rung: number) gives number:\n    if rung == 60 or roll d6 > 1: return rung\n"
    found = exactly("report top = climb(0)", rules + "    return climb(rung + 1)")
    assert found.outcomes[60] == Fraction(1, 6**60)


ONE_DIE = """
    let die: number = roll d6
    while die == 1:
        {heat} += 1
        die = roll d6
"""
IN_A_LOOP = "let heat = 0\nlet total = 0\nrepeat 4 times:" + ONE_DIE.format(heat="heat") + "    total += die"
BY_CALLS = "let total = 0\nrepeat 4 times: total += throw()"
SPELLINGS = {
    "in a loop": ("", IN_A_LOOP),
    "by calls": (
        "state heat = 0\nprocedure throw() gives number:" + ONE_DIE.format(heat="heat") + "    return die",
        BY_CALLS,
    ),
    "in a field": (
        "kind gun:\n    warmth: number\nprocedure fire(it: gun) gives number:"
        + ONE_DIE.format(heat="it.warmth")
        + "    return die",
        "let it = gun\nlet total = 0\nrepeat 4 times: total += fire(it)\nlet heat = it.warmth",
    ),
    "by recursion": (
        "state heat = 0\nprocedure throw() gives number:\n    let die: number = roll d6\n"
        "    if die > 1: return die\n    heat += 1\n    return throw()",
        BY_CALLS,
    ),
    "in a pool": (
        "",
        "let heat = 0\nlet dice = roll 4d6\nwhile 1 in dice:\n    heat += count(d in dice where d == 1)\n"
        "    reroll dice showing 1 again\nlet total = sum(dice)",
    ),
}


@pytest.mark.parametrize(("rules", "lines"), SPELLINGS.values(), ids=SPELLINGS)
def test_four_dice_that_each_reroll_and_count_their_ones(rules, lines):
    found = odds(f"{lines}\nreport ones = heat\nreport damage = total", rules, max_states=10_000)
    assert 0 < found.lost < 1e-10
    assert 0 <= 16 - found.results["damage"].mean <= 24 * found.lost
    assert abs(found.results["ones"].mean - Fraction(4, 5)) < 1e-9
    for ones, chance in found.results["ones"].outcomes.items():
        assert 0 <= comb(ones + 3, 3) * Fraction(5**4, 6 ** (ones + 4)) - chance <= found.lost


def test_a_procedure_that_calls_itself_twice():
    rules = "procedure split() gives number:\n    if roll d6 > 1: return 1\n    return split() + split()"
    found = odds("report heads = split()", rules)
    assert 0 < found.lost < 1e-10
    assert abs(found.results["heads"].mean - Fraction(5, 4)) < 1e-9


DOUBLING = (
    "procedure raise(pot: number) gives number:\n    if roll d2 == 2: return pot\n    return raise(pot * 2)"
)


@pytest.mark.parametrize(
    "lines",
    [
        "let pot = 1\nwhile roll d2 == 1: pot *= 2",
        "let pot = 1\nwhile pot > 0 and roll d2 == 1: pot *= 2",
        "let pot = raise(1)",
    ],
)
def test_an_error_in_the_negligible_rest_is_cut_off_with_it(lines):
    found = odds(f"{lines}\nreport won = pot", DOUBLING)
    assert (found.results["won"].outcomes[4], found.method) == (Fraction(1, 8), "truncated")
    assert found.lost < 1e-11


def test_work_that_runs_out_in_the_negligible_rest_leaves_enough_for_the_lines_after_it():
    lines = """
        let turns = 0
        let total = 0
        while turns < 100 and roll d10 == 1:
            turns += 1
            total = mod(total + roll d20, 50)
        report score = turns + total + roll d2
    """
    found = odds(lines, max_states=1000)
    assert found.method == "truncated"
    assert found.lost < 1e-11
    assert found.results["score"].outcomes[1] == Fraction(9, 10) / 2


def test_an_error_short_of_that_is_met():
    with pytest.raises(rondel.RondelError, match="limit"):
        odds("let pot = 1\nwhile roll d2 == 1: pot *= 1000\nreport won = pot")


@pytest.mark.parametrize("reported", ["armour", "rounds"])
@pytest.mark.parametrize("depth", [None, 200])
def test_paths_that_never_leave_a_loop_are_lost_and_the_loop_is_named(reported, depth):
    lines = f"""
        let armour: number = roll d6
        let health = 3
        let rounds = 0
        while health > 0:
            rounds += 1
            health -= max(0, roll d4 - armour)
        report figure = {reported}
    """
    found = odds(lines, depth=depth)
    assert 0 <= found.lost - Fraction(1, 2) < 1e-10
    if reported == "armour" and not depth:
        assert found.lost == Fraction(1, 2)
    assert found.never_ends.first_line.text == "while health > 0:"


def test_a_way_out_past_the_last_explosion_is_not_said_to_be_missing():
    found = odds("let tries = 1\nwhile roll d6! < 100: tries += 1\nreport needed = tries")
    assert (found.lost, found.never_ends) == (1, None)


def test_a_loop_keeps_a_number_that_only_a_later_count_reads():
    lines = """
        let target = roll d2 + 2
        let dice = roll 2d6
        repeat 2 times: dice = roll 2d6
        report hits = count(d in dice where d > target)
    """
    trial = rondel.loads(f"scenario Trial:{lines}").scenario()
    for shortcuts in ALL, ALL & ~Shortcut.POSTPONING:
        found = exact_odds(trial.rules.program, trial.symbol, shortcuts=shortcuts)
        assert found.results["hits"].mean == Fraction(3 + 2, 6)
