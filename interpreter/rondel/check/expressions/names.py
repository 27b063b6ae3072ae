"""What a name, `owner.name` or `owner[key]` means in an expression."""

from __future__ import annotations

import re
from typing import NoReturn

from rondel.base.diagnostics import Label
from rondel.base.suggest import closest, listing, same_but_for_case
from rondel.check import expressions
from rondel.check.checker import Mistake, S, an, fail, older, refuse
from rondel.check.expressions import dice, things
from rondel.check.scope import Scope
from rondel.check.typing import fit, is_subtype, noun
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.model.types import NUMBER, UNKNOWN, Type, list_of
from rondel.syntax import ast

_RULE_WORDS = {
    "this": "`this` is the thing that carries a tag, so it is known only in a tag on a kind.",
    "bearer": "`bearer` is known in a tag's rules, where the item has a user: with `as`, or after `with`.",
    "giver": "Say who gives the tag in its first line: `tag Name on KIND from KIND:`.",
    "option": "`option` is known after `by` in a choice, and in a `prefer` or `avoid` about one.",
    "chooser": "`chooser` is known in a `prefer` or `avoid` about a choice, unless a roll decides who.",
}
_SPOKEN = {
    "yes": "true", "no": "false", "a": "1", "an": "1", "one": "1", "two": "2", "three": "3", "four": "4",
    "five": "5", "six": "6",
}  # fmt: skip
_CONSTANTS = ("true", "false", "none")


def as_path(node: ast.Expr) -> ast.Path | None:
    """`a.b.c` as a path, if that is all the expression is."""
    if isinstance(node, ast.Word):
        return ast.Path(node.span, (node,))
    if isinstance(node, ast.Member) and (owner := as_path(node.owner)):
        return ast.Path(node.span, (*owner.words, node.name))
    return None


def word(node: ast.Word, scope: Scope, wanted: Type | None, pack: Pack | None = None) -> ir.Expr:
    checker = scope.checker
    if not pack and (local := scope.names.get(node.text)):
        if local in scope.unset:
            fail("not-yet-known", node.span, f"`{node.text}` may have no value yet.", "Set it first.")
        if not scope.in_tag_text:
            checker.usage.read.add(local.span)
        return checker.refer(node.span, local).value
    pack = pack or scope.pack
    members = checker.all_named("members", node.text, pack)
    enum = _enum_of(wanted)
    if enum and enum.members.get(node.text) in members:
        return checker.refer(node.span, enum.members[node.text]).value
    meanings = older([checker.lookup("values", node.text, node.span, pack), *members], pack)
    symbol = next((each for each in meanings if each not in members), None)
    members = [each for each in members if each in meanings]
    if isinstance(symbol, sym.Global):
        checker.need(checker.refer(node.span, symbol), node.span)
        return checker.unfinished(symbol, node.span) if symbol.var.type == UNKNOWN else symbol.var
    if isinstance(symbol, sym.Die):
        return dice.value_of(checker.refer(node.span, symbol), node.span, checker)
    if symbol:
        hint = f"Write `{node.text}[...]` to look a row up"
        hint += f", or `roll {node.text}`." if isinstance(symbol.node.key, ast.DiceLiteral) else "."
        fail("wrong-sort", node.span, f"`{node.text}` is a table.", hint)
    values = [member.value for member in members if isinstance(member, sym.Member)]
    if len(values) > 1:
        spellings = listing((f"`{value.type}.{node.text}`" for value in values), "or")
        fail("ambiguous-name", node.span, f"Several enums have `{node.text}`.", f"Write {spellings}.")
    if not values and (written := ast.as_dice(node)):
        return dice.literal(written, scope)
    if not values and node.text == "chooser" and scope.chooser:
        return scope.chooser  # Only now, since rules may have taken the name.
    if not values:
        _unknown_word(node, scope, pack, enum)
    checker.refer(node.span, members[0])
    return values[0]


