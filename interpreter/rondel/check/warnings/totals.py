"""Lines that seem to be about the dice, and are about their total, or the other way round.

They are `dice -= 1`, `roll d6!>=(n)`, and `max(roll 2d6!)`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from rondel.check.checker import Checker
from rondel.check.warnings.written import Written, code_of, code_of_rule, lines_in
from rondel.dice.terms import Dice
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.program import Program
from rondel.model.types import NUMBER
from rondel.syntax import ast

_DICE_WORDS = frozenset({"dice", "die", "pool", "faces"})
_SEPARATE = re.compile(r"(?<=[\w%)}])!(?![!=])")
_EXPLODING = re.compile(r"(?P<number>.*[dD])(?P<sides>\d+|%)(?P<rest>[^d]*!)", re.DOTALL)


def warn_of_spelling(checker: Checker, written: Written) -> None:
    for _, node in written.saying("!>", "!<"):
        for part in ast.walk(node):
            if isinstance(part, ast.Binary) and part.op.text[0] in "<>":
                _compared(checker, part)
    for _, node in written.saying("!"):
        for part in ast.walk(node):
            is_best = (
                isinstance(part, ast.Call) and part.callee.span.text == "max" and len(part.arguments) == 1
            )
            if is_best and any(isinstance(each, ast.Unary) and each.op == "roll" for each in part.arguments):
                _best_of(checker, part)


def warn(checker: Checker, written: Written) -> None:
    uses = cache(_Uses)
    for symbol, node in written.saying("+=", "-="):
        lines = {line.span.start: line for line in lines_in(node) if _may_count_dice(line)}
        for start, place, home in (
            _changed(symbol, checker.program) if lines and symbol.sort != "test" else ()
        ):
            if start in lines and place.type.form in ("dice", "pool"):
                _change(checker, lines[start], place, uses(home), symbol)


def _compared(checker: Checker, node: ast.Binary) -> None:
    dice = [
        p for p in ast.walk(node.left) if isinstance(p, ast.DiceLiteral) and p.span.end == node.op.span.start
    ]
    if dice and (parts := _EXPLODING.fullmatch(dice[0].span.text)):
        face = node.right
        while isinstance(face, ast.Binary):
            face = face.left
        bracketed = (
            face.span.text if isinstance(face, ast.Unary) and face.op == "()" else f"({face.span.text})"
        )
        sign, sides = node.op.text, parts["sides"].replace("%", "100")
        better = f"{parts['number']}({sides}){parts['rest']}{sign}{bracketed}"
        hint = f"To say which faces explode, write `{better}`. To compare, put spaces round `{sign}`."
        message = f"This rolls `{dice[0].span.text}`, and then compares its total."
        checker.note("compares-total", dice[0].span.through(face.span), message, hint)


def _best_of(checker: Checker, call: ast.Call) -> None:
    if (compounding := _SEPARATE.sub(r"\g<0>!", call.span.text)) != call.span.text:
        message = (
            "Each explosion is a separate die, so the highest of these is never more than a die's top face."
        )
        checker.note(
            "split-explosion", call.span, message, f"For dice that keep their total, write `{compounding}`."
        )


def _may_count_dice(line: object) -> bool:
    return isinstance(line, ast.Change) and line.op.text in ("+=", "-=")


def _changed(symbol: sym.Symbol, program: Program) -> Iterator[tuple[int, ir.Expr, sym.Symbol]]:
    """Where each change starts, what it changes, and the procedure or scenario that it is part of."""
    parts = [(code_of(symbol), symbol)]
    if isinstance(symbol, sym.Owner):
        attached = [(hook, *program.attached[hook]) for hook in symbol.hooks]
        parts = [(hook.body, procedure) for hook, procedure, _ in attached]
        for hook, procedure, place in attached:
            if hook.form == "add" and isinstance(place, sym.Site):
                yield hook.span.start, place.var, procedure
    for code, home in parts:
        yield from ((line.span.start, line.place, home) for line in _updates(code))


def _updates(code: object) -> Iterator[ir.Update]:
    blocks = frozenset({ir.Update, ir.If, ir.For, ir.Loop, ir.RunStep})
    return (line for line in ir.walk(code, blocks) if isinstance(line, ir.Update))


class _Uses:
    """What a procedure or scenario, with the rules on it, does with its dice."""

    def __init__(self, home: sym.Symbol) -> None:
        self._totals: Counter[object] = Counter()
        self._faces: set[object] = set()
        self._starts: dict[object, ir.Expr] = {}
        self._rolled_into: dict[object, list[ir.Var]] = {}
        code: list[object] = [code_of(home)]
        if isinstance(home, sym.Procedure):
            related = [home, *home.members, *filter(None, [home.family])]
            code = [(code_of(each), *map(code_of_rule, each.all_hooks())) for each in related]
            self._starts = {site.var: site.base for site in home.sites.values() if site.base}
        for part in ir.walk(tuple(code)):
            match part:
                case ir.Var():
                    self._totals[part] += 1
                case ir.Op("faces" | "rerollable" | "without", (ir.Var() as var, *_)):
                    self._totals[var] -= 1
                    self._faces.add(var)
                case ir.Assign(_, ir.Var() as var, value) | ir.Update(_, ir.Var() as var, _, value):
                    self._totals[var] -= 1
                    self._starts.setdefault(var, value)
                    if (
                        isinstance(value, ir.Op)
                        and value.name == "roll"
                        and isinstance(value.args[0], ir.Var)
                    ):
                        self._totals[value.args[0]] -= 1
                        self._rolled_into.setdefault(value.args[0], []).append(var)

    def only_faces(self, place: ir.Expr) -> bool:
        if not isinstance(place, ir.Var) or place.reach != "local" or self._totals[place]:
            return False
        pools = self._rolled_into.get(place)
        return all(map(self.only_faces, pools)) if pools else place in self._faces

    def dice_of(self, place: ir.Expr) -> list[str]:
        """The sorts of dice that it starts with, as far as they are written out."""
        for _ in range(3):
            parts = ir.walk(self._starts.get(place) if isinstance(place, ir.Var) else None)
            written = [p.value for p in parts if isinstance(p, ir.Const) and isinstance(p.value, Dice)]
            if found := [term.die for dice in written for term in dice.terms]:
                return found
            place = next((p for p in parts if isinstance(p, ir.Var) and p.type.form == "dice"), ir.NO_VALUE)
        return []


def _change(checker: Checker, line: ast.Change, place: ir.Expr, uses: _Uses, owner: sym.Symbol) -> None:
    tag = getattr(owner, "granted_by", None) or owner
    letters = [local.name for local, of in tag.params if of == NUMBER] if isinstance(tag, sym.Tag) else []
    target, amount, adds = line.target.span.text, line.value.span.text, line.op.text == "+="
    is_rolled, only_faces = place.type.form == "pool", uses.only_faces(place)
    says_dice = not _DICE_WORDS.isdisjoint(target.rpartition(".")[2].split("_"))
    fewer = "To roll fewer, keep their number in a `value` of its own, and roll `(number)d6` or the like."
    dice = uses.dice_of(place)
    if isinstance(line.value, ast.DiceLiteral):
        is_alike = re.sub(r"^\d+", "", amount) in dice if dice else says_dice
        if not (adds or is_rolled) and (only_faces or is_alike):
            message = f"This rolls `{amount}` too, and subtracts it from the total. It takes no die away."
            checker.note("changes-total", line.span, message, fewer)
    elif (isinstance(line.value, ast.Constant) or amount in letters) and (only_faces or says_dice):
        more = ("" if amount == "1" else amount if amount.isdigit() else f"({amount})") + (dice or ["d6"])[0]
        hint = (
            f"To take dice out, the lowest first, write `remove {amount} of {target}`."
            if is_rolled
            else fewer
        )
        if adds:
            better = f"{target} += {'roll ' * is_rolled}{more}"
            hint = f"To add dice, write `{better}`{'' if dice else ' or the like'}."
        hint += "" if only_faces else " If the total is meant, end the line with `# allow: changes-total`."
        unread = " Nothing here reads that total." * only_faces
        message = f"This changes the total of `{target}`, not the number of dice.{unread}"
        checker.note("changes-total", line.span, message, hint)
