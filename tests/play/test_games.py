"""The bundled skirmishes, at the table."""

import random
import re

import pytest

from play.table import SIDES, at_random, look, skirmish

games = pytest.mark.parametrize("game", SIDES)


@games
@pytest.mark.parametrize("seed", [1, 2])
def test_defaults_alone_give_the_run(game, seed):
    match = skirmish(game).match(seed, players=SIDES[game][seed % 2], own_dice=seed == 2)
    while match.question:
        match.answer()
    assert (match.results, match.events) == skirmish(game).run(seed)[:2]


@games
def test_whatever_is_picked_no_display_fails_and_nothing_reads_like_code(game):
    match, whim = skirmish(game).match(3, own_dice=True), random.Random(3)
    while (question := match.question) and match.answers < 120:
        if match.answers % 10 == 0:
            look(match)
        said = [question.text, question.hint or "", *(option.text for option in question.options)]
        said += [text for sheet in match.state().sheets for text in sheet.rows.values()]
        assert not [text for text in said if re.search(r"\w\(|_|\btrue\b|\bfalse\b", text)]
        assert question.kind == "space" or not any(option.space for option in question.options)
        match.answer(at_random(question, whim) if whim.random() < 0.5 else None)
    assert not [line.text for line in match.story if re.search(r"\w\(|_", line.text)]
    assert match.problems == []


@games
def test_a_move_ends_on_the_space_that_was_named(game):
    match = skirmish(game).match(1, players=SIDES[game][0])
    while match.question.kind != "space":
        moves = [at for at, option in enumerate(match.question.options) if option.is_move]
        match.answer(moves[:1] or None)
    question = match.question
    for at in random.Random(0).sample(range(1, len(question.options)), 8):
        told = len(match.events)
        match.answer(at)
        steps = (e for e in match.events[told:] if e.kind == "change" and e.text == f"{question.who.name}.at")
        x, y = question.options[at].space
        assert f"point({x}, {y})" in [str(each.after) for each in steps]
        match.undo()
