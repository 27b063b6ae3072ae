"""Writes tags, named rules and tactics, whose rules attach to the places that the routines recorded."""

import re
from dataclasses import replace
from itertools import pairwise

from generated.generator.routines import CHOICE, noted_block, supplying
from generated.generator.writer import indented, sort_of

BOUNDS = "is {at least|at most|at least|at most|always}"
MODIFIERS = {
    "number": [
        *["{+=|-=} {number}"] * 3,
        *[f"{BOUNDS} {{number}}"] * 2,
        "*= {2|3|-1}",
        "/= {2|3} rounded {down|up}",
        "*= {3|1} / 2 rounded {down|up}",
    ],
    "fraction": ["{+=|-=} {fraction}", "{*=|/=} {2|3}", f"{BOUNDS} {{fraction}}"],
    "spot": [f"{BOUNDS} {{spot}}"],
    "dice": ["{+=|-=} {number}", "{+=|-=} {leaf dice}", "*= 2"],
    "pool": ["+= {pool}", "{+=|-=} {number}"],
    "spot_dice": ["+= {leaf spot_dice}", "*= 2"],
    "card_dice": ["+= {leaf card_dice}", "*= 2"],
    "spot_pool": ["+= {spot_pool}"],
    "card_pool": ["+= {card_pool}"],
    "numbers": ["{+=|-=} {numbers}", "{+=|-=} {number}"],
    "cards": ["{+=|-=} {cards}", "+= {card}"],
    "per": ["[{pure spot}] {+=|-=|*=|is at least|is at most} {leaf number}"],
}
OPTIONS = {"number": "number", "numbers": "number", "maybe": "number", "spot": "spot", "maybe_card": "card"}
OPTIONS |= dict.fromkeys(("unit", "units", "maybe_unit"), "unit")
"""The sort of `option`, by the sort of a choice's name."""


