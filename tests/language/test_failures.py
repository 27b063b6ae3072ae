"""Rules that pass the check and go wrong in play. `# here` marks the place, `# also` the others involved."""

from textwrap import dedent, indent

import pytest

from rondel import api

GAME = """
kind unit:
    health: number = 10
    pile: deck of number = [1, 2]

table band by number gives number:
    1 to 3: 1

procedure hit(who: unit) gives number:
    requires who.health > 0 else "{who} is down."
    value damage = 1
    step throw gives amount = damage
    who may dodge: amount = 0
    who chooses spot from [1, 2]
    return amount * spot
"""


def failure(lines, rules=""):
    """The one problem of a test made of `lines`, once its places are found to be the marked ones."""
    text = f'{GAME}\n{dedent(rules)}\ntest "it":\n    let ann = unit\n{indent(dedent(lines), "    ")}\n'
    (result,) = api.loads(text).test()
    (problem,) = result.problems

    def marked(mark):
        return {number for number, line in enumerate(text.split("\n"), 1) if line.endswith(mark)}

    assert {problem.span.line} == marked("# here") or not marked("# here")
    assert marked("# also") <= {label.span.line for label in problem.labels}
    return problem


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        ("let x = 1 / (ann.health - 10)  # here", "arithmetic", "zero"),
        ("let x = mod(1, 0)  # here", "arithmetic", "zero"),
        ("ann.health /= 0 rounded down  # here", "arithmetic", "zero"),
        ("let x = root(-ann.health)  # here", "arithmetic", "-10"),
        ("let x = [1, 2][0]  # here", "no-entry", "no entry 0"),
        ("let x = [1, 2]\nx[3] = 1  # here", "no-entry", "no entry 3"),
        ("let x = draw 3 from ann.pile  # here", "no-entry", "draws 3"),
        ("let x = draw (-1) from ann.pile  # here", "no-entry", "draws -1"),
        ("let x = band[ann.health]", "table-gap", "no row for 10"),
        ("ann chooses x from 2 to 1  # here", "no-options", "nothing to choose"),
        ("ann.health = 0\nlet x = hit(ann)  # also", "refused", "ann is down"),
        ("let x = roll dice(1, 0 * ann.health)  # here", "bad-dice", ""),
        ("let x = 2\nwhile true: x *= x  # here", "limit", "size of a number"),
        ("let x = 2\nrepeat 100 times: x += x  # here", "limit", "size of a number"),
        ("let x = [1]\nwhile true: x += x  # here", "limit", "entries"),
        ('let x = "a"\nrepeat 20 times: x = "{x}{x}"  # here', "limit", "10,000"),
        ("let x = roll (ann.health * 1000)d6  # here", "limit", "dice"),
        ("while true:\n    let bob = unit", "limit", "things"),
        ("while true:\n    let x = sum(1 to 9000 + ann.health)", "limit", "steps"),
    ],
)
def test_a_fault_in_play_is_located(lines, code, words):
    problem = failure(lines)
    assert problem.code == code
    assert words in problem.message


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("rolls 1, 5  # here\nlet x = roll d6", "rolls 5, which the rules never used"),
        ("draws 2  # here", "draws 2, which the rules never used"),
        ("picks hit.spot = 2  # here", "never used"),
        ("rolls 1\nlet x = roll 2d6  # here", "need a d6"),
        ("let x = roll d6  # here\nrolls 1", "need a d6"),
        ("let x = draw from ann.pile  # here", "need a card"),
        ("rolls 7  # also\nlet x = roll d6  # here", "cannot show 7"),
        ("draws 1, 1  # also\nlet x = draw 2 from ann.pile  # here", "no 1 left"),
        ("picks spot = 3  # also\nlet x = hit(ann)", "no answer"),
        ("picks dodge = false\nlet x = hit(ann) + hit(ann)", "more often"),
    ],
)
def test_a_script_is_used_up_exactly(lines, words):
    problem = failure(lines)
    assert problem.code == "script"
    assert words in problem.message


@pytest.mark.parametrize(
    "claim",
    [
        "ann.health == 9",
        "Keen fired",
        "Always fired 2 times",
        "Always did not fire",
        "hit(ann) refused",
        'hit((unit with health = 0)) refused "asleep"',
    ],
)
def test_a_false_claim_fails(claim):
    rules = "tag Keen on unit:\n    hit.damage += 1\nrule Always:\n    hit.damage += 1"
    assert failure(f"let x = hit(ann)\nexpect {claim}  # here", rules).code == "expectation"


@pytest.mark.parametrize("claim", ["mean(x) == 3", "chance(x > 3) == 1 / 3"])
def test_a_false_claim_about_odds_fails(claim):
    assert failure(f"let x = roll d6\nexpect {claim}  # here").code == "expectation"


def test_a_false_claim_shows_what_was_found():
    problem = failure("expect ann.health + 7 == 9")
    assert "17" in " ".join([str(problem), *(label.message for label in problem.labels)])


