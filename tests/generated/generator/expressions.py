"""The forms of numbers, tests, texts and things. Each can stand before a dot, so most are in brackets."""

from generated.generator.symbols import SYMBOL_NUMBERS
from generated.generator.writer import forms, leaves

SORTS = {
    "number": ("number", ""),
    "flag": ("yes/no", ""),
    "unit": ("unit", ""),
    "fraction": ("fraction", "fractions"),
    "text": ("text", "text"),
    "spot": ("spot", "enums"),
    "per": ("number per spot", "enums"),
    "dice": ("dice", "dice"),
    "pool": ("pool", "pools"),
    "numbers": ("list of number", "lists"),
    "card": ("card", "cards"),
    "cards": ("list of card", "cards"),
    "spot_dice": ("dice of spot", "symbols"),
    "spot_pool": ("pool of spot", "symbols"),
    "card_dice": ("dice of card", "symbols"),
    "card_pool": ("pool of card", "symbols"),
    "kit": ("kit", "records"),
    "item": ("item", "items"),
    "maybe": ("number or none", "optionals"),
    "maybe_unit": ("unit or none", "optionals"),
    "maybe_dice": ("dice or none", "optionals dice"),
    "maybe_numbers": ("list of number or none", "optionals lists"),
    "maybe_card": ("card or none", "optionals cards"),
}
"""The sorts that a name can have: the type as written, and the features that it needs."""


def sorts_in(scope):
    return [sort for sort, (_, needs) in SORTS.items() if scope.allows.issuperset(needs.split())]


MEASURES = {
    "number": ["{it}"],
    "flag": ["(1 if {it} else 0)"],
    "unit": ["{it}.hurt", "(position({it}, every unit) otherwise 0)"],
    "units": ["count({it})", "sum($unit.hurt for $unit in {it})", "(first({it}) otherwise {leaf unit}).hurt"],
    "fraction": ["{floor|ceil|round}({it} * 6)"],
    "text": ['(1 if {it} == "a" else 0)'],
    "spot": ["position({it})"],
    "per": ["({it}[low] + 2 * {it}[high])", "sum({it})"],
    "dice": ["floor(average({it}) * 2)"],
    "pool": ["{sum|max|min|count}({it})", "count($number in {it} where $number >= {pure leaf number})"],
    "numbers": ["(sum({it}) + 2 * (first({it}) otherwise 0))", "({max|min|last}({it}) otherwise 0)"],
    "card": ["{it}.{rank|rank|suit}"],
    "cards": ["sum($card.rank for $card in {it})", "({max|min|first}({it}) otherwise card(0, 0)).rank"],
    "kit": ["({it}.size + sum({it}.slots) + {it}.best.rank)"],
    "spot_dice": ["(1 if {it} == omen else 0)"],
    "spot_pool": ["({it}[low] + 3 * {it}[high])", "position({max|min}({it}) otherwise mid)", "count({it})"],
    "card_dice": ["(1 if {it} == fate else 0)"],
    "card_pool": ["{it}.{rank|suit}", "sum($card.rank for $card in {it})", "(1 if card(1) in {it} else 0)"],
    "item": ["{it}.power"],
    "thing": ['(1 if {it}.name == "ann" else 0)', "(position({it}, every thing) otherwise 0)"],
    "maybe": ["({it} otherwise 5)"],
    "maybe_unit": ["({it}.hurt if {it} != none else 5)"],
    "maybe_dice": ["floor(average({it} otherwise d4))"],
    "maybe_numbers": ["sum({it} otherwise [7])"],
    "maybe_card": ["({it}.rank if {it} != none else 0)"],
}
"""How a name of each sort is boiled down to a number for the log."""

