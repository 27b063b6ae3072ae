"""The parts of declarations that need no expression: members, parents, fields and parameters."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from rondel.base import limits
from rondel.base.diagnostics import Diagnostic, Label
from rondel.base.suggest import closest
from rondel.check.checker import Checker, Mistake, an, fail, refuse
from rondel.check.declarations.declare import lines_of
from rondel.check.typing import NAMED, orderable, resolve_type
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.pack import Pack
from rondel.model.types import NOTHING, NUMBER, UNKNOWN, Type
from rondel.syntax import ast


def resolve_all(checker: Checker) -> None:
    program = checker.program
    for enum in program.every(sym.Enum):
        _members(checker, enum)
    for number, template in enumerate(program.every(sym.Template), 1):
        template.number = number
    heights: dict[sym.Template, int] = {}
    for template in (*program.every(sym.Kind), *program.every(sym.Thing)):
        _parent(checker, template, heights)
    for thing in program.every(sym.Thing):
        with checker.attempt():
            _same_kind_as_parent(checker, thing)
    for kind in sorted(program.every(sym.Kind), key=lambda kind: len(kind.lineage())):
        _fields(checker, kind)
    for record in program.every(sym.Record):
        _fields(checker, record)
    for record in _inner_first(checker):
        record.orderable = all(orderable(field.type) for field in record.fields.values())
    for tag in program.every(sym.Tag):
        _tag_header(checker, tag)
    for duration in program.every(sym.Duration):
        with checker.attempt():
            _waits_on(checker, duration)
    for procedure in program.every(sym.Procedure):
        _signature(checker, procedure)
    for action in program.every(sym.Procedure):
        with checker.attempt():
            _family(checker, action)


def _members(checker: Checker, enum: sym.Enum) -> None:
    words = [(enum.home, word) for word in enum.node.members]
    words += [(pack, word) for pack, extension in enum.extensions for word in extension.items]
    for pack, word in words:
        with checker.attempt():
            _must_be_new(word, enum.members.get(word.text), enum)
            member = enum.members[word.text] = sym.Member(word.text, word.span, pack)
            member.gives_way = pack.added_later(f"member {enum.name}.{word.text}")
            member.value = ir.Const(len(enum.members) - 1, enum.type)
            checker.names["members"].setdefault(word.text, []).append(checker.refer(word.span, member))


def _must_be_new(word: ast.Word, earlier: sym.Symbol | None, holder: sym.Symbol) -> None:
    if earlier:
        labels = [Label(earlier.span, "declared here")] if earlier.span.end else []
        fail("duplicate", word.span, f"`{holder.name}` already has `{word.text}`.", None, *labels)


def _parent(checker: Checker, template: sym.Template, heights: dict[sym.Template, int]) -> None:
    """`heights` holds the longest line of heirs that each template has so far."""
    node = template.node
    parent: sym.Template = checker.program.thing
    with checker.attempt() as attempt:
        if isinstance(node, ast.Thing):
            _must_be_a_thing(checker, node, template.home)
        if isinstance(node, ast.Thing) and node.parent:
            found: sym.Template = checker.find("titles", sym.Thing, "thing", node.parent, template.home)
        elif written := node.kind if isinstance(node, ast.Thing) else node.parent:
            found = checker.find("types", sym.Kind, "kind", written, template.home)
        else:
            found = parent
        if found.is_a(template):
            fail("cycle", node.parent.span, f"`{template.name}` would be a sort of itself.")
        depth = len(found.lineage()) + heights.get(template, 0)
        if depth > limits.NESTING:
            raise Mistake(limits.exceeded("kinds within kinds", limits.NESTING).at(template.span))
        parent = found
    template.broken = attempt.failed
    template.parent = parent
    parent.children.append(template)
    for height, ancestor in enumerate(parent.lineage(), heights.get(template, 0) + 1):
        heights[ancestor] = max(heights.get(ancestor, 0), height)


def _must_be_a_thing(checker: Checker, node: ast.Thing, pack: Pack) -> None:
    """Any word before a Capitalised Name reads as a thing's kind, a misplaced or misspelt keyword too."""
    word = node.kind.words[0]
    if len(node.kind.words) > 1 or checker.lookup("types", word.text, word.span, pack):
        return
    if word.text in ("kind", "record", "action", "procedure", "use"):
        fix = node.name.text.lower().replace(" ", "_")
        checker.unreadable.update(
            [fix, *(line.name.text for line in node.body if isinstance(line, ast.Field))]
        )
        message = f"The name after `{word.text}` is written in lower case."
        refuse("syntax", node.name.span, message, fix)
    if word.text in ("tags", "follows", "precedes", "ignores", "prefer", "avoid", "play"):
        hint = "Indent it under the declaration that it belongs to."
        fail("indentation", word.span, "This line cannot stand at the left margin.", hint)
    kinds = [each.name for each in checker.visible("types", pack) if isinstance(each, sym.Kind)]
    keyword = closest(word.text, [*kinds, "rule", "tactic", "scenario", "disable"])
    checker.missing("types", "kind called", word, [*kinds, keyword] if keyword else kinds)


