"""Events and questions say who and why, and carry their values as data."""

import pickle
import subprocess
import sys

import pytest

import rondel
from rondel.compiler import ir
from rondel.compiler.link import link
from rondel.compiler.machine import Machine

RULES = """
enum spot: low, high

record card:
    rank: number
    spot: spot

kind tool

kind unit:
    active hands: list of tool
    hurt: number per spot
    cards: deck of card = [card(7, high)]

tag Dazed X on unit

tag Hard X on unit:
    hit.harm -= X as foe when roll d4 > 0

tag Keen on tool:
    after hit.throw: who may reroll dice showing 1

action hit(who: unit with tool, foe: unit):
    step aim gives spot:
        foe chooses spot from every spot
    step throw gives dice = roll 3d6kh2
    value harm = dice + (draw from who.cards).rank
    foe.hurt[spot] += harm
    give Dazed 2 to foe

scenario Trial:
    let ann = unit with hands = [(tool with tags = Keen)]
    let bob = unit with tags = Hard 3
    do hit(ann, ann.hands[1], bob)
    report harm = sum(bob.hurt)
"""


class Laid:
    def __init__(self, *faces):
        self.faces = iter(faces)

    def die(self, sides):
        return next(self.faces)

    def card(self, cards, show):
        return 0


@pytest.fixture(scope="module")
def scenario():
    return rondel.loads(RULES).scenario()


@pytest.fixture(scope="module")
def played(scenario):
    questions = []
    run = scenario.run(chance=Laid(1, 5, 1, 6, 2), ask=lambda asked: questions.append(asked) or asked.default)
    return run, questions


def of_kind(played, kind):
    return [event for event in played[0].events if event.kind == kind]


def test_a_roll_says_who_makes_it_and_why(played):
    rolls = [(event.who.name, event.why, event.values["thrown"]) for event in of_kind(played, "roll")]
    assert rolls == [("ann", "hit.throw", [1, 5, 1]), ("ann", "Keen", [6]), ("bob", "Hard", [2])]
    first = of_kind(played, "roll")[0]
    assert (first.values["dice"]["text"], first.values["value"]) == ("3d6kh2", {"total": 6, "faces": [1, 5]})
    assert (first.text, first.after) == ("3d6kh2", "[1, 5] = 6")


def test_a_question_says_who_chooses_and_why(played):
    asked = [(each.who.name, each.why, each.options, each.values) for each in played[1]]
    assert asked == [("bob", "hit.aim", ("low", "high"), ("low", "high")), ("ann", "Keen", ("1",), (1,))]


def test_values_are_data(played):
    [call], [drawn], [modified], [given] = (
        of_kind(played, kind) for kind in ("do", "draw", "modify", "give")
    )
    ann, bob = (call.values["call"]["arguments"][name] for name in ("who", "foe"))
    assert (ann, bob.name) == (call.who, "bob")
    assert (drawn.why, drawn.values) == ("hit.harm", {"cards": [{"rank": 7, "spot": "high"}]})
    assert (modified.who, modified.values) == (bob, {"before": 5 + 6 + 7, "value": 18 - 3})
    assert of_kind(played, "change")[-1].values == {"thing": bob, "before": 0, "value": 15}
    assert given.values == {"thing": bob, "tag": {"name": "Dazed", "arguments": {"X": 2}}}


def test_events_can_be_compared_hashed_and_pickled(scenario):
    events = scenario.run(3).events
    assert set(events) == set(scenario.run(3).events)
    assert [event.values for event in pickle.loads(pickle.dumps(events))] == [
        event.values for event in events
    ]


def test_the_values_of_a_failed_test_outlast_the_next():
    tests = (
        'test "one":\n    let a = thing\n    a.name = "x"\n    expect false\ntest "two":\n    let b = thing'
    )
    failed, _ = rondel.loads(tests).test()
    assert failed.events[0].values["thing"].name == "x"


def test_playing_and_testing_compile_nothing():
    script = (
        "import rondel, sys; rules = rondel.loads(sys.argv[1]); rules.scenario().run(); rules.test();"
        "print([name for name in sys.modules if name.startswith(('rondel.compiler', 'rondel.odds'))])"
    )
    text = RULES + 'test "it":\n    expect true'
    done = subprocess.run([sys.executable, "-c", script, text], capture_output=True, text=True, check=True)
    assert done.stdout == "[]\n"


def test_compiled_code_asks_and_counts_only_on_request(scenario):
    program, symbol = scenario.rules.program, scenario.symbol

    def statements(**options):
        return {type(part) for part in ir.walk_with_calls(link(program, symbol, **options).entry.body)}

    spot = program.declared[f"{program.pack.name}.hit"].choices[0]
    assert statements(overruled=[spot], counting="all") - statements() == {ir.Choose, ir.Count}
    asked = []
    machine = Machine(
        program, symbol, overruled=[spot], overrule=lambda *it: asked.append(it[2:]) or 1, counting="all"
    )
    for _ in range(2):
        assert machine.play(Laid(1, 5, 1, 6, 2)) == (15,)
    assert asked == [((0, 1), None, 0, (0, 0))] * 2
    assert {point.owner.name: times for point, times in machine.take_counts().items()} == {
        "hit": 2,
        "Keen": 2,
        "Hard": 2,
    }
