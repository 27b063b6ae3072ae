"""What a rule reads and changes in its own lines. The procedures that it does are not followed."""

from __future__ import annotations

from typing import NamedTuple

from rondel.check.scope import identity
from rondel.model import ir
from rondel.model import symbols as sym

READ = "read"
OTHER = "other"
"""A change that commutes with nothing. Any other two touches commute when their `how` is the same."""

_SUMS = frozenset({"add", "subtract", "shift_pool", "add_dice", "join", "concat", "merge"})
_CANCELLED = ir.Var("whether it is cancelled", ir.TRUE.type)


class Touch(NamedTuple):
    var: ir.Var
    whose: object
    """For a column: the thing whose entry it is."""
    part: object
    """Which entry of a record or `per`, or None for any."""
    how: object

    @property
    def name(self) -> str:
        return self.var.name if self.var is _CANCELLED else f"`{self.var.name}`"


def footprint(hook: sym.Hook) -> list[Touch]:
    walker = _Walker(hook)
    walker.visit((tuple((test.setup, test.condition) for test in hook.tests), hook.body))
    if any(touch.how != READ and touch.var.reach != "local" for touch in walker.found):
        # A lasting change is not made if another rule cancels first.
        walker.found[Touch(_CANCELLED, None, None, READ)] = None
    return list(walker.found)


def undoes_its_condition(hook: sym.Hook) -> bool:
    """Does it change something that its own `when` reads?"""
    walker = _Walker(hook)
    walker.visit(tuple((test.setup, test.condition) for test in hook.written_tests))
    read = {touch[:2] for touch in walker.found}
    return bool(read) and any(touch.how != READ and touch[:2] in read for touch in footprint(hook))


class _Walker:
    def __init__(self, hook: sym.Hook) -> None:
        self.found: dict[Touch, None] = {}
        self.aliases: dict[object, object] = {}
        self.rerolled: ir.Expr = ir.NO_VALUE
        if hook.role:
            self.aliases[hook.bearer] = hook.role.value
            if hook.this.type.kind.overlaps(hook.bearer.type.kind):
                self.aliases[hook.this] = hook.role.value

    def visit(self, node: object) -> None:
        match node:
            case ir.Say() | ir.Reach() | ir.Const():
                pass
            case ir.Update(_, place, operation, value):
                if node.is_reroll:
                    self.touch(place, "reroll")
                    return
                constant = identity(value) if isinstance(value, ir.Const) and not operation else None
                self.touch(place, "add" if operation in _SUMS else constant or OTHER)
                self.visit(value)
            case ir.Assign(_, _, value):
                self.visit(value)
            case ir.Cancel():
                self.found[Touch(_CANCELLED, None, None, "cancel")] = None
            case ir.Give(_, ir.Op("tag", (ir.Const(tag), *arguments)), bearer):
                self.on(tag.column, bearer, "give")
                self.visit((*arguments, node.state, node.until))
            case ir.Take(_, tag, _, bearer):
                self.on(tag.column, bearer, "take")
            case ir.Op("has" | "copy_of" | "copies", (owner, ir.Const(tag), *_)):
                self.on(tag.column, owner, READ)
            case ir.Op("first_few", (ir.Op("rerollable", (pool, _)), _)):
                self.touch(pool, READ)
            case ir.Choose(result=faces, options=options, most=most) if faces is options and most is not None:
                # Only a reroll narrows its options down in place.
                self.touch(self.rerolled, READ)
            case ir.Op("rerollable" | "without", (pool, *others)):
                # Each die is rerolled at most once, so rerolls by face give the same odds in any order.
                self.rerolled = pool
                self.visit(tuple(others))
            case ir.Var() | ir.Op("field" | "at" | "item"):
                self.touch(node, READ)
            case tuple():
                for part in node:
                    self.visit(part)

    def on(self, column: ir.Var, owner: ir.Expr, how: object, part: object = None) -> None:
        self.visit(owner)
        if (key := identity(owner)) is not None:
            self.found[Touch(column, self.aliases.get(key, key), part, how)] = None

    def touch(self, place: ir.Expr, how: object, part: object = None) -> None:
        match place:
            case ir.Var():
                self.found[Touch(place, None, part, how)] = None
            case ir.Op("field", (ir.Var() as column, owner)):
                self.on(column, owner, how, part)
            case ir.Op("at" | "item" | "nth", (whole, key)):
                self.visit(key)
                self.touch(whole, how, key.value if isinstance(key, ir.Const) else None)
            case ir.Op("same", (whole,)):
                self.touch(whole, how, part)
            case ir.Op(_, args):
                self.visit(args)