def _same_kind_as_parent(checker: Checker, thing: sym.Thing) -> None:
    if thing.node.parent and not thing.is_broken():
        kind = checker.find("types", sym.Kind, "kind", thing.node.kind, thing.home)
        if kind is not thing.kind:
            message = f"{thing.node.parent.text} is {an(thing.kind.name)}, not {an(kind.name)}."
            fail("wrong-type", thing.node.kind.span, message)


def _fields(checker: Checker, holder: sym.Kind | sym.Record | sym.Tag) -> None:
    fields = holder.state if isinstance(holder, sym.Tag) else holder.fields
    for pack, line in lines_of(holder):
        if not isinstance(line, ast.Field):
            continue
        with checker.attempt():
            if (
                line.name.text == "stacks"
                and (way := line.type.span.text) in ("once", "highest")
                and not checker.lookup("types", way, line.span, pack)
            ):
                refuse("syntax", line.span, "`stacks` is written without a colon.", f"stacks {way}")
            field = sym.Field(line.name.text, line.name.span, pack, line)
            field.gives_way = pack.added_later(f"field {holder.name}.{field.name}")
            existing = holder.all_fields() if isinstance(holder, sym.Kind) else fields
            key, earlier = field.name, existing.get(field.name)
            if earlier and isinstance(holder, sym.Kind) and _only_one_gives_way(earlier, field):
                key = _set_apart(checker, holder, earlier, field)
            else:
                _must_be_new(line.name, earlier, holder)
            fields[key] = checker.refer(line.name.span, field)
            field.docs = ast.docs_of(line.docs)
            field.column.type = resolve_type(checker, line.type, pack)
            if line.active:
                held = field.type.innermost
                if not (held.form == "thing" and isinstance(holder, sym.Kind)):
                    hint = "`active` marks a field of a kind that holds things whose tags act for it."
                    fail("wrong-type", line.name.span, f"`{field.name}` cannot be active.", hint)
                field.active = True
                held.kind.holders.append(holder)


def _only_one_gives_way(*fields: sym.Field) -> bool:
    return any(each.gives_way for each in fields) and any(each.pack.established is None for each in fields)


def _set_apart(checker: Checker, kind: sym.Kind, earlier: sym.Field, later: sym.Field) -> str:
    """Homebrew's field keeps the name, and the bundled one goes by its full name. Gives the later's key."""
    newer, own = (later, earlier) if later.gives_way else (earlier, later)
    message = f"This hides the field `{own.name}` of {newer.pack.name} without changing it."
    checker.note("hides-newer", own.span, message, "Choose another name.", Label(newer.span, "declared here"))
    if newer is later:
        return later.qualified
    holder = next(each.kind for each in kind.lineage() if each.kind.fields.get(earlier.name) is earlier)
    holder.fields[earlier.qualified] = holder.fields.pop(earlier.name)
    return later.name


def _inner_first(checker: Checker) -> list[sym.Record]:
    """Each record after those that it contains. A field that closes a circle loses its type."""
    records = checker.program.every(sym.Record)
    while True:
        holding = {
            record: {
                field.type.innermost.record: field
                for field in reversed(record.fields.values())
                if field.type.innermost.form == "record"
            }
            for record in records
        }
        try:
            return list(TopologicalSorter(holding).static_order())
        except CycleError as error:
            inner, outer = min(pairwise(error.args[1]), key=lambda link: link[0].qualified)
            field = holding[outer][inner]
            field.column.type = UNKNOWN
            message = f"The record `{inner.name}` contains itself."
            checker.report(Diagnostic("cycle", message, field.span, "Make it a kind."))


