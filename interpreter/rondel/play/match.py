"""A fight in progress, for a terminal, a bot or a page to hold."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from rondel.base.diagnostics import Diagnostic, RondelError, UsageError
from rondel.base.gc import gc_paused
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.base.words import Value, counted
from rondel.check.checker import Checker
from rondel.check.declarations.displays import displays_of
from rondel.engine.interpreter import Interpreter
from rondel.model import symbols as sym
from rondel.play import previews, saves
from rondel.play.checkpoints import Checkpoints
from rondel.play.overrules import Overrules
from rondel.play.previews import Preview
from rondel.play.questions import Option, Pending, Prompt
from rondel.play.record import Entry, Record
from rondel.play.referee import Parted, Referee, Seats, Table
from rondel.play.refusals import Refusal, refusals_of
from rondel.play.screen import Screen
from rondel.play.state import State, state_of
from rondel.play.story import Narrator, StoryLine, events_behind
from rondel.runtime.events import Event
from rondel.runtime.faults import with_room

_NOBODY = Seats(lambda thing: False)


class Setup(NamedTuple):
    checker: Checker
    scenario: sym.Scenario
    path: str
    values: dict[str, str]
    seed: int
    players: tuple[str, ...]
    own_dice: bool
    ask_all: bool


class Parting(NamedTuple):
    """How a saved fight fared under rules that have changed."""

    packs: tuple[str, ...]
    line: int | None
    """Where the story first differs, from 0. It said `was`, and says `now`; either may have ended."""
    was: str | None
    now: str | None
    reason: str | None
    """Why the record holds no further than the story's line `held`, if it does not hold to its end."""
    held: int
    answers_lost: int


