"""All that the front ends do. What is public here prints nothing and writes no file.

The modules beside this one work on a user's files, for the command line. They import this one, so it leaves
the checker, the engines and the lab until they are needed.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, RondelError, UsageError, in_order
from rondel.base.source import Source, normalise
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.base.words import Value, in_words
from rondel.model.pack import Pack
from rondel.packs import Loaded, load_files, load_packs, load_text

if TYPE_CHECKING:
    from rondel.check.checker import Checker
    from rondel.engine.bounds import Figures
    from rondel.engine.testing import TestResult
    from rondel.engine.witness import Unfired
    from rondel.lab.coach.advice import Advice
    from rondel.lab.comparing import Comparison
    from rondel.lab.pricing import Pricing
    from rondel.lab.sampling import Progress, Simulation
    from rondel.lab.variants import Variant
    from rondel.model import symbols as sym
    from rondel.odds.results import Odds
    from rondel.play.match import Match, Setup
    from rondel.rulebook.index import Index
    from rondel.rulebook.overview import Overview
    from rondel.rulebook.pages import Rulebook
    from rondel.runtime.chance import Chance
    from rondel.runtime.events import Ask, Event

PathLike: TypeAlias = str | os.PathLike[str]


class Run(NamedTuple):
    """One play of a scenario."""

    results: dict[str, Value]
    events: tuple[Event, ...]
    seed: int | None
    """None when the dice came from elsewhere."""


class Scenario:
    """A scenario or a dice expression, with its inputs settled."""

    def __init__(self, rules: Rules, declared: sym.Scenario, values: dict[str, str]) -> None:
        from rondel.check.requests import with_values

        self.rules = rules
        self._declared = declared
        self.symbol = with_values(rules._checker, declared, values)
        self.name = declared.name
        self.values = values
        """The inputs and settings that were changed, as they are spelt in rules."""

    @property
    def notes(self) -> list[Diagnostic]:
        """For a dice expression: where other tools would read it another way."""
        from rondel.check.requests import dice_notes

        return dice_notes(self.symbol) if self.symbol.sort == "dice expression" else []

    def run(
        self,
        seed: int | None = None,
        *,
        number: int = 0,
        chance: Chance | None = None,
        ask: Ask | None = None,
        on_event: Callable[[Event], None] | None = None,
        on_unfired: Callable[[Unfired], None] | None = None,
    ) -> Run:
        """Play it once. `number` picks one run of a simulation with that seed. Raises RondelError.

        At the end, even of a run that fails, `on_unfired` is told of each tag that never fired.
        """
        from rondel.engine.interpreter import Interpreter
        from rondel.engine.tracer import Tracer
        from rondel.engine.witness import Witness
        from rondel.runtime.chance import Seeded

        if chance is None:
            seed = fresh_seed() if seed is None else seed
            chance = Seeded(seed, number)
        tracer, interpreter = Tracer(ask, on_event), Interpreter(self.rules.program)
        if on_unfired:
            interpreter.witness = Witness(interpreter, self.rules._checker.usage.asked)
        try:
            results = interpreter.play(self.symbol, chance, tracer)
        finally:
            if on_unfired and interpreter.witness:
                for each in interpreter.witness.unfired():
                    on_unfired(each)
        return Run(results, tuple(tracer.events), seed)

    def match(
        self,
        seed: int | None = None,
        *,
        players: str | Iterable[str] = (),
        own_dice: bool = False,
        ask_all: bool = False,
    ) -> Match:
        """Start a fight for people to play. Raises UsageError and RondelError.

        `players` names their sides or things, or else they play all. With `own_dice` their rolls are put to
        them too, and with `ask_all` so are the choices that the game calls routine.
        """
        from rondel.play.match import Match

        return Match(self._setup(fresh_seed() if seed is None else seed, players, own_dice, ask_all))

    def _setup(self, seed: int, players: str | Iterable[str], own_dice: bool, ask_all: bool) -> Setup:
        from rondel.play.match import Setup

        names = tuple(normalise(name).strip() for name in _texts("players", players))
        rules = self.rules
        return Setup(
            rules._checker, self.symbol, rules.path, self.values, seed, names, bool(own_dice), bool(ask_all)
        )

    def odds(
        self,
        depth: int | None = None,
        max_states: int = limits.STATES,
        progress: Callable[[int], None] | None = None,
    ) -> Odds:
        """The exact odds of each result. Raises RondelError, with the code `too-many-states` past the limit.

        `depth` cuts loops, explosions and recursion short. `progress` is told the states handled so far.
        """
        from rondel.odds.results import advised_odds

        return advised_odds(self.rules.program, self.symbol, depth, max_states, progress)

    def sim(
        self,
        runs: int | None = None,
        *,
        seed: int | None = None,
        precision: float | None = None,
        result: str | Iterable[str] | None = None,
        find: str | Iterable[str] = (),
        coach: bool = False,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
        on_partial: Callable[[Simulation], None] | None = None,
    ) -> Simulation:
        """Play `runs` times, or until the margins of `result` (by default, of all) are within `precision`.

        `find` holds tests such as `damage>=10`. The work stays in this thread unless `jobs` (None is one
        for each core) or a Dask `scheduler` says otherwise. With `coach`, each side is coached first.
        Raises UsageError and FailedRun.
        """
        from rondel.lab.sampling import Effort, simulate

        seed = fresh_seed() if seed is None else seed
        effort = Effort(seed, runs, precision, jobs, _text("scheduler", scheduler), progress, on_partial)
        results = _texts("result", () if result is None else result)
        return simulate(self._variant(), effort, results, _texts("find", find), coach)

    def compare(
        self,
        vary: str | Iterable[str] = (),
        toggle: str | Iterable[str] = (),
        *,
        result: str | Iterable[str] | None = None,
        against: str | None = None,
        lower_is_better: bool = False,
        max_states: int | None = None,
        coach: bool = False,
        runs: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
        on_partial: Callable[[Comparison], None] | None = None,
    ) -> Comparison:
        """Sweep inputs, such as `armor=0..10`, and toggle tags, such as `tags=Rend`. Raises UsageError.

        A cell is exact if that takes at most `max_states` states, and otherwise sampled as by `sim`.
        """
        from rondel.lab.comparing import compare
        from rondel.lab.sampling import Effort
        from rondel.lab.sweeps import Sweep

        seed = fresh_seed() if seed is None else seed
        effort = Effort(seed, runs, precision, jobs, _text("scheduler", scheduler), progress, on_partial)
        sweep = Sweep(self._variant(), _texts("vary", vary), _texts("toggle", toggle))
        results = _texts("result", () if result is None else result)
        return compare(sweep, effort, results, _text("against", against), lower_is_better, max_states, coach)

    def coach(
        self,
        who: str,
        goal: str | None = None,
        *,
        trials: int | None = None,
        runs: int | None = None,
        seed: int | None = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
        on_partial: Callable[[Advice], None] | None = None,
    ) -> Advice:
        """Search for a tactic for the thing called `who` that makes `goal`, or else its win, likelier.

        The search takes about `trials` fights, and each figure `runs` more. Raises UsageError and FailedRun.
        """
        from rondel.lab.coach.advice import advise
        from rondel.lab.sampling import Effort

        seed = fresh_seed() if seed is None else seed
        effort = Effort(seed, runs, None, jobs, _text("scheduler", scheduler), progress, on_partial)
        return advise(self._variant(), _texts("who", [who])[0], _text("goal", goal), trials, effort)

    def _variant(self) -> Variant:
        from rondel.lab.variants import Variant

        return Variant(self.rules._checker, self._declared, self.values, self.symbol)


class Rules:
    """A pack or a lone file, checked together with the packs it uses."""

    path = ""
    """What it was loaded by, which a saved fight names."""

    def __init__(self, pack: Pack, named: frozenset[Source] | None = None) -> None:
        from rondel.check import check_pack

        self.pack = pack
        self._named = frozenset(pack.sources) if named is None else named
        self._checker = check_pack(pack)
        self.program = self._checker.program

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Every error, and the warnings about this pack's own files."""
        return [each for each in self.program.diagnostics if each.severity != "note"]

    @property
    def notes(self) -> list[Diagnostic]:
        """What in this pack's own files may not do what it seems to."""
        return [each for each in self.program.diagnostics if each.severity == "note"]

    def _own(self, sort: str) -> list[sym.Scenario]:
        from rondel.model import symbols as sym

        found = [
            s for s in self.program.every(sym.Scenario) if s.sort == sort and s.span.source in self._named
        ]
        return sorted(found, key=lambda each: (each.span.source.path, each.span.start))

    def _must_be_sound(self) -> None:
        if self.program.errors:
            raise RondelError(*self.program.errors)

    @property
    def scenario_names(self) -> list[str]:
        return [scenario.name for scenario in self._own("scenario")]

    def scenario(self, name: str | None = None, values: Mapping[str, object] | None = None) -> Scenario:
        """A scenario, which needs no name if it is the only one.

        `values` changes its inputs or the game's settings; a string is read as rules are. Raises UsageError.
        """
        from rondel.model import symbols as sym

        self._must_be_sound()
        offered = self._own("scenario")
        found = [each for each in offered if name is None or each.name.casefold() == name.casefold()]
        if name and not found:  # Such as the game's proving ground, to watch a new tag in.
            every = (each for each in self.program.every(sym.Scenario) if each.sort == "scenario")
            found = [s for s in every if s.pack is not self.pack and s.name.casefold() == name.casefold()]
        if len(found) != 1:
            raise UsageError(_no_such_scenario(name, [each.name for each in offered]))
        spelled = {key: in_words(value) for key, value in (values or {}).items()}
        return Scenario(self, found[0], spelled)

    def resume(
        self,
        saved: str | bytes,
        name: str = "This",
        *,
        players: str | Iterable[str] | None = None,
        own_dice: bool | None = None,
        ask_all: bool | None = None,
    ) -> Match:
        """Go on with what `Match.save` gave, under these rules. Raises RondelError, which calls it `name`.

        The others are as for `Scenario.match`, and by default as they were.
        """
        from rondel.play import saves
        from rondel.play.match import Match

        found = saves.read(saved, name)
        try:
            scenario = self.scenario(found.scenario, found.set)
        except UsageError as error:
            message = f"{name} no longer fits its rules. {error.diagnostics[0].message}"
            hint = "Put that back in the rules, or change it near the top of the saved fight, which is text."
            raise UsageError(Diagnostic("save", message, hint=hint)) from None
        setup = scenario._setup(
            found.seed,
            found.players if players is None else players,
            found.own_dice if own_dice is None else own_dice,
            found.ask_all if ask_all is None else ask_all,
        )
        return Match(setup, found, name)

    def price(
        self,
        vary: str | Iterable[str] = (),
        values: Mapping[str, object] | None = None,
        *,
        runs: int | None = None,
        precision: float | None = None,
        seed: int | None = None,
        jobs: int | None = 1,
        scheduler: str | None = None,
        progress: Progress | None = None,
        on_partial: Callable[[Pricing], None] | None = None,
    ) -> Pricing:
        """What each of the pack's tags is worth in its game's proving ground. Raises RondelError.

        A pack with no tags has its things priced. `vary` names others, such as `Bleed 1..3`.
        `values` changes inputs and settings.
        """
        from rondel.lab.pricing import price
        from rondel.lab.sampling import Effort

        seed = fresh_seed() if seed is None else seed
        effort = Effort(seed, runs, precision, jobs, _text("scheduler", scheduler), progress, on_partial)
        spelled = {key: in_words(value) for key, value in (values or {}).items()}
        return price(self._shipped, _texts("vary", vary), spelled, effort)

    def test(self, matching: str | Iterable[str] = "") -> list[TestResult]:
        """Run the tests whose names hold `matching`, or any of several. Raises RondelError."""
        from rondel.engine.testing import run_tests

        def measure(test: sym.Scenario, known: Figures | None, in_earnest: bool) -> Figures:
            from rondel.odds.results import measure_odds

            return measure_odds(self.program, test, known, in_earnest)

        self._must_be_sound()
        texts = [text.casefold() for text in _texts("matching", matching)] or [""]
        tests = [test for test in self._own("test") if any(text in test.name.casefold() for text in texts)]
        return list(run_tests(self.program, tests, measure, self._checker.usage.asked))

    def show(self, name: str | None = None, *, everything: bool = False) -> Overview:
        """Describe the pack's declarations, or those that `name` stands for. Raises UsageError.

        With `everything`, those of the packs that it uses are there too.
        """
        from rondel.rulebook.overview import overview

        return overview(self._index, normalise(_text("name", name) or "").strip(), everything)

    def doc(self, *, everything: bool = False, unfolded: bool = False) -> Rulebook:
        """The pack's rulebook and gear cards. With `unfolded`, it is the authors', with all the source."""
        from rondel.rulebook.pages import lay_out

        return lay_out(self._index, everything=everything, unfolded=unfolded)

    @cached_property
    def _index(self) -> Index:
        from rondel.rulebook.index import Index

        return Index(self._shipped.program)

    @cached_property
    def _shipped(self) -> Checker:
        """The pack as those who use it get it: what its `tests/` folder declares or changes is left out."""
        from rondel.check import check_pack
        from rondel.rulebook.index import file_names

        self._must_be_sound()
        files = file_names(self.pack)
        shipped = tuple(source for source, name in files.items() if not name.lower().startswith("tests/"))
        bare = check_pack(replace(self.pack, sources=shipped)) if len(shipped) < len(files) else self._checker
        return self._checker if bare.program.errors else bare


