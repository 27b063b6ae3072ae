"""The forms of the lines that play, and of the places that they change."""

from generated.generator.expressions import SORTS
from generated.generator.symbols import SYMBOL_LINES
from generated.generator.writer import forms, leaves

CHANGES = [
    forms("effect", "log = mod(log * 7 + {number}, 1009)", weight=4),
    forms("", "{number_place} {+=|+=|-=|=} {number}", weight=5),
    forms("", "{number_place} *= {2|-1}", "{number_place} /= {2|-3} rounded {down|up}", weight=0.7),
    forms("", "{flag_place} = {flag}", "{unit_place} = {unit}"),
    forms("fractions", "{fraction_place} {+=|-=|=} {fraction}", "{fraction_place} {*=|/=} {2|3}", weight=2),
    forms("fractions", "{number_place} *= {leaf fraction} rounded {down|up}"),
    forms("text effect", 'say "{{quoted shown}}, {{quoted text}}"', 'say "Hello."', weight=1.5),
    forms("text", "{text_place} = {text}", weight=1.5),
    forms("enums", "{spot_place} = {spot}", "{per_place} = {per}", "{per_place} = {number}", weight=1.5),
    forms("lists", "{numbers_place} {+=|-=} {number}", "{numbers_place} {+=|-=|=} {numbers}", weight=2),
    forms("lists", "if count({same numbers_place}) > 1: {same numbers_place}[{1|2}] += {pure number}"),
    forms("dice", "{dice_place} {=|+=|-=} {leaf dice}", "{dice_place} {+=|-=} {number}", "{dice_place} *= 2"),
    forms("pools", "{pool_place} {=|+=} {pool}", "{pool_place} {+=|-=|=} {number}", weight=2),
    forms("pools", "{number_place} {=|+=} {pool}", "{numbers_place} = {pool}"),
    forms("cards", "{cards_place} {=|+=|-=} {cards}", "{card_place} = {card}", "{cards_place} += {card}"),
    forms("cards effect", "pack {+=|-=|=} {cards}", "pack {+=|-=} {card}", "pile {+=|-=} {number}"),
    forms("records", "{kit_place} = {kit}", "{kit_place}.slots[{slot}] {+=|=} {number}", weight=2),
    forms("optionals", "{maybe_place} = {maybe}", "{maybe_place} = {none|2}", "{maybe_unit_place} = {unit}"),
    forms("optionals", "if {same maybe_place} != none: {same maybe_place} += {pure number}"),
    forms("optionals dice", "{maybe_dice_place} = {maybe_dice}", "{maybe_dice_place} = {none|d2}"),
    forms("optionals lists", "{maybe_numbers_place} = {maybe_numbers}", "{maybe_numbers_place} = {none|[]}"),
    forms("optionals cards", "{maybe_card_place} = {maybe_card}", weight=0.5),
    forms("items effect", "{unit}.hands {=|+=} [{item}]", "{unit}.belt = {item}", "{unit}.belt = none"),
    forms("items effect", "{unit}.relic = {item}", "{unit}.worn[{spot}] += {item}", "{unit}.mount = none"),
    forms("subkinds effect", "if {same unit} is hero: {same unit}.fame += {pure number}"),
    forms("settings scenario", "level {=|+=} {number}"),
    forms("", "expect {same number} == {same number}", weight=0.2),
]

NAMES = [
    *(
        forms(needs, f"let ${sort}: {written} = {{{sort}}}", weight=2 if sort in ("number", "pool") else 0.6)
        for sort, (written, needs) in SORTS.items()
    ),
    forms("", "let $number = {number}", "let $flag = {flag}"),
    forms("pools", "let $pool = {pool}", weight=2),
    forms("making effect", "let $unit: unit = {new_unit}", weight=2),
    forms("making items effect", "{unit}.hands += {new_item}", "let $item: item = {new_item}"),
    forms(
        "cards",
        "let $deck: deck of number = [{number}, 1, 2]\nlet $number = draw from $deck\n"
        "let $numbers: list of number = $deck",
        ways=3,
    ),
]

