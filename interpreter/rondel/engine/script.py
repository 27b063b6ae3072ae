"""The dice, cards and choices that a test lays down. Each must be used, and none may be missing."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rondel.base.diagnostics import Diagnostic, Fault, Label
from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.dice.pools import OwnSides
from rondel.engine.tracer import Offer, Tracer, positions
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import list_of


class _Entry(NamedTuple):
    value: Any
    shown: str
    span: Span
    choices: tuple[sym.Choice, ...] = ()

    def refused(self, message: str) -> Fault:
        return Fault("script", message, None, Label(self.span, "scripted here"))


class Script(Tracer):
    """Both the tracer and the chance of a test."""

    def __init__(self) -> None:
        super().__init__()
        self._queues: dict[str, deque[_Entry]] = {"rolls": deque(), "draws": deque(), "picks": deque()}
        self._scripted: set[sym.Choice] = set()

    def script(self, line: ir.Script, value: object) -> None:
        shown = self.show(value, line.value.type.on_a_die if line.word == "rolls" else line.value.type)
        self._queues[line.word].append(_Entry(value, shown, line.span, line.choices))
        self._scripted.update(line.choices)

    def _next(self, word: str, needed: str) -> _Entry:
        if not self._queues[word]:
            hint = f"Add it to a `{word}` line before this happens."
            raise Fault("script", f"The rules need {needed}, and the test has none left.", hint)
        return self._queues[word].popleft()

    def die(self, sides: int) -> int:
        """A game's own die is scripted by its face."""
        name = sides.name if isinstance(sides, OwnSides) else f"d{sides}"
        entry = self._next("rolls", f"a {name}")
        if isinstance(sides, OwnSides):
            if entry.shown in (faces := sides.faces):
                return faces.index(entry.shown) + 1
        elif entry.shown.isdigit() and 1 <= entry.value <= sides:
            return int(entry.value)
        raise entry.refused(f"The next roll is a {name}, which cannot show {entry.shown}.")

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        """A card that is a record may be scripted by its first field alone."""
        entry = self._next("draws", "a card")
        for at, card in enumerate(cards):
            if card == entry.value or (isinstance(card, tuple) and card[:1] == (entry.value,)):
                return at
        raise entry.refused(f"There is no {entry.shown} left to draw.")

    def choose(self, offer: Offer) -> Any:
        choice, options, most = offer.choice, offer.options, offer.most
        if choice not in self._scripted:
            return offer.default
        entry = next((each for each in self._queues["picks"] if choice in each.choices), None)
        if entry is None:
            message = f"The choice `{choice.title}` comes up more often than the test picks it."
            raise Fault("script", message, "Add another `picks` line.")
        self._queues["picks"].remove(entry)
        form, value = choice.form, entry.value
        if form == "yes/no" or (form == "maybe" and value is None):
            return value
        if isinstance(value, bool) and form == "some":
            return options[:most] if value else ()
        picked = positions(value if form in ("some", "order") else (value,), options)
        too_many = most is not None and len(value) > most
        if picked is None or too_many or (form == "order" and len(picked) < len(options)):
            offered = self.show(options, list_of(choice.option.type))
            raise entry.refused(f"{entry.shown} is no answer to `{choice.title}`, which offers {offered}.")
        return tuple(options[at] for at in sorted(picked)) if form == "some" else value

    def leftovers(self) -> list[Diagnostic]:
        return [
            Diagnostic(
                "script",
                f"The test {word} {listing(entry.shown for entry in queue)}, which the rules never used.",
                queue[0].span,
            )
            for word, queue in self._queues.items()
            if queue
        ]
