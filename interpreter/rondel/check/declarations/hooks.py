"""Attaches one rule to its place in a procedure."""

from __future__ import annotations

from typing import NamedTuple

from rondel.base.source import Span
from rondel.base.suggest import closest, did_you_mean, listing
from rondel.check import expressions, statements
from rondel.check.checker import Mistake, an, fail
from rondel.check.declarations import durations, procedures, roles
from rondel.check.expressions import names, operators
from rondel.check.scope import Scope
from rondel.check.statements import choices, lvalues
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import NUMBER, UNKNOWN, Type
from rondel.syntax import ast

_PHASES = {"=": "set", "+=": "add", "-=": "add", "*=": "multiply", "/=": "multiply"}
_AVOIDED = ir.Const(-(10**30), NUMBER)
"""Below any sum of preferences, since those are held under `limits.NUMBER`."""


class _Target(NamedTuple):
    procedure: sym.Procedure
    part: ast.Word | None
    span: Span


def attach(line: ast.Line, position: int, scope: Scope) -> None:
    match line:
        case ast.Change():
            _modifier(line, position, scope)
        case ast.Hook():
            _around(line, position, scope)
        case ast.Prefer():
            _preference(line, position, scope)
        case ast.Requires(span, target, condition, message, guard) if target:
            procedure = _whole(target_of(target, scope), "has requirements")
            hook = roles.begin(
                span, "requires", position, procedure, procedure.whole.views["requires"], guard, scope
            )
            hook.message = expressions.text(message, scope)
            hook.value = operators.condition(condition, scope).value
            procedure.whole.hooks.append(hook)
        case ast.Ignores(span, during, other, guard) if during:
            procedure = _whole(target_of(during, scope), "ignores rules")
            hook = roles.begin(
                span, "ignores", position, procedure, procedure.whole.views["start"], guard, scope
            )
            hook.ignored = scope.checker.find("titles", sym.Owner, "tag or rule", other, scope.pack)
            scope.checker.usage.asked.add(hook.ignored)
            _must_meet(procedure, hook.ignored, other.span, scope)
            hook.tests = *durations.not_too_soon(hook, procedure), *hook.tests
            procedure.whole.hooks.append(hook)


# ---------------------------------------------------------------- where it attaches


def target_of(node: ast.Expr | ast.Path, scope: Scope) -> _Target:
    """`[pack.]procedure[.part]`."""
    checker = scope.checker
    path = node if isinstance(node, ast.Path) else names.as_path(node)
    loose = "To change a thing in play, put the line under a rule such as `after ACTION:`."
    if not path:
        fail("misplaced", node.span, "A rule starts with the action that it is about.", loose)
    words = path.words
    for letter, of in scope.owner.params if isinstance(scope.owner, sym.Tag) else ():
        if letter.name == path.span.text:
            lvalues.fixed_letter(words[0], letter.name, of)
    qualified = len(words) > 1 and not checker.lookup("calls", words[0].text, words[0].span, scope.pack)
    named = 2 if qualified and checker.pack_named(words[0].text, scope.pack) else 1
    if named == 1 and not checker.lookup("calls", words[0].text, words[0].span, scope.pack):
        known = [s for s in checker.visible("calls", scope.pack) if isinstance(s, sym.Procedure)]
        having = [f"{p.name}.{words[-1].text}" for p in known if words[-1].text in p.sites]
        hint = did_you_mean(*having) or loose
        candidates = [each.name for each in (*known, *(checker.reach[scope.pack] if qualified else ()))]
        if words[0].text in ("this", "bearer", *getattr(scope.owner, "state", ())):
            fail("misplaced", path.span, "A rule starts with the action that it is about.", loose)
        checker.missing("calls", "action or function called", words[0], candidates, hint)
    if len(words) > named + 1:
        fail("misplaced", path.span, "A rule names an action and one of its values or steps.", loose)
    name = ast.Path(words[0].span.through(words[named - 1].span), words[:named])
    procedure = checker.find("calls", sym.Procedure, "action or function", name, scope.pack)
    return _Target(procedure, words[named] if len(words) > named else None, path.span)


def _whole(target: _Target, does: str) -> sym.Procedure:
    if target.part or target.procedure.sort == "function":
        fail("wrong-sort", target.span, f"Only a whole action or procedure {does}.")
    return target.procedure


