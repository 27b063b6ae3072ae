"""Small random programs that pass the check. Dice are tiny, so that every path can be replayed."""

import re

from hypothesis import strategies as st

GAME = [
    "enum spot: low, high",
    "record card:\n    rank: number\n    spot: spot",
    "state tally = 0",
    "state pile: deck of number = [1, 2, 2, 3, 3]",
    "state cards: deck of card = [card(1, low), card(1, high), card(2, high)]",
    "table place by d3:\n    1: low\n    2 to 3: high",
    "kind item:\n    power: number = 1",
    "kind unit:\n    active hands: list of item\n    hurt: number\n    guard: number per spot\n"
    "    marks: list of number\n    friend: unit or none",
    "unit Extra:\n    hands = [(item with power = 2)]\n    tags Alpha 1",
    "function reach(who: unit) = who.hurt + 1",
    "procedure turn(who: unit):\n    step begin:\n        who.guard[low] += 1",
    "action kind deed(who: unit):\n    value cost = 1\n    step pay:\n        who.guard[high] -= cost",
    "action brace(who: unit) is deed:\n    step hold:\n        who.guard[low] += 2",
]

TAGS = ["Alpha", "Beta", "Gamma"]
UNROLLED = ["d2", "2d2", "d3", "d2 + 1", "d2 + d3", "2d2kh1", "3d2kl2", "2d3cs>=3", "d3ro1", "dF"]
STACKING = ["each copy", "once", "once per argument", "highest"]


def block(head, lines):
    return [f"{head}:", *(f"    {line}" for line in lines)]


class Place:
    """What may be written at one point of a program."""

    def __init__(self, units, numbers=(), pools=(), calls=(), cancels=False):
        self.units, self.numbers, self.pools = list(units), list(numbers), list(pools)
        self.calls, self.cancels = list(calls), cancels
        self.variables = []

    def inner(self, *numbers):
        place = Place(self.units, [*self.numbers, *numbers], self.pools, self.calls, self.cancels)
        place.variables = list(self.variables)
        return place


