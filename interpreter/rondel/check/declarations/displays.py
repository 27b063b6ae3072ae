"""Displays: what a player sees of a kind, a value, an action, a roll or a choice.

They are checked on a fork, since nothing that they read counts as used. Homebrew may have replaced what
another pack's display is about, so such a line that no longer fits is dropped, and plain wording stands in.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.check import expressions
from rondel.check.checker import Abandoned, Checker, Mistake, an, fail
from rondel.check.declarations import hooks, roles
from rondel.check.expressions import operators
from rondel.check.scope import Scope
from rondel.check.typing import noun
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.displays import Display, Displays, Line
from rondel.model.pack import Pack
from rondel.model.types import FLAG, NUMBER, TEXT, THING, Type, list_of, optional
from rondel.syntax import ast

_PURE = "A display only looks at the state of play."
_ANY, _SPACE, _SPACES, _ANSWER = "any value", "a space", "a space or a list of spaces", "an answer"
_ROLLS = {"roller": THING, "purpose": TEXT, "needed": TEXT}
_BLOWS = {"hits": THING, "harms": THING, "amount": NUMBER}
_CALLS = {"story": TEXT, **_BLOWS, "question": TEXT, "spaces": _SPACES}
_MENUS = {"name": TEXT, "target": THING, "details": TEXT, "cost": TEXT, "main": FLAG}
_MAPS = {"place": _SPACES, "towards": _SPACE, "mark": TEXT, "legend": TEXT}
_ASKING = {"question": TEXT, "routine": FLAG}
ASPECTS: dict[str, dict[str, Any]] = {
    "whole table": {"hexagonal": FLAG, "gridless": FLAG},
    "kind": {"side": _ANY, "out": FLAG, "note": TEXT, **_MAPS},
    "record": {"text": TEXT},
    "enum": {"text": TEXT},
    "action": {**_MENUS, **_CALLS, **_ROLLS},
    "procedure": {**_CALLS, **_ROLLS},
    "step": {**_ROLLS, **_BLOWS},
    "choice": {**_ASKING, "option": TEXT, "decline": TEXT, "steer": _ANSWER},
    "yes/no choice": {**_ASKING, "accept": TEXT, "decline": TEXT, "steer": _ANSWER},
}
"""What can be said of each sort of subject, and the type of each."""


class _Subject(NamedTuple):
    sort: str
    symbol: sym.Symbol | None
    view: sym.View
    given: dict[str, Type]


def check_own(checker: Checker) -> None:
    """Report the mistakes in this pack's own displays. Those of other packs wait until someone plays."""
    if any(checker.is_own(node.span) for _, node in checker.displays):
        found = _checked(checker)[1].program
        checker.program.references += found.references
        checker.program.diagnostics += [d for d in found.diagnostics if d.span and checker.is_own(d.span)]


def displays_of(checker: Checker) -> Displays:
    return _checked(checker)[0]


def _checked(checked: Checker) -> tuple[Displays, Checker]:
    checker, displays = checked.fork(), Displays()
    checker.choices = checked.choices
    written: dict[tuple[Pack, sym.Symbol | None], tuple[ast.Display, _Subject]] = {}
    with suppress(Abandoned):
        for pack, node in checker.displays:
            with checker.attempt():
                for subject in _subjects(node, Scope(checker, checker.program.thing, pack)):
                    other, _ = written.setdefault((pack, subject.symbol), (node, subject))
                    if other is not node:
                        label = Label(other.span.first_line, "the other")
                        message = "This pack already has a display of that."
                        fail("duplicate", node.span.first_line, message, "Join the two.", label)
        # A choice may steer towards a space that its procedure offers, so procedures come first.
        for (pack, _), (node, subject) in sorted(
            written.items(), key=lambda each: "choice" in each[1][1].sort
        ):
            _add(checker, displays, pack, node, subject)
        checker.run_deferred()
    return displays, checker


# ---------------------------------------------------------------- subjects


def _subjects(node: ast.Display, scope: Scope) -> list[_Subject]:
    """Where one name means two things, such as a kind and a procedure, the lines say which is meant."""
    if node.subject is None:
        return [_Subject("whole table", None, sym.View({}, {}), {})]
    if isinstance(node.subject, ast.Title):
        return list(map(_of_choice, hooks.choices_named(node.subject, scope)))
    said = {line.target.span.text for line in node.body if isinstance(line, ast.Change)}
    meanings = _meanings(node.subject, scope)
    meant = max(meanings, key=lambda subjects: len(said.intersection(ASPECTS[subjects[0].sort])))
    if meant[0].symbol and meant[0].sort not in ("action", "procedure"):
        scope.checker.refer(node.subject.words[-1].span, meant[0].symbol)
    return meant


def _meanings(path: ast.Path, scope: Scope) -> list[list[_Subject]]:
    checker, (first, *_), last = scope.checker, path.words, path.words[-1]
    is_call = checker.lookup("calls", first.text, first.span, scope.pack)
    home = None if is_call or len(path.words) != 2 else checker.pack_named(first.text, scope.pack)
    found: list[list[_Subject]] = []
    if home or len(path.words) == 1:
        data, call = (checker.lookup(s, last.text, last.span, home or scope.pack) for s in ("types", "calls"))
        if isinstance(data, sym.Kind | sym.Record | sym.Enum):
            found.append([_Subject(data.sort, data, sym.View({}, {}), {"this": data.type})])
            if not isinstance(call, sym.Procedure):
                return found
        elif not call:
            known = (each.name for s in ("types", "calls") for each in checker.visible(s, scope.pack))
            checker.missing("types", "kind, record, enum or action called", last, known)
    procedure, part, span = hooks.target_of(path, scope)
    if procedure.sort == "function" and not found:
        fail("wrong-sort", span, f"`{procedure.name}` is a function, so nothing happens in it to show.")
    if procedure.sort == "function":
        return found
    if "start" not in procedure.whole.views:
        raise Mistake
    if not part:
        given = {"again": FLAG} | ({} if procedure.sort == "procedure" else {"plan": procedure.plan_type})
        return [
            *found,
            [_Subject(procedure.sort.split()[0], procedure, procedure.whole.views["start"], given)],
        ]
    steps = {name: site for name, site in procedure.sites.items() if site.sort == "step"}
    if choices := [_of_choice(each) for each in procedure.choices if each.name == part.text]:
        found.append(choices)
    if step := steps.get(part.text):
        found.append([_Subject("step", step, step.views["before"], {"again": FLAG})])
    if not found:
        hooks.skip_if_lost(part.text, scope)
        known = (name for name in (*steps, *(each.name for each in procedure.choices)) if name[0].islower())
        checker.unknown(f"step or choice of `{procedure.name}` called", part.text, part.span, known)
    return found


