"""Programs that look at only part of a roll or a hand, which is where exact odds take short cuts.

Each holds one lot, `held`, and sums it up in ways that read `x`, `mark` and `save`, behind guards and between
changes to those. The lines stand in a scenario, a procedure, a clean-up step or a rule.
"""

from dataclasses import replace

from generated.generator import library
from generated.generator.writer import Scope, Writer, forms, indented

LIBRARY = {
    "card": "record card:\n    rank: number\n    suit: number",
    "hit": "enum symbol: blank, hit, crit",
    "boost": "die boost: 0, 2, 2",
    "combat": "die combat: blank, hit, crit",
    "heavy": "die heavy: hit, crit",
    "fate": "die fate: card(1, 2), card(1, 1), card(2, 1)",
    "doom": "die doom: card(1, 1), card(3, 2)",
    "toss": "procedure toss(these: dice of card) gives pool of card:\n    return roll these",
    "just": "function just(these: dice) = these",
    "mark": "state mark = 2",
    "narrow": "table narrow by number gives number:\n    2 to 6: 1",
    "worth": "function worth(n: number) = n + mark",
    "beats": "function beats(faces: list of number, n: number) = count(f in faces where f >= n)",
    "advance": "procedure advance():\n    mark += 1",
    "throw": "procedure throw(n: number) gives pool:\n    mark += 1\n    return roll (n)d3",
    "throw_again": "procedure throw_again(n: number) gives pool:\n    let first_try = throw(n)\n"
    "    if 1 in first_try: first_try = roll d2\n    return first_try",
    "deal": "procedure deal(who: player, n: number) gives list of card:\n"
    "    let dealt = draw (min(n, count(who.cards))) from who.cards\n"
    "    who.discards += dealt\n    return dealt",
    "take_chips": "procedure take_chips(who: player, n: number) gives list of number:\n"
    "    return draw (min(n, count(who.chips))) from who.chips",
}
FIELDS = {
    "score": "score: number",
    "cards": "cards: deck of card = [card(1, 2), card(1, 1), card(2, 1), card(3, 2)]",
    "chips": "chips: deck of number = [1, 2, 2, 4]",
    "discards": "discards: deck of card",
}

SOURCES = [
    forms(
        "pool",
        "roll {2d2|2d3|3d2|3d2kh2|2d3kl1|3d2dl1|2d3cs>=2|2dF|2d2ro1}",
        "roll ({d2 + d3|2d2 + 1|2d2 - 1})",
        "roll (mod(x, 3))d{2|3}",
        "{throw|throw|throw_again}({2|1|mod(x, 3)})",
        "throw(1) + roll d2",
    ),
    forms(
        "pool",
        "roll {2|(mod(x, 3))}d{ boost }{||kh1|cs>=2|ro0}",
        "roll just({2d2 * 10|d3 * -2 + d2|d2 * 3 + d2|boost + d2|boost * 2 - d2|2d2cs2 * 5 + 1})",
        "roll {2d(mod(x, 2) + 2)|3d2kh(x)|2d3cs>=(x + 1)|2d2ro<(x)}",
        weight=0.7,
    ),
    forms("pool endless", "roll {2d2!|2d3rr1|2d2!kh2|2d2!cs2}", weight=2),
    forms("pool endless", "roll {2d3!!|2d3!!kh1|2d3!!cs>=5|(d3!! + d2)|just(d3!! * 2)}", weight=3),
    forms(
        "members", "roll {2|(mod(x, 3))}d{ combat }{||kh1}", "roll (combat + heavy)", "roll 3d{ heavy }dl1"
    ),
    forms("records", "toss({2|(mod(x, 3))}d{ fate }{||kl1})", "toss(fate + doom)", "toss(3d{ doom }dh1)"),
    forms(
        "chips",
        "take_chips(ann, {2|mod(x, 3)})",
        "draw 2 from [1, 1, 3, 4]",
        "draw (min({2|3}, count(ann.chips))) from ann.chips",
        "take_chips(ann, 1) + take_chips(ann, 1)",
    ),
    forms(
        "drawn",
        "deal(ann, {2|mod(x, 3)})",
        "draw (min(2, count(ann.cards))) from ann.cards",
        "draw 2 from [card(1, 1), card(1, 2), card({2|1}, 1)]",
        "deal(ann, 1) + deal(ann, 1)",
    ),
]

