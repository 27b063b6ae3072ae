"""What one pack can do to another without editing it."""

from textwrap import dedent, indent

import pytest

from rondel import api

BASE = """
enum spot: legs, head
setting start = 1

table cover by spot gives number:
    legs: 1
    head: 2

kind unit:
    guard: number per spot = 1

unit Guard
unit Brute:
    tags Brutal

function half(amount: number) = floor(amount / 2)

procedure damage(who: unit) gives number:
    value amount = start
    step settle gives total = amount
    return total

procedure halved() gives number:
    return half(9)

tag Brutal on unit:
    damage.amount += 2

tag Doubled on unit:
    after damage.settle: total *= 2

die boost: 0, 2

procedure dawn()
procedure dusk()

duration day:
    counts after dusk

tag Blessed X on unit:
    action pray(who: unit):
        who.guard[head] += X

procedure devotions(who: unit):
    if can pray(who): do pray(who)
"""


@pytest.fixture
def load(tmp_path):
    """Loads a pack that uses the given ones, with one test made of `lines`."""

    def load(rules, lines, **others):
        test = f'test "it":\n{indent(dedent(lines), "    ")}'
        packs = {name: f"use base\n{dedent(text)}" for name, text in others.items()}
        packs |= {"base": BASE, "mine": f"use {', '.join(['base', *others])}\n{dedent(rules)}\n{test}"}
        for name, text in packs.items():
            (tmp_path / name).mkdir()
            (tmp_path / name / "pack.toml").write_text(f'name = "{name}"\nversion = "1.0.0"\n')
            (tmp_path / name / "main.rules").write_text(text)
        return api.load(tmp_path / "mine")

    return load


def assert_passes(rules):
    assert [[str(problem) for problem in result.problems] for result in rules.test()] == [[]]


@pytest.mark.parametrize(
    ("rules", "claim"),
    [
        ("extend kind unit:\n    luck: number = 3", "(Brute).luck == 3"),
        ("extend kind unit:\n    guard = 4", "sum((Brute).guard) == 8"),
        ("extend unit Guard:\n    tags Brutal", "damage(Guard) == 3"),
        (
            "extend enum spot: tail\nextend table cover:\n    tail: 7",
            "sum((Guard).guard) == 3 and cover[tail] == 7 and tail > head",
        ),
        ("extend table cover:\n    head: 9", "cover[head] == 9 and cover[legs] == 1"),
        ("extend tag Brutal:\n    damage.amount *= 10", "damage(Brute) == 30"),
        ("replace tag Brutal on unit:\n    damage.amount += 5", "damage(Brute) == 6"),
        ("replace setting start = 10", "damage(Brute) == 12"),
        ("replace function half(amount: number) = ceil(amount / 2)", "halved() == 5"),
        ("replace unit Brute:\n    guard = 0", "damage(Brute) == 1"),
        ("replace table cover by spot gives number:\n    legs, head: 0", "cover[head] == 0"),
        (
            "replace procedure damage(who: unit) gives number:\n"
            "    value amount = 100\n    step settle gives total = amount\n    return total",
            "damage(Brute) == 102",
        ),
        ("disable Brutal", "damage(Brute) == 1"),
    ],
)
def test_a_pack_changes_its_base(load, rules, claim):
    assert_passes(load(rules, f"expect {claim}"))


def test_two_packs_may_have_a_tag_of_one_name(load):
    other = "tag Brutal on unit:\n    damage.amount += 10"
    lines = """
        expect damage((unit with tags = other.Brutal)) == 11
        expect damage((unit with tags = [base.Brutal, other.Brutal])) == 13
    """
    assert_passes(load("", lines, other=other))


def test_a_name_that_two_packs_declare_must_be_qualified(load):
    keen = "tag Keen on unit:\n    damage.amount += 1"
    with pytest.raises(api.RondelError, match=r"left\.Keen.*right\.Keen"):
        load("", "let it = Guard\nexpect it has Keen", left=keen, right=keen)


@pytest.mark.parametrize(("ranking", "total"), [("follows", 7), ("precedes", 12)])
def test_a_third_pack_ranks_two_strangers(load, ranking, total):
    other = "tag Plus on unit:\n    after damage.settle: total += 5"
    claim = f"expect damage((unit with tags = [Plus, Doubled])) == {total}"
    assert_passes(load(f"extend tag Plus:\n    {ranking} Doubled", claim, other=other))