def load_all(*paths: PathLike) -> tuple[list[Rules], list[Diagnostic]]:
    """Every pack and lone file under the paths, and every problem in them. Raises UsageError."""
    loaded = load_packs([os.fspath(path) for path in paths])
    found = [Rules(pack, frozenset(loaded.named) & frozenset(pack.sources)) for pack in loaded.packs]
    return found, in_order([*loaded.diagnostics, *(d for rules in found for d in rules.program.diagnostics)])


def load_sound(*paths: PathLike) -> list[Rules]:
    """As `load_all`, but errors raise RondelError."""
    found, diagnostics = load_all(*paths)
    if errors := [each for each in diagnostics if each.severity == "error"]:
        raise RondelError(*errors)
    return found


def validate(*paths: PathLike, notes: bool = False) -> list[Diagnostic]:
    """The errors and warnings in files, packs, or folders of packs; with `notes`, those too."""
    return [each for each in load_all(*paths)[1] if notes or each.severity != "note"]


def load(path: PathLike) -> Rules:
    """One file, pack, or bundled pack by name. Raises RondelError if it has errors."""
    return _only(load_packs([os.fspath(path)]), os.fspath(path))


def loads(text: str | Mapping[str, str | bytes], path: str | None = None) -> Rules:
    """Rules given as one text, or as files by their paths. Raises RondelError if they have errors."""
    if isinstance(text, str):
        return _only(load_text(text, path or "<text>"), path or "<text>")
    return _only(load_files(text, path or "."), path or "This")