def _tag_header(checker: Checker, tag: sym.Tag) -> None:
    node = tag.node
    with checker.attempt():
        if len(node.on) > 1:
            if other := next((on for on in node.on if on.span.text in ("action", "tag")), None):
                fail("wrong-sort", other.span, "Only kinds are joined by `or`.", "Declare a tag for each.")
            tag.kinds = list(
                dict.fromkeys(checker.find("types", sym.Kind, "kind", on, tag.home) for on in node.on)
            )
            tag.on, tag.goes_on = sym.common_kind(tag.kinds), "thing"
        elif node.on[0].span.text in ("action", "tag"):
            tag.goes_on = node.on[0].span.text
        else:
            tag.on = checker.find("types", sym.Symbol, "kind", node.on[0], tag.home)
            if not isinstance(tag.on, sym.Kind | sym.Procedure):
                hint = "A tag goes on a kind, on `action`, on an action kind, or on `tag`."
                fail("wrong-sort", node.on[0].span, f"A tag cannot go on {an(tag.on.sort)}.", hint)
            tag.goes_on, tag.kinds = ("thing", [tag.on]) if isinstance(tag.on, sym.Kind) else ("action", [])
    if isinstance(tag.on, sym.Kind):
        tag.this.type = tag.on.type
    if node.giver:
        tag.giver = UNKNOWN
        with checker.attempt():
            tag.giver = checker.find("types", sym.Kind, "kind", node.giver, tag.home).type
    for param in node.params:
        local = checker.refer(param.name.span, sym.Local(param.name.text, param.name.span, tag.home))
        local.sort = "tag parameter"
        tag.params.append((local, UNKNOWN))
        with checker.attempt():
            _must_be_new(param.name, next((p for p, _ in tag.params[:-1] if p.name == local.name), None), tag)
            written = resolve_type(checker, param.type, tag.home) if param.type else NUMBER
            if not orderable(written) or written.form == "thing":
                hint = "A tag takes numbers, dice, yes/no, text, enum members and records of those."
                fail("wrong-type", param.span, f"A tag's argument cannot be {an(written)}.", hint)
            tag.params[-1] = (local, written)
    _fields(checker, tag)


def _waits_on(checker: Checker, duration: sym.Duration) -> None:
    if params := duration.node.params:
        duration.whose = ir.Var(params[0].name.text, UNKNOWN)
        of = _param_type(checker, params[0], duration.home)
        if len(params) > 1 or of.form != "thing" or params[0].default or params[0].options:
            message = "A duration has at most one parameter: whoever it waits on."
            fail("wrong-arguments", params[-1].span, message, f"Write `{duration.name}(who: KIND)`.")
        duration.whose.type = of


def _signature(checker: Checker, procedure: sym.Procedure) -> None:
    node, pack = procedure.node, procedure.home
    for param in node.params:
        local = checker.refer(param.name.span, sym.Local(param.name.text, param.name.span, pack))
        local.sort, local.public = "parameter", True
        var = local.value = ir.Var(local.name, UNKNOWN)
        with checker.attempt():
            earlier = next((p.local for p in procedure.params if p.local.name == local.name), None)
            _must_be_new(param.name, earlier, procedure)
            var.type = _param_type(checker, param, pack)
            user = procedure.params[-1].var.type if param.used else None
            if user and not {var.type.present.form, user.form} <= {"thing", "unknown"}:
                fail("wrong-type", param.span, "`with` joins someone to the item that they use.")
        procedure.params.append(sym.Param(local, var, param.used))
    if procedure.granted_by:
        grant = sym.Local("granted by", procedure.span, pack)
        var = grant.value = ir.Var(grant.name, Type("grant", None, procedure.granted_by))
        procedure.params.append(sym.Param(grant, var, used=False))
    procedure.result = UNKNOWN if node.result or procedure.sort == "function" else NOTHING
    if node.result:
        with checker.attempt():
            procedure.result = resolve_type(checker, node.result, pack)


def _param_type(checker: Checker, param: ast.Param, pack: Pack) -> Type:
    name = ast.Path(param.name.span, (param.name,))
    if not (
        param.type or param.name.text in NAMED or checker.lookup("types", param.name.text, name.span, pack)
    ):
        known = (symbol.name for symbol in checker.visible("types", pack))
        hint = f"Say what it is, with its kind or with a type such as `number`: `{param.name.text}: ...`."
        checker.missing("types", "type called", param.name, [*known, *NAMED], hint)
    return resolve_type(checker, param.type or ast.TypeExpr(name.span, "named", None, name), pack)


def _family(checker: Checker, action: sym.Procedure) -> None:
    written = action.node.family
    if not written:
        return
    action.broken = True
    family = checker.find("types", sym.Procedure, "action kind", written, action.home)
    shared = [param.var.type for param in family.params]
    own = [param.var.type for param in action.params[: len(shared)]]
    if UNKNOWN in shared + own:
        raise Mistake
    if own != shared:
        spelled = ", ".join(param.span.text for param in family.node.params)
        message = f"{an(family.name).capitalize()} starts with the parameters ({spelled})."
        fail("wrong-arguments", action.span, message, "They may have other names, but the same types.")
    # One variable under two names lets the kind's steps and rules run unchanged in each action.
    for at, param in enumerate(family.params):
        action.params[at].local.value = param.var
        action.params[at] = action.params[at]._replace(var=param.var)
    action.family, action.broken = family, False
    family.members.append(action)
