"""Plays a scenario with coached lines added to its tactics' scores."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from rondel.check.checker import Checker
from rondel.compiler.machine import Machine
from rondel.lab.coach.lines import RELATIONS, Line, Side
from rondel.lab.coach.signs import Signs, State, name_of
from rondel.lab.variants import Variant
from rondel.model import symbols as sym
from rondel.runtime import lists

_PICKS: dict[str, Callable[..., Any]] = {
    "one": lists.pick_one,
    "maybe": lists.pick_maybe,
    "some": lists.pick_some,
    "order": lists.pick_order,
}
_STEPS_PER_DECISION, _STEPS_PER_TEST = 10, 5
"""About what this module's own work comes to."""


class Place:
    """An action, or the choices that a tactic names by one word."""

    def __init__(self, checker: Checker, name: str, symbol: sym.Procedure | sym.Choice) -> None:
        self._checker, self.name, self.symbol = checker, name, symbol
        self.choices: list[sym.Choice] = []

    @cached_property
    def signs(self) -> Signs:
        signs = Signs(self._checker, self.symbol)
        for choice in self.choices[1:]:  # A line has to make sense at each of them.
            also = Signs(self._checker, choice)
            signs.who = signs.who if signs.who == also.who else "chooser"
            signs.by_key = {
                key: sign
                for key, sign in signs.by_key.items()
                if key in also.by_key and also.by_key[key].type == sign.type
            }
        return signs


class Decision(NamedTuple):
    """A yes/no has the one option None."""

    choice: sym.Choice
    chooser: int
    options: tuple[Any, ...]
    scores: Sequence[Any]
    most: int | None

    def pick(self) -> Any:
        if self.choice.form == "yes/no":
            return self.scores[0] > 0
        return _PICKS[self.choice.form](self.options, self.scores, self.most)


Watcher: TypeAlias = Callable[[str, Decision, Any], Any]
"""Given the chooser's name, a decision and its answer: the answer to give."""


class Player:
    def __init__(self, scenario: Variant) -> None:
        self.scenario, checker = scenario, scenario.checker
        self.places: dict[str, Place] = {}
        self._places: dict[object, Place] = {}
        """By choice, and by the name in a plan."""
        for procedure in checker.program.every(sym.Procedure):
            written = name_of(procedure, "calls", checker)
            if procedure.sort == "action" and procedure.params:
                self._places[procedure.qualified] = self.places[written] = Place(checker, written, procedure)
            for choice in procedure.choices:
                is_named = choice.name[0].islower()
                name = f"{written}.{choice.name}" if is_named else name_of(choice.owner, "titles", checker)
                self._places[choice] = self.places.setdefault(name, Place(checker, name, choice))
                self._places[choice].choices.append(choice)
        choices = [each for found in checker.choices.values() for each in found]
        self.machine = Machine(
            checker.program, scenario.symbol, overruled=set(choices), overrule=self._decide
        )
        self._names = checker.program.name_field.column
        self._lines: dict[str, list[tuple[Place, Line]]] = {}
        self._watcher: Watcher | None = None
        self.work = 0
        """Steps that the machine does not count."""

    def prepare(self, sides: Sequence[Side], watcher: Watcher | None = None) -> None:
        self._watcher = watcher
        self._lines = {
            name: [(self.places[line.place], line) for line in side.lines]
            for side in sides
            for name in side.members
        }

    def things(self) -> list[str]:
        """The names of those that the last run made."""
        return list(self.machine.value_of(self._names).values())

    def places_in(self, decision: Decision) -> Iterator[tuple[Place, list[int]]]:
        """Each place that has a say, and the positions of the options that it is about."""
        choice, chooser, options, *_ = decision
        own: dict[str, list[int]] = {}
        for at, plan in enumerate(options if choice.option.type.form == "plan" else ()):
            if plan[1][:1] == (chooser,):
                own.setdefault(plan[0], []).append(at)
        yield from ((self._places[action], found) for action, found in own.items())
        place = self._places.get(choice)
        if place and sum(map(len, own.values())) < len(options) and all(c.chooser for c in place.choices):
            yield place, list(range(len(options)))

    def _decide(self, choice: sym.Choice, who: int, options: Any, most: Any, answer: Any, scores: Any) -> Any:
        state = self.machine.value_of
        name = state(self._names)[who]
        lines = self._lines.get(name)
        if not (lines or self._watcher):
            return answer
        self.work += _STEPS_PER_DECISION
        options, scores = ((None,), [scores]) if choice.form == "yes/no" else (options, [*scores])
        decision, is_changed = Decision(choice, who, options, scores, most), False
        for place, line in lines or ():
            for at in _about(place, decision):
                self.work += _STEPS_PER_TEST * len(line.tests)
                if holds(place, line, state, who, options[at]):
                    scores[at] += line.amount
                    is_changed = True
        answer = decision.pick() if is_changed else answer
        return self._watcher(name, decision, answer) if self._watcher else answer


def _about(place: Place, decision: Decision) -> Sequence[int]:
    choice, chooser, options, *_ = decision
    if place.choices:
        return range(len(options) if choice in place.choices else 0)
    if choice.option.type.form != "plan":
        return ()
    action = place.symbol.qualified
    return [at for at, plan in enumerate(options) if plan[0] == action and plan[1][0] == chooser]


def holds(place: Place, line: Line, state: State, who: int, option: Any) -> bool:
    for key, relation, wanted, _ in line.tests:
        values, compare = place.signs.by_key[key].read(state, who, option), RELATIONS[relation]
        if not any(compare(value, wanted) for value in values):
            return False
    return True
