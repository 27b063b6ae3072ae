"""The declarations that forms refer to. A program gets only those that it names, and only those fields."""

import re

from generated.generator.writer import indented

DECLARATIONS = {
    "log": "state log = 1",
    "tally": "state tally = {0|1|2}",
    "alert": "state alert = {true|false}",
    "ratio": "state ratio: fraction = {0|1 / 2|2 / 3}",
    "story": 'state story = "a" "What was last told."',
    "spare": "state spare: number or none = {none|none|2}",
    "trail": "state trail: list of number = {[]|[3, 1]|1 to 2}",
    "walls": "state walls: number per spot = {0|2}",
    "store": "state store = kit({1|2})",
    "pile": "state pile: deck of number = {[1, 2, 2]|[3, 1, 2]|[2, 2, 1, 1]}",
    "pack": "state pack: deck of card = [card(2, 1), card(1, 2), card({1|2}, 1)]",
    "level": "setting level{|: number} = {1|2}",
    "spot": ["enum spot: low, mid, high", "enum spot:\n    low, mid\n\nextend enum spot: high"],
    "card": "record card:\n    rank: number\n    suit: number = 1",
    "kit": "record kit:\n    size: number\n    slots: list of number = [1, 2]\n    best: card = card(2)\n"
    "    wear: number per spot = 0",
    "zone": "table zone by d3:\n    1: low\n    {2 to 3|2, 3}: {mid|high}",
    "prize": [
        "table prize by d3 gives number:\n    1, 3: {2|tally}\n    2: 5",
        "table prize by d3:\n    1: 4\n    2 or more: 1",
    ],
    "cover": "table cover by spot gives number:\n    low, high: 1\n    mid: {3|tally + 1}",
    "bonus": [
        "table bonus by number:\n    -1 or less: -1\n    0 to +1: 2\n    2 or more: 3",
        "table bonus by number:\n    1 or less: 1\n    3 or more: 3\n\nextend table bonus:\n    2: 7",
    ],
    "narrow": "table narrow by number gives number:\n    1: 3\n    2: 1",
    "just": "function just(these: dice) = these",
    "just_cards": "function just_cards(these: dice of card) = these",
    "gap": "function gap(early: number, late: number = 1) = early - 2 * late",
    "triangle": "function triangle(n: number) gives number:\n    if n <= 0: return 0\n"
    "    return n + triangle(n - 1)",
    "even": "function even(n: number) gives yes/no = n == 0 or odd(n - 1)",
    "odd": "function odd(n: number) gives yes/no = n != 0 and even(n - 1)",
    "bump": "procedure bump() gives number:\n    tally += 1\n    log = mod(log * 7 + 1, 1009)\n"
    "    return mod(tally, 3)",
    "wound": "procedure wound(victim: unit) gives number:\n    victim.hurt += 1\n    return victim.hurt",
    "streak": "procedure streak(n: number) gives number:\n    tally += n\n"
    "    return 1 + streak(n - 1) if n > 0 and roll d2 == 2 else {0|tally}",
    "dive": "procedure dive(n: number) gives number:\n    return dive(n - 1) if n > 0 else tally",
    "persist": "procedure persist() gives number:\n    return 1 + persist() if roll d3 == 1 else 0",
    "throw": "procedure throw(n: number) gives pool:\n    tally += 1\n    return roll (n)d2",
    "deal": "procedure deal(n: number) gives list of card:\n    return draw (min(n, count(pack))) from pack",
    "recruit": "procedure recruit() gives unit:\n    let made = {Extra|unit}\n    return made",
    "boost": ["die boost: 0, 0, 2", "die boost: -1, 1", 'die boost:\n    "Two lines."\n    3\n    1, 1'],
    "omen": "die omen: {low, high|high, low, low}",
    "sign": "die sign: {mid, high|low, mid, high}",
    "fate": "die fate: card(1, 2), {card(1)|card(2)}",
    "luck_die": "die luck_die:\n    card(2, 1)\n    card(1, {1|2}), card(2, 1)",
    "dawn": "procedure dawn(who: unit)",
    "dusk": ["procedure dusk(who: unit)", "procedure dusk(who: unit):\n    if who.hurt > 1: {cancel|return}"],
    "night": ["procedure night()", "procedure night():\n    tally += 1"],
    "Magic": "tag Magic on tag",
    "Extra": [
        "unit Extra:{unit_tags}\n    hurt = {2|tally}",
        "unit Extra:\n    guard[mid] = 4\n\nextend unit Extra:{unit_tags}\n    hurt = 3",
    ],
    "Squire": "hero Squire:{unit_tags}\n    fame = 2\n    {hurt = 0|guard[low] = 3}",
    "Chief": "hero Chief is Squire:{unit_tags}\n    {fame = 3|guard[high] = 1|guard = 2}",
    "Axe": "item Axe:{item_tags}\n    power = 2",
}

