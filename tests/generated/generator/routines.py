"""Writes functions, procedures, actions and their kind, and records the places where rules can attach."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from generated.generator.expressions import SORTS, sorts_in
from generated.generator.tags import Tag
from generated.generator.writer import Scope, forms, indented

PARAMETERS = [
    # what it needs, name, sort, as declared
    ("", "foe", "unit", "foe: unit"),
    ("", "foe", "unit", "foe: unit"),
    ("", "size", "number", "size: number = 2"),
    ("", "hard", "flag", "hard: yes/no"),
    ("menus action", "foe", "unit", "foe: unit from [other in every unit where other != who]"),
    ("menus action", "size", "number", "size: number from [1, mod(who.hurt, 3)]"),
    ("enums", "aim", "spot", "aim: spot{| = mid}"),
    ("dice", "extra", "dice", "extra: dice = d2"),
    ("lists", "picks", "numbers", "picks: list of number = [1, 2]"),
    ("cards", "played", "card", "played: card = card(1)"),
    ("optionals", "edge", "maybe", "edge: number or none = none"),
    ("optionals", "ally", "maybe_unit", "ally: unit or none"),
]
ROLES = [
    ("units", "[other in every unit where other != who]"),
    ("units", "[who, who]"),
    ("unit", "last(every unit) otherwise who"),
    ("maybe_unit", "first(other in every unit where other.hurt > who.hurt)"),
]
ANSWERS = ["number", "flag", "pool", "numbers", "cards", "maybe", "text", "fraction", "dice", "spot_pool"]
"""The sorts that have a value for a cancelled procedure to give."""
CHOICE = re.compile(r"(?:chooses?(?: some| order| up to \S+)?|may) ([a-z_]+\d+)\b")


class Site(NamedTuple):
    """A value, parameter or step, and what a rule on it sees. A whole routine is a step with no name."""

    name: str
    sort: str
    before: Scope
    after: Scope | None = None
    outputs: tuple = ()


@dataclass
class Routine:
    name: str
    form: str
    kind: "Routine | None" = None
    refuses: bool = False
    """It may have requirements, so callers ask first."""
    tag: Tag | None = None
    """The one that grants it, in whose block `text` goes."""
    text: str = ""
    uses_item: bool = False
    parameters: list = field(default_factory=list)
    roles: list = field(default_factory=list)
    sites: list = field(default_factory=list)
    choices: list = field(default_factory=list)
    start: Scope | None = None
    """What its parameters and roles make known."""
    head: Scope | None = None


def plan(writer, features, tags):
    """The routines, each of which may call those before it."""

    def refuses():
        return "refused" in features or ("requirements" in features and writer.often(0.7))

    routines = [Routine("reach", "function")] * ("functions" in features)
    routines += [Routine("trial", "procedure", refuses=refuses())] * ("procedures" in features)
    kind = Routine("deed", "action kind", refuses=refuses()) if "deeds" in features else None
    routines += [kind] * bool(kind)
    if len(routines) < 3 and writer.often(0.3):
        own_kind = writer.one(kind, kind, None)
        routines.append(Routine("brace", "action", own_kind, kind.refuses if own_kind else refuses()))
    granters = [tag for tag in tags if tag.on_things and tag.on not in ("hero", "gem")]
    if granters and "granting" in features:
        routines.append(
            Routine("invoke", "action", writer.one(kind, kind, None), True, writer.one(*granters))
        )
    return [*routines, Routine("strike", "action", kind, kind.refuses if kind else refuses())]


def declare(writer, routine, scope, tags):
    signature = _signature(writer, routine, scope)
    if routine.form == "function":
        return _function(writer, routine, signature)
    bits = writer.bits
    body = _Body(writer, routine, tags)
    answer = None
    if routine.form == "procedure" and writer.often(0.85):
        answer = writer.one("number", *(sort for sort in sorts_in(scope) if sort in ANSWERS))
        signature += f" gives {SORTS[answer][0]}"
    writer.grammar["answer"] = [forms("", f" {{{answer}}}" if answer else "")]
    text = routine.text = indented(signature + " is deed" * bool(routine.kind), body.lines(answer))
    routine.choices = CHOICE.findall(text)
    if routine.form != "action kind":
        _teach_calls(writer, routine, answer, ways=2 ** (bits - writer.bits) * 1.3)
    return text


def _signature(writer, routine, scope):
    scope, written = scope.pure().seeing("unit", "who"), ["who: unit"]
    routine.roles = ["who"]
    if routine.form == "action" and "items" in scope.allows and writer.often(0.4 if routine.tag else 0.8):
        routine.uses_item = True
        sort = "maybe_item" if "optionals" in scope.allows and writer.often(0.3) else "item"
        written = [f"who: unit with tool: item{' or none' * (sort != 'item')}"]
        routine.parameters.append(("tool", sort, False))
        scope = scope.seeing(sort, "tool")
    rights = scope.allows | {routine.form}
    offered = [each for each in PARAMETERS if rights.issuperset(each[0].split())]
    if routine.tag:
        reads = ["X"] * (routine.tag.sorts[:1] == ("number",)) + ["uses"] * routine.tag.has_state
        offered += [("", "size", "number", f"size: number from [1, {read}]") for read in reads] * 3
    picked = writer.random.sample(offered, 0 if routine.form == "action kind" else writer.one(0, 1, 1, 2, 2))
    for _, name, sort, text in sorted({each[1]: each for each in picked}.values(), key=lambda e: "=" in e[3]):
        written.append(writer.fill(text, scope))
        routine.parameters.append((name, sort, " = " in written[-1]))
        routine.roles += [name] * sort.endswith("unit")
        scope = scope.seeing(sort, name)
    routine.start = scope
    return f"{routine.form} {routine.name}({', '.join(written)})"


def _function(writer, routine, signature):
    scope = routine.start
    sort = writer.one("number", writer.one(*(each for each in sorts_in(scope) if each != "pool")))
    routine.sites.append(Site("", sort, scope))
    writer.teach(sort, forms(f"{routine.name} named_unit", *_calls(routine), weight=3))
    asking = f"let ${sort}: {SORTS[sort][0]} = {{{routine.name}_call}}"
    writer.teach(f"{routine.name}_call", forms("", *_calls(routine)))
    writer.teach(f"{routine.name}_line", forms("", asking))
    if sort != "number":
        return f"{signature} gives {SORTS[sort][0]} = {writer.write(sort, scope)}"
    if writer.often(0.4):
        return f"{signature} = {writer.write(sort, scope)}"
    first, scope = writer.line(scope.allowing("return").changing("number", "sofar"))
    lines = ["let sofar = who.hurt", first, writer.fill("return sofar + {number}", scope)]
    return indented(f"{signature} gives number", lines)


def _calls(routine):
    """Templates of a call: in full, by name in reverse, and with the defaults left out."""
    holes = [(name, f"{{{sort}}}", has_default) for name, sort, has_default in routine.parameters]
    actor, picks = "{unit}", [""]
    if tag := routine.tag:  # Whose tag it is has to be known before the call.
        actor, holes = (
            "{pure unit}",
            [(n, h.replace("{", "{pure ") if n == "tool" else h, d) for n, h, d in holes],
        )
        picks += ["", *(f", this = {{pure {kind}}}" for kind in tag.on.split(" or "))]
        picks += [f", this = {tag.written}"] * bool(tag.sorts)
    ways = (
        [hole for _, hole, _ in holes],
        [f"{name} = {hole}" for name, hole, _ in reversed(holes)],
        [f"{name} = {hole}" for name, hole, has_default in holes if not has_default],
    )
    return [f"{routine.name}({', '.join([actor, *arguments])}{pick})" for arguments in ways for pick in picks]


def _teach_calls(writer, routine, answer, ways):
    name = routine.name
    writer.teach(f"{name}_call", forms("", *_calls(routine)))
    call, same = f"{{{name}_call}}", f"{{same {name}_call}}"
    asks = routine.refuses and "refused" not in routine.start.allows
    if answer:
        used = f"({same} if can {same} else {{leaf {answer}}})" if asks else call
        if not (asks and answer == "maybe"):
            writer.teach(answer, forms(f"{name} named_unit calls effect", used, weight=4, ways=ways))
            doing = f"let ${answer}: {SORTS[answer][0]} = {used}"
        else:
            doing = f"if can {same}: tally += {same} otherwise 1"
    else:
        doing = f"if can {same}: do {same}" if asks else f"do {call}"
    writer.teach("line", forms(name, doing, weight=2, ways=ways))
    writer.teach(f"{name}_line", forms("", doing))
    if routine.refuses:
        writer.teach("flag", forms(name, f"(can {{pure {name}_call}})"))
    if routine.form == "action":
        saved = f"let $plan = {call}\n{{line}}\nif can $plan: do $plan"
        writer.teach("line", forms(f"{name} menus", saved, ways=ways))
        writer.teach("shown", forms(f"{name} menus", call))
    if routine.kind:
        writer.teach("number", forms(f"{name} menus", f"{{pure {name}_call}}.cost"))
    for value, sort, *_ in routine.sites if not routine.tag and writer.often(0.3) else ():
        if value.startswith(("amount", "cost")):
            foreseen = f"foreseen({{pure {name}_call}}.{value}, {{{sort}}})"
            writer.teach(sort, forms(f"{name} named_unit", foreseen))
            writer.teach("line", forms(f"{name} named_unit", f"let ${sort}: {SORTS[sort][0]} = {foreseen}"))


class _Body:
    """Writes from top to bottom. `own` is what the lines see; `public` is what other rules see."""

    def __init__(self, writer, routine, tags):
        self.writer, self.routine, self.tags = writer, routine, tags
        self.own = self.public = routine.start
        self.features = routine.start.allows
        self.written = []

    def lines(self, answer):
        self._roles_and_tags()
        if tag := self.routine.tag:
            self.own = tag.names_in(self.own).seeing("unit", "bearer")
        known = len(self.own.names)
        self._head()
        self.own, self.public = (s.allowing("effect", "cancel", "procedure") for s in (self.own, self.public))
        if tag and tag.has_state:
            self.own = self.own.seeing("number_place", "uses")
        own_head, public_head, returned = self.own, self.public, None
        if "returning" in self.features and self.routine.form != "action kind":
            self.own = self.own.allowing("early_return")
        self._inherit("step")
        parts = [self._step, self._step, self._giving_step, self._value, self._value, self._line]
        parts = self.writer.random.sample(parts, self.writer.one(2, 2, 3))
        if self.routine.form == "action kind":  # A leading value or `let` would belong to its head.
            parts = [self.writer.one(self._step, self._giving_step), *parts[: self.writer.one(0, 0, 1)]]
        for part in parts:
            before = self.public
            part()
            if "early_return" in self.own.allows and self.writer.often(0.3):
                self.written.append(self.writer.fill("if {flag}: return{answer}", self.own))
            if not returned and re.search(r"\breturn\b", "\n".join(self.written)):
                returned = before  # Rules after the whole see no later name.
        self.written += self.writer.notes(self.own.names[known:], self.own)
        if tag:
            self.written += self.writer.notes(tag.names_in(Scope(frozenset())).names, self.own)
            self.written += ["uses += 1"] * tag.has_state + ["take this tag"] * self.writer.often(0.25)
        whole = Site("", "step", public_head, returned or self.public)
        self.routine.sites += [whole] * (3 if returned or tag else 1)
        self._inherit("tidy", public_head)
        for _ in range(self.writer.one(1, 1, 2) * ("clean_up" in self.features)):
            self._step(own_head, public_head, "always step", "tidy")
        if answer:
            self.written.append(f"return {self.writer.write(answer, self.own)}")
        return self.written

    def _know(self, sort, name, changeable=False):
        learn = Scope.changing if changeable else Scope.seeing
        self.own, self.public = learn(self.own, sort, name), learn(self.public, sort, name)

    def _roles_and_tags(self):
        writer, routine = self.writer, self.routine
        if "roles" in self.features and writer.often(0.7):
            sort, value = writer.one(*ROLES)
            routine.roles.append(writer.fresh("party"))
            self.written.append(f"role {routine.roles[-1]} = {value}")
            self._know(sort, routine.roles[-1])
            self.own = self.public = replace(self.public, untestable=(routine.roles[-1],))
        routine.roles += routine.kind.roles[1:] if routine.kind else []
        routine.start = self.public
        for name, sort, _ in [("who", "unit", False)] * writer.often(0.2) + routine.parameters:
            routine.sites.append(Site(name, sort, self.public))
        for tag in self.tags:
            fits = tag.on == "action" or (tag.on == "deed" and (routine.kind or routine.name == "deed"))
            if fits and routine.form != "procedure" and writer.often(0.8):
                uses = [writer.fill(tag.written, self.own) for _ in range(writer.one(1, 2, 2))]
                self.written.append(f"tags {', '.join(uses)}")

    def _inherit(self, prefix, view=None):
        """Offers some places of the action's kind again, for rules on this action alone."""
        for site in dict.fromkeys(self.routine.kind.sites if self.routine.kind else ()):
            if site.name.startswith(prefix):
                before = view or self.public
                for sort, output in site.outputs:
                    self._know(sort, output, changeable=True)
                self.routine.sites.append(site._replace(before=before, after=view or self.public))

    def _head(self):
        writer, routine = self.writer, self.routine
        if routine.form == "action kind" or (routine.kind and writer.often(0.5)):
            self._value("cost", "number")
        elif routine.kind:
            self._inherit("cost")
            self._know("number", "cost")
        self.written += ["value is_cheap = cost < 2"] * (routine.form == "action kind")
        has_let = "clean_up" in self.features and writer.often(0.6)
        if has_let:
            name = writer.fresh("number")
            self.written.append(f"let {name} = {writer.write('number', self.own)}")
            self.own = self.own.changing("number", name)
        has_value = routine.refuses and writer.often(0.3)
        if has_value:
            self._value()
        if has_let or has_value or (routine.refuses and writer.often(0.6)):
            self._requirement()
        routine.head = self.public

    def _requirement(self):
        test = "{flag} or {leaf flag}" if self.routine.refuses else "who == who"
        self.written.append(self.writer.fill(f"requires {test} else {{refusal}}", self.own))

    def _value(self, name=None, sort=None):
        writer = self.writer
        sorts = [each for each in sorts_in(self.own) if each != "item"]
        sort = sort or writer.one("number", writer.one(*sorts))
        name = name or writer.fresh("amount")
        typed = "" if sort == "number" else f": {SORTS[sort][0]}"
        template = f"value {name}{typed} = {{{sort}}}"
        bounds = ["at least", "at most", "always"] if sort in ("number", "fraction", "spot") else []
        template += "".join(f", {bound} {{leaf {sort}}}" for bound in bounds if writer.often(0.12))
        self.written.append(writer.fill(template, self.own))
        self.routine.sites += [Site(name, sort, self.public)] * 2
        self._know(sort, name)

    def _line(self):
        line, self.own = self.writer.line(self.own)
        self.written.append(line)

    def _step(self, own=None, public=None, word="step", name="step"):
        writer, own, public = self.writer, own or self.own, public or self.public
        name = writer.fresh(name)
        when = writer.fill(" when {flag}", own) if writer.often(0.2) else ""
        head, lines = f"{word} {name}{when}", noted_block(writer, own)
        is_short = len(lines) == 1 and ":" not in lines[0] and "\n" not in lines[0]
        self.written.append(
            f"{head}: {lines[0]}" if is_short and writer.often(0.5) else indented(head, lines)
        )
        self.routine.sites.append(Site(name, "step", public, public))

    def _giving_step(self):
        writer, before = self.writer, self.public
        sorts = sorts_in(before)
        liked = writer.one(*[each for each in sorts if each.endswith("pool")] or ["number"])
        outputs = [(sort, writer.fresh(sort)) for sort in (writer.one(liked, liked, writer.one(*sorts)),)]
        outputs += [("number", writer.fresh("number"))] * writer.often(0.2)
        name = writer.fresh("step")
        head = f"step {name} gives {', '.join(f'{out}: {SORTS[sort][0]}' for sort, out in outputs)}"
        if len(outputs) > 1:
            self.written.append(indented(head, supplying(writer, outputs, self.own)))
        else:
            self.written.append(f"{head} = {writer.write(outputs[0][0], self.own)}")
        for sort, output in outputs:
            self._know(sort, output, changeable=True)
        self.routine.sites += [Site(name, "step", before, self.public, tuple(outputs))] * 2


def supplying(writer, outputs, scope):
    """Lines that set a step's outputs."""
    lines = []
    for sort, name in outputs:
        chooses = sort == "number" and "choices" in scope.allows and writer.often(0.3)
        template = f"who chooses {name} from 1 to 3{{by_number}}" if chooses else f"{name} = {{{sort}}}"
        lines.append(writer.fill(template, scope))
    return lines


def noted_block(writer, scope):
    """A short block that leaves its mark in the log, so that the order of blocks shows in the results."""
    lines = writer.block(scope, 1) if writer.often(0.75) else []
    if not lines or writer.often(0.75):
        note = writer.write("note", replace(scope, depth=1))
        lines.insert(writer.one(0, len(lines)), f"log = mod(log * 7 + {writer.named} + {note}, 1009)")
    return lines
