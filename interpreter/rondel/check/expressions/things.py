"""Making things, and naming the tags on them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NoReturn

from rondel.base.diagnostics import Diagnostic, Label
from rondel.base.source import Span
from rondel.base.suggest import did_you_mean, listing
from rondel.check import expressions, spelling
from rondel.check.checker import Mistake, an, fail, older, refuse
from rondel.check.expressions import names
from rondel.check.scope import Scope
from rondel.check.typing import noun, zero_of
from rondel.check.usage import TagUse
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.fit import goes_on, may_be_on, may_have
from rondel.model.types import FLAG, NUMBER, TEXT, UNKNOWN, Type, list_of
from rondel.syntax import ast

# ---------------------------------------------------------------- things


def _title(node: ast.TagUse, scope: Scope, hint: str | None = None) -> sym.Symbol:
    name = node.name
    if dice := re.fullmatch(r"([A-Z])([dD]\d+\w*)", name.text):
        refuse("bad-dice", name.span, f"`{name.text}` reads as one name.", f"({dice[1]}){dice[2]}")
    if name.pack in scope.names and not scope.checker.pack_named(name.pack or "", scope.pack):
        fix = name.span.text.lower().replace(" ", "_")
        refuse("unknown-name", name.span, "The name of a field is written in lower case.", fix)
    checker = scope.checker
    if not name.pack and not checker.lookup("titles", name.text, name.span, scope.pack):
        known = [s.name for s in checker.visible("titles", scope.pack) if isinstance(s, sym.Tag | sym.Thing)]
        lower = [*scope.names, "true", "false", "none"]
        lower += [s.name for space in ("members", "values") for s in checker.visible(space, scope.pack)]
        known += [each for each in lower if each == name.text.lower().replace(" ", "_")]
        checker.missing("titles", "tag or thing called", name, known, hint)
    return checker.find("titles", sym.Symbol, "tag or thing", name, scope.pack)


def titled(node: ast.TagUse, scope: Scope, wanted: Type | None) -> ir.Expr:
    symbol = _title(node, scope, spelling.NOT_A_NUMBER if wanted == NUMBER else None)
    if isinstance(symbol, sym.Tag):
        kind = wanted.innermost.kind if wanted and wanted.innermost.form == "tag" else None
        return tag_value(node, scope, kind if kind and len(symbol.kinds) > 1 else None)
    return new(named_thing(node, scope), (), node.span, scope)


def named_thing(node: ast.TagUse, scope: Scope) -> sym.Thing:
    found = scope.checker.find("titles", sym.Thing, "thing", node.name, scope.pack)
    if node.arguments:
        fail("wrong-arguments", node.arguments[0].span, f"{found.name} is a thing, and takes no arguments.")
    return found


def is_template(node: ast.Expr, scope: Scope) -> bool:
    return isinstance(node, ast.TagUse) and isinstance(_title(node, scope), sym.Thing)


def must_exist(node: ast.Expr, scope: Scope) -> None:
    """Refuse a thing's name where the new thing that it makes would be of no use."""
    if isinstance(node, ast.TagUse) and is_template(node, scope):
        own = re.sub(r"\W+", "_", node.name.text.lower()).strip("_0123456789")
        hint = f"Make one first, with `let {own} = {node.span.text}`, and use `{own}` here."
        fail("new-thing", node.span, spelling.TEMPLATE.format(node.name.text), hint)


def names_a_kind(node: ast.Expr, scope: Scope) -> bool:
    """Is this a bare name that only a kind has?"""
    if not isinstance(node, ast.Word) or node.text in scope.names:
        return False
    checker, place = scope.checker, (node.text, node.span, scope.pack)
    types = checker.all_named("types", node.text, scope.pack)
    if not types:
        return False
    members = checker.all_named("members", node.text, scope.pack)
    meant, *_ = older([checker.lookup("values", *place), *types, *members], scope.pack)
    return meant in types and isinstance(checker.lookup("types", *place), sym.Kind)


def as_new(node: ast.Expr, scope: Scope) -> ast.Expr:
    """A kind's bare name, alone or in a list, as a new thing of that kind."""
    if isinstance(node, ast.ListLiteral):
        return node._replace(items=tuple(as_new(item, scope) for item in node.items))
    return ast.WithFields(node.span, node, ()) if names_a_kind(node, scope) else node