FOLDS = [
    forms(
        "numbers",
        "{sum|count}(held)",
        "sum({highest|lowest}(held, {1|2|mod(x, 3)}))",
        "count(f in held where f {>=|==|<} {read})",
        "count(f in held where f >= x)",
        "sum(f * {read} for f in held)",
        "sum(worth(f) for f in held where f != {read})",
        "(1 if {read} {in|not in} held else 0)",
        "(1 if {all|any}(f > {read} for f in held) else 0)",
        "({max|min}(mod(f + {read}, 3) for f in held) otherwise 0)",
        "sum({highest|lowest}([{read} - f for f in held], 1))",
        "({max|min}(f in held where f < 3) otherwise 0)",
        weight=6,
    ),
    # Each of these would fail if it were worked out ahead of its guard.
    forms(
        "numbers guards",
        "(count(f in held where f >= save) if save != none else 0)",
        "(1 if save != none and {any|all}(f > save for f in held) else 0)",
        "(1 if save == none or save in held else 0)",
        "(save otherwise sum(f * x for f in held))",
        "(0 if any(f < 2 for f in held) else sum(narrow[min(f, 6)] for f in held))",
        "(0 if 1 in held else sum(floor(6 / (f - 1)) for f in held))",
        "(sum(mod(f, x - 1) for f in held) if x != 1 else 0)",
        "(sum([5, 7][f] for f in held) if all(f in 1 to 2 for f in held) else 0)",
        "(sum(highest(held, x - 2)) if x >= 2 else 0)",
        weight=4,
    ),
    forms("numbers unguarded", "sum(narrow[f] for f in held)", "sum(mod(5, f - x) for f in held)", weight=6),
    # These see too much to be summed up one entry at a time.
    forms(
        "numbers whole",
        "count(distinct(held))",
        "({first|last}(held) otherwise 0)",
        "count(f in held where f {==|!=} {max|count|count}(held))",
        "sum(f for f in 1 to 3 where f in held)",
        "(first(f in held sorted by -f) otherwise 0)",
        "beats(held, {read})",
        weight=4,
    ),
    forms("pool", "{max|min}(held)", "min(highest(held, 2))", "(held + 0)", weight=2),
    forms(
        "chips",
        "({max|min}(held) otherwise 0)",
        "{sum|count}(ann.chips)",
        "sum(held {+|-} {read})",
        weight=3,
    ),
    forms(
        "cards",
        "({max|min}(c.{rank|rank|suit} for c in held) otherwise 0)",
        "({max|min|first}(held) otherwise card(0, 0)).{rank|suit}",
        "sum(c.rank for c in {held|held|ann.cards|ann.discards|highest(held, 1)|lowest(held, 1)})",
        "count(c in held where c.rank >= {read})",
        "count({held|distinct(held)|distinct(ann.cards)})",
        "(1 if card(1, 1) in held else 0)",
    ),
    forms("drawn", "count(held - [card(2, 1)])", weight=0.1),
    forms("cards", "sum(held).{rank|suit}", "(1 if sum(held) == card(2, 3) else 0)", weight=0.3),
    forms("records", "held.{rank|suit}", "{highest|lowest}(held, {1|mod(x, 3)}).{rank|suit}", weight=0.5),
    forms(
        "members",
        "held[{hit|crit|hit if x > 1 else blank}]",
        "sum({held|highest(held, 1)|lowest(held, mod(x, 3))})[{hit|crit}]",
        "position({max|min}(held) otherwise blank)",
        "(1 if {crit|blank} {in|not in} held else 0)",
        "(1 if sum(held) == [0, 1, 1] else 0)",
        "count({held|distinct(held)|f in held where position(f) >= x})",
    ),
    forms(
        "cards guards",
        "(count(c in held where c.rank >= save) if save != none else 0)",
        "(0 if any(c.rank == 1 for c in held) else sum(narrow[c.rank] for c in held))",
        "(sum(mod(c.rank, x - 1) for c in held) if x != 1 else 0)",
    ),
    forms(
        "cards whole",
        "(first(c in held sorted by {c|-c.rank|c.suit}) otherwise card(0, 0)).rank",
        '(1 if "{ held }" == "{ ann.discards }" else 0)',
    ),
]

