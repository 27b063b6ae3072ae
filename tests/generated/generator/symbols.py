"""The forms of a game's own dice whose faces are an enum's members or records. The records are also cards."""

from generated.generator.writer import forms, leaves


def _of(face, roll, one, other, written):
    """All that works alike on both. `one` and `other` are named dice, and `written` is one written out."""
    dice, pool = f"{{{face}_dice}}", f"{{{face}_pool}}"
    several = f"2d{{ {one} }}{{||kh1|kl1}}", f"({{hole}})d{{ {other} }}", f"d{{ {written} }}"
    return {
        f"{face}_dice": [
            leaves("", one, other, f"{{unit}}.{face}_die", weight=2),
            leaves("braces", *several),
            forms("", f"({dice} + {{leaf {face}_dice}})", f"({dice} if {{flag}} else {dice})"),
        ],
        f"{face}_pool": [
            leaves("", f"{{unit}}.{face}_faces", weight=0.3),
            leaves("", f"({roll}({one}))", f"({roll}({other}))", ways=3),
            leaves("", f"({roll}({{leaf {face}_dice}}))", f"({roll}({one} + {other}))", ways=6, weight=2),
            forms("", f"{{highest|lowest}}({pool}, {{few}})", f"({pool} + {pool})"),
        ],
        f"{face}_dice_place": [leaves("effect", f"{{unit}}.{face}_die")],
        f"{face}_pool_place": [leaves("effect", f"{{unit}}.{face}_faces", weight=0.5)],
    }


SYMBOLS = {
    **_of("spot", "roll ", "omen", "sign", "low, high"),
    **_of("card", "roll just_cards", "fate", "luck_die", "card(1), card(2, 2)"),
}

SYMBOL_NUMBERS = [
    forms("symbols", "{spot_pool}[{spot}]", "sum({spot_pool})[{low|high}]", "count({spot_pool})", weight=3),
    forms("symbols", "{card_pool}.{rank|suit}", "sum({card_pool}).{rank|suit}", weight=3),
    forms("symbols", "({max|min}({card_pool}) otherwise card(0, 0)).{rank|suit}"),
]

SYMBOL_LINES = [
    forms(
        "symbols", "{spot_dice_place} {=|+=} {leaf spot_dice}", "{card_dice_place} {=|+=} {leaf card_dice}"
    ),
    forms("symbols", "{spot_pool_place} {=|+=} {spot_pool}", "{card_pool_place} {=|+=} {card_pool}"),
    forms(
        "symbols",
        "{rerolling} {|1 of }{spot_pool_place} showing {low|low or high}{| again}",
        "{rerolling} {|1 of }{card_pool_place} showing card(1, {1|2}){| again}",
        "{rerolling} {1 of|all} {spot_pool_place}",
        "{rerolling} {1 of|all} {card_pool_place}",
        ways=3,
        weight=3,
    ),
    forms(
        "symbols effect",
        "{removing} {|1 of }{spot_pool_place} showing {pure spot}",
        "{removing} 1 of {card_pool_place}",
        weight=2,
    ),
]
