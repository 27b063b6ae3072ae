"""A call's answer that is rolled late, and programs that are only just unfit for that."""

from fractions import Fraction
from textwrap import dedent, indent

import pytest

import rondel
from generated.agreement import assert_odds_agree
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.odds.results import exact_odds

RULES = """
state hurt = 0

procedure blow(sides: number) gives number or none:
    let die: number = roll d(sides)
    if die == 1: return none
    return die + hurt

procedure tiring(sides: number) gives number:
    let die: number = roll d(sides)
    hurt += die
    return die
"""
CASES = {
    "what the call read is changed before it is rolled": """
        let a = blow(3) otherwise 0
        let b = blow(4)
        hurt += a
        let n = hurt * (b otherwise 1)""",
    "only one branch makes the call": """
        let a = blow(3) otherwise 0
        let b: number or none = 7
        if a == 2: b = blow(4)
        hurt += a
        let n = hurt * (b otherwise 1)""",
    "the call changes something": """
        let a = blow(3) otherwise 0
        let b = tiring(3)
        hurt *= a
        let n = hurt * 10 + b""",
    "a line between may set it": """
        let a = blow(3) otherwise 0
        let b = blow(4)
        if a == 2: b = none
        let n = b otherwise 1""",
    "a line between may leave": """
        let b: number or none = none
        repeat 2 times:
            let a = blow(3) otherwise 0
            b = blow(4)
            if a == 2: stop
            hurt += b otherwise 1
        let n = hurt * (b otherwise 1)""",
}


def scenario(lines):
    lines = indent(f"{dedent(lines)}\nreport result = n", "    ")
    return rondel.loads(f"{RULES}\nscenario Trial:\n{lines}\n").scenario()


@pytest.mark.parametrize("name", CASES)
def test_the_odds_are_those_of_every_path(name):
    assert assert_odds_agree(scenario(CASES[name]), 2000)


def test_two_wide_answers_are_not_held_at_once():
    both = scenario("""
        let a = blow(100)
        let b = blow(100)
        if (a otherwise 0) > 50: hurt += 1
        let n = hurt + (1 if (b otherwise 0) > 75 else 0)""")

    def solve(shortcuts):
        return exact_odds(both.rules.program, both.symbol, max_states=1000, shortcuts=shortcuts)

    assert solve(ALL).results["result"].mean == Fraction(1, 2) + Fraction(1, 4)
    with pytest.raises(rondel.RondelError, match="states"):
        solve(ALL & ~Shortcut.LATE_ANSWERS)