# A hand of which only the best card matters has a short cut of its own.
EXTREMES = [
    forms("cards", "({best}(c.rank for c in held) otherwise 0)", "({best}(held) otherwise card(0, 0)).rank"),
    forms("numbers", "({best}(f for f in held) otherwise 0)"),
    forms("chips", "({best}(held) otherwise 0)", "(({best}(held) otherwise 0) + count(held))", weight=4),
]

# Cards of one rank are taken for one another, unless something like this tells them apart.
BARELY_SEEN = [
    forms(
        "",
        "count({distinct(held)|held - [card(1, 1)]})",
        "(1 if card(1, 1) in held else 0)",
        "(first(at in 1 to count(held) + 1 sorted by (held + card(1, 1))[at]) otherwise 0)",
    )
]

STEPS = [
    forms("", "ann.score {+=|+=|-=|=} {fold}", weight=4),
    forms("", "{x|mark} {=|+=} {fold}", "save = {none|x|3}", weight=2),
    forms("", "{x|x|x|mark} {+=|-=} 1", weight=4),
    forms("", "do advance()"),
    forms("", "if {fold} > 1: {x += 1|ann.score += 3|mark = 1}", "if x {>|==} 1: ann.score += {fold}"),
    forms("", "held {=|+=} {source}", "let $copy = held\nheld = {source}\nheld += $copy", weight=0.7),
    forms("numbers guards", "if save != none:\n    ann.score += count(f in held where f >= save)"),
    forms("", "repeat 2 times:\n    ann.score += {fold}\n    {x|mark} += 1", weight=0.7),
    forms("cancel", "if {fold} > 1: cancel"),
    forms("pool", "reroll held showing 1", "reroll 1 of held", "held = highest(held, 2)", "held += 1"),
    forms(
        "pool",
        "reroll {|1 of }held showing {1|2} again",
        "remove {|1 of }held showing {1|2|x|max(held)}",
        "remove 1 of held",
        weight=2,
    ),
    forms("members", "{reroll|remove} {|1 of }held showing {blank|hit}", "reroll 1 of held again", weight=3),
    forms("records", "{reroll|remove} held showing card(1, {1|2})", "{reroll|remove} 1 of held", weight=3),
    forms("members", "held = {highest|lowest}(held, 1)"),
    forms("records", "ann.cards += [c for c in held]", "held = {highest|lowest}(held, 1)"),
    forms("chips", "ann.chips += held", "held -= 2", "held = lowest(held, 1)"),
    forms("drawn", "ann.cards += {held|ann.discards}", "held = highest(held, 1)"),
]

GRAMMAR = {
    "source": SOURCES,
    "fold": FOLDS,
    "stale_fold": [
        forms("numbers", "count(f in held where f >= x)", "sum(f * x + worth(f) for f in held)"),
        forms("numbers", "(1 if x in held else 0)", "sum(highest(held, x - 1))"),
        forms("cards", "count(c in held where c.rank >= x)", "sum(c.rank * {x|mark} for c in held)"),
        forms("members", "held[hit if x > 1 else crit]", "highest(held, x - 1)[hit]"),
    ],
    "marked_fold": [
        forms("numbers", "count(f in held where f >= mark)", "(1 if mark in held else 0)"),
        forms("cards", "count(c in held where c.rank >= mark)"),
        forms("members", "count(f in held where position(f) >= mark)"),
    ],
    "step": STEPS,
    "read": [forms("", "{2|1|x|x|x|mark|ann.score}")],
    "start": [forms("", "{1|2|roll d2|roll d2|roll d3}")],
    "maybe": [forms("", "{none|2}", "2 if roll d2 == 1 else none")],
}

NAMES = ["let x: number = base", "let save: number or none = given"]
PARAMETERS = "(ann: player, base: number, given: number or none)"
CALL = "(ann, {start}, {maybe})"


