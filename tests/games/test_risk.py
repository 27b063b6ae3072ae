"""A long Risk battle, against a Markov chain worked out directly."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

from rondel import api

BATTLE = Path(__file__).parents[2] / "examples" / "risk" / "battle.rules"


@cache
def pairs_won(attack, defence):
    ways = Counter()
    for dice in product(range(6), repeat=attack + defence):
        pairs = zip(sorted(dice[:attack], reverse=True), sorted(dice[attack:], reverse=True), strict=False)
        ways[sum(mine > theirs for mine, theirs in pairs)] += 1
    return {won: Fraction(count, ways.total()) for won, count in ways.items()}


@cache
def captured(attackers, defenders):
    if not attackers or not defenders:
        return int(attackers > 0)
    pairs = min(attackers, defenders, 2)
    return sum(
        chance * captured(attackers - (pairs - won), defenders - won)
        for won, chance in pairs_won(min(attackers, 3), min(defenders, 2)).items()
    )


def test_thirty_against_thirty_is_exact():
    odds = api.load(BATTLE).scenario(values={"attackers": 30, "defenders": 30}).odds()
    assert (odds.method, odds.results["captured"].mean) == ("exact", captured(30, 30))
