"""Arithmetic, comparisons and conditions, and what a condition teaches about none and kinds."""

from __future__ import annotations

import re
from typing import NamedTuple

from rondel.base.source import Span
from rondel.check import expressions, spelling
from rondel.check.checker import an, fail, refuse
from rondel.check.expressions import dice, names, things
from rondel.check.scope import Known, Scope, common
from rondel.check.typing import NUMERIC, common_type, convert, fit, is_subtype, noun, orderable, settled
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import DICE, FLAG, FRACTION, NONE, NUMBER, POOL, Type, list_of
from rondel.syntax import ast

_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Condition(NamedTuple):
    value: ir.Expr
    if_true: Known
    if_false: Known


def condition(node: ast.Expr, scope: Scope) -> Condition:
    match node:
        case ast.Unary(_, "()", inner):
            return condition(inner, scope)
        case ast.Unary(_, "not", inner):
            value, if_true, if_false = condition(inner, scope)
            return Condition(ir.op("not", value, type=FLAG), if_false, if_true)
        case ast.Binary(_, left, ast.Word(_, "and" | "or" as word), right):
            first = condition(left, scope)
            _must_be_in_full(left, word, right, scope)
            scope.known = first.if_true if word == "and" else first.if_false
            second = condition(right, scope)
            if_true = second.if_true if word == "and" else common(first.if_true, second.if_true)
            if_false = second.if_false if word == "or" else common(first.if_false, second.if_false)
            scope.known = common(if_true, if_false)
            return Condition(ir.op(word, first.value, second.value, type=FLAG), if_true, if_false)
    value = expressions.typed(node, scope, FLAG)
    return Condition(value, *_lessons(value, scope))


def _must_be_in_full(left: ast.Expr, word: str, right: ast.Expr, scope: Scope) -> None:
    """`x == 1 or 2`, as it is said aloud."""
    last = left.right if isinstance(left, ast.Binary) and left.op.text in ("and", "or") else left
    is_number = isinstance(right, ast.Constant) and type(right.value) is int
    is_member = _is_bare_member(right, scope) and right.span.text in scope.checker.names["members"]
    if isinstance(last, ast.Binary) and (is_number or is_member or isinstance(right, ast.TagUse)):
        sign, other = last.op.text, right.span.text
        second = (
            f"{other} {sign} {last.right.span.text}"
            if sign in ("in", "not in")
            else f"{last.left.span.text} {sign} {other}"
        )
        # Said aloud, "is not 1 or 2" rules out both.
        joint = (
            "and" if sign in ("!=", "is not", "has no", "not in") else "or" if sign in ("==", "is") else word
        )
        fix = f"{last.span.text} {joint} {second}"
        if isinstance(left, ast.Binary) and left.op.text == "and" and joint == "or":
            fix = f"({fix})"
        refuse("wrong-type", last.span.through(right.span), f"`{other}` alone is not a test.", fix)


def _lessons(value: ir.Expr, scope: Scope) -> tuple[Known, Known]:
    match value:
        case ir.Op("not", (inner,)):
            if_true, if_false = _lessons(inner, scope)
            return if_false, if_true
        case ir.Op("is_none", (tested,)) if tested.type.form == "optional":
            return scope.known, scope.knowing(tested, tested.type.item)
        case ir.Op("is_a" | "is_plan", (tested, ir.Const(symbol))):
            narrower = symbol.plan_type if isinstance(symbol, sym.Procedure) else symbol.type
            narrower = narrower if is_subtype(narrower, tested.type) else tested.type.present
            return scope.knowing(tested, narrower), scope.known
    return scope.known, scope.known


def tests(node: ast.Expr, scope: Scope) -> tuple[ir.Test, ...]:
    """A condition as its `and` parts, each able to say what it found. The scope goes on as if it held."""
    if isinstance(node, ast.Binary) and node.op.text == "and":
        return tests(node.left, scope) + tests(node.right, scope)
    value, scope.known, _ = condition(node, scope)
    setup: list[ir.Assign] = []
    found: list[str | ir.Expr] = []
    if (
        isinstance(node, ast.Binary)
        and isinstance(value, ir.Op)
        and value.name in (*COMPARISONS, "in", "not in")
    ):
        sides = list(value.args)
        for at, side in enumerate((node.left, node.right)):
            if not all(
                isinstance(p, ir.Const) or getattr(p, "name", "") == "tuple" for p in ir.walk(sides[at])
            ):
                setup.append(ir.Assign(side.span, ir.Var("side", sides[at].type), sides[at]))
                sides[at] = setup[-1].var
                found += [" and " if found else "", f"{side.span.text} is ", sides[at]]
        value = value._replace(args=tuple(sides))
    return (ir.Test(node.span, tuple(setup), value, tuple(found)),)