def _enum_of(wanted: Type | None) -> sym.Enum | None:
    return wanted.innermost.enum if wanted and wanted.innermost.form == "enum" else None


def _unknown_word(node: ast.Word, scope: Scope, pack: Pack, enum: sym.Enum | None) -> NoReturn:
    checker, name, procedure = scope.checker, node.text, scope.procedure
    hint: str | None
    if scope.blind or (procedure and procedure.broken):
        raise Mistake
    tag = getattr(scope.owner, "granted_by", None)
    if tag and not procedure and name in ("this", *tag.state, *(letter.name for letter, _ in tag.params)):
        hint = f"Offer it on menus instead, with `from [{name}]`."
        fail(
            "unknown-name",
            node.span,
            f"A default is the same for every copy, so it cannot use `{name}`.",
            hint,
        )
    if name in _RULE_WORDS:
        fail("unknown-name", node.span, f"There is no `{name}` here.", _RULE_WORDS[name])
    if procedure and scope.hook:
        is_last = scope.view_of_place is procedure.whole.views.get("after")
        for site in procedure.sites.values():
            if name in [output.name for output in site.outputs] or (
                site.name == name and site.sort != "step"
            ):
                hint = _later_place(procedure, site) if scope.hook.form in ("before", "after") else None
                message = f"`{name}` is not known yet at this point of `{procedure.name}`."
                label = Label(site.span, "it is worked out here")
                if is_last and procedure.first_return:
                    message = f"`{procedure.name}` may return before `{name}` is known."
                    label = Label(procedure.first_return, "here")
                fail("not-yet-known", node.span, message, hint, label)
    if sort := checker.lookup("types", name, node.span, pack):
        hint = f"Name one of its members, or list them with `every {name}`." if sort.sort == "enum" else None
        if isinstance(sort, sym.Kind):
            on_the_line = re.findall(r"\w+", node.span.source.lines[node.span.line - 1])
            held = [
                f"`{each}`"
                for each, local in scope.names.items()
                if local.value.type.form == "thing"
                and is_subtype(local.value.type, sort.type)
                and each not in on_the_line
            ]
            hint = f"Say which one: {listing(held, 'or')}." if held else None
            if not held and not scope.procedure and not scope.pure:
                hint = f"Make one first, with `let my_{name} = {name}`, and use `my_{name}` here."
        fail("wrong-sort", node.span, f"`{name}` is {an(sort.sort)}, not a value.", hint)
    if name in _SPOKEN and not closest(name, (each for each in scope.names if len(each) > 1)):
        refuse("unknown-name", node.span, f"There is no name `{name}`.", _SPOKEN[name])
    counted = re.fullmatch(r"(\w+)(d\d+)", name)
    if counted and (counted[1] in scope.names or counted[1] in checker.names["values"]):
        refuse("unknown-name", node.span, f"`{name}` reads as one name.", f"({counted[1]}){counted[2]}")
    nearby = [*scope.names, *(enum.members if enum else ())]
    # `prone` is no misspelling of `none`.
    nearby += [each for each in _CONSTANTS if each[0] == name[0] or closest(name, _CONSTANTS) != each]
    nearby += filter(None, [same_but_for_case(name, (each.name for each in checker.visible("titles", pack)))])
    known = [*nearby, *(s.name for s in checker.visible("values", pack))]
    if not enum:
        known += [s.name for s in checker.visible("members", pack)]
    # A kind, an enum or a pack can start a value too, but is suggested only when it is nearest.
    starters = [each.name for each in checker.visible("types", pack)] + [
        each.name for each in checker.reach[pack]
    ]
    if (nearest := closest(name, known + starters)) and name not in starters:
        known.append(nearest)
    hint = None
    if name in checker.names["calls"]:
        hint, known = f"To use it, give its arguments: `{name}(...)`.", []
    elif not enum and (owners := _with_field(name, scope)):
        hint, known = f"Say whose: {listing((f'`{each}.{name}`' for each in owners), 'or')}.", []
    elif enum:
        hint = f"{an(enum.name).capitalize()} is {listing(enum.members, 'or')}."
    elif name in checker.program.pack.bundled():
        hint = f"To use that pack, add the line `use {name}`."
    elif scope.names:
        hint = f"The names here are {listing(scope.names, most=20)}."
    checker.missing("expression", "name", node, known, hint)