KINDS = {
    "unit": {
        "hurt": "hurt: number{| = 1}",
        "luck": "luck: number = {tally|2|tally + 1|roll d2}",
        "guard": "guard: number per spot{| = 1}",
        "stance": "stance: spot = {low|mid}",
        "marks": "marks: list of number{| = [2, 1]}",
        "die": "die: dice{| = d2| = d2 + 1}",
        "kept": "kept: pool",
        "spot_die": "spot_die: dice of spot = omen",
        "spot_faces": "spot_faces: pool of spot",
        "card_die": "card_die: dice of card = fate",
        "card_faces": "card_faces: pool of card",
        "shown": "shown: list of card{| = [card(1, 2)]}",
        "gear": "gear: kit = kit(1)",
        "friend": "friend: unit or none",
        "save": "save: number or none{| = 2}",
        "boon": "boon: dice or none{|| = d2}",
        "extras": "extras: (list of number) or none{|| = [1, 2]}",
        "trump": "trump: card or none{| = card(2, 2)}",
        "hands": "active hands: list of item = [Axe]",
        "belt": "active belt: item or none",
        "relic": "active relic: item = Axe",
        "worn": "active worn: (list of item) per spot",
        "mount": "active mount: beast or none = (beast with legs = 4)",
    },
    "hero is unit": {
        "fame": "fame: number = 1",
        "hurt": "hurt = 2",
        "item": "active charm: item or none = Axe",
    },
    "beast": {"legs": "legs: number"},
    "item": {"power": "power: number = 1", "socket": "active socket: gem or none"},
    "gem is item": {"power": "power = 4"},
}

IMPLIED = {"low": "spot", "mid": "spot", "high": "spot", "item": "hands", "unit": "hurt"}
WORD = re.compile(r"[A-Za-z_]+")


def needed_by(declarations, writer, scope):
    """The library's part of a program."""
    kinds = {head.split()[0]: head for head in KINDS}
    found, fields = [], {head: [] for head in KINDS}
    words = dict.fromkeys(WORD.findall("\n".join(declarations)))
    pending = list(words)
    for word in pending:
        texts = [IMPLIED.get(word, ""), kinds.get(word, "")]
        if template := DECLARATIONS.get(word):
            texts.append(writer.fill(writer.one(*template) if type(template) is list else template, scope))
            found += texts[-1].split("\n\n")
        for head, lines in KINDS.items():
            if word in lines:
                texts.append(writer.fill(lines[word], scope))
                fields[head].append(texts[-1])
        new = dict.fromkeys(each for each in WORD.findall("\n".join(texts)) if each not in words)
        words |= new
        pending += new
    for name, head in kinds.items():
        if name in words:
            found += _kind(name, head, fields[head], writer, scope)
    return found


def _kind(name, head, lines, writer, scope):
    if name in ("hero", "gem"):
        lines = [*lines, *writer.write(f"{name}_tags", scope).split("\n    ")[1:]]
    if "stacking" in scope.allows and writer.often(0.3):
        lines = [writer.fill("stacks {once|highest|once per argument}", scope), *lines]
    if "amendments" in scope.allows and len(lines) > 1:
        return [indented(f"kind {head}", lines[:-1]), indented(f"extend kind {name}", lines[-1:])]
    return [indented(f"kind {head}", lines) if lines else f"kind {head}"]