def binary(node: ast.Binary, scope: Scope, wanted: Type | None) -> ir.Expr:
    match node.op.text:
        case "and" | "or":
            return condition(node, scope).value
        case "+" | "-" | "*" | "/":
            return _arithmetic(node, scope, wanted)
        case "to":
            ends = (expressions.typed(end, scope, NUMBER) for end in (node.left, node.right))
            return ir.op("range", *ends, type=list_of(NUMBER))
        case "otherwise":
            return _otherwise(node, scope, wanted)
        case "in" | "not in":
            return _membership(node, scope)
        case "has" | "has no":
            return _negated(things.has(node, scope), node.op.text == "has no")
        case "given by":
            return things.given_by(node, scope)
        case "is" | "is not":
            return _is(node, scope)
    return _compare(node, node.op.text, scope)


def _negated(value: ir.Expr, negate: bool) -> ir.Expr:
    return ir.op("not", value, type=FLAG) if negate else value


def _is_roll(node: ast.Expr) -> bool:
    if isinstance(node, ast.Binary) and node.op.text in "+-":
        return _is_roll(node.left)
    return isinstance(node, ast.Unary) and node.op == "roll"


def _arithmetic(node: ast.Binary, scope: Scope, wanted: Type | None) -> ir.Expr:
    sign = node.op.text
    left = expressions.present(node.left, scope, wanted)
    right = expressions.present(node.right, scope, None if left.type.is_pool else left.type)
    if right.type.is_dice and _is_roll(node.left):
        right = ir.op("roll", right, type=right.type.rolled)  # `roll 2d6 + d4` rolls both.
    forms = left.type.form, right.type.form
    if sign == "*" and "dice" in forms and {"number", "pool"} & set(forms):
        return ir.op("scale_dice", settled(left), settled(right), type=DICE)
    if sign == "*" and any(form.startswith("own") for form in forms):
        die, number = (node.left, node.right) if forms[0].startswith("own") else (node.right, node.left)
        message = "These dice show no numbers to multiply."
        if "number" in forms and names.declared(die, sym.Die, scope):
            refuse(
                "wrong-type", node.span, message, spelling.several(number.span.text, f"{{{die.span.text}}}")
            )
        fail("wrong-type", node.span, message)
    if (
        forms[0].startswith("own")
        or (forms == ("pool", "pool") and sign == "+")
        or (scope.rolling and forms == ("pool", "number") and sign in "+-")
    ):
        pass
    elif set(forms) <= set(NUMERIC):
        exact = FRACTION if sign == "/" or "fraction" in forms else NUMBER
        return ir.op(_ARITHMETIC[sign], settled(left), settled(right), type=exact)
    elif "dice" in forms and sign in "+-":
        left = fit(left, DICE, node.left.span)
    elif forms[0] in ("list", "deck") and sign == "+":
        added = (
            right.type
            if forms[1] in ("list", "deck") and left.type.item.form != "list"
            else list_of(right.type)
        )
        wider = common_type(left.type, added) if forms[0] == "list" else None
        left = ir.Op("same", (left,), wider or left.type)
    elif forms[0] not in ("list", "deck") or sign != "-":
        wrong, side = (right, node.right) if forms[0] in NUMERIC else (left, node.left)
        fit(wrong, NUMBER, side.span)
    operation, operand = combination(node.op, left.type, right, node.right.span, scope)
    return ir.op(operation, left, operand, type=left.type)


