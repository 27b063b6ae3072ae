"""A procedure in running order: every place where a rule can attach, with the rules that do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from rondel.base.source import Span
from rondel.check.declarations.declare import lines_of
from rondel.model import ir
from rondel.model import symbols as sym
from rondel.model.types import Type
from rondel.rulebook.entries import Attached, Outline, Place, Role
from rondel.rulebook.index import Index, written
from rondel.rulebook.wording import opening
from rondel.syntax import ast

_MOMENTS = ("ignores", "requires", "before", "instead", "after", *sym.PHASES, "prefer")
_ON_THE_WHOLE = {
    "prefer": ("on a menu", "prefer {} by 5"),
    "ignores": ("ignoring", ""),
    "requires": ("added requirements", '{} requires true else "Say why not."'),
    "before": ("start", 'before {}: say "..."'),
    "after": ("end", 'after {}: say "..."'),
}
_EFFECTS = {"begin": "begins", "finish": "is counted", "count": "is counted", "end": "runs out"}
_CHOICES = {
    "one": "one {}",
    "maybe": "one {} or none",
    "some": "list of {}",
    "order": "list of {}, in order",
    "yes/no": "yes/no",
}


def outline(index: Index, procedure: sym.Procedure) -> Outline:
    outliner = _Outliner(index, procedure)
    places = list(outliner.function() if procedure.sort == "function" else outliner.places())
    return Outline(list(outliner.roles()), places, outliner.example(places))


def _change(name: str, of: Type) -> str:
    """A line that modifies a value of this type, if there is a plain one."""
    match of.form:
        case "number" | "fraction" | "dice":
            return f"{name} += 1"
        case "flag":
            return f"{name} = true"
        case "enum":
            return f"{name} = {list(of.enum.members)[-1]}"
        case "optional":
            return f"{name} = none"
        case "list":
            return f"{name} = []"
    return ""


def _is_chance(node: object) -> bool:
    match node:
        case ast.Draw() | ast.Reroll(removes=False) | ast.Unary(_, "roll"):
            return True
    return False


def _step_code(step: ast.Step) -> str:
    """Its condition, and all that it does if it is written on one line."""
    first = step.body[0]
    is_short = first.span.line == step.span.line and not (step.outputs or isinstance(first, ast.Text))
    parts = [f"when {step.when.span.text}" if step.when else "", f"does {opening(first)}" * is_short]
    return ", ".join(filter(None, parts))


class _Outliner:
    def __init__(self, index: Index, procedure: sym.Procedure) -> None:
        self.index = index
        self.procedure = procedure
        self.family = procedure.family
        self.name = self.index.spelling(procedure)
        self.lines = [*(self.family.node.body if self.family else ()), *procedure.node.body]

    def roles(self) -> Iterator[Role]:
        params = self.procedure.params
        notes = {each.name.text: each.value.span.text for each in self.lines if isinstance(each, ast.Role)}
        for user, param in pairwise(params):
            if param.used:
                notes[param.local.name] = f"the item that {user.local.name} uses"
        for name, role in self.procedure.roles.items():
            yield Role(name, str(role.value.type), notes.get(name, ""))

    def function(self) -> Iterator[Place]:
        function = self.procedure
        for param in function.params:
            yield Place("parameter", param.local.name, str(param.var.type))
        rules = self._rules(function.whole, *sym.PHASES)
        yield Place(
            "answer",
            self.name,
            str(function.result),
            rules=rules,
            example=_change(self.name, function.result),
        )

    def places(self) -> Iterator[Place]:
        procedure, name, order = self.procedure, self.name, self.procedure.running_order
        if procedure.sort != "procedure":
            yield self._whole("prefer")
        yield from self._block(order.head[len(procedure.admission[:1]) :])
        yield from self._ticks("before")
        yield from self._block((*order.body, *order.closing))
        if procedure.answer is not None:
            answer = [line for line in self.lines if isinstance(line, ast.Command)][-1].span.text
            yield Place(
                "answer", name, str(procedure.result), answer, goes_on_to=self._calls(procedure.answer)
            )
        yield from self._block(order.cleanup)
        yield from self._ticks("after")
        for choice in [*(self.family.choices if self.family else ()), *procedure.choices]:
            if isinstance(choice.owner, sym.Owner):
                yield self._choice(choice, choice.owner.name)

    def _whole(self, form: str) -> Place:
        sort, example = _ON_THE_WHOLE[form]
        rules = self._rules(self.procedure.whole, form)
        return Place(sort, self.name, rules=rules, example=example.format(self.name))

    def _rules(self, place: sym.Site | sym.Choice, *forms: str) -> list[Attached]:
        return [
            Attached(
                self.index.spelling(hook.owner),
                form,
                opening(lines_of(hook.owner)[hook.position][1]),
                hook.span.source.path,
                hook.span.line,
            )
            for form in forms
            for hook in written(self.procedure.rules_at(place, form))
        ]

    def _at(self, site: sym.Site) -> Place:
        name = f"{self.name}.{site.name}"
        return Place(site.sort, name, rules=self._rules(site, *_MOMENTS))

    def _text(self, lines: Iterable[object]) -> str:
        return str(self.index.prose.text(lines, self.procedure))

    def _parameter(self, site: sym.Site) -> Place:
        param = next(each for each in self.procedure.node.params if each.name.text == site.name)
        place = self._at(site)
        place.type, place.example = str(site.var.type), _change(place.name, site.var.type)
        clauses = ("from", param.options), ("=", param.default)
        place.code = " ".join(f"{word} {node.span.text}" for word, node in clauses if node)
        return place

    def _block(self, block: ir.Block) -> Iterator[Place]:
        for statement in block:
            origin = self.family.name if self.family and self.family.node.span.holds(statement.span) else ""
            place = self._statement(statement)
            if place:
                place.origin = origin
                yield place
            for part in ir.walk(statement):
                if isinstance(part, ir.Choose):
                    yield self._choice(part.choice, origin)
                elif isinstance(part, ir.Leave):
                    yield self._leaving(part.span)

    def _leaving(self, span: Span) -> Place:
        """An early `return`, with the tests that lead to it."""
        tests = [
            node.condition.span.text
            if node.then[-1].span.end >= span.end
            else f"not ({node.condition.span.text})"
            for node in ast.walk(self.procedure.node)
            if isinstance(node, ast.If) and node.span.holds(span)
        ]
        return Place("early end", "", code=f"if {', if '.join(tests)}: " * bool(tests) + span.text)

    def _ticks(self, timing: str) -> Iterator[Place]:
        """What it does to the tags that were given for a time."""
        for tick in (*(self.family.ticks if self.family else ()), *self.procedure.ticks):
            if tick.timing == timing:
                when = next(line.when for _, line in lines_of(tick.duration) if line.span == tick.span)
                whose = f" for {self.procedure.params[0].local.name}" if tick.is_personal else ""
                code = _EFFECTS[tick.effect] + whose + (f" when {when.span.text}" if when else "")
                yield Place("duration", self.index.spelling(tick.duration), code=code)

    def _statement(self, statement: ir.Statement) -> Place | None:
        match statement:
            case ir.RunRules(_, form):
                return self._whole(form)
            case ir.SetValue(_, site):
                return self._parameter(site) if site.sort == "parameter" else self._value(site)
            case ir.RunStep(_, site):
                step = next(
                    each for each in self.lines if isinstance(each, ast.Step) and each.name.span == site.span
                )
                place = self._at(site)
                place.sort = "always step" if site.always else "step"
                place.code, place.text = _step_code(step), self._text(step.body)
                place.outputs = {output.name: str(output.value.type) for output in site.outputs}
                place.rolls = [each.span.text for each in ast.walk(step) if _is_chance(each)]
                place.goes_on_to = self._calls(statement)
                place.example = f'after {place.name}: say "..."'
                return place
            case ir.Require(span):
                return Place("requires", "", code=span.text.removeprefix("requires").strip())
        calls = self._calls(statement)
        return Place("goes on", "", goes_on_to=calls) if calls else None

    def _value(self, site: sym.Site) -> Place:
        place = self._at(site)
        versions = [
            each for each in self.lines if isinstance(each, ast.Value) and each.name.text == site.name
        ]
        bounds = [f"{bound.op.text} {bound.value.span.text}" for each in versions for bound in each.bounds]
        place.code = ", ".join([f"= {versions[-1].value.span.text}", *bounds])
        place.text = self._text(versions[-1].docs or versions[0].docs)
        place.type, place.example = str(site.var.type), _change(place.name, site.var.type)
        place.goes_on_to = self._calls(site.base)
        return place

    def _choice(self, choice: sym.Choice, origin: str) -> Place:
        if isinstance(choice.owner, sym.Owner):
            name, offered = (
                self.index.spelling(choice.owner),
                f"Offered when that {choice.owner.sort} fires. ",
            )
        else:
            name, offered = f"{self.index.spelling(choice.owner)}.{choice.name}", ""
        return Place(
            "choice",
            name,
            _CHOICES[choice.form].format(choice.option.type),
            text=f"{offered}By default: {choice.default}.",
            origin=origin,
            rules=self._rules(choice, "prefer"),
            example=f"prefer {name} by 5",
        )

    def _calls(self, node: object) -> list[str]:
        """The procedures that are called, and the actions that are planned or offered."""
        found: list[object] = []
        asked = set()
        for part in ir.walk(node):
            match part:
                case ir.Op("can" | "plan_value", (plan, *_)):
                    asked.add(id(plan))
                case ir.Call(callee) | ir.Op("plan", (ir.Const(callee), *_)) if id(part) not in asked:
                    found.append(callee)
                case ir.Op("menu", (_, ir.Const(actions)), of):
                    found += [of.item.symbol] if of.item.symbol else actions
        playing = (each for each in found if isinstance(each, sym.Procedure) and each.sort != "function")
        return list(dict.fromkeys(map(self.index.spelling, playing)))

    def example(self, places: list[Place]) -> str:
        """A whole declaration that checks, with one rule of each form that this procedure takes."""
        things = [param for param in self.procedure.params if param.var.type.present.form == "thing"]
        subject = next((param for param in things if param.used), things[0] if things else None)
        kind = subject.var.type.present.kind if subject else None
        own_first = sorted(places, key=lambda place: bool(place.origin))
        by_sort = {place.sort: place.example for place in reversed(own_first) if place.example}
        change = by_sort.get("value") or by_sort.get("answer") or by_sort.get("parameter")
        lines = [change, by_sort.get("step") or by_sort.get("end"), by_sort.get("added requirements")]
        lines += [place.example for place in places if kind and place.sort == "choice" and not place.origin][
            :1
        ]
        others = [
            name
            for name, role in self.procedure.roles.items()
            if kind and subject and role is not subject.local
            and (role.value.type.inner or role.value.type).kind.may_carry(kind)
        ]  # fmt: skip
        if others and self.procedure.sort != "function":
            role = max(
                others, key=lambda name: (self.procedure.roles[name].sort == "parameter", others.index(name))
            )
            lines.append(f'before {self.name} as {role}: say "..."')
        if not any(lines):
            return ""
        head = f"tag My Tag on {self.index.spelling(kind)}:" if kind else "rule My Rule:"
        return "\n    ".join([head, '"What it does, for players."', *filter(None, lines)])
