"""Plans a program's tags, and teaches the writer to carry, give, take and ask about them."""

from typing import NamedTuple

from generated.generator.writer import forms, indented, leaves

LETTERS = [
    # what it needs, as declared, the sorts of X and Z, arguments written out, arguments worked out
    ("", "", (), "", ""),
    ("", " X", ("number",), " {1|2|3}", " (mod({number}, 3))"),
    ("", " X", ("number",), " {1|2|-1}", " ({number})"),
    ("", " +X (Z)", ("number", "number"), " {+1|2} ({1|2})", " ({number}) ({number})"),
    ("dice", " X: dice", ("dice",), " {d2|d3|2d2}", " ({dice})"),
    ("enums", " X: spot", ("spot",), " {low|high}", " ({spot})"),
    ("cards", " X: card", ("card",), " (card(1, {1|2}))", " ({card})"),
    ("optionals", " X: yes/no", ("flag",), " {true|false}", " ({flag})"),
]


SORT_OF_KIND = {"unit": "unit", "hero": "unit", "item": "item", "gem": "item", "unit or item": "thing"}


class Tag(NamedTuple):
    name: str
    on: str
    letters: str
    sorts: tuple
    written: str
    """A template of the tag with its arguments."""
    worked_out: str
    has_giver: bool
    has_state: bool

    @property
    def on_things(self):
        return self.on in SORT_OF_KIND

    @property
    def head(self):
        return f"tag {self.name}{self.letters} on {self.on}{' from unit' * self.has_giver}"

    def letters_in(self, scope):
        for letter, sort in zip("XZ", self.sorts, strict=False):
            scope = scope.seeing(sort, letter)
        return scope

    def names_in(self, scope):
        """The scope with all that one copy of the tag knows."""
        if self.on_things:
            scope = scope.seeing(SORT_OF_KIND[self.on], "this").allowing("own_copy")
        scope = scope.seeing("unit", "giver") if self.has_giver else scope
        scope = scope.seeing("number", "uses") if self.has_state else scope
        if self.has_state and "effect" in scope.allows:
            scope = scope.seeing("number_place", "uses")
        return self.letters_in(scope)


def plan(writer, features):
    names = ["Alpha", "Beta", "Gamma of Dawn"][: writer.one(1, 2, 2, 3)] if "tags" in features else []
    kinds = ["unit", "item"] if "items" in features else ["unit"]
    kinds += ["unit or item"] * 2 * ("several_kinds" in features)
    places = [(name, writer.one(*kinds)) for name in names]
    if names and "subkinds" in features:
        places.append(("Noble", writer.one("hero", "gem") if "items" in features else "hero"))
    if "action_tags" in features:
        places.append(("Heavy", writer.one("action", "deed") if "deeds" in features else "action"))
    tags = []
    for name, on in places:
        _, letters, sorts, written, worked_out = writer.one(*(e for e in LETTERS if e[0] in ("", *features)))
        if on not in kinds and "card" in sorts:
            _, letters, sorts, written, worked_out = LETTERS[1]
        has_giver = on in kinds and "giving" in features and writer.often(0.3)
        has_state = on in kinds and "tag_state" in features and writer.often(0.8)
        tags.append(Tag(name, on, letters, sorts, name + written, name + worked_out, has_giver, has_state))
    for kind in SORT_OF_KIND:
        writer.teach(f"{kind}_tags", forms("", ""))
    for tag in tags:
        if tag.on in kinds:
            for kind in tag.on.split(" or "):
                _teach(writer, tag._replace(on=kind))
        elif tag.on_things:  # Only the subkind itself hands these out.
            writer.teach(f"{tag.on}_tags", forms("", f"\n    tags {tag.written}", weight=9))
            writer.teach("probe", forms("", f"({{leaf unit}} has {tag.name})"))
    return tags