def _with_field(field: str, scope: Scope) -> list[str]:
    types = {name: local.value.type for name, local in scope.names.items()}
    return [name for name, of in types.items() if of.form == "thing" and field in of.kind.all_fields()]


def _later_place(procedure: sym.Procedure, site: sym.Site) -> str | None:
    """The first place for a rule that sees what a value or step gives."""
    sites = list(procedure.sites.values())
    step = next(
        (each for each in sites[sites.index(site) :] if each.sort == "step" and not each.always), None
    )
    if not step and procedure.first_return:
        return None
    place = (
        f"{'after' if step is site else 'before'} {procedure.name}.{step.name}"
        if step
        else f"after {procedure.name}"
    )
    return f"Attach the rule later, as in `{place}`."


def _is_value(root: ast.Word, scope: Scope) -> bool:
    if root.text in scope.names:
        return True
    value = scope.checker.lookup("values", root.text, root.span, scope.pack)
    return value in older([value, *scope.checker.all_named("types", root.text, scope.pack)], scope.pack)


def declared(node: ast.Expr | ast.Path, sort: type[S], scope: Scope) -> S | None:
    """The table or die that a name stands for, if it does."""
    path, checker = node if isinstance(node, ast.Path) else as_path(node), scope.checker
    if not path or len(path.words) > 2 or path.words[0].text in scope.names:
        return None
    pack = checker.pack_named(path.words[0].text, scope.pack) if len(path.words) == 2 else scope.pack
    found = pack and checker.lookup("values", path.words[-1].text, path.span, pack)
    return checker.refer(path.words[-1].span, found) if isinstance(found, sort) else None


def table_named(node: ast.Expr, scope: Scope) -> sym.Table | None:
    if not (table := declared(node, sym.Table, scope)):
        return None
    scope.checker.need(table, node.span)
    return scope.checker.unfinished(table, node.span) if table.result == UNKNOWN else table


def member(node: ast.Member, scope: Scope, wanted: Type | None) -> ir.Expr:
    name = node.name
    if (qualified := _qualified(node, scope, wanted)) is not None:
        return qualified
    if isinstance(node.owner, ast.Index) and isinstance(node.owner.key, ast.TagUse):
        return _of_copy(node.owner.owner, node.owner.key, name, scope)
    things.must_exist(node.owner, scope)
    owner = expressions.present(node.owner, scope)
    match owner.type.form:
        case "thing":
            field = field_of(owner.type.kind, name, scope, f"`{node.owner.span.text}`")
            return ir.op("field", field.column, owner, type=field.type)
        case "record":
            return _of_record(owner, name, scope)
        case "own pool" if owner.type.face.form == "record":
            face = ir.Var("face", owner.type.face)
            part, faces = _of_record(face, name, scope), fit(owner, list_of(face.type), node.owner.span)
            if part.type == NUMBER:
                return ir.op("sum", ir.Each(face, faces, None, part, None, list_of(NUMBER)), type=NUMBER)
            hint = f"Ask of each face, as in `count(face in {node.owner.span.text} where ...)`."
            fail("wrong-type", name.span, f"`{name.text}` is not a number to add up.", hint)
        case "plan" if isinstance(owner.type.symbol, sym.Procedure):
            return _of_plan(owner, owner.type.symbol, name, scope)
    fail("wrong-type", name.span, f"`{node.owner.span.text}` is {noun(owner.type)}, which has no fields.")


