"""Small random programs that pass the check. Chance is kept tiny, so that every path can be replayed.

Each program switches on a random few of the features, so that those few meet each other often (swarm
testing). To generate a new construct, add its forms to a table in `generator/`; `generator/writer.py`
explains the templates.
"""

from dataclasses import replace

from generated.generator import displays, durations, library, menus, risks, routines, tags
from generated.generator.expressions import EXPRESSIONS
from generated.generator.lots import LOTS
from generated.generator.rules import Rulebook
from generated.generator.statements import STATEMENTS
from generated.generator.symbols import SYMBOLS
from generated.generator.writer import Scope, Writer, forms, indented

FEATURES = {
    **dict.fromkeys(("fractions", "text", "enums", "records", "tables", "cards", "dice"), 0.16),
    **dict.fromkeys(("lists", "optionals", "pools", "items", "choices", "loops"), 0.27),
    **dict.fromkeys(("subkinds", "making", "settings", "order", "recursion", "amendments"), 0.13),
    **dict.fromkeys(("functions", "procedures", "deeds", "menus", "roles", "action_tags"), 0.25),
    **dict.fromkeys(("requirements", "clean_up", "cancels", "named_rules", "ignoring"), 0.3),
    **dict.fromkeys(("auras", "granting", "returning"), 0.25),
    **dict.fromkeys(("durations", "odd_dice"), 0.18),
    **dict.fromkeys(("several_kinds", "symbols"), 0.1),
    "overruling": 0.22,
    **dict.fromkeys(("giving", "tag_state", "stacking", "aliases", "rerolls"), 0.45),
    "tags": 0.85,
    "endless": 0.03,
}
"""The share of programs that have each."""

COMPANIONS = {"several_kinds": ["items"], "durations": ["giving"], "odd_dice": ["dice", "pools"]}
"""What a feature is of no use without."""

GRAMMAR = {
    **EXPRESSIONS,
    **LOTS,
    **STATEMENTS,
    **SYMBOLS,
    "note": [forms("", "{leaf number}"), forms("tags", "(1 if {probe} else 0) + {leaf number}", weight=1.5)],
    "refusal": [forms("", '"No."', '"Not { who }."')],
    "maybe_item": [forms("", "{unit}.belt", "({item} if {flag} else none)")],
}

SPARE_ITEMS = ["belt = Axe", "relic = Axe", "worn[mid] = [Axe]", "mount = none"]

STATES = {
    "tally": "tally",
    "alert": "alert",
    "ratio": "ratio",
    "story": "story",
    "spare": "spare otherwise 9",
}
STATES |= {name: f'"{{{name}}}"' for name in ("trail", "walls", "store", "pile", "pack")}
"""How each piece of the library's state is reported."""