def _teach(writer, tag):
    name, it, same = tag.name, f"{{{tag.on}}}", f"{{same {tag.on}}}"
    writer.teach(
        "flag",
        leaves("asking", f"({it} {{has|has|has no}} {name})", f"({{unit}} has {tag.written})", weight=1.5),
        forms("asking", f"({it} has {tag.worked_out})", weight=0.3),
        forms("asking aliases", f"({it} has Magic)", weight=0.2),
    )
    writer.teach("probe", forms("", f"({{leaf unit}} has {name})", f"({{leaf {tag.on}}} has {tag.written})"))
    giver = " from {unit}" * tag.has_giver
    uses = [tag.written, tag.worked_out, *[f"({tag.written} with uses = {{number}})"] * tag.has_state]
    gifts = [f"give {use} to {it}{giver}{{{tag.on}_duration}}" for use in uses]
    if tag.has_giver:
        writer.teach("gift", forms("procedure", f"give {tag.written} to {it}{{duration}}"))
        writer.teach("first_gift", forms("", f"give {tag.written} to {{leaf {tag.on}}} from {{leaf unit}}"))
    else:
        writer.teach(f"{tag.on}_tag", forms("", tag.written))
        writer.teach(f"{tag.on}_tags", forms("", f"\n    tags {tag.written}", weight=2))
        writer.teach("shown", forms("", f"({tag.written})", weight=0.5))
        new = f"{tag.on} with tags = {tag.worked_out}"
        writer.teach(f"new_{tag.on}", forms("", new if tag.on == "unit" else f"({new})"))
        held = f"let $tag: tag on {tag.on} = {tag.worked_out}\ngive $tag to {it}{{duration}}"
        writer.teach("gift", forms("", held, f"give [{tag.written}, {tag.written}] to {it}", weight=0.3))
    writer.teach("gift", forms("", *gifts, weight=2))
    takes = [f"take {use} from {it}" for use in (name, name, tag.written, tag.worked_out)]
    writer.teach("number", forms("asking", f"count({{leaf {tag.on}}}[{name}])", weight=0.5))
    if tag.has_giver:
        takes += [f"take {use} from {it} given by {{leaf unit}}" for use in (name, tag.written)]
        asked = [
            f"({{leaf {tag.on}}} {{has|has no}} {use} given by {{leaf unit}})" for use in (name, tag.written)
        ]
        writer.teach("probe", forms("", *asked))
        writer.teach("flag", forms("asking", *asked))
    writer.teach("line", forms("giving effect", "{gift}", weight=3), forms("giving effect", *takes))
    # A copy that is given again must start afresh, and so must all that it counts as.
    fixed = f"{name}{' 1' * len(tag.sorts)}" if set(tag.sorts) <= {"number"} else tag.written
    turn = f"give {fixed} to {same}{giver}\n{{strike_line}}\ntake {name} from {same}"
    writer.teach("regift", forms("", indented("repeat 2 times", [turn])))
    # A copy is given, perhaps renewed, and watched as it runs out.
    whose = " of {same unit}" if tag.on == "item" else writer.one("", "", " of {leaf unit}")
    timed = f"give {fixed} to {same}{giver} for {{span}} {writer.one(f'turns{whose}', 'rounds')}"
    unit = "{same unit}" if "turns" in timed else ""
    passing = f"do dawn({unit})\ndo dusk({unit})" if unit else "do night()"
    watch = f"log = mod(log * 7 + (1 if {same} has {fixed} else 0), 1009)"
    ending = indented("repeat 3 times", [passing, watch])
    renewals = [timed, f"{timed}\n{{passing}}\n{timed}", f"{timed}\ndo dawn({{same unit}})\n{timed}"]
    renewals.append(f"{timed}\ntake {name} from {same}\n{timed}")
    afresh = f"take {name} from {same}\n" * writer.often(0.7)
    writer.teach("countdown", forms("", *(f"{afresh}{each}\n{ending}" for each in renewals)))
    if tag.has_state:
        uses = f"{same}[{name}].uses"
        writer.teach("number", forms("asking", f"({uses} if {same} has {name} else 0)", weight=2))
        writer.teach("line", forms("effect", f"if {same} has {name}: {uses} {{+=|=}} {{pure number}}"))
        writer.teach("line", forms("no-entry effect", f"{it}[{name}].uses += 1", weight=4))
        writer.teach("probe", forms("", f"({same} has {name} and mod({uses}, 2) == 1)"))
