"""Programs that look at only part of a roll or a hand, which is where exact odds take short cuts."""

from hypothesis import strategies as st

from generated.programs import Writer, block

GAME = """
record card:
    rank: number
    suit: number

kind player:
    cards: deck of card = [card(1, 2), card(1, 1), card(2, 1), card(3, 2), card(3, 1)]
    chips: deck of number = [1, 2, 2, 4, 5]
    discards: deck of card

state mark = 2

procedure throw(n: number) gives pool:
    mark += 1
    return roll (n)d3

procedure deal(who: player, n: number) gives list of card:
    let dealt = draw (min(n, count(who.cards))) from who.cards
    who.discards += dealt
    return dealt

procedure take_chips(who: player, n: number) gives list of number:
    return draw (min(n, count(who.chips))) from who.chips
"""

SOURCES = {
    "pool": [
        *("roll 3d3", "roll (d2 + d3)", "roll 3d3kh2", "roll (2d3 + 1)", "roll 2d3cs>=2", "roll 2dF"),
        *("throw(2)", "throw(mod(x, 3))", "throw(1) + roll d4"),
    ],
    "chips": [
        *("take_chips(ann, 2)", "take_chips(ann, mod(x, 3))", "draw 2 from [1, 1, 3, 4]"),
        *("draw (min(3, count(ann.chips))) from ann.chips", "take_chips(ann, 1) + take_chips(ann, 1)"),
    ],
    "cards": [
        *("deal(ann, 2)", "deal(ann, mod(x, 3))", "draw (min(2, count(ann.cards))) from ann.cards"),
        "deal(ann, 1) + deal(ann, 1)",
    ],
}

OF_NUMBERS = [
    *("sum({0})", "count({0})", "sum(highest({0}, 2))"),
    *("sum(lowest({0}, {1}))", "count(f in {0} where f >= {1})", "sum(f * {1} for f in {0})"),
    *("(1 if {1} in {0} else 0)", "(1 if all(f > {1} for f in {0}) else 0)", "count(distinct({0}))"),
    *("(max(mod(f, 2) for f in {0}) otherwise 0)", "(first({0}) otherwise 0)", "(last({0}) otherwise 0)"),
    "sum(highest([-f for f in {0}], 1))",
    *("count(f in {0} where f == max({0}))", "sum(f for f in 1 to 3 where f in {0})"),
    *("(max(f in {0} where f < 3) otherwise 0)", "(first(f in {0} sorted by -f) otherwise 0)"),
]
USES = {
    "pool": [*OF_NUMBERS, "max({0})", "min({0})", "min(highest({0}, 2))", "({0} + 0)"],
    "chips": [
        *OF_NUMBERS,
        "(max({0}) otherwise 0)",
        "(min({0}) otherwise 0)",
        "sum(ann.chips)",
        "sum({0} - [2])",
        "sum({0} + {1})",
    ],
    "cards": [
        *("(max(c.rank for c in {0}) otherwise 0)", "(min(c.rank for c in {0}) otherwise 0)"),
        *("(max(c.suit for c in {0}) otherwise 0)", "(max({0}) otherwise card(0, 0)).suit"),
        *("(min({0}) otherwise card(0, 0)).rank", "(first({0}) otherwise card(0, 0)).rank"),
        *("sum(c.rank for c in {0})", "count(c in {0} where c.rank >= {1})", "count(distinct({0}))"),
        *("(1 if card(1, 1) in {0} else 0)", "sum(c.rank for c in ann.cards)", "count({0})"),
        *("(max(c.rank for c in ann.discards) otherwise 0)", "count({0} - [card(3, 1)])"),
        *("sum(c.rank for c in highest({0}, 1))", "count(distinct(ann.cards))"),
    ],
}


class HandWriter(Writer):
    def use(self, sort):
        return self.one(*USES[sort]).format("held", self.one("2", "1", "x", "mark"))

    def step(self, sort):
        source = self.one(*SOURCES[sort])
        changes = {
            "pool": ["reroll held showing 1", "reroll 1 of held", "held = highest(held, 2)"],
            "chips": ["ann.chips += held", "held -= 2", "held = lowest(held, 1)"],
            "cards": ["ann.cards += held", "ann.cards += ann.discards", "held = highest(held, 1)"],
        }
        return self.one(
            lambda: f"{self.one('y +=', 'x =', 'x +=', 'mark =', 'y -=')} {self.use(sort)}",
            lambda: f"y += {self.use(sort)}",
            f"held {self.one('=', '+=')} {source}",
            lambda: self.one(*changes[sort]),
        )

    def maybe_step(self, sort):
        return self.one("", "", lambda: f"if {self.use(sort)} > 1: ") + self.step(sort)

    def scenario(self):
        sort = self.one(*SOURCES)
        lines = [
            f"let held = {self.one(*SOURCES[sort])}",
            *(self.maybe_step(sort) for _ in range(self.small())),
        ]
        lines.append(f"y += {self.use(sort)}")
        lines = self.one(
            lines,
            block("repeat 2 times", lines),
            block("while turns < 2 and y < 4", [*lines, "turns += 1"]),
            block("for n in 1 to 2", [*lines, "if x > 2: stop"]),
        )
        start = [
            "let ann = player",
            f"let x: number = {self.one(2, 'roll d2')}",
            "let y = 0",
            "let turns = 0",
        ]
        reports = self.one([], ["report x = x"], ["report turns = turns"], ["report left = count(ann.cards)"])
        return block("scenario Trial", [*start, *lines, "report y = y", *reports])


@st.composite
def hand_programs(draw):
    return [GAME, "\n".join(HandWriter(draw, 0).scenario())]
