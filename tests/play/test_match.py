"""Questions, answers, state and story. The expected values follow from `yard.rules`."""

from fractions import Fraction

import pytest

import rondel
from play.table import pick, seen, sheet, story, texts, yard
from rondel import RondelError, UsageError
from rondel.base import limits

STRIKE = "Strike Bob with Sabre"


def toe_to_toe(more="", **how):
    return yard(more).scenario(values={"apart": 1}).match(1, **{"players": "Ann"} | how)


# ---------------------------------------------------------------- questions


def test_a_question_lists_plans_by_action_and_target_with_the_tactics_pick_as_its_default():
    question = toe_to_toe().question
    assert (question.kind, question.who.name, question.text) == ("choice", "Ann", "What does Ann do?")
    assert [(each.text, each.action, each.target and each.target.name) for each in question.options] == [
        (STRIKE, "Strike", "Bob"),
        ("Walk", "Walk", None),
        ("Wait", None, None),
    ]
    assert question.default == (0,)


@pytest.mark.parametrize(
    ("players", "asked"),
    [((), "Ann Bob"), ("bob", "Bob"), ("HOME", "Ann"), (["away", "Ann"], "Ann Bob")],
)
def test_people_play_the_sides_and_things_that_they_name(players, asked):
    match, who = yard().scenario().match(1, players=players), set()
    while match.question:
        who.add(match.question.who.name)
        match.answer()
    assert who == {each.thing.name for each in match.state().sheets if each.is_yours} == set(asked.split())


def test_a_name_that_nobody_has_is_refused_with_those_that_there_are():
    with pytest.raises(UsageError, match=r"(?s)Nobody here is called `Zed`.*Name home, away, Ann or Bob"):
        yard().scenario().match(1, players="Zed")


def test_a_routine_choice_is_asked_only_on_request():
    assert toe_to_toe().question.name == "turn.next"
    match = toe_to_toe(ask_all=True)
    assert match.question.text == "Does Ann breathe?"
    assert story(pick(match, "Yes")) == ["Ann takes a breath."]


def test_a_roll_says_who_rolls_what_for_and_what_is_needed():
    match = pick(toe_to_toe(own_dice=True), STRIKE)
    assert (match.question.text, match.question.hint) == ("Ann rolls 1d6 to hit.", "5 or more")
    pick(match, "5").answer([1, 1])
    assert story(match)[:3] == [
        "Ann rolls d6 to hit: 5 (needs 5 or more).",
        "Ann rolls 2d2 for strike (throw): [2, 2] = 4.",
        "Bob takes 3.",
    ]
    assert match.story[2].tags == ("Keen",)
    assert (match.question, match.results) == (None, {"ann_wounds": 0, "bob_wounds": 3})


def test_a_draw_takes_each_card_once():
    rules = "state pile: deck of number = [4, 5, 6]\nscenario Cut:\n    report total = sum(draw 2 from pile)"
    match = rondel.loads(rules).scenario().match(1, own_dice=True)
    with pytest.raises(UsageError, match="twice"):
        match.answer([0, 0])
    match.answer([2, 0])
    assert match.results == {"total": 10}


@pytest.mark.parametrize("picked", [3, -1, True, "1", 1.0, [], [0, 1], [None]])
def test_a_wrong_answer_leaves_the_match_as_it_was(picked):
    match = toe_to_toe()
    before = seen(match)
    with pytest.raises(UsageError):
        match.answer(picked)
    assert seen(match) == before


def test_so_does_an_answer_that_the_rules_fail_on():
    match = toe_to_toe("rule Faulty:\n    after strike: who.wounds += floor(1 / who.wounds)")
    before = seen(match)
    with pytest.raises(RondelError, match="zero"):
        match.answer(0)
    assert seen(match) == before


def test_there_is_no_undo_before_the_start_and_no_answer_after_the_end():
    match = toe_to_toe()
    with pytest.raises(UsageError, match="nothing to undo"):
        match.undo()
    start = seen(match)
    match.auto()
    with pytest.raises(UsageError, match="over"):
        match.answer()
    match.undo()
    assert seen(match) == start


# ---------------------------------------------------------------- moves


@pytest.mark.parametrize("style", ["square", "orthogonal", "hex", "gridless"])
def test_a_move_is_one_answer_and_ends_where_it_was_told_to(style):
    match = yard(f"replace setting map: map_style = {style}").scenario().match(1, players="Ann")
    spaces = [option.space for option in pick(match, "Walk").question.options]
    assert match.state().map.grid == style.replace("orthogonal", "square")
    assert spaces[0] == (2, 0)
    assert (0, 1) not in spaces  # The post is there.
    assert ((2, 2) in spaces) == (style == "square")
    for at, space in enumerate(spaces):
        match.answer(at)
        assert story(match)[0] == f"Ann walks to {space}."
        match.undo()


