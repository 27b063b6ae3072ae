"""Declares turns and rounds, and teaches the writer to give tags for a while and to pass the time."""

from generated.generator.writer import forms, indented


def teach(writer, events):
    writer.teach("duration", forms("", ""), forms("procedure", " for this action", weight=1.5))
    for event in events:
        until = f" until {{|after }}{event}"
        writer.teach("duration", forms("", until, f"{until} of {{unit}}", weight=3 / len(events)))
    counted = " for {span} round{|s}", " for {span} turn{|s} of {unit}"
    writer.teach("duration", forms("durations", *counted, weight=6))
    bound = " until {|after }{dawn|dusk}"
    writer.teach("duration", forms("durations", bound, f"{bound} of {{unit}}", weight=4))
    writer.teach("item_duration", forms("", "{duration}"))
    writer.teach("unit_duration", forms("", "{duration}"), forms("durations", " for {span} turns"))
    writer.teach("span", forms("", "{1|2|2|3}", weight=4), forms("", "{0|-1}", "mod({number}, 4) - 1"))
    writer.teach("span", forms("", "roll d2", ways=2, weight=0.3))
    turn = "do dawn({same unit})\ndo dusk({same unit})"
    writer.teach("passing", forms("", turn, "do dawn({leaf unit})", "do dusk({leaf unit})", "do night()"))
    writer.teach("line", forms("durations effect", "{passing}", weight=4))


def declarations(writer, scope, events):
    """Their usual lines, and a few of any sort on any event."""
    if "durations" not in scope.allows:
        return []
    scope, events = scope.pure(), "|".join(["dawn", "dusk", "night", *events])
    odd = [
        f"{{counts|counts|ends}} {{before|after}} {{{events}}}",
        f"counts from {{{events}}} to {{{events}}}",
    ]
    found = []
    for head, usual, view in (
        (
            "turn(who: unit)",
            "counts {from dawn to|from dawn to|before|after} dusk",
            scope.seeing("unit", "who"),
        ),
        ("round", "counts {after|before|from dawn to} night", scope),
    ):
        lines = [usual + " when {flag}" * writer.often(0.15)]
        lines += [writer.one(*odd) + writer.one("", " when {flag}") for _ in range(writer.one(0, 1, 1, 2))]
        lines = [writer.fill(line, view) for line in lines]
        added = lines[1:] if "amendments" in scope.allows or writer.often(0.1) else []
        found.append(indented(f"duration {head}", lines[: len(lines) - len(added)]))
        found += [indented(f"extend duration {head.partition('(')[0]}", added)] * bool(added)
    return found