def with_fields(node: ast.WithFields, scope: Scope) -> ir.Expr:
    if isinstance(node.base, ast.TagUse):
        if isinstance(tag := _title(node.base, scope), sym.Tag):
            message = f"Only `give` starts a copy of {tag.name} with fields of its own."
            fail("misplaced", node.span, message, f"Write `give ({node.span.text}) to ...`.")
        return new(named_thing(node.base, scope), node.inits, node.span, scope)
    path = names.as_path(node.base)
    if not path:
        fail("wrong-sort", node.base.span, "`with` follows the name of a kind or a thing.")
    if path.span.text in scope.names and path.span.text not in scope.checker.names["types"]:
        change = f"{path.span.text}.{node.inits[0].span.text}"
        if node.inits[0].target.span.text == "tags":
            change = f"give {node.inits[0].value.span.text} to {path.span.text}"
        hint = f"`with` makes a new thing. To change this one, write `{change}`."
        fail("wrong-sort", path.span, f"`{path.span.text}` is not a kind.", hint)
    return new(scope.checker.find("types", sym.Kind, "kind", path, scope.pack), node.inits, node.span, scope)


def new(template: sym.Template, inits: Iterable[ast.Init], span: Span, scope: Scope) -> ir.New:
    scope.effect(span, "make a new thing")
    if template.is_broken():
        raise Mistake
    made = sym.Template(template.name, span, scope.pack)
    for init in inits:
        if init.target.span.text == "tags" and "tags" not in template.all_fields():
            made.tags.append(tags_value(init.value, template.kind, scope))
        else:
            fill(made, template, init.target, init.value, scope)
    scope.known = {key: fact for key, fact in scope.known.items() if not fact.calls}
    scope.checker.deferred.append(lambda: _must_be_whole(template, made, span))
    return ir.New(template, tuple(made.values.items()), tuple(made.entries), tuple(made.tags), template.type)


def named(value: ir.Expr, name: str, scope: Scope) -> ir.Expr:
    """A thing made by `let` goes by that name in the trace."""
    field = scope.checker.program.name_field
    if isinstance(value, ir.New) and field not in dict(value.values):
        return value._replace(values=(*value.values, (field, ir.Const(name, TEXT))))
    return value


def fill(into: sym.Template, template: sym.Template, target: ast.Expr, value: ast.Expr, scope: Scope) -> None:
    """Record `field = value` or `field[member] = value`."""
    name = target.owner if isinstance(target, ast.Index) else target
    if not isinstance(name, ast.Word):
        fail("misplaced", target.span, "Expected a field here, such as `size` or `size[head]`.")
    field = names.field_of(template, name, scope)
    if field.type == UNKNOWN:
        raise Mistake
    if not isinstance(target, ast.Index):
        if field in into.values:
            fail("duplicate", name.span, f"`{field.name}` is given twice.")
        into.values[field] = ir.NO_VALUE  # Given, even if what follows is wrong.
        sets_up = (
            isinstance(scope.owner, sym.Scenario | sym.Template) and field.type.innermost.form == "thing"
        )
        into.values[field] = expressions.typed(as_new(value, scope) if sets_up else value, scope, field.type)
        return
    if field.type.form != "per":
        fail("wrong-type", target.span, f"`{field.name}` is {noun(field.type)}, so it is given whole.")
    key = expressions.typed(target.key, scope, field.type.enum.type)
    if any(entry[:2] == (field, key) for entry in into.entries):
        fail("duplicate", target.span, f"`{target.span.text}` is given twice.")
    into.entries.append((field, key, expressions.typed(value, scope, field.type.item)))


def field_default(field: sym.Field, scope: Scope) -> None:
    with scope.checker.attempt():
        field.default = zero_of(field.type)
        if field.node.default and field.type != UNKNOWN:
            field.default = expressions.typed(field.node.default, scope, field.type)


def _must_be_whole(template: sym.Template, made: sym.Template, span: Span) -> None:
    given = {field for each in (made, *template.lineage()) for field in each.values}
    missing = [
        field
        for field in template.all_fields().values()
        if field.default is None and field not in given and field.node and not field.node.default
    ]
    if missing and not template.is_broken():
        hint = f"Add `with {missing[0].name} = ...`, or give the field a default."
        message = f"This {template.kind.name} has no {listing((field.name for field in missing), 'or')}."
        fail("missing-field", span, message, hint, Label(missing[0].span, "declared without a default"))


# ---------------------------------------------------------------- tags


def _must_be_parted(name: ast.Title, scope: Scope) -> None:
    """Two names with no comma between them read as one."""
    titles, words = scope.checker.names["titles"], name.text.split()
    for at in range(1, min(len(words), 8)) if name.text not in titles else ():
        first, second = " ".join(words[:at]), " ".join(words[at:])
        if first in titles and second in titles:
            fix = f"{first}, {second}"
            message = f"There is no tag called `{name.text}`."
            raise Mistake(Diagnostic("unknown-name", message, name.span, did_you_mean(fix), fix=fix))