NUMBER = [
    leaves("", "{1|2|0|3|1|2}", weight=4),
    leaves("", "tally", "{unit}.hurt", "{unit}.hurt", "mod(log, 4)", weight=4),
    leaves("settings", "level"),
    leaves("items", "{item}.power"),
    leaves("making", "{unit}.luck", weight=0.5),
    leaves("", "(roll d2 + 0)", "sum(roll d2)", ways=2, weight=2),
    forms("", "({number} {+|-} {number})", "({number} * {2|3|-1|0})", "({-|-|+}{number})", weight=3),
    forms("", "{max|min}({number}, {number})", "{max|min}({number}, 1, {number})", "abs({number})"),
    forms("", "mod({number} * {number}, {5|-3})", "root(abs({number}))", "floor({number} / {2|3|-2})"),
    forms("", "({number} if {flag} else {number})", "{unit}.hurt", weight=2),
    forms("", "(mod(7, {same number}) if {same number} != 0 else {number})", "count({units})", weight=0.5),
    forms("fractions", "{floor|ceil|round}({fraction})", weight=3),
    forms("enums", "position({spot})", "{per}[{spot}]", "{unit}.guard[{spot}]", "sum({per})", weight=3),
    forms("enums", "count(every spot)", "sum({number $spot} for $spot in {spots})"),
    forms("tables", "bonus[{number}]", "cover[{spot}]", "prize[mod({number}, 3) + 1]", weight=2),
    forms("tables", "(narrow[{same number}] if {same number} in 1 to 2 else {number})"),
    forms("tables", "(roll prize)", ways=3),
    forms("records", "{kit}.size", "{kit}.slots[{slot}]", "{kit}.best.rank", "{kit}.wear[{spot}]", weight=3),
    forms("cards", "{card}.{rank|rank|suit}", "{card_fold}", weight=4),
    forms("lists", "{fold}", "{fold}", "{guarded_fold}", "[{number}, {number}][{slot}]", weight=4),
    forms("pools", "{fold}", "{guarded_fold}", "({pool} {+|-|*} {1|2})", "{sum|max|min}({pool})", weight=4),
    forms("dice", "floor(average({dice}))"),
    forms("dice", "(roll {leaf dice} + 0)", "sum(roll just({dice}))", ways=4, weight=2),
    forms("dice", "(roll (d2 * 2))", "(roll (d2 - d2))", "(roll d2 + d2 + 0)", "(roll (-d3))", ways=4),
    forms(
        "optionals",
        "({maybe} otherwise {number})",
        "({maybe} otherwise {maybe} otherwise {number})",
        "({same maybe} + 1 if {same maybe} != none else {number})",
        "({number} if {same maybe} == none or {pure flag} else {same maybe})",
        "({same maybe_unit}.hurt if {same maybe_unit} != none else {number})",
        weight=4,
    ),
    forms(
        "optionals lists",
        "({sum|count}({same maybe_numbers}) if {pure flag} and {same maybe_numbers} != none else 0)",
        weight=2,
    ),
    forms(
        "optionals dice",
        "(sum(roll {same maybe_dice}) if {pure flag} and {same maybe_dice} != none else 0)",
        ways=2,
        weight=2,
    ),
    forms("optionals cards", "({same maybe_card}.rank if {same maybe_card} != none else 0)"),
    forms("subkinds", "({same unit}.fame if {same unit} is hero else {number})", "count(every hero)"),
    forms("items", "{item}.power", "sum($item.power for $item in {unit}.hands)", "count(every item)"),
    leaves("order effect calls", "bump()", weight=2),
    forms(
        "order effect calls", "(tally + bump() * tally)", "({same unit}.hurt - wound({same unit}))", weight=2
    ),
    forms(
        "order effect calls", "gap(late = {number}, early = bump())", "gap(bump(), {number})", "gap({number})"
    ),
    forms("recursion", "triangle(mod({number}, 4))", "(1 if even(mod({number}, 4)) else 0)"),
    forms("recursion calls", "streak(mod({number}, 3))", ways=3),
    forms("endless calls", "sum(roll {d2!|d3rr1|d3!>=3kh1|d2!cs2})", "persist()", ways=2, weight=3),
    forms(
        "endless", "sum(roll {d3!!|2d3!!kh1|d3!!cs>=5})", "sum(roll d(3)!>=({hole} + 3))", ways=3, weight=3
    ),
    forms("odd_dice", "sum(roll just({odd_dice}))", "floor(2 * average({odd_dice}))", ways=4, weight=2),
    *SYMBOL_NUMBERS,
]

FLAG = [
    leaves("", "({number} {>|<|>=|<=|==|!=|!=|>=} {number})", "(mod(log, 3) != 0)", weight=4),
    leaves("", "true", "false", "alert", "(not alert)"),
    leaves("", "(roll d2 == {1|2})", ways=2, weight=2),
    forms("", "({number} {>|<|>=|<=|==|!=|is|is not} {leaf number})", weight=3),
    forms("", "({flag} {and|or} {flag})", "(not {flag})", "({flag} {==|!=} {flag})", weight=3),
    forms("", "({unit} {==|!=} {unit})", "({unit} {in|not in} {units})", "({flag} if {flag} else {flag})"),
    forms("fractions", "({fraction} {<|>=|==} {fraction})", "({fraction} > {number})", weight=2),
    forms("text", "({text} {==|!=} {text})", '({unit}.name == "ann")'),
    forms("enums", "({spot} {==|!=|<|>=|is} {spot})", "({spot} in {spots})", "({per} == {per})", weight=2),
    forms("lists", "{flag_fold}", "{flag_fold}", "({numbers} {==|!=|<} {numbers})", weight=3),
    forms("pools", "{flag_fold}", "({pool} {>|==} {number})", "({pool} == [1, 2])", weight=3),
    forms("dice", "({dice} {==|!=} {dice})", weight=0.5),
    forms("cards", "({card} {==|<|>=} {card})", "({card} {in|not in} {cards})", weight=2),
    forms("records", "({kit} {==|!=|<} {kit})"),
    forms(
        "optionals",
        "({maybe} {==|!=} none)",
        "({maybe} {==|!=} {number})",
        "({same maybe} != none and {same maybe} > {pure number})",
        "({same maybe} == none or {same maybe} <= {pure number})",
        "({maybe_unit} == {unit})",
        weight=3,
    ),
    forms("subkinds", "({unit} {is|is not} {hero|Extra|Chief})", "({maybe_unit} is hero)", weight=2),
    forms("items subkinds", "({item} {is|is not} {gem|Axe})"),
]