BRANCHES = [
    forms("block", "if {flag}:\n    {block}", "if {flag}:\n    {block}\nelse:\n    {block}", weight=3),
    forms("block", "if {flag}:\n    {block}\nelse if {flag}:\n    {block}\nelse:\n    {block}", weight=0.4),
    forms(
        "block optionals",
        "if {same maybe} != none:\n    let $number: number = {same maybe}\n    {block $number}",
        "if {same maybe_unit} != none:\n    let $unit: unit = {same maybe_unit}\n    {block $unit}",
    ),
    forms(
        "optionals dice", "if {flag} and {same maybe_dice} != none: tally += roll {same maybe_dice}", ways=2
    ),
    forms("cancels cancel effect", "if {flag}: cancel", weight=2.5),
    forms("stop", "if {flag}: stop", weight=4),
    forms("return", "if {flag}: return {number}", weight=4),
    forms("early_return effect", "if {flag}: return{answer}", weight=9),
    forms(
        "early_return effect block",
        "for $number in {entries}:\n    {loop block $number}\n    if {flag $number}: return{answer $number}",
        "if {flag}:\n    {block}\nelse:\n    return{answer}",
        weight=4,
    ),
    forms("own_copy giving effect", "take this tag", "if {flag}: take this tag", weight=5),
]

LOOPS = [
    forms(
        "block loops",
        "repeat {few} times:\n    {loop block}",
        "for $number in {entries}:\n    {loop block $number}",
        "for $number in {entries} where {flag $number} sorted by {number $number}:\n    {loop block $number}",
        "for $unit in {units}:\n    {loop block $unit}",
        "for $unit in every unit where {flag $unit}:\n    {loop block $unit}",
        "let $turns = 0\nwhile $turns < 2 and {flag}:\n    $turns += 1\n    {loop block}",
        weight=5,
    ),
    forms("block loops enums", "for $spot in {spots} sorted by {number $spot}:\n    {loop block $spot}"),
    forms("block loops cards", "for $card in {cards}:\n    {loop block $card}"),
    forms("loops", "repeat {2|3} times: {leaf number_place} {+=|-=} roll d2", ways=6),
    forms("endless", "while roll d2 == 1: {leaf number_place} += 1", ways=2, weight=6),
    # What is known before this loop takes many turns to be lost.
    forms(
        "loops",
        "let $number = 0\nlet $number2 = 0\nlet $number3 = 0\nlet $number4 = 0\nrepeat 5 + {few} times:\n"
        "    $number = $number2\n    $number2 = $number3\n    $number3 = $number4\n"
        "    $number4 += {pure number}",
        weight=0.5,
    ),
]

REROLLS = [
    forms(
        "pools rerolls",
        "{rerolling} {pool_place} showing {1|2|1 to 2|1 or 3}",
        "{rerolling} {pool_place} showing {pure number}",
        "{rerolling} {1|2} of {pool_place}{| showing 1}",
        "{rerolling} ({few}) of {pool_place}",
        "{rerolling} all {pool_place}",
        "{rerolling} {|1 of }{pool_place} showing {1|1 to 2} again",
        "{rerolling} {1 of|all} {pool_place} again",
        "{rerolling} {|1 of }{pool_place} showing {7|4} repeatedly",
        ways=2,
        weight=8,
    ),
    forms(
        "pools rerolls effect",
        "{removing} {|1 of }{pool_place} showing {1|2|1 or 3}",
        "{removing} ({few}) of {pool_place}",
        "{removing} 1 of {same pool_place} showing max({same pool_place})",
        weight=5,
    ),
    forms(
        "pools rerolls",
        "let $pool = roll {d2|d3|2d2}\n{rerolling} {1 of|all} $pool\n"
        "{rerolling} $pool showing {1|1 or 2}{| again}",
        ways=10,
        weight=2,
    ),
]

