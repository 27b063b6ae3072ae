"""Undo, saving and resuming."""

import json
import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from play.table import SIDES, at_random, look, pick, seen, skirmish, story, yard
from rondel import RondelError
from rondel.base import limits

MOVES = st.lists(
    st.tuples(
        st.sampled_from(["answer"] * 4 + ["default"] * 3 + ["undo"] * 2 + ["resume", "look", "gm", "change"]),
        st.integers(0, 999),
    ),
    min_size=8,
    max_size=40,
)


def assert_any_mix_is_the_straight_play(scenario, overrule, seed, how, moves):
    """`kept` is what has been done and not undone, which a fresh match then does with no detour."""
    match, kept = scenario.match(seed, **how), []
    for move, number in moves:
        whim, rolls = (
            random.Random(number),
            [at for at, line in enumerate(match.story) if line.kind == "roll"],
        )
        calls = []
        if move == "undo" and kept:
            match.undo()
            kept.pop()
        elif move == "resume":
            match = scenario.rules.resume(match.save())
        elif move == "change" and rolls:
            match.reopen(line := whim.choice(rolls))
            match.answer(faces := at_random(match.question, whim))
            kept.append([("reopen", line), ("answer", faces)])
        elif match.question and move == "look":
            look(match)
        elif match.question and move == "gm":
            calls = [("overrule", overrule(match, whim))]
        elif match.question:
            calls = [("answer", at_random(match.question, whim) if move == "answer" else None)]
        for name, given_to in calls:
            getattr(match, name)(given_to)
            kept.append(calls)
    straight = scenario.match(seed, **how)
    for name, given_to in (call for calls in kept for call in calls):
        getattr(straight, name)(given_to)
    assert seen(match) == seen(straight)
    if match.question:
        match.auto()
        straight.auto()
    assert seen(match) == seen(straight)


