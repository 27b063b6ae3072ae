"""One replay of a match: from the record as far as it goes, and then on until a person has to answer."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import Any, NamedTuple, NoReturn

from rondel.base.diagnostics import RondelError
from rondel.base.source import Span
from rondel.base.words import counted
from rondel.dice.pools import OwnSides
from rondel.dice.terms import Term
from rondel.engine.interpreter import Code, Frame
from rondel.engine.procedures import plan_in
from rondel.engine.tracer import NO_VALUES, Offer, Typed
from rondel.model import symbols as sym
from rondel.model.types import UNKNOWN, Type
from rondel.play import questions
from rondel.play.calls import Call, Follower
from rondel.play.checkpoints import Checkpoint, Checkpoints, Snapshot
from rondel.play.overrules import Overrules
from rondel.play.questions import Option, Pending, Prompt
from rondel.play.record import Entry
from rondel.play.rolls import occasion
from rondel.play.screen import Screen, Shown, with_kind
from rondel.play.state import Space, spaces_in
from rondel.play.story import Kind, Narrator, StoryLine
from rondel.runtime.chance import Seeded
from rondel.runtime.events import Exporter
from rondel.runtime.meter import Meter
from rondel.runtime.printer import Printer


class Seats(NamedTuple):
    """What is put to people."""

    is_yours: Callable[[int | None], bool]
    own_dice: bool = False
    ask_all: bool = False
    only_ends: bool = False
    """Only a move's usual end is wanted, which is far less work than all the spaces that it can reach."""


class Table(NamedTuple):
    """What every replay of one match shares."""

    scenario: sym.Scenario
    seed: int
    screen: Screen
    narrator: Narrator
    overrules: Overrules
    checkpoints: Checkpoints
    names: dict[int, str]
    """The latest of each thing, for events to read. They outlive their replay, and even their things."""


class Parted(Exception):
    """The next entry of the record does not fit what the rules now ask, for this reason."""


class _Stop(Exception):
    pass


