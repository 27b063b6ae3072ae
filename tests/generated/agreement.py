"""What it means for the compiler and exact odds to agree with the interpreter."""

import re
from collections import Counter

from generated.replay import TooManyPaths, replayed_odds
from rondel import RondelError, Seeded
from rondel.compiler.machine import Machine
from rondel.compiler.shortcuts import ALL, Shortcut
from rondel.engine.interpreter import Interpreter
from rondel.engine.tracer import Tracer
from rondel.odds.results import exact_odds
from rondel.runtime.faults import with_room


def gist(problem):
    """The compiler may move a line into its caller, so the declaration that a limit names is left out."""
    assert problem.span is not None
    return problem.code, re.sub(r", in the [^,]*\.$", "", problem.message)


def outcome(play, *args):
    try:
        return play(*args)
    except RondelError as error:
        return gist(error.diagnostics[0])


class Recorded(Seeded):
    """Notes each die and card that it is asked for, so that their order is compared too."""

    def __init__(self, seed):
        super().__init__(seed)
        self.asked = []

    def die(self, sides):
        self.asked.append(sides)
        return super().die(sides)


def compiled(scenario, **options):
    """A function from a source of chance to the results, and one that takes its counts."""
    try:
        machine = Machine(scenario.rules.program, scenario.symbol, **options)
    except RondelError as error:
        return lambda chance, problem=error.diagnostics[0]: gist(problem), Counter

    def play(chance):
        reports = zip(scenario.symbol.reports.items(), machine.play(chance), strict=True)
        return {name: var.type.result(value) for (name, var), value in reports}

    return with_room(play), machine.take_counts


def assert_sim_agrees(scenario, seeds, shortcuts=(ALL,)):
    interpreter = Interpreter(scenario.rules.program)
    expected = [
        (outcome(interpreter.play, scenario.symbol, chance, Tracer()), chance.asked)
        for chance in map(Recorded, seeds)
    ]
    for each in shortcuts:
        play, _ = compiled(scenario, shortcuts=each)
        assert [(outcome(play, chance), chance.asked) for chance in map(Recorded, seeds)] == expected, each


def contrary(choice, options, most, preferred):
    """Answers unlike the tactics, wherever it can."""
    match choice.form:
        case "yes/no":
            return not preferred
        case "order":
            return preferred[::-1]
        case "some":
            return () if preferred else options[: 1 if most is None else max(0, min(most, 1))]
    return options[-1] if options and options[-1] != preferred else preferred


class Contrary(Tracer):
    """Only at first, since a fighter who is always contrary may never end a turn."""

    turns = 0

    def overrule(self, choice, chooser, options, most, preferred, scores=None):
        self.turns += 1
        return contrary(choice, options, most, preferred) if self.turns <= 30 else preferred

    def choose(self, offer):
        return self.overrule(offer.choice, None, offer.options, offer.most, offer.default)


def assert_overruling_and_counting_agree(scenario, seeds, choices):
    interpreter, player = Interpreter(scenario.rules.program), Contrary()
    play, take_counts = compiled(scenario, overruled=choices, overrule=player.overrule, counting="all")
    for seed in seeds:
        tracer, player.turns = Contrary(), 0
        take_counts()
        expected = outcome(interpreter.play, scenario.symbol, Seeded(seed), tracer)
        assert outcome(play, Seeded(seed)) == expected
        if isinstance(expected, dict):
            assert _of_rules(take_counts()) == _of_rules(tracer.fired)


def _of_rules(counts):
    """How often a function or a `counts as` is consulted is each engine's own affair."""
    return {
        point: times
        for point, times in counts.items()
        if any(
            hook.point == point and hook.form in ("before", "after", "instead")
            for hook in getattr(point.owner, "hooks", ())
        )
    }


def assert_cut_odds_agree(scenario, most_paths, shortcuts):
    """For dice that explode. Neither side may exceed the other by more than the other has left out."""
    try:
        expected, problems = replayed_odds(scenario, most_paths, is_endless=True)
    except TooManyPaths:
        return False
    for each in shortcuts:
        found = outcome(
            lambda each=each: exact_odds(scenario.rules.program, scenario.symbol, 7, shortcuts=each)
        )
        if problems or isinstance(found[0], str):  # An error may lie on a path that one of them left out.
            return False
        for name, ours in expected.items():
            theirs, lost = found.results[name].outcomes, 1 - sum(ours.values())
            assert sum(max(0, p - theirs.get(value, 0)) for value, p in ours.items()) <= found.lost, each
            assert sum(max(0, p - ours.get(value, 0)) for value, p in theirs.items()) <= lost, each
    return True


def assert_odds_agree(scenario, most_paths, shortcuts=(ALL,)):
    """Gives whether there were few enough paths to tell."""
    try:
        expected, problems = replayed_odds(scenario, most_paths)
    except TooManyPaths:
        return False
    for each in shortcuts:
        found = outcome(lambda each=each: exact_odds(scenario.rules.program, scenario.symbol, shortcuts=each))
        if not problems:
            assert {name: result.outcomes for name, result in found.results.items()} == expected, each
            assert found.method == "exact"
        elif Shortcut.SLICING not in each:
            assert found in map(gist, problems), each
        elif not isinstance(found[0], str):
            # A line that no result depends on may be passed over, with its error; the other paths must stand.
            for name, outcomes in expected.items():
                assert all(
                    found.results[name].outcomes.get(value, 0) >= p for value, p in outcomes.items()
                ), each
    return True