class Writer:
    """The first of each list of options is the simplest, so that failures shrink toward it."""

    def __init__(self, draw, chances):
        self.draw = draw
        self.chances = chances
        self.names = 0

    def one(self, *options):
        option = options[self.draw(st.integers(0, len(options) - 1))]
        return option() if callable(option) else option

    def small(self):
        return self.one(1, 2, 0, 3)

    def fresh(self):
        self.names += 1
        return f"v{self.names}"

    def by_chance(self, *options):
        self.chances -= 1
        return self.one(*options)

    def number(self, at, depth=2, pure=False):
        def part():
            return self.number(at, depth - 1, pure)

        def unit():
            return self.one(*at.units)

        options = [
            lambda: str(self.small()),
            "tally",
            *at.numbers,
            *at.variables,
            lambda: unit() + self.one(".hurt", ".guard[low]", ".guard[high]", ".hands[1].power"),
            lambda: self.one("reach({})", "sum({}.marks)", "(max({}.marks) otherwise 0)").format(unit()),
            lambda: self.one("sum(pile)", "count(pile)", "sum(c.rank for c in cards)"),
            *[lambda: self.of_pool(self.one(*at.pools))] * (2 * bool(at.pools)),
        ]
        if depth:
            options += [
                lambda: f"({part()} {self.one('+', '-')} {part()})",
                lambda: self.one("max({}, {})", "min({}, {})", "mod({} * {}, 5)").format(part(), part()),
                lambda: f"{self.one('floor', 'ceil', 'round')}({part()} / 2)",
                lambda: f"({part()} if {self.test(at, depth - 1, pure)} else {part()})",
            ]
        if not pure and self.chances > 0:
            options += [lambda: self.chancy_number(at)] * 4
        if not pure and "luck" in at.calls:
            options.append(lambda: f"luck({unit()}, {self.one(0, 1)})")
        return self.one(*options)

    def of_pool(self, pool):
        return self.one(
            *("({} + 0)", "max({})", "min({})", "count({})", "sum(highest({}, 1))", "sum(lowest({}, 2))"),
            *("count(f in {} where f >= 2)", "count(distinct({}))", "(1 if 2 in {} else 0)"),
        ).format(pool)

    def chancy_number(self, at):
        return self.by_chance(
            "(roll d2 + 0)",
            lambda: self.of_pool(self.rolled(at)),
            "(draw from pile if count(pile) > 0 else 0)",
            "(max(draw (min(2, count(pile))) from pile) otherwise 0)",
            "sum(draw (min(2, count(pile))) from pile)",
            "((draw from cards).rank if count(cards) > 0 else 0)",
            "(draw from [1, 1, 4])",
            "sum(roll d2 + n for n in 1 to 2)",
            lambda: f"{self.one(*at.units)}.guard[roll place]",
        )

    def rolled(self, at):
        return self.one(
            lambda: f"(roll {self.one(*(dice for dice in UNROLLED if ' ' not in dice))})",
            lambda: f"(roll (mod({self.number(at, 0, True)}, 3))d2)",
        )

    def test(self, at, depth=1, pure=False):
        def part():
            return self.test(at, depth - 1, pure)

        def comparison():
            sign = self.one(">", "==", "<=", "!=")
            return f"{self.number(at, depth, pure)} {sign} {self.number(at, 0, True)}"

        options = [comparison, comparison, lambda: f"{self.one(*at.units)} has {self.one(*TAGS)}"]
        if depth:
            options += [lambda: f"({part()} {self.one('and', 'or')} {part()})", lambda: f"not ({part()})"]
        return self.one(*options)

    def lines(self, at, depth=1, most=2):
        at = at.inner()
        return [line for _ in range(self.draw(st.integers(1, most))) for line in self.line(at, depth)]

    def line(self, at, depth):
        who, other, name = self.one(*at.units), self.one(*at.units), self.fresh()

        def change():
            places = [f"{who}.hurt", "tally", f"{who}.guard[low]", f"{who}.hands[1].power", *at.variables]
            return [f"{self.one(*places)} {self.one('+=', '=', '-=')} {self.number(at)}"]

        def let():
            line = f"let {name}: number = {self.number(at)}"
            at.variables.append(name)
            return [line]

        def let_pool():
            line = f"let {name} = {self.by_chance(self.rolled(at))}"
            at.pools.append(name)
            return [line]

        def let_unit():
            line = f"let {name}: unit = " + self.one(
                lambda: f"{who} if {self.test(at, 0)} else {other}",
                f"{who}.friend otherwise {other}",
                f"first(u in every unit sorted by -u.hurt) otherwise {who}",
                lambda: f"Extra with hurt = {self.number(at, 0)}",
            )
            at.units.append(name)
            return [line]

        def each_unit():
            inner = at.inner()
            inner.units.append(name)
            units = self.one("every unit", f"[{who}, {other}]")
            return block(f"for {name} in {units} where {name}.hurt < 4", self.lines(inner, depth - 1))

        def give():
            events = ["", f" until turn of {other}", " until after turn", " until strike"]
            lasting = self.one(*events, *[" for this action"] * at.cancels)
            return [f"give {self.one(*TAGS)} {self.one(1, 2)} to {who}{lasting}"]

        def choose():
            score = f"mod(option + {self.number(at, 0, True)}, 3)"
            verb, answer = self.one(
                ("chooses", "{}"),
                ("may choose", "{} otherwise 0"),
                ("chooses some", "sum({})"),
                ("chooses up to 1", "sum({})"),
                ("chooses order", "{}[1]"),
            )
            return [
                f"{who} {verb} {name} from [1, 2, 3] by {score}",
                f"{other}.hurt += {answer.format(name)}",
            ]

        def reroll():
            self.chances -= 1
            pool = self.one(*at.pools)
            which = self.one("{} showing 1", "1 of {}", "all {}", "{} showing 1 to 2").format(pool)
            return [f"{self.one('', f'{who} may ')}reroll {which}"]

        def nested(head, *numbers):
            return block(head, self.lines(at.inner(*numbers), depth - 1))

        def counted_loop():
            loop = nested(f"while {name} < 2 and {self.test(at, 0)}")
            return [f"let {name} = 0", *loop, f"    {name} += 1"]

        options = [change, change, let, give, choose, let_unit]
        options += [
            [f"{who}.friend = {other}"],
            [f"{who}.hands = {other}.hands + {who}.hands[1]"],
            lambda: [f"take {self.one(*TAGS)}{self.one('', ' 1')} from {who}"],
            lambda: [f"{self.one(f'{who}.marks', 'pile')} {self.one('+=', '-=')} {self.number(at, 0)}"],
        ]
        if self.chances > 0:
            options += [let_pool, *[reroll] * (3 * bool(at.pools))]
        if at.cancels:
            options.append(lambda: [f"if {self.test(at)}: cancel"])
        if "turn" in at.calls:
            options.append([f"do turn({who})"])
        if "strike" in at.calls:
            call = f"strike({who}, {who}.hands[1], {other})"
            options.append([f"if can {call}: do {call}"])
        if "menu" in at.calls:
            options.append(
                [f"{who} may choose {name} from every deed of {who}", f"if {name} != none: do {name}"]
            )
        if depth:
            options += [
                lambda: nested(f"if {self.test(at)}"),
                lambda: nested(f"if {self.test(at)}") + nested("else"),
                lambda: nested(f"repeat mod({self.number(at, 0)}, 3) times"),
                lambda: [*nested(f"for {name} in 1 to 2", name), f"    if {self.test(at, 0)}: stop"],
                lambda: nested(f"{who} may {name} by {self.number(at, 0, True)}"),
                counted_loop,
                each_unit,
            ]
        return self.one(*options)

    def rule(self, in_tag):
        """One rule of a tag or of a `rule`."""
        own = ["X", "uses"] * in_tag
        role = self.one("", " as foe") if in_tag else ""
        both = ["who", "foe"]
        early = Place(both, own, calls=["turn", "luck"], cancels=True)
        late = Place(both, own, ["dice"], ["turn", "luck", "strike"], cancels=True)
        alone = Place(["who"], own, cancels=True)

        def when(at, pure=False):
            return self.one("", lambda: f" when {self.test(at, 0, pure)}")

        def hook(head, at, *last):
            return block(head + when(at), [*self.lines(at), *last, *["uses += 1"] * in_tag])

        def modifier():
            verb = self.one("+=", "-=", "=", "is at least", "is at most", "is always")
            change = self.one(lambda: f"{verb} {self.number(late, 1)}", "*= 2", "/= 2 rounded up")
            return [f"strike.damage {change}{role}{when(late)}"]

        options = [
            modifier,
            modifier,
            lambda: hook(f"after strike.throw{role}", late),
            lambda: hook(f"after strike{role}", late),
            lambda: hook(f"before {self.one('strike', 'strike.throw')}{role}", early),
            lambda: hook(f"instead of strike.throw{role}", early, "dice = roll d2"),
            lambda: hook(f"{self.one('before', 'after', 'instead of')} turn.begin", alone),
            lambda: [f"strike.die {self.one('+= 1', '= d3', '*= 2', '+= d2')}{role}{when(early, True)}"],
            lambda: [f'strike requires {self.test(early, 0, True)} else "No."{role}'],
            lambda: [f"{self.one('reach', 'deed.cost', 'luck.edge')} += {self.one(1, *own)}"],
        ]
        if in_tag:
            options.append(lambda: [f"{self.one('prefer brace by 2', 'avoid brace')}{when(alone, True)}"])
        return self.one(*options)

    def tag(self, name, on_strike):
        """`on_strike` names the earlier tags that have a rule on `strike`, and gains this one if it does."""
        lines = ["uses: number = 0", f"stacks {self.one(*STACKING)}", *self.rule(True)]
        lines += self.one([], lambda: self.rule(True))
        if any(re.match(r"(before |after |instead of )?strike", line) for line in lines):
            on_strike.append(name)
        for earlier in TAGS[: TAGS.index(name)]:
            lines += self.one(
                [f"follows {earlier}"],
                [],
                [f"counts as {earlier} X"] if name == "Gamma" and earlier == "Alpha" else [],
                [f"ignores {earlier} when this.hurt > 1"],
                [f"strike ignores {earlier}"] * (earlier in on_strike),
            )
        return block(f"tag {name} X on unit", lines)

    def strike(self):
        at = Place(["who", "foe"], ["damage"], ["dice"], ["luck"], cancels=True)
        return block(
            "action strike(who: unit with item, foe: unit) is deed",
            [
                f"value die = {self.one(*UNROLLED)}",
                "step throw gives dice = roll die",
                f"value damage = {self.of_pool('dice')} + item.power{self.one('', ', at least 1')}",
                *block("step land", ["foe.hurt += damage", *self.one([], lambda: self.lines(at))]),
                *self.one([], lambda: block("always step tidy", self.lines(Place(["who", "foe"]), 0, 1))),
            ],
        )

    def luck(self):
        at = Place(["who"], ["n", "edge"], cancels=True)
        return block(
            "procedure luck(who: unit, n: number) gives number",
            [
                "value edge = 0",
                "let below = 0",
                *self.lines(at, 0, 1),
                f"if n > 0 and {self.test(at, 0)}: below = luck(who, n - 1)",
                f"return below + edge + {self.number(at, 0)}",
            ],
        )

    def scenario(self):
        def unit(name):
            tags = ", ".join(f"{self.one(*TAGS)} {self.one(1, 2)}" for _ in range(self.one(1, 2, 0, 3)))
            return f"let {name} = unit with hands = [(item with power = 1)], tags = [{tags}]"

        at = Place(["ann", "bob"], calls=["turn", "luck", "strike", "menu"])
        strike = "strike(ann, ann.hands[1], bob)"
        lines = [unit("ann"), unit("bob"), *self.line(at, 1), f"if can {strike}: do {strike}"]
        lines += [*self.line(at, 2), *self.line(at, 1), "report hurt = bob.hurt"]
        lines += [f"report amount = {self.number(at, 1, True)}", f"report flag = {self.test(at, 0, True)}"]
        return block("scenario Trial", lines)


@st.composite
def programs(draw):
    """A program, as a list of declarations."""

    def writer(chances):
        return Writer(draw, chances)

    on_strike = []
    declarations = [
        writer(2).scenario(),
        writer(1).strike(),
        writer(1).luck(),
        *(writer(1).tag(name, on_strike) for name in TAGS),
        block("rule Weather", writer(1).rule(False)),
        ["tactic Eager:", "    prefer strike when foe != who"],
    ]
    return [*GAME, *("\n".join(lines) for lines in declarations)]