class Referee(Follower):
    """Both the tracer and the chance of a replay."""

    def __init__(self, table: Table, entries: Sequence[Entry], seats: Seats) -> None:
        super().__init__()
        self.entries, self.used = list(entries), 0
        self.story: list[StoryLine] = []
        self.pending: Pending | None = None
        self.results: dict[str, Any] | None = None
        self._table, self._screen, self._seats = table, table.screen, seats
        self._dice = Seeded(table.seed)
        self._calls: list[Call] = []
        self._calls_made = 0
        self._peek: tuple[Call, Snapshot] | None = None
        # The roll or draw in progress.
        self._coming: tuple[Any, Type] = None, UNKNOWN
        self._terms: list[Term] = []
        self._thrown: list[int] = []
        self._first_entry: int | None = None

    def start(self, printer: Printer, exporter: Exporter, names: Mapping[int, str], meter: Meter) -> None:
        super().start(
            printer,
            exporter._replace(names=ChainMap(self._screen.run.names, self._table.names)),
            names,
            meter,
        )

    def play(self) -> None:
        """Leaves the interpreter in the state that a player is to see. Raises RondelError and Parted."""
        run = self._screen.run
        self._screen.renew()
        try:
            self.results = run.play(self._table.scenario, self, self)
        except _Stop:
            pass
        except RondelError:
            if not self._peek:
                raise
        if self._peek:
            self._peek[1].restore(run)
        elif self.used < len(self.entries):
            raise Parted("the fight is now over")
        self._table.names.update(run.names)

    def _wait_for(self, pending: Pending) -> NoReturn:
        self.pending = pending
        raise _Stop

    # ------------------------------------------------------------ calls

    def call(self, procedure: sym.Procedure, do: Code, frame: Frame) -> Any:
        if self._peek:
            return do(frame)
        run, checkpoints, number = self._screen.run, self._table.checkpoints, self._calls_made
        # An overrule may have been played since, just ahead of a call that works out who chooses.
        if (kept := checkpoints.by_call.get(number)) and kept.began == self.used:
            return self._pass_over(kept)
        self._calls_made += 1
        call = Call(procedure, frame, self.context.why, self.used, len(self.events))
        steps, lines = run.meter.left, len(self.story)
        if text := self._table.narrator.of_call(call):
            self._add_line("action", text, len(self.events))
        self._calls.append(call)
        result = do(frame)
        self._calls.pop()
        if self._peek:
            if self._peek[0] is call:
                self._has_peeked(Shown(result, procedure.result.present))
        elif size := checkpoints.room_for(run, steps - run.meter.left, len(self.events) - call.events):
            ended = Snapshot.of(run), copy(self._dice), (run.meter.left, run.meter.paid_for), self._calls_made
            told = self.events[call.events :], self.story[lines:]
            checkpoints.keep(number, Checkpoint(result, *ended, call.entries, self.used, *told, size))
        return result

    def _pass_over(self, kept: Checkpoint) -> Any:
        run = self._screen.run
        kept.state.restore(run)
        run.meter.left, run.meter.paid_for = kept.meter
        self._dice, self._calls_made, self.used = copy(kept.dice), kept.calls, kept.entries
        self.events += kept.events
        self.story += kept.story
        return kept.result

    # ------------------------------------------------------------ the record

    def _next(self) -> Entry | None:
        return self.entries[self.used] if self.used < len(self.entries) else None

    def _add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.used += 1

    def _recorded(self, now: Entry, options: Callable[[int], str], count: int) -> list[int] | None:
        """Where the next entry's picks are among the options, or None at the end of the record."""
        if not (entry := self._next()):
            return None
        if (entry.kind, entry.what) != (now.kind, now.what) or (
            now.kind == "choice" and entry.who != now.who
        ):
            raise Parted(f"where {_in_words(entry)}, now {_in_words(now)}")
        found: list[int] = []
        for text, at in zip(entry.picked, entry.at, strict=True):
            if not (0 <= at < count and options(at) == text):
                at = next((n for n in range(count) if n not in found and options(n) == text), -1)
            if at < 0:
                raise Parted(f"where {_in_words(entry)}, {text} is no longer on offer")
            found.append(at)
        return found

    def before_choice(self) -> None:
        """An overrule was made while the next question waited, so it comes before that is worked out."""
        while not self._peek and (entry := self._next()) and entry.kind == "overrule":
            play = self._table.overrules.prepared(entry.what)
            self.used += 1
            self._add_line("overrule", f"The GM rules: {entry.what}", len(self.events))
            outer = self._coming, self._terms, self._thrown, self._first_entry
            told = len(self.events)
            play({})
            if len(self.events) == told:
                self._add_line("overrule", "That changes nothing.", told)
            self._coming, self._terms, self._thrown, self._first_entry = outer

    # ------------------------------------------------------------ choices

    def choose(self, offer: Offer) -> Any:
        if self._peek:
            return offer.default
        self.before_choice()
        screen, (entry, who) = self._screen, (self._next(), self._screen.run.names[offer.chooser])
        self.used += bool(entry and entry.kind == "space")
        now = Entry("choice", False, who, offer.choice.title)
        picked = self._recorded(now, lambda at: screen.spelt(offer.listed[at], offer.of), len(offer.listed))
        if picked is None:
            answer = self._decide(offer)
            if not self._peek:
                self._add(questions.choice_entry(screen, offer, offer.positions_of(answer) or (), False))
            return answer
        if not offer.allows(picked):
            raise Parted(f"where {_in_words(now)}, another number of options must now be picked")
        self.used += 1
        return offer.answer_at(picked)

    def _decide(self, offer: Offer) -> Any:
        """For whatever is not put to a person."""
        screen, choice, call = self._screen, offer.choice, self._calls[-1] if self._calls else None
        if not offer.bounds[1]:
            return offer.default
        is_asked = self._seats.is_yours(offer.chooser)
        is_steered = bool(screen.lines((choice,), "steer"))
        if not (is_asked or is_steered):
            return offer.default
        again = any(each.what == choice.title for each in self.entries[call.entries if call else 0 :][-200:])
        given = questions.given_names(offer, again)
        offering = (each for each in self._calls if screen.lines(with_kind(each.procedure), "spaces"))
        if is_steered and (move := next(offering, None)):
            named = next((each for each in self.entries[move.entries :] if each.kind == "space"), None)
            if named:
                return self._steered(offer, given, named.at)
            if is_asked and not self._seats.ask_all and (spaces := self._spaces(move)) is not None:
                self.pending = questions.ask_space(screen, offer.chooser, move, spaces)
                self._peek, self.muted = (move, Snapshot.of(screen.run)), self.muted + 1
                return offer.default
        is_routine = not self._seats.ask_all and screen.get((choice,), "routine", offer.frame, **given)
        if is_asked and not is_routine and not offer.is_foregone:
            self._wait_for(questions.ask_choice(screen, offer, again, call))
        return offer.default

    def _spaces(self, move: Call) -> Sequence[Space] | None:
        if self._seats.only_ends:
            return ()
        lines = self._screen.lines(with_kind(move.procedure), "spaces")
        given = {"plan": plan_in(move.procedure, move.frame), "again": False}
        return spaces_in(self._screen.first_of(lines, move.frame, given)) or None

    def _steered(self, offer: Offer, given: dict[str, Any], named: tuple[int, ...]) -> Any:
        lines = self._screen.lines((offer.choice,), "steer") if named else ()
        answer, of = self._screen.first_of(lines, offer.frame, given | {"named": named})
        is_allowed = of != UNKNOWN and (at := offer.positions_of(answer)) is not None and offer.allows(at)
        return answer if is_allowed else offer.default

    def _has_peeked(self, result: Shown) -> NoReturn:
        """The move was played on by the tactics, only to see where it would end."""
        assert self.pending
        prompt = self.pending.prompt
        if result.of.is_space or (result.of.form == "list" and result.of.item.is_space):
            end = next(reversed(spaces_in(result)), None)
            usual = Option(f"({end[0]}, {end[1]})", end, space=end) if end else Option("Stay here")
            prompt = prompt._replace(options=(usual, *prompt.options[1:]))
        self._wait_for(self.pending._replace(prompt=prompt))

    # ------------------------------------------------------------ chance

    def before_chance(self, what: Any, of: Type) -> None:
        if self._peek:
            raise _Stop  # Looking ahead must not show the dice to come.
        self._coming, self._thrown, self._first_entry = (what, of), [], None
        self._terms = [term for term in reversed(getattr(what, "terms", ())) if term.number]

    def die(self, sides: int) -> int:
        """The dice of one term are thrown together. Any that it rerolls or adds come one at a time."""
        if not self._thrown:
            term = self._terms.pop() if self._terms else None
            if term and (term.members or term.reroll or term.explode):
                self._terms = []
            number = term.number if term and not term.members else 1
            own = sides.term if isinstance(sides, OwnSides) else term if term and term.fudge else None
            of, faces = self._coming[1].on_a_die, own.faces if own else range(1, sides + 1)
            seeded = [self._dice.die(sides) - 1 for _ in range(number)]
            self._thrown = self._fall("roll", own.die if own else f"d{sides}", faces, of, seeded)[::-1]
        return self._thrown.pop() + 1

    def card(self, cards: Sequence[Any], show: Callable[[Any], str]) -> int:
        if not self._thrown:
            (number, of), left = self._coming, list(range(len(cards)))
            seeded = [left.pop(self._dice.die(len(left)) - 1) for _ in range(number)]
            self._thrown = self._fall("draw", "card", tuple(cards), of, seeded)[::-1]
        at = self._thrown.pop()
        self._thrown = [later - (later > at) for later in self._thrown]
        return at

    def _fall(self, kind: Any, what: str, faces: Sequence[Any], of: Type, seeded: list[int]) -> list[int]:
        """The seed's dice are thrown whoever decides, so that the later ones stay those of a run."""
        screen = self._screen
        self.before_choice()
        is_reopened = bool((entry := self._next()) and entry.kind == "reopen")
        self.used += is_reopened
        if is_reopened:
            self._add_line("overrule", "The GM changes the next roll.", len(self.events))
            self.before_choice()
        self._first_entry = self.used if self._first_entry is None else self._first_entry

        def spelt(at: int) -> str:
            return str(faces[at]) if of.form == "number" else screen.spelt(faces[at], of)

        def entry_of(picked: Sequence[int] | None, by_person: bool = True) -> Entry:
            at = tuple(seeded if picked is None else picked)
            return Entry(kind, by_person, "", what, tuple(map(spelt, at)), at)

        found = self._recorded(Entry(kind, False, "", what), spelt, len(faces))
        if found is not None:
            if len(found) != len(seeded) or (kind == "draw" and len(set(found)) < len(found)):
                raise Parted(f"where {len(found)} of {what} came up, now {len(seeded)} must")
            self.used += 1
            return found
        if is_reopened or self._seats.own_dice:
            about, number = occasion(screen, self, self._calls), len(seeded)
            if is_reopened or self._seats.is_yours(about.roller):
                text = about.sentence(
                    screen, kind, counted(number, what) if kind == "draw" else f"{number}{what}"
                )
                options = tuple(
                    Option(screen.words(face, of), self._exporter.data(face, of)) for face in faces
                )
                who = None if about.roller is None else screen.thing(about.roller)
                self._wait_for(
                    Pending(
                        Prompt(kind, what, who, f"{text}.", about.needed, options, number, number), entry_of
                    )
                )
        self._add(entry_of(None, by_person=False))
        return list(seeded)

    # ------------------------------------------------------------ the story

    def _add_line(self, kind: Kind, text: str, event: int, entry: int | None = None) -> None:
        """What the rules say comes with the tags that have fired in its action since they last spoke."""
        tags: tuple[str, ...] = ()
        if kind == "say":
            spoke = next((line.event for line in reversed(self.story) if line.kind == "say"), 0)
            began = next((call.events for call in self._calls if call.procedure.sort == "action"), event)
            tags = self._table.narrator.tags_in(self.events[max(spoke, began) : event])
        self.story.append(StoryLine(kind, text, tags, event, entry))

    def say(self, span: Span, parts: Sequence[tuple[Any, Type]]) -> None:
        if not self.muted:
            super().say(span, parts)
            self._add_line(
                "say", "".join([self._screen.words(*part) for part in parts]), len(self.events) - 1
            )

    def tell(
        self, span: Span, kind: str, text: str, values: Typed = NO_VALUES, rule: str | None = None
    ) -> None:
        super().tell(span, kind, text, values, rule)
        if self.muted:
            return
        screen, at = self._screen, len(self.events) - 1
        if kind in ("roll", "draw") and self._first_entry is not None:
            about, (fallen, of) = (
                occasion(screen, self, self._calls, told=1),
                values["value" if kind == "roll" else "cards"],
            )
            what = text if kind == "roll" else counted(len(fallen), "card")
            needed = f" (needs {about.needed})" if about.needed else ""
            line = f"{about.sentence(screen, kind, what)}: {screen.words(fallen, of)}{needed}."
            self._add_line("roll", line, at, self._first_entry)
        elif kind in ("give", "take", "change") and (
            told := self._table.narrator.of_event(self.events[at], values)
        ):
            self._add_line(*told, at)


def _in_words(entry: Entry) -> str:
    if entry.kind in ("choice", "space"):
        return f"{entry.who} has the choice `{entry.what}`"
    return (
        f"a {entry.what} is {'drawn' if entry.kind == 'draw' else 'rolled'}"
        if entry.what
        else "a roll is changed"
    )