def find_tag(name: ast.Title, scope: Scope) -> sym.Tag:
    _must_be_parted(name, scope)
    tag = scope.checker.find("titles", sym.Tag, "tag", name, scope.pack)
    if tag.goes_on == "unknown":
        raise Mistake
    return tag


def wrong_place(tag: sym.Tag, span: Span, place: str) -> Mistake:
    belongs = an(tag.place)
    message = f"{tag.name} goes on {belongs}, not on {an(place)}."
    return Mistake(Diagnostic("wrong-kind", message, span, None, (Label(tag.span, "declared here"),)))


def tag_on(name: ast.Title, kind: sym.Kind, scope: Scope, exactly: bool = True) -> sym.Tag:
    """A tag that goes on this kind or, unless `exactly`, on some things of it."""
    tag = find_tag(name, scope)
    fits = goes_on(tag, kind) if exactly else may_be_on(tag, kind)
    if not fits and not kind.is_broken():
        raise wrong_place(tag, name.span, kind.name)
    return tag


def _parted(argument: ast.Expr) -> tuple[ast.Expr, ...]:
    """`Blast d6!(2)` is two arguments, if the tag needs them."""
    if isinstance(argument, ast.DiceLiteral) and len(argument.holes) == 1 and argument.text.endswith(")"):
        return argument._replace(text=argument.text.rpartition("(")[0], holes=()), argument.holes[0]
    return (argument,)


def arguments(tag: sym.Tag, node: ast.TagUse, scope: Scope) -> tuple[ir.Expr, ...]:
    if len(node.arguments) < len(tag.params):
        node = node._replace(arguments=tuple(part for each in node.arguments for part in _parted(each)))
    if len(node.arguments) != len(tag.params):
        usage = " ".join([tag.name, *(param.span.text for param in tag.node.params)])
        wanted = f"{len(tag.params) or 'no'} argument{'s' * (len(tag.params) != 1)}"
        hint = f"It is declared as `{usage}`."
        if len(node.arguments) > len(tag.params) == 1:
            rest = node.span._replace(start=node.name.span.end).text.strip()
            if re.search(r". *[-+]", rest):
                hint = f"For one that is worked out, write `{node.name.span.text} ({rest})`."
            elif isinstance(scope.owner, sym.Template):
                each = ", ".join(f"{node.name.span.text} {a.span.text}" for a in node.arguments)
                hint = f"For several, repeat it: `{each}`."
        fail(
            "wrong-arguments",
            node.span,
            f"{tag.name} takes {wanted}.",
            hint,
            Label(tag.span, "declared here"),
        )
    if any(type_ == UNKNOWN for _, type_ in tag.params):
        raise Mistake
    pairs = list(zip(node.arguments, tag.params, strict=True))
    for argument, (letter, type_) in pairs:
        if isinstance(argument, ast.DiceLiteral) and type_ == NUMBER and not scope.rolling:
            hint = f"To keep them as dice, declare the tag with `{letter.name}: dice`."
            hint += "" if scope.pure else f" To roll once, now, write `(roll {argument.span.text})`."
            fail("wrong-type", argument.span, f"{tag.name} takes a number, not dice.", hint)
    return tuple(expressions.typed(argument, scope, type_) for argument, (_, type_) in pairs)


def tag_value(node: ast.TagUse, scope: Scope, kind: sym.Kind | None = None, given: bool = False) -> ir.Op:
    tag = tag_on(node.name, kind, scope) if kind else find_tag(node.name, scope)
    if tag.goes_on != "thing":
        raise wrong_place(tag, node.span, "thing")
    if tag.giver and not given:
        hint = f"Write `give {node.span.text} to ... from ...`."
        fail(
            "wrong-arguments", node.span, f"{tag.name} comes from {an(tag.giver)}, so it must be given.", hint
        )
    values = arguments(tag, node, scope)
    if values:
        scope.checker.usage.tag_uses.setdefault(tag, []).append(TagUse(node.span, values, scope.owner))
    on = next((each for each in tag.kinds if kind and kind.is_a(each)), tag.kinds[0])
    return ir.op("tag", ir.Const(tag), *values, type=Type("tag", None, on))


def tags_value(node: ast.Expr, kind: sym.Kind, scope: Scope) -> ir.Expr:
    """One tag or a list of them, for a thing of this kind."""
    wanted = Type("tag", None, kind)
    if isinstance(node, ast.TagUse):
        return tag_value(node, scope, kind)
    several = expressions.present(node, scope, list_of(wanted)).type.form != "tag"
    return expressions.typed(node, scope, list_of(wanted) if several else wanted)