def _site(target: _Target, sorts: tuple[str, ...], scope: Scope) -> sym.Site:
    procedure, part = target.procedure, target.part
    fitting = [site.name for site in procedure.sites.values() if site.sort in sorts]
    if not part:
        hint = f"Write `{procedure.name}.NAME`, with one of {listing(fitting, 'or')}." if fitting else None
        fail("wrong-sort", target.span, f"Say which {sorts[0]} of `{procedure.name}`.", hint)
    site = procedure.sites.get(part.text)
    if site and site.sort in sorts:
        named = (
            site.outputs if site.sort == "value" else [p.local for p in procedure.params if p.var is site.var]
        )
        scope.checker.refer(part.span, named[0] if named else site.inherited or site)
        return site
    for step in procedure.sites.values():
        if step.sort == "step" and part.text in [step.name, *(output.name for output in step.outputs)]:
            what = "a step" if part.text == step.name else f"the output of the step `{step.name}`"
            hint = f"Write `after {procedure.name}.{step.name}:` and make the change under it."
            fail("wrong-sort", part.span, f"`{part.text}` is {what}, not {an(sorts[0])}.", hint)
    if site:
        hint = f"Change it with a line such as `{target.span.text} += 1`."
        fail("wrong-sort", part.span, f"`{part.text}` is {an(site.sort)}, not a step.", hint)
    if procedure.broken:
        raise Mistake
    others = [p for p in scope.checker.program.every(sym.Procedure) if part.text in p.sites]
    hint = did_you_mean(*(f"{p.name}.{part.text}" for p in others))
    if any(isinstance(n, ast.Let) and n.name.text == part.text for n in ast.walk(procedure.node.body)):
        hint = f"`{part.text}` is made with `let`, so it is private. Only a `value` can be changed by rules."
    known = [] if hint and not closest(part.text, fitting) else fitting
    scope.checker.unknown(f"{sorts[0]} of `{procedure.name}` called", part.text, part.span, known, hint)


def _must_meet(procedure: sym.Procedure, ignored: sym.Owner, span: Span, scope: Scope) -> None:
    def hooked(each: sym.Procedure) -> bool:
        return any(hook.owner.answers_to(ignored) for hook in each.all_hooks())

    related = [procedure, *procedure.members, *filter(None, [procedure.family])]
    if (
        any(map(hooked, related))
        or ignored.broken
        or ignored.disabled
        or getattr(ignored, "goes_on", "") == "tag"
    ):
        return
    homes = [f"`{each.name}`" for each in scope.checker.program.every(sym.Procedure) if hooked(each)]
    hint = f"Its rules are on {listing(homes)}: ignore it there." if homes else None
    fail("never-fires", span, f"{ignored.name} has no rule on `{procedure.name}` to ignore.", hint)


# ---------------------------------------------------------------- the forms of rule


def _modifier(line: ast.Change, position: int, scope: Scope) -> None:
    entry = line.target if isinstance(line.target, ast.Index) else None
    target = target_of(entry.owner if entry else line.target, scope)
    procedure = target.procedure
    is_function = procedure.sort == "function"
    if is_function and target.part:
        hint = f"Write `{procedure.name} {line.op.text} ...` to change its answer."
        fail("wrong-sort", target.span, f"`{procedure.name}` is a function, and has no parts.", hint)
    site = procedure.whole if is_function else _site(target, ("value", "parameter"), scope)
    kept = site.var.type
    if kept == UNKNOWN:
        raise Mistake
    phase = _PHASES.get(line.op.text, line.op.text)
    hook = roles.begin(line.span, phase, position, procedure, site.views["before"], line.guard, scope)
    if entry:
        hook.operation, hook.value = "become", _with_entry_changed(site.var, entry, line, phase, scope)
    else:
        hook.operation, hook.value = _change(kept, line, phase, scope)
    site.hooks.append(hook)


def _change(kept: Type, line: ast.Change, phase: str, scope: Scope) -> tuple[str | None, ir.Expr]:
    if phase in ("add", "multiply") or line.rounding:
        value = expressions.expression(line.value, scope, kept)
        return operators.combination(line.op, kept, value, line.value.span, scope, line.rounding)
    if phase != "set":
        operators.must_have_order(line.op, kept)
    return None, expressions.typed(line.value, scope, kept)


def _with_entry_changed(
    whole: ir.Var, entry: ast.Index, line: ast.Change, phase: str, scope: Scope
) -> ir.Expr:
    """`attack.extra[fire] += 1`: the whole value, with that one entry modified."""
    if whole.type.form != "per":
        fail("wrong-type", entry.span, f"`{entry.owner.span.text}` is not one value per member of an enum.")
    if phase in ("set", "always"):
        hint = "Set the whole value, or change the entry with `+=`, `*=`, `is at least` or `is at most`."
        fail("misplaced", line.op.span, "A rule cannot set just one entry of a value.", hint)
    key = expressions.typed(entry.key, scope.purely("Name the entry without rolling."), whole.type.enum.type)
    operation, operand = _change(whole.type.item, line, phase, scope)
    old = ir.op("at", whole, key, type=whole.type.item)
    new = ir.op(operation or ("max" if phase == "at least" else "min"), old, operand, type=old.type)
    return ir.op("with_item", whole, key, new, type=whole.type)


