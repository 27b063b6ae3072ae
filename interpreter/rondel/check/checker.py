"""The state of one check: the names that packs declare, and the problems found so far."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from types import TracebackType
from typing import Literal, NoReturn, TypeVar

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Label, in_order
from rondel.base.source import Span
from rondel.base.suggest import choose_from, closest, did_you_mean, listing
from rondel.check import bundled, spelling
from rondel.check.usage import Usage
from rondel.model.pack import Pack
from rondel.model.program import BUILT_IN, Program, Reference
from rondel.model.symbols import Choice, Point, Symbol
from rondel.syntax import ast

S = TypeVar("S", bound=Symbol)
Space = Literal["types", "values", "members", "calls", "titles", "durations"]
Expected = Space | Literal["expression"]
"""What an unknown name stood for: a name from one space, or the start of any expression."""
_VOWEL_SOUND = re.compile(r"(?!uni[tfqov]|use|one\b|eu)[aeiou]|hour", re.IGNORECASE)


class Mistake(Exception):
    """Abandons the line being checked. It has no diagnostic when the cause is already reported."""

    def __init__(self, diagnostic: Diagnostic | None = None) -> None:
        self.diagnostic = diagnostic


class Abandoned(Exception):
    """Ends the whole check at a limit, which is already reported."""


def fail(code: str, span: Span, message: str, hint: str | None = None, *labels: Label) -> NoReturn:
    raise Mistake(Diagnostic(code, message, span, hint, labels))


def refuse(code: str, span: Span, message: str, fix: str) -> NoReturn:
    """Like `fail`, where the right text for `span` is known."""
    raise Mistake(Diagnostic(code, message, span, f"Write `{fix}`.", fix=fix))


def an(noun: object) -> str:
    return f"{'an' if _VOWEL_SOUND.match(str(noun)) else 'a'} {noun}"


def older(found: Iterable[S | None], pack: Pack) -> list[S]:
    """Of what one name could mean, homebrew sees a bundled pack's addition only if there is nothing else."""
    symbols = [symbol for symbol in found if symbol]
    return [each for each in symbols if not each.gives_way or pack.established is not None] or symbols