def test_where_the_tactics_would_go_is_known_before_the_move_is_picked():
    match = yard().scenario().match(1, players="Ann")
    before = seen(match)
    assert [match.destination(at) and match.destination(at).space for at in (0, 1)] == [(2, 0), None]
    assert seen(match) == before


# ---------------------------------------------------------------- looking


def test_a_refused_action_says_why():
    match = yard().scenario().match(1, players="Ann")
    assert {each.action: each.reason for each in match.refusals()} == {
        "Strike": "Bob is too far off.",
        "Rest": "There is nothing to mend.",
    }


def test_the_state_is_data():
    state = toe_to_toe().state()
    assert state.rows == {"Round": "1"}
    assert [(each.thing.name, each.side, each.rows) for each in state.sheets] == [
        ("Ann", "home", {"Wounds": "0 of 3", "Holds": "Sabre (Keen)"}),
        ("Bob", "away", {"Wounds": "0 of 3", "Holds": "Sabre"}),
    ]
    assert {each.spaces: (each.towards, each.mark) for each in state.map.markers} == {
        ((0, 0),): ((1, 0), None),
        ((1, 0),): ((1, 0), None),
        ((0, 1),): (None, "#"),
    }


def test_a_preview_is_exact_where_there_are_few_paths_and_follows_the_state():
    def figures(match):
        hit, harm, back, runs = match.preview(0)
        return hit.value, harm.value, back.value, runs

    match = toe_to_toe()
    assert figures(match) == (Fraction(1, 3), Fraction(2, 3), 0, None)
    assert match.preview(1) is None
    match.overrule("give Dazed to Ann")
    match.overrule("take Keen from Ann's Sabre")
    assert figures(match) == (Fraction(1, 6), Fraction(1, 6), 0, None)


def test_a_blow_that_is_cancelled_is_no_hit():
    hit, harm, *_ = toe_to_toe("rule Luck:\n    before land when roll d2 == 1: cancel").preview(0)
    assert (hit.value, harm.value) == (Fraction(1, 6), Fraction(1, 3))


def test_harm_is_unknown_in_a_game_that_never_tells_core_of_it_unless_a_step_says():
    def harm(more):
        rules = yard(more, "    do harmed(foe, damage)\n", "")
        return rules.scenario(values={"apart": 1}).match(1).preview(0).harm

    assert harm("") is None
    assert harm("display of strike.wound:\n    harms = foe\n    amount = damage").value == Fraction(2, 3)


def test_with_many_paths_it_is_sampled_and_says_so():
    match = yard("", "roll 2d2", "roll 10d6").scenario(values={"apart": 1}).match(1)
    hit, harm, _, runs = match.preview(0)
    assert (runs, hit.is_sampled, harm.is_sampled) == (400, True, True)
    assert abs(hit.value - Fraction(1, 3)) < 1.5 * hit.margin < 0.08
    assert abs(harm.value - Fraction(35 - 2 + 1, 3)) < 1.5 * harm.margin < 3


def test_a_line_of_the_story_opens_to_the_rules_of_its_action():
    match = pick(toe_to_toe(own_dice=True), STRIKE, "6")
    match.answer([0, 0])
    events = match.explain(story(match).index("Bob takes 1."))
    assert [(each.rule, each.before, each.after) for each in events if each.rule == "Keen"] == [
        ("Keen", "0", "1")
    ]
    assert [each.text for each in events if each.kind == "roll"] == ["d6", "2d2"]


# ---------------------------------------------------------------- overrules


def test_the_gm_sets_a_field_and_gives_a_tag_and_each_can_be_undone():
    match = toe_to_toe()
    start = seen(match)
    match.overrule("ann.wounds = 2")
    match.overrule("give Dazed to Bob for 1 turn")
    assert (sheet(match, "Ann").rows["Wounds"], sheet(match, "Bob").tags) == ("2 of 3", ("Dazed for 1 turn",))
    assert "Rest" in texts(match)
    assert story(match)[0] == "The GM rules: ann.wounds = 2"
    pick(match, "Wait")
    assert sheet(match, "Bob").tags == ()
    for _ in range(3):
        match.undo()
    assert seen(match) == start


def test_an_overrule_that_changes_nothing_says_so():
    match = toe_to_toe()
    match.overrule("take Dazed from Ann")
    assert story(match)[-1] == "That changes nothing."


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Ann.wound = 1", "wounds"),
        ('Ann.wounds = "many"', "number"),
        ("Anne.wounds = 1", "Did you mean `Ann`"),
        ("give Dazed to Zed", "Those here are Ann and Bob"),
        ("give Dazd to Ann", "Dazed"),
        ("give Keen to Ann", "blade"),
        ("take Keen from Sabre", "ann's sabre"),
        ("do rest(Ann)", "give TAG to NAME"),
        ("hello there", "give TAG to NAME"),
        ("", "one line"),
        ("Ann.wounds = 1\nBob.wounds = 1", "one line"),
        ("Ann.wounds = count(go_along(Ann, []))", "Write the value itself"),
        ("Ann.wounds = floor(1 / Bob.wounds)", "zero"),
        ("Ann.wounds = " + "1" * 10_000, "10,000"),
    ],
    ids=lambda text: text[:30],
)
def test_an_overrule_is_checked_like_a_rule(line, said):
    match = toe_to_toe()
    before = seen(match)
    with pytest.raises(RondelError) as caught:
        match.overrule(line)
    assert said in str(caught.value)
    assert seen(match) == before