class Match:
    """Whatever raises an error leaves the match as it was. Use one from one thread at a time."""

    parting: Parting | None = None

    def __init__(self, setup: Setup, saved: saves.Saved | None = None, name: str = "") -> None:
        self._setup, self._packs = setup, saves.packs_of(setup.checker.program)
        self.scenario, self.seed, self.players = setup.scenario.name, setup.seed, setup.players
        self._run = run = Interpreter(setup.checker.program)
        run.around = lambda procedure, do: lambda frame: run.tracer.call(procedure, do, frame)  # type: ignore[attr-defined]
        self._screen = screen = Screen(run, displays_of(setup.checker), setup.checker.usage.callers)
        overrules = Overrules(setup.checker, setup.scenario, screen)
        self._table = Table(
            setup.scenario, setup.seed, screen, Narrator(screen), overrules, Checkpoints(), {}
        )
        self._seats = Seats(self._is_yours, setup.own_dice, setup.ask_all)
        self._record, self._referee = Record(), Referee(self._table, (), _NOBODY)
        if saved:
            self._resume(saved, name)
        else:
            self._replay(self._record, self._seats)
        self._must_know_the_players()

    # ------------------------------------------------------------ reading

    @property
    def question(self) -> Prompt | None:
        """None once the fight is over."""
        return self._referee.pending and self._referee.pending.prompt

    @property
    def results(self) -> dict[str, Value] | None:
        return self._referee.results

    @property
    def story(self) -> tuple[StoryLine, ...]:
        return tuple(self._referee.story)

    @property
    def events(self) -> tuple[Event, ...]:
        return tuple(self._referee.events)

    @property
    def answers(self) -> int:
        """How many answers and overrules people have given."""
        return self._record.answers

    @property
    def problems(self) -> list[Diagnostic]:
        """The lines of displays that have failed, and so given way to plain wording."""
        return list(self._screen.problems.values())

    @with_room
    def state(self) -> State:
        self._screen.renew()
        return state_of(self._screen, self._is_yours)

    @with_room
    def refusals(self) -> list[Refusal]:
        """The actions that the question does not offer, or not against some target."""
        self._screen.renew()
        pending = self._referee.pending
        return refusals_of(self._screen, pending.offer) if pending and pending.offer else []

    @with_room
    def preview(self, option: int, runs: int = previews.RUNS) -> Preview | None:
        """None unless the option is an action against someone. Raises RondelError if doing it can fail."""
        pending = self._pending()
        target = pending.prompt.options[_position(option, len(pending.prompt.options), "option")].target
        if not (target and self._screen.has_sheet(target.id)):
            return None
        self._screen.renew()
        with gc_paused():
            return previews.preview(self._screen, pending.plans[option], target.id, max(1, runs))

    def destination(self, option: int) -> Option | None:
        """For an option that is a move, the default of the question that it leads straight to."""
        return next(iter(self._ahead(option, self._seats._replace(only_ends=True))), None)

    def destinations(self, option: int) -> tuple[Option, ...]:
        """For an option that is a move, every option of the question that it leads straight to."""
        return self._ahead(option, self._seats)

    def _ahead(self, option: int, seats: Seats) -> tuple[Option, ...]:
        pending, before = self._pending(), self._record
        if not pending.prompt.options[_position(option, len(pending.prompt.options), "option")].is_move:
            return ()
        with suppress(RondelError):
            self._go_on(before.with_entry(self._entry(pending, [option])), seats)
            question, since = self.question, self._record.entries[len(before.entries) :]
            self._replay(before, self._seats)
            is_straight = all(entry.kind == "choice" and entry.who == since[0].who for entry in since)
            if is_straight and question and question.kind == "space" and question.who == pending.prompt.who:
                return question.options
        return ()

    def explain(self, line: int) -> tuple[Event, ...]:
        """The events behind a line of the story, counted from 0."""
        story, events = self._referee.story, self._referee.events
        return tuple(
            events_behind(story, _position(line, len(story), "line"), events, self._table.narrator.actions)
        )

    def save(self, rules: str | None = None) -> str:
        """As JSON. `rules` is the path to write for them, if not the one that they were loaded by."""
        setup, story = self._setup, [line.text for line in self._referee.story]
        where = setup.path if rules is None else rules, self._packs, self.scenario
        seats = list(self.players), setup.own_dice, setup.ask_all
        return saves.write(saves.Saved(*where, setup.values, self.seed, *seats, story, self._record))

    # ------------------------------------------------------------ playing

    def answer(self, picked: int | Iterable[int] | None = None) -> None:
        """Positions in the question's options, or None for its default. Raises UsageError and RondelError."""
        pending = self._pending()
        if picked is not None:
            prompt, picked = pending.prompt, list(picked) if isinstance(picked, Iterable) else [picked]
            for at in picked:
                _position(at, len(prompt.options), "option")
            if not prompt.fewest <= len(picked) <= prompt.most:
                wanted = f"{prompt.fewest} to " * (prompt.fewest < prompt.most) + counted(
                    prompt.most, "option"
                )
                raise _misuse(f"This takes {wanted}, not {len(picked)}.")
            if prompt.kind != "roll" and len(set(picked)) < len(picked):
                raise _misuse("No option can be picked twice.")
        self._go_on(self._record.with_entry(self._entry(pending, picked)))

    def auto(self) -> None:
        """Leave all the rest to the tactics and the seed. It counts as one answer."""
        self._go_on(self._record.with_entry(self._entry(self._pending(), None)), _NOBODY)

    def overrule(self, line: str) -> None:
        """Play a line such as `Ann.wounds = 3` or `give Prone to Ann`, and ask again. Raises UsageError."""
        self._pending()
        self._go_on(self._record.with_entry(Entry("overrule", True, what=line.strip())))

    def reopen(self, line: int) -> None:
        """Go back to the roll or draw on a line of the story, which becomes the question."""
        story = self._referee.story
        if (entry := story[_position(line, len(story), "line")].entry) is None:
            raise _misuse("That line is not a roll or a draw.")
        self._go_on(self._record.reopened(entry))

    def undo(self) -> None:
        """Take back the last answer, overrule or changed roll. Raises UsageError if there is none."""
        if not self.answers:
            raise _misuse("There is nothing to undo.")
        self._go_on(self._record.undone())

    def _pending(self) -> Pending:
        if not self._referee.pending:
            raise _misuse("The fight is over.")
        return self._referee.pending

    def _entry(self, pending: Pending, picked: Sequence[int] | None) -> Entry:
        self._screen.renew()
        return pending.entry(picked)

    def _go_on(self, record: Record, seats: Seats | None = None) -> None:
        before = self._record
        try:
            self._replay(record, seats or self._seats)
        except BaseException as error:
            self._replay(before, self._seats)
            if isinstance(error, Parted):
                raise _misuse(f"What was set aside no longer fits the rules: {error}.") from None
            raise

    def _replay(self, record: Record, seats: Seats) -> None:
        self._table.checkpoints.forget_after(record.shared_with(self._record))
        self._referee = referee = Referee(self._table, record.entries, seats)
        try:
            with gc_paused():
                referee.play()
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            # The checker lets a rule count on what it has asked, such as that something is not none.
            if not any(entry.kind == "overrule" for entry in referee.entries[: referee.used]):
                raise
            message = "The rules now in play had counted on something that an overrule has changed."
            raise RondelError(Diagnostic("overrule", message, hint="Make it at another question.")) from error
        finally:
            self._record = record._replace(entries=tuple(referee.entries))

    # ------------------------------------------------------------ who plays

    def _names(self, thing: int) -> list[str]:
        side = self._screen.side(thing)
        return [
            self._screen.name(thing),
            self._run.names[thing],
            *([side, side.removeprefix("side ")] if side else []),
        ]

    def _is_yours(self, thing: int | None) -> bool:
        if not self.players or thing is None:
            return not self.players
        return not {name.casefold() for name in self.players}.isdisjoint(
            map(str.casefold, self._names(thing))
        )

    @with_room
    def _strangers(self) -> tuple[list[str], list[str]]:
        """The players' names that nobody has so far, and the names to offer in their place."""
        names = {thing: self._names(thing) for thing in self._run.names}
        known = {name.casefold() for each in names.values() for name in each}
        seated = [each for thing, each in names.items() if self._screen.has_sheet(thing)]
        offered = [*(each[2] for each in seated if each[2:]), *(each[0] for each in seated)]
        return [name for name in self.players if name.casefold() not in known], list(dict.fromkeys(offered))

    def _must_know_the_players(self) -> None:
        """Someone may only come on later, so the tactics play on before a name is refused."""
        if not self._strangers()[0]:
            return
        record = self._record
        with suppress(RondelError):
            self._replay(record, _NOBODY)
        strangers, offered = self._strangers()
        if strangers:
            hint = did_you_mean(closest(strangers[0], offered)) or f"Name {listing(offered, 'or')}."
            message = f"Nobody here is called `{strangers[0]}`, and no side is."
            if self.parting:
                message = f"The rules have changed since this fight was saved. {message}"
                hint = f"Say whom you now play, with `--as`. {hint}"
            raise UsageError(Diagnostic("option", message, hint=hint if offered else None))
        self._replay(record, self._seats)

    # ------------------------------------------------------------ saved fights

    def _resume(self, saved: saves.Saved, name: str) -> None:
        then, now = ({each["hash"]: each["name"] for each in packs} for packs in (saved.packs, self._packs))
        changed = tuple(
            dict.fromkeys((then | now)[each] for each in (*now, *then) if (each in then) != (each in now))
        )
        record, reason, held = saved.record, None, 0
        while True:
            try:
                self._replay(record, self._seats)
                break
            except (Parted, RondelError) as error:
                used, why = (
                    self._referee.used,
                    error.diagnostics[0].message if isinstance(error, RondelError) else error,
                )
                if not changed:
                    saves.damaged(
                        name, f"entry {used + 1} of its record does not fit its rules: {str(why).rstrip('.')}"
                    )
                reason, held = reason or str(why).rstrip("."), held or len(self._referee.story)
                # If the rules themselves fail, play goes back to the last question before that.
                if used < len(record.entries) and isinstance(error, Parted | UsageError):
                    record = Record(record.entries[:used], record.set_aside)
                elif asked := [at for at, entry in enumerate(record.entries[:used]) if entry.by_person]:
                    record = Record(record.entries[: asked[-1]], record.set_aside)
                else:
                    raise
        if changed:
            told = [line.text for line in self._referee.story]
            pairs = zip([*saved.story, None], [*told, None], strict=False)
            line, (was, says) = next(
                ((at, pair) for at, pair in enumerate(pairs) if pair[0] != pair[1]), (None, (None, None))
            )
            lost = saved.record.answers - record.answers
            self.parting = Parting(changed, line, was, says, reason, min(held, len(told)), lost)


def _misuse(message: str) -> UsageError:
    return UsageError(Diagnostic("option", message))


def _position(given: object, count: int, what: str) -> int:
    if type(given) is not int or not 0 <= given < count:
        raise _misuse(f"There is no {what} {given!r}: there are {count}, counted from 0.")
    return given