def combination(
    sign: ast.Word, kept: Type, value: ir.Expr, span: Span, scope: Scope, rounding: ast.Word | None = None
) -> tuple[str, ir.Expr]:
    """The operation and operand for `+=`, `-=`, `*=` or `/=`, whose result is again a `kept`."""
    symbol = sign.text[0]

    def as_a(wanted: Type) -> ir.Expr:
        return fit(value, wanted, span, scope.lenient, scope.pure)

    if rounding and not (kept == NUMBER and symbol in "*/"):
        fail("misplaced", rounding.span, "Only multiplying or dividing a number is rounded.")
    if kept == NUMBER and (rounding or symbol == "/" or (symbol == "*" and value.type == FRACTION)):
        if not rounding:
            advice = f"Write `{span.text} rounded down` or `{span.text} rounded up`."
            fail("wrong-type", span, "This may not give a whole number.", advice)
        factor = as_a(FRACTION) if symbol == "*" else ir.op("divide", ir.ONE, as_a(FRACTION), type=FRACTION)
        return rounding.text, factor
    match kept.form, symbol:
        case (("number" | "fraction"), _):
            return _ARITHMETIC[symbol], as_a(kept)
        case "pool", "+" if value.type == POOL:
            return "join", value
        case "pool", ("+" | "-"):
            amount = as_a(NUMBER)
            return "shift_pool", amount if symbol == "+" else ir.op("negate", amount, type=NUMBER)
        case "dice", ("+" | "-"):
            return "add_dice", as_a(DICE) if symbol == "+" else ir.op("negate_dice", as_a(DICE), type=DICE)
        case (("own dice" | "own pool"), "+"):
            return "join" if kept.is_pool else "add_dice", as_a(kept)
        case (("dice" | "own dice"), "*"):
            return "multiply_dice", as_a(NUMBER)
        case (("list" | "deck"), ("+" | "-")):
            several = convert(value, list_of(kept.item)) if value.type != POOL else None
            if several is None and value.type.form in ("list", "deck"):
                as_a(kept.item if kept.item.form == "list" else list_of(kept.item))
            entries = several if several is not None else ir.op("tuple", as_a(kept.item), type=kept)
            return "remove" if symbol == "-" else "merge" if kept.form == "deck" else "concat", entries
        case "optional", _:
            fail("may-be-none", sign.span, "What this changes may be none.", "Test it with `!= none` first.")
    is_own = kept == POOL and not scope.hook
    hint = "Keep their total instead, by giving the name a type: `: number`." if is_own else None
    hint = f"Change one entry, with `[{next(iter(kept.enum.members))}]`." if kept.form == "per" else hint
    hint = "To take dice out, write `remove 1 of ...`." if (kept.form, symbol) == ("own pool", "-") else hint
    fail("wrong-type", sign.span, f"`{sign.text}` does not work on {noun(kept)}.", hint)


def _otherwise(node: ast.Binary, scope: Scope, wanted: Type | None) -> ir.Expr:
    first = expressions.expression(node.left, scope, wanted)
    second = expressions.expression(node.right, scope, first.type.present)
    if first.type.form != "optional" and getattr(first, "name", "") != "same":
        hint = "`otherwise` gives a stand-in for what may be none. Brackets may be missing."
        fail("wrong-type", node.left.span, f"`{node.left.span.text}` is never none.", hint)
    shared = common_type(first.type.present, settled(second).type)
    shared = shared if shared and is_subtype(first.type.present, shared) else first.type.present
    return ir.op("otherwise", first, fit(second, shared, node.right.span), type=shared)


def _sides(node: ast.Binary, scope: Scope) -> tuple[ir.Expr, ir.Expr]:
    """Both sides, each helping to say which enum a bare name on the other belongs to."""
    may_be_member = node.left.span.text in scope.checker.names["members"] or _is_bare_member(node.left, scope)
    if may_be_member and node.left.span.text not in scope.names:
        right = expressions.expression(node.right, scope) if not _is_bare_member(node.right, scope) else None
        if right is not None:
            return expressions.expression(node.left, scope, right.type), right
    left = expressions.expression(node.left, scope)
    return left, expressions.expression(node.right, scope, left.type if left.type != POOL else None)


def _is_bare_member(node: ast.Expr, scope: Scope) -> bool:
    return isinstance(node, ast.Word) and node.text not in scope.names and (
        node.text not in scope.checker.names["values"]
    )  # fmt: skip


def _compare(node: ast.Binary, sign: str, scope: Scope) -> ir.Expr:
    if sign != "!=":
        dice.must_be_unspaced(node.left, sign, node.right)
    for side, other in ((node.left, node.right), (node.right, node.left)):
        if sign in ("==", "!=") and things.is_template(side, scope) and not isinstance(other, ast.TagUse):
            fix = f"{other.span.text} {'is' if sign == '==' else 'is not'} {side.span.text}"
            refuse("new-thing", node.span, spelling.TEMPLATE.format(side.span.text.strip("`")), fix)
        things.must_exist(side, scope)
    left, right = _sides(node, scope)
    if NONE in (left.type, right.type) and sign in ("==", "!="):
        tested, side = (left, node.left) if right.type == NONE else (right, node.right)
        if tested.type.form != "optional" and getattr(tested, "name", "") != "same":
            hint = f"Write `count({side.span.text}) {sign} 0`." if tested.type.form == "list" else None
            fail("wrong-type", side.span, f"`{side.span.text}` is {noun(tested.type)}, and never none.", hint)
        return _negated(ir.op("is_none", tested, type=FLAG), sign == "!=")
    if "list" in (left.type.form, right.type.form):
        left, right = (
            convert(side, list_of(side.type.face if side.type.is_pool else NUMBER)) or side
            for side in (left, right)
        )
    left, right = settled(left), settled(right)
    shared = common_type(left.type, right.type)
    if (written := _explosion_meant(node)) and left.type == DICE:
        fail(
            "bad-dice",
            node.span,
            "This reads as a comparison.",
            f"To explode on those faces, write `{written}`.",
        )
    if shared == DICE and (left.type != right.type or sign not in ("==", "!=")):
        unrolled, side = (left, node.left) if left.type == DICE else (right, node.right)
        fit(unrolled, NUMBER, side.span, pure=scope.pure)
    if shared is None:
        message = f"This compares {noun(left.type)} with {noun(right.type)}."
        is_face = left.type.form == "own pool" and left.type.face == right.type and sign in ("==", "!=")
        among = "not in" if sign == "!=" else "in"
        hint = f"To look for a face, write `{node.right.span.text} {among} {node.left.span.text}`."
        fail("wrong-type", node.span, message, hint if is_face else None)
    if sign not in ("==", "!="):
        for value, side in ((left, node.left), (right, node.right)):
            fit(value, shared.present, side.span, scope.lenient)
        if not orderable(shared) or shared.form in ("thing", "flag"):
            fail(
                "wrong-type", node.op.span, f"`{sign}` does not work on {noun(shared)}.", "Use `==` or `!=`."
            )
    return scope.compares(node.span, ir.op(sign, left, right, type=FLAG))