def _of_record(owner: ir.Expr, name: ast.Word, scope: Scope) -> ir.Expr:
    fields = owner.type.record.fields
    if name.text not in fields:
        scope.checker.unknown(f"field of {an(owner.type)} called", name.text, name.span, fields)
    field = scope.checker.refer(name.span, fields[name.text])
    return ir.item(owner, list(fields).index(name.text), field.type)


def _qualified(node: ast.Member, scope: Scope, wanted: Type | None) -> ir.Expr | None:
    """`pack.name`, `enum.member` or `pack.enum.member`."""
    checker, path = scope.checker, as_path(node.owner)
    if not path or len(path.words) > 2:
        return None
    root = path.words[0]
    pack = checker.pack_named(root.text, scope.pack)
    within = pack if len(path.words) == 2 else scope.pack
    enum = within and checker.lookup("types", path.words[-1].text, path.span, within)
    if root.text in scope.names:
        # A parameter is often named after its enum, which has no fields of its own.
        if len(path.words) > 1 or scope.names[root.text].value.type.present.form != "enum":
            return None
    elif _is_value(root, scope):
        return None
    if isinstance(enum, sym.Enum):
        checker.refer(path.words[-1].span, enum)
        return member_of(enum, node.name, scope)
    if len(path.words) == 1 and root.text not in scope.names:
        if pack:
            return word(node.name, scope, wanted, pack)
        if scope.hook and scope.procedure and root.text in checker.names["calls"]:
            own = (each.name for each in (scope.procedure, scope.procedure.family) if each)
            if root.text in own:
                refuse("wrong-sort", node.span, "Inside a rule, its names stand alone.", node.name.text)
            message = f"A rule on `{scope.procedure.name}` cannot see into `{root.text}`."
            fail("wrong-sort", root.span, message)
    return None


def member_of(enum: sym.Enum, name: ast.Word, scope: Scope) -> ir.Const:
    if name.text not in enum.members:
        scope.checker.unknown(f"{enum.name} called", name.text, name.span, enum.members)
    return scope.checker.refer(name.span, enum.members[name.text]).value


def field_of(template: sym.Template, name: ast.Word, scope: Scope, owner: str = "this") -> sym.Field:
    fields, reach = template.all_fields(), scope.checker.reach[scope.pack]
    field = fields.get(name.text)
    if not field or field.pack not in reach:
        field = next(
            (each for each in fields.values() if each.name == name.text and each.pack in reach), field
        )
    if field:
        return scope.checker.refer(name.span, field)
    if template.is_broken():
        raise Mistake
    kind = template.kind
    for narrower in kind.descendants():
        if isinstance(narrower, sym.Kind) and name.text in narrower.fields:
            if scope.lenient:
                raise Mistake
            message = f"Only {an(narrower.name)} has `{name.text}`, and {owner} may be any {kind.name}."
            fail("wrong-kind", name.span, message, f"Test it first with `is {narrower.name}`.")
    scope.checker.unknown(f"field of {an(kind.name)} called", name.text, name.span, fields)


def copy_names(tag: sym.Tag, held: ir.Expr, copy: ir.Expr) -> dict[str, tuple[sym.Symbol, ir.Expr]]:
    """A tag's letters, state and giver, as read from one copy. `held` is the pair of its thing and it."""
    found: dict[str, tuple[sym.Symbol, ir.Expr]] = {}
    for position, (local, type_) in enumerate(tag.params):
        found[local.name] = local, ir.item(ir.item(copy, 0), position, type_)
    for name, field in tag.state.items():
        found[name] = field, ir.op("state", field.column, held, ir.Const(field), type=field.type)
    if tag.giver:
        found["giver"] = sym.Local("giver", tag.span, tag.pack), ir.item(copy, 1, tag.giver)
    return found


