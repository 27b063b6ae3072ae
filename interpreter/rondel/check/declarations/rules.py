"""The lines of tags, named rules and tactics: what they say of themselves, and the rules they attach."""

from __future__ import annotations

from rondel.base.source import Span
from rondel.base.suggest import listing
from rondel.check import expressions, statements
from rondel.check.checker import Checker, an, fail
from rondel.check.declarations import descriptions, granting, hooks, roles
from rondel.check.declarations.declare import lines_of
from rondel.check.expressions import operators, things
from rondel.check.scope import FIXED, Scope
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.fit import goes_on, may_be_on
from rondel.model.pack import Pack
from rondel.syntax import ast

_ALIAS = "Whether a thing has a tag is asked at any time."


def describe(checker: Checker, owner: sym.Owner) -> None:
    """Everything but the rules, which have to wait until all procedures are known."""
    lines = lines_of(owner)
    owner.docs = ast.docs_of(tuple(line for _, line in lines))
    for pack, line in lines:
        scope = Scope(checker, owner, pack, FIXED)
        with checker.attempt():
            if isinstance(line, ast.Ranks):
                for name in line.others:
                    other = checker.find("titles", sym.Owner, "tag or rule", name, pack)
                    later, earlier = (owner, other) if line.how == "follows" else (other, owner)
                    later.follows[earlier] = name.span
            elif isinstance(owner, sym.Tag) and not _is_rule(line):
                _describe_tag(owner, line, scope)
            elif not isinstance(line, ast.Text) and not _is_rule(line):
                statements.misplaced(line, owner.sort)
    if isinstance(owner, sym.Tag) and len(owner.kinds) > 1 and not owner.own_stacking:
        checker.deferred.append(lambda: _must_stack_one_way(owner))


def _must_stack_one_way(tag: sym.Tag) -> None:
    if len(ways := {kind.default_stacking: kind for kind in tag.kinds}) > 1:
        usual = listing(f"`{way}` on {an(kind.name)}" for way, kind in ways.items())
        hint = f"Add a line to say how it stacks, such as `stacks {tag.stacking}`."
        fail("clash", tag.node.name.span, f"Tags stack {usual}.", hint)


def _is_rule(line: ast.Line) -> bool:
    aimed = (isinstance(line, ast.Requires) and line.target) or (
        isinstance(line, ast.Ignores) and line.during
    )
    return bool(aimed) or isinstance(line, ast.Change | ast.Hook | ast.Prefer)


def _describe_tag(tag: sym.Tag, line: ast.Line, scope: Scope) -> None:
    roles.declare_copy(tag, tag.this, tag.copy, scope)
    if isinstance(line, ast.Field | ast.CountsAs | ast.Ignores | ast.Procedure) and tag.goes_on in (
        "action",
        "tag",
    ):
        fail("misplaced", line.span, f"A tag on {an(tag.goes_on)} cannot do this; a tag on a kind can.")
    match line:
        case ast.Text():
            scope.in_tag_text = True
            expressions.text(descriptions.about_the_tag(line, scope), scope)
        case ast.Procedure():
            pass
        case ast.Stacks():
            tag.own_stacking = line.how.text  # type: ignore[assignment]
            tag.highest_first = bool(line.highest_first)
        case ast.Field():
            field = tag.state.get(line.name.text)
            if field and field.node is line:
                letters = [local.name for local, _ in tag.params]
                scope.names = {name: scope.names[name] for name in letters}
                things.field_default(field, scope)
                field.copy = tag.copy
                if field.default is None and not line.default:
                    fail(
                        "missing-field", line.span, f"`{field.name}` needs a starting value.", "Add `= ...`."
                    )
        case ast.Tags():
            for use in line.uses:
                mark = things.find_tag(use.name, scope)
                if not goes_on(mark, tag):
                    raise things.wrong_place(mark, use.span, "tag")
                things.arguments(mark, use, scope)
                tag.marks.append(mark)
                mark.marked.append(tag)
        case ast.CountsAs() if isinstance(tag.on, sym.Kind):
            value, *_ = [things.tag_value(line.use, scope, kind) for kind in tag.kinds]
            other = things.find_tag(line.use.name, scope)
            tag.counts_as.append(other)
            other.counted_by += _alias(tag, line.span, ir.Op("tuple", value.args[1:]), line.when, scope)
        case ast.Ignores() if isinstance(tag.on, sym.Kind):
            _ignores(tag, line, scope)
        case _ if tag.goes_on != "unknown":
            statements.misplaced(line, "tag")


def _ignores(tag: sym.Tag, line: ast.Ignores, scope: Scope) -> None:
    if line.guard.role:
        hint = f"Name the action too: `ACTION ignores {line.other.text} as {line.guard.role.span.text}`."
        fail("misplaced", line.guard.role.span, "This has no action, so it has no roles.", hint)
    other = things.find_tag(line.other, scope)
    if other.goes_on != "tag" and not any(may_be_on(other, kind) for kind in tag.kinds):
        hint = f"To switch it off during an action, write `ACTION ignores {other.name}`."
        fail("wrong-kind", line.other.span, f"{other.name} is never on the same thing as {tag.name}.", hint)
    scope.checker.usage.asked.add(other)
    other.ignored_by += _alias(tag, line.span, ir.NO_VALUE, line.guard.when, scope)


def _alias(
    tag: sym.Tag, span: Span, arguments: ir.Expr, when: ast.Expr | None, scope: Scope
) -> list[sym.Alias]:
    scope.pure = _ALIAS
    condition = operators.condition(when, scope).value if when else ir.TRUE
    if tag.disabled:
        return []
    tag.has_aliases = True
    return [sym.Alias(span, tag, arguments, condition, scope.checker.point(sym.Point(span, "rule", tag)))]


def attach_all(checker: Checker) -> None:
    """Preferences wait for the choices that rules make, and `ignores` for the rules that it ignores."""
    waiting: list[tuple[int, sym.Owner, Pack, ast.Line, int]] = []
    for owner in checker.program.every(sym.Owner):
        for position, (pack, line) in enumerate(lines_of(owner)):
            if _is_rule(line) and getattr(owner, "goes_on", "") != "unknown" and not owner.disabled:
                turn = 2 if isinstance(line, ast.Ignores) else 1 if isinstance(line, ast.Prefer) else 0
                waiting.append((turn, owner, pack, line, position))
        for action in owner.actions if isinstance(owner, sym.Tag) and not owner.disabled else ():
            with checker.attempt():
                granting.attach(action, Scope(checker, owner, action.home))
    for _, owner, pack, line, position in sorted(waiting, key=lambda entry: entry[0]):
        with checker.attempt() as attempt:
            if getattr(owner, "goes_on", "") == "tag":
                fail("misplaced", line.span, "A tag on tags only marks them, and holds no rules.")
            if (owner.sort == "tactic") != isinstance(line, ast.Prefer) and owner.sort != "tag":
                hint = "`prefer` and `avoid` go in a `tactic`, and all else in a `rule`. A tag takes both."
                fail(
                    "misplaced",
                    line.span.first_line,
                    f"This does not belong in {an(owner.sort)}.",
                    hint,
                )
            hooks.attach(line, position, Scope(checker, owner, pack))
        owner.broken |= attempt.failed