def program(seed):
    """The top-level declarations of a program, one of which is the scenario Trial."""
    writer = Writer(seed, GRAMMAR)
    features = [name for name, share in FEATURES.items() if writer.often(share)]
    features += [other for name in features for other in COMPANIONS.get(name, ())]
    features += ["menus"] * ("granting" in features and writer.often(0.6))
    if seed % 5 == 0:
        features.append(risks.NAMES[seed // 5 % len(risks.NAMES)])
        risks.take(writer, features[-1])
    scope = outside = Scope(frozenset([*features, "asking", "braces", "effect", "calls"]))
    planned_tags = tags.plan(writer, features)
    planned = routines.plan(writer, features, planned_tags)
    events = [each.name for each in planned if each.form != "function"]
    durations.teach(writer, events)

    declarations = durations.declarations(writer, scope, events)
    for routine in planned:
        writer.bits = writer.one(1, 2, 3) if routine is planned[-1] else writer.one(0, 1, 2)
        text = routines.declare(writer, routine, scope, planned_tags)
        declarations += [] if routine.tag else [text]
        scope = scope.allowing(routine.name)
    writer.bits = writer.one(0, 1.5, 3)
    declarations += Rulebook(writer, outside, planned, planned_tags).declarations()
    menus.teach(writer, planned, planned_tags)
    writer.bits = writer.one(2, 3, 5)
    scenario = _scenario(writer, scope.allowing("scenario"), planned, "\n".join(declarations))
    writer.bits = 0
    declarations += [*(displays.declarations(writer, outside, planned) if seed % 3 == 1 else ()), scenario]
    plain = Scope(frozenset(["effect", *{"stacking", "amendments"}.intersection(features)]), depth=1)
    return [*library.needed_by(declarations, writer, plain), *declarations]


def _scenario(writer, scope, planned, rest):
    lines = []
    if "settings" in scope.allows:
        lines.append(writer.fill('input start{|: number} = {1|2} "Where it starts."', scope))
        scope = scope.seeing("number", "start")
    for name in ("ann", "bob"):
        lines.append(f"let {name}: unit = {_fighter(writer, scope)}")
    scope = scope.seeing("unit", "bob", "ann")
    start = scope = replace(scope, blocks=2)
    if writer.often(0.5):  # What comes before the first roll is worked out once, ahead of all runs.
        lines.append(writer.fill("{tally|ann.hurt|bob.hurt|log} += roll d{2|3}", scope))

    sorts = [f"{each.name}_line" for each in planned if each.form != "action kind"]
    sorts += [writer.one(*sorts)] * writer.often(0.4) + ["line"] * writer.one(1, 2, 2)
    sorts += ["menu_line"] * ("menus" in scope.allows) + ["risky_line"] * writer.often(0.7)
    sorts += ["regift"] * ({"giving", "tag_state"} <= scope.allows and writer.often(0.5))
    sorts += ["countdown"] * ("durations" in scope.allows) + ["invoke_line"]
    writer.random.shuffle(sorts)
    gifts = ["first_gift", "first_gift", *["gift"] * writer.one(1, 2) * ("giving" in scope.allows)]
    for sort in gifts + sorts:
        if sort in writer.grammar:
            line, scope = writer.line(scope, sort)
            lines.append(line)
            if "giving" in scope.allows and "probe" in writer.grammar and sort in sorts and writer.often(0.4):
                lines.append(writer.fill("log = mod(log * 7 + (1 if {probe} else 0), 1009)", scope))
    lines += writer.notes(scope.names[len(start.names) :], scope)
    return indented("scenario Trial", lines + _reports(writer, scope, "\n".join([rest, *lines])))


def _fighter(writer, scope):
    def carried(kind, *numbers):
        number = writer.one(*numbers) if f"{kind}_tag" in writer.grammar else 0
        return f"tags = [{', '.join([f'{{{kind}_tag}}'] * number)}]"

    parts = [carried("unit", 1, 2, 2, 3)]
    if "items" in scope.allows:
        socket = f", socket = (gem with {carried('item', 1)})" * writer.often(0.3)
        held = [f"(item with {carried('item', 1, 2)}{socket})", *["Axe"] * writer.often(0.3)]
        parts += [f"hands = [{', '.join(held)}]", *[writer.one(*SPARE_ITEMS)] * writer.often(0.4)]
    if writer.often(0.5):
        parts.append("hurt = {leaf number}")
    bases = [
        "unit",
        *["Extra"] * ("making" in scope.allows),
        *["hero", "Chief"] * ("subkinds" in scope.allows),
    ]
    return writer.fill(f"{writer.one(*bases)} with {', '.join(parts)}", scope)


def _reports(writer, scope, text):
    """Most programs report all that they touch. Some report little, so that exact odds can drop the rest."""
    words = set(library.WORD.findall(text))
    shown = [f"{{ann.{name}}} {{bob.{name}}}" for name in library.KINDS["unit"] if name in words]
    values = ["log", "ann.hurt - 3 * bob.hurt", *(value for name, value in STATES.items() if name in words)]
    values += [f'"{" ".join(shown)}"'] * bool(shown)
    last = ["{number}", "{flag}", "{unit}", *["{spot}"] * ("enums" in scope.allows)]
    last += ["{probe}"] * 3 * ("probe" in writer.grammar)
    values.append(writer.fill(writer.one(*last), replace(scope, depth=1)))
    if writer.often(0.25):
        values = writer.random.sample(values, writer.one(1, 2))
    return [f"report result{at} = {value}" for at, value in enumerate(values, 1)]
