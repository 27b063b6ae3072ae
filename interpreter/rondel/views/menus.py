"""A match's question as a menu, and what a person types as an answer to it.

Options that are plans are grouped by their action, then by their target, and last listed one by one.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from rondel.base.suggest import listing
from rondel.base.words import counted

if TYPE_CHECKING:
    from rondel.play.questions import Option, Prompt
    from rondel.play.refusals import Refusal
    from rondel.play.state import Map, Marker, Space

_NUMBER = r"[-+]?[0-9]{1,18}"
_SPACE = rf"\(?\s*({_NUMBER})\s*[, ]\s*({_NUMBER})\s*\)?"
_WORD = r"[^\s,:()\[\]]+"
_FILLERS = {"the", "a", "of", "with", "to", "at", "and"}


class Item(NamedTuple):
    text: str
    options: tuple[int, ...]
    cost: str | None


class Misread(Exception):
    """Says what is wrong with what was typed."""


class Menu(NamedTuple):
    prompt: Prompt
    among: tuple[int, ...]
    """The options that are left."""

    @staticmethod
    def of(prompt: Prompt) -> Menu:
        return Menu(prompt, tuple(range(len(prompt.options))))

    @property
    def is_whole(self) -> bool:
        return len(self.among) == len(self.prompt.options)

    @property
    def hint(self) -> str | None:
        hint = self.prompt.hint
        return hint and (f"Needs {hint}." if self.prompt.kind in ("roll", "draw") else hint)

    @property
    def takes_one(self) -> bool:
        return self.prompt.kind in ("choice", "space") and self.prompt.fewest == self.prompt.most == 1

    @property
    def is_of_numbers(self) -> bool:
        """Then a number that is typed means itself, and not a place in the list."""
        options = self.prompt.options
        return all(re.fullmatch(_NUMBER, each.text) for each in options if each.value is not None)

    def default(self, among: Sequence[int] | None = None) -> tuple[int, ...]:
        """What the tactics pick, or else the first that is left."""
        among, usual = self.among if among is None else among, self.prompt.default
        return usual if set(usual) <= set(among) else tuple(among[:1])

    def items(self) -> list[Item]:
        options = self.prompt.options
        keys: list[Callable[[Option], object]] = [lambda o: o.action or id(o), lambda o: o.target, id]
        groups: dict[object, list[int]] = {}
        for key in keys if self.takes_one else keys[-1:]:
            groups = {}
            for at in self.among:
                groups.setdefault(key(options[at]), []).append(at)
            if len(groups) > 1:
                break
        return [self._item(group) for group in groups.values()]

    def _item(self, group: list[int]) -> Item:
        first, *others = (self.prompt.options[at] for at in group)
        target = first.target if all(each.target == first.target for each in others) else None
        text = f"{first.action}{f' {target.name}' if target else ''}..." if others else first.text
        return Item(
            text, tuple(group), first.cost if all(each.cost == first.cost for each in others) else None
        )

    def among_refusals(self, refusals: Sequence[Refusal]) -> list[Refusal]:
        """The refused actions go with the whole menu, and the refused targets with a list of targets."""
        options = [self.prompt.options[at] for at in self.among]
        lists_targets = len({each.action for each in options}) == 1 < len({each.target for each in options})
        return [
            each._replace(is_main=each.is_main or bool(each.target))
            for each in refusals
            if (lists_targets and each.action == options[0].action if each.target else self.is_whole)
        ]

    def to_weigh(self, typed: str) -> Sequence[int]:
        """All that some words leave; but of a whole menu, one way to do each action to each target."""
        if typed or not self.is_whole:
            return (self.narrowed(typed) if typed else self).among
        ways: dict[object, list[int]] = {}
        for at, option in enumerate(self.prompt.options):
            ways.setdefault((option.action, option.target), []).append(at)
        return [self.default(group)[0] for group in ways.values()]

    # ------------------------------------------------------------ one option

    def narrowed(self, typed: str) -> Menu:
        """By a number for each step, or by words. Raises Misread."""
        words, options = typed.split(), self.prompt.options
        space = space_in(typed)
        if found := tuple(at for at in self.among if space and options[at].space == space):
            return self._replace(among=found[:1])
        if words and all(re.fullmatch(_NUMBER, word) for word in words) and not self.is_of_numbers:
            menu = self
            for at, word in enumerate(words):
                if at and len(menu.among) == 1:
                    raise Misread(
                        f"`{' '.join(words[:at])}` is a whole answer: {options[menu.among[0]].text}."
                    )
                menu = menu._replace(among=_numbered(word, menu.items()).options)
            return menu
        return self._replace(among=self._matching(typed, self.among))

    def moving(self, typed: str, ground: Map | None) -> tuple[Menu, str] | None:
        """If the words are a move and where it goes: the moves that they leave, and that place."""
        way, space = without_space(typed, ground)
        with suppress(Misread):
            moves = tuple(at for at in self.narrowed(way).among if self.prompt.options[at].is_move)
            if space and moves:
                return self._replace(among=moves), space
        return None

    def _matching(self, typed: str, among: Sequence[int]) -> tuple[int, ...]:
        """The closest sort of match that any option has."""
        options, words = self.prompt.options, _words(typed)
        spelt, wanted = (
            {at: _words(options[at].text) for at in among},
            [w for w in words if w not in _FILLERS],
        )
        tests: list[Callable[[list[str]], bool]] = [
            lambda text: text == words,
            lambda text: text[:1] == words[:1] and set(wanted) <= set(text),
            lambda text: set(wanted) <= set(text),
            lambda text: all(
                any((w.startswith(x) and not x[-1].isdigit()) or w == x for w in text) for x in wanted
            ),
        ]
        meant = {"y": True, "yes": True, "n": False, "no": False}.get(typed.casefold())
        plain = [at for at in among if options[at].value is meant and meant is not None]
        if meant is False or words in (["none"], ["pass"]):
            plain = plain or [
                at for at in among if options[at].value is None and self.prompt.kind == "choice"
            ]
        elif meant and not plain and len(among) == 2 and options[among[1]].value is None:
            plain = [among[0]]
        for found in (
            plain,
            *([at for at in among if test(spelt[at])] for test in tests if wanted or test is tests[0]),
        ):
            if found:
                return tuple(found)
        if self.is_of_numbers:
            offered = list(dict.fromkeys(options[at].text for at in among))
            shown = f"{offered[0]} to {offered[-1]}" if self.prompt.kind == "roll" else listing(offered, "or")
            raise Misread(f"`{typed}` is not on offer. Type {shown}.")
        raise Misread(f"`{typed}` is not on offer.")

    # ------------------------------------------------------------ several

    def several(self, typed: str) -> list[int]:
        """Numbers, or names parted by commas. An order may stop short. Raises Misread."""
        prompt, words = self.prompt, re.findall(_WORD, typed.casefold())
        if prompt.kind == "choice" and words in (["none"], ["no"], ["n"], ["all"], ["yes"], ["y"]):
            picked = [] if words[0][0] == "n" else list(self.among)
        else:
            picked = []
            are_numbers = all(re.fullmatch(_NUMBER, word) for word in words)
            is_by_word = self.is_of_numbers or (are_numbers and prompt.kind == "choice")
            for part in words if is_by_word else filter(str.strip, typed.split(",")):
                picked.append(self._one_more(part.strip(), picked, is_by_word and not self.is_of_numbers))
        if prompt.ordered and picked:
            picked += [at for at in prompt.default if at not in picked]
        if not prompt.fewest <= len(picked) <= prompt.most:
            wanted = "at most " * (prompt.fewest < prompt.most) + str(prompt.most)
            raise Misread(f"That is {counted(len(picked), 'answer')}, and this takes {wanted}.")
        return picked

    def _one_more(self, typed: str, picked: list[int], is_place: bool) -> int:
        found = _numbered(typed, self.items()).options if is_place else self._matching(typed, self.among)
        texts = dict.fromkeys(self.prompt.options[at].text for at in found)
        if len(texts) > 1:
            raise Misread(f"`{typed}` could be {listing(texts, 'or')}.")
        if left := [at for at in found if at not in picked or self.prompt.kind == "roll"]:
            return left[0]
        raise Misread(f"`{typed}` is given more often than it is there.")

    # ------------------------------------------------------------ spaces

    def space(self, typed: str, ground: Map | None) -> int:
        """A space, or the nearest to someone or something on the map. Raises Misread."""
        spaces: dict[Space, int] = {
            each.space: at for at, each in reversed(list(enumerate(self.prompt.options))) if each.space
        }
        typed = typed if _markers_named(typed, ground) else without_space(typed, ground)[1] or typed
        named = _markers_named(typed, ground)
        goal = space_in(typed) or (named[0].spaces[0] if named else None)
        if not goal:
            raise Misread("Type a space, such as `3,2`, or the name of someone to make for.")
        nearest = min(spaces, key=lambda space: (space[0] - goal[0]) ** 2 + (space[1] - goal[1]) ** 2)
        if nearest != goal and not named:
            raise Misread(f"This cannot end at {goal}. The nearest that it can is {nearest}.")
        return spaces[nearest]


def space_in(typed: str) -> Space | None:
    found = re.fullmatch(_SPACE, typed.strip())
    return (int(found[1]), int(found[2])) if found else None


def without_space(typed: str, ground: Map | None) -> tuple[str, str]:
    """`walk 3,2` and `walk to brigand` answer this question, and then the one that it leads to."""
    found = re.fullmatch(rf"(.*?\w)\s+(?:to\s+)?(\(?{_NUMBER}\s*,\s*{_NUMBER}\)?|\w+)", typed[:200])
    is_a_place = found and (space_in(found[2]) or _markers_named(found[2], ground))
    return (found[1], found[2]) if found and is_a_place else (typed, "")


def _markers_named(typed: str, ground: Map | None) -> list[Marker]:
    words, markers = set(_words(typed)), ground.markers if ground else ()
    return [each for each in markers if words and words <= set(_words(each.thing.name))]


def refusal_for(typed: str, refusals: Sequence[Refusal]) -> Refusal | None:
    """The one whose action, and target if it has one, some words name."""

    def is_named(name: str) -> bool:
        return any(
            own.startswith(word) for own in _words(name) for word in _words(typed) if word not in _FILLERS
        )

    named = [
        each for each in refusals if is_named(each.action) and (not each.target or is_named(each.target.name))
    ]
    return max(named, key=lambda each: len(set(_words(each.action)) & set(_words(typed))), default=None)


def _words(text: str) -> list[str]:
    """A space is one word, since the order of its numbers matters."""
    return re.findall(_WORD, re.sub(rf"(?<![\w+-])({_NUMBER})\s*,\s*({_NUMBER})", r"\1;\2", text.casefold()))


def _numbered(word: str, items: Sequence[Item]) -> Item:
    if not 1 <= int(word) <= len(items):
        raise Misread(f"There is no {word} here: type 1 to {len(items)}.")
    return items[int(word) - 1]