CHOICES = [
    forms(
        "choices effect",
        "{unit} chooses $number from [{number}, 2, 3]{by_number}",
        "{unit} may choose $maybe from {entries}{by_number}",
        "{unit} chooses {some|order|up to 1|up to 2} $numbers from {entries}{by_number}",
        "{unit} chooses up to (mod(tally,3)) $numbers from {entries}{by_number}",
        "{unit} chooses $unit from every unit by {pure number}{| - option.hurt| + option.hurt}",
        "{unit} may choose $maybe_unit from {units}{| by option.hurt}",
        "{unit} chooses {some|order} $units from {units}{| by 2 - option.hurt}",
        weight=5,
    ),
    forms("choices enums effect", "{unit} chooses $spot from every spot{| by option == mid}"),
    forms("choices cards effect", "{unit} may choose $maybe_card from {cards}{| by option.rank}"),
    forms(
        "choices block effect",
        "{unit} may $venture by {pure number}:\n    {block}",
        "{unit} may $venture by {pure flag}:\n    {block}\nelse:\n    {block}",
        "{unit} may $venture:\n    {block}",
        weight=2,
    ),
    forms("choices block rule effect", "{unit} may:\n    {block}"),
]

STATEMENTS = {
    "line": [*CHANGES, *NAMES, *BRANCHES, *LOOPS, *REROLLS, *CHOICES, *SYMBOL_LINES],
    "rerolling": [forms("", "reroll"), forms("choices", "{leaf unit} may reroll", weight=2)],
    "removing": [forms("", "remove"), forms("choices", "{leaf unit} may remove", weight=2)],
    "by_number": [
        forms("", "", " by {option|-option|option > 1|option / 2}", " by mod(option + {pure number}, 3)"),
    ],
    "new_unit": [
        forms("", "unit", "Extra", "Extra with hurt = {number}", 'unit with name = "cat", luck = {number}'),
        forms("subkinds", "Chief", "hero with fame = {number}, hurt = {number}"),
        forms("enums", "Extra with guard[{spot}] = {number}", "unit with guard = {number}, guard[low] = 2"),
    ],
    "new_item": [forms("", "Axe", "(item with power = {number})"), forms("subkinds", "(gem with power = 3)")],
    "number_place": [
        leaves("effect", "tally", "{unit}.hurt", "{unit}.hurt", weight=5),
        leaves("effect items", "{item}.power"),
        forms("enums", "{per_place}[{spot}]", weight=2),
        forms("records", "{kit_place}.{size|best.rank}", "{kit_place}.wear[{spot}]", weight=3),
        forms("cards", "{card_place}.rank", weight=0.5),
    ],
    "flag_place": [leaves("effect", "alert")],
    "fraction_place": [leaves("effect", "ratio")],
    "text_place": [leaves("effect", "story", "story", "{unit}.name")],
    "spot_place": [leaves("effect", "{unit}.stance")],
    "per_place": [leaves("effect", "{unit}.guard", "walls", weight=3)],
    "numbers_place": [leaves("effect", "{unit}.marks", "trail", weight=3)],
    "dice_place": [leaves("effect", "{unit}.die")],
    "pool_place": [leaves("effect", "{unit}.kept", weight=0.5)],
    "cards_place": [leaves("effect", "{unit}.shown")],
    "kit_place": [leaves("effect", "{unit}.gear", "store", weight=3)],
    "maybe_place": [leaves("effect", "{unit}.save", "spare", weight=2)],
    "maybe_unit_place": [leaves("effect", "{unit}.friend")],
    "maybe_dice_place": [leaves("effect", "{unit}.boon")],
    "maybe_numbers_place": [leaves("effect", "{unit}.extras")],
    "maybe_card_place": [leaves("effect", "{unit}.trump")],
}