def _around(line: ast.Hook, position: int, scope: Scope) -> None:
    target = target_of(line.target, scope)
    procedure = target.procedure
    if procedure.sort == "function":
        hint = f"Change its answer with a line such as `{procedure.name} += 1`."
        fail("wrong-sort", target.span, f"`{procedure.name}` is a function, so nothing happens in it.", hint)
    site = _site(target, ("step",), scope) if target.part or line.timing == "instead" else procedure.whole
    view = site.views.get("after" if line.timing == "after" else "before")
    if view is None:
        raise Mistake
    hook = roles.begin(line.span, line.timing, position, procedure, view, line.guard, scope)
    if site is procedure.whole:
        hook.tests = *durations.not_too_soon(hook, procedure), *hook.tests
    if line.timing == "instead":
        # All the conditions are tested before any body runs, so fields may have changed since.
        scope.forget(shared=True)
        scope.names |= {output.name: output for output in site.outputs}
        scope.unset = frozenset(site.outputs)
    hook.body = statements.block(line.body, scope)
    if line.timing == "instead":
        procedures.must_supply(site, scope, hook.span)
    match line.body, hook.body:
        case (ast.Reroll() as only,), (ir.Assign(span, _, faces), _) if only.showing and not line.guard.when:
            # With no die to reroll the rule has not fired, and the trace can say why.
            listed = next(
                part for part in ir.walk(faces) if getattr(part, "name", "") in ("rerollable", "showing")
            )
            found = (f"no die {'' if only.again else 'that may be rerolled '}shows ", listed.args[1])
            hook.tests += (ir.Test(span._replace(end=span.start), (), faces, found),)
    site.hooks.append(hook)


def _preference(line: ast.Prefer, position: int, scope: Scope) -> None:
    for procedure, place, view in _preferred(line.target, scope):
        inside = scope.inner()
        inside.chooser = place.chooser if isinstance(place, sym.Choice) else None
        view = view._replace(pure=choices.SCORES_ARE_PURE)
        hook = roles.begin(line.span, "prefer", position, procedure, view, line.guard, inside)
        hook.value = _AVOIDED if line.avoid else choices.score(line.by, inside) if line.by else ir.ONE
        place.hooks.append(hook)


def _preferred(
    name: ast.Path | ast.Title, scope: Scope
) -> list[tuple[sym.Procedure, sym.Site | sym.Choice, sym.View]]:
    if isinstance(name, ast.Path):
        target = target_of(name, scope)
        procedure = target.procedure
        if not target.part and procedure.sort in ("action", "action kind"):
            return [(procedure, procedure.whole, procedure.whole.views["prefer"])]
    return [
        (choice.procedure, choice, choice.view) for choice in choices_named(name, scope) if choice.procedure
    ]


def skip_if_lost(choice: str, scope: Scope) -> None:
    """A choice that is written may be unknown only because its line has an error."""
    program = scope.checker.program
    if program.errors and choice not in scope.checker.choices:
        lines = ast.walk(tuple(symbol.node for symbol in program.symbols))
        if any(isinstance(n, ast.Choose | ast.May) and n.name and n.name.text == choice for n in lines):
            raise Mistake


def choices_named(name: ast.Path | ast.Title, scope: Scope) -> list[sym.Choice]:
    """`procedure.choice`, or the name of a tag or rule for all the choices that it offers."""
    checker = scope.checker
    if isinstance(name, ast.Title):
        owner = checker.find("titles", sym.Owner, "tag or rule", name, scope.pack)
        found = checker.choices.get(owner, [])
        if not found and not (owner.broken or owner.disabled):
            fail("wrong-sort", name.span, f"{owner.name} offers no choice.")
        return found
    procedure, part, span = target_of(name, scope)
    offered = [choice.name for choice in procedure.choices if choice.name[0].islower()]
    if not part:
        hint = f"Name one of its choices: {listing(f'`{procedure.name}.{each}`' for each in offered)}."
        fail("wrong-sort", span, f"`{procedure.name}` is not a choice.", hint if offered else None)
    found = [choice for choice in procedure.choices if choice.name == part.text]
    if not found:
        skip_if_lost(part.text, scope)
        checker.unknown(f"choice in `{procedure.name}` called", part.text, part.span, offered)
    checker.refer(part.span, found[0])
    return found
