"""A line that the GM plays. In rules a name makes a new thing, but here it means the one in the fight."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import filterfalse

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, UsageError
from rondel.base.source import normalise
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.check.checker import Checker
from rondel.check.overrules import check_overrule
from rondel.engine.interpreter import Code
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.play.screen import Screen
from rondel.runtime.things import things_in

_WHERE_A_THING_IS_MEANT = re.compile(r"(^|\b(?:to|from)|-=)\s*$")
_A_STRANGER = re.compile(r"(?:^|^(?:give|take) .* (?:to|from) )([A-Z][\w' ]*?)(?:[.\[]|$| (?:until|for) )")
_WHERE_A_TAG_IS_MEANT = re.compile(r"^(give|take)\s*$|\.$")


class Overrules:
    def __init__(self, checker: Checker, scenario: sym.Scenario, screen: Screen) -> None:
        self._checker, self._scenario, self._screen = checker, scenario, screen

    def prepared(self, line: str) -> Code:
        """Checked against the things that there are now. Raises UsageError."""
        if len(line) > limits.TEXT:
            raise UsageError(limits.exceeded("characters in an overrule", limits.TEXT).diagnostic)
        screen, run, named = self._screen, self._screen.run, self._by_name()
        meant: dict[str, int] = {}

        def as_variable(found: re.Match[str]) -> str:
            before, things = found.string[: found.start()], named.get(found[0].casefold(), [])
            if not things or _WHERE_A_TAG_IS_MEANT.search(before):
                return found[0]
            is_live = "'" in found[0] or found.string.startswith((".", "["), found.end())
            if not (is_live or screen.has_sheet(things[0]) or _WHERE_A_THING_IS_MEANT.search(before)):
                return found[0]
            if len(things) > 1:
                others = (name for name, each in named.items() if len(each) == 1 and each[0] in things)
                hint = listing((f"`{name}`" for name in others), "or")
                raise UsageError(
                    Diagnostic(
                        "overrule", f"Several things are called {found[0]}.", hint=hint and f"Say {hint}."
                    )
                )
            word = re.sub(r"\W+", "_", found[0].lower())
            word = word if word[0].isalpha() else f"_{word}"
            meant[word] = things[0]
            return word

        names = "|".join(map(re.escape, sorted(named, key=len, reverse=True))) or "(?!)"
        pattern = rf'"(?:[^"\\]|\\.)*"|(?<!\w)(?:{names})(?!\w)'
        text = re.sub(pattern, as_variable, normalise(line).replace("’", "'").strip(), flags=re.IGNORECASE)
        if stranger := _A_STRANGER.match(text[:200]):
            there = [screen.name(thing) for thing in run.names]
            seated = listing((screen.name(thing) for thing in run.names if screen.has_sheet(thing)), "and")
            hint = did_you_mean(closest(stranger[1], there)) or (seated and f"Those here are {seated}.")
            raise UsageError(Diagnostic("overrule", f"Nothing here is called `{stranger[1]}`.", hint=hint))
        # The rest are named too, so that a misspelt name gets its suggestion.
        plain = {
            re.sub(r"\W+", "_", name): each[0] for name, each in named.items() if screen.has_sheet(each[0])
        }
        things = {
            word: (ir.Var(word, screen.template(thing).type), thing)
            for word, thing in (plain | meant).items()
        }
        lines = check_overrule(
            self._checker, self._scenario, text, {w: var for w, (var, _) in things.items()}
        )
        code = run.block(lines)
        return lambda frame: code(frame | dict(things.values()))

    def _by_name(self) -> dict[str, list[int]]:
        """An item also goes by its owner's name: `Ann's Axe`."""
        screen, found = self._screen, defaultdict[str, dict[int, None]](dict)
        for thing, name in screen.run.names.items():
            for each in name, screen.name(thing):
                found[each.casefold()][thing] = None
            fields = screen.template(thing).all_fields().values() if screen.has_sheet(thing) else ()
            for field in (each for each in fields if each.type.innermost.form == "thing"):
                for item in filterfalse(screen.has_sheet, things_in(screen.run.columns[field.column][thing])):
                    found[f"{screen.name(thing)}'s {screen.name(item)}".casefold()][item] = None
        return {name: list(things) for name, things in found.items() if name}