class Attempt:
    """Reports the mistake made inside a `with`, and lets checking go on after it."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker
        self.failed = False

    def __enter__(self) -> Attempt:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> bool:
        if not isinstance(error, Mistake):
            return False
        self.failed = True
        if error.diagnostic:
            self.checker.report(error.diagnostic)
        else:
            self.checker.skipped_a_line = True
        return True


class Checker:
    def __init__(self, pack: Pack, complete: Callable[[Checker, Symbol], None]) -> None:
        self.program = Program(pack)
        self.reach = {each: {BUILT_IN, *each.with_dependencies()} for each in self.program.packs}
        self.reach[BUILT_IN] = {BUILT_IN}
        self.names: dict[Space, dict[str, list[Symbol]]] = {
            "types": {"thing": [self.program.thing]},
            "values": {},
            "members": {},
            "calls": {},
            "titles": {},
            "durations": {},
        }
        self.unreadable: set[str] = set()
        """Names whose declarations are broken."""
        self.dropped: dict[str, Symbol] = {}
        """The actions that a tag granted until it was replaced, and that tag."""
        self.displays: list[tuple[Pack, ast.Display]] = []
        self._own = frozenset(pack.sources)
        self._complete = complete
        self._started: set[Symbol] = set()
        self._begin()

    def _begin(self) -> None:
        """All that checking a line can change, besides the program's own records."""
        self.choices: dict[Symbol | str, list[Choice]] = {}
        """By their names, and by the declarations that they are in."""
        self.deferred: list[Callable[[], None]] = []
        self.skipped_a_line = False
        self.usage = Usage()
        self._errors: set[object] = set()
        self._suggested: set[str] = set()
        self._in_progress: list[Symbol] = []

    def fork(self) -> Checker:
        """For more lines, once the pack is checked. It shares the names, and records its findings apart."""
        fork = copy(self)
        fork.program = program = copy(self.program)
        program.diagnostics, program.references, program.points = [], [], {}
        fork._begin()
        return fork

    # ------------------------------------------------------------ problems

    def attempt(self) -> Attempt:
        return Attempt(self)

    def report(self, *errors: Diagnostic) -> None:
        for error in (spelling.reworded(each, self.names["titles"], self.names["values"]) for each in errors):
            self.program.diagnostics.append(error)
            self._errors.add((error.span, error.message))
            if len(self._errors) >= limits.ERRORS:
                message = f"Checking stopped at the limit of {limits.ERRORS} errors."
                last = in_order(self.program.errors)[-1].span
                stop = Diagnostic(
                    "limit", message, last and last._replace(start=last.end), "Mend these first."
                )
                self.program.diagnostics.append(stop)
                raise Abandoned

    def is_own(self, span: Span) -> bool:
        return span.source in self._own

    def warn(self, code: str, span: Span, message: str, hint: str | None = None, *labels: Label) -> None:
        """The packs that this one uses are their authors' concern."""
        if self.is_own(span):
            self.program.diagnostics.append(Diagnostic(code, message, span, hint, labels, "warning"))

    def note(self, code: str, span: Span, message: str, hint: str | None = None, *labels: Label) -> None:
        """Like `warn`, for what a sound pack may mean."""
        if self.is_own(span):
            self.program.diagnostics.append(Diagnostic(code, message, span, hint, labels, "note"))

    def unknown(
        self,
        what: str,
        name: str,
        span: Span,
        known: Iterable[str],
        hint: str | None = None,
        expected: Expected | None = None,
    ) -> NoReturn:
        """Every unknown name ends here. `known` holds the names that could have stood in its place.

        Completion overrides this to learn them, and what was `expected`.
        """
        names = sorted(set(known))
        if name in self.unreadable or closest(name, self.unreadable):
            raise Mistake
        meant = closest(name, names)
        if not meant and not hint and expected != "expression" and len(names) <= 12:
            hint = choose_from([self.spelt(each) for each in names])
        ending = next((each for each in (name, f"`{name}`") if span.text.endswith(each)), None)
        fix = span.text.removesuffix(ending) + self.spelt(meant) if meant and ending else None
        hint = did_you_mean(meant) or hint
        if meant and self.spelt(meant) != meant:
            hint = f"{hint} It is written with the backticks."
        raise Mistake(Diagnostic("unknown-name", f"There is no {what} `{name}`.", span, hint, fix=fix))

    def spelt(self, name: str) -> str:
        return spelling.spelt(name) if name in self.names["titles"] else name

    def run_deferred(self) -> None:
        while self.deferred:
            with self.attempt():
                self.deferred.pop()()

    # ------------------------------------------------------------ names

    def refer(self, span: Span, symbol: S) -> S:
        self.program.references.append(Reference(span, symbol))
        return symbol

    def point(self, point: Point) -> Point:
        self.program.points[point] = None
        return point

    def visible(self, space: Space, pack: Pack) -> Iterator[Symbol]:
        reach = self.reach[pack]
        return (
            symbol for symbols in self.names[space].values() for symbol in symbols if symbol.pack in reach
        )

    def pack_named(self, name: str, seen_from: Pack) -> Pack | None:
        return next(
            (p for p in reversed(self.program.packs) if p.name == name and p in self.reach[seen_from]), None
        )

    def all_named(self, space: Space, name: str, pack: Pack) -> list[Symbol]:
        return [symbol for symbol in self.names[space].get(name, ()) if symbol.pack in self.reach[pack]]

    def lookup(self, space: Space, name: str, span: Span, pack: Pack) -> Symbol | None:
        """The symbol that `name` means in `pack`. A pack's names hide those of the packs it uses."""
        found = older(self.all_named(space, name, pack), pack)
        nearest = [s for s in found if not any(o is not s and s.pack in self.reach[o.pack] for o in found)]
        if len(nearest) > 1:
            spellings = listing((f"`{symbol.qualified}`" for symbol in nearest), "or")
            labels = [Label(symbol.span, f"declared in {symbol.pack.name}") for symbol in nearest]
            fail("ambiguous-name", span, f"Several packs declare `{name}`.", f"Write {spellings}.", *labels)
        return nearest[0] if nearest else None

    def find(self, space: Space, sort: type[S], what: str, name: ast.Path | ast.Title, pack: Pack) -> S:
        """The symbol that a written name, which may be qualified, has to mean."""
        if isinstance(name, ast.Title):
            qualifier, text, span = name.pack, name.text, name.span
            qualifier_span = Span(span.source, span.start, span.start + len(qualifier or ""))
        else:
            if len(name.words) > 2:
                fail("unknown-name", name.span, f"`{name.span.text}` is not the name of {an(what)}.")
            qualifier = name.words[0].text if len(name.words) == 2 else None
            text, span, qualifier_span = name.words[-1].text, name.words[-1].span, name.words[0].span
        if qualifier:
            named = self.pack_named(qualifier, pack)
            if not named:
                used = [each.name for each in self.reach[pack] if each is not BUILT_IN]
                self.unknown("pack in use called", qualifier, qualifier_span, used, f"Add `use {qualifier}`.")
            pack = named
        symbol = self.lookup(space, text, span, pack)
        if symbol is None:
            fitting = (s.name for s in self.visible(space, pack) if isinstance(s, sort))
            self.missing(space, f"{what} called", ast.Word(span, text), fitting)
        if not isinstance(symbol, sort):
            if symbol.sort == "thing" and symbol.broken:
                raise Mistake  # Any declaration with a misspelt keyword reads as a thing.
            label = Label(symbol.span, "declared here")
            fail("wrong-sort", span, f"`{text}` is {an(symbol.sort)}, not {an(what)}.", None, label)
        return self.refer(span, symbol)

    def missing(
        self,
        expected: Expected,
        what: str,
        name: ast.Word | ast.Title,
        known: Iterable[str],
        hint: str | None = None,
    ) -> NoReturn:
        """An unknown name that a pack could have declared. One forgotten `use` gives one error."""
        if expected == "calls" and (tag := self.dropped.get(name.text)):
            message = f"This {tag.name} no longer grants `{name.text}`, which is still used."
            hint = "Declare that action in it too."
            fail("unknown-name", tag.node.name.span, message, hint, Label(name.span, "used here"))
        names = list(known)
        space = "values" if expected == "expression" else expected
        spaces: tuple[Space, ...] = (space, "members") if space == "values" else (space,)
        packs = [symbol.pack.name for each in spaces for symbol in self.names[each].get(name.text, ())]
        in_use = {pack.name for pack in self.program.packs}
        own = {*self.names["types"], *self.names["durations" if space == "durations" else "types"]}
        packs = packs or [
            p for p in bundled.declaring(self.program.pack, space, name.text, own) if p not in in_use
        ]
        try:
            if self._suggested.intersection(packs) and not closest(name.text, names):
                raise Mistake
            self.unknown(what, name.text, name.span, names, hint, expected)
        except Mistake as mistake:
            if packs and (problem := mistake.diagnostic):
                self._suggested.update(packs)
                lines = listing((f"`use {pack}`" for pack in dict.fromkeys(packs)), "or")
                advice = f"A pack that is not used here has one: add the line {lines}."
                is_useful = problem.fix or expected == "durations"
                mistake.diagnostic = problem._replace(
                    hint=f"{problem.hint} {advice}" if is_useful else advice
                )
            raise

    # ------------------------------------------------------------ order

    def need(self, symbol: Symbol, span: Span) -> None:
        """Check a symbol's body now, because what is at `span` depends on it."""
        if symbol in self._started:
            return
        if len(self._in_progress) > limits.WAITING:
            hint = "Give some of them a type with `gives` or `:`, so that they need not wait."
            what = "declarations that each wait for the type of the next"
            raise Mistake(limits.exceeded(what, limits.WAITING, hint).at(span))
        self._started.add(symbol)
        self._in_progress.append(symbol)
        try:
            with self.attempt():
                self._complete(self, symbol)
        finally:
            self._in_progress.pop()

    def unfinished(self, symbol: Symbol, span: Span) -> NoReturn:
        """For a symbol whose type is still unknown after `need`."""
        if symbol in self._in_progress:
            hint = "Say what it gives with `gives`." if symbol.sort in ("function", "table") else None
            fail(
                "cycle",
                span,
                f"`{symbol.name}` depends on itself.",
                hint,
                Label(symbol.span, "declared here"),
            )
        raise Mistake