def _of_copy(bearer: ast.Expr, use: ast.TagUse, name: ast.Word, scope: Scope) -> ir.Expr:
    """`axe[Shoddy].uses`: a part of the first copy of a tag."""
    owner = expressions.thing(bearer, scope)
    tag = things.tag_on(use.name, owner.type.kind, scope, exactly=False)
    if use.arguments:
        fail("wrong-arguments", use.span, "Name the tag here without arguments.")
    held = ir.op("copy_of", owner, ir.Const(tag))
    parts = copy_names(tag, held, ir.item(held, 1))
    if name.text not in parts:
        scope.checker.unknown(f"part of {tag.name} called", name.text, name.span, parts)
    scope.checker.usage.asked.add(tag)
    scope.checker.usage.read.add(scope.checker.refer(name.span, parts[name.text][0]).span)
    return parts[name.text][1]


def _of_plan(plan: ir.Expr, action: sym.Procedure, name: ast.Word, scope: Scope) -> ir.Expr:
    """An action not yet done shows its parameters, and the values that its kind declares."""
    for position, param in enumerate(action.declared_params):
        if param.local.name == name.text:
            scope.checker.usage.read.add(scope.checker.refer(name.span, param.local).span)
            return ir.item(ir.item(plan, 1), position, param.var.type)
    family = action.family or action
    scope.checker.need(family, name.span)
    values = {s.site.name: s.site for s in family.values if isinstance(s, ir.SetValue)}
    if name.text not in values:
        if family.broken or action.broken:
            raise Mistake
        hint = "Only its parameters and the values of its action kind are known before it is done."
        known = [*values, *(param.local.name for param in action.declared_params)]
        scope.checker.unknown(f"part of {an(action.name)} called", name.text, name.span, known, hint)
    site = scope.checker.refer(name.span, values[name.text])
    scope.checker.usage.read.add(site.span)
    return ir.op("plan_value", plan, ir.Const(family), ir.Const(site), type=site.var.type)


def _is_label(node: ast.Index, scope: Scope) -> bool:
    """`2d6[fire]` is `2d6`, unless the brackets name a value."""
    words = (part for part in ast.walk(node.key) if isinstance(part, ast.Word))
    return bool(ast.labelled(node)) and not any(_is_value(each, scope) for each in words)


def index(node: ast.Index, scope: Scope) -> ir.Expr:
    if table := table_named(node.owner, scope):
        return ir.Call(table, (expressions.typed(node.key, scope, table.key),), table.result)
    is_label = _is_label(node, scope)
    if isinstance(node.key, ast.TagUse) and not is_label:
        tag = things.find_tag(node.key.name, scope)
        parts = [
            f"`{node.span.text}.{part}`" for part in (*(each.name for each, _ in tag.params), *tag.state)
        ]
        hint = f"To ask whether it is there, write `{node.owner.span.text} has {node.key.span.text}`."
        hint = f"Write {listing(parts, 'or')}. {hint}" if parts else hint
        fail("wrong-type", node.span, "Say which part of the tag you want.", hint)
    owner = expressions.present(node.owner, scope)
    if is_label and owner.type.form in ("dice", "pool", "number"):
        if node.key.span.text in scope.checker.names["members"]:
            message = f"`[{node.key.span.text}]` is only a label here, so no rule can ask about it."
            scope.checker.note("idle-label", node.key.span, message)
        return owner
    owner = expressions.as_sequence(owner, node.owner, scope)
    if getattr(owner, "name", "") == "faces" and owner.type.item.form == "enum":
        owner = dice.added_up(owner, node.owner.span)
    if owner.type.form == "per":
        return ir.op(
            "at", owner, expressions.typed(node.key, scope, owner.type.enum.type), type=owner.type.item
        )
    if owner.type.form == "deck":
        fail("wrong-type", node.span, "A deck has no order.", "Use `draw`, `max` or `min`.")
    return ir.op("nth", owner, expressions.typed(node.key, scope, NUMBER), type=owner.type.item)