def test_unranked_rules_run_by_pack_before_name(load):
    other = "tag Added on unit:\n    after damage.settle: total += 5"
    assert_passes(load("", "expect damage((unit with tags = [Added, Doubled])) == 7", other=other))


RIVALS = {"left": "replace setting start = 2", "right": "replace setting start = 3"}


def test_two_replacements_clash(load):
    with pytest.raises(api.RondelError, match="start"):
        load("", "expect start > 0", **RIVALS)


def test_a_pack_that_uses_both_settles_it(load):
    assert_passes(load("replace setting start = 4", "expect damage(Guard) == 4", **RIVALS))


def test_an_override_of_a_renamed_rule_suggests_the_new_name(load):
    with pytest.raises(api.RondelError, match=r"main\.rules:2:.*`Brutal`"):
        load("replace tag Brutall on unit:\n    damage.amount += 5", "expect start > 0")


def test_a_private_variable_cannot_be_touched(load):
    other = "procedure secret() gives number:\n    let hidden = 1\n    return hidden"
    with pytest.raises(api.RondelError, match="hidden"):
        load("rule Spy:\n    secret.hidden += 1", "expect start > 0", other=other)


PRAYS = "let monk = unit with tags = Blessed 2\ndo devotions(monk)\n"
TENFOLD = "replace action pray(who: unit):\n    who.guard[head] += 10 * X"
HUNDREDFOLD = (
    "replace tag Blessed X on unit:\n    action pray(who: unit):\n        who.guard[head] += 100 * X"
)


@pytest.mark.parametrize(
    ("earlier", "later", "guard"),
    [
        ("", "", 3),
        ("", TENFOLD, 21),
        ("", HUNDREDFOLD, 201),
        (TENFOLD, HUNDREDFOLD, 201),
        (HUNDREDFOLD, TENFOLD, 21),
        (TENFOLD, "disable Blessed", 1),
    ],
)
def test_the_later_pack_says_what_a_granted_action_does(load, earlier, later, guard):
    assert_passes(load(later, f"{PRAYS}expect monk.guard[head] == {guard}", earlier=earlier))


def test_an_extension_grants_an_action_that_sees_the_letters(load):
    rules = "extend tag Blessed:\n    action fast(who: unit):\n        who.guard[legs] -= X"
    assert_passes(load(rules, f"{PRAYS}do fast(monk)\nexpect monk.guard[legs] == -1"))


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("replace tag Blessed X on unit", "no longer grants `pray`"),
        ("replace die boost: legs, head", "each face to be a number"),
        ('replace duration day:\n    "Endless."', "Nothing counts a day"),
    ],
)
def test_a_replacement_that_breaks_its_base_is_blamed(load, rules, words):
    with pytest.raises(api.RondelError) as raised:
        load(rules, "expect true")
    [problem] = raised.value.diagnostics
    assert words in problem.message
    assert problem.span.text in rules and "mine" in problem.span.source.path


def test_a_replaced_die_is_rolled_by_its_name(load):
    assert_passes(load("replace die boost: 3, 5", "expect mean(roll 2d{boost}) == 8"))


@pytest.mark.parametrize(("change", "left"), [("replace", "has"), ("extend", "has no")])
def test_a_pack_says_what_else_counts_a_duration(load, change, left):
    lines = "let monk = unit\ngive Brutal to monk for 2 days\ndo dusk()\ndo dawn()\n"
    lines += f"expect monk {left} Brutal\ndo dawn()\nexpect monk has no Brutal"
    assert_passes(load(f"{change} duration day:\n    counts after dawn", lines))


@pytest.mark.parametrize(
    ("amount", "foreseen"),
    [
        ("floor(6 / 2)", 4),
        ("half(6)", 4),
        ("floor(6 / who.guard[legs])", 1),
        ("share(who)", 1),
        ("[1, 2][who.guard[legs]]", 1),
        ("who[Notched].notches", 1),
    ],
)
def test_a_rule_that_may_count_on_a_requirement_is_not_foreseen(load, amount, foreseen):
    rules = f"""
        function share(who: unit) = mod(6, who.guard[legs])

        tag Notched on unit:
            notches: number = 0

        tag Shared on unit:
            damage requires who.guard[legs] > 0 else "Nothing to share."
            damage.amount += {amount}
    """
    lines = f"expect foreseen(damage((unit with guard = 0, tags = Shared)).amount, 1) == {foreseen}"
    assert_passes(load(rules, lines))