class Rulebook:
    def __init__(self, writer, scope, routines, tags):
        self.writer, self.scope, self.routines, self.tags = writer, scope, routines, tags
        self.features = scope.allows
        self.hooked = {}
        """The routines that each tag or rule has a rule on."""
        self.contested = []
        """Places that some rule already has. Others crowd there, since order only shows in a crowd."""
        self.choosers = []

    def declarations(self):
        writer = self.writer
        owners = [(tag.name, tag) for tag in self.tags]
        if not owners or "named_rules" in self.features:
            owners += [("Weather", None), ("`Lay of the land`", None)][: writer.one(1, 1, 2)]
        bits, bodies = writer.bits, {}
        for name, tag in owners:
            writer.bits = bits / len(owners) + 0.5
            bodies[name] = self._lines(name, tag)
        self._rank(bodies)
        found = []
        for name, tag in owners:
            found += self._amended(tag.head if tag else f"rule {name}", name, bodies[name])
        if "choices" in self.features or "menus" in self.features:
            lines = [self._preference(None) for _ in range(writer.one(1, 2))]
            found.append(indented("tactic Eager", lines))
        return found

    def _lines(self, name, tag):
        writer = self.writer
        lines = self._description(tag) if tag else []
        self.hooked[name] = []
        rules = [self._rule(name, tag) for _ in range(writer.one(1, 2, 2))]
        if any(CHOICE.search(rule) or re.search(r" may\b", rule) for rule in rules):
            self.choosers.append(name)
        if tag and tag.on == "unit" and {"choices", "menus"} & self.features and writer.often(0.3):
            rules.append(self._preference(tag))
        for routine in self.routines:
            if tag and routine.tag is tag:
                rules += [self._preference(tag, routine)] * writer.often(0.6)
                rules.insert(writer.one(0, len(rules)), routine.text)
        return lines + rules

    def _description(self, tag):
        writer, lines = self.writer, []
        if "text" in self.features and tag.sorts:
            lines.append('"It is worth {X}."')
        if tag.has_state:
            lines.append(f"uses: number = {writer.one('0', 'X + 1' if 'number' in tag.sorts else '1')}")
        single = ["once", *["highest"] * 2 * (tag.sorts[:1] in [("number",), ("dice",)])]
        if "overruling" in self.features and writer.often(0.7):
            lines.append(f"stacks {writer.one(*single)}")  # Or two copies would clash.
        elif {"stacking", "auras", "granting"} & self.features and (" or " in tag.on or writer.often(0.8)):
            several = "each copy", "each copy, highest first", "once per argument", "once per argument"
            lines.append(f"stacks {writer.one(*several, *single)}")
        if "aliases" in self.features and tag.on_things:
            lines += self._aliases(tag)
        return lines

    def _aliases(self, tag):
        """They point only at earlier tags and ask about none, so that they never go round in a circle."""
        writer = self.writer
        scope = replace(tag.names_in(self.scope.pure().without("asking")), depth=1)
        earlier = [each for each in self.tags[: self.tags.index(tag)] if each.on == tag.on]
        templates = []
        for other in earlier[-1:] if writer.often(0.6) else earlier:
            use = f"{other.name} X" if other.sorts == tag.sorts[:1] != () else other.written
            counts = [f"counts as {use}"] * 2 * (not other.has_giver)
            templates.append(writer.one(*counts, f"ignores {other.name}"))
        is_last = tag is [each for each in self.tags if each.on_things][-1]
        if is_last and writer.often(0.3):
            templates.append("ignores Magic")
        lines = [writer.fill(each + writer.one("", " when {flag}"), scope) for each in templates]
        return lines + ["tags Magic"] * writer.often(0.2 if is_last else 0.5)

    def _place(self, tag):
        routines = self.routines
        if tag and not tag.on_things:
            routines = [each for each in routines if each.form.startswith("action")]
            routines = [each for each in routines if tag.on == "action" or each.kind or each.name == "deed"]
        if self.writer.often(0.4):
            routines = [each for each in routines if tag and each.tag is tag] or routines
        contested = [(routine, site) for routine, site in self.contested if routine in routines]
        if contested and self.writer.often(0.9 if "clash" in self.features else 0.45):
            return self.writer.one(*contested)
        routine = self.writer.one(*routines, routines[-1])
        self.contested.append((routine, self.writer.one(*routine.sites)))
        return self.contested[-1]

    def _subject(self, tag, routine):
        """The `as ROLE` of a rule, if it needs or wants one."""
        if not tag or not tag.on_things:
            return ""
        if "auras" in self.features and self.writer.often(0.6):
            kinds = ["unit"] * 3 + ["hero"] * ("subkinds" in self.features) + ["item"] * (tag.on == "item")
            return f" as any {self.writer.one(*kinds)}"
        has_item = routine.uses_item or (routine.tag and routine.tag.on == "item")
        needed = tag.on not in ("unit", "hero") and not has_item and routine.tag is not tag
        return f" as {self.writer.one(*routine.roles)}" if needed or self.writer.often(0.4) else ""

    def _inside(self, view, tag, role=""):
        scope = replace(view, turns=1.5 if tag else 1).allowing("rule")
        if tag and tag.on_things:
            scope = scope.seeing("item" if role == " as any item" else "unit", "bearer")
        return tag.names_in(scope) if tag else scope

    def _when(self, scope, share=0.4):
        if not self.writer.often(share):
            return ""
        tests = ["{leaf flag}", "{flag}", "{leaf flag} and {leaf flag}", "{number} >= {leaf number}"]
        if "effect" in scope.allows and "stacking" in self.features:
            tests += ["roll d2 == 1", "{leaf flag} and roll d2 == 1", "roll d2 == 1 and {leaf flag}"]
        test = self.writer.one(*tests)
        return self.writer.fill(f" when {test}", scope)

    def _rule(self, name, tag):
        writer = self.writer
        routine, site = self._place(tag)
        role = self._subject(tag, routine)
        ignorable = [other for other, hooked in self.hooked.items() if routine in hooked and other != name]
        self.hooked[name].append(routine)
        if routine.form != "function" and ignorable and "ignoring" in self.features and writer.often(0.5):
            self.hooked[name].pop()
            when = self._when(self._inside(routine.start, tag, role))
            return f"{routine.name} ignores {writer.one(*ignorable)}{role}{when}"
        if routine.refuses and writer.often(0.2):
            scope = self._inside(routine.head, tag, role)
            line = writer.fill(f"{routine.name} requires {{flag}} or {{leaf flag}} else {{refusal}}", scope)
            return f"{line}{role}{self._when(scope)}"
        target = f"{routine.name}.{site.name}".rstrip(".")
        if site.sort == "step":
            return self._around(target, site, role, tag, routine)
        scope = self._inside(site.before, tag, role)
        sets = [f"= {{{site.sort}}}", f"= {{leaf {site.sort}}}"]
        changes = MODIFIERS.get(site.sort, [f"is always {{{site.sort}}}"])
        change = writer.one(*sets if writer.often(self._overruling()) else changes)
        if change in sets and site.sort == "number" and writer.often(0.4):
            change = "= 2"  # Two sets that agree are no clash.
        gap = "" if change.startswith("[") else " "
        return f"{target}{gap}{writer.fill(change, scope)}{role}{self._when(scope)}"

    def _overruling(self):
        """How often a rule is a set or an `instead of`."""
        return 0.8 if "clash" in self.features else 0.4 if "overruling" in self.features else 0.01

    def _around(self, target, site, role, tag, routine):
        writer = self.writer
        timing = writer.one("before", "after", "after")
        if site.name and writer.often(self._overruling()):
            timing = "instead of"
        scope = self._inside(site.after if timing == "after" else site.before, tag, role)
        if "recursion" in self.features and routine.form != "action kind" and writer.often(0.4):
            scope = scope.allowing(routine.name)  # A rule does not fire while it is already running.
        head = f"{timing} {target}{role}{self._when(scope)}"
        if timing == "after" and {"rerolls", "pools"} <= self.features and writer.often(0.7):
            for sort, output in site.outputs[:1]:
                if sort == "pool":
                    return writer.fill(f"{head}: {{rerolling}} {output} showing {{1|2}}", scope)
        lines = noted_block(writer, scope)
        if role.startswith(" as any"):  # This shows whose copies fired, and in what order.
            lines += writer.notes([("thing", "bearer"), ("thing", "this")], scope)
        if tag and tag.sorts and writer.often(0.5):  # This shows which copies fired, and in what order.
            lines += writer.notes([(tag.sorts[0], "X"), *[("number", "uses")] * tag.has_state], scope)
        if tag and tag.has_state and writer.often(0.6):
            lines.append("uses += 1")
        if tag and tag.on_things and "giving" in self.features and writer.often(0.2):
            taken = writer.one(tag.name, writer.fill(tag.written, scope))
            lines.append(writer.one(f"take {taken} from this", "take this tag"))
        if timing == "instead of":
            lines += supplying(writer, site.outputs, scope)
        return indented(head, lines)

    def _preference(self, tag, granted=None):
        writer = self.writer
        targets = [(each.name, each.start) for each in self.routines if each.form.startswith("action")]
        targets *= 2 if "menus" in self.features else 1
        for routine in self.routines:
            for choice in routine.choices:
                option = OPTIONS.get(sort_of(choice))
                view = routine.start.seeing(option, "option", "option") if option else routine.start
                targets += [(f"{routine.name}.{choice}", view)] * 3
                if re.search(rf"\bwho (?:chooses?|may) (?:choose )?{choice}\b", routine.text):
                    targets.append((f"{routine.name}.{choice}", view.seeing("unit", "chooser", "chooser")))
        targets += [(name, self.scope.pure().seeing("unit", "who")) for name in self.choosers] * 3
        target, view = (granted.name, granted.start) if granted else writer.one(*targets)
        role = " as any unit" if tag and "auras" in self.features and writer.often(0.4) else ""
        scope = self._inside(view, tag)
        line = writer.one(f"prefer {target}", f"prefer {target} by {{number}}", f"avoid {target}")
        return writer.fill(line, scope) + role + self._when(scope, 0.6)

    def _rank(self, bodies):
        """Ranks neighbours in a random order, which settles most would-be clashes."""
        writer = self.writer
        order = writer.random.sample(list(bodies), len(bodies))
        share = 0.2 if "clash" in self.features else 0.95 if "overruling" in self.features else 0.3
        for earlier, later in pairwise(order):
            if writer.often(share):
                owner, line = writer.one((later, f"follows {earlier}"), (earlier, f"precedes {later}"))
                bodies[owner].append(line)

    def _amended(self, head, name, lines):
        """The declaration, perhaps as a later pack would leave it."""
        whole = indented(head, lines)
        if "amendments" not in self.features:
            return [whole]
        form = head.split()[0]
        extended = [indented(head, lines[:-1]), indented(f"extend {form} {name}", lines[-1:])]
        return self.writer.one([whole], [whole, f"disable {name}"], *[extended] * 2 * (len(lines) > 1))