def _of_choice(choice: sym.Choice) -> _Subject:
    option = choice.option.type
    answer = {"yes/no": FLAG, "one": option, "maybe": optional(option)}.get(choice.form, list_of(option))
    given = {"chooser": THING, "suggested": answer, "again": FLAG}
    if choice.form == "yes/no":
        return _Subject("yes/no choice", choice, choice.view, given)
    return _Subject("choice", choice, choice.view, given | {"options": list_of(option)})


# ---------------------------------------------------------------- lines


def _add(checker: Checker, displays: Displays, pack: Pack, node: ast.Display, subject: _Subject) -> None:
    """A pack's lines go ahead of those of the packs that it uses."""
    own = Display({}, {})
    for line in node.body:
        with checker.attempt():
            if not isinstance(line, ast.Text):
                _line(line, subject, own, displays, Scope(checker, checker.program.thing, pack, _PURE))
    for earlier, added in zip(displays.setdefault(subject.symbol, Display({}, {})), own, strict=True):
        earlier |= {name: lines + earlier.get(name, []) for name, lines in added.items()}


def _line(line: ast.Line, subject: _Subject, own: Display, displays: Displays, scope: Scope) -> None:
    aspects = ASPECTS[subject.sort]
    if not isinstance(line, ast.Change) or line.op.text != "=" or line.rounding or line.guard.role:
        hint = f"Its lines are such as `{next(iter(aspects))} = ...`, and may end with `when`."
        fail("misplaced", line.span.first_line, "This does not belong in a display.", hint)
    name, span = line.target.span.text, line.target.span
    if isinstance(line.target, ast.Text):
        if subject.sort not in ("kind", "whole table"):
            fail(
                "misplaced",
                span,
                f"Only a kind and the whole table have rows, and this is {an(subject.sort)}.",
            )
        if not all(isinstance(part, str) for part in line.target.parts):
            fail("misplaced", span, "The label of a row is plain text.", "Put what changes after the `=`.")
        lines, wanted, name = own.rows, _ANY, line.target.plain
    elif name in aspects:
        lines, wanted = own.aspects, aspects[name]
    else:
        scope.checker.unknown(f"line for {an(subject.sort)} called", name, span, aspects)
    if (above := lines.get(name)) and above[-1].when is ir.TRUE:
        label = Label(above[-1].span, "this one always counts")
        fail("duplicate", span, f"`{span.text}` is given twice.", "End the first with `when`.", label)
    given = _enter(subject, "" if lines is own.rows else name, displays, span, scope)
    when: ir.Expr = ir.TRUE
    if line.guard.when:
        when, scope.known, _ = operators.condition(line.guard.when, scope)
    lines.setdefault(name, []).append(
        Line(line.span, when, _value(line.value, wanted, subject, scope), given)
    )


def _enter(subject: _Subject, aspect: str, displays: Displays, span: Span, scope: Scope) -> dict[str, ir.Var]:
    """Move the scope to the subject's place, and name what the line is given there."""
    scope.names, scope.known = dict(subject.view.names), subject.view.known
    scope.borrowed, types = frozenset(scope.names), dict(subject.given)
    if isinstance(choice := subject.symbol, sym.Choice):
        if aspect != "option" and choice.form != "yes/no":
            del scope.names["option"]
        if aspect == "steer":
            offering = displays.get(choice.procedure) if choice.procedure else None
            if not (offering and "spaces" in offering.aspects and choice.form not in ("some", "order")):
                message = "`steer` picks one answer on the way to a space that a player has named."
                fail(
                    "misplaced", span, message, "Offer the spaces with `spaces`, in the procedure's display."
                )
            types["named"] = offering.aspects["spaces"][0].value.type.innermost
    anything = scope.checker.program.thing.type
    given = {word: ir.Var(word, anything if of == THING else of) for word, of in types.items()}
    for word, var in given.items():
        if word not in scope.names:
            roles.name(scope, word, var, span)
    return given


def _value(node: ast.Expr, wanted: Any, subject: _Subject, scope: Scope) -> ir.Expr:
    if wanted == THING:
        return expressions.typed(node, scope, optional(scope.checker.program.thing.type))
    if isinstance(wanted, Type):
        return expressions.typed(node, scope, optional(wanted))
    if wanted == _ANSWER:
        return expressions.typed(node, scope, optional(subject.given["suggested"]))
    value = expressions.expression(node, scope)
    of = value.type.present
    of = of.item if wanted == _SPACES and of.form == "list" else of
    if wanted != _ANY and of.form not in ("none", "nothing") and not of.is_space:
        hint = "A space is a record of two numbers, such as a `point` of `core`."
        fail("wrong-type", node.span, f"Expected {wanted}, not {noun(value.type)}.", hint)
    return value