def _explosion_meant(node: ast.Binary) -> str | None:
    """`d10!>=(again)`, with its sides in brackets."""
    if isinstance(node.left, ast.DiceLiteral) and (
        bare := re.fullmatch(r"(.*[dD])(\d+)(\w*!)", node.left.span.text)
    ):
        face = (
            node.right.operand if isinstance(node.right, ast.Unary) and node.right.op == "()" else node.right
        )
        return f"{bare[1]}({bare[2]}){bare[3]}{node.op.text}({face.span.text})"
    return None


def _membership(node: ast.Binary, scope: Scope) -> ir.Expr:
    things.must_exist(node.left, scope)
    if _is_bare_member(node.left, scope):
        among = expressions.sequence(node.right, scope)
        value = expressions.expression(node.left, scope, among.type.item)
    else:
        value = settled(expressions.expression(node.left, scope))
        among = expressions.sequence(node.right, scope, value.type.present)
    if any(isinstance(part, ir.New) for part in ir.walk(among)):
        hint = f"Ask about each with `is`, as in `{node.left.span.text} is ...`."
        fail("new-thing", node.right.span, "This makes new things, which nothing else is among.", hint)
    if common_type(value.type, among.type.item) in (None, DICE) and value.type != among.type.item:
        fail("wrong-type", node.span, f"This looks for {noun(value.type)} in {noun(among.type)}.")
    found = ir.op(node.op.text, value, among, type=FLAG)
    return scope.compares(node.span, found) if found.name == "in" else found


def _is(node: ast.Binary, scope: Scope) -> ir.Expr:
    checker, negate = scope.checker, node.op.text == "is not"
    path = names.as_path(node.right)
    if not isinstance(node.right, ast.TagUse) and not path:
        return _compare(node, "!=" if negate else "==", scope)
    value = expressions.expression(node.left, scope)
    tested = value.type.present
    things.must_not_mean_a_field(node, tested, scope)
    if isinstance(node.right, ast.TagUse):
        title = node.right.name
        if isinstance(checker.lookup("titles", title.text, title.span, scope.pack), sym.Tag):
            fix = f"{node.left.span.text} has {'no ' * negate}{node.right.span.text}"
            refuse("wrong-sort", node.span, f"{title.text} is a tag.", fix)
        symbol: sym.Template | sym.Procedure = things.named_thing(node.right, scope)
    elif path and tested.form == "plan":
        symbol = checker.find("calls", sym.Procedure, "action", path, scope.pack)
    elif path and tested.form == "thing":
        symbol = checker.find("types", sym.Kind, "kind", path, scope.pack)
    else:
        return _compare(node, "!=" if negate else "==", scope)
    narrower = symbol.plan_type if isinstance(symbol, sym.Procedure) else symbol.type
    if symbol.sort in ("function", "procedure") or not (
        is_subtype(narrower, tested) or is_subtype(tested, narrower)
    ):
        fail("wrong-kind", node.span, f"{an(tested).capitalize()} is never {node.right.span.text}.")
    test = "is_plan" if isinstance(symbol, sym.Procedure) else "is_a"
    return _negated(ir.op(test, value, ir.Const(symbol), type=FLAG), negate)


def must_have_order(bound: ast.Word, of: Type) -> None:
    if bound.text != "always" and of.form not in ("number", "fraction", "enum", "unknown"):
        fail("wrong-type", bound.span, f"`{bound.text}` needs a number or an enum, not {noun(of)}.")
