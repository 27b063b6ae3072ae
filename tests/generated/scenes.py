"""Programs in which a few units give one tag back and forth, and every copy is looked at after every line.

Whole programs seldom hold enough copies at once to show how auras stack, or how time runs out for each.
"""

from generated.generator.writer import Scope, Writer, forms, indented

LIBRARY = """state log = 1
kind charm:
    stacks {same stacking}
kind unit:
    stacks {same stacking}
    active worn: list of charm
    at: number
procedure dawn(who: unit)
procedure dusk(who: unit)
procedure night()
procedure look(who: unit) gives number:
    value bonus = 0
    step first_look: log = mod(log * 7 + bonus, 1009)
    step second_look gives seen = bonus
    for other in every unit:
        for reach in 1 to 2:
            if other.at == who.at + reach and {true|bonus > 2|false}:
                {return seen + other.at|return reach|cancel}
        seen += 1
    return {seen|-1}
duration turn(who: unit):
    counts {from dawn to|from dawn to|before|after} dusk{ticks}
duration round:
    counts {after night|before night|after dusk|from dawn to night}"""

RENEWAL = """give Mark 1 to {same who} for {2|3} {same span}
@
give Mark 1 to {same who} for {1|2} {same span}
repeat 3 times:
    do dawn({same who})
    do dusk({same who})
    do night()
    {watch}"""

GRAMMAR = {
    "stacking": [forms("", "{once|highest|once per argument|each copy}")],
    "ticks": [
        forms(
            "",
            "",
            "\ncounts after night when who.at > 1",
            "\n{counts|counts|ends} {before|after} {night|dawn|look}{| when who.at > 1}",
        )
    ],
    "who": [forms("", "{ann|ann|bob|cat}")],
    "holder": [forms("", "{who}", "{who}", "{ann|bob}.worn[1]")],
    "role": [forms("", " as {any unit|any unit|who}{|| when who != bearer| when X > bearer.at}")],
    "lasting": [
        forms("", "", " for {1|2|3|0} rounds", " for {1|2|3|roll d2} turns of {who}", " until night"),
        forms("", " until {|after }{dawn|dusk}{| of bob| of cat| of ann}"),
    ],
    "rule": [
        forms("", "look.bonus += X + 5 * bearer.at{role}", "look.bonus is at least X + 3{role}"),
        forms("", "after look{role}: seen += 2 * X + 1"),
        forms(
            "",
            "after look.first_look{role}:\n    uses += 1\n"
            "    log = mod(log * 7 + X + 3 * bearer.at + uses, 1009)\n"
            "    if uses > {1|2|9}: take {this tag|this tag|Mark from bearer|Mark 1 from this}",
        ),
    ],
    "line": [
        forms("", "give {Mark 1|Mark 2|Mark 3|(Mark 2 with uses = 1)} to {holder}{lasting}", weight=4),
        forms("", "give Mark 1 to {who} for {1|2|3} {span}", weight=2),
        forms("", "give Mark 2 to {who} until {|after }{dawn|dusk} of {bob|cat}\ndo night()"),
        forms("", "take Mark{| 1| 2} from {holder}", "{who}.at += 1", weight=0.7),
        forms(
            "", "do {dawn|dusk}({who})", "do dawn({same who})\ndo dusk({same who})", "do night()", weight=5
        ),
        forms("", "if can spend({same who}{same pick}): do spend({same who}{same pick})"),
        forms("", "{same who} may choose $plan from every action of {same who}\nif $plan != none: do $plan"),
    ],
    "span": [forms("", "turns", "rounds")],
    "pick": [forms("", "", ", this = Mark 2", ", this = ann.worn[1]")],
    "renewal": [
        forms(
            "", *(RENEWAL.replace("@", each) for each in ("take Mark from {same who}", "do dawn({same who})"))
        ),
    ],
    "watch": [forms("", "log = mod(log * 3 + look({who}) + count(every action of {who}), 1009)")],
}

SPEND = "action spend(who: unit):\n    log = mod(log * 7 + X + uses, 1009)\n    {uses += 1|take this tag}"
CAST = """let ann = unit with worn = [charm with tags = [{|Mark 2}]]
let bob = unit with at = {1|2|roll d2}, worn = [charm with tags = []]
let cat = unit with at = 2{|, tags = Mark 3}"""


def scene_program(seed):
    """The top-level declarations of a program, one of which is the scenario Trial."""
    writer, scope = Writer(seed, GRAMMAR), Scope(frozenset(), depth=9)
    tag = ["uses: number = 0", "{rule}", "{rule}", SPEND, "prefer spend by X - uses"]
    tag += ["stacks {stacking}{||, highest first}"] * writer.often(0.6)
    lines = [CAST]
    for _ in range(8):
        lines += ["{renewal}" if writer.often(0.1) else "{line}", "{watch}"]
    texts = (
        indented("tag Mark X on unit or charm", tag),
        indented("scenario Trial", [*lines, "report result = log"]),
    )
    return [writer.fill(text, scope) for text in (LIBRARY, *texts)]
