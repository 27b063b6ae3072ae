"""Checks the bodies of settings, records, kinds and things, and sends the rest to their modules."""

from __future__ import annotations

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.check import expressions, statements
from rondel.check.checker import Checker, Mistake, fail
from rondel.check.declarations import durations, procedures, rules, tables
from rondel.check.declarations.declare import lines_of
from rondel.check.expressions import dice, things
from rondel.check.scope import FIXED, Scope
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.syntax import ast


def complete(checker: Checker, symbol: sym.Symbol) -> None:
    match symbol:
        case sym.Global():
            _global(checker, symbol)
        case sym.Table():
            tables.check_table(checker, symbol)
        case sym.Die():
            dice.check_die(checker, symbol)
        case sym.Duration():
            durations.check_duration(checker, symbol)
        case sym.Procedure():
            procedures.check_procedure(checker, symbol)
        case sym.Record():
            _record(checker, symbol)
        case sym.Template():
            _template(checker, symbol)
        case sym.Owner():
            rules.describe(checker, symbol)


def _global(checker: Checker, symbol: sym.Global) -> None:
    symbol.docs = ast.docs_of(symbol.node.docs)
    scope = Scope(checker, symbol, pure=FIXED)
    node = symbol.node
    if symbol.changes:
        # The rules that read it were written for the type that it first had.
        first = symbol.original
        statements.declared_value(first, symbol.var, Scope(checker, symbol, symbol.pack, FIXED))
        symbol.docs = symbol.docs or ast.docs_of(first.docs)
        symbol.initial = expressions.typed(node.value, scope, symbol.var.type)
    else:
        symbol.initial = statements.declared_value(node, symbol.var, scope)
    must_be_plain(symbol.initial, node.value.span)


def must_be_plain(value: ir.Expr, span: Span) -> None:
    for part in ir.walk(value):
        reads_play = isinstance(part, ir.Op) and part.name in ("every", "menu", "can", "plan_value")
        if reads_play or isinstance(part, ir.Call) or (isinstance(part, ir.Var) and part.reach != "local"):
            hint = "For a value that follows from others, write a function."
            fail("not-pure", span, "A starting value cannot depend on other declarations.", hint)


def _record(checker: Checker, record: sym.Record) -> None:
    record.docs = ast.docs_of(record.node.body)
    for line in record.node.body:
        with checker.attempt():
            if not isinstance(line, ast.Field | ast.Text):
                statements.misplaced(line, "record")
    for field in record.fields.values():
        things.field_default(field, Scope(checker, record, pure=FIXED))
        if field.node.default and field.default is not None:
            with checker.attempt():
                must_be_plain(field.default, field.node.default.span)


def _template(checker: Checker, template: sym.Template) -> None:
    template.docs = ast.docs_of(tuple(line for _, line in lines_of(template)))
    if isinstance(template, sym.Thing) and template.is_broken():
        return
    setters: dict[object, tuple[Pack, ast.Change]] = {}
    declared = {field.span: field for field in template.kind.fields.values()}
    for pack, line in lines_of(template):
        scope = Scope(checker, template, pack)
        with checker.attempt():
            match line:
                case ast.Text():
                    pass
                case ast.Field() if isinstance(template, sym.Kind):
                    if field := declared.get(line.name.span):
                        things.field_default(field, scope)
                case ast.Stacks() if isinstance(template, sym.Kind):
                    if line.highest_first:
                        fail(
                            "misplaced",
                            line.highest_first.span,
                            "Only a tag says which of its copies is first.",
                        )
                    template.stacking = line.how.text  # type: ignore[assignment]
                case ast.Tags():
                    if template.is_broken():
                        raise Mistake
                    for use in line.uses:
                        with checker.attempt():
                            template.tags.append(things.tag_value(use, scope, template.kind))
                case ast.Change(_, _, ast.Word(_, "="), _, None, ast.Guard(None, None)):
                    _set_field(template, line, scope, setters)
                case ast.Field():
                    hint = f"Write `{line.name.text} = ...`. New fields are declared in the kind."
                    fail("misplaced", line.span, "A thing gives its fields values with `=`.", hint)
                case ast.Change(target=ast.Word(text=name)) if name in template.all_fields():
                    hint = f"Write out what it comes to: `{name} = ...`."
                    fail("misplaced", line.span, f"A {template.sort} gives its fields values with `=`.", hint)
                case ast.Change() | ast.Hook() | ast.Requires() | ast.Prefer() | ast.Procedure():
                    what = "action" if isinstance(line, ast.Procedure) else "rule"
                    hint = f"Declare a tag that holds the {what}, and list it after `tags`."
                    fail("misplaced", line.span.first_line, f"A {template.sort} holds no {what}s.", hint)
                case _:
                    statements.misplaced(line, template.sort)


def _set_field(
    template: sym.Template, line: ast.Change, scope: Scope, setters: dict[object, tuple[Pack, ast.Change]]
) -> None:
    """A pack's `extend` outweighs the packs that it uses."""
    if template.is_broken():
        raise Mistake
    own = sym.Template(template.name, template.span, scope.pack)
    key = line.target.span.text
    try:
        things.fill(own, template, line.target, line.value, scope)
    finally:
        template.values |= own.values
    template.entries += own.entries
    place = key, *own.values, *(field for field, _, _ in own.entries)
    pack, earlier = setters.get(place, (None, line))
    setters[place] = scope.pack, line
    if pack is None:
        return
    setting = [
        p for p, each in lines_of(template) if isinstance(each, ast.Change) and each.target.span.text == key
    ]
    settled = any({pack, scope.pack} <= scope.checker.reach[p] for p in setting)
    if pack is scope.pack or not settled:
        code = "duplicate" if pack is scope.pack else "clash"
        fail(
            code, line.target.span, f"`{key}` is given twice.", None, Label(earlier.target.span, "also here")
        )