@pytest.mark.parametrize(
    "rule", ["hit.damage = {}", "hit.damage is always {}", "instead of hit.throw: amount = {}"]
)
def test_rules_that_disagree_are_both_shown(rule):
    rules = f"tag One on unit:\n    {rule.format(1)}  # also\ntag Two on unit:\n    {rule.format(2)}  # also"
    problem = failure("let x = hit((unit with tags = [One, Two]))", rules)
    assert problem.code == "clash"
    assert "One and Two" in problem.message


@pytest.mark.parametrize("rule", ["hit.damage = X", "instead of hit.throw: amount = X"])
def test_copies_of_one_tag_that_disagree_clash(rule):
    problem = failure("let x = hit((unit with tags = [Set 1, Set 2]))", f"tag Set X on unit:\n    {rule}")
    assert problem.code == "clash"


def test_a_fault_shows_the_chain_that_led_to_it():
    rules = """
        function share(amount: number, parts: number) = floor(amount / parts)  # here
        tag Split X on unit:
            after hit.throw:
                amount = share(amount, X)  # also
        procedure fight(who: unit):
            who.health -= hit(who)  # also
    """
    assert failure("give Split 0 to ann\ndo fight(ann)  # also", rules).code == "arithmetic"


def test_reading_a_tag_that_is_absent_is_an_error():
    problem = failure("let x = ann[Worn].uses  # here", "tag Worn on unit:\n    uses: number = 0")
    assert "no Worn" in problem.message


@pytest.mark.parametrize(
    ("rules", "line"),
    [
        ("function deeper(n: number) gives number = deeper(n + 1)", "let x = deeper(1)"),
        ("function reach(who: unit) = 1\nrule Long:\n    reach += reach(who)", "let x = reach(ann)"),
        ("procedure again():\n    do again()", "do again()"),
    ],
)
def test_endless_recursion_meets_a_limit(rules, line):
    assert failure(line, rules).code == "limit"


@pytest.mark.parametrize("dice", ["d1!", "d6rr<7", "d6!>0", "d6r1"])
def test_dice_that_never_settle_or_are_ambiguous_are_located_errors(dice):
    with pytest.raises(api.RondelError) as caught:
        api.loads(f"scenario Throw:\n    report total = roll {dice}").scenario().run(1)
    assert caught.value.diagnostics[0].span.line == 2


@pytest.mark.parametrize(
    ("rules", "written", "meant"),
    [
        ("tag Keen on unit:\n    hit.damage += who.helth", "helth", "health"),
        ("tag Keen on unit:\n    hit.damge += 1", "damge", "damage"),
        ("tag Keen on unit:\n    hit.damage += woh.health", "woh", "who"),
        ("rule Old Mud:\n    hit.damage += 1\ndisable Old Mod", "Old Mod", "Old Mud"),
    ],
)
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_a_misspelling_is_located_and_mended(rules, written, meant, start, tmp_path):
    path = tmp_path / "game.rules"
    path.write_text(start + rules + GAME, encoding="utf-8")
    (problem,) = api.validate(path)
    assert rules.split("\n")[problem.span.line - 1].index(written) + 1 == problem.span.column
    assert meant in problem.hint


def test_a_byte_order_mark_takes_up_no_column(tmp_path):
    path = tmp_path / "game.rules"
    path.write_text("\ufeffkind blade is wepon\nkind weapon\n", encoding="utf-8")
    (problem,) = api.validate(path)
    assert (problem.span.line, problem.span.column) == (1, 15)


def test_a_ranking_that_goes_round_is_an_error():
    ranked = "tag {} on unit:\n    follows {}\n    after hit.throw: amount += 1\n"
    with pytest.raises(api.RondelError) as caught:
        api.loads(GAME + ranked.format("One", "Two") + ranked.format("Two", "One"))
    assert "One" in str(caught.value) and "Two" in str(caught.value)


@pytest.mark.parametrize(
    "lines",
    [
        "let pal = first(every unit)\nann.health = pal.health",
        "let pal = first(every unit)\nif pal != none:\n    repeat 2 times:\n"
        "        ann.health += pal.health\n        pal = none",
        "let same = ann\nif ann.pal != none:\n    same.pal = none\n    ann.health = ann.pal.health",
        "if ann.pal != none: ann.health = hit(ann) + ann.pal.health",
    ],
)
def test_what_may_have_become_none_is_refused_before_play(lines):
    with pytest.raises(api.RondelError, match="may be none"):
        failure(lines, "extend kind unit:\n    pal: unit or none")


@pytest.mark.parametrize("claim", ["not can pick(ann, 3)", "pick(ann, 3) refused"])
def test_a_from_list_is_no_requirement_and_a_failed_test_says_so(claim):
    problem = failure(f"expect {claim}", "action pick(who: unit, n: number from 1 to 2): who.health = n")
    assert "`requires n in 1 to 2 else" in problem.hint


def test_a_record_on_a_die_names_its_fields():
    rules = "record pips:\n    good: number = 0\n    bad: number = 0\ndie fate: pips(), pips(bad = 2)"
    problem = failure("rolls pips(1)\nlet thrown = roll fate", rules)
    assert problem.message == "The next roll is a d{fate}, which cannot show pips(good = 1)."
