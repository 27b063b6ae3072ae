"""What one line can see, what is known to be true there, and what it may do."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from rondel.base.diagnostics import Label
from rondel.base.source import Span
from rondel.check.checker import Checker, an, fail
from rondel.check.usage import Comparison
from rondel.model import ir
from rondel.model.pack import Pack
from rondel.model.symbols import Hook, Local, Point, Procedure, Symbol, Tag, View
from rondel.model.types import Type
from rondel.syntax import ast

FIXED = "This is worked out before anything happens."


class Fact(NamedTuple):
    """An expression has a narrower type for as long as what it reads is unchanged."""

    type: Type
    locals: frozenset[ir.Var]
    shared: bool
    calls: bool
    """It rests on a function, whose answer may change when a thing is made."""


Known: TypeAlias = dict[object, Fact]
"""Never changed in place, so branches can share one."""


class Scope:
    def __init__(
        self, checker: Checker, owner: Symbol, pack: Pack | None = None, pure: str | None = None
    ) -> None:
        self.checker = checker
        self.owner = owner
        self.pack = pack or owner.home
        self.pure = pure
        """Why nothing may be rolled or changed here, if so."""
        self.procedure: Procedure | None = None
        self.hook: Hook | None = None
        self.view_of_place: View | None = None
        """Where that rule is attached."""
        self.copy: tuple[Tag, ir.Expr, ir.Expr] | None = None
        """In a tag's rule or action: the tag, the thing that carries it, and the copy."""
        self.chooser: ir.Expr | None = None
        """In a `prefer` or `avoid` about a choice: who makes it."""
        self.returns: list[View] | None = None
        """Where a procedure may be left early: what is known at each `return` so far."""
        self.names: dict[str, Local] = {}
        self.borrowed: frozenset[str] = frozenset()
        """Names from a hooked procedure. A rule may reuse them, so that a game can add names freely."""
        self.known: Known = {}
        self.unset: frozenset[Local] = frozenset()
        self.ended = False
        self.in_loop = False
        self.in_query = False
        self.rolling = False
        """Dice written here are rolled at once."""
        self.in_tag_text = False
        """In a tag's text, where showing a letter is no use of it."""
        self.blind = False
        """A broken line would have declared names, and it is not known which."""
        self.lenient = False
        """A condition was broken, so what it would have ruled out is not known."""
        self.measuring: Scope | None = None
        """In a test's claim: the scope that `mean` and `chance` look into."""
        self.samples: list[ir.Statement] = []

    def inner(self) -> Scope:
        child = object.__new__(Scope)
        child.__dict__.update(self.__dict__)
        child.names = dict(self.names)
        return child

    def purely(self, reason: str) -> Scope:
        child = self.inner()
        child.pure = self.pure or reason
        return child

    def at_the_end(self) -> Scope:
        """What still holds once the procedure's `after` rules have run."""
        child = self.inner()
        child.after_other_rules()
        return child

    def rejoin(self, *branches: Scope) -> None:
        """Go on after branches of which exactly one was taken."""
        going = [branch for branch in branches if not branch.ended]
        self.ended = not going
        self.lenient = any(branch.lenient for branch in branches)
        self.unset = frozenset(local for branch in going for local in branch.unset)
        self.known = common(*(branch.known for branch in going)) if going else self.known

    def effect(self, span: Span, doing: str) -> None:
        if self.pure:
            fail("not-pure", span, f"You cannot {doing} here.", self.pure)

    def reached(self, span: Span, sort: Literal["branch", "procedure"] = "branch") -> ir.Reach:
        return ir.Reach(span, self.checker.point(Point(span, sort, self.owner)))

    def compares(self, span: Span, value: ir.Op) -> ir.Op:
        self.checker.usage.comparisons.append(Comparison(span, value, self.owner, self.procedure))
        return value

    # ------------------------------------------------------------ names

    def declare(
        self, name: ast.Word, sort: str, value: ir.Expr, *, changeable: bool = False, public: bool = False
    ) -> Local:
        if name.text in self.names and name.text not in self.borrowed:
            earlier = self.names[name.text]
            hint = (
                f"To change it, write `{name.text} = ...`." if earlier.changeable else "Choose another name."
            )
            with self.checker.attempt():
                message = f"`{name.text}` is already {an(earlier.sort)} here."
                fail("duplicate", name.span, message, hint, Label(earlier.span, "declared here"))
        self.borrowed -= {name.text}
        local = self.names[name.text] = Local(name.text, name.span, self.pack)
        local.sort, local.value, local.changeable, local.public = sort, value, changeable, public
        return self.checker.refer(name.span, local)

    def view(self) -> View:
        """What other rules may see of this scope. They can change anything changeable."""
        changeable = {local.value for local in self.names.values() if local.changeable}
        known = {key: f for key, f in self.known.items() if not f.shared and not f.locals & changeable}
        return View({name: local for name, local in self.names.items() if local.public}, known, self.pure)

    # ------------------------------------------------------------ narrowing

    def narrowed(self, value: ir.Expr) -> ir.Expr:
        fact = self.known.get(identity(value)) if self.known else None
        return ir.Op("same", (value,), fact.type) if fact else value

    def knowing(self, value: ir.Expr, narrower: Type) -> Known:
        key = identity(value)
        if key is None:
            return self.known
        parts = list(ir.walk(value))
        variables = frozenset(part for part in parts if isinstance(part, ir.Var) and part.reach == "local")
        calls = any(isinstance(part, ir.Call) or getattr(part, "name", "") == "state" for part in parts)
        shared = calls or any(isinstance(part, ir.Var) and part.reach != "local" for part in parts)
        return {**self.known, key: Fact(narrower, variables, shared, calls)}

    def forget(self, *, shared: bool = False, variables: frozenset[object] = frozenset()) -> None:
        self.known = {
            key: fact
            for key, fact in self.known.items()
            if not (shared and fact.shared) and not fact.locals & variables
        }

    def after_other_rules(self) -> None:
        outputs = frozenset(local.value for local in self.names.values() if local.public and local.changeable)
        self.forget(shared=True, variables=outputs)


def common(first: Known, *others: Known) -> Known:
    return {key: fact for key, fact in first.items() if all(other.get(key) == fact for other in others)}


_REPEATABLE = frozenset({"field", "item", "at", "nth", "state", "tuple", "first", "last", "copy_of"})


def identity(value: ir.Expr) -> object:
    """Equal for two expressions that read the same place; None for any other expression."""
    match value:
        case ir.Var():
            return value
        case ir.Const():
            return (value.value,)
        case ir.Op("same", (inner,)):
            return identity(inner)
        case ir.Op(name, args) if name in _REPEATABLE:
            head: object = name
        case ir.Call(callee, args) if getattr(callee, "sort", "") != "procedure":
            head = callee
        case _:
            return None
    keys = tuple(map(identity, args))
    return None if None in keys else (head, keys)
