"""A person at the table, who makes the choices and says what the real dice and cards show."""

from __future__ import annotations

import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from rondel import Chance, Question
from rondel.base.diagnostics import Fault
from rondel.base.suggest import listing
from rondel.cli.terminal import Styled, echo, paragraph

INSTRUCTIONS = (
    "Type what your dice and cards show. Press Enter alone to leave one roll or choice to Rondel, "
    "or type `auto` to leave it all the rest."
)


class Player:
    """`fallback` rolls whatever the person leaves to Rondel. `before` is called ahead of each question."""

    def __init__(self, fallback: Chance, before: Callable[[], None]) -> None:
        self._fallback = fallback
        self._before = before
        self._away = False
        self.unused_faces: deque[str] = deque()

    def die(self, sides: int) -> int:
        if faces := getattr(sides, "faces", None):
            found = self._one_of(
                faces, f"{getattr(sides, 'name', '')}, such as {faces[-1]}", "No face shows that."
            )
            return self._fallback.die(sides) if found is None else found + 1
        while True:
            if not self.unused_faces:
                self.unused_faces += _words(self._read(f"d{sides}"))
            if not self.unused_faces:
                return self._fallback.die(sides)
            typed = self.unused_faces.popleft()
            if face := _number(typed, sides):
                return face
            self.unused_faces.clear()
            _object(f"A d{sides} shows 1 to {sides}, not `{typed}`.")

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        names = [show(card) for card in cards]
        found = self._one_of(names, f"card, such as {names[0]}", "That card is not there.")
        return self._fallback.card(cards, show) if found is None else found

    def _one_of(self, names: Sequence[str], prompt: str, missing: str) -> int | None:
        while typed := self._read(prompt):
            found = _matching(typed, names)
            if len(found) == 1:
                return found[0]
            offered = listing(dict.fromkeys([names[at] for at in found] or names), "or", most=60)
            _object(f"{'Which one?' if found else missing} Type {offered}.")
        return None

    def choose(self, question: Question) -> Sequence[int]:
        if self._away:
            return question.default
        self._before()
        echo(Styled(f"{question.chooser} chooses {question.name}:", "bold"), err=True)
        for number, option in enumerate(question.options, 1):
            echo(f"{number:>4}) {option}", err=True)
        usual = " ".join(str(at + 1) for at in question.default) or "none"
        while typed := self._read(f"{_wanted(question)} [{usual}]"):
            picked = _picks(typed, question.options)
            if picked is not None and question.fewest <= len(set(picked)) == len(picked) <= question.most:
                return picked
            _object(f"`{typed}` is not an answer. Use the numbers on the left, each at most once.")
        return question.default

    def _read(self, prompt: str) -> str:
        if self._away:
            return ""
        self._before()
        echo(Styled(f"{prompt}? ", "bold yellow"), err=True, end="")
        sys.stderr.flush()
        line = sys.stdin.readline()
        if not line or not sys.stdin.isatty():
            echo(line.strip(), err=True)
        if not line:
            hint = "End the answers with `auto` to have Rondel play the rest."
            raise Fault("script", "The answers ended before the scenario did.", hint)
        self._away = line.strip().casefold() == "auto"
        return "" if self._away else line.strip()


def _object(message: str) -> None:
    paragraph(message, style="red", err=True)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,()\[\]]+", text.casefold())


def _number(text: str, most: int) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= most else None


def _matching(typed: str, names: Sequence[str]) -> list[int]:
    """Where the names are that hold every word typed. Of equal names, only the first counts."""
    words = [word for word in _words(typed) if word != "of"]
    spelt = {at: _words(name) for name, at in {name: names.index(name) for name in names}.items()}
    exact = [at for at, name in spelt.items() if name == _words(typed)]
    return exact or [at for at, name in spelt.items() if words and all(word in name for word in words)]


def _wanted(question: Question) -> str:
    if question.ordered:
        return "all the numbers, in order"
    how_many = "one number" if question.most == 1 else f"up to {question.most} numbers"
    return how_many if question.fewest else f"{how_many}, or none"


def _picks(typed: str, options: Sequence[str]) -> list[int] | None:
    words = _words(typed)
    if words and all(word.isdecimal() for word in words):
        numbers = [_number(word, len(options)) for word in words]
        return [number - 1 for number in numbers if number] if all(numbers) else None
    found = _matching({"y": "yes", "n": "no"}.get(typed.casefold(), typed), options)
    if len(found) == 1:
        return found
    return [] if words in (["none"], ["no"], ["n"]) else None
