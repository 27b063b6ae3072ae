"""What exact odds promise beyond agreeing with play: short cuts at full size, honest cuts, and limits."""

from fractions import Fraction
from math import comb

import pytest

import rondel

UNIT = "kind unit:\n    health: number\n    luck: number\n"
CARDS = """
record card:
    rank: number
    suit: number

procedure deal(pile: deck of card, number) gives list of card:
    let left = pile
    return draw number from left

function pack() = joined([card(rank, suit) for suit in 1 to 4] for rank in 1 to 13)
"""


def odds(*lines, rules="", **options):
    body = "".join(f"    {line}\n" for line in lines)
    return rondel.loads(f"{rules}\nscenario Trial:\n{body}").scenario().odds(**options)


def refusal(*lines, **options):
    with pytest.raises(rondel.RondelError) as caught:
        odds(*lines, **options)
    return caught.value.diagnostics[0]


def test_counting_dice_does_not_list_them():
    lines = "let dice = roll 30d10", "report hits = count(die in dice where die >= 7)"
    found = odds(*lines, max_states=1000).results["hits"].outcomes
    assert found == {k: Fraction(comb(30, k) * 4**k * 6 ** (30 - k), 10**30) for k in range(31)}


def test_the_highest_card_is_followed_out_of_a_procedure():
    line = "report best = max(card.rank for card in deal(pack(), 13)) otherwise 0"
    found = odds(line, rules=CARDS, max_states=100).results["best"].outcomes
    assert found[13] == 1 - Fraction(comb(48, 13), comb(52, 13))


def test_suits_are_dropped_only_while_no_rule_reads_them():
    pair = "report pair = count(distinct(card.rank for card in deal(pack(), 2))) == 1"
    assert odds(pair, rules=CARDS, max_states=100).results["pair"].mean == Fraction(3, 51)
    suited = "report suited = count(distinct(card.suit for card in deal(pack(), 2))) == 1"
    assert odds(suited, rules=CARDS).results["suited"].mean == Fraction(12, 51)


def test_one_things_field_is_dropped_while_anothers_is_kept():
    lines = "let ann = unit", "let bob = unit", "bob.health = roll d1000", "ann.health = roll d6"
    found = odds(*lines, "report left = ann.health", rules=UNIT, max_states=10)
    assert found.results["left"].mean == Fraction(7, 2)


WAITING = "let tries = 1", "while roll d6 != 6: tries += 1", "report tries = tries"


def test_a_cut_loop_reports_what_it_lost_and_does_not_rescale():
    found = odds(*WAITING, depth=3)
    assert found.results["tries"].outcomes == {n: Fraction(5 ** (n - 1), 6**n) for n in (1, 2, 3)}
    assert (found.method, found.lost) == ("truncated", Fraction(5, 6) ** 3)


def test_an_endless_loop_is_followed_until_what_is_left_is_negligible():
    assert 0 < odds(*WAITING).lost < Fraction(1, 10**9)


def test_a_counted_loop_is_never_cut():
    found = odds("let heads = 0", "repeat 120 times: heads += roll d2 - 1", "report heads = heads", depth=5)
    assert found.method == "exact"
    assert found.results["heads"].outcomes[60] == Fraction(comb(120, 60), 2**120)


def test_a_cut_recursion_reports_what_it_lost():
    rules = "procedure open() gives number:\n    let face: number = roll d6\n"
    rules += "    if face == 6: face += open()\n    return face\n"
    found = odds("report total = open()", rules=rules, depth=2)
    assert found.lost == Fraction(1, 36)
    assert found.results["total"].outcomes[7] == Fraction(1, 36)


def test_a_refusal_on_a_rare_path_is_still_an_error():
    rules = 'procedure leap(length: number):\n    requires length < 100 else "Too far."\n'
    assert refusal("do leap(roll d100)", "report done = true", rules=rules).code == "refused"


def test_too_many_states_names_what_varies_and_points_to_sim():
    lines = "let wide: number = roll d100", "let tall: number = roll d100", "let deep: number = roll d2"
    problem = refusal(*lines, "report size = wide * tall * deep", max_states=1000)
    assert problem.code == "too-many-states"
    assert "`wide`" in problem.hint
    assert "rondel sim" in problem.hint


def test_many_things_are_refused_before_they_fill_memory():
    lines = "repeat 500 times:", "    let one = unit with luck = 1"
    problem = refusal(*lines, "report n = sum(x.luck for x in every unit)", rules=UNIT, max_states=100)
    assert problem.code == "too-many-states"


def test_only_choices_that_can_come_up_are_listed_as_assumed():
    rules = f"""{UNIT}
procedure rest(who: unit):
    who may nap: who.health += roll d4
    if who.luck > 0:
        who may gamble: who.health += roll d20
"""
    found = odds("let ann = unit", "do rest(ann)", "report health = ann.health", rules=rules)
    assert [assumed.choice for assumed in found.assumptions] == ["rest.nap"]


def test_lists_that_share_entries_cannot_grow_without_limit():
    lines = "let row = 1 to 100", "let sheet = [row for i in row]", "let block = [sheet for i in row]"
    assert "lists within lists" in refusal(*lines, 'report shown = "{block}"').message


def test_turns_without_chance_do_not_count_towards_the_depth():
    lines = "let turn = 0", "let face = 0", "while turn < 6:", "    turn += 1"
    found = odds(*lines, "    if turn == 5 + face: face = roll d2 * 10", "report face = face", depth=2)
    assert (found.method, found.results["face"].mean) == ("exact", 15)