EXPRESSIONS = {
    "number": NUMBER,
    "flag": FLAG,
    **{f"{sort}_measure": [forms("", *templates)] for sort, templates in MEASURES.items()},
    "slot": [forms("", "{1|2}", "mod({number}, 2) + 1"), forms("", "roll d2", ways=2)],
    "fraction": [
        leaves("", "ratio", "({number} / {2|3|-4})", weight=2),
        forms("", "({fraction} {+|-|*} {leaf fraction})", "({number} - {fraction})", "(-{fraction})"),
        forms("", "abs({fraction})", "{max|min}({fraction}, {number})", "sum([{fraction}, {number}])"),
        forms("", "({number} / {same fraction} if {same fraction} != 0 else ratio)"),
        forms("dice", "average({dice})"),
    ],
    "text": [
        leaves("", "{unit}.name", "{unit}.name", "story"),
        leaves("text", '"a"', '""', r'"\{b"'),
        forms("text", '"{{quoted shown}}"', '"{{quoted shown}} and {{quoted shown}}."', weight=4),
        forms("", "({text} if {flag} else {text})"),
    ],
    "shown": [
        forms("", "{units}"),
        *(forms(needs, f"{{{sort}}}") for sort, (_, needs) in SORTS.items() if sort != "text"),
    ],
    "spot": [
        leaves("", "{low|mid|high|spot.low}", "{unit}.stance", weight=3),
        leaves("tables", "(roll zone)", ways=3),
        forms("", "({spot} if {flag} else {spot})", "{max|min}({spot}, {spot})"),
        forms("", "({first|last|max}({spots}) otherwise mid)"),
        forms("tables", "zone[mod({number}, 3) + 1]"),
        forms("", "(draw from [low, high])", ways=2),
    ],
    "spots": [
        leaves("", "(every spot)", "[{spot}, {spot}]"),
        forms("", "[$spot in every spot where {flag $spot}]", "[$spot in {spots} sorted by {number $spot}]"),
    ],
    "per": [leaves("", "{unit}.guard", "walls"), forms("records", "{kit}.wear")],
    "kit": [
        leaves("", "{unit}.gear", "store", weight=2),
        forms("", "kit({number})", "kit(slots = [{number}, {number}], size = {number})"),
        forms("", "kit(1, [2, 3], {card}, {number})", "({kit} if {flag} else {kit})"),
    ],
    "unit": [
        forms("named_unit", "({unit} if {flag} else {unit})", "({first|last}({units}) otherwise {unit})"),
        forms("named_unit optionals", "({maybe_unit} otherwise {unit})"),
        forms("named_unit making effect calls", "recruit()", weight=0.5),
    ],
    "units": [
        leaves("", "(every unit)", "[{unit}, {unit}]"),
        forms("", "[$unit in {units} where {flag $unit}]", "[$unit in {units} sorted by {number $unit}]"),
        forms("lists", "({units} {+|-} {unit})", "distinct({units})"),
    ],
    "item": [
        leaves("", "{unit}.hands[1]", weight=2),
        forms("", "(last({unit}.hands) otherwise {item})", "({unit}.belt otherwise {item})"),
    ],
    "maybe": [
        leaves("", "{unit}.save", "spare", weight=2),
        forms("", "({number} if {flag} else none)", "(none if {flag} else {number})"),
        forms("lists", "{first|last|max|min}({numbers})", "position({number}, {entries})"),
    ],
    "maybe_unit": [
        leaves("", "{unit}.friend"),
        forms("", "first({units})", "({unit} if {flag} else none)"),
    ],
    "maybe_dice": [leaves("", "{unit}.boon"), forms("", "({dice} if {flag} else none)")],
    "maybe_numbers": [leaves("", "{unit}.extras"), forms("", "({numbers} if {flag} else none)")],
    "maybe_card": [
        leaves("", "{unit}.trump"),
        forms("", "{first|max|min}({cards})", "({card} if {flag} else none)"),
    ],
}