def load_dice(expression: str) -> Scenario:
    """A dice expression as a scenario whose one result is `total`. Raises RondelError."""
    from rondel.check.requests import dice_scenario

    rules = Rules(Pack("dice", ()))
    return Scenario(rules, dice_scenario(rules._checker, expression), {})


def only_pack(loaded: Loaded, path: str) -> Pack:
    if errors := [each for each in loaded.diagnostics if each.severity == "error"]:
        raise RondelError(*errors)
    if len(loaded.packs) != 1:
        names = listing(pack.name for pack in loaded.packs)
        raise UsageError(
            Diagnostic("path", f"{path} holds several packs: {names}.", hint="Name one of them.")
        )
    return loaded.packs[0]


def _only(loaded: Loaded, path: str) -> Rules:
    rules = Rules(only_pack(loaded, path), frozenset(loaded.named))
    rules._must_be_sound()
    rules.path = path
    return rules


def _no_such_scenario(name: str | None, offered: list[str]) -> Diagnostic:
    if not offered:
        return Diagnostic(
            "target", "There is no scenario here to play.", hint="Declare one: `scenario Name:`."
        )
    meant = name and closest(name, offered)
    message = f"There is no scenario called `{name}`." if name else "There are several scenarios here."
    return Diagnostic("target", message, hint=did_you_mean(meant) or f"Name {listing(offered, 'or')}.")


def _text(option: str, given: object) -> str | None:
    return None if given is None else _texts(option, [given])[0]


def _texts(option: str, given: object) -> list[str]:
    """One text or several. Taking a dictionary for its keys would silently drop its values."""
    texts: list[Any] = (
        [*given] if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
    )
    for text in texts:
        if not isinstance(text, str):
            message = f"`{option}` takes text, as on the command line, and {text!r} is not text."
            raise UsageError(Diagnostic("option", message))
    return texts


def fresh_seed() -> int:
    """Short enough to type back in."""
    return int.from_bytes(os.urandom(4)) % 1_000_000