@settings(max_examples=60, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(st.integers(0, 99), st.sampled_from([(), "home"]), st.booleans(), st.booleans(), MOVES)
def test_any_mix_of_answers_undo_save_and_resume_ends_as_straight_play(
    seed, players, own_dice, ask_all, moves
):
    def overrule(match, whim):
        lines = "Ann.wounds = 1", "give Dazed to Bob until end_of_round", "give Dazed to Ann for 2 turns"
        return whim.choice(lines)

    how = {"players": players, "own_dice": own_dice, "ask_all": ask_all}
    assert_any_mix_is_the_straight_play(yard().scenario(), overrule, seed, how, moves)


@pytest.mark.parametrize("game", SIDES)
@settings(max_examples=4, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(seed=st.integers(0, 99), own_dice=st.booleans(), moves=MOVES)
def test_and_so_it_does_in_each_game(game, seed, own_dice, moves):
    def overrule(match, whim):
        return f"{whim.choice(match.state().sheets).thing.name}.facing = point(0, 1)"

    how = {"players": SIDES[game][seed % 2], "own_dice": own_dice}
    assert_any_mix_is_the_straight_play(skirmish(game), overrule, seed, how, moves)


# ---------------------------------------------------------------- changed rules


@pytest.fixture
def saved():
    """Ann hits for 1, and Bob walks on the spot; then she misses."""
    match = yard().scenario(values={"apart": 1}).match(1, own_dice=True)
    pick(match, "Strike Bob with Sabre", "6").answer([0, 0])
    return pick(match, "Wait", "Strike Bob with Sabre", "1").save()


def test_the_same_rules_resume_with_nothing_to_say(saved):
    match = yard().resume(saved.encode("utf-16"))
    assert (match.parting, match.answers, match.save()) == (None, 6, saved)


def test_other_tactics_change_nothing_that_has_happened():
    match = pick(yard().scenario().match(1, players="Ann"), "Wait", "Wait")
    timid = yard("", "prefer walk by 1", "avoid walk").resume(match.save())
    assert story(timid) == story(match)
    assert "Bob walks to (1, 0)." in story(timid)
    assert (timid.parting.line, timid.parting.reason) == (None, None)


def test_a_changed_number_keeps_the_answers_and_says_where_the_story_parts(saved):
    match = yard("", "strike.damage += 1", "strike.damage += 2").resume(saved)
    assert match.parting[1:5] == (2, "Bob takes 1.", "Bob takes 2.", None)
    assert match.answers == 6


@pytest.mark.parametrize(
    ("old", "new", "reason", "answers"),
    [
        ("roll 2d2", "roll 2d4", "where a d2 is rolled, now a d4 is rolled", 2),
        ("roll 2d2", "roll 3d2", "where 2 of d2 came up, now 3 must", 2),
        ("gap(who, foe) <= 1", "foe.wounds == 0", "is no longer on offer", 4),
        ("who.wounds >= 3", "who.wounds >= 1", "the fight is now over", 3),
        ("foe.wounds += damage", "foe.wounds += floor(1 / foe.wounds)", "zero", 2),
    ],
)
def test_a_fight_is_replayed_as_far_as_it_holds(saved, old, new, reason, answers):
    match = yard("", old, new).resume(saved)
    assert reason in match.parting.reason
    assert (match.answers, match.parting.answers_lost) == (answers, 6 - answers)


# ---------------------------------------------------------------- damage


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda text: "", "not a saved fight: it is empty"),
        (lambda text: "kind fighter", "not a saved fight: it is not JSON"),
        (lambda text: "[" * 100_000, "not a saved fight"),
        (lambda text: b"\x89PNG\xff", "not a saved fight"),
        (lambda text: '{"format": 1, "results": {}}', "not a saved fight: it does not say"),
        (lambda text: text[: len(text) // 2], "damaged: its JSON breaks off"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2"),
        (lambda text: text.replace('"seed": 1', '"seed": "1"'), "`seed` is missing, or is not a whole"),
        (lambda text: text.replace('"seed": 1', '"seed": ' + "9" * 10**6), "`seed`"),
        (lambda text: text.replace('"at": [5]', '"at": [5, 1]'), "entry 3 of its record makes no sense"),
        (
            lambda text: text.replace('"picked": ["6"]', '"picked": ["7"]'),
            "entry 3 of its record does not fit",
        ),
        (lambda text: text + " " * limits.SAVE_BYTES, "32,000,000"),
    ],
)
def test_a_damaged_or_foreign_file_is_refused(saved, edit, said):
    with pytest.raises(RondelError) as caught:
        yard().resume(edit(saved))
    assert said in str(caught.value)


def test_an_overrule_in_a_save_is_checked_like_one_that_is_typed(saved):
    document = json.loads(saved)
    entry = {"kind": "overrule", "what": "do rest(Bob)", "picked": [], "at": []}
    document["record"].append(document["record"][-1] | entry)
    with pytest.raises(RondelError, match=r"damaged.*changes a field, or gives or takes a tag"):
        yard().resume(json.dumps(document))


def parts(value):
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(part, dict | list):
            yield from parts(part)


def test_any_value_in_any_place_gives_a_match_or_a_clear_error():
    match = pick(yard().scenario().match(1), "Walk", "(1, 1)", "Walk", "(2, 1)", "Strike Bob with Sabre")
    match.reopen(2)
    match.overrule("Ann.wounds = 1")
    document, whim, refused = json.loads(match.save()), random.Random(0), 0
    others = [
        None,
        True,
        -1,
        0,
        10**30,
        1.5,
        "",
        "roll",
        "space",
        "reopen",
        "overrule",
        "\ud800",
        [],
        [0],
        {},
    ]
    for holder, key in list(parts(document)):
        old = holder[key]
        for holder[key] in whim.sample(others, 2) + [each for each in others if type(each) is type(old)][-3:]:
            try:
                resumed = yard().resume(json.dumps(document))
                while resumed.answers:
                    resumed.undo()
            except RondelError:
                refused += 1
        holder[key] = old
    assert refused > 200
