"""The built-in functions. They are not keywords: a pack's own function of the same name hides one."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from rondel.check import expressions
from rondel.check.checker import fail
from rondel.check.expressions import dice, forecasts, things
from rondel.check.scope import Scope
from rondel.check.typing import fit, is_subtype, noun, orderable, settled, total_of
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import DICE, FLAG, FRACTION, NUMBER, Type, list_of, optional
from rondel.syntax import ast


class _Use(NamedTuple):
    name: str
    args: list[ast.Expr]
    scope: Scope
    wanted: Type | None

    def typed(self, position: int, wanted: Type) -> ir.Expr:
        return expressions.typed(self.args[position], self.scope, wanted)

    def entries(self) -> ir.Expr:
        return expressions.sequence(self.args[0], self.scope)


class Builtin(NamedTuple):
    usage: str
    meaning: str
    fewest: int
    most: int
    check: Callable[[_Use], ir.Expr]


def call(node: ast.Call, scope: Scope, wanted: Type | None) -> ir.Expr:
    name = node.callee.span.text
    builtin = FUNCTIONS[name]
    args = [argument for argument in node.arguments if not isinstance(argument, ast.Init)]
    if len(args) < len(node.arguments) or not builtin.fewest <= len(args) <= builtin.most:
        fail("wrong-arguments", node.span, f"`{name}` has the wrong arguments.", f"Write `{builtin.usage}`.")
    return builtin.check(_Use(name, args, scope, wanted))


def _fixed(result: Type, *params: Type) -> Callable[[_Use], ir.Expr]:
    return lambda use: ir.op(
        use.name, *(use.typed(at, param) for at, param in enumerate(params)), type=result
    )


def _abs(use: _Use) -> ir.Expr:
    value = use.typed(0, FRACTION)
    return ir.op("abs", value, type=value.type)


def _sum(use: _Use) -> ir.Expr:
    entries = use.entries()
    if entries.type.item.form in ("enum", "record"):
        return dice.added_up(entries, use.args[0].span)
    if isinstance(entries, ir.Op) and entries.name == "faces":
        return total_of(entries.args[0])
    exact = NUMBER if is_subtype(entries.type.item, NUMBER) else FRACTION
    return ir.op("sum", fit(entries, list_of(exact), use.args[0].span), type=exact)


def _count(use: _Use) -> ir.Expr:
    match use.args[0]:
        case ast.Index(_, owner, ast.TagUse(_, name, ())):
            holder = expressions.thing(owner, use.scope)
            tag = things.tag_on(name, holder.type.kind, use.scope, exactly=False)
            use.scope.checker.usage.asked.add(tag)
            tag.is_counted = True
            return ir.op("count", things.copies_on(holder, tag, are_stacked=False), type=NUMBER)
    return ir.op("count", use.entries(), type=NUMBER)


def _extreme(use: _Use) -> ir.Expr:
    if len(use.args) == 1:
        entries = use.entries()
        _must_order(entries.type.item, use)
        best = ir.op(f"{use.name}_of", entries, type=optional(entries.type.item))
        from_pool = isinstance(entries, ir.Op) and entries.name == "faces" and entries.type.item == NUMBER
        return ir.op("otherwise", best, ir.ZERO, type=NUMBER) if from_pool else best
    values = [(settled(expressions.present(use.args[0], use.scope, use.wanted)), use.args[0].span)]
    values += [(settled(expressions.present(a, use.scope, values[0][0].type)), a.span) for a in use.args[1:]]
    for value, span in values:
        if value.type == DICE:
            fit(value, NUMBER, span)
    fitted, shared = expressions.unify(values, use.scope, None)
    _must_order(shared, use)
    return ir.op(use.name, *fitted, type=shared)


def _must_order(of: Type, use: _Use) -> None:
    if not orderable(of) or of.form in ("thing", "dice"):
        hint = "To pick by a measure, write `first(x in LIST sorted by ...)`."
        fail("wrong-type", use.args[0].span, f"`{use.name}` cannot rank {noun(of)}.", hint)


def _keep(use: _Use) -> ir.Expr:
    entries, number = use.entries(), use.typed(1, NUMBER)
    if isinstance(entries, ir.Op) and entries.name == "faces":
        return ir.op(f"keep_{use.name}", entries.args[0], number, type=entries.args[0].type)
    _must_order(entries.type.item, use)
    return ir.op(use.name, entries, number, type=list_of(entries.type.item))


def _end(use: _Use) -> ir.Expr:
    entries = use.entries()
    if len(use.args) == 1:
        return ir.op(use.name, entries, type=optional(entries.type.item))
    return ir.op(f"{use.name}_few", entries, use.typed(1, NUMBER), type=list_of(entries.type.item))


def _distinct(use: _Use) -> ir.Expr:
    entries = use.entries()
    return ir.op("distinct", entries, type=list_of(entries.type.item))


def _joined(use: _Use) -> ir.Expr:
    entries = use.entries()
    if entries.type.item.form not in ("list", "deck", "per"):
        fail("wrong-type", use.args[0].span, f"`joined` needs a list of lists, not {noun(entries.type)}.")
    return ir.op("joined", entries, type=list_of(entries.type.item.item))


def _position(use: _Use) -> ir.Expr:
    if len(use.args) == 2:
        entries = expressions.sequence(use.args[1], use.scope)
        return ir.op("position", use.typed(0, entries.type.item), entries, type=optional(NUMBER))
    member = expressions.present(use.args[0], use.scope)
    if member.type.form != "enum":
        hint = "For a place in a list, write `position(entry, list)`."
        fail("wrong-type", use.args[0].span, f"Expected an enum's member, not {noun(member.type)}.", hint)
    return ir.op("add", member, ir.ONE, type=NUMBER)


def _measure(use: _Use) -> ir.Expr:
    played, test = use.scope.measuring, use.scope.owner
    if played is None or not isinstance(test, sym.Scenario):
        hint = "It belongs in an `expect` of a test. For unrolled dice, use `average`."
        fail("misplaced", use.args[0].span, f"`{use.name}` weighs every way that a test can go.", hint)
    value = expressions.typed(use.args[0], played, FLAG if use.name == "chance" else FRACTION)
    measure = sym.Measure(ir.Var("sample", value.type), ir.Var(use.name, FRACTION))
    test.measures.append(measure)
    played.samples.append(ir.Assign(use.args[0].span, measure.sample, value))
    return measure.answer


_MANY = 100
FUNCTIONS = {
    "abs": Builtin("abs(number)", "without its sign", 1, 1, _abs),
    "all": Builtin("all(list of yes/no)", "whether every entry is true", 1, 1, _fixed(FLAG, list_of(FLAG))),
    "any": Builtin("any(list of yes/no)", "whether some entry is true", 1, 1, _fixed(FLAG, list_of(FLAG))),
    "average": Builtin("average(dice)", "the mean of unrolled dice", 1, 1, _fixed(FRACTION, DICE)),
    "ceil": Builtin("ceil(fraction)", "rounded up", 1, 1, _fixed(NUMBER, FRACTION)),
    "chance": Builtin("chance(yes/no)", "in a test: how likely it is", 1, 1, _measure),
    "count": Builtin("count(list)", "how many entries; `count(foe[Tag])` counts copies", 1, 1, _count),
    "dice": Builtin("dice(number, sides)", "unrolled dice of any size", 2, 2, _fixed(DICE, NUMBER, NUMBER)),
    "distinct": Builtin("distinct(list)", "without repeats", 1, 1, _distinct),
    "first": Builtin("first(list)", "the first entry or none; `first(list, n)` gives up to n", 1, 2, _end),
    "floor": Builtin("floor(fraction)", "rounded down", 1, 1, _fixed(NUMBER, FRACTION)),
    "foreseen": Builtin(
        "foreseen(action(...).value, start)",
        "what the rules on a value would make of a start, as far as can be told beforehand",
        2,
        2,
        lambda use: forecasts.foreseen(use.args[0], use.args[1], use.scope),
    ),
    "highest": Builtin("highest(list, n)", "the n highest dice or entries", 2, 2, _keep),
    "joined": Builtin("joined(list of lists)", "their entries as one list", 1, 1, _joined),
    "last": Builtin("last(list)", "the last entry or none; `last(list, n)` gives up to n", 1, 2, _end),
    "lowest": Builtin("lowest(list, n)", "the n lowest dice or entries", 2, 2, _keep),
    "max": Builtin("max(a, b)", "the greatest; `max(list)` is none for an empty list", 1, _MANY, _extreme),
    "mean": Builtin("mean(number)", "in a test: its exact mean", 1, 1, _measure),
    "min": Builtin("min(a, b)", "the least; `min(list)` is none for an empty list", 1, _MANY, _extreme),
    "mod": Builtin(
        "mod(a, b)", "what is left of a after dividing by b", 2, 2, _fixed(NUMBER, NUMBER, NUMBER)
    ),
    "position": Builtin(
        "position(member)", "from 1, in its enum; or `position(entry, list)`", 1, 2, _position
    ),
    "root": Builtin("root(number)", "the square root, rounded down", 1, 1, _fixed(NUMBER, NUMBER)),
    "round": Builtin("round(fraction)", "to the nearest; halves go up", 1, 1, _fixed(NUMBER, FRACTION)),
    "sum": Builtin("sum(list)", "the total; of members or records, one for each member or field", 1, 1, _sum),
}