def test_the_gm_changes_an_earlier_roll_and_undo_brings_back_all_that_followed_it():
    match = pick(toe_to_toe(own_dice=True), STRIKE, "1", "Wait")
    before = seen(match)
    match.reopen(0)
    pick(match, "6")
    assert story(match) == ["The GM changes the next roll.", "Ann rolls d6 to hit: 6 (needs 5 or more)."]
    match = yard().resume(match.save())
    match.undo()
    assert seen(match) == before
    with pytest.raises(UsageError, match="not a roll"):
        match.reopen(1)


# ---------------------------------------------------------------- displays


def test_a_game_that_declares_nothing_has_plain_questions_sheets_and_story():
    rules = rondel.loads("""
enum spot: left_arm, head
kind boxer:
    hit_points: number = 5
action jab(who: boxer, foe: boxer from [each in every boxer where each != who], spot):
    foe.hit_points -= 2 if spot == head else 1
scenario Bout:
    let red = boxer with name = "Red"
    let blue = boxer with name = "Blue"
    red chooses next from every action of red
    do next
    report left = blue.hit_points
""")
    match = rules.scenario().match(1)
    assert texts(match) == ["Jab Blue spot left arm", "Jab Blue spot head"]
    assert (match.state().map, sheet(match, "Blue").rows) == (None, {"Hit points": "5"})
    assert match.preview(0)[:3] == (None, None, None)
    match.answer(1)
    assert story(match) == ["Red: Jab Blue spot head.", "Blue's hit points: 5 to 3."]


def test_homebrew_outweighs_a_pack_and_its_first_line_that_holds_counts():
    brew = """use yard
display of duellist:
    "Wounds" = "none" when this.team == home
    "Mood" = "grim"
scenario Mine:
    let ann = duellist with name = "Ann"
    let bob = duellist with name = "Bob", team = away
    do turn(ann)
"""
    rules = rondel.loads({"yard.rules": yard().pack.sources[0].text, "brew.rules": brew}, "brew.rules")
    assert [each.rows for each in rules.scenario("Mine").match(1).state().sheets] == [
        {"Wounds": wounds, "Holds": "Sabre", "Mood": "grim"} for wounds in ("none", "0 of 3")
    ]


def test_a_line_about_what_homebrew_has_replaced_gives_way_in_silence():
    brew = """use yard
replace action strike(who: duellist with blade, foe: duellist from foes(who)) is deed:
    step aim gives die = roll d8
    value needed = 0
    value damage = sum(die)
    do land(foe, damage)
"""
    rules = rondel.loads({"yard.rules": yard().pack.sources[0].text, "brew.rules": brew}, "brew.rules")
    match = pick(rules.scenario("Duel").match(1, own_dice=True), STRIKE)
    assert (match.question.text, match.question.hint) == ("Ann rolls 1d8 to hit.", None)
    assert [*rules.diagnostics, *match.problems] == []


def test_display_is_still_a_name():
    rules = """kind display:
    display: number = 2
procedure show(display):
    display.display += 1
scenario Try:
    let display = display
    do show(display)
    report shown = display.display
display of display:
    "Shown" = this.display
"""
    match = rondel.loads(rules).scenario().match(1)
    assert (match.results, match.state().sheets[0].rows) == ({"shown": 3}, {"Shown": "3"})


def test_a_line_that_fails_is_a_warning_and_the_fight_goes_on():
    match = toe_to_toe('display of walk:\n    name = "Go {1 / who.wounds}"')
    assert "Walk" in texts(match)
    assert [(each.severity, each.code) for each in match.problems] == [("warning", "arithmetic")]
    match.overrule("Ann.wounds = 1")
    assert "Go 1" in texts(match)


def test_an_endless_line_costs_the_fight_nothing_and_is_given_up(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 200_000)
    endless = "function spin() gives number:\n    let n = 0\n    while n == 0: n *= 2\n    return n\n"
    match = toe_to_toe(endless + 'display of piece:\n    "Spin" = spin()')
    match.state()
    assert match.state().rows == {"Round": "1"}
    assert sheet(match, "Ann").rows == {"Wounds": "0 of 3", "Holds": "Sabre (Keen)"}
    assert [each.code for each in match.problems] == ["limit"]
    match.auto()
    assert match.results == yard().scenario(values={"apart": 1}).run(1).results