def must_not_mean_a_field(node: ast.Binary, subject: Type, scope: Scope) -> None:
    """`foe is Injured`, in a game that keeps this in a field and not as a tag or kind."""
    written, declared = node.right.span.text, scope.checker.names
    if subject.form != "thing" or written in declared["titles"] or written in declared["types"]:
        return
    name, denied = written.lower().replace(" ", "_"), node.op.text in ("is not", "has no")
    for field in subject.kind.all_fields().values():
        place, held = f"{node.left.span.text}.{field.name}", field.type.present
        if held.form == "enum" and name in held.enum.members:
            fix = f"{place} {'!=' if denied else '=='} {name}"
        elif held == FLAG and field.name == name:
            fix = f"not {place}" if denied else place
        else:
            continue
        message = f"There is no tag or kind called `{written}`, but there is a field for it."
        refuse("unknown-name", node.span, message, fix)


def has(node: ast.Binary, scope: Scope) -> ir.Expr:
    use = node.right
    must_exist(node.left, scope)
    owner = expressions.present(node.left, scope)
    must_not_mean_a_field(node, owner.type, scope)
    if not isinstance(use, ast.TagUse):
        known = [s.name for s in scope.checker.visible("titles", scope.pack) if isinstance(s, sym.Tag)]
        if owner.type.form in ("list", "deck") or owner.type.is_pool:
            fix = f"{use.span.text} {'not in' if node.op.text == 'has no' else 'in'} {node.left.span.text}"
            refuse("wrong-type", node.span, "`has` asks about a tag.", fix)
        scope.checker.unknown("tag called", use.span.text, use.span, known)
    tag = find_tag(use.name, scope)
    if owner.type.form not in ("thing", "plan"):
        fail(
            "wrong-type", node.left.span, f"`{node.left.span.text}` is {noun(owner.type)}, which has no tags."
        )
    if not may_have(owner.type, tag):
        raise wrong_place(tag, use.span, str(owner.type))
    wanted = ir.Op("tuple", arguments(tag, use, scope)) if use.arguments else ir.NO_VALUE
    scope.checker.usage.asked.add(tag)
    if use.arguments:
        scope.checker.usage.read.update(local.span for local, _ in tag.params)
    return ir.op("has", owner, ir.Const(tag), wanted, type=FLAG)


def keeps_no_giver(span: Span) -> NoReturn:
    hint = "Add `from KIND` to the tag's first line; its rules can then name `giver`."
    fail("wrong-arguments", span, "This tag does not keep its giver.", hint)


def giver_of(tag: sym.Tag, node: ast.Expr, scope: Scope) -> ir.Expr:
    """Whoever is named after `given by`."""
    if not tag.giver:
        keeps_no_giver(node.span)
    must_exist(node, scope)
    return expressions.typed(node, scope.purely("`given by` only says which copies are meant."), tag.giver)


def given_by(node: ast.Binary, scope: Scope) -> ir.Expr:
    """`foe has Marked given by hunter`."""
    asked = node.left
    if not (isinstance(asked, ast.Binary) and asked.op.text in ("has", "has no")):
        fail("misplaced", node.op.span, "`given by` goes after `has` and a tag, or at the end of a `take`.")
    match has(asked, scope):
        case ir.Op(_, (owner, ir.Const(tag), wanted)) if owner.type.form == "thing" and tag.kinds:
            copies = copies_on(owner, tag, are_stacked=False)
            copy = ir.item(held := ir.Var("held", copies.type.item), 1)
            is_it = ir.op("==", ir.item(copy, 1), giver_of(tag, node.right, scope), type=FLAG)
            if wanted is not ir.NO_VALUE:
                is_it = ir.op("and", is_it, ir.op("==", ir.item(copy, 0), wanted, type=FLAG), type=FLAG)
            found = ir.op("any", ir.Each(held, copies, None, is_it, None, list_of(FLAG)), type=FLAG)
            return found if asked.op.text == "has" else ir.op("not", found, type=FLAG)
    keeps_no_giver(node.right.span)


def copies_on(holder: ir.Expr, tag: sym.Tag, *, are_stacked: bool) -> ir.Expr:
    """The (thing, copy) pairs on a thing and its active items: all, or those that count on each thing."""
    return ir.op(
        "copies", holder, ir.Const(tag), ir.Const(are_stacked), type=list_of(Type("grant", None, tag))
    )