def hand_program(seed):
    """The top-level declarations of a program, one of which is the scenario Trial."""
    writer = Writer(seed, GRAMMAR)
    lot = writer.one(*["pool numbers"] * 5, *["chips numbers", "drawn cards"] * 2, "records cards", "members")
    rights = lot.split()
    rights += [*["endless"] * writer.often(0.08), *["unguarded"] * writer.often(0.1)]
    rights += [*["guards"] * writer.often(0.5), *["whole"] * writer.often(0.3)]
    scope = Scope(frozenset(rights))
    if lot != "members" and writer.often(0.15):
        writer.grammar |= {"fold": EXTREMES, "best": [forms("", writer.one("max", "min"))]}
    elif lot == "drawn cards" and writer.often(0.3):
        writer.grammar["fold"] = BARELY_SEEN
    setting = writer.one(_in_scenario, _in_scenario, _in_procedure, _in_clean_up, _in_clean_up, _in_rule)
    declarations, lines = setting(writer, scope)
    if "advance" in "".join(declarations + lines):
        lines.insert(0, "mark = roll d2")  # A known value would be folded away.
    reports = ["report score = ann.score"]
    reports += writer.one([], [], ["report marked = mark"], ["report left = count(ann.cards + ann.discards)"])
    declarations.append(indented("scenario Trial", ["let ann = player", *lines, *reports]))
    return [*_needed_by(declarations), *declarations]


def _steps(writer, scope):
    if writer.often(0.25):  # The least that it takes for a fold worked out at the roll to be stale.
        stale = "{x|x|x|mark} += 1\nann.score += {stale_fold}"
        return [writer.fill(writer.one(stale, stale, "do advance()\nann.score += {marked_fold}"), scope)]
    steps = [writer.write("step", replace(scope, depth=9)) for _ in range(writer.one(0, 1, 1, 2, 3))]
    return [*steps, writer.fill("ann.score += {fold}", scope)]


def _play(writer, scope):
    lines = [writer.fill("let held = {source}", scope), *_steps(writer, scope)]
    if writer.often(0.1):  # Each turn looks at what the one before it rolled.
        again = writer.fill("x += 1\nann.score += {stale_fold}\nheld = {source}", scope)
        return [lines[0], indented("repeat 2 times", [again])]
    if writer.often(0.8):
        return lines
    tallying = writer.fill("tally {+=|-=|*=|*=} {x|2}", scope)
    return writer.one(
        ["let tally = 1", indented("repeat 2 times", [*lines, tallying]), "ann.score += tally"],
        [indented("repeat 2 times", lines)],
        [indented("for n in 1 to 2", [*lines, "if x > 2: stop"])],
        ["let turns = 0", indented("while turns < 2 and ann.score < 4", [*lines, "turns += 1"])],
    )


def _in_scenario(writer, scope):
    names = writer.fill("let x: number = {start}\nlet save: number or none = {maybe}", scope)
    return [], [names, *_play(writer, scope), *["report last_x = x"] * writer.often(0.3)]


def _in_procedure(writer, scope):
    lines = [*NAMES, *_play(writer, scope.allowing("cancel")), "return x"]
    call = writer.fill(f"ann.score {{+=|-=}} settle{CALL}", scope)
    return [indented(f"procedure settle{PARAMETERS} gives number", lines)], [call]


def _in_clean_up(writer, scope):
    body = writer.one("x += 1", "mark += 1", "if base == 1: cancel", "save = base")
    lines = [*NAMES, 'requires base > 0 else "No."', body]
    lines.append(indented("always step tidy", _play(writer, scope.allowing("cancel"))))
    lines += ["always step last:\n    ann.score += x"] * writer.often(0.3)
    return [indented(f"action settle{PARAMETERS}", lines)], [writer.fill(f"do settle{CALL}", scope)]


def _in_rule(writer, scope):
    scope = scope.allowing("cancel")
    lines = [*NAMES, writer.fill("step cast gives held = {source}", scope), *_steps(writer, scope)]
    when = writer.one("", " when base > 1", " when given == none")
    rule = indented(f"after settle.cast{when}", [*NAMES, *_steps(writer, scope)])
    declarations = [indented(f"action settle{PARAMETERS}", lines), indented("rule Second Look", [rule])]
    return declarations, [writer.fill(f"do settle{CALL}", scope)]


def _needed_by(declarations):
    parts, words = LIBRARY | FIELDS, library.WORD.findall("\n".join(declarations))
    found = {}
    for word in words:
        if word in parts and word not in found:
            found[word] = parts[word]
            words += library.WORD.findall(parts[word])
    player = indented("kind player", [found[word] for word in found if word in FIELDS])
    return [player, *(found[word] for word in found if word in LIBRARY)]
